/* Builds the quadtree of districts from the tiles up, with a stand-in for each, and lists it in the
 * index. Districts are anchored at the world's origin, so a world that grows keeps those it has. */
#include "tools/common/model/tile_sharing.h"
#include "tools/scenec/pipeline/tiles/excerpt.h"
#include "tools/scenec/pipeline/tiles/stand_in.h"

/* In metres. A district's origin is at a height that is a multiple of this. */
#define ORIGIN_HEIGHT_STEP 1024.0

typedef struct level {
    sp_district *districts;
    uint32_t count;
} level;

static level level_of_tiles(const sp_tiling *world)
{
    level tiles = {SP_NEW(&world->build->arena, sp_district, world->tiles.count),
                   (uint32_t)world->tiles.count};
    for (uint32_t i = 0; i < tiles.count; i++) {
        const sp_tiling_tile *tile = &world->tiles.items[i];
        sp_district *district = &tiles.districts[i];
        *district = (sp_district){.first_tile = i,
                                  .end_tile = i + 1,
                                  .record_count = 1,
                                  .bounds = tile->bounds,
                                  .file = tile->file};
        sp_pack pack = sp_tile_file_open(&tile->file);
        memcpy(district->origin, pack.private_origin, sizeof district->origin);
        if (SP_COUNT(&pack, LIGHT_ATLAS) > 0)
            district->texel_size = 1 / SP_ARRAY(&pack, LIGHT_ATLAS)->texels_per_metre;
        sp_spill_touch(world->spill, tile->file.bytes.size);
    }
    return tiles;
}

/* Whether they lie within two squares each way. Those on both sides of the origin never share a
 * square of the quadtree, so this is what ends it. */
static bool are_adjacent(const sp_tiling *world, level below)
{
    double low[2] = {INFINITY, INFINITY};
    double high[2] = {-INFINITY, -INFINITY};
    for (uint32_t i = 0; i < below.count; i++) {
        sp_square square = world->tiles.items[below.districts[i].first_tile].square;
        for (int k = 0; k < 2; k++) {
            double place =
                floor(ldexp(k ? square.row : square.column, -(int)below.districts[i].level));
            low[k] = fmin(low[k], place);
            high[k] = fmax(high[k], place);
        }
    }
    return high[0] - low[0] < 2 && high[1] - low[1] < 2;
}

static void choose_origin(sp_district *district)
{
    memcpy(district->origin, district->children[0].origin, sizeof district->origin);
    if (sp_dbox_is_empty(&district->bounds))
        return;
    sp_dbox_center(&district->bounds, district->origin);
    district->origin[0] = round(district->origin[0]);
    district->origin[1] =
        round(district->origin[1] / ORIGIN_HEIGHT_STEP) * ORIGIN_HEIGHT_STEP + 0.0;
    district->origin[2] = round(district->origin[2]);
}

static level level_above(const sp_tiling *world, level below)
{
    level above = {SP_NEW(&world->build->arena, sp_district, below.count), 0};
    bool is_root = are_adjacent(world, below);
    uint32_t number = below.districts[0].level + 1;
    sp_district *parent = NULL;
    for (sp_district *child = below.districts; child < below.districts + below.count; child++) {
        const sp_tiling_tile *tiles = world->tiles.items;
        if (!parent ||
            (!is_root &&
             (tiles[parent->first_tile].key ^ tiles[child->first_tile].key) >> 2 * number)) {
            parent = &above.districts[above.count++];
            *parent = (sp_district){.level = number,
                                    .first_tile = child->first_tile,
                                    .children = child,
                                    .record_count = 1,
                                    .bounds = sp_dbox_empty()};
        }
        parent->end_tile = child->end_tile;
        parent->child_count++;
        parent->record_count += child->record_count;
        sp_dbox_add_box(&parent->bounds, &child->bounds);
    }
    for (uint32_t i = 0; i < above.count; i++)
        choose_origin(&above.districts[i]);
    return above;
}

static sp_result make_stand_in(const sp_tiling *world, sp_build *build, void *context, size_t index,
                               bool *was_cached)
{
    return sp_stand_in_make(world, build, (sp_district *)context + index, was_cached);
}

/* ---- Records ---- */

static sp_disk_tile *add_record(sp_tiling *world, const sp_tile_file *file, uint16_t kind)
{
    sp_listed_tile *entry = SP_PUSH(&world->build->arena, world->entries);
    entry->record = (sp_disk_tile){
        .bounds = sp_box_pack(sp_box_empty()), .end = (uint32_t)world->entries.count, .kind = kind};
    sp_listed_tile_set(entry, file->bytes);
    return &entry->record;
}

