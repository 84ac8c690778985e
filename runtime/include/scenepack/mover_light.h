/* Where a moving object takes its baked light. */
#ifndef SCENEPACK_MOVER_LIGHT_H
#define SCENEPACK_MOVER_LIGHT_H

#include "scenepack/pack.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SP_LIGHT_GRID_POINTS 32

/* An object's bounds, cut into equal cells, and for each cell a point in the open at which to call
 * sp_light_at_point. Take that light to be at the cell's centre, and interpolate between centres.
 */
typedef struct sp_light_grid {
    uint32_t counts[3];   /* of cells along the object's own x, y and z */
    uint32_t point_count; /* their product */
    uint32_t reserved[4];
    sp_vec3 points[SP_LIGHT_GRID_POINTS]; /* in the pack's space; x varies fastest, and z slowest */
} sp_light_grid;

/* Makes the grid for an object whose `bounds` are in its own space, which `transform` takes to the
 * pack's. Cells are about a metre wide, or wider if there would be more than `max_points`; moving
 * and turning the object does not change their number. A point is its cell's centre unless that is
 * in a wall or a floor. `skip_instance` is the object itself, or SP_NONE. Casts about eight short
 * rays for each point. */
SP_API sp_status sp_light_grid_make(const sp_pack *pack, sp_box bounds,
                                    const sp_transform *transform, uint32_t skip_instance,
                                    uint32_t max_points, sp_light_grid *grid);

#ifdef __cplusplus
}
#endif

#endif
