/* The stage that gives movable meshes a second volume for each part of their BVH. */
#ifndef SP_SCENEC_VOLUME_TREES_H
#define SP_SCENEC_VOLUME_TREES_H

#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"

/* The kinds of section that the stage reads, ending in 0. */
extern const uint32_t sp_volume_trees_reads[];

/* The model must have its BVH. */
void sp_volume_trees_stage(sp_build *build, const sp_tree_settings *settings, sp_model *model);

#endif
