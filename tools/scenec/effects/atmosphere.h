/* The sections of the fog and the sky's turning. */
#ifndef SP_EFFECTS_ATMOSPHERE_H
#define SP_EFFECTS_ATMOSPHERE_H

#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"

/* Adds nothing for clear air under a still sky. Reads the volumes' density textures. */
sp_result sp_store_atmosphere(sp_build *build, const sp_effect_settings *settings, sp_model *model);

#endif
