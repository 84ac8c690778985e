/* Decides which tile each node belongs to.
 *
 * A node goes whole to the square of its middle, so it may overhang by half a tile. What moves
 * together, and the levels of one thing, go there as one. A static node that is wider than a tile
 * is cut. A node with no triangles joins the nearest tile. */
#include "tools/common/base/sort.h"
#include "tools/common/base/text.h"
#include "tools/scenec/pipeline/tiles/cut.h"
#include "tools/scenec/pipeline/tiles/proxies.h"
#include "tools/scenec/pipeline/tiles/surroundings.h"
#include "tools/scenec/pipeline/tiles/terrain.h"

#include <stdlib.h>

/* In tiles. A sky surface that is wider than this is a dome around the world, and is not cut. */
#define MAX_CUT_SKY_WIDTH 8

/* Some consecutive nodes that go to one tile. */
typedef struct unit {
    uint32_t first, end;
    double center[3];
    bool has_triangles;
} unit;

typedef SP_LIST(unit) unit_list;

/* ---- Placing ---- */

/* The source with each mesh as a box alone, so that nothing more is read from the spill. */
static sp_source outline_source(sp_tiling *world)
{
    sp_arena *scratch = &world->build->scratch;
    sp_source outline = *world->source;
    outline.meshes.items = SP_NEW(scratch, sp_source_mesh, outline.meshes.count);
    sp_box *boxes = SP_NEW(scratch, sp_box, outline.meshes.count);
    for (size_t i = 0; i < outline.meshes.count; i++) {
        const sp_source_mesh *mesh = &world->source->meshes.items[i];
        size_t corner_count = 3 * (size_t)mesh->triangle_count;
        boxes[i] = mesh->terrain ? *mesh->terrain : sp_box_empty();
        for (size_t k = 0; k < corner_count; k++)
            boxes[i] = sp_box_add_point(boxes[i],
                                        sp_v3_load(mesh->positions + 3 * (size_t)mesh->indices[k]));
        outline.meshes.items[i].terrain = &boxes[i];
        sp_spill_touch(world->spill, corner_count * sizeof(sp_vec3));
    }
    return outline;
}

/* The graph makes a node for each group of levels, in scratch memory, as it does that one's name.
 */
static const sp_source_node *keep_made_node(sp_arena *arena, const sp_source_node *made)
{
    sp_source_node *kept = sp_arena_copy(arena, made, 1, sizeof *made);
    kept->name = sp_arena_string(arena, made->name, strlen(made->name));
    return kept;
}

static void place_nodes(sp_tiling *world, const sp_source *outline, const sp_graph *graph)
{
    sp_arena *arena = &world->build->arena;
    const sp_source_node *sources = world->source->nodes.items;
    size_t source_count = world->source->nodes.count;
    world->node_of_source =
        sp_arena_copy(arena, graph->node_of_source, source_count, sizeof(uint32_t));
    sp_placed_node *placed = SP_EXTEND(arena, world->nodes, graph->node_count);
    for (size_t i = 0; i < source_count; i++)
        if (graph->node_of_source[i] != SP_NONE)
            placed[graph->node_of_source[i]].source = &sources[i];

    for (const sp_graph_node *node = graph->nodes; node < graph->nodes + graph->node_count;
         node++) {
        const sp_source_node *source = placed->source; /* or else the graph made it */
        *placed = (sp_placed_node){.source = source ? source : keep_made_node(arena, node->source),
                                   .world = node->world,
                                   .bounds = sp_dbox_empty(),
                                   .parent = node->parent,
                                   .tile = SP_NONE,
                                   .is_static = !node->movable && node->lod_level == 0,
                                   .is_off = node->off};
        for (int axis = 0; axis < 3; axis++)
            placed->world.m[axis][3] += graph->origin[axis];
        for (uint32_t k = 0; k < node->source->part_count && !node->source->rules.skip; k++) {
            const sp_source_part *part = &node->source->parts[k];
            sp_dbox box = sp_dbox_place(&placed->world, *outline->meshes.items[part->mesh].terrain);
            if (part->flags != 0 && world->source->meshes.items[part->mesh].terrain)
                world->terrain.node = (uint32_t)(node - graph->nodes);
            else if (part->flags != 0)
                sp_dbox_add_box(&placed->bounds, &box);
        }
        placed++;
    }
}

static void place_direction(const sp_matrix *matrix, float direction[3])
{
    sp_transform turn = sp_matrix_round(matrix);
    sp_v3_store(direction, sp_v3_normalize(sp_transform_vector(&turn, sp_v3_load(direction))));
}

