/* A tile's name is the XXH3 of its bytes, so a file proves by itself that it is one of ours. */
#include "tools/common/model/tile_folder.h"

#include "tools/common/base/output.h"
#include "tools/common/base/path.h"
#include "tools/common/base/text.h"
#include "tools/common/base/unwind.h"
#include "tools/common/model/unpack.h"

#include <string.h>

enum { BATCH_SIZE = 32 };

typedef struct tile_writer {
    sp_build *build;
    const char *folder;
    sp_output outputs[BATCH_SIZE]; /* on their way to the disk together */
    size_t count;
} tile_writer;

static void name_file(sp_bytes file, sp_disk_tile *record)
{
    sp_key key = {0};
    _Static_assert(sizeof record->name == sizeof key, "a name is a whole key");
    sp_key_add(&key, file.data, file.size);
    memcpy(record->name, &key, sizeof record->name);
}

void sp_tile_list_finish(sp_build *build, sp_spill *spill, const sp_tile_list *tiles,
                         sp_model *index)
{
    sp_disk_tile *records = SP_NEW(&build->arena, sp_disk_tile, tiles->count);
    uint64_t *file_sizes = SP_NEW(&build->arena, uint64_t, tiles->count);
    bool has_thin = false;
    for (size_t i = 0; i < tiles->count; i++) {
        sp_listed_tile *tile = &tiles->items[i];
        if (tile->file.size > 0)
            name_file(tile->file, &tile->record);
        sp_spill_touch(spill, tile->file.size);
        records[i] = tile->record;
        file_sizes[i] = tile->file.size;
        has_thin |= file_sizes[i] != records[i].size;
    }
    SP_PUT(build, index, TILES, records, tiles->count);
    SP_PUT(build, index, TILE_FILE_SIZES, file_sizes, has_thin ? tiles->count : 0);
}

uint64_t sp_tile_list_size(const sp_tile_list *tiles)
{
    uint64_t size = 0;
    for (size_t i = 0; i < tiles->count; i++)
        size += tiles->items[i].file.size;
    return size;
}

/* `suffix` follows ".spk" in the file's name. */
static bool has_own_name(sp_arena *scratch, const sp_pack *pack, const char *path,
                         const char *suffix)
{
    sp_disk_tile record;
    name_file((sp_bytes){(uint8_t *)pack->private_bytes, (size_t)pack->private_size}, &record);
    const char *name =
        sp_arena_format(scratch, "%s%s", sp_tile_file_name(scratch, record.name), suffix);
    return strcmp(name, sp_path_name(path)) == 0;
}

static bool is_sound_tile(sp_arena *scratch, const char *path)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_pack pack;
    bool sound = sp_pack_map(&pack, path) == SP_OK && has_own_name(scratch, &pack, path, "");
    sp_pack_unmap(&pack);
    sp_arena_rewind(scratch, mark);
    return sound;
}

/* On a build of its own, so that nothing is said of a file that is not one. */
static bool is_sound_download(sp_arena *scratch, const char *path)
{
    sp_build reader = {.arena.policy = scratch->policy, .scratch.policy = scratch->policy};
    sp_pack pack;
    bool sound = sp_os_file_facts(path).kind == SP_FILE_REGULAR && sp_file_is_download(path) &&
                 sp_map_as_stored(&reader, path, true, &pack) == SP_DONE &&
                 has_own_name(&reader.scratch, &pack, path, "z");
    sp_build_free(&reader);
    return sound;
}

sp_result sp_check_index_output(sp_build *build, const char *index_path)
{
    if (sp_os_file_facts(index_path).kind == SP_FILE_OTHER)
        return sp_fail_output(
            build, index_path,
            "an index needs a folder beside it, so it cannot go to a pipe or a device");
    return sp_check_output(build, index_path, SP_TYPE_PACK);
}

/* After a failure, `result` discards them. */
static sp_result finish_batch(tile_writer *writer, sp_result result)
{
    for (sp_output *output = writer->outputs; output < writer->outputs + writer->count; output++) {
        if (result == SP_DONE)
            result = sp_commit_output(writer->build, output->path ? output->path : writer->folder,
                                      output);
        else
            sp_os_output_discard(output);
    }
    writer->count = 0;
    return result;
}

/* Writes a record's file, unless it has none or the folder holds it already. */
static sp_result write_tile(tile_writer *writer, const sp_disk_tile *record, sp_bytes pack)
{
    sp_build *build = writer->build;
    const char *path =
        sp_path_join(&build->arena, writer->folder, sp_tile_file_name(&build->arena, record->name));
    if (pack.size == 0 || is_sound_tile(&build->scratch, path))
        return SP_DONE;
    sp_output *output = &writer->outputs[writer->count];
    const char *reason = sp_os_output_open(&build->arena, path, output);
    if (!reason) {
        writer->count++;
        fwrite(pack.data, 1, pack.size, output->stream);
        reason = sp_os_output_flush(output);
    }
    if (reason)
        return sp_fail_output(build, path, reason);
    return writer->count == BATCH_SIZE ? finish_batch(writer, SP_DONE) : SP_DONE;
}

sp_result sp_tile_list_write(sp_build *build, sp_spill *spill, const sp_tile_list *tiles,
                             const sp_model *index, const char *index_path)
{
    SP_TRY(sp_check_index_output(build, index_path));
    tile_writer writer = {.build = build, .folder = sp_tile_folder(&build->arena, index_path)};
    sp_result result = SP_DONE;
    for (size_t i = 0; i < tiles->count && result == SP_DONE; i++) {
        result = write_tile(&writer, &tiles->items[i].record, tiles->items[i].file);
        sp_spill_touch(spill, tiles->items[i].file.size);
    }
    SP_TRY(finish_batch(&writer, result));
    SP_TRY(sp_model_write(build, index, index_path));
    sp_clear_stale_tiles(build, index, index_path);
    return SP_DONE;
}

typedef struct clearing {
    sp_arena *scratch;
    const sp_model *pack;
    const char *path;
} clearing;

static void clear_stale_tiles(void *context)
{
    const clearing *self = context;
    sp_arena *scratch = self->scratch;
    const char *folder = sp_tile_folder(scratch, self->path);
    sp_names names;
    (void)sp_os_list(scratch, folder, &names);
    const sp_model_section *tiles = sp_model_find(self->pack, SP_SECTION_TILES);
    sp_string_map used = {0};
    for (size_t i = 0; tiles && i < tiles->entry.count; i++)
        sp_string_map_set(scratch, &used,
                          sp_tile_file_name(scratch, ((const sp_disk_tile *)tiles->data)[i].name),
                          0);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *file = sp_path_join(scratch, folder, name);
        bool is_download = sp_text_ends_with(name, ".spkz");
        name = sp_arena_string(scratch, name, strlen(name) - is_download);
        if (sp_string_map_get(&used, name) == SP_NONE &&
            (is_download ? is_sound_download : is_sound_tile)(scratch, file))
            sp_os_remove(file);
    }
}

/* The new pack is in place by now, so a lack of memory only leaves the clearing for next time. */
void sp_clear_stale_tiles(sp_build *build, const sp_model *pack, const char *path)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_attempt(clear_stale_tiles, &(clearing){&build->scratch, pack, path});
    sp_arena_rewind(&build->scratch, mark);
}
