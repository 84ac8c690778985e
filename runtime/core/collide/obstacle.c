/* Obstacles go through the same narrow phase as a pack's triangles, so a character rests and slides
 * on both alike. A box is its twelve triangles. A sphere or a capsule is its axis, as a triangle of
 * no area, and its radius joins that of the moving shape (their Minkowski sum). */
#include "runtime/core/collide/obstacle.h"

#include "runtime/core/collide/shape_query.h"
#include "scenepack/character.h"

sp_box sp_shape_bounds(const sp_shape *shape)
{
    bool is_box = shape->kind == SP_SHAPE_BOX;
    bool is_sound = is_box || (shape->kind < SP_SHAPE_BOX && shape->radius >= 0);
    sp_vec3 reach = sp_v3_splat(!is_sound ? INFINITY : is_box ? 0 : shape->radius);
    for (int i = 0; i < (is_box ? 3 : shape->kind == SP_SHAPE_CAPSULE); i++)
        reach = sp_v3_add(reach, sp_v3_abs(shape->half_axes[i]));
    return (sp_box){sp_v3_sub(shape->center, reach), sp_v3_add(shape->center, reach)};
}

/* Two to a face, and counter-clockwise from outside unless the axes are mirrored. */
static void obstacle_triangle(const sp_shape *obstacle, int index, sp_vec3 corners[3])
{
    static const signed char halves[2][3][2] = {{{-1, -1}, {1, -1}, {1, 1}},
                                                {{-1, -1}, {1, 1}, {-1, 1}}};
    const sp_vec3 *axes = obstacle->half_axes;
    const int axis = index / 4;
    const float side = index & 2 ? -1 : 1;
    for (int i = 0; i < 3; i++) {
        const signed char *signs = halves[index & 1][i];
        corners[i] = obstacle->center;
        if (obstacle->kind == SP_SHAPE_CAPSULE)
            corners[i] = sp_v3_add_scaled(corners[i], axes[0], signs[0]);
        if (obstacle->kind != SP_SHAPE_BOX)
            continue;
        corners[i] = sp_v3_add_scaled(corners[i], axes[axis], side);
        corners[i] = sp_v3_add_scaled(corners[i], axes[(axis + 1) % 3], side * (float)signs[0]);
        corners[i] = sp_v3_add_scaled(corners[i], axes[(axis + 2) % 3], signs[1]);
    }
}

void sp_sweep_obstacle(const sp_shape *capsule, sp_vec3 move, const sp_shape *obstacle,
                       uint32_t index, sp_contact *first)
{
    sp_box path = sp_shape_bounds(capsule);
    path = sp_box_union(path, (sp_box){sp_v3_add(path.low, move), sp_v3_add(path.high, move)});
    if (!sp_box_overlaps(path, sp_shape_bounds(obstacle)))
        return;
    const bool is_box = obstacle->kind == SP_SHAPE_BOX;
    const float radius = is_box ? 0 : obstacle->radius;
    sp_shape grown = *capsule;
    grown.radius += radius;
    sp_shape_query query = {.traversal.options = sp_query_resolve(NULL)};
    if (!sp_shape_query_begin(&query, &grown, move))
        return;

    for (int i = 0; i < (is_box ? 12 : 1); i++) {
        sp_vec3 corners[3];
        sp_dtriangle triangle;
        sp_impact impact;
        obstacle_triangle(obstacle, i, corners);
        sp_dtriangle_make(corners, capsule->center, &triangle);
        if (!sp_capsule_impact(&query.body, &triangle, first->fraction, &impact))
            continue;
        float depth = sp_impact_overlaps(&query.body, &impact) ? (float)-impact.gap : 0;
        float fraction = (float)impact.fraction;
        /* A ray leaves a round obstacle freely. */
        if (!(depth > first->depth || fraction < first->fraction) ||
            (depth > 0 && capsule->radius == 0))
            continue;
        /* Two characters on one spot part along x. */
        sp_vec3 normal = sp_v3_from_dv3(impact.normal);
        normal = sp_v3_dot(normal, normal) > 0 ? normal : sp_v3(1, 0, 0);
        sp_vec3 front = is_box ? sp_v3_from_dv3(triangle.normal) : normal;
        if (is_box && sp_v3_dot(front, sp_v3_sub(corners[0], obstacle->center)) < 0)
            front = sp_v3_negate(front);
        *first = (sp_contact){
            .hit = sp_hit_none(), .normal = normal, .fraction = fraction, .depth = depth};
        sp_hit *hit = &first->hit;
        hit->distance = (float)(impact.fraction * query.length);
        hit->triangle = index;
        hit->instance = SP_OBSTACLE;
        hit->traits = SP_TRAIT_COLLIDE;
        hit->back = sp_v3_dot(normal, front) < 0;
        hit->position = sp_v3_add_scaled(sp_v3_add(capsule->center, sp_v3_from_dv3(impact.point)),
                                         normal, radius);
        hit->normal = front;
    }
}
