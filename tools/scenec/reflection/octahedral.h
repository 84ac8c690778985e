/* Octahedral maps whose outermost texels lie on the map's edges. Two edges that meet on the sphere
 * then hold the same texels, so a bilinear lookup has no seam and the map needs no border. */
#ifndef SP_REFLECTION_OCTAHEDRAL_H
#define SP_REFLECTION_OCTAHEDRAL_H

#include "runtime/core/base/vec.h"
#include "tools/common/base/arena.h"

/* The point of the unit octahedron at a place in a map, where texels' centres are at whole numbers.
 * A place a little beyond an edge is folded back over it. */
static inline sp_vec3 sp_octahedron_at(uint32_t side, float column, float row)
{
    float u = 2 * column / (float)(side - 1) - 1;
    float v = 2 * row / (float)(side - 1) - 1;
    if (fabsf(u) > 1) {
        u = copysignf(2, u) - u;
        v = -v;
    }
    if (fabsf(v) > 1) {
        v = copysignf(2, v) - v;
        u = -u;
    }
    float y = 1 - fabsf(u) - fabsf(v);
    return y >= 0 ? sp_v3(u, y, v)
                  : sp_v3(copysignf(1 - fabsf(v), u), y, copysignf(1 - fabsf(u), v));
}

static inline sp_vec3 sp_octahedral_direction(uint32_t side, float column, float row)
{
    return sp_v3_normalize(sp_octahedron_at(side, column, row));
}

/* Writes the levels that follow `map`, one after another: each half as wide, and filtered for a
 * rougher surface. */
void sp_prefilter(sp_arena *scratch, const sp_vec3 *map, uint32_t side, sp_vec3 *levels);

#endif
