/* Each open tile has a build of its own, so that closing it gives back all that it took. */
#include "tools/common/model/tile_set.h"

sp_result sp_tile_set_open(sp_build *build, sp_arena *arena, const char *path, const sp_pack *index,
                           sp_world *world, sp_tile_set *set)
{
    sp_stream *stream;
    size_t size = sp_stream_size(index);
    sp_status status = sp_stream_init(index, world, sp_arena_alloc(arena, size, 1), size, &stream);
    if (status != SP_OK)
        return sp_fail_pack(build, path, status);
    *set = (sp_tile_set){path, index, stream, SP_NEW(arena, sp_open_tile *, sp_tile_count(index))};
    return SP_DONE;
}

sp_open_tile *sp_tile_set_read(sp_memory_policy *policy, const sp_tile_set *set, uint32_t number,
                               bool verify)
{
    sp_build memory = {.arena.policy = policy, .scratch.policy = policy};
    sp_open_tile *tile = SP_NEW(&memory.arena, sp_open_tile, 1);
    tile->memory = memory;
    sp_tile entry;
    (void)sp_tile_get(set->index, number, &entry);
    /* Only once a thin tile is asked for is the library sure to stay as it is. */
    const sp_pack *library =
        entry.file_size != entry.size && set->open[0] ? &set->open[0]->pack : NULL;
    tile->result =
        sp_map_tile(&tile->memory, set->path, set->index, number, verify, library, &tile->pack);
    return tile;
}

sp_result sp_tile_set_attach(sp_build *build, sp_tile_set *set, uint32_t number, sp_open_tile *tile)
{
    set->open[number] = tile;
    sp_result result = tile->result;
    for (size_t i = 0; i < tile->memory.messages.count; i++)
        sp_say(build, &tile->memory.messages.items[i]);
    sp_status status =
        result == SP_DONE ? sp_stream_attach(set->stream, number, &tile->pack) : SP_OK;
    if (status != SP_OK)
        result = sp_fail_pack(build, tile->memory.inputs.items[0].path, SP_ERR_CORRUPT);
    if (result != SP_DONE)
        sp_tile_set_unload(set, number);
    return result;
}

sp_result sp_tile_set_load(sp_build *build, sp_tile_set *set, uint32_t number, bool verify)
{
    return sp_tile_set_attach(build, set, number,
                              sp_tile_set_read(build->arena.policy, set, number, verify));
}

void sp_tile_set_unload(sp_tile_set *set, uint32_t number)
{
    sp_open_tile *tile = set->open[number];
    if (!tile)
        return;
    sp_build memory = tile->memory;
    sp_pack_unmap(&tile->pack);
    sp_build_free(&memory);
    set->open[number] = NULL;
}

void sp_tile_set_close(sp_tile_set *set)
{
    for (uint32_t i = 0; set->open && i < sp_tile_count(set->index); i++)
        sp_tile_set_unload(set, i);
    *set = (sp_tile_set){0};
}
