/* Inside and outside of one solid. Not part of the public API. Points are in the object's space. */
#ifndef SP_CORE_SOLID_H
#define SP_CORE_SOLID_H

#include "runtime/core/pack/pack.h"
#include "scenepack/collide.h"

/* Asks the BVH: whether a ray from `point` leaves the solid more often than it enters. */
sp_status sp_solid_count_crossings(const sp_pack *pack, const sp_disk_object *object, sp_vec3 point,
                                   bool *inside);

/* Asks the solid's BSP tree, or the BVH where that cannot say. False for an object that is open. */
sp_status sp_solid_holds(const sp_pack *pack, const sp_disk_object *object, sp_vec3 point,
                         bool *inside);

/* SP_DISK_SOLID_INSIDE or _OUTSIDE if the BSP tree shows all of an oriented box to be so, and
 * otherwise _UNSURE. `box` takes the cube from -1 to 1 to it. */
uint32_t sp_solid_classify(const sp_pack *pack, const sp_disk_object *object,
                           const sp_transform *box);

/* sp_solid_at, whose point is in world space, for the nodes from `first_node` up to `end_node`. */
sp_status sp_solid_among(const sp_pack *pack, sp_vec3 point, const sp_query_options *options,
                         uint32_t first_node, uint32_t end_node, uint32_t *node);

#endif
