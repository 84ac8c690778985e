/* The stage that builds the trees for rays and sweeps. */
#ifndef SP_BVH_BVH_H
#define SP_BVH_BVH_H

#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"

/* The section kinds that the stage reads, ending in 0. */
extern const uint32_t sp_bvh_reads[];

/* Adds a BVH for each mesh and one over the instances. Level 0 must be final. */
sp_result sp_bvh_stage(sp_build *build, const sp_tree_settings *settings, sp_model *model);

#endif
