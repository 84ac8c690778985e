/* What scenedump says about an index. Its figures are those of the whole world. */
#include "runtime/core/base/vec.h"
#include "tools/common/base/text.h"
#include "tools/common/model/tile_files.h"
#include "tools/scenedump/dump.h"

typedef struct tile_totals {
    uint32_t count; /* of those with files */
    uint64_t size, largest, triangle_count;
    float error;
} tile_totals;

static tile_totals add_up(const sp_pack *index, uint32_t kind, uint32_t level)
{
    tile_totals sum = {0};
    sp_tile tile;
    for (uint32_t i = 0; sp_tile_get(index, i, &tile) == SP_OK; i++) {
        if (tile.kind != kind || tile.level != level || tile.size == 0)
            continue;
        sum.count++;
        sum.size += tile.file_size;
        sum.largest = tile.file_size > sum.largest ? tile.file_size : sum.largest;
        sum.triangle_count += tile.triangle_count;
        sum.error = sp_max(sum.error, tile.error);
    }
    return sum;
}

static void summarize(sp_dump *dump)
{
    sp_arena *arena = &dump->build->scratch;
    if (sp_tile_count(dump->pack) == 0)
        return;
    tile_totals tiles = add_up(dump->pack, SP_TILE_WHOLE, 0);
    sp_dump_line(dump, "tiles", "%s of %g m, with %s triangles; %s, the largest %s",
                 sp_text_count(arena, tiles.count), sp_tile_side(dump->pack),
                 sp_text_count(arena, tiles.triangle_count), sp_dump_size(dump, tiles.size),
                 sp_dump_size(dump, tiles.largest));
    sp_dump_bounds(dump, sp_index_bounds(dump->pack, dump->info.origin));
    for (uint32_t level = 1; level <= SP_DISK_MAX_TILE_LEVEL; level++) {
        tile_totals sum = add_up(dump->pack, SP_TILE_STAND_IN, level);
        if (sum.count > 0)
            sp_dump_line(dump, sp_arena_format(arena, "stand-ins %u", level),
                         "%s, with %s triangles; %s, visible error %.3g m",
                         sp_text_count(arena, sum.count), sp_text_count(arena, sum.triangle_count),
                         sp_dump_size(dump, sum.size), sum.error);
    }
    tile_totals library = add_up(dump->pack, SP_TILE_LIBRARY, 0);
    if (library.count > 0)
        sp_dump_line(dump, "library", "%s, for all the tiles", sp_dump_size(dump, library.size));
}

static void add_bounds(const double origin[3], cJSON *object, sp_box box)
{
    box = sp_box_is_empty(box) ? (sp_box){0} : box;
    cJSON_DeleteItemFromObjectCaseSensitive(object, "bounds");
    cJSON *bounds = cJSON_AddArrayToObject(object, "bounds");
    sp_json_add_point(origin, bounds, NULL, box.low);
    sp_json_add_point(origin, bounds, NULL, box.high);
}

static void describe(sp_dump *dump, cJSON *facts)
{
    static const char *const kinds[] = {"tile", "stand-in", "library"};
    if (sp_tile_count(dump->pack) == 0)
        return;
    cJSON_SetNumberHelper(cJSON_GetObjectItemCaseSensitive(facts, "triangles"),
                          (double)add_up(dump->pack, SP_TILE_WHOLE, 0).triangle_count);
    add_bounds(dump->info.origin, facts, sp_index_bounds(dump->pack, dump->info.origin));
    cJSON_AddNumberToObject(facts, "tile_side", sp_tile_side(dump->pack));
    cJSON *array = cJSON_AddArrayToObject(facts, "tiles");
    sp_tile tile;
    for (uint32_t i = 0; sp_tile_get(dump->pack, i, &tile) == SP_OK; i++) {
        cJSON *object = sp_json_add(array, NULL, cJSON_CreateObject());
        cJSON_AddStringToObject(object, "name",
                                sp_arena_format(&dump->build->scratch, "%s %u at %.10g, %.10g",
                                                kinds[tile.kind], tile.level, tile.origin[0],
                                                tile.origin[2]));
        cJSON_AddStringToObject(object, "kind", kinds[tile.kind]);
        cJSON_AddNumberToObject(object, "level", tile.level);
        cJSON_AddStringToObject(object, "file", tile.name);
        cJSON_AddNumberToObject(object, "bytes", (double)tile.file_size);
        cJSON_AddNumberToObject(object, "pack_bytes", (double)tile.size);
        cJSON_AddNumberToObject(object, "triangles", (double)tile.triangle_count);
        sp_json_add_float(object, "error", tile.error);
        add_bounds(tile.origin, object, tile.bounds);
    }
}

const sp_topic sp_topic_tiles = {summarize, describe, NULL};
