/* Filters that run along the links between texel samples, so across seams and never through walls.
 */
#ifndef SP_LIGHT_DENOISE_H
#define SP_LIGHT_DENOISE_H

#include "tools/scenec/light/estimate.h"

/* Takes from `light`, which has an entry for each sample, the detail that its noise explains.
 * `part` is SP_LIGHT_DIRECT or SP_LIGHT_INDIRECT. `clearances` are as in sp_sample_light, or NULL.
 * `quality` is that of the bake which measured the light. */
void sp_denoise(sp_build *build, const sp_texel_samples *samples, const float *clearances, int part,
                uint32_t quality, sp_estimate *light);

/* Adds the `outliers` of each sample to `light`, spread so widely that they leave no blotch.
 * `kind` is one of SP_OUTLIER_*. */
void sp_spread_outliers(sp_build *build, const sp_texel_samples *samples, int kind,
                        const sp_vec3 *outliers, sp_estimate *light);

/* Four numbers that belong to a sample. */
typedef struct sp_channels {
    float values[4];
} sp_channels;

/* A plain blur that reaches 2^level_count - 1 links. */
void sp_blur(sp_build *build, const sp_texel_samples *samples, uint32_t level_count,
             sp_channels *channels);

#endif
