/* Repeatable random numbers (SplitMix64). Seed each work item from its index. */
#ifndef SP_COMMON_RANDOM_H
#define SP_COMMON_RANDOM_H

#include "runtime/core/base/vec.h"

/* Any value is a good seed, small consecutive ones too. */
typedef struct sp_random {
    uint64_t state;
} sp_random;

/* A step without the last xor-shift, for callers that use only the high half. */
static inline uint64_t sp_random_mix(sp_random *random)
{
    uint64_t bits = random->state += 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    return (bits ^ bits >> 27) * 0x94D049BB133111EBu;
}

static inline uint64_t sp_random_bits(sp_random *random)
{
    uint64_t bits = sp_random_mix(random);
    return bits ^ bits >> 31;
}

/* From 0 up to, but not including, 1. */
static inline float sp_random_unit(sp_random *random)
{
    return (float)(sp_random_bits(random) >> 40) * 0x1p-24f;
}

static inline sp_vec3 sp_random_in_box(sp_random *random, sp_box box)
{
    float x = sp_random_unit(random);
    float y = sp_random_unit(random);
    float z = sp_random_unit(random);
    return sp_v3_add(box.low, sp_v3_mul(sp_box_extent(box), sp_v3(x, y, z)));
}

/* By rejection, since sines differ between maths libraries. */
static inline sp_vec3 sp_random_direction(sp_random *random)
{
    for (;;) {
        sp_vec3 point = sp_random_in_box(random, (sp_box){sp_v3_splat(-1), sp_v3_splat(1)});
        float square = sp_v3_dot(point, point);
        if (square <= 1 && square > 1e-4f)
            return sp_v3_normalize(point);
    }
}

#endif
