/* A question is a body to the stream: a cube that doubles until it holds what the answer needs. */
#include "tools/scenedump/question_tiles.h"

#include "runtime/core/base/vec.h"

#include <assert.h>

/* Tiles stay for later questions until there are this many. */
#define MAX_IDLE_TILES 1024u

sp_result sp_question_tiles_open(sp_dump *dump)
{
    sp_build *build = dump->build;
    dump->tiles = SP_NEW(&build->arena, sp_question_tiles, 1);
    dump->tiles->index_info = dump->info;
    return sp_tile_set_open(build, &build->arena, build->file, dump->pack, dump->world,
                            &dump->tiles->set);
}

void sp_question_tiles_close(sp_dump *dump)
{
    if (!dump->tiles)
        return;
    dump->pack = dump->tiles->set.index ? dump->tiles->set.index : dump->pack;
    dump->info = dump->tiles->index_info;
    sp_tile_set_close(&dump->tiles->set);
    dump->tiles = NULL;
}

static sp_result load_tile(sp_dump *dump, uint32_t number)
{
    sp_tile_set *set = &dump->tiles->set;
    SP_TRY(sp_tile_set_load(dump->build, set, number, false));
    if (SP_ARRAY(set->index, TILES)[number].kind == SP_TILE_LIBRARY)
        return SP_DONE;
    sp_open_tile *tile = set->open[number];
    SP_TRY(sp_question_add_level(dump, &tile->memory.arena, &tile->pack,
                                 sp_stream_placement(set->stream, number)));
    tile->user_data = dump->levels.items[dump->levels.count - 1];
    return SP_DONE;
}

static void unload_idle_tiles(sp_dump *dump)
{
    sp_tile_set *set = &dump->tiles->set;
    for (uint32_t number; sp_stream_next_unload(set->stream, &number);)
        sp_tile_set_unload(set, number);
    dump->levels.count = 0;
    for (uint32_t i = 0; i < sp_tile_count(set->index); i++)
        if (set->open[i] && set->open[i]->user_data)
            dump->levels.items[dump->levels.count++] = set->open[i]->user_data;
}

static sp_result load_within_reach(sp_dump *dump, bool may_unload)
{
    sp_question_tiles *tiles = dump->tiles;
    sp_box body = sp_box_grow((sp_box){tiles->center, tiles->center}, tiles->reach);
    sp_stream_options options = sp_stream_defaults();
    options.bodies = &body;
    options.body_count = 1;
    SP_TRY(sp_dump_check(dump, sp_stream_update(tiles->set.stream, &options)));
    if (may_unload && dump->levels.count > MAX_IDLE_TILES)
        unload_idle_tiles(dump);
    for (uint32_t number; sp_stream_next_load(tiles->set.stream, &number);)
        SP_TRY(load_tile(dump, number));
    return SP_DONE;
}

/* Leaves `point` alone if the question has none; the question itself will then say so. */
static void find_start(const cJSON *question, double point[3])
{
    static const char *const keys[] = {"origin", "point", "position", "eye", "a"};
    for (size_t i = 0; i < SP_LENGTH(keys); i++) {
        const cJSON *array = cJSON_GetObjectItemCaseSensitive(question, keys[i]);
        for (int axis = 0; axis < 3 && cJSON_IsArray(array); axis++) {
            double value = cJSON_GetNumberValue(cJSON_GetArrayItem(array, axis));
            point[axis] = fabs(value) <= FLT_MAX / 4 ? value : point[axis];
        }
    }
}

/* A tile's origin is the middle of its square. */
static uint32_t nearest_tile(const sp_pack *index, const double point[3])
{
    uint32_t nearest = SP_NONE;
    double least = INFINITY;
    for (uint32_t i = 0; i < sp_tile_count(index); i++) {
        const sp_disk_tile *tile = &SP_ARRAY(index, TILES)[i];
        double across = tile->origin[0] - point[0];
        double down = tile->origin[2] - point[2];
        if (tile->kind == SP_TILE_WHOLE && across * across + down * down < least) {
            least = across * across + down * down;
            nearest = i;
        }
    }
    return nearest;
}

sp_result sp_question_tiles_focus(sp_dump *dump, const cJSON *question)
{
    sp_question_tiles *tiles = dump->tiles;
    if (!tiles)
        return SP_DONE;
    double point[3] = {0};
    find_start(question, point);
    uint32_t number = nearest_tile(tiles->set.index, point);
    if (number == SP_NONE)
        return sp_dump_check(dump, SP_ERR_CORRUPT);
    const double *origin = SP_ARRAY(tiles->set.index, TILES)[number].origin;
    sp_world_info world = sp_world_get_info(dump->world);
    if (origin[0] != world.origin[0] || origin[1] != world.origin[1] ||
        origin[2] != world.origin[2])
        SP_TRY(sp_dump_check(
            dump, sp_world_set_origin(dump->world, origin) == SP_OK ? SP_OK : SP_ERR_CORRUPT));
    tiles->center = sp_v3((float)(point[0] - origin[0]), (float)(point[1] - origin[1]),
                          (float)(point[2] - origin[2]));
    tiles->reach = 0;
    SP_TRY(load_within_reach(dump, true));
    if (!tiles->set.open[number])
        SP_TRY(load_tile(dump, number));
    const sp_open_tile *open = tiles->set.open[number];
    assert(open);
    sp_question_choose_level(dump, open->user_data);
    return sp_dump_check(dump, sp_pack_get_info(dump->pack, &dump->info));
}

bool sp_question_tiles_are_missing(const sp_dump *dump)
{
    return dump->tiles && sp_world_get_info(dump->world).unloaded_count > 0 &&
           dump->tiles->reach < INFINITY;
}

sp_result sp_question_tiles_widen(sp_dump *dump)
{
    sp_question_tiles *tiles = dump->tiles;
    for (size_t count = dump->levels.count;
         dump->levels.count == count && tiles->reach < INFINITY;) {
        tiles->reach =
            sp_max(2 * tiles->reach, sp_max((float)sp_tile_side(tiles->set.index) / 16, FLT_MIN));
        SP_TRY(load_within_reach(dump, false));
    }
    return SP_DONE;
}
