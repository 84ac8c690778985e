/* Fits the five bounding volumes of an object to its points. */
#ifndef SP_SCENEC_VOLUMES_H
#define SP_SCENEC_VOLUMES_H

#include "runtime/core/base/vec.h"
#include "tools/common/base/arena.h"

/* Sets the object's box, sphere, oriented box, DOP and hull_point_count, and returns the hull's
 * points, which are in `scratch`. `count` is at least 1. */
sp_vec3 *sp_volumes_fit(sp_arena *scratch, const sp_vec3 *points, uint32_t count,
                        sp_disk_object *object);

#endif
