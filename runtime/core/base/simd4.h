/* The four-lane part of simd.h, which includes it. The compiler's own vector types do most of it.
 * A few operations take an instruction of SSE2, NEON or WebAssembly SIMD, or else go lane by lane.
 */
#ifndef SP_CORE_SIMD4_H
#define SP_CORE_SIMD4_H

typedef float sp_simd4 __attribute__((vector_size(16)));
typedef int32_t sp_simd4_ints __attribute__((vector_size(16))); /* also what comparisons give */

#if defined(__SSE2__)
#define SP_SIMD4_MIN(a, b) _mm_min_ps(a, b)
#define SP_SIMD4_MAX(a, b) _mm_max_ps(a, b)
#define SP_SIMD4_SQRT(x) _mm_sqrt_ps(x)
#define SP_SIMD4_BITS(mask) _mm_movemask_ps((sp_simd4)(mask))
#elif defined(__aarch64__)
#define SP_SIMD4_MIN(a, b) vminq_f32(a, b)
#define SP_SIMD4_MAX(a, b) vmaxq_f32(a, b)
#define SP_SIMD4_SQRT(x) vsqrtq_f32(x)
#define SP_SIMD4_BITS(mask) vaddvq_s32((mask) & (sp_simd4_ints){1, 2, 4, 8})
#elif defined(__wasm_simd128__)
#define SP_SIMD4_MIN(a, b) wasm_f32x4_pmin((v128_t)(b), (v128_t)(a))
#define SP_SIMD4_MAX(a, b) wasm_f32x4_pmax((v128_t)(b), (v128_t)(a))
#define SP_SIMD4_SQRT(x) wasm_f32x4_sqrt((v128_t)(x))
#define SP_SIMD4_BITS(mask) wasm_i32x4_bitmask((v128_t)(mask))
#else
#define SP_SIMD4_MIN(a, b) sp_simd4_select((a) < (b), a, b)
#define SP_SIMD4_MAX(a, b) sp_simd4_select((a) > (b), a, b)
#define SP_SIMD4_SQRT(x) ((sp_simd4){sqrtf((x)[0]), sqrtf((x)[1]), sqrtf((x)[2]), sqrtf((x)[3])})
#define SP_SIMD4_BITS(mask) (((mask)[0] & 1) | ((mask)[1] & 2) | ((mask)[2] & 4) | ((mask)[3] & 8))
#endif

SP_INLINE sp_simd4 sp_simd4_splat(float x)
{
    return (sp_simd4){x, x, x, x};
}
SP_INLINE sp_simd4 sp_simd4_load(const void *from)
{
    sp_simd4 x;
    memcpy(&x, from, sizeof x);
    return x;
}
SP_INLINE void sp_simd4_store(float *to, sp_simd4 x)
{
    memcpy(to, &x, sizeof x);
}
SP_INLINE sp_simd4 sp_simd4_select(sp_simd4_ints mask, sp_simd4 if_set, sp_simd4 otherwise)
{
    return (sp_simd4)((mask & (sp_simd4_ints)if_set) | (~mask & (sp_simd4_ints)otherwise));
}
SP_INLINE sp_simd4 sp_simd4_min(sp_simd4 a, sp_simd4 b)
{
    return (sp_simd4)SP_SIMD4_MIN(a, b);
}
SP_INLINE sp_simd4 sp_simd4_max(sp_simd4 a, sp_simd4 b)
{
    return (sp_simd4)SP_SIMD4_MAX(a, b);
}
SP_INLINE sp_simd4 sp_simd4_abs(sp_simd4 x)
{
    return (sp_simd4)((sp_simd4_ints)x & INT32_MAX);
}
SP_INLINE sp_simd4 sp_simd4_sqrt(sp_simd4 x)
{
    return (sp_simd4)SP_SIMD4_SQRT(x);
}
SP_INLINE sp_simd4 sp_simd4_truncate(sp_simd4 x)
{
    return __builtin_convertvector(__builtin_convertvector(x, sp_simd4_ints), sp_simd4);
}
SP_INLINE uint32_t sp_simd4_bits(sp_simd4_ints mask)
{
    return (uint32_t)SP_SIMD4_BITS(mask);
}
SP_INLINE uint32_t sp_simd4_at_most(sp_simd4 a, sp_simd4 b)
{
    return sp_simd4_bits(a <= b);
}
SP_INLINE uint32_t sp_simd4_below(sp_simd4 a, sp_simd4 b)
{
    return sp_simd4_bits(a < b);
}
SP_INLINE uint32_t sp_simd4_has_bits(const uint32_t *words, uint32_t bits)
{
    return sp_simd4_bits(((sp_simd4_ints)sp_simd4_load(words) & (int32_t)bits) == (int32_t)bits);
}
SP_INLINE sp_simd4 sp_simd4_look_up(const void *table, const uint32_t *words, uint32_t shift)
{
#ifdef __aarch64__
    /* The table fills four registers, and each lane asks for its four bytes of it. */
    uint32x4_t bytes = (vld1q_u32(words) >> shift & 15) * 0x04040404 + 0x03020100;
    return (sp_simd4)vqtbl4q_u8(vld1q_u8_x4((const uint8_t *)table), (uint8x16_t)bytes);
#else
    return (sp_simd4){
        sp_simd1_look_up(table, words, shift), sp_simd1_look_up(table, words + 1, shift),
        sp_simd1_look_up(table, words + 2, shift), sp_simd1_look_up(table, words + 3, shift)};
#endif
}

/* The index of the least of eight values, none negative, or of one within a 256th of it. */
SP_INLINE uint32_t sp_simd4_least_of_eight(const sp_simd4 values[2])
{
    const sp_simd4 low = values[0];
    const sp_simd4 high = values[1];
    sp_simd4 least = sp_simd4_min(low, high);
    least = sp_simd4_min(least, (sp_simd4){least[2], least[3], least[0], least[1]});
    least = sp_simd4_min(least, (sp_simd4){least[1], least[0], least[3], least[2]});
    return sp_lowest_bit(sp_simd4_at_most(low, least) | sp_simd4_at_most(high, least) << 4 | 0x80);
}

/* Copies `count` of eight words, picked by three bits of `order` each. `to` has room for all eight,
 * and those after the count may be overwritten. Words may be moved down within one array. */
SP_INLINE void sp_simd4_permute_eight(void *to, const void *from, uint32_t order, uint32_t count)
{
    /* Three are copied in any case, which saves most of the branches that would be mispredicted. */
    SP_UNROLL
    for (size_t i = 0; i < 8; i++) {
        if (i >= 3 && i >= count)
            break;
        memmove((uint32_t *)to + i, (const uint32_t *)from + (order >> 3 * i & 7),
                sizeof(uint32_t));
    }
}

#endif
