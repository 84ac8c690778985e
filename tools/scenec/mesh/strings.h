/* Builds the STRINGS section, storing each text once. */
#ifndef SP_MESH_STRINGS_H
#define SP_MESH_STRINGS_H

#include "tools/common/arena.h"

#include <stdint.h>

/* Set `arena` and leave the rest zero. */
typedef struct sp_strings {
    sp_arena *arena;
    SP_LIST(char) bytes;
    uint32_t *slots; /* an open hash table of offsets; 0 is a free slot */
    size_t slot_count;
    size_t used_count;
} sp_strings;

/* The offset of `text`. NULL and "" are at 0. */
uint32_t sp_strings_add(sp_strings *strings, const char *text);

#endif
