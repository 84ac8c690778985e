/* Overlaps: a contact for each triangle that a shape is sunk in, the deepest first.
 *
 * A sphere has its own test, by the closest point in barycentric coordinates (Ericson, "Real-Time
 * Collision Detection", 2005, section 5.1.5). Once the caller's array is full, a contact that is
 * too shallow to be kept is only counted. */
#include "runtime/core/collide/contact_list.h"
#include "runtime/core/collide/shape_query.h"

/* In slops: the two by which a shape must be sunk to overlap, and more for the rounding of floats.
 */
#define SHALLOW_MARGIN 8

typedef struct overlap_search {
    sp_shape_query query;
    sp_contact_list contacts;
    bool judges_hits; /* the options may refuse a contact for its side, or by their filter */
} overlap_search;

/* Counts a contact of that depth, if nothing more need be known about it. */
SP_INLINE bool is_only_counted(overlap_search *search, double depth)
{
    if (!((float)depth < search->contacts.min_depth) || search->judges_hits)
        return false;
    search->contacts.count += search->contacts.count < UINT32_MAX;
    return true;
}

/* Whether a small triangle is so plainly sunk in a sphere or capsule, yet too shallow to be kept,
 * that its first corner and its size settle both. */
SP_INLINE bool is_plainly_shallow(const overlap_search *search, const sp_vec3 corners[3])
{
    const sp_shape_query *query = &search->query;
    if (search->contacts.min_depth == 0 || search->judges_hits || query->kind == SP_SHAPE_BOX)
        return false;
    sp_vec3 offset = sp_v3_sub(corners[0], query->traversal.path.origin);
    float along = sp_clamp(sp_v3_dot(offset, query->cull.per_axis), -1, 1);
    float distance = sp_v3_length(sp_v3_add_scaled(offset, query->cull.axis, -along));
    sp_vec3 ab = sp_v3_sub(corners[1], corners[0]);
    sp_vec3 ac = sp_v3_sub(corners[2], corners[0]);
    sp_vec3 cross = sp_v3_cross(ab, ac);
    float size_squared = sp_max(sp_v3_dot(ab, ab), sp_v3_dot(ac, ac));
    float margin = SHALLOW_MARGIN * (float)query->body.slop;
    float radius = (float)query->body.radius;
    /* How much nearer its other points may be. The last test proves that it has an area. */
    float leeway = distance - margin - sp_max(radius - search->contacts.min_depth, 0);
    return distance < radius - margin && leeway > 0 && size_squared < leeway * leeway &&
           sp_v3_dot(cross, cross) > FLT_EPSILON * size_squared * size_squared;
}

/* Counts a triangle that is known to be a shallow contact, if the options admit it. */
SP_INLINE void count_shallow(overlap_search *search, sp_leaf leaf, uint32_t lane)
{
    sp_face face;
    if (sp_traversal_identify(&search->query.traversal, leaf, lane, &face))
        search->contacts.count += search->contacts.count < UINT32_MAX;
}

SP_INLINE void offer_contact(overlap_search *search, const sp_contact *contact)
{
    if (!search->judges_hits || sp_query_accepts(search->query.traversal.options, &contact->hit))
        sp_contact_list_add(&search->contacts, contact);
}

/* ---- Capsules and boxes ---- */

static bool list_contacts(sp_traversal *traversal, sp_leaf leaf, uint32_t lanes)
{
    overlap_search *search = (overlap_search *)traversal;
    for (; lanes; lanes &= lanes - 1) {
        sp_face face;
        sp_dtriangle triangle;
        sp_impact impact;
        sp_traversal_corners(traversal, leaf, sp_lowest_bit(lanes), face.corners);
        if (is_plainly_shallow(search, face.corners)) {
            count_shallow(search, leaf, sp_lowest_bit(lanes));
            continue;
        }
        if (!sp_shape_query_test(&search->query, leaf, sp_lowest_bit(lanes), &face, &triangle,
                                 &impact) ||
            is_only_counted(search, -impact.gap))
            continue;
        sp_contact spare;
        sp_contact *contact = sp_contact_list_next(&search->contacts, &spare);
        sp_shape_query_describe(&search->query, &face, &triangle, &impact, contact);
        offer_contact(search, contact);
    }
    return true;
}

/* ---- Spheres ---- */

/* The point of a triangle that is closest to a sphere's centre, and relative to that. */
typedef struct sphere_touch {
    sp_dvec3 point;
    double u, v;
    sp_dvec3 cross; /* of the triangle's edges */
    double cross_square;
} sphere_touch;

/* How far along an edge its closest point to the centre is. The edge must have a length. */
SP_INLINE double closest_along(sp_dvec3 start, sp_dvec3 edge)
{
    return sp_min_double(sp_max_double(-sp_dv3_dot(start, edge) / sp_dv3_dot(edge, edge), 0), 1);
}

