/* The LOD stage: chains of coarse levels, and progressive meshes, from level 0. */
#ifndef SP_LODGEN_LOD_H
#define SP_LODGEN_LOD_H

#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"

/* The section kinds that the stage reads, ending in 0. */
extern const uint32_t sp_lod_reads[];

/* Adds the LOD sections to a model that has none. */
sp_result sp_lod_stage(sp_build *build, const sp_lod_settings *settings, sp_model *model);

/* Warns about each mesh that missed a ratio. It is apart from the stage because it reads names,
 * and renaming a node should not cost the stage's cached result. */
void sp_lod_report(sp_build *build, const sp_lod_settings *settings, const sp_model *model);

#endif
