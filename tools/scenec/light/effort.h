/* Adaptive sampling: how many paths and light samples each texel is given. */
#ifndef SP_LIGHT_EFFORT_H
#define SP_LIGHT_EFFORT_H

#include "tools/scenec/light/texel_samples.h"

/* It takes this many paths to tell whether a sample is enclosed. */
#define SP_ENCLOSURE_PATHS 16u

/* What one texel is to be given. Both counts are even, and at least 2; but a texel whose
 * indirect light is all coarse has no paths. */
typedef struct sp_effort {
    float brightness; /* the lux that its errors are measured against; 0 if it is buried */
    uint32_t path_count;
    uint32_t emitter_count;
    float expected;     /* the lux that it is likely to have, which in a dim place is far less */
    float coarse_share; /* of its indirect light, which its paths leave to a coarse solution */
} sp_effort;

static inline float sp_effort_ratio(sp_effort effort)
{
    return effort.path_count > 0 ? (float)effort.emitter_count / (float)effort.path_count
                                 : INFINITY;
}

/* What the irradiance cache found at and around a texel. */
typedef struct sp_forecast {
    float brightness, indirect; /* lux: all its light, and the indirect part */
    float path_variance;        /* of one path */
    float emitter_square;       /* the mean square of one sample of the emitters */
    float openness;             /* the share of its rays that reach a room or the sky */
    /* Near 0 in the middle of a wide, open face, where the denoiser can blend many texels. Near 1
     * where there are few neighbours, or something near makes the light change quickly. */
    float roughness;
} sp_forecast;

/* The *quality* for the setting `samples`: about the rays that a hard texel takes. */
uint32_t sp_quality_of(uint32_t samples);

/* What holds for a whole bake. */
typedef struct sp_effort_scale {
    uint32_t quality;
    float typical; /* lux */
    size_t sample_count;
} sp_effort_scale;

sp_effort sp_effort_for(const sp_texel_sample *sample, const sp_forecast *forecast,
                        const sp_effort_scale *bake);

/* An even number near `wanted` that is at least 2. `least` wins over `most`. */
uint32_t sp_even_count(float wanted, uint32_t least, uint32_t most);

#endif
