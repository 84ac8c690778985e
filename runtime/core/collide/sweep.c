/* Sweeps and overlaps: a shape's bounds slide through the BVH, and each triangle that they meet is
 * brought into world space and tested exactly, so stretched and mirrored instances need no special
 * case. shape.h has the rules for resting contact. */
#include "runtime/core/base/top_k.h"
#include "runtime/core/collide/bvh.h"
#include "runtime/core/collide/shape.h"

/* A shape's slop is four roundings of its farthest coordinate, plus a hundredth of a millimetre for
 * the unevenness that rounding leaves in a flat floor whose corners are a hundred metres off. */
#define SLOP_PER_METRE (2 * FLT_EPSILON)
#define MIN_SLOP 1e-5f

/* How many faces of an overlap can cover other contacts. */
#define MAX_COVERING_FACES 16u

typedef struct shape_traversal {
    sp_traversal traversal;
    sp_moving_shape body;
    bool is_box;
    sp_vec3 axis;               /* a capsule's half axis */
    sp_vec3 per_axis, per_move; /* those two, each divided by its length squared */
    float clearance;            /* beyond this distance from the axis, nothing counts */
    double length;              /* of the move */
    sp_contact *first;          /* a sweep's contact so far */
    double rank;                /* of that contact */
    sp_top_k deepest;           /* an overlap's contacts */
} shape_traversal;

/* ---- Shapes ---- */

sp_shape sp_shape_sphere(sp_vec3 center, float radius)
{
    return (sp_shape){.kind = SP_SHAPE_SPHERE, .radius = radius, .center = center};
}

sp_shape sp_shape_capsule(sp_vec3 a, sp_vec3 b, float radius)
{
    return (sp_shape){.kind = SP_SHAPE_CAPSULE,
                      .radius = radius,
                      .center = sp_v3_lerp(a, b, 0.5f),
                      .half_axes = {sp_v3_scale(sp_v3_sub(b, a), 0.5f)}};
}

sp_shape sp_shape_box(sp_box box, const sp_transform *transform)
{
    sp_transform place = transform ? *transform : sp_transform_identity();
    sp_shape shape = {.kind = SP_SHAPE_BOX,
                      .center = sp_transform_point(&place, sp_box_center(box))};
    for (int i = 0; i < 3; i++)
        shape.half_axes[i] =
            sp_v3_scale(sp_transform_column(&place, i), sp_v3_axis(sp_box_extent(box), i) / 2);
    return shape;
}

/* A point's dot product with the result says how many times `v` it has gone. */
static sp_vec3 per_length(sp_vec3 v)
{
    return sp_v3_scale(v, 1 / sp_max(sp_v3_dot(v, v), FLT_MIN));
}

/* Sets up everything but the visitor and its results. False if an argument is bad. */
static bool begin_shape_traversal(shape_traversal *state, const sp_shape *shape, sp_vec3 move)
{
    sp_moving_shape *body = &state->body;
    state->is_box = shape->kind == SP_SHAPE_BOX;
    int axis_count = state->is_box ? 3 : shape->kind == SP_SHAPE_CAPSULE;
    float radius = state->is_box ? 0 : shape->radius;
    sp_vec3 margin = sp_v3_splat(radius);
    for (int i = 0; i < axis_count; i++) {
        body->half_axes[i] = sp_dv3_from_v3(shape->half_axes[i]);
        margin = sp_v3_add(margin, sp_v3_abs(shape->half_axes[i]));
    }
    sp_vec3 farthest = sp_v3_add(sp_v3_abs(shape->center), margin);
    if (!state->traversal.options || shape->kind > SP_SHAPE_BOX || !(radius >= 0) ||
        !sp_v3_finite(sp_v3_add(farthest, sp_v3_abs(move))))
        return false;

    if (state->is_box)
        sp_box_prepare(body);
    float slop = MIN_SLOP + SLOP_PER_METRE * sp_v3_largest(farthest);
    body->slop = slop;
    body->radius = sp_max(radius, 3 * slop);
    body->move = sp_dv3_from_v3(move);
    state->axis = sp_v3_from_dv3(body->half_axes[0]);
    state->per_axis = per_length(state->axis);
    state->per_move = per_length(move);
    state->clearance = radius + 8 * slop;
    state->length = sqrt(sp_dv3_dot(body->move, body->move));
    state->traversal.path =
        (sp_swept_box){shape->center, move, sp_v3_add(margin, sp_v3_splat(4 * slop))};
    return true;
}

/* ---- One triangle ---- */

/* A quick look that dismisses most small triangles near a capsule: whether the direction from the
 * nearest part of its path to the first corner separates the two. */
