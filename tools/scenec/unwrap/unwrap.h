/* The unwrap stage: gives every lightmapped triangle a place in the atlas. */
#ifndef SP_UNWRAP_UNWRAP_H
#define SP_UNWRAP_UNWRAP_H

#include "tools/common/model/model.h"
#include "tools/common/model/welded.h"
#include "tools/common/settings/settings.h"

/* Cuts faces where a thin wall stands on them and where the density that they need changes, and
 * copies the meshes of instances that need charts of their own. The surface stays the same. It
 * comes before sp_unwrap, and of the lights looks only at the suns. It also changes the traits of
 * cartoon outlines, which must let light in. */
void sp_cut_faces(sp_build *build, const sp_light_settings *settings, sp_model *model,
                  sp_welded *welded);

/* Adds LIGHT_ATLAS, LIGHT_REGIONS, and LIGHT_VERTICES with one record for each corner of each
 * welded triangle, meshes in order. Adds nothing if no triangle wants a lightmap. Of the settings
 * it reads only `texels_per_metre` and `texel_budget`, and of the sections only the terrain's. */
sp_result sp_unwrap(sp_build *build, const sp_light_settings *settings, const sp_welded *welded,
                    sp_model *model);

/* After sp_unwrap, notes which nodes took the most texels. */
void sp_report_texel_shares(sp_build *build, const sp_welded *welded, const sp_model *model);

#endif
