/* Loads and reloads packs, works their doors, and asks questions of all of them at once. */
#include "tools/sceneview/pack_set.h"

#include "runtime/core/base/vec.h"
#include "tools/common/model/model.h"

sp_result sp_world_fail(const sp_world *world, const sp_world_pack *pack, sp_status status)
{
    if (status == SP_ERR_GRAPHICS)
        return sp_fail_on(world->build, pack->path, SP_BAD_INPUT, "graphics", "cannot be drawn: %s",
                          sp_gl_renderer_problem(world->renderer));
    return sp_fail_pack(world->build, pack->path, status);
}

static sp_status read_whole(sp_world_pack *pack)
{
    sp_bytes bytes;
    if (sp_os_read(&pack->arena, pack->path, &bytes))
        return SP_ERR_IO;
    return sp_pack_open(pack->pack, bytes.data, bytes.size);
}

static sp_status load(sp_world_pack *pack, bool watched)
{
    pack->file = sp_os_file_facts(pack->path);
    pack->pack = SP_NEW(&pack->arena, sp_pack, 1);
    sp_status status = watched ? read_whole(pack) : sp_pack_map(pack->pack, pack->path);
    if (status == SP_OK)
        status = sp_pack_get_info(pack->pack, &pack->info);
    if (status != SP_OK)
        return status;

    for (uint32_t i = 0; i < pack->info.node_count; i++) {
        sp_node node;
        if (sp_node_get(pack->pack, i, &node) == SP_OK && node.flags & SP_NODE_DOOR)
            *SP_PUSH(&pack->arena, pack->doors) = i;
    }
    size_t size = sp_state_size(pack->pack);
    return sp_state_init(pack->pack, sp_arena_alloc(&pack->arena, size, 1), size, &pack->state);
}

static void unload(sp_world_pack *pack)
{
    sp_gl_scene_destroy(pack->scene);
    if (pack->pack)
        sp_pack_unmap(pack->pack);
    sp_arena_free(&pack->arena);
}

/* A box of the pack's, where the viewer has it. */
static sp_box placed(const sp_world_pack *pack, sp_box box)
{
    return (sp_box){sp_v3_add(box.low, pack->offset), sp_v3_add(box.high, pack->offset)};
}

static void arrange(sp_world *world)
{
    world->bounds = sp_box_empty();
    for (sp_world_pack *pack = world->packs; pack < world->packs + world->pack_count; pack++) {
        const double *origin = pack->info.origin;
        pack->offset =
            sp_v3((float)(origin[0] - world->origin[0]), (float)(origin[1] - world->origin[1]),
                  (float)(origin[2] - world->origin[2]));
        sp_box box = placed(pack, pack->info.bounds);
        if (!sp_box_is_empty(pack->info.bounds) && sp_v3_finite(sp_box_extent(box)))
            world->bounds = sp_box_union(world->bounds, box);
    }
    if (sp_box_is_empty(world->bounds) || sp_v3_length(sp_box_extent(world->bounds)) == 0)
        world->bounds = (sp_box){sp_v3_splat(-1), sp_v3_splat(1)};
}

sp_result sp_world_open(sp_build *build, sp_names paths, bool watched, sp_world *world)
{
    *world = (sp_world){.build = build,
                        .packs = SP_NEW(&build->arena, sp_world_pack, paths.count),
                        .pack_count = paths.count};
    for (size_t i = 0; i < paths.count; i++) {
        sp_world_pack *pack = &world->packs[i];
        pack->path = paths.items[i];
        pack->arena.policy = build->arena.policy;
        sp_status status = load(pack, watched);
        if (status != SP_OK)
            return sp_world_fail(world, pack, status);
    }
    memcpy(world->origin, world->packs[0].info.origin, sizeof world->origin);
    arrange(world);
    return SP_DONE;
}

sp_result sp_world_upload(sp_world *world, sp_gl_renderer *renderer)
{
    world->renderer = renderer;
    for (sp_world_pack *pack = world->packs; pack < world->packs + world->pack_count; pack++) {
        sp_status status = sp_gl_scene_create(renderer, pack->pack, &pack->scene);
        if (status != SP_OK)
            return sp_world_fail(world, pack, status);
    }
    return SP_DONE;
}

void sp_world_close(sp_world *world)
{
    for (size_t i = 0; i < world->pack_count; i++)
        unload(&world->packs[i]);
    world->pack_count = 0;
}

bool sp_world_pack_changed(const sp_world_pack *pack)
{
    sp_file_facts now = sp_os_file_facts(pack->path);
    return now.kind == SP_FILE_REGULAR &&
           (now.changed != pack->file.changed || now.size != pack->file.size);
}