static void add_district(sp_tiling *world, const sp_district *district)
{
    sp_disk_tile *record = add_record(
        world, &district->file, district->level > 0 ? SP_DISK_TILE_STAND_IN : SP_DISK_TILE_WHOLE);
    record->end += district->record_count - 1;
    record->level = (uint16_t)district->level;
    record->error =
        district->level > 0 && !world->settings->lod.enabled ? FLT_MAX : district->error;
    sp_pack pack = sp_tile_file_open(&district->file);
    memcpy(record->origin, record->size > 0 ? pack.private_origin : district->origin,
           sizeof record->origin);
    record->bounds = sp_box_pack(sp_dbox_about(&district->bounds, record->origin, 0));
    sp_pack_info info;
    (void)sp_pack_get_info(&pack, &info);
    record->triangle_count = district->level > 0
                                 ? info.triangle_count
                                 : world->tiles.items[district->first_tile].triangle_count;
    sp_spill_touch(world->spill, district->file.bytes.size);
}

static void list_tree(sp_tiling *world, const sp_district *root)
{
    const sp_district *pending[3 * SP_DISK_MAX_TILE_LEVEL + 1] = {root};
    for (size_t count = 1; count > 0;) {
        const sp_district *district = pending[--count];
        add_district(world, district);
        for (uint32_t i = district->child_count; i-- > 0;)
            pending[count++] = &district->children[i];
    }
}

/* ---- The index ---- */

static void add_cameras(const sp_tiling *world, sp_excerpt *scene)
{
    for (size_t i = 0; i < world->source->cameras.count; i++) {
        sp_source_camera camera = world->source->cameras.items[i];
        uint32_t node =
            camera.record.node == SP_NONE ? SP_NONE : world->node_of_source[camera.record.node];
        if (node == SP_NONE || world->nodes.items[node].source->rules.skip)
            continue;
        const sp_placed_node *placed = &world->nodes.items[node];
        camera.record.node = (uint32_t)scene->source.nodes.count;
        *SP_PUSH(scene->arena, scene->source.cameras) = camera;
        sp_source_node *holder = SP_PUSH(scene->arena, scene->source.nodes);
        *holder = (sp_source_node){
            .name = placed->source->name, .parent = SP_NONE, .local = placed->world};
        for (int axis = 0; axis < 3; axis++)
            holder->local.m[axis][3] -= scene->origin[axis];
    }
}

/* A scene with no triangles, which has what belongs to the world as a whole. */
static sp_result compile_index(sp_tiling *world, const double origin[3], sp_model *index)
{
    sp_build *build = world->build;
    sp_settings settings = *world->settings;
    settings.effects.emitters.count = 0;
    sp_excerpt scene = sp_excerpt_begin(world, &build->arena, origin);
    sp_excerpt_add_suns(&scene);
    add_cameras(world, &scene);
    sp_welded welded;
    sp_stage_call call = {build, &settings, &scene.source, &welded, index, NULL};
    SP_TRY(sp_excerpt_weld(&scene, build, &welded, index));
    SP_TRY(sp_stage_run_plainly(&sp_stage_effects, call));
    SP_TRY(sp_stage_run_plainly(&sp_stage_cluster, call));
    SP_TRY(sp_stage_run_plainly(&sp_stage_bvh, call));
    SP_TRY(sp_stage_run_plainly(&sp_stage_trees, call));
    SP_TRY(sp_stage_run_plainly(&sp_stage_light_groups, call));

    sp_disk_tile_grid *grid = SP_NEW(&build->arena, sp_disk_tile_grid, 1);
    grid->side = world->side;
    SP_PUT(build, index, TILE_GRID, grid, 1);
    sp_tile_list_finish(build, world->spill, &world->entries, index);
    return SP_DONE;
}

sp_result sp_tiling_make_index(sp_tiling *world, sp_model *index)
{
    level top = level_of_tiles(world);
    while (top.count > 1) {
        top = level_above(world, top);
        if (world->settings->lod.enabled)
            SP_TRY(sp_tiling_run(world, "stand-ins", top.count, make_stand_in, top.districts));
    }
    if (world->library.bytes.size > 0)
        (void)add_record(world, &world->library, SP_DISK_TILE_LIBRARY);
    list_tree(world, top.districts);
    SP_TRY(sp_share_meshes(world->build, world->spill, &world->entries));

    /* A world around the artist's origin keeps it, as a single pack would. */
    double origin[3] = {0};
    sp_dbox here = sp_dbox_of_point(origin);
    if (!(sp_dbox_distance(&here, &top.districts->bounds) <= 2 * ORIGIN_HEIGHT_STEP))
        memcpy(origin, top.districts->origin, sizeof origin);
    return compile_index(world, origin, index);
}
