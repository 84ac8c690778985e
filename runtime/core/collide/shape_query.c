/* A shape's bounds are swept through the BVH. Each triangle that they meet is brought into world
 * space and tested exactly, so stretched and mirrored instances need no special case. shape.h has
 * the rules for resting contact. */
#include "runtime/core/collide/shape_query.h"

/* A shape's slop is four roundings of its farthest coordinate, plus a hundredth of a millimetre for
 * the unevenness that rounding leaves in a flat floor whose corners are a hundred metres off. */
#define SLOP_PER_METRE (2 * FLT_EPSILON)
#define MIN_SLOP 1e-5f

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

bool sp_shape_query_begin(sp_shape_query *query, const sp_shape *shape, sp_vec3 move)
{
    sp_moving_shape *body = &query->body;
    query->kind = shape->kind;
    bool is_box = shape->kind == SP_SHAPE_BOX;
    int axis_count = is_box ? 3 : shape->kind == SP_SHAPE_CAPSULE;
    float radius = is_box ? 0 : shape->radius;
    sp_vec3 margin = sp_v3_splat(radius);
    for (int i = 0; i < axis_count; i++) {
        body->half_axes[i] = sp_dv3_from_v3(shape->half_axes[i]);
        margin = sp_v3_add(margin, sp_v3_abs(shape->half_axes[i]));
    }
    sp_vec3 farthest = sp_v3_add(sp_v3_abs(shape->center), margin);
    if (!query->traversal.options || shape->kind > SP_SHAPE_BOX || !(radius >= 0) ||
        !sp_v3_finite(sp_v3_add(farthest, sp_v3_abs(move))))
        return false;

    if (is_box)
        sp_box_prepare(body);
    float slop = MIN_SLOP + SLOP_PER_METRE * sp_v3_largest(farthest);
    body->slop = slop;
    body->radius = sp_max(radius, 3 * slop);
    body->move = sp_dv3_from_v3(move);
    query->cull.axis = sp_v3_from_dv3(body->half_axes[0]);
    query->cull.per_axis = per_length(query->cull.axis);
    query->cull.per_move = per_length(move);
    query->cull.clearance = radius + 8 * slop;
    query->length = sqrt(sp_dv3_dot(body->move, body->move));
    query->traversal.path =
        (sp_swept_box){shape->center, move, sp_v3_add(margin, sp_v3_splat(4 * slop))};
    query->cull.is_still_sphere = axis_count == 0 && query->length == 0;
    query->traversal.cull = sp_cull_leaf_for_shape;
    query->traversal.capsule = is_box ? NULL : &query->cull;
    return true;
}

bool sp_shape_query_test(sp_shape_query *query, sp_leaf leaf, uint32_t lane, sp_face *face,
                         sp_dtriangle *triangle, sp_impact *impact)
{
    sp_traversal *traversal = &query->traversal;
    if (!sp_traversal_identify(traversal, leaf, lane, face))
        return false;
    sp_dtriangle_make(face->corners, traversal->path.origin, triangle);
    if (sp_dv3_dot(triangle->normal, triangle->normal) == 0)
        return false;
    if (query->kind == SP_SHAPE_BOX)
        return sp_box_impact(&query->body, triangle, traversal->t_max, impact);
    return query->length > 0 ? sp_capsule_impact(&query->body, triangle, traversal->t_max, impact)
                             : sp_capsule_overlap(&query->body, triangle, impact);
}

void sp_shape_query_describe(const sp_shape_query *query, const sp_face *face,
                             const sp_dtriangle *triangle, const sp_impact *impact,
                             sp_contact *contact)
{
    sp_dvec3 point = impact->point;
    if (query->kind == SP_SHAPE_BOX) {
        point = sp_box_contact_point(&query->body, triangle, impact->fraction);
        point = sp_dtriangle_closest_point(triangle, point).point;
    }
    float weights[2];
    sp_dtriangle_barycentrics(triangle, point, weights);
    sp_hit *hit = &contact->hit;
    sp_hit_identify(query->traversal.pack, face, hit);
    hit->u = weights[0];
    hit->v = weights[1];
    hit->position = sp_v3_from_dv3(sp_dv3_add(sp_dv3_from_v3(query->traversal.path.origin), point));
    hit->normal = sp_v3_scale(sp_v3_from_dv3(triangle->normal), face->mirrored ? -1 : 1);

    contact->normal = sp_v3_from_dv3(impact->normal);
    contact->fraction = (float)impact->fraction;
    if (contact->fraction > impact->fraction) /* on a long move, rounding up would sink the shape */
        contact->fraction *= 1 - FLT_EPSILON;
    contact->depth = sp_impact_overlaps(&query->body, impact) ? (float)-impact->gap : 0;
    memset(contact->reserved, 0, sizeof contact->reserved);
    hit->distance = (float)(contact->fraction * query->length);
    hit->back = sp_v3_dot(contact->normal, hit->normal) < 0;
}
