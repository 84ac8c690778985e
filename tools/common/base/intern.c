/* String interning: a hash table of offsets into the stored bytes, with linear probing, kept at
 * most half full. */
#include "tools/common/base/intern.h"

#include <string.h>
#include <xxhash.h>

enum { FIRST_SLOT_COUNT = 64 };

typedef struct sp_intern_slot {
    uint32_t offset;
    uint32_t size; /* 0 in a free slot */
} slot;

/* The slot that holds `string`, or the free one where it belongs. */
static slot *find_slot(const sp_interned *table, const void *string, size_t size)
{
    size_t mask = table->slot_count - 1;
    for (size_t at = (size_t)XXH3_64bits(string, size) & mask;; at = (at + 1) & mask) {
        slot *tried = &table->slots[at];
        if (tried->size == 0 ||
            (tried->size == size && memcmp(table->bytes.items + tried->offset, string, size) == 0))
            return tried;
    }
}

static void grow_table(sp_interned *table)
{
    const slot *old = table->slots;
    size_t old_count = table->slot_count;
    table->slot_count = old_count > 0 ? 2 * old_count : FIRST_SLOT_COUNT;
    table->slots = SP_NEW(table->arena, slot, table->slot_count);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].size > 0)
            *find_slot(table, table->bytes.items + old[i].offset, old[i].size) = old[i];
}

uint32_t sp_intern(sp_interned *table, const void *string, size_t size)
{
    if (2 * table->string_count >= table->slot_count)
        grow_table(table);
    slot *found = find_slot(table, string, size);
    if (found->size == 0) {
        *found = (slot){(uint32_t)table->bytes.count, (uint32_t)size};
        memcpy(SP_EXTEND(table->arena, table->bytes, size), string, size);
        table->string_count++;
    }
    return found->offset;
}

uint32_t sp_intern_text(sp_interned *table, const char *text)
{
    return text ? sp_intern(table, text, strlen(text) + 1) : sp_intern(table, "", 1);
}
