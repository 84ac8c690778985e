/* The pass that collects the lamps and the sky, the stage that bakes their light, and the pass that
 * gives the light groups their factors. That comes last, so that a new factor redoes no stage. */
#include "tools/common/stage/stage.h"
#include "tools/scenec/light/compose.h"
#include "tools/scenec/light/light.h"

static sp_result gather(const sp_stage_call *call)
{
    return sp_light_gather(call->build, &call->settings->light, call->source, call->model);
}

static sp_result bake(const sp_stage_call *call)
{
    return sp_light_stage(call->build, &call->settings->light, call->source->textures.items,
                          call->store, call->model);
}

static sp_result apply_factors(const sp_stage_call *call)
{
    if (sp_model_find(call->model, SP_SECTION_LIGHT_GROUPS) ||
        sp_model_find(call->model, SP_SECTION_LIGHT_MEMBERS))
        sp_compose_model(call->build, call->model, call->source->light_groups.items);
    return SP_DONE;
}

/* The lamps and skies come as sections, and the groups' factors play no part. */
static const char *const baked_keys[] = {
    "samples",      "bounces",       "denoise",      "directional",
    "shadow_masks", "probe_spacing", "probe_budget", NULL};

const sp_stage sp_stage_lamps = {.name = "lamps", .run = gather, .writes = SP_DISK_STAGE_GEOMETRY};

const sp_stage sp_stage_light = {
    .name = "light",
    .run = bake,
    .reads = sp_light_reads,
    .writes = SP_DISK_STAGE_LIGHT,
    .settings = "light",
    .setting_keys = baked_keys,
    .reads_images = true,
    .is_sharded = true,
};

const sp_stage sp_stage_light_groups = {
    .name = "light groups",
    .run = apply_factors,
    .writes = SP_DISK_STAGE_GEOMETRY | SP_DISK_STAGE_LIGHT,
};
