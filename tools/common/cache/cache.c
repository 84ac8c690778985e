/* The cache's folder: FOLDER/ab/cdef... holds the entry whose key is abcdef... in hexadecimal. */
#include "tools/common/cache/cache.h"

#include "tools/common/base/os.h"
#include "tools/common/base/sort.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FOLDER_DIGITS = 2, NAME_DIGITS = 30 };

static const char *entry_path(const sp_cache *cache, sp_key key, sp_arena *arena)
{
    const char *digits = sp_arena_format(arena, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
    return sp_arena_format(arena, "%s/%.*s/%s", cache->folder, FOLDER_DIGITS, digits,
                           digits + FOLDER_DIGITS);
}

bool sp_cache_get(const sp_cache *cache, sp_key key, sp_arena *arena, sp_bytes *bytes)
{
    sp_arena_mark mark = sp_arena_save(arena);
    const char *path = entry_path(cache, key, arena);
    if (!sp_os_read(arena, path, bytes) && bytes->size >= sizeof key) {
        bytes->size -= sizeof key;
        sp_key_add(&key, bytes->data, bytes->size);
        if (memcmp(bytes->data + bytes->size, &key, sizeof key) == 0) {
            sp_os_touch(path);
            return true;
        }
    }
    sp_arena_rewind(arena, mark);
    *bytes = (sp_bytes){0};
    return false;
}

void sp_cache_put(sp_cache *cache, sp_key key, sp_arena *scratch, sp_bytes bytes)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_output output;
    const char *trouble = sp_os_output_open(scratch, entry_path(cache, key, scratch), &output);
    if (!trouble) {
        sp_key_add(&key, bytes.data, bytes.size);
        fwrite(bytes.data, 1, bytes.size, output.stream);
        fwrite(&key, 1, sizeof key, output.stream);
        output.skips_sync = true; /* an entry that a power cut damages fails its hash */
        trouble = sp_os_output_commit(&output);
    }
    if (trouble)
        cache->trouble = trouble;
    sp_arena_rewind(scratch, mark);
}

void sp_cache_forget(const sp_cache *cache, sp_key key, sp_arena *scratch)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_os_remove(entry_path(cache, key, scratch));
    sp_arena_rewind(scratch, mark);
}

typedef struct entry {
    const char *path;
    sp_file_facts facts;
} entry;

static int newest_first(const void *left, const void *right)
{
    const entry *a = left;
    const entry *b = right;
    if (a->facts.changed != b->facts.changed)
        return a->facts.changed > b->facts.changed ? -1 : 1;
    return strcmp(a->path, b->path);
}

/* The paths in `folder` whose names are exactly so many hexadecimal digits. */
static sp_names list_ours(sp_arena *arena, const char *folder, size_t digits)
{
    sp_names names = {0};
    sp_names paths = {0};
    if (sp_os_list(arena, folder, &names))
        return paths;
    for (size_t i = 0; i < names.count; i++) {
        if (strspn(names.items[i], "0123456789abcdef") != digits || names.items[i][digits])
            continue;
        const char *path = sp_arena_format(arena, "%s/%s", folder, names.items[i]);
        *SP_PUSH(arena, paths) = path;
    }
    return paths;
}

void sp_cache_trim(const sp_cache *cache, sp_arena *scratch, uint64_t size)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    SP_LIST(entry) entries = {0};
    sp_names folders = list_ours(scratch, cache->folder, FOLDER_DIGITS);
    for (size_t i = 0; i < folders.count; i++) {
        sp_names paths = list_ours(scratch, folders.items[i], NAME_DIGITS);
        for (size_t j = 0; j < paths.count; j++)
            *SP_PUSH(scratch, entries) = (entry){paths.items[j], sp_os_file_facts(paths.items[j])};
    }
    sp_sort(entries.items, entries.count, sizeof(entry), newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < entries.count; i++) {
        total += entries.items[i].facts.size;
        if (total > size)
            sp_os_remove(entries.items[i].path);
    }
    sp_arena_rewind(scratch, mark);
}
