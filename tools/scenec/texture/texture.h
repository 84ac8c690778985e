/* The texture stage: mips and block compression. */
#ifndef SP_TEXTURE_TEXTURE_H
#define SP_TEXTURE_TEXTURE_H

#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"

/* The kinds that the stage reads besides source->textures, ending in 0. */
extern const uint32_t sp_texture_reads[];

/* Completes the model's TEXTURES, which so far have only names, and adds TEXELS. */
sp_result sp_texture_stage(sp_build *build, const sp_texture_settings *settings,
                           const sp_source *source, sp_model *model);

#endif
