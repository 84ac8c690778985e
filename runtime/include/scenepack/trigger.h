/* Triggers: volumes in a pack that tell a game what enters and leaves them.
 *
 * A trigger is a node whose triangles have SP_TRAIT_TRIGGER. A shape is in it if it touches one of
 * them or lies within them. They need not be convex, closed or the right way out. */
#ifndef SCENEPACK_TRIGGER_H
#define SCENEPACK_TRIGGER_H

#include "scenepack/collide.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A shape that crosses a trigger within one update both enters and leaves. */
#define SP_TRIGGER_ENTER 1u
#define SP_TRIGGER_STAY 2u /* it was inside before, and still is */
#define SP_TRIGGER_LEAVE 4u

typedef struct sp_trigger_event {
    uint32_t node;
    uint32_t flags;            /* SP_TRIGGER_* */
    float fraction;            /* of the move, at which it entered; otherwise 0 */
    sp_placement_id placement; /* in a world; on leaving, it may have been removed */
    uint32_t reserved[3];
} sp_trigger_event;

/* The triggers that one shape is in, or has just left, in the order that it entered them. Start
 * from zero, and set the array and its capacity. The events are also its memory, so only read them.
 */
typedef struct sp_sensor {
    sp_trigger_event *events;
    uint32_t capacity;
    uint32_t count;
    uint32_t reserved[4];
} sp_sensor;

/* Tells `sensor` that its shape has come by `move`, in a straight line, to where it now is. After a
 * teleport the move is zero. A trigger that has been turned off is left. Of the options it heeds
 * the state, the layers and what to skip, so those of a character serve. With SP_ERR_FULL some
 * triggers had no room, and are entered by the first update that has. */
SP_API sp_status sp_sensor_update(const sp_pack *pack, sp_sensor *sensor, const sp_shape *shape,
                                  sp_vec3 move, const sp_query_options *options);

/* The same in a world. After SP_ERR_NOT_LOADED the sensor has only stayed in what it was in. */
SP_API sp_status sp_world_sensor_update(const sp_world *world, sp_sensor *sensor,
                                        const sp_shape *shape, sp_vec3 move,
                                        const sp_query_options *options);

#ifdef __cplusplus
}
#endif

#endif
