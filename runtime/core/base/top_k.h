/* The best of a stream of results, kept in the caller's buffer: a heap with the worst on top while
 * they come in, and a heapsort at the end. */
#ifndef SP_CORE_TOP_K_H
#define SP_CORE_TOP_K_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sp_top_k {
    void *items;
    size_t size; /* of one item: a multiple of 4 */
    bool (*is_better)(const void *a, const void *b);
    uint32_t capacity;
    uint32_t count; /* of those offered, kept or not */
} sp_top_k;

void sp_top_k_offer(sp_top_k *top, const void *item);

/* Puts what was kept in order, the best first, and returns how many that is. Offer no more. */
uint32_t sp_top_k_sort(sp_top_k *top);

#endif