static void place_lights(sp_tiling *world)
{
    for (uint32_t i = 0; i < world->source->lights.count; i++) {
        const sp_source_light *source = &world->source->lights.items[i];
        sp_placed_light placed = {*source, SP_NONE, i};
        if (source->record.node != SP_NONE) {
            placed.node = world->node_of_source[source->record.node];
            if (placed.node == SP_NONE || world->nodes.items[placed.node].source->rules.skip)
                continue;
            const sp_matrix *matrix = &world->nodes.items[placed.node].world;
            sp_matrix_apply(matrix, source->position, 1, placed.light.position);
            place_direction(matrix, placed.light.record.direction);
            place_direction(matrix, placed.light.record.right);
            placed.light.record.node = SP_NONE;
        }
        *SP_PUSH(&world->build->arena, world->lights) = placed;
    }
}

/* ---- Units ---- */

static sp_dbox bounds_of_run(const sp_tiling *world, uint32_t first, uint32_t end)
{
    sp_dbox bounds = sp_dbox_empty();
    for (uint32_t i = first; i < end; i++)
        sp_dbox_add_box(&bounds, &world->nodes.items[i].bounds);
    return bounds;
}

static void add_unit(sp_tiling *world, uint32_t first, uint32_t end, unit_list *units)
{
    sp_dbox bounds = bounds_of_run(world, first, end);
    unit *added = SP_PUSH(&world->build->scratch, *units);
    *added = (unit){first, end, .has_triangles = !sp_dbox_is_empty(&bounds)};
    for (int axis = 0; axis < 3; axis++)
        added->center[axis] = world->nodes.items[first].world.m[axis][3];
    if (added->has_triangles)
        sp_dbox_center(&bounds, added->center);
}

/* A mere group of things that move, such as all the crates of a town, is shared out. */
static bool holds_together(const sp_tiling *world, const sp_graph_node *node, uint32_t index)
{
    const sp_node_rules *rules = &node->source->rules;
    if (node->is_lod_group || rules->door || rules->is_switch ||
        rules->billboard != SP_BILLBOARD_OFF)
        return true;
    if (!node->movable)
        return false;
    sp_dbox bounds = bounds_of_run(world, index, node->end);
    return node->source->part_count > 0 || !(sp_dbox_width(&bounds) > world->side);
}

static bool should_be_cut(const sp_tiling *world, const sp_placed_node *node)
{
    double width = sp_dbox_width(&node->bounds);
    uint32_t flags = 0;
    for (uint32_t i = 0; i < node->source->part_count; i++)
        flags |= node->source->parts[i].flags;
    bool is_dome = node->source->part_count == 1 && (flags & SP_DISK_TRAIT_SKY) &&
                   width > MAX_CUT_SKY_WIDTH * world->side;
    return width > world->side && !is_dome && !node->source->rules.convex &&
           !(flags & SP_DISK_TRAIT_TRIGGER);
}

static sp_result find_units(sp_tiling *world, const sp_graph *graph, unit_list *units)
{
    for (uint32_t i = 0, end; i < graph->node_count; i = end) {
        bool whole = holds_together(world, &graph->nodes[i], i);
        end = whole ? graph->nodes[i].end : i + 1;
        if (!whole && should_be_cut(world, &world->nodes.items[i]))
            SP_TRY(sp_cut_into_squares(world, i));
        else if (i != world->terrain.node)
            add_unit(world, i, end, units);
    }
    for (uint32_t i = graph->node_count; i < world->nodes.count; i++)
        add_unit(world, i, i + 1, units);
    return SP_DONE;
}

/* ---- Tiles ---- */

static int compare_squares(const void *left, const void *right)
{
    return SP_COMPARE(sp_square_key(*(const sp_square *)left),
                      sp_square_key(*(const sp_square *)right));
}

static int compare_tile_keys(const void *key, const void *tile)
{
    return SP_COMPARE(*(const uint64_t *)key, ((const sp_tiling_tile *)tile)->key);
}

static sp_result list_tiles(sp_tiling *world, const unit_list *units)
{
    sp_arena *scratch = &world->build->scratch;
    sp_squares squares = {0};
    if (!sp_tiling_terrain_squares(world, scratch, &squares))
        return sp_fail_tile_count(world, ", for the terrain alone");
    for (size_t i = 0; i < units->count; i++)
        if (units->items[i].has_triangles)
            *SP_PUSH(scratch, squares) = sp_square_at(world->side, units->items[i].center);
    if (squares.count == 0)
        *SP_PUSH(scratch, squares) = (sp_square){0, 0};
    sp_sort(squares.items, squares.count, sizeof *squares.items, compare_squares);
    for (size_t i = 0; i < squares.count; i++) {
        if (i > 0 && compare_squares(&squares.items[i - 1], &squares.items[i]) == 0)
            continue;
        if (world->tiles.count == SP_MAX_TILES)
            return sp_fail_tile_count(world, "");
        sp_tiling_tile *tile = SP_PUSH(&world->build->arena, world->tiles);
        *tile = (sp_tiling_tile){.square = squares.items[i],
                                 .key = sp_square_key(squares.items[i]),
                                 .terrain = sp_tiling_terrain_window(world, squares.items[i])};
        tile->bounds = sp_tiling_terrain_bounds(world, &tile->terrain);
    }
    return SP_DONE;
}

