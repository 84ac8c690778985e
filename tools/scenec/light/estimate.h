/* The light at each texel sample. */
#ifndef SP_LIGHT_ESTIMATE_H
#define SP_LIGHT_ESTIMATE_H

#include "tools/scenec/light/texel_samples.h"

/* A Monte Carlo estimate of irradiance. Its samples are dealt into two halves. Half the difference
 * of those has no signal, and is otherwise about as large as the error of their mean. That stays
 * true when both go through the same linear filter. */
typedef struct sp_estimate {
    sp_vec3 color;
    sp_vec3 noise;     /* half that difference */
    sp_vec3 direction; /* the sum of the directions to the light, each times its luminance */
} sp_estimate;

static inline void sp_estimate_add(sp_estimate *sum, const sp_estimate *more, float weight)
{
    sum->color = sp_v3_add_scaled(sum->color, more->color, weight);
    sum->noise = sp_v3_add_scaled(sum->noise, more->noise, weight);
    sum->direction = sp_v3_add_scaled(sum->direction, more->direction, weight);
}

/* Samples go to the two halves in turn. */
static inline float sp_half_sign(uint32_t index)
{
    return index % 2 ? -1 : 1;
}

/* Adds one sample, which gives `irradiance` to a surface that faces it. `half` is its half's sign.
 */
static inline void sp_estimate_receive(sp_estimate *sum, sp_vec3 direction, sp_vec3 irradiance,
                                       float cosine, float half)
{
    float luminance = sp_luminance(irradiance);
    if (!(luminance > 0 && luminance < FLT_MAX))
        return;
    sum->color = sp_v3_add_scaled(sum->color, irradiance, cosine);
    sum->noise = sp_v3_add_scaled(sum->noise, irradiance, cosine * half);
    sum->direction = sp_v3_add_scaled(sum->direction, direction, luminance);
}

/* The light that casts sharp shadows is kept apart from the rest, so that the noise of one does not
 * blur the other. The rest includes the even part of the sky and the faintest lamps. */
enum { SP_LIGHT_DIRECT, SP_LIGHT_INDIRECT, SP_LIGHT_PARTS };

/* A dim outlier stands out only because its place is far darker than the rest of the scene. */
enum { SP_OUTLIER_BRIGHT, SP_OUTLIER_DIM, SP_OUTLIER_KINDS };

typedef struct sp_sample_light {
    sp_estimate parts[SP_LIGHT_PARTS];
    sp_vec3 outliers[SP_OUTLIER_KINDS]; /* more light, from one rare path of great weight */
    sp_vec3 sunlight;                   /* what suns gave to the direct part */
    float clearance;                    /* from 0 to 1: how free of near faces its hemisphere is */
    uint32_t enclosed; /* 1 if it sees no room around it: if it is dark too, it is likely hidden */
} sp_sample_light;

/* Adds the indirect part of each sample to its direct part, and returns that. */
static inline sp_estimate *sp_sum_parts(sp_estimate *const parts[SP_LIGHT_PARTS], size_t count)
{
    for (size_t i = 0; i < count; i++)
        sp_estimate_add(&parts[SP_LIGHT_DIRECT][i], &parts[SP_LIGHT_INDIRECT][i], 1);
    return parts[SP_LIGHT_DIRECT];
}

#endif
