/* The light stage: collects the scene's lights and sky, and bakes lightmaps and probes. */
#ifndef SP_LIGHT_LIGHT_H
#define SP_LIGHT_LIGHT_H

#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"

struct sp_work_store;

/* Adds the scene file's lights to `source`, and SKY and SKY_TEXELS to `model`. A scene that
 * nothing else lights gets a sun and a sky. Reads `enabled`, `daylight`, `lights` and `sky`. */
sp_result sp_light_gather(sp_build *build, const sp_light_settings *settings, sp_source *source,
                          sp_model *model);

/* Bakes. `textures` are the source's, one for each record of TEXTURES. `store` may be NULL. */
sp_result sp_light_stage(sp_build *build, const sp_light_settings *settings,
                         const sp_source_texture *textures, const struct sp_work_store *store,
                         sp_model *model);

/* The kinds of section that sp_light_stage reads, ending in 0. */
extern const uint32_t sp_light_reads[];

#endif
