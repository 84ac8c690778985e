/* The stage that builds the BVH. */
#include "tools/common/stage/stage.h"
#include "tools/scenec/bvh/bvh.h"

static sp_result build_bvh(const sp_stage_call *call)
{
    return sp_bvh_stage(call->build, &call->settings->trees, call->model);
}

const sp_stage sp_stage_bvh = {
    .name = "bvh",
    .run = build_bvh,
    .reads = sp_bvh_reads,
    .writes = SP_DISK_STAGE_TREES,
    .settings = "trees",
};
