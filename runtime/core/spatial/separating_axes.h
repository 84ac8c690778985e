/* Exact tests by separating axes. Touching counts, and triangles may be slivers or lie in one
 * plane. Not part of the public API. */
#ifndef SP_CORE_SEPARATING_AXES_H
#define SP_CORE_SEPARATING_AXES_H

#include "runtime/core/base/vec.h"

bool sp_triangles_touch(const sp_vec3 a[3], const sp_vec3 b[3]);
bool sp_triangle_touches_box(const sp_vec3 corners[3], sp_box box);

#endif
