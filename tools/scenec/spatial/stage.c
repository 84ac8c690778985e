/* The pass that makes convex hulls, and the stages that build the volume trees, and the octrees and
 * BSP trees. */
#include "tools/common/stage/stage.h"
#include "tools/scenec/spatial/convex.h"
#include "tools/scenec/spatial/spatial.h"
#include "tools/scenec/spatial/volume_trees.h"

static sp_result make_hulls(const sp_stage_call *call)
{
    return sp_convex_replace(call->build, call->source);
}

static sp_result build_trees(const sp_stage_call *call)
{
    return sp_spatial_stage(call->build, &call->settings->trees, call->model);
}

static sp_result build_volume_trees(const sp_stage_call *call)
{
    sp_volume_trees_stage(call->build, &call->settings->trees, call->model);
    return SP_DONE;
}

const sp_stage sp_stage_hulls = {.name = "hulls", .run = make_hulls};

const sp_stage sp_stage_volume_trees = {
    .name = "volume trees",
    .run = build_volume_trees,
    .reads = sp_volume_trees_reads,
    .writes = SP_DISK_STAGE_TREES,
    .settings = "trees",
};

const sp_stage sp_stage_trees = {
    .name = "trees",
    .run = build_trees,
    .reads = sp_spatial_reads,
    .writes = SP_DISK_STAGE_TREES,
    .settings = "trees",
};