static bool capsule_passes_by(const shape_traversal *state, const sp_vec3 corners[3])
{
    const sp_swept_box *line = &state->traversal.path;
    sp_vec3 a = sp_v3_sub(corners[0], line->origin);
    sp_vec3 b = sp_v3_sub(corners[1], line->origin);
    sp_vec3 c = sp_v3_sub(corners[2], line->origin);
    float along = sp_clamp(sp_v3_dot(a, state->per_axis), -1, 1);
    float time = sp_clamp(sp_v3_dot(sp_v3_add_scaled(a, state->axis, -along), state->per_move), 0,
                          state->traversal.t_max);
    sp_vec3 offset = sp_v3_add_scaled(a, line->direction, -time);
    along = sp_clamp(sp_v3_dot(offset, state->per_axis), -1, 1);
    sp_vec3 away = sp_v3_add_scaled(offset, state->axis, -along);

    float nearest = sp_min(sp_v3_dot(a, away), sp_min(sp_v3_dot(b, away), sp_v3_dot(c, away)));
    float gap = nearest - fabsf(sp_v3_dot(state->axis, away)) -
                sp_max(sp_v3_dot(line->direction, away), 0) * state->traversal.t_max;
    float size = sp_v3_largest(sp_v3_max(sp_v3_abs(a), sp_v3_max(sp_v3_abs(b), sp_v3_abs(c))));
    float needed = state->clearance + 8 * SLOP_PER_METRE * size;
    return gap * fabsf(gap) > needed * needed * sp_v3_dot(away, away);
}

static bool find_impact(shape_traversal *state, sp_leaf leaf, uint32_t lane, sp_face *face,
                        sp_impact *impact)
{
    sp_traversal_corners(&state->traversal, leaf, lane, face->corners);
    if ((!state->is_box && capsule_passes_by(state, face->corners)) ||
        !sp_traversal_identify(&state->traversal, leaf, lane, face))
        return false;
    sp_dtriangle triangle;
    sp_dtriangle_make(face->corners, state->traversal.path.origin, &triangle);
    if (sp_dv3_dot(triangle.normal, triangle.normal) == 0)
        return false;
    return state->is_box
               ? sp_box_impact(&state->body, &triangle, state->traversal.t_max, impact)
               : sp_capsule_impact(&state->body, &triangle, state->traversal.t_max, impact);
}

static sp_contact contact_of(const shape_traversal *state, const sp_face *face,
                             const sp_impact *impact)
{
    sp_dvec3 offset = impact->point;
    if (state->is_box) {
        sp_dtriangle triangle;
        sp_dtriangle_make(face->corners, state->traversal.path.origin, &triangle);
        offset = sp_box_contact_point(&state->body, &triangle, impact->fraction);
    }
    sp_vec3 point =
        sp_v3_from_dv3(sp_dv3_add(sp_dv3_from_v3(state->traversal.path.origin), offset));
    sp_contact contact = {.hit = sp_hit_nearest(state->traversal.pack, face, point),
                          .normal = sp_v3_from_dv3(impact->normal),
                          .fraction = (float)impact->fraction};
    if (contact.fraction > impact->fraction) /* on a long move, rounding up would sink the shape */
        contact.fraction *= 1 - FLT_EPSILON;
    if (sp_impact_overlaps(&state->body, impact))
        contact.depth = (float)-impact->gap;
    contact.hit.distance = (float)(contact.fraction * state->length);
    contact.hit.back = sp_v3_dot(contact.normal, contact.hit.normal) < 0;
    return contact;
}

/* ---- Sweeps ---- */

/* The lowest wins: the first, of those at the start the deepest, and in a near tie a face rather
 * than an edge, which may be that of a hidden face between two modules. In metres. */
static double rank_impact(const shape_traversal *state, const sp_impact *impact)
{
    double rank =
        impact->fraction > 0 ? impact->fraction * state->length + state->body.slop : impact->gap;
    return impact->on_face ? rank - state->body.slop / 4 : rank;
}

static bool keep_first_contact(sp_traversal *traversal, sp_leaf leaf, uint32_t lanes)
{
    shape_traversal *state = (shape_traversal *)traversal;
    for (; lanes; lanes &= lanes - 1) {
        sp_face face;
        sp_impact impact;
        if (!find_impact(state, leaf, sp_lowest_bit(lanes), &face, &impact))
            continue;
        double rank = rank_impact(state, &impact);
        if (!(rank <= state->rank))
            continue;
        sp_contact contact = contact_of(state, &face, &impact);
        if ((rank == state->rank && !sp_hit_numbered_before(&contact.hit, &state->first->hit)) ||
            !sp_query_accepts(traversal->options, &contact.hit))
            continue;
        *state->first = contact;
        state->rank = rank;
        if (state->length > 0) /* leaving room for a near tie */
            traversal->t_max = sp_min(
                1, (float)(impact.fraction * (1 + FLT_EPSILON) + state->body.slop / state->length));
    }
    return true;
}

