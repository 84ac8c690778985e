/* Triangles joined by position alone, for questions about their connectivity. */
#ifndef SP_SPATIAL_WATERTIGHT_H
#define SP_SPATIAL_WATERTIGHT_H

#include "runtime/core/base/vec.h"
#include "tools/common/base/arena.h"

typedef struct sp_topology {
    sp_vec3 *points;   /* no two are equal */
    uint32_t *corners; /* three points a triangle */
    uint32_t point_count;
    uint32_t triangle_count;
    uint32_t *table; /* a hash table of points, each plus 1 */
    size_t table_mask;
} sp_topology;

/* An empty topology with room for this many distinct points and triangles. */
sp_topology sp_topology_make(sp_arena *arena, size_t point_limit, size_t triangle_limit);

uint32_t sp_topology_add_point(sp_topology *topology, sp_vec3 point);
void sp_topology_add_triangle(sp_topology *topology, const sp_vec3 corners[3]);

/* For each point, the lowest-numbered point of its connected component. */
uint32_t *sp_topology_components(const sp_topology *topology, sp_arena *arena);

/* Whether the triangles leave no hole and enclose a volume, fronts outward. They may cross each
 * other and meet in T-junctions. */
bool sp_topology_is_solid(const sp_topology *topology, sp_arena *scratch);

/* Metres: how far rounding may have put a float position within `box` from where it belongs. It
 * allows a few roundings for the artist's transform, for ours, and for the test that follows. */
static inline float sp_rounding_within(sp_box box)
{
    return 8 * FLT_EPSILON * sp_v3_largest(sp_v3_max(sp_v3_abs(box.low), sp_v3_abs(box.high)));
}

#endif
