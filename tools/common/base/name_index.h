/* Things in order of name, and of index among those with the same name. */
#ifndef SP_COMMON_NAME_INDEX_H
#define SP_COMMON_NAME_INDEX_H

#include "tools/common/base/arena.h"

#include <stdint.h>

typedef struct sp_named {
    const char *name;
    uint32_t index;
} sp_named;

void sp_named_sort(sp_named *items, size_t count);

/* How many of the sorted items come before `wanted`. */
size_t sp_named_rank(const sp_named *items, size_t count, sp_named wanted);

#endif
