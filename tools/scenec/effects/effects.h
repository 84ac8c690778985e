/* The effects stage: fog, the sky's turning and particle emitters, from the settings. */
#ifndef SP_EFFECTS_EFFECTS_H
#define SP_EFFECTS_EFFECTS_H

#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"

/* Adds the emitters' textures to the source, before the welded geometry is made. `*textures` gets
 * the index of each emitter's, or SP_NONE. */
sp_result sp_effects_gather(sp_build *build, const sp_effect_settings *settings, sp_source *source,
                            const uint32_t **textures);

/* Adds the sections, once the model has its nodes. An emitter is repeated on each node of its
 * name. */
sp_result sp_effects_stage(sp_build *build, const sp_effect_settings *settings,
                           const uint32_t *textures, sp_model *model);

#endif
