/* The light at each sample, from the first paths to the finished pages. */
#ifndef SP_LIGHT_ESTIMATE_H
#define SP_LIGHT_ESTIMATE_H

#include "tools/scenec/light/texel_samples.h"

/* A measure of irradiance. */
typedef struct sp_estimate {
    sp_vec3 color;
    float variance;    /* of `color`, weighed as luminance is */
    sp_vec3 direction; /* the sum of the directions to the light, each times its luminance */
} sp_estimate;

/* Direct light is kept apart from the rest, so that the noise of one does not blur the other. */
enum { SP_LIGHT_DIRECT, SP_LIGHT_INDIRECT, SP_LIGHT_PARTS };

typedef struct sp_sample_light {
    sp_estimate parts[SP_LIGHT_PARTS];
    uint32_t enclosed; /* 1 if it sees no room around it: if it is dark too, it is likely hidden */
} sp_sample_light;

/* Adds the light of `more`, times `weight`, and leaves the variance alone. */
static inline void sp_estimate_add(sp_estimate *sum, const sp_estimate *more, float weight)
{
    sum->color = sp_v3_add_scaled(sum->color, more->color, weight);
    sum->direction = sp_v3_add_scaled(sum->direction, more->direction, weight);
}

/* Adds the indirect part of each sample to its direct part, and returns that. */
static inline sp_estimate *sp_sum_parts(sp_estimate *const parts[SP_LIGHT_PARTS], size_t count)
{
    for (size_t i = 0; i < count; i++)
        sp_estimate_add(&parts[SP_LIGHT_DIRECT][i], &parts[SP_LIGHT_INDIRECT][i], 1);
    return parts[SP_LIGHT_DIRECT];
}

typedef struct sp_pass {
    uint32_t path_count;
    bool for_cache; /* its light will bounce once more, so it includes lights baked indirectly */
} sp_pass;

/* Traces one block of samples. The result depends on nothing but the scene and `block`. */
void sp_integrate_block(const sp_texel_samples *samples, size_t block, const sp_pass *pass,
                        sp_sample_light *light);

/* Smooths each part, which has an entry for each sample, as far as its variance warrants. */
void sp_denoise(sp_build *build, const sp_texel_samples *samples,
                sp_estimate *const parts[SP_LIGHT_PARTS]);

#endif
