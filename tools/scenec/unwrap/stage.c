/* The pass that cuts faces for the lightmap, and the stage that lays it out. */
#include "tools/common/stage/stage.h"
#include "tools/scenec/unwrap/unwrap.h"

static sp_result cut_faces(const sp_stage_call *call)
{
    sp_cut_faces(call->build, &call->settings->light, call->model, call->welded);
    return SP_DONE;
}

static void report_texel_shares(const sp_stage_call *call)
{
    sp_report_texel_shares(call->build, call->welded, call->model);
}

static sp_result unwrap(const sp_stage_call *call)
{
    return sp_unwrap(call->build, &call->settings->light, call->welded, call->model);
}

const sp_stage sp_stage_cut_faces = {
    .name = "cut",
    .run = cut_faces,
    .writes = SP_DISK_STAGE_GEOMETRY,
    .settings = "light",
};

const sp_stage sp_stage_unwrap = {
    .name = "unwrap",
    .run = unwrap,
    .reads = (const uint32_t[]){SP_SECTION_TERRAIN, SP_SECTION_TERRAIN_LIGHT, 0},
    .writes = SP_DISK_STAGE_GEOMETRY,
    .settings = "light",
    .setting_keys = (const char *const[]){"texels_per_metre", "texel_budget", NULL},
    .reads_welded = true,
    .report = report_texel_shares,
};
