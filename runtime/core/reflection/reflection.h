/* How reflection probes are stored and chosen, for the runtime and the baker alike. Not part of the
 * public API. */
#ifndef SP_CORE_REFLECTION_H
#define SP_CORE_REFLECTION_H

#include "runtime/core/pack/pack.h"
#include "scenepack/collide.h"
#include "scenepack/reflection.h"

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
int sp_reflection_reach(const sp_pack *pack, const sp_disk_reflection_probe *probe, sp_vec3 point,
                        uint32_t skip_instance);

#endif
