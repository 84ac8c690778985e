/* Sorting without allocation, which qsort does not promise. Not part of the public API. */
#ifndef SP_CORE_RADIX_SORT_H
#define SP_CORE_RADIX_SORT_H

#include <stdint.h>

typedef struct sp_sort_pair {
    uint32_t key;
    uint32_t value;
} sp_sort_pair;

/* Stable, in ascending order of key, and in linear time. `spare` has room for `count` pairs. */
void sp_sort_pairs(sp_sort_pair *pairs, sp_sort_pair *spare, uint32_t count);

/* A key that sorts as the number does. */
uint32_t sp_sort_key(float number);

#endif
