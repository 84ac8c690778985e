/* The bake proper: all the light at a run of texel samples. */
#ifndef SP_LIGHT_INTEGRATE_H
#define SP_LIGHT_INTEGRATE_H

#include "tools/scenec/light/irradiance_cache.h"

/* `light` starts zeroed, with an entry for each sample of `range`. The result depends on nothing
 * but the scene and the range. A long range has less noise, as its path guides learn more. */
void sp_integrate(const sp_irradiance_cache *cache, sp_interval range, sp_arena *scratch,
                  sp_sample_light *light);

#endif