static uint32_t nearest_tile(const sp_tiling *world, const double point[3])
{
    sp_square square = sp_square_at(world->side, point);
    uint64_t key = sp_square_key(square);
    const sp_tiling_tile *tiles = world->tiles.items;
    const sp_tiling_tile *own =
        bsearch(&key, tiles, world->tiles.count, sizeof *tiles, compare_tile_keys);
    if (own)
        return (uint32_t)(own - tiles);
    uint32_t nearest = 0;
    double least = INFINITY;
    for (uint32_t i = 0; i < world->tiles.count; i++) {
        double across = (double)tiles[i].square.column - square.column;
        double down = (double)tiles[i].square.row - square.row;
        if (across * across + down * down < least) {
            least = across * across + down * down;
            nearest = i;
        }
    }
    return nearest;
}

static void fill_tiles(sp_tiling *world, const unit_list *units)
{
    sp_build *build = world->build;
    for (const unit *each = units->items; each && each < units->items + units->count; each++) {
        uint32_t number = nearest_tile(world, each->center);
        sp_tiling_tile *tile = &world->tiles.items[number];
        for (uint32_t i = each->first; i < each->end; i++) {
            world->nodes.items[i].tile = number;
            *SP_PUSH(&build->arena, tile->nodes) = i;
            sp_dbox_add_box(&tile->bounds, &world->nodes.items[i].bounds);
        }
    }
    sp_box_items items = {0};
    for (uint32_t i = 0; i < world->tiles.count; i++)
        if (!sp_dbox_is_empty(&world->tiles.items[i].bounds))
            *SP_PUSH(&build->scratch, items) = (sp_box_item){
                sp_dbox_about(&world->tiles.items[i].bounds, (const double[3]){0}, 0), i};
    world->tile_tree = sp_box_tree_make(&build->arena, items.items, items.count);
}

static sp_result place_emitters(sp_tiling *world)
{
    sp_build *build = world->build;
    const char **names = SP_NEW(&build->scratch, const char *, world->nodes.count);
    sp_string_map known = {0};
    size_t count = world->settings->effects.emitters.count;
    for (size_t i = 0; count > 0 && i < world->nodes.count; i++) {
        names[i] = world->nodes.items[i].source->name ? world->nodes.items[i].source->name : "";
        sp_string_map_set(&build->scratch, &known, names[i], 0);
    }
    world->emitter_tiles = SP_NEW(&build->arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        const sp_emitter_settings *emitter = &world->settings->effects.emitters.items[i];
        if (!emitter->node)
            world->emitter_tiles[i] = nearest_tile(world, emitter->position);
        else if (sp_string_map_get(&known, emitter->node) == SP_NONE)
            return sp_fail(build, SP_BAD_USAGE, "unknown-node",
                           "effects.emitters[%zu] is on '%s', but no node has that name; %s", i,
                           emitter->node,
                           sp_text_remedy(&build->scratch, emitter->node, names, world->nodes.count,
                                          "scenec --explain '*' lists them"));
    }
    return SP_DONE;
}

static sp_result make_catalog(sp_tiling *world)
{
    sp_source outline = outline_source(world);
    sp_graph graph;
    SP_TRY(sp_graph_build(world->build, &outline, &graph));
    world->terrain.node = SP_NONE;
    place_nodes(world, &outline, &graph);
    place_lights(world);
    SP_TRY(sp_tiling_terrain_load(world));
    unit_list units = {0};
    SP_TRY(find_units(world, &graph, &units));
    SP_TRY(list_tiles(world, &units));
    fill_tiles(world, &units);
    sp_tiling_find_shared(world);
    sp_surroundings_prepare(world);
    SP_TRY(sp_proxies_make(world));
    return place_emitters(world);
}

sp_result sp_tiling_make_catalog(sp_tiling *world)
{
    sp_arena_mark mark = sp_arena_save(&world->build->scratch);
    sp_result result = make_catalog(world);
    sp_arena_rewind(&world->build->scratch, mark);
    sp_spill_page_out(world->spill);
    return result;
}
