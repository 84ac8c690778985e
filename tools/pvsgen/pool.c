/* Shares repeated label blocks and PVS rows, of which a modular level has many. */
#include "tools/pvsgen/pool.h"

#include "runtime/core/pack.h"

#include <string.h>

sp_pool sp_pool_make(sp_arena *arena, size_t most_strings)
{
    size_t slot_count = 2 * most_strings + 1;
    return (sp_pool){
        .arena = arena, .slots = SP_NEW(arena, uint32_t, slot_count), .slot_count = slot_count};
}

uint32_t sp_pool_add(sp_pool *pool, const uint8_t *string, size_t size)
{
    size_t slot = sp_checksum(string, size) % pool->slot_count;
    for (; pool->slots[slot] != 0; slot = (slot + 1) % pool->slot_count) {
        uint32_t offset = pool->slots[slot] - 1;
        if (size <= pool->bytes.count - offset &&
            memcmp(pool->bytes.items + offset, string, size) == 0)
            return offset;
    }
    uint32_t offset = (uint32_t)pool->bytes.count;
    memcpy(SP_EXTEND(pool->arena, pool->bytes, size), string, size);
    pool->slots[slot] = offset + 1;
    return offset;
}

const uint8_t *sp_pool_copy(const sp_pool *pool, sp_arena *arena)
{
    return sp_arena_copy(arena, pool->bytes.items, pool->bytes.count, 1);
}
