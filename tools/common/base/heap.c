/* A binary heap (Williams 1964) that knows where each item is, so that an item's key can change. */
#include "tools/common/base/heap.h"

#include <math.h>
#include <string.h>

sp_heap sp_heap_new(sp_arena *arena, uint32_t capacity)
{
    return (sp_heap){SP_NEW(arena, uint64_t, capacity), SP_NEW(arena, uint32_t, capacity), 0,
                     capacity};
}

void sp_heap_reserve(sp_arena *arena, sp_heap *heap, uint32_t capacity)
{
    if (capacity <= heap->capacity)
        return;
    sp_heap larger = sp_heap_new(arena, capacity > UINT32_MAX / 2 ? capacity : 2 * capacity);
    for (; larger.count < heap->count; larger.count++) {
        uint64_t entry = larger.entries[larger.count] = heap->entries[larger.count];
        larger.places[(uint32_t)entry] = larger.count + 1;
    }
    *heap = larger;
}

/* The bits of floats that are not negative sort as the floats do. */
static uint64_t make_entry(uint32_t item, float key)
{
    uint32_t bits;
    memcpy(&bits, &key, sizeof bits);
    return (uint64_t)(bits & INT32_MAX) << 32 | item;
}

static void put(sp_heap *heap, uint32_t place, uint64_t entry)
{
    heap->entries[place] = entry;
    heap->places[(uint32_t)entry] = place + 1;
}

static void rise(sp_heap *heap, uint32_t place, uint64_t entry)
{
    while (place > 0 && entry < heap->entries[(place - 1) / 2]) {
        put(heap, place, heap->entries[(place - 1) / 2]);
        place = (place - 1) / 2;
    }
    put(heap, place, entry);
}

/* Sinks the gap at `place` to the bottom, which takes no unpredictable branch, then lets the entry
 * rise from there. */
static void replace(sp_heap *heap, uint32_t place, uint64_t entry)
{
    for (uint32_t child = 2 * place + 1; child < heap->count; child = 2 * place + 1) {
        uint32_t sibling = child + (child + 1 < heap->count);
        child += heap->entries[sibling] < heap->entries[child];
        put(heap, place, heap->entries[child]);
        place = child;
    }
    rise(heap, place, entry);
}

void sp_heap_set(sp_heap *heap, uint32_t item, float key)
{
    if (heap->places[item])
        replace(heap, heap->places[item] - 1, make_entry(item, key));
    else
        rise(heap, heap->count++, make_entry(item, key));
}

void sp_heap_lower(sp_heap *heap, uint32_t item, float key)
{
    uint64_t entry = make_entry(item, key);
    uint32_t place = heap->places[item];
    if (!place)
        rise(heap, heap->count++, entry);
    else if (entry < heap->entries[place - 1])
        rise(heap, place - 1, entry);
}

float sp_heap_min(const sp_heap *heap)
{
    if (heap->count == 0)
        return INFINITY;
    uint32_t bits = (uint32_t)(heap->entries[0] >> 32);
    float key;
    memcpy(&key, &bits, sizeof key);
    return key;
}

uint32_t sp_heap_pop(sp_heap *heap)
{
    uint32_t item = (uint32_t)heap->entries[0];
    heap->count--;
    replace(heap, 0, heap->entries[heap->count]);
    heap->places[item] = 0;
    return item;
}
