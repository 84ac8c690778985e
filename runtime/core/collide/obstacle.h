/* A moving capsule against one of a game's own shapes. Not part of the public API. */
#ifndef SP_CORE_OBSTACLE_H
#define SP_CORE_OBSTACLE_H

#include "scenepack/collide.h"

/* Around a shape; not finite if the shape is not sound. */
sp_box sp_shape_bounds(const sp_shape *shape);

/* Replaces `*first` if `obstacle` stops the capsule or sphere sooner, or overlaps it more deeply.
 * The hit is then on the obstacle numbered `index`. */
void sp_sweep_obstacle(const sp_shape *capsule, sp_vec3 move, const sp_shape *obstacle,
                       uint32_t index, sp_contact *first);

#endif
