/* One, four and eight floats at a time, behind the same few operations.
 *
 * Arithmetic uses the ordinary operators, which GCC and Clang extend to vector types. Comparisons
 * give a bit for each lane. Loads need no alignment. On numbers, every width gives the same bits.
 */
#ifndef SP_CORE_SIMD_H
#define SP_CORE_SIMD_H

#include "runtime/core/base/vec.h"

#if defined(__GNUC__) && defined(__SSE2__)
#include <immintrin.h>
#define SP_HAS_SIMD4 1
#define SP_HAS_SIMD8 1
#elif defined(__GNUC__) && defined(__aarch64__)
#include <arm_neon.h>
#define SP_HAS_SIMD4 1
#endif

#ifdef __GNUC__
#define SP_INLINE static inline __attribute__((always_inline))
#define SP_UNROLL _Pragma("GCC unroll 8")
#define SP_PREFETCH(address) __builtin_prefetch(address)
#else
#define SP_INLINE static inline
#define SP_UNROLL
#define SP_PREFETCH(address) (void)(address)
#endif

/* The index of the lowest bit that is set; there must be one. */
SP_INLINE uint32_t sp_lowest_bit(uint32_t bits)
{
#ifdef __GNUC__
    return (uint32_t)__builtin_ctz(bits);
#else
    uint32_t index = 0;
    while (!(bits >> index & 1))
        index++;
    return index;
#endif
}

/* ---- One lane ---- */

typedef float sp_simd1;

SP_INLINE sp_simd1 sp_simd1_splat(float x)
{
    return x;
}
SP_INLINE sp_simd1 sp_simd1_load(const void *from)
{
    float x;
    memcpy(&x, from, sizeof x);
    return x;
}
SP_INLINE void sp_simd1_store(float *to, sp_simd1 x)
{
    *to = x;
}
SP_INLINE sp_simd1 sp_simd1_min(sp_simd1 a, sp_simd1 b)
{
    return sp_min(a, b);
}
SP_INLINE sp_simd1 sp_simd1_max(sp_simd1 a, sp_simd1 b)
{
    return sp_max(a, b);
}
SP_INLINE sp_simd1 sp_simd1_sqrt(sp_simd1 x)
{
    return sqrtf(x);
}
/* Drops the fraction of a number that fits an int32_t. */
SP_INLINE sp_simd1 sp_simd1_truncate(sp_simd1 x)
{
    return (float)(int32_t)x;
}
SP_INLINE uint32_t sp_simd1_at_most(sp_simd1 a, sp_simd1 b)
{
    return a <= b;
}
/* Which of the words have all of `bits`. */
SP_INLINE uint32_t sp_simd1_having(const uint32_t *words, uint32_t bits)
{
    return (*words & bits) == bits;
}

/* ---- Four lanes: SSE2 or NEON ---- */

#if defined(SP_HAS_SIMD4) && defined(__SSE2__)

typedef __m128 sp_simd4;

SP_INLINE sp_simd4 sp_simd4_splat(float x)
{
    return _mm_set1_ps(x);
}
SP_INLINE sp_simd4 sp_simd4_load(const void *from)
{
    return _mm_loadu_ps(from);
}
SP_INLINE void sp_simd4_store(float *to, sp_simd4 x)
{
    _mm_storeu_ps(to, x);
}
SP_INLINE sp_simd4 sp_simd4_min(sp_simd4 a, sp_simd4 b)
{
    return _mm_min_ps(a, b);
}
SP_INLINE sp_simd4 sp_simd4_max(sp_simd4 a, sp_simd4 b)
{
    return _mm_max_ps(a, b);
}
SP_INLINE sp_simd4 sp_simd4_sqrt(sp_simd4 x)
{
    return _mm_sqrt_ps(x);
}
SP_INLINE sp_simd4 sp_simd4_truncate(sp_simd4 x)
{
    return _mm_cvtepi32_ps(_mm_cvttps_epi32(x));
}
SP_INLINE uint32_t sp_simd4_at_most(sp_simd4 a, sp_simd4 b)
{
    return (uint32_t)_mm_movemask_ps(_mm_cmple_ps(a, b));
}
SP_INLINE uint32_t sp_simd4_having(const uint32_t *words, uint32_t bits)
{
    __m128i wanted = _mm_set1_epi32((int)bits);
    __m128i found = _mm_and_si128(_mm_loadu_si128((const void *)words), wanted);
    return (uint32_t)_mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(found, wanted)));
}

