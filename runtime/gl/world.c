/* Makes a world's renderer, and keeps track of which placements are levels and which are props. */
#include "runtime/gl/world.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

/* Metres, from corner to corner. A pack this large that has lights but no baked light may be
 * another area, and not a prop. */
#define MIN_LEVEL_SIZE 6.0f
/* Metres. A prop is drawn in its host's space, where floats further out lose millimetres. */
#define MAX_HOST_DISTANCE 8000.0f

sp_status sp_gl_world_create(sp_gl_renderer *renderer, const sp_world *world, sp_gl_world **made)
{
    if (!made)
        return SP_ERR_ARGUMENT;
    *made = NULL;
    if (!renderer || !world)
        return SP_ERR_ARGUMENT;
    *made = sp_gl_allocate(renderer, 1, sizeof **made);
    if (!*made)
        return SP_ERR_GRAPHICS;
    **made = (sp_gl_world){.renderer = renderer, .world = world, .sky = SP_NONE};
    return SP_OK;
}

void sp_gl_world_destroy(sp_gl_world *world)
{
    if (!world)
        return;
    for (sp_gl_scene *scene = world->renderer->newest_scene; scene; scene = scene->older)
        scene->guests = (sp_gl_guests){0};
    for (uint32_t i = 0; i < world->placed_count; i++)
        sp_gl_forget_prop_light(&world->placed[i]);
    for (uint32_t i = 0; i < world->made_part_count; i++)
        sp_gl_prepared_free(&world->renderer->gl, &world->parts[i].prepared);
    void *const arrays[] = {world->placed,      world->scratch,        world->list.batches,
                            world->list.ranges, world->list.instances, world->shares,
                            world->parts,       world->runs,           world->lamps,
                            world->movers,      world->neighbours};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        free(arrays[i]);
    free(world);
}

sp_view sp_gl_transform_view(const sp_transform *transform, sp_view view)
{
    sp_vec3 forward = sp_transform_vector(transform, view.forward);
    float scale = sp_v3_length(forward);
    float edge_scale = view.orthographic ? scale : 1;
    bool mirrors = sp_transform_determinant(transform) < 0;
    sp_view moved = view;
    moved.eye = sp_transform_point(transform, view.eye);
    moved.forward = sp_v3_scale(forward, 1 / scale);
    moved.up = sp_v3_normalize(sp_transform_vector(transform, view.up));
    moved.left = (mirrors ? -view.right : view.left) * edge_scale;
    moved.right = (mirrors ? -view.left : view.right) * edge_scale;
    moved.bottom *= edge_scale;
    moved.top *= edge_scale;
    moved.near_distance *= scale;
    moved.far_distance *= scale;
    return moved;
}

/* ---- Placements ---- */

/* A pack's bytes tell it from another, whichever sp_pack they were opened in. */
static const void *bytes_of(const sp_pack *pack)
{
    sp_section first;
    return sp_section_get(pack, 0, &first) == SP_OK ? first.data : pack;
}

static sp_gl_scene *find_scene(const sp_gl_renderer *renderer, const sp_pack *pack)
{
    const void *bytes = bytes_of(pack);
    sp_gl_scene *scene = renderer->newest_scene;
    while (scene && bytes_of(scene->pack) != bytes)
        scene = scene->older;
    return scene;
}

static sp_status note_placement(sp_gl_world *world, sp_placement_id id, sp_gl_placed *placed)
{
    sp_placement placement;
    sp_pose pose;
    sp_world_get(world->world, id, &placement);
    sp_world_get_pose(world->world, id, SP_WHOLE_PACK, &pose);
    bool is_same = placed->id.generation == id.generation && placed->pack == placement.pack;
    if (!is_same || world->scene_changes != world->renderer->scene_changes) {
        sp_gl_scene *scene = placement.pack ? find_scene(world->renderer, placement.pack) : NULL;
        is_same = is_same && scene && scene->serial <= world->scene_changes;
        placed->scene = scene;
    }
    if (!is_same)
        sp_gl_forget_prop_light(placed);
    if (!placed->scene) {
        placed->id = (sp_placement_id){0};
        return placement.pack && placement.traits & SP_TRAIT_DRAW ? SP_ERR_MISSING : SP_OK;
    }
    if (!is_same || !sp_v3_equal(pose.bounds.low, placed->bounds.low) ||
        !sp_v3_equal(pose.bounds.high, placed->bounds.high))
        placed->host = SP_NONE;
    placed->id = id;
    placed->world = world->world;
    placed->pack = placement.pack;
    placed->state = placement.state;
    placed->traits = placement.traits;
    placed->is_whole = placement.node == SP_WHOLE_PACK;
    placed->to_world = pose.world;
    placed->bounds = pose.bounds;
    placed->part = SP_NONE;
    placed->scene->placement_count += placed->is_whole;
    return SP_OK;
}

static sp_status note_placements(sp_gl_world *world)
{
    for (sp_gl_scene *scene = world->renderer->newest_scene; scene; scene = scene->older) {
        scene->placement_count = 0;
        scene->guests = (sp_gl_guests){0};
    }
    sp_status first_failure = SP_OK;
    uint32_t end = 0;
    for (sp_placement_id id = {0}; sp_world_next(world->world, &id); end = id.index + 1) {
        if (!SP_GL_RESERVE(world->renderer, world->placed, world->placed_capacity, id.index + 1))
            return SP_ERR_GRAPHICS;
        for (; world->placed_count <= id.index; world->placed_count++)
            world->placed[world->placed_count] = (sp_gl_placed){0};
        for (; end < id.index; end++)
            world->placed[end].id = (sp_placement_id){0};
        sp_status status = note_placement(world, id, &world->placed[id.index]);
        first_failure = first_failure == SP_OK ? status : first_failure;
    }
    for (; end < world->placed_count; end++)
        world->placed[end].id = (sp_placement_id){0};
    world->scene_changes = world->renderer->scene_changes;
    return first_failure;
}

