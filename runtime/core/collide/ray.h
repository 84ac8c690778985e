/* What single rays and batches share. Not part of the public API. */
#ifndef SP_CORE_RAY_H
#define SP_CORE_RAY_H

#include "runtime/core/base/dvec3.h"
#include "runtime/core/collide/traversal.h"

/* Where a ray passes through a triangle. */
typedef struct sp_intersection {
    sp_leaf leaf;
    uint32_t lane;
    uint32_t triangle, instance, node;
    const sp_disk_traits *traits;
    const float *inverse;          /* of its instance's transform, or NULL */
    double weights[2], weight_sum; /* the barycentrics of the last two corners, not yet divided */
    float distance;
    bool back;
} sp_intersection;

typedef struct sp_ray_query {
    sp_traversal traversal;
    sp_intersection found;    /* its triangle is none until there is one */
    uint32_t found_placement; /* the index of the one that it is on */
    sp_disk_bvh_slot cell[2]; /* its leaf, if that is one of the terrain's, which do not last */
} sp_ray_query;

/* Prepares to find the closest hit or, with `any`, just whether there is one. `options` are
 * resolved. False if they are NULL or the ray is bad. */
bool sp_ray_query_begin(sp_ray_query *query, const sp_pack *pack, const sp_ray *ray,
                        const sp_query_options *options, bool any);

/* The closest hit that has been found, or a miss. */
void sp_ray_query_describe(const sp_ray_query *query, sp_hit *hit);

/* Whether a traversal is that of a ray query with no filter. Its visitor then does no more than
 * sp_ray_query_test_sheared. */
SP_INLINE bool sp_traversal_is_plain_ray(const sp_traversal *traversal)
{
    return !traversal->cull && traversal->may_repeat;
}

SP_INLINE void sp_shear_along(const sp_swept_box *path, sp_shear *shear)
{
    const char *origin = (const char *)&path->origin;
    const char *direction = (const char *)&path->direction;
    /* Worked out with no branch, which scattered rays would mispredict. */
    static const uint8_t axes_by_comparisons[8][4] = {{1, 2, 0}, {2, 0, 1}, {0, 1, 2}, {2, 0, 1},
                                                      {1, 2, 0}, {0, 1, 2}, {0, 1, 2}, {0, 1, 2}};
    sp_vec3 size = sp_v3_abs(path->direction);
    const uint8_t *axes =
        axes_by_comparisons[(size.y > size.x) + 2 * (size.z > size.x) + 4 * (size.z > size.y)];
    const size_t x = axes[0];
    const size_t y = axes[1];
    const size_t z = axes[2];
    float speed = sp_simd1_load(direction + z * sizeof(float));
    *shear = (sp_shear){{axes[0], axes[1], axes[2]},
                        {sp_simd1_load(origin + x * sizeof(float)),
                         sp_simd1_load(origin + y * sizeof(float)),
                         sp_simd1_load(origin + z * sizeof(float))},
                        {sp_simd1_load(direction + x * sizeof(float)) / speed,
                         sp_simd1_load(direction + y * sizeof(float)) / speed},
                        speed};
}

/* The exact test, given a triangle's sheared corners. True if the ray passes through it, in range,
 * and the options' traits and sides admit it. */
SP_INLINE bool sp_ray_intersect(sp_traversal *traversal, sp_leaf leaf, uint32_t lane,
                                const sp_dvec3 corners[3], sp_intersection *found)
{
    const sp_dvec3 a = corners[0];
    const sp_dvec3 b = corners[1];
    const sp_dvec3 c = corners[2];
    double first = b.x * c.y - b.y * c.x;
    double second = c.x * a.y - c.y * a.x;
    double third = a.x * b.y - a.y * b.x;
    double sum = first + second + third;
    double facing = sum * traversal->shear.speed;
    /* Edge on, this is 0 / 0, and the NaN fails the comparisons. */
    float distance = (float)((first * a.z + second * b.z + third * c.z) / facing);
    sp_face face;
    if (!(distance >= traversal->t_min && distance <= traversal->t_max) ||
        sp_min_double(sp_min_double(first * sum, second * sum), third * sum) < 0 ||
        !sp_traversal_identify(traversal, leaf, lane, &face))
        return false;
    *found = (sp_intersection){leaf,
                               lane,
                               face.triangle,
                               face.instance,
                               face.node,
                               face.traits,
                               traversal->frame.inverse,
                               {second, third},
                               sum,
                               distance,
                               facing > 0};
    return !(traversal->options->flags & ~SP_QUERY_BRIEF) ||
           sp_query_admits_side(traversal->options, face.traits->flags, found->back);
}

/* Whether an intersection in range beats what the query has found, by distance and then as
 * sp_hit_numbered_before. */
SP_INLINE bool sp_ray_query_prefers(const sp_ray_query *query, const sp_intersection *found)
{
    const sp_intersection *kept = &query->found;
    if (found->distance < query->traversal.t_max)
        return true;
    if (found->instance != kept->instance)
        return found->instance < kept->instance;
    return found->triangle != kept->triangle
               ? found->triangle < kept->triangle
               : query->traversal.placement.index < query->found_placement;
}

SP_INLINE void sp_ray_query_keep(sp_ray_query *query, const sp_intersection *found)
{
    query->found = *found;
    query->found_placement = query->traversal.placement.index;
    query->traversal.t_max = found->distance;
}

/* Tests one or more `lanes` of an indexed leaf for a query with no filter. False if that ends the
 * query. */
SP_INLINE bool sp_ray_query_test_sheared(sp_ray_query *query, sp_leaf leaf, uint32_t lanes,
                                         const sp_sheared_vertices *sheared)
{
    do {
        uint32_t lane = sp_lowest_bit(lanes);
        sp_corner_layout layout = sp_leaf_find_corners(leaf, lane);
        sp_dvec3 corners[3];
        SP_UNROLL
        for (int i = 0; i < 3; i++) {
            size_t vertex = layout.columns[i];
            corners[i] = (sp_dvec3){sheared->x[vertex], sheared->y[vertex], sheared->z[vertex]};
        }
        sp_intersection found;
        if (!sp_ray_intersect(&query->traversal, leaf, lane, corners, &found))
            continue;
        if (query->traversal.any_order) {
            query->found.triangle = found.triangle;
            return false;
        }
        if (sp_ray_query_prefers(query, &found))
            sp_ray_query_keep(query, &found);
    } while (lanes &= lanes - 1);
    return true;
}

#endif
