/* qsort, but stable. C libraries leave equal items in different orders, which would reach packs. */
#ifndef SP_COMMON_SORT_H
#define SP_COMMON_SORT_H

#include <stddef.h>

/* `items` may be NULL if there are none. */
void sp_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#endif
