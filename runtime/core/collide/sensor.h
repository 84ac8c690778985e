/* One update of a sensor, over any number of packs. Not part of the public API. */
#ifndef SP_CORE_SENSOR_H
#define SP_CORE_SENSOR_H

#include "runtime/core/collide/shape_query.h"
#include "scenepack/trigger.h"

typedef struct sp_sensing {
    sp_sensor *sensor;
    sp_shape_query moving, arrived; /* the shape on its way, and at rest at its end */
    sp_box bounds;                  /* of the whole way */
    uint32_t known_count;           /* of the events that were there before */
    bool is_full;
} sp_sensing;

/* Some nodes of a pack, and where they stand. */
typedef struct sp_trigger_source {
    const sp_pack *pack;
    const sp_query_options *options; /* resolved */
    const sp_transform *to_world, *to_pack;
    uint32_t first_node, end_node;
    sp_placement_id placement;
} sp_trigger_source;

static inline bool sp_sensor_is_sound(const sp_sensor *sensor)
{
    return sensor->count <= sensor->capacity && (sensor->events || sensor->capacity == 0);
}

/* False if the shape or the move is out of range. Otherwise the sensor forgets what it left last
 * time, and is about to leave the rest unless a visit finds it still there. */
bool sp_sensing_begin(sp_sensing *sensing, sp_sensor *sensor, const sp_shape *shape, sp_vec3 move);

sp_status sp_sensing_visit(sp_sensing *sensing, const sp_trigger_source *source);

/* Takes the first failure of any visit. After one, the sensor has only stayed where it was. */
sp_status sp_sensing_end(const sp_sensing *sensing, sp_status status);

#endif
