/* A hash table from strings to numbers: linear probing, never more than half full. */
#include "tools/common/base/string_map.h"

#include "scenepack/base.h"

#include <string.h>
#include <xxhash.h>

typedef struct sp_string_map_slot {
    const char *key; /* NULL if the slot is free */
    uint32_t value;
} slot;

/* The slot that holds `key`, or the free one where it belongs. */
static slot *find_slot(const sp_string_map *table, const char *key)
{
    size_t mask = table->capacity - 1;
    size_t at = (size_t)XXH3_64bits(key, strlen(key)) & mask;
    while (table->slots[at].key && strcmp(table->slots[at].key, key) != 0)
        at = (at + 1) & mask;
    return &table->slots[at];
}

static void grow(sp_arena *arena, sp_string_map *table)
{
    sp_string_map old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : 16;
    table->slots = SP_NEW(arena, slot, table->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *find_slot(table, old.slots[i].key) = old.slots[i];
}

uint32_t sp_string_map_get(const sp_string_map *table, const char *key)
{
    const slot *found = table->count ? find_slot(table, key) : NULL;
    return found && found->key ? found->value : SP_NONE;
}

void sp_string_map_set(sp_arena *arena, sp_string_map *table, const char *key, uint32_t value)
{
    if (2 * table->count >= table->capacity)
        grow(arena, table);
    slot *found = find_slot(table, key);
    table->count += !found->key;
    *found = (slot){key, value};
}
