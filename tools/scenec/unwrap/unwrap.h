/* The unwrap stage: gives every lightmapped triangle a place in the atlas. */
#ifndef SP_UNWRAP_UNWRAP_H
#define SP_UNWRAP_UNWRAP_H

#include "tools/common/model/model.h"
#include "tools/common/model/welded.h"
#include "tools/common/settings/settings.h"

/* Adds LIGHT_ATLAS, LIGHT_REGIONS, and LIGHT_VERTICES with one record for each corner of each
 * welded triangle, meshes in order. Adds nothing if no triangle wants a lightmap. Of the settings
 * it reads only `texels_per_metre` and `texel_budget`, and of the sections only TERRAIN. */
sp_result sp_unwrap(sp_build *build, const sp_light_settings *settings, const sp_welded *welded,
                    sp_model *model);

#endif
