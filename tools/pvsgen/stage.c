/* The stage that bakes visibility. */
#include "tools/common/stage/stage.h"
#include "tools/pvsgen/vis.h"

static sp_result bake(const sp_stage_call *call)
{
    return sp_vis_stage(call->build, &call->settings->vis, call->store, call->model);
}

const sp_stage sp_stage_vis = {
    .name = "vis",
    .run = bake,
    .reads = sp_vis_reads,
    .writes = SP_DISK_STAGE_VISIBILITY,
    .settings = "vis",
    .is_sharded = true,
};