#elif defined(SP_HAS_SIMD4)

typedef float32x4_t sp_simd4;

SP_INLINE uint32_t sp_simd4_bits(uint32x4_t truths)
{
    return vaddvq_u32(vandq_u32(truths, (uint32x4_t){1, 2, 4, 8}));
}
SP_INLINE sp_simd4 sp_simd4_splat(float x)
{
    return vdupq_n_f32(x);
}
SP_INLINE sp_simd4 sp_simd4_load(const void *from)
{
    sp_simd4 x;
    memcpy(&x, from, sizeof x);
    return x;
}
SP_INLINE void sp_simd4_store(float *to, sp_simd4 x)
{
    vst1q_f32(to, x);
}
SP_INLINE sp_simd4 sp_simd4_min(sp_simd4 a, sp_simd4 b)
{
    return vminq_f32(a, b);
}
SP_INLINE sp_simd4 sp_simd4_max(sp_simd4 a, sp_simd4 b)
{
    return vmaxq_f32(a, b);
}
SP_INLINE sp_simd4 sp_simd4_sqrt(sp_simd4 x)
{
    return vsqrtq_f32(x);
}
SP_INLINE sp_simd4 sp_simd4_truncate(sp_simd4 x)
{
    return vcvtq_f32_s32(vcvtq_s32_f32(x));
}
SP_INLINE uint32_t sp_simd4_at_most(sp_simd4 a, sp_simd4 b)
{
    return sp_simd4_bits(vcleq_f32(a, b));
}
SP_INLINE uint32_t sp_simd4_having(const uint32_t *words, uint32_t bits)
{
    uint32x4_t wanted = vdupq_n_u32(bits);
    return sp_simd4_bits(vceqq_u32(vandq_u32(vld1q_u32(words), wanted), wanted));
}

#endif

/* ---- Four lanes where there are any, and otherwise one ---- */

#ifdef SP_HAS_SIMD4
typedef sp_simd4 sp_floats;
#define SP_FLOATS(operation) sp_simd4_##operation
#else
typedef sp_simd1 sp_floats;
#define SP_FLOATS(operation) sp_simd1_##operation
#endif
enum { SP_FLOATS_AT_ONCE = sizeof(sp_floats) / sizeof(float) };

/* The square of the distance from `at` to each of some intervals. */
SP_INLINE sp_floats sp_floats_gap_squared(float at, sp_floats low, sp_floats high)
{
    sp_floats gap = SP_FLOATS(max)(SP_FLOATS(max)(low - at, at - high), SP_FLOATS(splat)(0));
    return gap * gap;
}

/* ---- Eight lanes: AVX2, only for a pack with SP_FEATURE_AVX2 ---- */

#ifdef SP_HAS_SIMD8

#define SP_AVX2 __attribute__((target("avx2")))

typedef __m256 sp_simd8;

SP_AVX2 SP_INLINE sp_simd8 sp_simd8_splat(float x)
{
    return _mm256_set1_ps(x);
}
SP_AVX2 SP_INLINE sp_simd8 sp_simd8_load(const void *from)
{
    return _mm256_loadu_ps(from);
}
SP_AVX2 SP_INLINE void sp_simd8_store(float *to, sp_simd8 x)
{
    _mm256_storeu_ps(to, x);
}
SP_AVX2 SP_INLINE sp_simd8 sp_simd8_min(sp_simd8 a, sp_simd8 b)
{
    return _mm256_min_ps(a, b);
}
SP_AVX2 SP_INLINE sp_simd8 sp_simd8_max(sp_simd8 a, sp_simd8 b)
{
    return _mm256_max_ps(a, b);
}
SP_AVX2 SP_INLINE uint32_t sp_simd8_at_most(sp_simd8 a, sp_simd8 b)
{
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}
SP_AVX2 SP_INLINE uint32_t sp_simd8_having(const uint32_t *words, uint32_t bits)
{
    __m256i wanted = _mm256_set1_epi32((int)bits);
    __m256i found = _mm256_and_si256(_mm256_loadu_si256((const void *)words), wanted);
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(found, wanted)));
}

#endif

#endif
