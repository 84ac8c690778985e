/* The pass that welds the geometry, and the stage that cuts it into clusters. */
#include "tools/common/stage/stage.h"
#include "tools/scenec/mesh/mesh.h"

static sp_result weld(const sp_stage_call *call)
{
    return sp_mesh_weld(call->build, &call->settings->mesh, call->source, call->welded,
                        call->model);
}

static sp_result cluster(const sp_stage_call *call)
{
    return sp_mesh_finish(call->build, call->welded, call->model);
}

const sp_stage sp_stage_weld = {
    .name = "weld",
    .run = weld,
    .writes = SP_DISK_STAGE_GEOMETRY | SP_DISK_STAGE_TEXTURES,
};

const sp_stage sp_stage_cluster = {
    .name = "cluster",
    .run = cluster,
    .reads = (const uint32_t[]){SP_SECTION_LIGHT_VERTICES, 0},
    .writes = SP_DISK_STAGE_GEOMETRY,
    .reads_welded = true,
};
