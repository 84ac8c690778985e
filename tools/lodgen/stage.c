/* The stage that makes levels of detail. */
#include "tools/common/stage/stage.h"
#include "tools/lodgen/lod.h"

static sp_result make_levels(const sp_stage_call *call)
{
    return sp_lod_stage(call->build, &call->settings->lod, call->model);
}

static void report(const sp_stage_call *call)
{
    sp_lod_report(call->build, &call->settings->lod, call->model);
}

const sp_stage sp_stage_lod = {
    .name = "lod",
    .run = make_levels,
    .reads = sp_lod_reads,
    .writes = SP_DISK_STAGE_LOD,
    .settings = "lod",
    .report = report,
};
