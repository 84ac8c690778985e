/* How queries see a state. Not part of the public API. Everywhere, `state` may be NULL.
 *
 * The pack's trees hold every instance where it was compiled, on or off. A query therefore has two
 * parts: it walks the pack's tree and keeps the instances that sp_state_resting gives it, and then
 * asks the state for the instances that have moved:
 *
 *     uint32_t cursor = 0;
 *     for (uint32_t i; (i = sp_state_next_in_box(state, box, &cursor)) != SP_NONE;)
 *         visit(sp_state_instance(pack, state, i));
 *
 * Instance 0 is always on and never moves. */
#ifndef SP_CORE_STATE_H
#define SP_CORE_STATE_H

#include "runtime/core/pack/pack.h"

/* Joins the SP_DISK_INSTANCE_* flags in a state's copy of an instance. */
#define SP_STATE_INSTANCE_MOVED 0x80000000u

/* What a query with that state returns at once, or SP_OK. Changes since the last update are no
 * error, as a game may set and ask in turn within a tick; changes with no update ever are. */
sp_status sp_state_check(const sp_pack *pack, const sp_state *state);

/* The instance as it is now: its transform, inverse, bounds, and MIRRORED, OFF and MOVED flags are
 * the state's. NULL if there is no such instance. */
const sp_disk_instance *sp_state_instance(const sp_pack *pack, const sp_state *state,
                                          uint32_t instance);

/* Whether queries see it: it is not off, nor an artist's coarse level. */
static inline bool sp_instance_is_on(const sp_disk_instance *instance)
{
    return !(instance->flags & SP_DISK_INSTANCE_OFF) && instance->lod_level == 0;
}

/* The instance if it is on and still where the pack's trees have it; otherwise NULL. */
static inline const sp_disk_instance *sp_state_resting(const sp_pack *pack, const sp_state *state,
                                                       uint32_t instance)
{
    const sp_disk_instance *record = SP_AT(pack, INSTANCES, instance);
    if (record && state && (record->flags & SP_DISK_INSTANCE_MOVABLE))
        record = sp_state_instance(pack, state, instance);
    if (!record || !sp_instance_is_on(record) || (record->flags & SP_STATE_INSTANCE_MOVED))
        return NULL;
    return record;
}

/* The next instance that is on, has moved, and whose bounds meet `box`; SP_NONE after the last.
 * `*cursor` starts at 0, and the box may shrink between calls. Logarithmic in those that moved. */
uint32_t sp_state_next_in_box(const sp_state *state, sp_box box, uint32_t *cursor);

/* The same for bounds that, grown by `margin` on each side, meet origin + t * direction for some t
 * from 0 to `reach`. `reach` may shrink between calls. */
uint32_t sp_state_next_on_ray(const sp_state *state, sp_vec3 origin, sp_vec3 direction, float reach,
                              sp_vec3 margin, uint32_t *cursor);

/* Whether sight passes the door that is node `node`. */
bool sp_state_door_is_open(const sp_state *state, uint32_t node);

/* A node's transform to world space as it is now; the identity if there is no such node. */
sp_transform sp_state_world(const sp_pack *pack, const sp_state *state, uint32_t node);

/* In world space, around the node's own triangles if they are on; otherwise empty. */
sp_box sp_state_own_bounds(const sp_pack *pack, const sp_state *state, uint32_t node);

#endif
