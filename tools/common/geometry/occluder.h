/* One triangle, set up to be tested against many rays (Moller and Trumbore 1997). The test is not
 * watertight, so it serves only where a miss along an edge does no harm. */
#ifndef SP_COMMON_OCCLUDER_H
#define SP_COMMON_OCCLUDER_H

#include "runtime/core/base/vec.h"

/* Zero is a triangle that no ray meets. */
typedef struct sp_occluder {
    sp_vec3 corner, edges[2];
} sp_occluder;

static inline sp_occluder sp_occluder_make(const sp_vec3 corners[3])
{
    return (sp_occluder){corners[0],
                         {sp_v3_sub(corners[1], corners[0]), sp_v3_sub(corners[2], corners[0])}};
}

/* How many times `direction` leads from `origin` to either side of the triangle, or INFINITY. */
static inline float sp_occluder_distance(const sp_occluder *occluder, sp_vec3 origin,
                                         sp_vec3 direction)
{
    sp_vec3 p = sp_v3_cross(direction, occluder->edges[1]);
    sp_vec3 from_corner = sp_v3_sub(origin, occluder->corner);
    sp_vec3 q = sp_v3_cross(from_corner, occluder->edges[0]);
    float determinant = sp_v3_dot(occluder->edges[0], p);
    if (determinant == 0)
        return INFINITY;
    float scale = 1 / determinant;
    float u = sp_v3_dot(from_corner, p) * scale;
    float v = sp_v3_dot(direction, q) * scale;
    float distance = sp_v3_dot(occluder->edges[1], q) * scale;
    return sp_min(sp_min(u, v), sp_min(1 - u - v, distance)) > 0 ? distance : INFINITY;
}

#endif
