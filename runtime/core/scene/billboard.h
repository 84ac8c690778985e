/* Billboards: nodes that each view turns about their origin, with all that is under them. Collision
 * sees them unturned. Not part of the public API. `instance` is as `state` has it. */
#ifndef SP_CORE_BILLBOARD_H
#define SP_CORE_BILLBOARD_H

#include "runtime/core/pack/pack.h"
#include "scenepack/cull.h"

/* Gives the instance's transform in this view. Returns whether a billboard turned it. */
bool sp_billboard_turn(const sp_pack *pack, const sp_state *state, const sp_disk_instance *instance,
                       const sp_view *view, sp_transform *transform);

/* Bounds that hold the instance in every view. */
sp_box sp_billboard_reach(const sp_pack *pack, const sp_state *state,
                          const sp_disk_instance *instance);

#endif