sp_result sp_world_reload(sp_world *world, sp_world_pack *pack)
{
    sp_world_pack fresh = {.path = pack->path, .arena.policy = pack->arena.policy};
    sp_status status = load(&fresh, true);
    if (status == SP_OK && world->renderer)
        status = sp_gl_scene_create(world->renderer, fresh.pack, &fresh.scene);
    if (status != SP_OK) {
        pack->file = fresh.file;
        unload(&fresh);
        return sp_world_fail(world, pack, status);
    }
    unload(pack);
    *pack = fresh;
    arrange(world);
    return SP_DONE;
}

void sp_world_set_door(sp_world_pack *pack, uint32_t node, bool open)
{
    if (sp_world_door_is_open(pack, node) == open)
        return;
    sp_state_set_door(pack->pack, pack->state, node, open);
    sp_state_set_enabled(pack->pack, pack->state, node, !open);
    sp_state_update(pack->pack, pack->state);
}

bool sp_world_door_is_open(const sp_world_pack *pack, uint32_t node)
{
    sp_pose pose;
    return sp_state_get_pose(pack->pack, pack->state, node, &pose) == SP_OK &&
           pose.flags & SP_POSE_OPEN;
}

const char *sp_world_node_name(const sp_world_pack *pack, uint32_t node)
{
    sp_node found;
    return sp_node_get(pack->pack, node, &found) == SP_OK ? found.name : "";
}

bool sp_world_is_animated(const sp_world *world)
{
    for (size_t i = 0; i < world->pack_count; i++) {
        sp_atmosphere atmosphere;
        sp_atmosphere_get(world->packs[i].pack, &atmosphere);
        if (atmosphere.sky_rotation != 0 || sp_emitter_count(world->packs[i].pack) > 0)
            return true;
    }
    return false;
}

bool sp_world_has_progressive(const sp_world *world)
{
    for (size_t i = 0; i < world->pack_count; i++)
        for (uint32_t chunk = 0; chunk < world->packs[i].info.chunk_count; chunk++)
            if (sp_progressive_size(world->packs[i].pack, chunk) > 0)
                return true;
    return false;
}

void sp_world_scrub(sp_world_pack *pack, double share)
{
    bool first_time = !pack->progressive;
    if (first_time)
        pack->progressive = SP_NEW(&pack->arena, sp_progressive *, pack->info.chunk_count + 1);
    for (uint32_t chunk = 0; chunk < pack->info.chunk_count; chunk++) {
        sp_progressive **mesh = &pack->progressive[chunk];
        size_t size = first_time ? sp_progressive_size(pack->pack, chunk) : 0;
        if (size > 0)
            sp_progressive_init(pack->pack, chunk, sp_arena_alloc(&pack->arena, size, 1), size,
                                mesh);
        sp_progressive_info info;
        if (*mesh && sp_progressive_get_info(*mesh, &info) == SP_OK)
            sp_progressive_set_triangles(*mesh, (uint32_t)(share * info.max_triangles));
    }
}

static sp_query_options query_for(const sp_world_pack *pack, uint32_t traits, uint32_t flags)
{
    sp_query_options options = sp_query_defaults();
    options.state = pack->state;
    options.traits = traits;
    options.flags = flags;
    return options;
}

sp_world_hit sp_world_cast(const sp_world *world, sp_ray ray, uint32_t traits, uint32_t flags)
{
    sp_world_hit nearest = {0};
    for (sp_world_pack *pack = world->packs; pack < world->packs + world->pack_count; pack++) {
        sp_query_options options = query_for(pack, traits, flags);
        sp_ray local = ray;
        local.origin = sp_v3_sub(ray.origin, pack->offset);
        sp_hit hit;
        if (sp_raycast(pack->pack, &local, &options, &hit) != SP_OK || hit.triangle == SP_NONE)
            continue;
        hit.position = sp_v3_add_scaled(ray.origin, ray.direction, hit.distance);
        ray.max_distance = hit.distance;
        nearest = (sp_world_hit){pack, hit};
    }
    return nearest;
}

sp_box sp_world_hit_bounds(const sp_world_hit *hit)
{
    const sp_world_pack *pack = hit->pack;
    sp_pose pose;
    if (!pack || sp_state_get_pose(pack->pack, pack->state, hit->hit.node, &pose) != SP_OK)
        return sp_box_empty();
    return placed(pack, pose.bounds);
}

float sp_world_clearance(const sp_world *world, sp_vec3 point, float limit)
{
    for (sp_world_pack *pack = world->packs; pack < world->packs + world->pack_count; pack++) {
        sp_query_options options = query_for(pack, SP_TRAIT_DRAW, SP_QUERY_BRIEF);
        sp_vec3 local = sp_v3_sub(point, pack->offset);
        sp_hit hit;
        if (sp_closest_point(pack->pack, local, limit, &options, &hit) == SP_OK &&
            hit.triangle != SP_NONE)
            limit = hit.distance;
    }
    return limit;
}