/* A scene has one lighting, so it follows doors and moved lamps only while it is placed once. */
static sp_status relight_scenes(const sp_gl_world *world)
{
    sp_status status = SP_OK;
    for (uint32_t i = 0; i < world->placed_count && status == SP_OK; i++) {
        const sp_gl_placed *placed = &world->placed[i];
        if (placed->id.generation && (placed->is_whole || placed->scene->placement_count == 0))
            status = sp_gl_relight(placed->scene,
                                   placed->scene->placement_count == 1 ? placed->state : NULL);
    }
    return status;
}

/* ---- Levels and hosts ---- */

static float size_of(const sp_gl_placed *placed)
{
    return sp_v3_length(sp_box_extent(placed->bounds));
}

static bool is_level(const sp_gl_placed *placed, float largest_baked)
{
    const sp_gl_scene *scene = placed->scene;
    if (!placed->is_whole)
        return false;
    if (scene->terrain.vertex_array || sp_world_is_level(placed->world, placed->id) ||
        sp_tile_count(placed->pack) > 0)
        return true;
    if (scene->placement_count > 1 || !(placed->traits & SP_TRAIT_LIGHTMAP))
        return false;
    bool has_light = scene->sky.source.side > 0 || scene->info.light_count > 0;
    return scene->lighting.baked ||
           (has_light && size_of(placed) >= sp_max(MIN_LEVEL_SIZE, largest_baked));
}

/* Such as an unlit tile, far from the index that would be its host. */
static bool is_out_of_reach(const sp_gl_world *world, const sp_gl_placed *placed)
{
    if (world->sky == SP_NONE || !placed->is_whole || placed->scene->placement_count > 1 ||
        !(placed->traits & SP_TRAIT_COLLIDE))
        return false;
    const sp_transform *to_host = &world->placed[world->sky].to_pack;
    return sp_v3_length(sp_transform_point(to_host, sp_box_center(placed->bounds))) >
           MAX_HOST_DISTANCE;
}

/* FNV-1a. */
static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001B3u;
    return hash;
}

/* Returns a hash of the levels and where they are. `fallback` lights what no other level does. */
static uint64_t find_levels(sp_gl_world *world, uint32_t fallback, float largest_baked)
{
    uint64_t hash = 0xCBF29CE484222325u;
    bool has_sky = false;
    world->sky = SP_NONE;
    world->level_count = 0;
    for (uint32_t i = 0; i < world->placed_count; i++) {
        sp_gl_placed *placed = &world->placed[i];
        placed->is_level =
            placed->id.generation && (i == fallback || is_level(placed, largest_baked) ||
                                      (largest_baked == 0 && is_out_of_reach(world, placed)));
        if (!placed->is_level)
            continue;
        world->level_count++;
        sp_transform_invert(&placed->to_world, &placed->to_pack);
        hash = hash_bytes(hash, &placed->id, sizeof placed->id);
        hash = hash_bytes(hash, &placed->bounds, sizeof placed->bounds);
        bool own_sky = placed->scene->sky.source.side > 0;
        /* A prop that was baked under a sky of its own must not bring that into a closed level. */
        bool may_give_sky = size_of(placed) >= MIN_LEVEL_SIZE || sp_tile_count(placed->pack) > 0;
        if (world->sky == SP_NONE || (!has_sky && own_sky && may_give_sky)) {
            world->sky = i;
            has_sky = own_sky;
        }
    }
    return hash;
}

/* The world's own source of light, unless that is far off and an unbaked level holds the point. */
static uint32_t find_host(const sp_gl_world *world, sp_vec3 point)
{
    sp_placement_id source = sp_world_level_at(world->world, point);
    const sp_gl_placed *lender = &world->placed[source.index];
    uint32_t host = lender->is_level ? source.index : world->sky;
    if (lender->is_level && sp_box_holds(lender->bounds, point) &&
        sp_world_is_level(world->world, source))
        return host;
    float smallest = INFINITY;
    for (uint32_t i = 0, left = world->level_count; left > 0; i++) {
        const sp_gl_placed *level = &world->placed[i];
        left -= level->is_level;
        if (level->is_level && sp_box_holds(level->bounds, point) &&
            size_of(level) >= MIN_LEVEL_SIZE && size_of(level) < smallest) {
            smallest = size_of(level);
            host = i;
        }
    }
    return host;
}

sp_status sp_gl_world_take_stock(sp_gl_world *world)
{
    sp_status status = note_placements(world);
    if (status == SP_OK)
        status = relight_scenes(world);
    if (status != SP_OK)
        return status;
    uint32_t first = SP_NONE;
    float largest_baked = 0;
    for (uint32_t i = world->placed_count; i-- > 0;) {
        const sp_gl_placed *placed = &world->placed[i];
        first = placed->id.generation ? i : first;
        if (sp_world_is_level(world->world, placed->id))
            largest_baked = sp_max(largest_baked, size_of(placed));
    }
    uint64_t hash = find_levels(world, largest_baked > 0 ? SP_NONE : first, largest_baked);
    for (uint32_t i = 0; i < world->placed_count; i++) {
        sp_gl_placed *placed = &world->placed[i];
        if (placed->is_level)
            placed->host = i;
        else if (placed->id.generation && (placed->host == SP_NONE || hash != world->levels_hash))
            placed->host = find_host(world, sp_box_center(placed->bounds));
    }
    world->levels_hash = hash;
    return sp_gl_list_neighbours(world);
}
