/* One, four and eight floats at a time, behind the same few operations: plain C; SSE2, NEON or
 * WebAssembly SIMD; and AVX2.
 *
 * Arithmetic uses the ordinary operators, which GCC and Clang extend to vector types. Comparisons
 * give a bit for each lane. Loads need no alignment. On numbers, every width gives the same bits.
 *
 * Code for every width is written once, in a .inc file that is included with SP_WIDTH defined as
 * 1, 4 and 8 in turn. It uses the macros below, and undefines SP_WIDTH at its end. */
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
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#define SP_HAS_SIMD4 1
#endif

/* A processor gets only the widths that it gains by. The tests' sanitized build has them all. */
#if !defined(SP_HAS_SIMD4) || defined(SP_EVERY_WIDTH)
#define SP_TRAVERSES_BY_ONES 1
#endif
#if defined(SP_HAS_SIMD4) && (!defined(SP_HAS_SIMD8) || defined(SP_EVERY_WIDTH))
#define SP_RAYS_BY_FOURS 1 /* see ray_steps.h */
#endif

#ifdef __GNUC__
#define SP_INLINE static inline __attribute__((always_inline))
#define SP_NO_INLINE __attribute__((noinline))
#define SP_UNROLL _Pragma("GCC unroll 8")
#define SP_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define SP_UNPREDICTABLE(condition) __builtin_expect_with_probability(!!(condition), 1, 0.5)
#define SP_PREFETCH(address) __builtin_prefetch(address)
#else
#define SP_INLINE static inline
#define SP_NO_INLINE
#define SP_UNROLL
#define SP_UNLIKELY(condition) (condition)
#define SP_UNPREDICTABLE(condition) (condition)
#define SP_PREFETCH(address) (void)(address)
#endif

#define SP_PASTE(a, b, c) a##b##c
#define SP_JOIN(a, b, c) SP_PASTE(a, b, c)
#define SP_WIDE(name) SP_JOIN(name, SP_WIDTH, )         /* a name of this width's own */
#define SP_LANES SP_WIDE(sp_simd)                       /* its vector */
#define SP_OP(name) SP_JOIN(sp_simd, SP_WIDTH, _##name) /* one of its operations */
#define SP_TARGET SP_WIDE(SP_TARGET_)                   /* lets a function use them */
#define SP_TARGET_1
#define SP_TARGET_4
#define SP_TARGET_8 SP_AVX2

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

/* Likewise the highest. */
SP_INLINE uint32_t sp_highest_bit(uint32_t bits)
{
#ifdef __GNUC__
    return 31 ^ (uint32_t)__builtin_clz(bits);
#else
    uint32_t index = 0;
    while (bits >>= 1)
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
SP_INLINE uint32_t sp_simd1_below(sp_simd1 a, sp_simd1 b)
{
    return a < b;
}
/* Which of the words have all of `bits`. */
SP_INLINE uint32_t sp_simd1_has_bits(const uint32_t *words, uint32_t bits)
{
    return (*words & bits) == bits;
}
/* Picks from a table of sixteen floats, by the four bits from `shift` up of each lane's word. */
SP_INLINE sp_simd1 sp_simd1_look_up(const void *table, const uint32_t *words, uint32_t shift)
{
    return sp_simd1_load((const char *)table + sizeof(float) * (*words >> shift & 15));
}

/* ---- Four lanes ---- */

#ifdef __GNUC__
#include "runtime/core/base/simd4.h"
#endif

/* ---- Four lanes where the processor has them, and otherwise one ---- */

#ifdef SP_HAS_SIMD4
typedef sp_simd4 sp_floats;
#define SP_FLOATS(operation) sp_simd4_##operation
#else
typedef sp_simd1 sp_floats;
#define SP_FLOATS(operation) sp_simd1_##operation
#endif
enum { SP_FLOATS_AT_ONCE = sizeof(sp_floats) / sizeof(float) };

/* As a load, for floats that have just been worked out one by one. A load would wait for them all
 * to reach the cache. */
SP_INLINE sp_floats sp_floats_gather(const float *from)
{
#ifdef SP_HAS_SIMD4
    return (sp_floats){from[0], from[1], from[2], from[3]};
#else
    return *from;
#endif
}

/* The square of the distance from `at` to each of some intervals. */
SP_INLINE sp_floats sp_floats_gap_squared(float at, sp_floats low, sp_floats high)
{
    sp_floats gap = SP_FLOATS(max)(SP_FLOATS(max)(low - at, at - high), SP_FLOATS(splat)(0));
    return gap * gap;
}

/* ---- Eight lanes: AVX2, only for a pack with SP_FEATURE_AVX2 ---- */

#ifdef SP_HAS_SIMD8

#define SP_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))

typedef __m256 sp_simd8;
typedef int32_t sp_simd8_ints __attribute__((vector_size(32))); /* also what comparisons give */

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
SP_AVX2 SP_INLINE sp_simd8 sp_simd8_select(sp_simd8_ints mask, sp_simd8 if_set, sp_simd8 otherwise)
{
    return _mm256_blendv_ps(otherwise, if_set, (sp_simd8)mask);
}
SP_AVX2 SP_INLINE uint32_t sp_simd8_bits(sp_simd8_ints mask)
{
    return (uint32_t)_mm256_movemask_ps((sp_simd8)mask);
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
SP_AVX2 SP_INLINE uint32_t sp_simd8_below(sp_simd8 a, sp_simd8 b)
{
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LT_OQ));
}
SP_AVX2 SP_INLINE uint32_t sp_simd8_has_bits(const uint32_t *words, uint32_t bits)
{
    __m256i wanted = _mm256_set1_epi32((int)bits);
    __m256i found = _mm256_and_si256(_mm256_loadu_si256((const void *)words), wanted);
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(found, wanted)));
}
SP_AVX2 SP_INLINE sp_simd8 sp_simd8_look_up(const void *table, const uint32_t *words,
                                            uint32_t shift)
{
    __m256i all = _mm256_loadu_si256((const void *)words);
    __m256i index = _mm256_srli_epi32(all, (int)shift);
    return _mm256_blendv_ps(
        _mm256_permutevar8x32_ps(_mm256_loadu_ps(table), index),
        _mm256_permutevar8x32_ps(_mm256_loadu_ps((const float *)table + 8), index),
        _mm256_castsi256_ps(_mm256_slli_epi32(all, 28 - (int)shift)));
}
SP_AVX2 SP_INLINE uint32_t sp_simd8_least_of_eight(const sp_simd8 values[1])
{
    __m256i high_bits = _mm256_srli_epi32(_mm256_castps_si256(values[0]), 15);
    __m128i keys =
        _mm_packus_epi32(_mm256_castsi256_si128(high_bits), _mm256_extracti128_si256(high_bits, 1));
    return (uint32_t)_mm_cvtsi128_si32(_mm_minpos_epu16(keys)) >> 16;
}
SP_AVX2 SP_INLINE void sp_simd8_permute_eight(void *to, const void *from, uint32_t order,
                                              uint32_t count)
{
    (void)count;
    __m256i index = _mm256_srlv_epi32(_mm256_set1_epi32((int)order),
                                      _mm256_setr_epi32(0, 3, 6, 9, 12, 15, 18, 21));
    _mm256_storeu_si256(to, _mm256_permutevar8x32_epi32(_mm256_loadu_si256(from), index));
}

#endif

#endif
