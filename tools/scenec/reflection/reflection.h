/* Reflection probes, in four steps: what is glossy, what was asked for, where the probes stand and
 * whom they serve, and what they see. Only the last depends on the light. */
#ifndef SP_REFLECTION_REFLECTION_H
#define SP_REFLECTION_REFLECTION_H

#include "runtime/core/reflection/reflection.h"
#include "tools/common/stage/stage.h"

/* Notes in each finish how smooth and how metal its material's map ever gets. */
void sp_measure_gloss(sp_build *build, const sp_source *source, sp_model *model);

/* Whether triangles with these traits take reflection probes. If so it gives their finish. */
static inline bool sp_traits_reflect(const sp_pack *pack, const sp_disk_traits *traits,
                                     sp_finish *finish)
{
    const uint32_t never = SP_DISK_TRAIT_SKY | SP_DISK_TRAIT_NO_REFLECTIONS;
    return (traits->flags & (SP_DISK_TRAIT_DRAW | never)) == SP_DISK_TRAIT_DRAW &&
           sp_finish_get(pack, traits->material, finish) == SP_OK &&
           finish->flags & SP_FINISH_GLOSSY;
}

/* The texels of the lightmap, which are a measure of what the bake costs. */
static inline uint64_t sp_lightmap_texel_count(const sp_pack *pack)
{
    const sp_disk_light_atlas *atlas = SP_AT(pack, LIGHT_ATLAS, 0);
    return atlas ? (uint64_t)atlas->width * atlas->height * atlas->page_count : 0;
}

/* Replaces REFLECTION_PROBES, which holds the positions that artists chose, with all the probes and
 * their boxes. */
void sp_place_probes(const sp_stage_call *call);

/* Adds REFLECTION_RUNS. In a shard it only stores its share of the work. */
void sp_assign_probes(const sp_stage_call *call);

/* Adds the probes' texels, and the layers by which they follow light groups and doors. */
void sp_capture_probes(const sp_stage_call *call);

#endif
