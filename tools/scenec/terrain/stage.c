/* The terrain's two passes: before the rules, and after welding. */
#include "tools/common/stage/stage.h"
#include "tools/scenec/terrain/terrain.h"

static sp_result add_node(const sp_stage_call *call)
{
    return sp_terrain_gather(call->build, &call->settings->terrain, call->source);
}

static sp_result add_heightfield(const sp_stage_call *call)
{
    return sp_terrain_stage(call->build, &call->settings->terrain, call->welded, call->model);
}

const sp_stage sp_stage_terrain_node = {.name = "terrain node", .run = add_node};

const sp_stage sp_stage_terrain = {
    .name = "terrain",
    .run = add_heightfield,
    .writes = SP_DISK_STAGE_TERRAIN,
};
