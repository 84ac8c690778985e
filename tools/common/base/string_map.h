/* A hash table from strings to numbers. */
#ifndef SP_COMMON_STRING_MAP_H
#define SP_COMMON_STRING_MAP_H

#include "tools/common/base/arena.h"

#include <stdint.h>

/* Zero is an empty table. */
typedef struct sp_string_map {
    struct sp_string_map_slot *slots;
    size_t count, capacity;
} sp_string_map;

/* The value under `key`, or SP_NONE. */
uint32_t sp_string_map_get(const sp_string_map *table, const char *key);

/* Adds or replaces a value. The table keeps `key` without copying it. */
void sp_string_map_set(sp_arena *arena, sp_string_map *table, const char *key, uint32_t value);

#endif
