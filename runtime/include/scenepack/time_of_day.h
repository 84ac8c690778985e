/* Time of day, as a blend of light groups.
 *
 * The scene file's light.hours gives some groups the hours at which they are fully on: a sun and a
 * sky for dawn, another for noon, street lamps for the night. At each of those hours the other
 * groups that have hours are off, and from one such hour to the next the factors fade linearly. */
#ifndef SCENEPACK_TIME_OF_DAY_H
#define SCENEPACK_TIME_OF_DAY_H

#include "scenepack/lighting.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets the factor of every group that has hours, as sp_lighting_set_group does. `hour` wraps round
 * at 24. SP_ERR_ARGUMENT if it is not finite, and SP_ERR_MISSING if no group has hours. */
SP_API sp_status sp_lighting_set_hour(sp_lighting *lighting, float hour);

/* The factor from 0 to 1 that this gives one group. SP_ERR_MISSING for a group without hours. */
SP_API sp_status sp_light_group_at_hour(const sp_pack *pack, uint32_t group, float hour,
                                        float *factor);

#ifdef __cplusplus
}
#endif

#endif
