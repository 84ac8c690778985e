/* Replaces the mips of a pack's textures by the errors in predicting them. */
#ifndef SP_SCENEDUMP_DOWNLOAD_TEXTURES_H
#define SP_SCENEDUMP_DOWNLOAD_TEXTURES_H

#include "formats/spkz.h"
#include "tools/common/model/model.h"

typedef SP_LIST(sp_spkz_mip_chain) sp_mip_chains;

/* Points `texels`, which is the pack's TEXELS, at a copy in build->arena. Returns the textures that
 * were changed there: those that it makes smaller. */
sp_mip_chains sp_predict_mips(sp_build *build, const sp_pack *pack, sp_model_section *texels);

#endif
