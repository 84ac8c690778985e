/* The stage that adds bounding volumes, the octree and the BSP trees to a model. */
#ifndef SP_SCENEC_SPATIAL_H
#define SP_SCENEC_SPATIAL_H

#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"

/* The kinds of section that the stage reads, ending in 0. */
extern const uint32_t sp_spatial_reads[];

sp_result sp_spatial_stage(sp_build *build, const sp_tree_settings *settings, sp_model *model);

#endif
