/* The stage that makes the textures' mips and compresses them. */
#include "tools/common/stage/stage.h"
#include "tools/scenec/texture/texture.h"

static sp_result store(const sp_stage_call *call)
{
    return sp_texture_stage(call->build, &call->settings->textures, call->source, call->model);
}

const sp_stage sp_stage_textures = {
    .name = "textures",
    .run = store,
    .reads = sp_texture_reads,
    .writes = SP_DISK_STAGE_TEXTURES,
    .settings = "textures",
    .reads_images = true,
};
