/* What a game changes in a scene: moving nodes, switches and doors.
 *
 * A pack never changes. What a game changes lives in a state, which belongs to one pack. Set what
 * you like, call sp_state_update once, and culling and collision see the result. Any number of
 * threads may read a state while none is changing it.
 *
 * Any call that is given another pack's state returns SP_ERR_WRONG_STATE. A query sees a state as
 * of its last update; if it was changed and has never had one, that is SP_ERR_NOT_UPDATED. */
#ifndef SCENEPACK_STATE_H
#define SCENEPACK_STATE_H

#include "scenepack/pack.h"
#include "scenepack/transform.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Takes time in proportion to the number of nodes. */
SP_API size_t sp_state_size(const sp_pack *pack);

/* Makes a state in `memory` that matches the scene as compiled. It holds no pointers, so a copy of
 * its bytes is a snapshot. `*state` is NULL after a failure. */
SP_API sp_status sp_state_init(const sp_pack *pack, void *memory, size_t size, sp_state **state);

/* Places a node relative to its parent. SP_ERR_ARGUMENT unless the node is SP_NODE_MOVABLE and
 * `local` is finite. Whatever a transform flattens to nothing is neither drawn nor solid. */
SP_API sp_status sp_state_set_transform(const sp_pack *pack, sp_state *state, uint32_t node,
                                        const sp_transform *local);

/* Turns on one child of a switch, counted from 0, and the others off; SP_NONE turns all off. */
SP_API sp_status sp_state_set_switch(const sp_pack *pack, sp_state *state, uint32_t node,
                                     uint32_t child);

/* Nothing at or under a disabled node is drawn or solid. The node must be SP_NODE_MOVABLE. */
SP_API sp_status sp_state_set_enabled(const sp_pack *pack, sp_state *state, uint32_t node,
                                      bool enabled);

/* Lets sight through the doorway of an SP_NODE_DOOR. Doors start closed. This neither moves nor
 * hides the door: open it as it starts to swing, and close it once it is back in place. */
SP_API sp_status sp_state_set_door(const sp_pack *pack, sp_state *state, uint32_t node, bool open);

/* Carries the changes since the last update down to the changed nodes' descendants, and their
 * bounds up to the roots. The rest of the scene is not visited. */
SP_API sp_status sp_state_update(const sp_pack *pack, sp_state *state);

#define SP_POSE_ON 1u      /* it and its ancestors are enabled, and picked by their switches */
#define SP_POSE_ENABLED 2u /* as set on the node itself */
#define SP_POSE_OPEN 4u    /* an open door */
#define SP_POSE_MOVED 8u   /* it is not where it was compiled */

/* A node as of the last update, though `local` and SP_POSE_ENABLED change as soon as they are set.
 */
typedef struct sp_pose {
    sp_transform local;
    sp_transform world;
    sp_box bounds;  /* in world space, of the meshes that are on at or under it; may be empty */
    uint32_t flags; /* SP_POSE_* */
    uint32_t child; /* that a switch has picked; otherwise SP_NONE */
    uint32_t reserved[8];
} sp_pose;

/* `state` may be NULL. */
SP_API sp_status sp_state_get_pose(const sp_pack *pack, const sp_state *state, uint32_t node,
                                   sp_pose *pose);

/* Scales, then turns by `degrees` counter-clockwise about `axis`, then moves to `position`. */
SP_API sp_transform sp_transform_make(sp_vec3 position, sp_vec3 axis, float degrees, float scale);

#ifdef __cplusplus
}
#endif

#endif
