/* A bounded heap. It is only made once the buffer is full, which most queries never come to. */
#include "runtime/core/base/top_k.h"

#include <string.h>

static char *heap_item(const sp_top_k *best, size_t index)
{
    return (char *)best->items + index * best->size;
}

static void swap_heap_items(const sp_top_k *best, size_t a, size_t b)
{
    char *first = heap_item(best, a);
    char *second = heap_item(best, b);
    for (size_t offset = 0; offset < best->size; offset += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, first + offset, sizeof word);
        memcpy(first + offset, second + offset, sizeof word);
        memcpy(second + offset, &word, sizeof word);
    }
}

static void sift_down(const sp_top_k *best, size_t index, size_t count)
{
    for (size_t child; (child = 2 * index + 1) < count; index = child) {
        if (child + 1 < count &&
            best->is_better(heap_item(best, child), heap_item(best, child + 1)))
            child++;
        if (!best->is_better(heap_item(best, index), heap_item(best, child)))
            break;
        swap_heap_items(best, index, child);
    }
}

static void make_heap(const sp_top_k *best, size_t count)
{
    for (size_t i = count / 2; i-- > 0;)
        sift_down(best, i, count);
}

void sp_top_k_offer(sp_top_k *best, const void *item)
{
    if (best->count == best->capacity)
        make_heap(best, best->capacity);
    if (best->count < best->capacity) {
        memcpy(heap_item(best, best->count), item, best->size);
    } else if (best->capacity > 0 && best->is_better(item, best->items)) {
        memcpy(best->items, item, best->size);
        sift_down(best, 0, best->capacity);
    }
    best->count += best->count < UINT32_MAX;
}

uint32_t sp_top_k_sort(sp_top_k *best)
{
    uint32_t kept = best->count < best->capacity ? best->count : best->capacity;
    make_heap(best, kept);
    for (size_t count = kept; count-- > 1;) {
        swap_heap_items(best, 0, count);
        sift_down(best, 0, count);
    }
    return kept;
}