sp_status sp_sweep(const sp_pack *pack, const sp_shape *shape, sp_vec3 move,
                   const sp_query_options *options, sp_contact *contact)
{
    *contact = (sp_contact){.hit = sp_hit_none(), .fraction = 1};
    shape_traversal state = {.traversal = {.pack = pack,
                                           .options = sp_query_resolve(options),
                                           .visit = keep_first_contact,
                                           .t_max = 1},
                             .first = contact,
                             .rank = INFINITY};
    return begin_shape_traversal(&state, shape, move) ? sp_traverse_scene(&state.traversal)
                                                      : SP_ERR_ARGUMENT;
}

/* ---- Overlaps ---- */

static bool contact_is_deeper(const void *a, const void *b)
{
    const sp_contact *first = a;
    const sp_contact *second = b;
    return first->depth != second->depth ? first->depth > second->depth
                                         : sp_hit_numbered_before(&first->hit, &second->hit);
}

static bool list_contacts(sp_traversal *traversal, sp_leaf leaf, uint32_t lanes)
{
    shape_traversal *state = (shape_traversal *)traversal;
    for (; lanes; lanes &= lanes - 1) {
        sp_face face;
        sp_impact impact;
        if (!find_impact(state, leaf, sp_lowest_bit(lanes), &face, &impact))
            continue;
        sp_contact contact = contact_of(state, &face, &impact);
        if (sp_query_accepts(traversal->options, &contact.hit))
            sp_top_k_offer(&state->deepest, &contact);
    }
    return true;
}

static bool contact_is_on_face(const sp_contact *contact)
{
    return sp_v3_equal(contact->normal,
                       sp_v3_scale(contact->hit.normal, contact->hit.back ? -1 : 1));
}

/* Whether a deeper contact, on a face, covers this one: it is on an edge that lies in that face's
 * plane, or is buried behind the plane, as the hidden side of a module is. */
static bool contact_is_covered(const sp_contact *contact, const sp_contact *face, float slop)
{
    float height = sp_v3_dot(sp_v3_sub(contact->hit.position, face->hit.position), face->normal);
    return height <= (contact_is_on_face(contact) ? -2.0f : 2.0f) * slop;
}

/* A shape sunk in a flat floor also reaches the triangles around the one under it, and at their
 * edges the normals lean. Gives each covered contact the normal and depth of the one that covers
 * it, and returns whether there were any. */
static bool level_inner_edges(sp_contact *contacts, uint32_t count, float slop)
{
    const sp_contact *faces[MAX_COVERING_FACES];
    uint32_t face_count = 0;
    bool changed = false;
    for (sp_contact *contact = contacts; contact < contacts + count; contact++) {
        bool is_new = contact_is_on_face(contact);
        for (uint32_t i = 0; i < face_count; i++) {
            is_new &= !sp_v3_equal(contact->normal, faces[i]->normal);
            if (contact_is_covered(contact, faces[i], slop)) {
                contact->normal = faces[i]->normal;
                contact->depth = faces[i]->depth;
                changed = true;
                is_new = false;
                break;
            }
        }
        if (is_new && face_count < MAX_COVERING_FACES)
            faces[face_count++] = contact;
    }
    return changed;
}

sp_status sp_overlap(const sp_pack *pack, const sp_shape *shape, const sp_query_options *options,
                     sp_contact *contacts, uint32_t capacity, uint32_t *count)
{
    *count = 0;
    shape_traversal state = {
        .traversal = {.pack = pack,
                      .options = sp_query_resolve(options),
                      .visit = list_contacts,
                      .any_order = true},
        .deepest = {contacts, sizeof *contacts, contact_is_deeper, capacity, 0}};
    if (!begin_shape_traversal(&state, shape, sp_v3_splat(0)))
        return SP_ERR_ARGUMENT;
    sp_status status = sp_traverse_scene(&state.traversal);
    *count = state.deepest.count;
    uint32_t kept = sp_top_k_sort(&state.deepest);
    if (kept > 1 && level_inner_edges(contacts, kept, (float)state.body.slop))
        sp_top_k_sort(&state.deepest);
    return status == SP_OK && *count > capacity ? SP_ERR_FULL : status;
}
