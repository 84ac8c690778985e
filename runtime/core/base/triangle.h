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
    sp_wide first = sp_widen(corners[0]);
    return sp_narrow(sp_wide_normalize(sp_wide_cross(sp_wide_sub(sp_widen(corners[1]), first),
                                                     sp_wide_sub(sp_widen(corners[2]), first))));
}

/* A triangle made ready for several questions, relative to some point near the asker. */
typedef struct sp_facet {
    sp_wide corners[3];
    sp_wide edges[3]; /* from each corner to the next */
    sp_wide normal;   /* as sp_triangle_normal */
} sp_facet;

void sp_facet_make(const sp_vec3 corners[3], sp_vec3 origin, sp_facet *facet);

/* The shortest bridge between a facet and a segment. */
typedef struct sp_bridge {
    sp_wide point;      /* on the facet */
    sp_wide separation; /* from there to the segment; zero if that passes through the facet */
} sp_bridge;

/* The segment runs from `start` to `start + span`, and may be a point. */
sp_bridge sp_facet_bridge(const sp_facet *facet, sp_wide start, sp_wide span);

#endif
