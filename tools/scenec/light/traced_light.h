/* The light of some samples, from the final gather to the end of the denoiser. */
#ifndef SP_LIGHT_TRACED_LIGHT_H
#define SP_LIGHT_TRACED_LIGHT_H

#include "tools/scenec/light/estimate.h"

/* The members of sp_sample_light, as an array each. */
typedef struct sp_traced_light {
    sp_estimate *parts[SP_LIGHT_PARTS];
    sp_vec3 *outliers[SP_OUTLIER_KINDS];
    sp_vec3 *sunlight;
    float *clearances;
    bool *enclosed;
} sp_traced_light;

sp_traced_light sp_traced_light_make(sp_arena *arena, size_t count);

/* `light` has an entry for each sample of `range`. */
void sp_traced_light_put(const sp_traced_light *traced, sp_interval range,
                         const sp_sample_light *light);

/* Returns the sum of the parts and the outliers, which takes the place of the first part. */
sp_estimate *sp_traced_light_filter(sp_build *build, const sp_texel_samples *samples, bool denoise,
                                    uint32_t quality, const sp_traced_light *traced);

#endif
