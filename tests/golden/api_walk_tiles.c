/* The part of the API walk for an index. It says nothing of any other pack. The tiles' files are
 * not at hand, so every load is refused or given up. */
#include "tests/golden/api_walk.h"

#include <stdlib.h>

static void list_tiles(api_walk *t)
{
    for (uint32_t i = 0; i < api_walk_min(sp_tile_count(t->pack), API_WALK_MAX_RECORDS); i++) {
        sp_tile tile;
        sp_pack other = *t->pack;
        if (DID(t, sp_tile_get, t->pack, i, &tile))
            EXACT(t, "tile", api_walk_text(tile.name), tile.kind, tile.level, tile.end, tile.error,
                  (double)tile.size, (double)tile.triangle_count, tile.origin[0], tile.origin[2],
                  tile.bounds.low.x, tile.bounds.high.y, sp_tile_side(t->pack));
        EXACT(t, "tile file", (double)tile.file_size, sp_tile_assemble(&other, NULL, NULL, 0));
        EXACT(t, "tile link", sp_tile_link(t->pack, i, &other, NULL));
    }
}

static void stream_once(api_walk *t, sp_stream *stream, const sp_world *world)
{
    sp_lod_view eye = sp_lod_view_defaults();
    eye.eye = api_walk_offset(t, 100);
    sp_box body = {eye.eye, eye.eye};
    body.low.y = -body.high.y;
    sp_stream_options options = sp_stream_defaults();
    options.eyes = &eye;
    options.bodies = &body;
    options.eye_count = options.body_count = 1;
    options.budget = api_walk_below(t, 100000);
    DID(t, sp_stream_update, stream, &options);

    uint32_t number;
    while (sp_stream_next_load(stream, &number)) {
        sp_pack other = *t->pack;
        EXACT(t, "tile load", number, sp_stream_attach(stream, number, &other),
              sp_stream_find(stream, sp_stream_placement(stream, number)));
        sp_stream_attach(stream, number, NULL);
    }
    sp_stream_info info = sp_stream_get_info(stream);
    EXACT(t, "stream", sp_stream_next_unload(stream, &number), (double)info.needed_size,
          info.missing_count, info.over_budget, sp_world_get_info(world).unloaded_count);
}

void api_walk_tiles(api_walk *t)
{
    if (sp_tile_count(t->pack) == 0)
        return;
    list_tiles(t);
    size_t world_size = sp_world_size(sp_tile_count(t->pack));
    size_t stream_size = sp_stream_size(t->pack);
    void *world_memory = api_walk_memory(world_size);
    void *stream_memory = api_walk_memory(stream_size);
    sp_world *world;
    sp_stream *stream;
    if (world_memory && stream_memory &&
        DID(t, sp_world_init, sp_tile_count(t->pack), world_memory, world_size, &world) &&
        DID(t, sp_stream_init, t->pack, world, stream_memory, stream_size, &stream)) {
        for (uint32_t i = 0; i < api_walk_min(t->rounds, 4); i++)
            stream_once(t, stream, world);
    }
    free(stream_memory);
    free(world_memory);
}
