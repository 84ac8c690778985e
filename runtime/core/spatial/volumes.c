/* Bounding volume tests, from the cheapest to the tightest: spheres, boxes, oriented boxes
 * (Gottschalk, Lin and Manocha 1996), k-DOPs (Klosowski et al. 1998) and convex hulls (GJK:
 * Gilbert, Johnson and Keerthi 1988).
 *
 * Two volumes are only ever called apart on the evidence of a separating axis, so rounding in the
 * search for one can only turn "apart" into "may touch". Transforms may stretch, shear and mirror.
 */
#include "runtime/core/base/triangle.h"
#include "runtime/core/scene/state.h"
#include "scenepack/spatial.h"

/* Relative to the largest coordinate involved: a gap must be wider than rounding could make it. */
#define VOLUME_SLACK (32 * FLT_EPSILON)

#define HULL_SEARCH_STEPS 32

static const float diagonal_dop_axes[SP_DISK_DOP_AXIS_COUNT][3] = SP_DISK_DOP_AXES;

typedef struct volume_pair {
    const sp_volumes *of[2];
    float clearance; /* metres: a round shape's radius, and the slack */
} volume_pair;

sp_status sp_volumes_get(const sp_pack *pack, const sp_state *state, uint32_t node,
                         sp_volumes *volumes)
{
    *volumes = (sp_volumes){0};
    sp_status status = sp_state_check(pack, state);
    if (status != SP_OK)
        return status;
    const sp_disk_subtree *subtree = SP_AT(pack, SUBTREES, node);
    if (!subtree || subtree->object == SP_NONE)
        return SP_ERR_ARGUMENT;
    const sp_disk_object *object = SP_AT(pack, OBJECTS, subtree->object);
    if (!object || object->hull_point_count - 1 >= SP_DISK_MAX_HULL_POINTS ||
        !SP_HOLDS(pack, OBJECT_POINTS, object->first_hull_point, object->hull_point_count))
        return SP_ERR_CORRUPT;
    volumes->transform = object->mesh ? sp_state_world(pack, state, node) : sp_transform_identity();
    volumes->center = sp_v3_load(object->sphere);
    volumes->radius = object->sphere[3];
    volumes->box = sp_box_load(&object->box);
    volumes->oriented_box = sp_transform_load(object->oriented);
    for (int axis = 0; axis < 3; axis++) {
        volumes->dop[axis][0] = object->box.low[axis];
        volumes->dop[axis][1] = object->box.high[axis];
    }
    memcpy(volumes->dop + 3, object->dop, sizeof object->dop);
    volumes->hull_points =
        (const float *)(SP_ARRAY(pack, OBJECT_POINTS) + object->first_hull_point);
    volumes->hull_point_count = object->hull_point_count;
    volumes->is_solid = object->seed_count > 0;
    return SP_OK;
}

/* The hull's farthest corner along a direction, both in world space. */
static sp_vec3 hull_support(const sp_volumes *volumes, sp_vec3 direction)
{
    sp_vec3 local = sp_transform_normal(&volumes->transform, direction); /* by the transpose */
    sp_vec3 best = volumes->center;
    float farthest = -INFINITY;
    for (size_t i = 0; i < volumes->hull_point_count; i++) {
        sp_vec3 corner = sp_v3_load(volumes->hull_points + 3 * i);
        if (sp_v3_dot(corner, local) > farthest) {
            farthest = sp_v3_dot(corner, local);
            best = corner;
        }
    }
    return sp_transform_point(&volumes->transform, best);
}

static bool oriented_boxes_are_apart(const volume_pair *pair)
{
    sp_vec3 edges[6];
    sp_vec3 centers[2];
    for (int i = 0; i < 2; i++) {
        sp_transform box =
            sp_transform_multiply(&pair->of[i]->transform, &pair->of[i]->oriented_box);
        centers[i] = sp_transform_column(&box, 3);
        for (int axis = 0; axis < 3; axis++)
            edges[3 * i + axis] = sp_transform_column(&box, axis);
    }
    /* Two edges of one box give a face's normal, so every pair of the six covers all cases. */
    for (int i = 0; i < 6; i++) {
        for (int k = 0; k < i; k++) {
            sp_vec3 axis = sp_v3_normalize(sp_v3_cross(edges[i], edges[k]));
            float gap = fabsf(sp_v3_dot(sp_v3_sub(centers[1], centers[0]), axis));
            for (int edge = 0; edge < 6; edge++)
                gap -= fabsf(sp_v3_dot(edges[edge], axis));
            if (gap > pair->clearance)
                return true;
        }
    }
    return false;
}

