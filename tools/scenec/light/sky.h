/* Makes the sky's cube map, from a colour, a panorama, six faces or nothing. */
#ifndef SP_LIGHT_SKY_H
#define SP_LIGHT_SKY_H

#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"

typedef struct sp_sky_source {
    const sp_sky_settings *settings;
    uint32_t clear_side; /* if not 0, it is the default clear sky, at least this fine */
    uint32_t group;      /* or SP_NONE */
} sp_sky_source;

/* Adds their sum as SKY, unless it is black; and if any has a group, SKY_LAYERS. */
sp_result sp_skies_load(sp_build *build, const sp_sky_source *sources, size_t count,
                        sp_model *model);

#endif
