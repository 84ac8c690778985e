/* Direct light at texels: from each punctual light on its own, and from the emitters together. */
#ifndef SP_LIGHT_DIRECT_H
#define SP_LIGHT_DIRECT_H

#include "tools/scenec/light/effort.h"
#include "tools/scenec/light/estimate.h"

/* Adds the light of the lamps and suns to `light`, which has an entry for each sample of `range`.
 * `efforts` has one for each sample of the bake, and `quality` is from sp_quality_of. */
void sp_add_punctual(const sp_texel_samples *samples, sp_interval range, const sp_effort *efforts,
                     uint32_t quality, sp_arena *scratch, sp_sample_light *light);

/* The same for the irradiance cache: rough, and with the lights that are baked indirectly. */
void sp_add_punctual_roughly(const sp_texel_samples *samples, sp_interval range, sp_arena *scratch,
                             sp_sample_light *light);

/* Adds the light of the emitters and the sky's peaks, from `effort.emitter_count` samples of each.
 * `first` is as in sp_shading_point. */
void sp_add_emitters(const sp_texel_samples *samples, uint32_t index, sp_effort effort, bool first,
                     sp_sampler *sampler, sp_estimate *light);

#endif
