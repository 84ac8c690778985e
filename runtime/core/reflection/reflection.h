/* How reflection probes are stored and chosen, for the runtime and the baker alike. Not part of the
 * public API. */
#ifndef SP_CORE_REFLECTION_H
#define SP_CORE_REFLECTION_H

#include "runtime/core/pack/pack.h"
#include "scenepack/collide.h"
#include "scenepack/reflection.h"

/* A probe's weight in a blend is 2 to the minus its cost. One that costs this much more than the
 * best is left out, which changes the blend by under 2%. */
#define SP_REFLECTION_COST_RANGE 6.0f

static inline sp_reflection_set sp_reflection_set_empty(void)
{
    const uint8_t none = SP_NO_REFLECTION_PROBE;
    return (sp_reflection_set){{none, none, none, none}};
}

/* The texels of one octahedral map of `side`, with all its levels. */
static inline uint32_t sp_reflection_texel_count(uint32_t side)
{
    const uint32_t last = SP_DISK_MIN_REFLECTION_SIDE;
    return (4 * side * side - last * last) / 3;
}

/* Metres from `point` to the probe's box; 0 within it. */
float sp_reflection_box_distance(const sp_disk_reflection_probe *probe, sp_vec3 point);

/* The options of a query for what parts one room from the next. */
sp_query_options sp_reflection_walls(void);

/* 2 if `point` sees the probe, 1 if it sees only one of the probe's outposts, and otherwise 0. */
int sp_reflection_reach(const sp_pack *pack, const sp_disk_reflection_probe *probe, sp_vec3 point);

/* As sp_reflection_set_at, among at most SP_MAX_REFLECTION_PROBES that need not be the pack's. */
sp_reflection_set sp_reflection_choose(const sp_pack *pack, const sp_disk_reflection_probe *probes,
                                       uint32_t count, sp_vec3 point);

#endif
