/* The bake proper: all the light at a block of texel samples. */
#ifndef SP_LIGHT_INTEGRATE_H
#define SP_LIGHT_INTEGRATE_H

#include "tools/scenec/light/irradiance_cache.h"

/* `light` starts zeroed. The result depends on nothing but the scene and `block`. */
void sp_integrate_block(const sp_irradiance_cache *cache, size_t block, sp_arena *scratch,
                        sp_sample_light *light);

#endif
