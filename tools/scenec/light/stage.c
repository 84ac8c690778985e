/* The pass that collects the lamps and the sky, and the stage that bakes their light. */
#include "tools/common/stage/stage.h"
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

const sp_stage sp_stage_lamps = {.name = "lamps", .run = gather, .writes = SP_DISK_STAGE_GEOMETRY};

const sp_stage sp_stage_light = {
    .name = "light",
    .run = bake,
    .reads = sp_light_reads,
    .writes = SP_DISK_STAGE_LIGHT,
    .settings = "light",
    .reads_images = true,
    .is_sharded = true,
};
