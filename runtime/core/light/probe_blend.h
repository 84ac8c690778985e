/* Which probes light a point. Not part of the public API. */
#ifndef SP_CORE_PROBE_BLEND_H
#define SP_CORE_PROBE_BLEND_H

#include "runtime/core/light/light.h"

typedef struct sp_probe_blend {
    uint32_t count;
    uint32_t probes[8 * SP_DISK_MAX_PROBE_LEVELS];
    float weights[8 * SP_DISK_MAX_PROBE_LEVELS]; /* they add up to 1 */
} sp_probe_blend;

/* The probes that sp_light_at_point blends at a finite `point`; none in a pack without probes. */
void sp_probes_blend(const sp_pack *pack, sp_vec3 point, uint32_t skip_instance,
                     sp_probe_blend *blend);

/* Whether any probe is in sight of `point`, as none is from inside a wall. */
bool sp_probes_reach(const sp_pack *pack, sp_vec3 point, uint32_t skip_instance);

/* Looks from `start` to each face of `box`, both of which `transform` takes to the pack's space,
 * for the back of a surface. Gives the point just beyond the nearest, if a probe is in sight of
 * that; otherwise returns false and gives the start. */
bool sp_probes_emerge(const sp_pack *pack, sp_vec3 start, sp_box box, const sp_transform *transform,
                      uint32_t skip_instance, sp_vec3 *point);

#endif
