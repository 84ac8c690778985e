/* A bump allocator over mapped files, each twice the size of the one before, up to a limit. */
#include "tools/common/base/spill.h"

#include "tools/common/base/output.h"

#include <string.h>

enum {
    ALIGNMENT = 64,
    FIRST_FILE_SIZE = 1 << 20,
    MAX_DOUBLINGS = 9,
    MAX_TOUCHED_SIZE = 4 << 20,
};

static void lock(sp_spill *spill)
{
    while (atomic_exchange(&spill->is_locked, true))
        sp_os_sleep(1);
}

static void unlock(sp_spill *spill)
{
    spill->is_locked = false;
}

/* Gives NULL, or why there is no room. */
static const char *add_file(sp_arena *arena, sp_spill *spill, size_t least_size)
{
    if (spill->file_count == SP_MAX_SPILL_FILES)
        return "the world needs more than two terabytes";
    size_t size = (size_t)FIRST_FILE_SIZE
                  << (spill->file_count < MAX_DOUBLINGS ? spill->file_count : MAX_DOUBLINGS);
    size = size < least_size ? least_size : size;
    void *memory = NULL;
    const char *reason = sp_os_map_temporary(arena, spill->folder, size, &memory);
    if (!reason) {
        spill->files[spill->file_count++] = (sp_bytes){memory, size};
        spill->used = 0;
    }
    return reason;
}

sp_result sp_spill_allocate(sp_build *build, sp_spill *spill, sp_bytes *bytes)
{
    size_t size = (bytes->size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    /* Nothing that can run out of memory may hold the lock, so the arena gets its block first. */
    sp_arena arena = {.policy = build->arena.policy};
    (void)SP_NEW(&arena, char, 1);
    lock(spill);
    bool fits =
        spill->file_count > 0 && size <= spill->files[spill->file_count - 1].size - spill->used;
    const char *reason = fits ? NULL : add_file(&arena, spill, size);
    uint8_t *place = reason ? NULL : spill->files[spill->file_count - 1].data + spill->used;
    spill->used += reason ? 0 : size;
    unlock(spill);
    sp_arena_free(&arena);
    if (!place)
        return sp_fail_output(build, *spill->folder ? spill->folder : ".", reason);
    bytes->data = place;
    sp_spill_touch(spill, size);
    return SP_DONE;
}

sp_result sp_spill_move(sp_build *build, sp_spill *spill, sp_bytes *bytes)
{
    const uint8_t *from = bytes->data;
    if (bytes->size == 0)
        return SP_DONE;
    SP_TRY(sp_spill_allocate(build, spill, bytes));
    memcpy(bytes->data, from, bytes->size);
    return SP_DONE;
}

void sp_spill_page_out(sp_spill *spill)
{
    lock(spill);
    size_t count = spill->file_count;
    spill->touched = 0;
    unlock(spill);
    for (size_t i = 0; i < count; i++)
        sp_os_page_out(spill->files[i].data, spill->files[i].size);
}

void sp_spill_touch(sp_spill *spill, size_t size)
{
    lock(spill);
    spill->touched += size;
    bool is_due = spill->touched >= MAX_TOUCHED_SIZE;
    unlock(spill);
    if (is_due)
        sp_spill_page_out(spill);
}

void sp_spill_free(sp_spill *spill)
{
    for (; spill->file_count > 0; spill->file_count--)
        sp_os_unmap_temporary(spill->files[spill->file_count - 1].data,
                              spill->files[spill->file_count - 1].size);
}
