/* Names and opens the files of a tiled world. */
#include "tools/common/model/tile_files.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/text.h"

const char *sp_tile_folder(sp_arena *arena, const char *index_path)
{
    return sp_arena_format(arena, "%s.tiles", index_path);
}

const char *sp_tile_file_name(sp_arena *arena, const uint8_t name[16])
{
    char digits[2 * 16 + 1];
    for (size_t i = 0; i < 16; i++)
        snprintf(digits + 2 * i, 3, "%02x", name[i]);
    return sp_arena_format(arena, "%s.spk", digits);
}

const char *sp_tile_path(sp_arena *arena, const char *index_path, const sp_tile *tile)
{
    return sp_arena_format(arena, "%s/%s%s", sp_tile_folder(arena, index_path), tile->name,
                           sp_text_ends_with(index_path, ".spkz") ? "z" : "");
}

/* A thin tile that is not this entry stays as it is, for the caller to find foreign. */
static sp_result assemble(sp_build *build, const char *path, const sp_tile *tile, bool verify,
                          const sp_pack *library, sp_pack *pack)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, TILE_RUNS); i++)
        size += SP_ARRAY(pack, TILE_RUNS)[i].size + SP_ARRAY(pack, TILE_RUNS)[i].padding;
    if (size == 0 || size != tile->size || size > SIZE_MAX)
        return SP_DONE;
    void *memory =
        sp_arena_alloc(&build->arena, (size_t)size / SP_DISK_ALIGNMENT + 1, SP_DISK_ALIGNMENT);
    sp_status status = sp_tile_assemble(pack, library, memory, (size_t)size);
    return status == SP_OK ? sp_check_opened(build, path, status, verify, pack) : SP_DONE;
}

sp_result sp_map_tile(sp_build *build, const char *index_path, const sp_pack *index,
                      uint32_t number, bool verify, const sp_pack *library, sp_pack *pack)
{
    static const char *const nouns[] = {"tile", "stand-in", "library"};
    sp_tile tile;
    (void)sp_tile_get(index, number, &tile);
    const char *path = sp_tile_path(&build->arena, index_path, &tile);
    const char *what = nouns[tile.kind < SP_LENGTH(nouns) ? tile.kind : 0];
    if (tile.kind != SP_TILE_LIBRARY)
        what = sp_arena_format(&build->arena, "%s around x %.10g, z %.10g", what, tile.origin[0],
                               tile.origin[2]);
    sp_pack_clear(pack);
    if (sp_os_file_facts(path).kind == SP_FILE_MISSING)
        return sp_fail_on(
            build, path, SP_BAD_INPUT, "missing-tile",
            "the %s is not there; keep the whole folder beside %s, under the same name "
            "and \".tiles\", or compile the world again",
            what, index_path);
    SP_TRY(sp_map_as_stored(build, path, verify, pack));
    SP_TRY(assemble(build, path, &tile, verify, library, pack));
    if (sp_tile_link(index, number, pack, library) == SP_OK)
        return SP_DONE;
    sp_pack_unmap(pack);
    return sp_fail_on(
        build, path, SP_BAD_INPUT, "foreign-tile",
        "this pack is not the %s that %s lists; copy the folder afresh, or compile the "
        "world again",
        what, index_path);
}

/* On a build of its own, so that nothing of a tile stays in memory. */
static sp_result visit_tile(sp_build *build, const char *index_path, const sp_pack *index,
                            uint32_t number, const sp_pack *library, sp_tile_visitor *visit,
                            void *context)
{
    sp_build reader = {.arena.policy = build->arena.policy,
                       .scratch.policy = build->arena.policy,
                       .thread_count = build->thread_count,
                       .force = build->force,
                       .file = build->file};
    sp_tile tile;
    sp_pack pack;
    (void)sp_tile_get(index, number, &tile);
    sp_result result = sp_map_tile(&reader, index_path, index, number, true, library, &pack);
    if (result == SP_DONE && visit)
        result = visit(context, &reader, number, &tile, &pack);
    for (size_t i = 0; i < reader.messages.count; i++)
        if (reader.messages.items[i].severity != SP_NOTE)
            sp_say(build, &reader.messages.items[i]);
    sp_pack_unmap(&pack);
    sp_build_free(&reader);
    return result;
}

sp_result sp_visit_tiles(sp_build *build, const char *index_path, const sp_pack *index, bool all,
                         sp_tile_visitor *visit, void *context)
{
    const sp_disk_tile *records = SP_ARRAY(index, TILES);
    uint32_t count = sp_tile_count(index);
    sp_pack library;
    sp_pack_clear(&library);
    if (count > 0 && records->kind == SP_TILE_LIBRARY)
        SP_TRY(sp_map_tile(build, index_path, index, 0, true, NULL, &library));
    sp_result result = SP_DONE;
    for (uint32_t i = 0; i < count && result == SP_DONE; i++) {
        sp_progress(build, "tiles", i, count);
        if (records[i].kind == SP_TILE_WHOLE || (all && records[i].size > 0))
            result = visit_tile(build, index_path, index, i, &library, visit, context);
    }
    if (count > 0)
        sp_progress(build, "tiles", count, count);
    sp_pack_unmap(&library);
    return result;
}

sp_box sp_index_bounds(const sp_pack *index, const double origin[3])
{
    sp_box bounds = sp_box_empty();
    for (uint32_t i = 0; i < sp_tile_count(index); i++) {
        const sp_disk_tile *tile = &SP_ARRAY(index, TILES)[i];
        sp_box box = sp_box_load(&tile->bounds);
        sp_vec3 shift =
            sp_v3((float)(tile->origin[0] - origin[0]), (float)(tile->origin[1] - origin[1]),
                  (float)(tile->origin[2] - origin[2]));
        if (tile->kind == SP_TILE_WHOLE && !sp_box_is_empty(box))
            bounds = sp_box_union(bounds,
                                  (sp_box){sp_v3_add(box.low, shift), sp_v3_add(box.high, shift)});
    }
    return bounds;
}
