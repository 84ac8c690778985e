/* A string table with linear probing, kept at most half full. */
#include "tools/scenec/mesh/strings.h"

#include <string.h>
#include <xxhash.h>

static uint32_t *find_slot(const sp_strings *strings, const char *text)
{
    size_t mask = strings->slot_count - 1;
    size_t at = (size_t)XXH3_64bits(text, strlen(text)) & mask;
    while (strings->slots[at] != 0 && strcmp(strings->bytes.items + strings->slots[at], text) != 0)
        at = (at + 1) & mask;
    return &strings->slots[at];
}

static void grow_table(sp_strings *strings)
{
    const uint32_t *old = strings->slots;
    size_t old_count = strings->slot_count;
    strings->slot_count = old_count > 0 ? 2 * old_count : 64;
    strings->slots = SP_NEW(strings->arena, uint32_t, strings->slot_count);
    for (size_t i = 0; i < old_count; i++)
        if (old[i] != 0)
            *find_slot(strings, strings->bytes.items + old[i]) = old[i];
}

uint32_t sp_strings_add(sp_strings *strings, const char *text)
{
    if (strings->bytes.count == 0)
        *SP_PUSH(strings->arena, strings->bytes) = '\0';
    if (!text || text[0] == '\0')
        return 0;
    if (2 * strings->used_count >= strings->slot_count)
        grow_table(strings);
    uint32_t *slot = find_slot(strings, text);
    if (*slot == 0) {
        size_t size = strlen(text) + 1;
        *slot = (uint32_t)strings->bytes.count;
        memcpy(SP_EXTEND(strings->arena, strings->bytes, size), text, size);
        strings->used_count++;
    }
    return *slot;
}
