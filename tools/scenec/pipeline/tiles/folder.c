/* Keeps the folder of tiles beside an index. Files are added before the new index is in place and
 * removed after it, so whichever index is there finds all of its own, wherever a build is stopped.
 */
#include "tools/scenec/pipeline/tiles/world.h"

#include "tools/common/base/output.h"
#include "tools/common/base/path.h"
#include "tools/common/model/tile_files.h"
#include "tools/scenec/pipeline/tiles/tiling.h"

/* Files that are on their way to the disk together. */
enum { BATCH_SIZE = 32 };

static const char *name_of(sp_arena *arena, sp_key key)
{
    uint8_t bytes[sizeof key];
    memcpy(bytes, &key, sizeof key);
    return sp_tile_file_name(arena, bytes);
}

/* Whether the file is a pack that is named by the hash of its own bytes. */
static bool is_sound(sp_arena *scratch, const char *path)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_pack pack;
    sp_key key = {0};
    bool sound = sp_pack_map(&pack, path) == SP_OK;
    if (sound) {
        sp_key_add(&key, pack.private_bytes, (size_t)pack.private_size);
        sound = strcmp(name_of(scratch, key), sp_path_name(path)) == 0;
    }
    sp_pack_unmap(&pack);
    sp_arena_rewind(scratch, mark);
    return sound;
}

typedef struct batch {
    sp_output outputs[BATCH_SIZE];
    size_t count;
} batch;

/* After a failure, `result` discards them. */
static sp_result finish_batch(sp_build *build, batch *open, sp_result result)
{
    for (size_t i = 0; i < open->count; i++) {
        if (result == SP_DONE)
            result = sp_commit_output(build, open->outputs[i].path, &open->outputs[i]);
        else
            sp_os_output_discard(&open->outputs[i]);
    }
    open->count = 0;
    return result;
}

static sp_result add_to_batch(sp_build *build, batch *open, const char *path, sp_bytes bytes)
{
    sp_output *output = &open->outputs[open->count];
    const char *reason = sp_os_output_open(&build->arena, path, output);
    if (!reason) {
        open->count++;
        fwrite(bytes.data, 1, bytes.size, output->stream);
        reason = sp_os_output_flush(output);
    }
    return reason ? sp_fail_output(build, path, reason) : SP_DONE;
}

sp_result sp_tiling_write(const sp_tiling *tiling, const char *index_path)
{
    sp_build *build = tiling->build;
    if (sp_os_file_facts(index_path).kind == SP_FILE_OTHER)
        return sp_fail_output(
            build, index_path,
            "a tiled world needs a folder beside it, so it cannot go to a pipe or a device");
    SP_TRY(sp_check_output(build, index_path, SP_TYPE_PACK));
    const char *folder = sp_tile_folder(&build->arena, index_path);
    batch open = {.count = 0};
    sp_result result = SP_DONE;
    for (size_t i = 0; i < tiling->files.count && result == SP_DONE; i++) {
        const sp_tile_file *file = &tiling->files.items[i];
        const char *path = sp_path_join(&build->arena, folder, name_of(&build->arena, file->name));
        if (file->bytes.size == 0 || is_sound(&build->scratch, path))
            continue;
        result = add_to_batch(build, &open, path, file->bytes);
        sp_spill_touch(tiling->spill, file->bytes.size);
        if (open.count == BATCH_SIZE)
            result = finish_batch(build, &open, result);
    }
    return finish_batch(build, &open, result);
}

void sp_tiling_clear_stale(sp_build *build, const sp_tiling *tiling, const char *path)
{
    sp_arena *scratch = &build->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    const char *folder = sp_tile_folder(scratch, path);
    sp_names names;
    (void)sp_os_list(scratch, folder, &names);
    sp_string_map used = {0};
    for (size_t i = 0; tiling && i < tiling->files.count; i++)
        sp_string_map_set(scratch, &used, name_of(scratch, tiling->files.items[i].name), 0);
    for (size_t i = 0; i < names.count; i++) {
        const char *file = sp_path_join(scratch, folder, names.items[i]);
        if (sp_string_map_get(&used, names.items[i]) == SP_NONE && !sp_find_input(build, file) &&
            is_sound(scratch, file))
            sp_os_remove(file);
    }
    sp_arena_rewind(scratch, mark);
}
