/* Distances to one triangle. Slivers, and triangles with no area, are handled. */
#ifndef SP_CORE_TRIANGLE_H
#define SP_CORE_TRIANGLE_H

#include "runtime/core/base/dvec3.h"

/* The point of a triangle that is nearest to `point`. `weights`, which may be NULL, gets the shares
 * of the second and third corners in it. */
sp_vec3 sp_triangle_closest(const sp_vec3 corners[3], sp_vec3 point, float weights[2]);

/* Out of the front and of unit length; zero if the triangle has no area. */
static inline sp_vec3 sp_triangle_normal(const sp_vec3 corners[3])
{
    sp_dvec3 first = sp_dv3_from_v3(corners[0]);
    return sp_v3_from_dv3(
        sp_dv3_normalize(sp_dv3_cross(sp_dv3_sub(sp_dv3_from_v3(corners[1]), first),
                                      sp_dv3_sub(sp_dv3_from_v3(corners[2]), first))));
}

/* A triangle made ready for several questions, relative to some point near the asker. */
typedef struct sp_dtriangle {
    sp_dvec3 corners[3];
    sp_dvec3 edges[3]; /* from each corner to the next */
    sp_dvec3 normal;   /* as sp_triangle_normal */
} sp_dtriangle;

void sp_dtriangle_make(const sp_vec3 corners[3], sp_vec3 origin, sp_dtriangle *triangle);

/* The closest points of a triangle and a segment. */
typedef struct sp_closest_pair {
    sp_dvec3 point;      /* on the triangle */
    sp_dvec3 separation; /* from there to the segment; zero if that passes through the triangle */
} sp_closest_pair;

/* The segment runs from `start` to `start + span`, and may be a point. */
sp_closest_pair sp_dtriangle_closest_pair(const sp_dtriangle *triangle, sp_dvec3 start,
                                          sp_dvec3 span);

/* The same for a point. */
sp_closest_pair sp_dtriangle_closest_point(const sp_dtriangle *triangle, sp_dvec3 point);

/* The shares of the second and third corners in a point of the triangle. */
void sp_dtriangle_barycentrics(const sp_dtriangle *triangle, sp_dvec3 point, float weights[2]);

#endif
