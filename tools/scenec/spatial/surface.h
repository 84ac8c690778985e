/* Triangles joined by position alone, to learn how they hang together. */
#ifndef SP_SCENEC_SURFACE_H
#define SP_SCENEC_SURFACE_H

#include "runtime/core/vec.h"
#include "tools/common/arena.h"

typedef struct sp_surface {
    sp_vec3 *points;   /* no two are equal */
    uint32_t *corners; /* three points a triangle */
    uint32_t point_count;
    uint32_t triangle_count;
    uint32_t *table; /* a hash table of points, each plus 1 */
    size_t table_mask;
} sp_surface;

/* An empty surface with room for this many distinct points and triangles. */
sp_surface sp_surface_make(sp_arena *arena, size_t point_limit, size_t triangle_limit);

uint32_t sp_surface_add_point(sp_surface *surface, sp_vec3 point);
void sp_surface_add_triangle(sp_surface *surface, const sp_vec3 corners[3]);

/* For each point, the lowest-numbered point of its connected piece. */
uint32_t *sp_surface_pieces(const sp_surface *surface, sp_arena *arena);

/* Whether the triangles leave no hole and enclose a volume, fronts outward. They may cross each
 * other and meet in T-junctions. */
bool sp_surface_is_solid(const sp_surface *surface, sp_arena *scratch);

/* Metres: how far rounding may have put a float position within `box` from where it belongs. It
 * allows a few roundings for the artist's transform, for ours, and for the test that follows. */
static inline float sp_rounding_within(sp_box box)
{
    return 8 * FLT_EPSILON * sp_v3_largest(sp_v3_max(sp_v3_abs(box.low), sp_v3_abs(box.high)));
}

#endif
