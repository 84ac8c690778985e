/* A growing array of bytes in which equal strings of them are stored once. */
#ifndef SP_COMMON_INTERN_H
#define SP_COMMON_INTERN_H

#include "tools/common/base/arena.h"

#include <stdint.h>

/* Set `arena` and leave the rest zero. */
typedef struct sp_interned {
    sp_arena *arena;
    SP_LIST(uint8_t) bytes;
    struct sp_intern_slot *slots;
    size_t slot_count;
    size_t string_count; /* of distinct ones */
} sp_interned;

/* The offset of a copy of `string`, whose size must not be 0. Offsets hold below 4 GB. */
uint32_t sp_intern(sp_interned *table, const void *string, size_t size);

/* The same for text, with its NUL. NULL counts as "". */
uint32_t sp_intern_text(sp_interned *table, const char *text);

#endif
