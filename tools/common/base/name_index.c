/* Sorts names for look-up. They are compared byte by byte, so no locale changes their order. */
#include "tools/common/base/name_index.h"
#include "tools/common/base/sort.h"

#include <stdlib.h>
#include <string.h>

static int compare(const void *left, const void *right)
{
    const sp_name_entry *a = left;
    const sp_name_entry *b = right;
    int sign = strcmp(a->name, b->name);
    return sign != 0 ? sign : SP_COMPARE(a->index, b->index);
}

void sp_name_index_sort(sp_name_entry *items, size_t count)
{
    sp_sort(items, count, sizeof *items, compare);
}

size_t sp_name_index_rank(const sp_name_entry *items, size_t count, sp_name_entry wanted)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare(&items[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
