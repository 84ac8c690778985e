/* The sampler.
 *
 * A path's first dimensions come from Kronecker sequences, which spread evenly at any sample count.
 * Each block of texels shifts them by its own random amounts (Cranley and Patterson 1976). Later
 * dimensions are plain random numbers. Nothing here calls libm's trigonometry, whose last bit
 * varies between systems. */
#ifndef SP_LIGHT_SAMPLING_H
#define SP_LIGHT_SAMPLING_H

#include "tools/common/geometry/warps.h"

/* Those in pairs are the first of two. */
typedef enum sp_dimension {
    SP_DIM_DIRECTION = 0,
    SP_DIM_JITTER = 2,
    SP_DIM_ON_LAMP = 4,
    SP_DIM_ON_SUN = 6,
    SP_DIM_LAMP = 8,
    SP_DIM_SUN = 9,
    SP_DIM_COUNT = 10
} sp_dimension;

typedef struct sp_sampler {
    sp_random random;
    uint32_t shifts[SP_DIM_COUNT];
    uint32_t index;       /* of the sample */
    bool low_discrepancy; /* whether choices come from the sequences */
} sp_sampler;

static inline uint32_t sp_sampler_bits(sp_sampler *sampler)
{
    return (uint32_t)(sp_random_bits(&sampler->random) >> 32);
}

static inline sp_sampler sp_sampler_seeded(uint64_t seed)
{
    sp_sampler sampler = {.random = {seed}, .low_discrepancy = true};
    for (int i = 0; i < SP_DIM_COUNT; i++)
        sampler.shifts[i] = sp_sampler_bits(&sampler);
    return sampler;
}

/* Each use of random numbers has a stream of its own. */
typedef enum sp_seed_stream {
    SP_SEED_CACHE,
    SP_SEED_PATHS,
    SP_SEED_EMITTERS,
    SP_SEED_PUNCTUAL,
    SP_SEED_PROBES,
    SP_SEED_TRANSPORT,
    SP_SEED_ARRIVALS
} sp_seed_stream;

static inline uint64_t sp_seed(sp_seed_stream stream, uint32_t item, uint32_t part)
{
    return sp_random_bits(&(sp_random){(uint64_t)item << 32 | part}) + stream;
}

/* To the power of three quarters, without powf, whose last bit varies between systems. */
static inline float sp_power_3_4(float x)
{
    return sqrtf(x * sqrtf(x));
}

static inline float sp_sampler_1d(sp_sampler *sampler, sp_dimension dimension)
{
    /* Fractions of 2^32. Each pair is a cubic irrational and its square: the inverse plastic,
     * supergolden and tribonacci numbers, and 2 cos(2 pi / 7). Then the golden and silver ratios.
     */
    static const uint32_t steps[SP_DIM_COUNT] = {3242174889u, 2447445413u, 2930575602u, 1999613214u,
                                                 2335126528u, 1269582636u, 1060769320u, 2383527027u,
                                                 2654435769u, 1779033703u};
    return sp_fraction(sampler->low_discrepancy
                           ? sampler->shifts[dimension] + sampler->index * steps[dimension]
                           : sp_sampler_bits(sampler));
}

static inline sp_vec2 sp_sampler_2d(sp_sampler *sampler, sp_dimension dimension)
{
    float first = sp_sampler_1d(sampler, dimension);
    return (sp_vec2){first, sp_sampler_1d(sampler, dimension + 1)};
}

#endif