/* False if the triangle has no area. */
SP_INLINE bool find_sphere_touch(const sp_vec3 corners[3], sp_dvec3 center, sphere_touch *touch)
{
    sp_dvec3 a = sp_dv3_from_v3(corners[0]);
    const sp_dvec3 ab = sp_dv3_sub(sp_dv3_from_v3(corners[1]), a);
    const sp_dvec3 ac = sp_dv3_sub(sp_dv3_from_v3(corners[2]), a);
    a = sp_dv3_sub(a, center);
    touch->cross = sp_dv3_cross(ab, ac);
    touch->cross_square = sp_dv3_dot(touch->cross, touch->cross);
    if (!(touch->cross_square > 0))
        return false;

    /* The centre's projection on the plane. Triple products keep their precision on a sliver. */
    const sp_dvec3 sideways = sp_dv3_cross(a, touch->cross);
    double u = sp_dv3_dot(ac, sideways);
    double v = -sp_dv3_dot(ab, sideways);
    /* Outside the triangle, the closest point is on an edge that the projection is beyond. Where
     * there are two, the centre's place along one of them decides. */
    bool beyond_ab = v < 0;
    bool beyond_ac = u < 0;
    bool beyond_bc = u + v > touch->cross_square;
    if (beyond_ab) {
        u = closest_along(a, ab);
        v = 0;
        beyond_ac &= u == 0;
        beyond_bc &= u == 1;
    }
    if (beyond_ac) {
        u = 0;
        v = closest_along(a, ac);
        beyond_bc &= v == 1;
    }
    if (beyond_bc) {
        v = closest_along(sp_dv3_add(a, ab), sp_dv3_sub(ac, ab));
        u = 1 - v;
    } else if (!beyond_ab && !beyond_ac) {
        u /= touch->cross_square;
        v /= touch->cross_square;
    }
    touch->u = u;
    touch->v = v;
    touch->point = sp_dv3_add_scaled(sp_dv3_add_scaled(a, ab, u), ac, v);
    return true;
}

static void describe_sphere_touch(const sp_shape_query *query, const sp_face *face,
                                  const sphere_touch *touch, double distance, sp_contact *contact)
{
    const sp_dvec3 front = sp_dv3_scale(touch->cross, 1 / sqrt(touch->cross_square));
    const double height = -sp_dv3_dot(touch->point, front);
    sp_hit *hit = &contact->hit;
    sp_hit_identify(query->traversal.pack, face, hit);
    hit->distance = 0;
    hit->u = (float)touch->u;
    hit->v = (float)touch->v;
    hit->position =
        sp_v3_from_dv3(sp_dv3_add(sp_dv3_from_v3(query->traversal.path.origin), touch->point));
    hit->normal = sp_v3_scale(sp_v3_from_dv3(front), face->mirrored ? -1 : 1);
    /* An edge that is no further off than the plane is, as likely as not, an inner one. */
    contact->normal = sp_v3_from_dv3(distance - fabs(height) <= 2 * query->body.slop
                                         ? sp_dv3_scale(front, height < 0 ? -1 : 1)
                                         : sp_dv3_scale(touch->point, -1 / distance));
    hit->back = sp_v3_dot(contact->normal, hit->normal) < 0;
    contact->fraction = 0;
    contact->depth = (float)(query->body.radius - distance);
}

static bool list_sphere_contacts(sp_traversal *traversal, sp_leaf leaf, uint32_t lanes)
{
    overlap_search *search = (overlap_search *)traversal;
    const sp_moving_shape *sphere = &search->query.body;
    const sp_dvec3 center = sp_dv3_from_v3(traversal->path.origin);
    for (; lanes; lanes &= lanes - 1) {
        sp_face face;
        sphere_touch touch;
        sp_traversal_corners(traversal, leaf, sp_lowest_bit(lanes), face.corners);
        if (is_plainly_shallow(search, face.corners)) {
            count_shallow(search, leaf, sp_lowest_bit(lanes));
            continue;
        }
        if (!find_sphere_touch(face.corners, center, &touch))
            continue;
        double distance = sqrt(sp_dv3_dot(touch.point, touch.point));
        if (!(sphere->radius - distance > 2 * sphere->slop) ||
            !sp_traversal_identify(traversal, leaf, sp_lowest_bit(lanes), &face) ||
            is_only_counted(search, sphere->radius - distance))
            continue;
        sp_contact spare;
        sp_contact *contact = sp_contact_list_next(&search->contacts, &spare);
        describe_sphere_touch(&search->query, &face, &touch, distance, contact);
        offer_contact(search, contact);
    }
    return true;
}

/* ---- The query ---- */

sp_status sp_overlap_in(const sp_pack *pack, sp_scope *scope, const sp_shape *shape,
                        const sp_query_options *options, sp_contact *contacts, uint32_t capacity,
                        uint32_t *count)
{
    *count = 0;
    options = sp_query_resolve(options);
    overlap_search search = {.query.traversal = {.pack = pack,
                                                 .scope = scope,
                                                 .options = options,
                                                 .visit = shape->kind == SP_SHAPE_SPHERE
                                                              ? list_sphere_contacts
                                                              : list_contacts,
                                                 .any_order = true},
                             .contacts = {.items = contacts, .capacity = capacity}};
    if (!sp_shape_query_begin(&search.query, shape, sp_v3_splat(0)))
        return SP_ERR_ARGUMENT;
    search.judges_hits = options->filter || (options->flags & ~SP_QUERY_BRIEF);
    sp_status status = sp_traverse_scene(&search.query.traversal);
    sp_contact_list_finish(&search.contacts, (float)search.query.body.slop);
    *count = search.contacts.count;
    return status == SP_OK && *count > capacity ? SP_ERR_FULL : status;
}

sp_status sp_overlap(const sp_pack *pack, const sp_shape *shape, const sp_query_options *options,
                     sp_contact *contacts, uint32_t capacity, uint32_t *count)
{
    return sp_overlap_in(pack, NULL, shape, options, contacts, capacity, count);
}
