/* Distances to one triangle. Slivers, and triangles with no area, are handled. */
#ifndef SP_CORE_TRIANGLE_H
#define SP_CORE_TRIANGLE_H

#include "runtime/core/vec.h"

/* The point of a triangle that is nearest to `point`. `weights`, which may be NULL, gets the shares
 * of the second and third corners in it. */
sp_vec3 sp_triangle_closest(const sp_vec3 corners[3], sp_vec3 point, float weights[2]);

/* Out of the front and of unit length; zero if the triangle has no area. */
sp_vec3 sp_triangle_normal(const sp_vec3 corners[3]);

#endif
