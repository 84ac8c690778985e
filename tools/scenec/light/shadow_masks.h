/* Bakes shadow masks: the visibility of the strongest fully baked lamps at each texel. */
#ifndef SP_LIGHT_SHADOW_MASKS_H
#define SP_LIGHT_SHADOW_MASKS_H

#include "tools/common/cache/work.h"
#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"
#include "tools/scenec/light/texel_samples.h"

/* Adds the SHADOW_* sections, if the scene calls for them. A shard only stores its share. Reads
 * `shadow_masks` and `samples` of the settings. `store` may be NULL. */
void sp_shadow_masks_bake(sp_build *build, const sp_light_settings *settings,
                          const sp_texel_samples *samples, const sp_work_store *store,
                          sp_model *model);

#endif
