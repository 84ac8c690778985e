/* An arena is a list of calloc'd blocks. Small allocations share a block; a large one gets its own,
 * so that rewinding returns it to the system and untouched pages cost nothing. */
#include "tools/common/base/arena.h"

#include "tools/common/base/unwind.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct sp_arena_block {
    struct sp_arena_block *older; /* in its arena */
    sp_memory_policy *tracker;    /* or NULL */
    struct sp_arena_block *next_tracked, **link_to_this;
};

enum {
    SHARED_BLOCK_SIZE = 64 << 10,
    MALLOC_ALIGNMENT = 16,
    CACHE_LINE = 64,
    FIRST_LIST_CAPACITY = 8
};
_Static_assert(sizeof(struct sp_arena_block) % MALLOC_ALIGNMENT == 0, "data follows the header");

/* Under AddressSanitizer nothing shares a block, so that it sees every overrun. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define EVERY_ALLOCATION_ALONE
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(EVERY_ALLOCATION_ALONE)
enum { SHARES_BLOCKS = 0 };
#else
enum { SHARES_BLOCKS = 1 };
#endif

void sp_arena_run_out(const sp_arena *arena, size_t size)
{
    sp_unwind((sp_unwinding){SP_UNWIND_OUT_OF_MEMORY, size});
    if (arena->policy && arena->policy->exhausted)
        arena->policy->exhausted(arena->policy->context, size);
    abort();
}

static char *align_up(char *address, size_t alignment)
{
    return address + (-(uintptr_t)address & (alignment - 1));
}

/* A spin lock suits a few stores, made once for each block. */
static void lock(sp_memory_policy *policy)
{
    while (atomic_exchange(&policy->is_locked, true))
        continue;
}

static void track_block(sp_memory_policy *policy, struct sp_arena_block *block)
{
    lock(policy);
    block->tracker = policy;
    block->next_tracked = policy->blocks;
    block->link_to_this = &policy->blocks;
    if (policy->blocks)
        policy->blocks->link_to_this = &block->next_tracked;
    policy->blocks = block;
    policy->is_locked = false;
}

static void free_block(struct sp_arena_block *block)
{
    if (block->tracker) {
        lock(block->tracker);
        *block->link_to_this = block->next_tracked;
        if (block->next_tracked)
            block->next_tracked->link_to_this = block->link_to_this;
        block->tracker->is_locked = false;
    }
    free(block);
}

void sp_memory_release(sp_memory_policy *policy)
{
    while (policy->blocks) {
        struct sp_arena_block *block = policy->blocks;
        policy->blocks = block->next_tracked;
        free(block);
    }
}

static char *new_block(sp_arena *arena, size_t size, size_t alignment)
{
    struct sp_arena_block *block = calloc(1, sizeof *block + (alignment - MALLOC_ALIGNMENT) + size);
    if (!block)
        sp_arena_run_out(arena, size);
    if (arena->policy && arena->policy->tracks_blocks)
        track_block(arena->policy, block);
    block->older = arena->blocks;
    arena->blocks = block;
    return align_up((char *)(block + 1), alignment);
}

void *sp_arena_alloc(sp_arena *arena, size_t count, size_t size)
{
    if (size != 0 && count > SIZE_MAX / 2 / size)
        sp_arena_run_out(arena, SIZE_MAX);
    size_t total = count * size;
    size_t alignment = size % CACHE_LINE == 0 ? CACHE_LINE : 16;
    if (!SHARES_BLOCKS || total >= SHARED_BLOCK_SIZE / 8)
        return new_block(arena, total, alignment);

    if (!arena->next || (size_t)(arena->end - arena->next) < total + alignment) {
        arena->next = new_block(arena, SHARED_BLOCK_SIZE, alignment);
        arena->end = arena->next + SHARED_BLOCK_SIZE;
    }
    char *memory = align_up(arena->next, alignment);
    arena->next = memory + total;
    return memset(memory, 0, total); /* a rewind leaves old bytes behind */
}

void *sp_arena_copy(sp_arena *arena, const void *data, size_t count, size_t size)
{
    void *copy = sp_arena_alloc(arena, count, size);
    return count > 0 ? memcpy(copy, data, count * size) : copy;
}

char *sp_arena_string(sp_arena *arena, const char *text, size_t length)
{
    char *copy = sp_arena_alloc(arena, length + 1, 1);
    return length > 0 ? memcpy(copy, text, length) : copy;
}

char *sp_arena_vformat(sp_arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it loses track of a va_list argument */
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = sp_arena_alloc(arena, size, 1);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): likewise */
    vsnprintf(text, size, format, arguments);
    return text;
}

char *sp_arena_format(sp_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = sp_arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

sp_arena_mark sp_arena_save(const sp_arena *arena)
{
    return (sp_arena_mark){arena->blocks, arena->next, arena->end};
}

void sp_arena_rewind(sp_arena *arena, sp_arena_mark mark)
{
    while (arena->blocks != mark.blocks) {
        struct sp_arena_block *block = arena->blocks;
        arena->blocks = block->older;
        free_block(block);
    }
    arena->next = mark.next;
    arena->end = mark.end;
}

void sp_arena_free(sp_arena *arena)
{
    sp_arena_rewind(arena, (sp_arena_mark){0});
}

void sp_arena_adopt(sp_arena *arena, sp_arena *other)
{
    while (other->blocks) {
        struct sp_arena_block *block = other->blocks;
        other->blocks = block->older;
        block->older = arena->blocks;
        arena->blocks = block;
    }
    other->next = other->end = NULL;
}

void *sp_list_extend(sp_arena *arena, void *items, size_t *count, size_t *capacity, size_t more,
                     size_t size)
{
    if (more > SIZE_MAX / 4 - *count)
        sp_arena_run_out(arena, SIZE_MAX);
    size_t needed = *count + more;
    if (!items || needed > *capacity) {
        size_t doubled = *capacity > 0 ? 2 * *capacity : FIRST_LIST_CAPACITY;
        size_t grown = needed > doubled ? needed : doubled;
        void *larger = sp_arena_alloc(arena, grown, size);
        *capacity = grown;
        items = items ? memcpy(larger, items, *count * size) : larger;
    }
    *count = needed;
    return items;
}
