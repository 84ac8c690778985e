/* Finds which of many values are equal, as when welding vertices. */
#ifndef SP_COMMON_DEDUPE_H
#define SP_COMMON_DEDUPE_H

#include "runtime/core/base/radix_sort.h"
#include "tools/common/base/arena.h"

#include <stdint.h>

typedef struct sp_deduped {
    uint32_t *numbers; /* for each value, its number: they count up in order of first appearance */
    uint32_t *firsts;  /* for each number, the first value that has it */
    uint32_t count;
} sp_deduped;

/* Compares `count` values that lie `stride` bytes apart, by their first `size` bytes: at most 256,
 * with no padding among them. So -0 differs from 0. The result is in `arena`. */
sp_deduped sp_dedupe(sp_arena *arena, const void *values, size_t count, size_t size, size_t stride);

/* The same for the whole elements of an array. */
#define SP_DEDUPE(arena, array, count)                                                             \
    sp_dedupe(arena, array, count, sizeof *(array), sizeof *(array))

/* Brings together the pairs that have one key, stably, and the keys in order of first appearance.
 * Unlike a sort, it gives the same order however the keys are numbered. */
void sp_group_pairs(sp_arena *scratch, sp_sort_pair *pairs, uint32_t count);

#endif
