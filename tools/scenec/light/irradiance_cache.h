/* A quick, rough bake, which the real one then reads in place of tracing its paths to the end. */
#ifndef SP_LIGHT_IRRADIANCE_CACHE_H
#define SP_LIGHT_IRRADIANCE_CACHE_H

#include "tools/scenec/light/estimate.h"

/* `tracer` is the samples' own. Afterwards its paths end at the first lightmapped face they meet.
 * `path_count` is the number that the real bake will take. */
void sp_irradiance_cache_build(sp_build *build, sp_arena *arena, const sp_texel_samples *samples,
                               uint32_t path_count, sp_tracer *tracer);

#endif