/* Whether one of the DOP's slabs leaves out all of the other's hull. */
static bool dop_is_apart(const sp_volumes *dop, const sp_volumes *other, float clearance)
{
    sp_transform inverse;
    if (!sp_transform_invert(&dop->transform, &inverse))
        return false;
    sp_transform identity = sp_transform_identity();
    sp_vec3 origin = sp_transform_column(&dop->transform, 3);
    for (int i = 0; i < 2 * SP_DOP_AXIS_COUNT; i++) {
        int slab = i / 2;
        float way = i % 2 ? 1 : -1;
        sp_vec3 axis =
            slab < 3 ? sp_v3_load(identity.m[slab]) : sp_v3_load(diagonal_dop_axes[slab - 3]);
        sp_vec3 outward = sp_transform_normal(&inverse, sp_v3_scale(axis, way));
        sp_vec3 nearest = sp_v3_sub(hull_support(other, sp_v3_negate(outward)), origin);
        if (sp_v3_dot(nearest, outward) - way * dop->dop[slab][i % 2] >
            clearance * sp_v3_length(outward))
            return true;
    }
    return false;
}

/* Walks a triangle within the difference of the hulls towards the origin. */
static bool hulls_are_apart(const volume_pair *pair, sp_vec3 between)
{
    sp_vec3 triangle[3];
    sp_vec3 nearest = between;
    float min_distance = INFINITY;
    for (int step = 0; step < HULL_SEARCH_STEPS; step++) {
        sp_vec3 axis = sp_v3_normalize(nearest);
        sp_vec3 corner = sp_v3_sub(hull_support(pair->of[1], sp_v3_negate(axis)),
                                   hull_support(pair->of[0], axis));
        if (sp_v3_dot(corner, axis) > pair->clearance)
            return true;
        if (step == 0)
            triangle[0] = triangle[1] = triangle[2] = corner;

        int replaced = -1;
        for (int i = 0; i < 3; i++) {
            sp_vec3 tried[3] = {corner, triangle[(i + 1) % 3], triangle[(i + 2) % 3]};
            sp_vec3 point = sp_triangle_closest(tried, sp_v3_splat(0), NULL);
            if (sp_v3_length(point) < min_distance) {
                min_distance = sp_v3_length(point);
                nearest = point;
                replaced = i;
            }
        }
        if (replaced < 0 || min_distance <= pair->clearance)
            return false;
        triangle[replaced] = corner;
    }
    return false;
}

/* `b` is grown by `b_radius` all round, and has no DOP if it stands for a shape. */
static sp_volume separate_volumes(const sp_volumes *a, const sp_volumes *b, float b_radius,
                                  bool b_has_dop)
{
    volume_pair pair = {{a, b}, b_radius};
    sp_vec3 centers[2];
    float reach = 0;
    for (int i = 0; i < 2; i++) {
        const sp_volumes *of = pair.of[i];
        float stretch = sp_transform_stretch(&of->transform);
        centers[i] = sp_transform_point(&of->transform, of->center);
        reach += of->radius * stretch;
        pair.clearance += VOLUME_SLACK * (sp_v3_largest(sp_v3_abs(centers[i])) +
                                          stretch * (sp_v3_length(of->center) + of->radius));
    }
    sp_vec3 between = sp_v3_sub(centers[1], centers[0]);
    if (sp_v3_length(between) > reach + pair.clearance)
        return SP_VOLUME_SPHERE;
    if (!sp_box_overlaps(sp_transform_box(&a->transform, a->box),
                         sp_box_grow(sp_transform_box(&b->transform, b->box), pair.clearance)))
        return SP_VOLUME_BOX;
    if (oriented_boxes_are_apart(&pair))
        return SP_VOLUME_ORIENTED_BOX;
    if (dop_is_apart(a, b, pair.clearance) || (b_has_dop && dop_is_apart(b, a, pair.clearance)))
        return SP_VOLUME_DOP;
    return hulls_are_apart(&pair, between) ? SP_VOLUME_HULL : SP_VOLUME_NONE;
}

sp_volume sp_volumes_separate(const sp_volumes *a, const sp_volumes *b)
{
    return separate_volumes(a, b, 0, true);
}

sp_volume sp_volumes_separate_shape(const sp_volumes *volumes, const sp_shape *shape)
{
    /* The shape's core is a box with no, one or three axes. */
    int axis_count = shape->kind == SP_SHAPE_BOX ? 3 : shape->kind == SP_SHAPE_CAPSULE;
    float corners[8 * 3];
    sp_volumes core = {.transform = sp_transform_identity(),
                       .center = shape->center,
                       .box = sp_box_empty(),
                       .hull_points = corners,
                       .hull_point_count = 1u << axis_count};
    for (int row = 0; row < 3; row++) {
        for (int axis = 0; axis < axis_count; axis++)
            core.oriented_box.m[row][axis] = sp_v3_axis(shape->half_axes[axis], row);
        core.oriented_box.m[row][3] = sp_v3_axis(shape->center, row);
    }
    for (size_t i = 0; i < core.hull_point_count; i++) {
        sp_vec3 corner = sp_transform_point(&core.oriented_box,
                                            sp_v3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1));
        sp_v3_store(corners + 3 * i, corner);
        core.box = sp_box_add_point(core.box, corner);
        core.radius = sp_max(core.radius, sp_v3_distance(corner, core.center));
    }
    return separate_volumes(volumes, &core, axis_count == 3 ? 0 : shape->radius, false);
}
