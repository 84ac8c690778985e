/* Copies nodes out of the world's source, renumbering what they refer to. Meshes are not copied:
 * the excerpt points at their streams in the spill. */
#include "tools/scenec/pipeline/tiles/excerpt.h"

#include "tools/scenec/pipeline/tiles/proxies.h"
#include "tools/scenec/pipeline/tiles/terrain.h"

/* In metres. A child of a node that is further than this from the origin becomes a root, since the
 * two transforms would cancel in floats when the game moves it. */
#define MAX_PARENT_DISTANCE 4096.0

sp_excerpt sp_excerpt_begin(const sp_tiling *world, sp_arena *arena, const double origin[3])
{
    sp_excerpt excerpt = {.world = world, .arena = arena, .terrain_material = SP_NONE};
    memcpy(excerpt.origin, origin, sizeof excerpt.origin);
    excerpt.source.light_groups = world->source->light_groups;
    return excerpt;
}

/* True if the world's `index` of that kind is new here, in which case its number is `count`. */
static bool number_anew(sp_excerpt *excerpt, char kind, uint32_t index, size_t count,
                        uint32_t *number)
{
    char key[16];
    snprintf(key, sizeof key, "%c%x", kind, (unsigned)index);
    *number = sp_string_map_get(&excerpt->numbers, key);
    if (*number != SP_NONE)
        return false;
    *number = (uint32_t)count;
    sp_string_map_set(excerpt->arena, &excerpt->numbers,
                      sp_arena_string(excerpt->arena, key, strlen(key)), *number);
    return true;
}

uint32_t sp_excerpt_texture(sp_excerpt *excerpt, uint32_t texture)
{
    uint32_t number = SP_NONE;
    if (texture != SP_NONE &&
        number_anew(excerpt, 't', texture, excerpt->textures.count, &number)) {
        *SP_PUSH(excerpt->arena, excerpt->textures) = texture;
        *SP_PUSH(excerpt->arena, excerpt->source.textures) =
            excerpt->world->textures[texture].preview;
    }
    return number;
}

uint32_t sp_excerpt_material(sp_excerpt *excerpt, uint32_t material)
{
    uint32_t number;
    if (number_anew(excerpt, 'a', material, excerpt->source.materials.count, &number)) {
        sp_source_material copy = excerpt->world->source->materials.items[material];
        for (uint32_t i = 0; i < SP_DISK_MAP_COUNT; i++)
            copy.record.maps[i].texture = sp_excerpt_texture(excerpt, copy.record.maps[i].texture);
        *SP_PUSH(excerpt->arena, excerpt->source.materials) = copy;
    }
    return number;
}

static uint32_t take_mesh(sp_excerpt *excerpt, uint32_t mesh)
{
    uint32_t number;
    if (number_anew(excerpt, 'm', mesh, excerpt->source.meshes.count, &number)) {
        sp_source_mesh copy = excerpt->world->source->meshes.items[mesh];
        copy.material = sp_excerpt_material(excerpt, copy.material);
        *SP_PUSH(excerpt->arena, excerpt->source.meshes) = copy;
    }
    return number;
}

/* `tolerance` is in the units of the node's meshes. */
static void take_parts(sp_excerpt *excerpt, const sp_source_node *from, double tolerance,
                       sp_source_node *to)
{
    to->parts = SP_NEW(excerpt->arena, sp_source_part, from->part_count);
    to->part_count = 0;
    for (uint32_t i = 0; i < from->part_count && !from->rules.skip; i++) {
        if (from->parts[i].flags == 0)
            continue;
        to->parts[to->part_count] = from->parts[i];
        to->parts[to->part_count++].mesh =
            take_mesh(excerpt, sp_proxy_within(excerpt->world, from->parts[i].mesh, tolerance));
    }
}

static sp_matrix about_origin(const sp_excerpt *excerpt, sp_matrix matrix)
{
    for (int axis = 0; axis < 3; axis++)
        matrix.m[axis][3] -= excerpt->origin[axis];
    return matrix;
}

