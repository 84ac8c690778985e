/* The terrain stage: a heightmap becomes a heightfield with a quadtree. Both calls do nothing if
 * the settings name no heightmap. */
#ifndef SP_TERRAIN_TERRAIN_H
#define SP_TERRAIN_TERRAIN_H

#include "tools/common/model/model.h"
#include "tools/common/model/welded.h"
#include "tools/common/settings/settings.h"

/* Adds the terrain's node, material and texture to the source, before the rules see it. */
sp_result sp_terrain_gather(sp_build *build, const sp_terrain_settings *settings,
                            sp_source *source);

/* Reads the heightmap and adds the sections. The origin and the traits come from `welded`. */
sp_result sp_terrain_stage(sp_build *build, const sp_terrain_settings *settings,
                           const sp_welded *welded, sp_model *model);

#endif
