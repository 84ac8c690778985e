/* The bake of a scene whose light can change: one with light groups or doors. */
#ifndef SP_LIGHT_LAYERED_BAKE_H
#define SP_LIGHT_LAYERED_BAKE_H

#include "tools/common/cache/work.h"
#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"
#include "tools/scenec/light/group_sources.h"
#include "tools/scenec/light/probes.h"

typedef struct sp_layered_scene {
    const sp_light_settings *settings;
    const sp_tracer *tracer; /* with every source */
    sp_texel_samples *samples;
    const sp_probe_plan *probes;
    sp_doors doors;
    sp_group_ids groups;
    bool has_directions;
} sp_layered_scene;

/* Adds the layers, and the lightmap and probes that are their sum. `store` may be NULL. */
sp_result sp_bake_layered(sp_build *build, sp_arena *arena, const sp_layered_scene *scene,
                          const sp_work_store *store, sp_model *model);

#endif
