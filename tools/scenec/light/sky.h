/* Makes the sky's cube map, from a colour, a panorama, six faces or nothing. */
#ifndef SP_LIGHT_SKY_H
#define SP_LIGHT_SKY_H

#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"

/* Each adds SKY and SKY_TEXELS, unless the sky is black. */
sp_result sp_sky_load(sp_build *build, const sp_sky_settings *settings, sp_model *model);
void sp_sky_default(sp_build *build, uint32_t side, sp_model *model);

#endif
