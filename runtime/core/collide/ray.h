/* What single rays and batches share. Not part of the public API. */
#ifndef SP_CORE_RAY_H
#define SP_CORE_RAY_H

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

#endif
