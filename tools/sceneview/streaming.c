/* A loaded tile is one more of the set's packs, so that the rest of the viewer need not know of
 * tiles. They follow the packs that were named, in no order.
 *
 * Reading and verifying a tile takes several times as long as its upload, so other threads do that.
 */
#include "tools/sceneview/streaming.h"

#include "tools/common/model/model.h"

#include <math.h>
#include <string.h>

enum { MAX_READS = 4 };

typedef struct tile_read {
    const sp_loaded_pack *index;
    uint32_t number;
    sp_thread *thread;
    _Atomic(sp_open_tile *) tile; /* NULL until it is done */
} tile_read;

/* A queue, so tiles are attached in the order that the stream asked for them. */
typedef struct sp_tile_reads {
    tile_read items[MAX_READS];
    uint32_t first, count;
} sp_tile_reads;

sp_result sp_streaming_start(sp_pack_set *set, sp_loaded_pack *index)
{
    if (sp_tile_count(index->pack) == 0)
        return SP_DONE;
    index->reads = SP_NEW(&index->arena, sp_tile_reads, 1);
    return sp_tile_set_open(set->build, &index->arena, index->path, index->pack, set->world,
                            &index->tiles);
}

/* ---- Doors, which outlast their tiles ---- */

static sp_kept_door describe_door(const sp_loaded_pack *tile, size_t number)
{
    sp_kept_door door = {.name = sp_loaded_pack_node_name(tile, tile->doors.items[number])};
    memcpy(door.tile_origin, tile->info.origin, sizeof door.tile_origin);
    for (size_t i = 0; i < number; i++)
        door.namesakes +=
            strcmp(sp_loaded_pack_node_name(tile, tile->doors.items[i]), door.name) == 0;
    return door;
}

static void keep_doors(sp_pack_set *set, const sp_loaded_pack *tile)
{
    sp_arena *arena = &set->build->arena;
    for (size_t i = 0; i < tile->doors.count; i++) {
        if (sp_loaded_pack_door_is_open(tile, tile->doors.items[i]) == set->tiles_are_open)
            continue;
        sp_kept_door door = describe_door(tile, i);
        door.name = sp_arena_format(arena, "%s", door.name);
        *SP_PUSH(arena, set->other_doors) = door;
    }
}

/* Whether the door was among those kept. It no longer is. */
static bool take_door(sp_pack_set *set, const sp_loaded_pack *tile, size_t number)
{
    for (size_t i = 0; i < set->other_doors.count; i++) {
        sp_kept_door *kept = &set->other_doors.items[i];
        if (kept->tile_origin[0] != tile->info.origin[0] ||
            kept->tile_origin[2] != tile->info.origin[2] ||
            strcmp(kept->name, sp_loaded_pack_node_name(tile, tile->doors.items[number])) != 0 ||
            kept->namesakes != describe_door(tile, number).namesakes)
            continue;
        *kept = set->other_doors.items[--set->other_doors.count];
        return true;
    }
    return false;
}

static void restore_doors(sp_pack_set *set, sp_loaded_pack *tile)
{
    for (size_t i = 0; i < tile->doors.count; i++)
        sp_loaded_pack_set_door(tile, tile->doors.items[i],
                                set->tiles_are_open != take_door(set, tile, i));
}

/* ---- Reading ---- */

static void read_tile(void *context, uint32_t thread_index)
{
    (void)thread_index;
    tile_read *read = context;
    read->tile =
        sp_tile_set_read(read->index->arena.policy, &read->index->tiles, read->number, true);
}

static void start_reads(const sp_loaded_pack *index)
{
    sp_tile_reads *reads = index->reads;
    uint32_t number;
    while (reads->count < MAX_READS && sp_stream_next_load(index->tiles.stream, &number)) {
        tile_read *read = &reads->items[(reads->first + reads->count++) % MAX_READS];
        read->index = index;
        read->number = number;
        read->tile = NULL;
        read->thread = sp_os_start_thread(read_tile, read);
    }
}

/* The oldest, which is good until the next is started. NULL if there is none, or it is not done and
 * the caller does not wait. */
static const tile_read *finish_read(sp_tile_reads *reads, bool waits)
{
    const tile_read *read = &reads->items[reads->first];
    if (reads->count == 0 || !(waits || read->tile))
        return NULL;
    sp_os_join_thread(read->thread);
    reads->first = (reads->first + 1) % MAX_READS;
    reads->count--;
    return read;
}

bool sp_streaming_is_reading(const sp_pack_set *set)
{
    for (size_t i = 0; i < set->named_count; i++)
        if (set->packs[i].reads && set->packs[i].reads->count > 0)
            return true;
    return false;
}

/* ---- Loading and unloading ---- */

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
        keep_doors(set, &set->packs[i]);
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
    for (const tile_read *read; index->reads && (read = finish_read(index->reads, true));)
        index->tiles.open[read->number] = read->tile;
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

static sp_result load_tile(sp_pack_set *set, sp_loaded_pack *index, const tile_read *read)
{
    uint32_t number = read->number;
    if (set->pack_count == set->pack_capacity) {
        index->tiles.open[number] = read->tile;
        return sp_pack_set_fail(set, index, SP_ERR_WORLD_FULL);
    }
    SP_TRY(sp_tile_set_attach(set->build, &index->tiles, number, read->tile));
    sp_placement_id placement = sp_stream_placement(index->tiles.stream, number);
    if (!placement.generation) /* the library */
        return SP_DONE;
    sp_loaded_pack *tile = &set->packs[set->pack_count++];
    *tile = (sp_loaded_pack){.path = index->path,
                             .arena.policy = index->arena.policy,
                             .pack = &index->tiles.open[number]->pack,
                             .placement = placement};
    sp_status status = sp_loaded_pack_prepare(tile);
    if (status == SP_OK) {
        restore_doors(set, tile);
        status = sp_gl_scene_create(set->renderer, tile->pack, &tile->scene);
    }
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
    start_reads(index);
    const tile_read *read;
    for (bool has_time = true; has_time && (read = finish_read(index->reads, isinf(deadline)));) {
        *changed = true;
        result = load_tile(set, index, read);
        start_reads(index);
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
