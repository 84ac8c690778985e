/* A priority queue of small integers whose keys can change. Ties go to the lowest integer. */
#ifndef SP_COMMON_HEAP_H
#define SP_COMMON_HEAP_H

#include "tools/common/base/arena.h"

#include <stdint.h>

typedef struct sp_heap {
    uint64_t *entries; /* the key's bits above the item, so that one comparison orders them */
    uint32_t *places;  /* for each item, its entry plus one; 0 if it is not queued */
    uint32_t count, capacity;
} sp_heap;

/* Items are below `capacity`. */
sp_heap sp_heap_new(sp_arena *arena, uint32_t capacity);

/* Raises the capacity to at least `capacity`. A heap that is all zero is empty, and may grow. */
void sp_heap_reserve(sp_arena *arena, sp_heap *heap, uint32_t capacity);

/* Queues an item or changes its key, which must not be negative. */
void sp_heap_set(sp_heap *heap, uint32_t item, float key);

/* The same, unless it is already queued with a lower key. */
void sp_heap_lower(sp_heap *heap, uint32_t item, float key);

/* Infinity if the heap is empty. */
float sp_heap_min(const sp_heap *heap);

/* Removes the item with the least key. The heap must not be empty. */
uint32_t sp_heap_pop(sp_heap *heap);

#endif
