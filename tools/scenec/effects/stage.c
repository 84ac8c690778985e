/* The effects' two passes: before welding, which numbers the textures, and after it. */
#include "tools/common/stage/stage.h"
#include "tools/scenec/effects/effects.h"

static sp_result read_sprites(const sp_stage_call *call)
{
    return sp_effects_gather(call->build, &call->settings->effects, call->source,
                             &call->source->emitter_textures);
}

static sp_result add_effects(const sp_stage_call *call)
{
    return sp_effects_stage(call->build, &call->settings->effects, call->source->emitter_textures,
                            call->model);
}

const sp_stage sp_stage_sprites = {.name = "sprites", .run = read_sprites};

const sp_stage sp_stage_effects = {
    .name = "effects",
    .run = add_effects,
    .writes = SP_DISK_STAGE_EFFECTS,
};
