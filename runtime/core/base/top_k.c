/* Top-k selection with a binary heap. The heap is only built once the buffer is full, which few
 * queries come to. */
#include "runtime/core/base/top_k.h"

#include <string.h>

static char *heap_item(const sp_top_k *top, size_t index)
{
    return (char *)top->items + index * top->size;
}

static void swap_heap_items(const sp_top_k *top, size_t a, size_t b)
{
    char *first = heap_item(top, a);
    char *second = heap_item(top, b);
    for (size_t offset = 0; offset < top->size; offset += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, first + offset, sizeof word);
        memcpy(first + offset, second + offset, sizeof word);
        memcpy(second + offset, &word, sizeof word);
    }
}

static void sift_down(const sp_top_k *top, size_t index, size_t count)
{
    for (size_t child; (child = 2 * index + 1) < count; index = child) {
        if (child + 1 < count && top->is_better(heap_item(top, child), heap_item(top, child + 1)))
            child++;
        if (!top->is_better(heap_item(top, index), heap_item(top, child)))
            break;
        swap_heap_items(top, index, child);
    }
}

static void make_heap(const sp_top_k *top, size_t count)
{
    for (size_t i = count / 2; i-- > 0;)
        sift_down(top, i, count);
}

void sp_top_k_offer(sp_top_k *top, const void *item)
{
    if (top->count == top->capacity)
        make_heap(top, top->capacity);
    if (top->count < top->capacity) {
        memcpy(heap_item(top, top->count), item, top->size);
    } else if (top->capacity > 0 && top->is_better(item, top->items)) {
        memcpy(top->items, item, top->size);
        sift_down(top, 0, top->capacity);
    }
    top->count += top->count < UINT32_MAX;
}

uint32_t sp_top_k_sort(sp_top_k *top)
{
    uint32_t kept = top->count < top->capacity ? top->count : top->capacity;
    make_heap(top, kept);
    for (size_t count = kept; count-- > 1;) {
        swap_heap_items(top, 0, count);
        sift_down(top, 0, count);
    }
    return kept;
}
