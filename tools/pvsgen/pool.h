/* A growing array of bytes in which equal strings are stored once. */
#ifndef SP_PVSGEN_POOL_H
#define SP_PVSGEN_POOL_H

#include "tools/common/arena.h"

#include <stdint.h>

typedef struct sp_pool {
    sp_arena *arena;
    SP_LIST(uint8_t) bytes;
    uint32_t *slots; /* an open hash table of offsets, each plus 1 */
    size_t slot_count;
} sp_pool;

/* For at most `most_strings` calls of sp_pool_add. */
sp_pool sp_pool_make(sp_arena *arena, size_t most_strings);

/* The offset of a copy of `string`, whose size must not be 0. */
uint32_t sp_pool_add(sp_pool *pool, const uint8_t *string, size_t size);

const uint8_t *sp_pool_copy(const sp_pool *pool, sp_arena *arena);

#endif
