/* Things in order of name, and of index among those with the same name. */
#ifndef SP_COMMON_NAME_INDEX_H
#define SP_COMMON_NAME_INDEX_H

#include "tools/common/base/arena.h"

#include <stdint.h>

typedef struct sp_name_entry {
    const char *name;
    uint32_t index;
} sp_name_entry;

void sp_name_index_sort(sp_name_entry *items, size_t count);

/* How many of the sorted items come before `wanted`. */
size_t sp_name_index_rank(const sp_name_entry *items, size_t count, sp_name_entry wanted);

#endif