void sp_excerpt_add_triangles(sp_excerpt *excerpt, uint32_t node, double tolerance)
{
    const sp_placed_node *placed = &excerpt->world->nodes.items[node];
    sp_source_node added = {
        .name = "", .parent = SP_NONE, .local = about_origin(excerpt, placed->world)};
    sp_transform transform = sp_matrix_round(&added.local);
    float scale = FLT_MIN;
    for (int axis = 0; axis < 3; axis++)
        scale = sp_max(scale, sp_v3_length(sp_transform_column(&transform, axis)));
    take_parts(excerpt, placed->source, tolerance / scale, &added);
    *SP_PUSH(excerpt->arena, excerpt->source.nodes) = added;
}

void sp_excerpt_add_mesh(sp_excerpt *excerpt, const sp_source_mesh *mesh, uint32_t flags)
{
    sp_source_part *part = SP_NEW(excerpt->arena, sp_source_part, 1);
    *part = sp_source_default_part((uint32_t)excerpt->source.meshes.count);
    part->flags = flags;
    *SP_PUSH(excerpt->arena, excerpt->source.meshes) = *mesh;
    *SP_PUSH(excerpt->arena, excerpt->source.nodes) =
        (sp_source_node){.name = "",
                         .parent = SP_NONE,
                         .local = sp_matrix_identity(),
                         .parts = part,
                         .part_count = 1};
}

void sp_excerpt_add_light(sp_excerpt *excerpt, const sp_placed_light *light)
{
    sp_source_light *added = SP_PUSH(excerpt->arena, excerpt->source.lights);
    *added = light->light;
    for (int axis = 0; axis < 3; axis++)
        added->position[axis] = added->record.type == SP_DISK_LIGHT_SUN
                                    ? 0
                                    : added->position[axis] - excerpt->origin[axis];
}

void sp_excerpt_add_suns(sp_excerpt *excerpt)
{
    const sp_tiling *world = excerpt->world;
    for (size_t i = 0; i < world->lights.count; i++)
        if (world->lights.items[i].light.record.type == SP_DISK_LIGHT_SUN)
            sp_excerpt_add_light(excerpt, &world->lights.items[i]);
}

/* ---- A tile ---- */

/* The node's parent within the excerpt, as a placed node. */
static uint32_t kept_parent(const sp_excerpt *excerpt, uint32_t tile, uint32_t node)
{
    const sp_placed_node *nodes = excerpt->world->nodes.items;
    uint32_t parent = nodes[node].parent;
    if (parent == SP_NONE || (nodes[parent].tile == tile && !nodes[parent].is_static))
        return parent;
    sp_matrix place = about_origin(excerpt, nodes[parent].world);
    return fmax(fabs(place.m[0][3]), fabs(place.m[2][3])) > MAX_PARENT_DISTANCE ? SP_NONE : parent;
}

static void take_nodes(sp_excerpt *excerpt, const sp_tiling_tile *tile)
{
    const sp_tiling *world = excerpt->world;
    uint32_t number = (uint32_t)(tile - world->tiles.items);
    for (size_t i = 0; i < tile->nodes.count; i++) {
        uint32_t node = tile->nodes.items[i];
        do {
            *SP_PUSH(excerpt->arena, excerpt->nodes) = node;
            node = kept_parent(excerpt, number, node);
        } while (node != SP_NONE && world->nodes.items[node].tile != number);
    }
    sp_indices_sort(&excerpt->nodes);

    for (size_t i = 0; i < excerpt->nodes.count; i++) {
        const sp_placed_node *placed = &world->nodes.items[excerpt->nodes.items[i]];
        sp_source_node node = *placed->source;
        node.parent =
            sp_indices_find(&excerpt->nodes, kept_parent(excerpt, number, excerpt->nodes.items[i]));
        if (node.parent == SP_NONE)
            node.local = about_origin(excerpt, placed->world);
        node.part_count = 0;
        if (placed->tile == number) {
            take_parts(excerpt, placed->source, 0, &node);
            node.rules.is_shared = sp_tiling_is_shared(world, placed->source);
        }
        *SP_PUSH(excerpt->arena, excerpt->source.nodes) = node;
    }
}

