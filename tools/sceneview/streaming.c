/* A loaded tile is one more of the set's packs, so that the rest of the viewer need not know of
 * tiles. They follow the packs that were named, in no order. */
#include "tools/sceneview/streaming.h"

#include "tools/common/model/model.h"

sp_result sp_streaming_start(sp_pack_set *set, sp_loaded_pack *index)
{
    if (sp_tile_count(index->pack) == 0)
        return SP_DONE;
    return sp_tile_set_open(set->build, &index->arena, index->path, index->pack, set->world,
                            &index->tiles);
}

static void tell_placement(const sp_pack_set *set, sp_loaded_pack *tile)
{
    sp_placement placement;
    if (sp_world_get(set->world, tile->placement, &placement) != SP_OK)
        return;
    placement.state = tile->state;
    placement.user_data = tile;
    sp_world_set(set->world, tile->placement, &placement);
}

static void drop_tile(sp_pack_set *set, sp_loaded_pack *index, uint32_t number)
{
    const sp_open_tile *open = index->tiles.open[number];
    for (size_t i = set->named_count; open && i < set->pack_count; i++) {
        if (set->packs[i].pack != &open->pack)
            continue;
        sp_loaded_pack_unload(&set->packs[i]);
        set->packs[i] = set->packs[--set->pack_count];
        if (i < set->pack_count)
            tell_placement(set, &set->packs[i]);
        break;
    }
    sp_tile_set_unload(&index->tiles, number);
}

void sp_streaming_stop(sp_pack_set *set, sp_loaded_pack *index)
{
    /* From the last, since the library comes first and the tiles' textures are in it. */
    for (uint32_t i = index->tiles.stream ? sp_tile_count(index->pack) : 0; i-- > 0;) {
        sp_world_remove(set->world, sp_stream_placement(index->tiles.stream, i));
        drop_tile(set, index, i);
    }
    index->tiles = (sp_tile_set){0};
}

bool sp_pack_set_is_tiled(const sp_pack_set *set)
{
    for (size_t i = 0; i < set->named_count; i++)
        if (set->packs[i].tiles.stream)
            return true;
    return false;
}

static sp_result load_tile(sp_pack_set *set, sp_loaded_pack *index, uint32_t number)
{
    if (set->pack_count == set->pack_capacity)
        return sp_pack_set_fail(set, index, SP_ERR_WORLD_FULL);
    SP_TRY(sp_tile_set_load(set->build, &index->tiles, number, true));
    sp_placement_id placement = sp_stream_placement(index->tiles.stream, number);
    if (!placement.generation) /* the library */
        return SP_DONE;
    sp_loaded_pack *tile = &set->packs[set->pack_count++];
    *tile = (sp_loaded_pack){.path = index->path,
                             .arena.policy = index->arena.policy,
                             .pack = &index->tiles.open[number]->pack,
                             .placement = placement};
    sp_status status = sp_loaded_pack_prepare(tile);
    if (status == SP_OK)
        status = sp_gl_scene_create(set->renderer, tile->pack, &tile->scene);
    sp_loaded_pack_set_offset(tile, set->origin);
    tell_placement(set, tile);
    return status == SP_OK ? SP_DONE : sp_pack_set_fail(set, index, status);
}

static sp_result follow_stream(sp_pack_set *set, sp_loaded_pack *index,
                               const sp_stream_options *options, double deadline, bool *changed)
{
    sp_stream *stream = index->tiles.stream;
    uint32_t number;
    sp_stream_update(stream, options);
    for (; sp_stream_next_unload(stream, &number); *changed = true)
        drop_tile(set, index, number);
    sp_result result = SP_DONE;
    for (bool has_time = true; has_time && sp_stream_next_load(stream, &number);) {
        *changed = true;
        result = load_tile(set, index, number);
        has_time = result == SP_DONE && sp_os_seconds() < deadline;
    }
    if (*changed) /* so that what has come is drawn in this frame */
        sp_stream_update(stream, options);
    return result;
}

sp_result sp_streaming_update(sp_pack_set *set, sp_stream_options options, double seconds,
                              bool *changed)
{
    double deadline = sp_os_seconds() + seconds;
    options.budget = set->tile_budget;
    for (sp_loaded_pack *pack = set->packs; pack < set->packs + set->named_count; pack++)
        if (pack->tiles.stream)
            SP_TRY(follow_stream(set, pack, &options, deadline, changed));
    return SP_DONE;
}

sp_stream_info sp_streaming_info(const sp_pack_set *set)
{
    sp_stream_info all = {0};
    for (const sp_loaded_pack *pack = set->packs; pack < set->packs + set->named_count; pack++) {
        sp_stream_info info =
            pack->tiles.stream ? sp_stream_get_info(pack->tiles.stream) : (sp_stream_info){0};
        all.attached_size += info.attached_size;
        all.drawn_tile_count += info.drawn_tile_count;
        all.drawn_stand_in_count += info.drawn_stand_in_count;
        all.over_budget |= info.over_budget;
    }
    return all;
}
