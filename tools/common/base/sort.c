/* A bottom-up merge sort. */
#include "tools/common/base/sort.h"

#include "tools/common/base/library_memory.h"

#include <stdlib.h>
#include <string.h>

enum { STACK_ROOM = 1024 }; /* bytes; most sorts are short */

typedef int comparison(const void *, const void *);

/* Merges the runs that meet at `middle`, with the first one moved to `spare`. */
static void merge(char *start, char *middle, const char *end, size_t size, comparison *compare,
                  char *spare)
{
    if (compare(middle - size, middle) <= 0)
        return;
    const char *left = memcpy(spare, start, (size_t)(middle - start));
    const char *left_end = spare + (middle - start);
    for (const char *right = middle; left < left_end; start += size) {
        const char **next = right < end && compare(left, right) > 0 ? &right : &left;
        memcpy(start, *next, size);
        *next += size;
    }
}

void sp_sort(void *items, size_t count, size_t size, comparison *compare)
{
    char *bytes = items;
    size_t total = count * size;
    _Alignas(max_align_t) char room[STACK_ROOM];
    char *spare = total <= sizeof room ? room : sp_library_allocate(total);
    for (size_t run = size; run < total; run *= 2)
        for (size_t at = 0; at + run < total; at += 2 * run)
            merge(bytes + at, bytes + at + run,
                  bytes + (at + 2 * run < total ? at + 2 * run : total), size, compare, spare);
    if (spare != room)
        free(spare);
}