static void take_terrain(sp_excerpt *excerpt, const sp_terrain_window *window)
{
    const sp_tiling *world = excerpt->world;
    sp_source_node node = *world->nodes.items[world->terrain.node].source;
    take_parts(excerpt, world->nodes.items[world->terrain.node].source, 0, &node);
    node.local = sp_matrix_identity();
    sp_source_mesh *mesh = &excerpt->source.meshes.items[node.parts[0].mesh];
    sp_dbox bounds = sp_tiling_terrain_bounds(world, window);
    sp_box box = sp_dbox_about(&bounds, excerpt->origin, 0);
    mesh->terrain = sp_arena_copy(excerpt->arena, &box, 1, sizeof box);
    excerpt->terrain_material = mesh->material;
    sp_tiling_terrain_crop_maps(world, window,
                                &excerpt->source.materials.items[mesh->material].record);
    *SP_PUSH(excerpt->arena, excerpt->source.nodes) = node;
}

/* The excerpt's index for a node of the source, if it belongs to that tile. */
static uint32_t own_node(const sp_excerpt *excerpt, const sp_tiling_tile *tile,
                         uint32_t source_node)
{
    uint32_t placed =
        source_node == SP_NONE ? SP_NONE : excerpt->world->node_of_source[source_node];
    return placed != SP_NONE &&
                   excerpt->world->nodes.items[placed].tile == tile - excerpt->world->tiles.items
               ? sp_indices_find(&excerpt->nodes, placed)
               : SP_NONE;
}

sp_excerpt sp_excerpt_of_tile(const sp_tiling *world, sp_arena *arena, const sp_tiling_tile *tile)
{
    double origin[3];
    sp_square_origin(world->side, tile->square, origin);
    sp_excerpt excerpt = sp_excerpt_begin(world, arena, origin);
    take_nodes(&excerpt, tile);
    if (sp_terrain_window_is_used(&tile->terrain))
        take_terrain(&excerpt, &tile->terrain);
    for (size_t i = 0; i < world->source->lights.count; i++) {
        sp_source_light light = world->source->lights.items[i];
        light.record.node = own_node(&excerpt, tile, light.record.node);
        if (light.record.node != SP_NONE)
            *SP_PUSH(arena, excerpt.source.lights) = light;
    }
    for (size_t i = 0; i < world->source->cameras.count; i++) {
        sp_source_camera camera = world->source->cameras.items[i];
        camera.record.node = own_node(&excerpt, tile, camera.record.node);
        if (camera.record.node != SP_NONE)
            *SP_PUSH(arena, excerpt.source.cameras) = camera;
    }
    return excerpt;
}

/* ---- As a model ---- */

sp_result sp_excerpt_weld(sp_excerpt *excerpt, sp_build *build, sp_welded *welded, sp_model *model)
{
    const sp_tiling *world = excerpt->world;
    *model = (sp_model){0};
    for (size_t i = 0; i < world->common.sections.count; i++)
        sp_model_put_section(build, model, &world->common.sections.items[i]);
    sp_stage_call call = {build, world->settings, &excerpt->source, welded, model, NULL};
    SP_TRY(sp_stage_run_plainly(&sp_stage_weld, call));
    for (int axis = 0; axis < 3; axis++)
        model->origin[axis] += excerpt->origin[axis];
    return SP_DONE;
}

void sp_drop_sky(sp_build *build, sp_model *model)
{
    SP_PUT(build, model, SKY, NULL, 0);
    SP_PUT(build, model, SKY_TEXELS, NULL, 0);
    SP_PUT(build, model, SKY_LAYERS, NULL, 0);
    SP_PUT(build, model, SKY_LAYER_TEXELS, NULL, 0);
}
