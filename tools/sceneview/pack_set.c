/* Loads and reloads packs, opens and closes their doors, and keeps the world that they stand in. */
#include "tools/sceneview/pack_set.h"

#include "runtime/core/base/vec.h"
#include "tools/common/model/model.h"
#include "tools/common/model/unpack.h"
#include "tools/sceneview/streaming.h"

enum { SPARE_TILES = 1024 }; /* and as many again as there are, for an index that is reloaded */

sp_result sp_pack_set_fail(const sp_pack_set *set, const sp_loaded_pack *pack, sp_status status)
{
    if (status == SP_ERR_GRAPHICS)
        return sp_fail_on(set->build, pack->path, SP_BAD_INPUT, "graphics", "cannot be drawn: %s",
                          sp_gl_renderer_problem(set->renderer));
    return sp_fail_pack(set->build, pack->path, status);
}

/* The file is read rather than mapped, since a mapping faults when someone copies over the file.
 * It is verified, since a copy that is under way may leave the parts of two packs in it. */
static sp_status load(sp_loaded_pack *pack)
{
    pack->file = pack->last_seen = sp_os_file_facts(pack->path);
    pack->pack = SP_NEW(&pack->arena, sp_pack, 1);
    sp_bytes bytes;
    if (sp_os_read(&pack->arena, pack->path, &bytes))
        return SP_ERR_IO;
    sp_status status = sp_open_pack_or_download(&pack->arena, bytes, false, pack->pack);
    if (status == SP_OK)
        status = sp_pack_verify(pack->pack, NULL);
    return status == SP_OK ? sp_loaded_pack_prepare(pack) : status;
}

sp_status sp_loaded_pack_prepare(sp_loaded_pack *pack)
{
    sp_status status = sp_pack_get_info(pack->pack, &pack->info);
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

void sp_loaded_pack_unload(sp_loaded_pack *pack)
{
    sp_gl_scene_destroy(pack->scene);

    sp_arena_free(&pack->arena);
}

/* A box of the pack's, where the viewer has it. */
static sp_box placed(const sp_loaded_pack *pack, sp_box box)
{
    return (sp_box){sp_v3_add(box.low, pack->offset), sp_v3_add(box.high, pack->offset)};
}

/* Puts a pack into the world, in the place of the one that it was reloaded from, if any. */
static sp_status place_pack(sp_pack_set *set, const sp_loaded_pack *loaded, sp_loaded_pack *pack)
{
    sp_placement placement = sp_placement_defaults(loaded->pack);
    placement.state = loaded->state;
    placement.user_data = pack;
    return pack->placement.generation ? sp_world_set(set->world, pack->placement, &placement)
                                      : sp_world_place(set->world, &placement, &pack->placement);
}

void sp_loaded_pack_set_offset(sp_loaded_pack *pack, const double origin[3])
{
    const double *own = pack->info.origin;
    pack->offset = sp_v3((float)(own[0] - origin[0]), (float)(own[1] - origin[1]),
                         (float)(own[2] - origin[2]));
}

static void measure_packs(sp_pack_set *set)
{
    set->bounds = sp_box_empty();
    for (sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++) {
        sp_loaded_pack_set_offset(pack, set->origin);
        sp_box box = sp_tile_count(pack->pack) > 0 ? sp_index_bounds(pack->pack, set->origin)
                                                   : placed(pack, pack->info.bounds);
        if (!sp_box_is_empty(box) && sp_v3_finite(sp_box_extent(box)))
            set->bounds = sp_box_union(set->bounds, box);
    }
    if (sp_box_is_empty(set->bounds) || sp_v3_length(sp_box_extent(set->bounds)) == 0)
        set->bounds = (sp_box){sp_v3_splat(-1), sp_v3_splat(1)};
}

void sp_pack_set_move_origin(sp_pack_set *set, const double origin[3])
{
    if (sp_world_set_origin(set->world, origin) == SP_OK)
        memcpy(set->origin, origin, sizeof set->origin);
    measure_packs(set);
}

/* Makes the world, and room for the tiles of the packs that are indexes. */
static void make_room(sp_pack_set *set)
{
    sp_arena *arena = &set->build->arena;
    set->pack_capacity = set->named_count + SPARE_TILES;
    for (size_t i = 0; i < set->named_count; i++)
        set->pack_capacity += 2 * (size_t)sp_tile_count(set->packs[i].pack);
    set->packs = memcpy(SP_NEW(arena, sp_loaded_pack, set->pack_capacity), set->packs,
                        set->named_count * sizeof *set->packs);
    memcpy(set->origin, set->packs[0].info.origin, sizeof set->origin);
    set->world = sp_new_world(arena, set->origin, (uint32_t)set->pack_capacity);
}

sp_result sp_pack_set_open(sp_build *build, sp_names paths, sp_pack_set *set)
{
    *set = (sp_pack_set){.build = build,
                         .light.hour = NAN,
                         .packs = SP_NEW(&build->arena, sp_loaded_pack, paths.count),
                         .named_count = paths.count,
                         .pack_count = paths.count,
                         .tile_budget = sp_stream_defaults().budget};
    for (size_t i = 0; i < paths.count; i++) {
        sp_loaded_pack *pack = &set->packs[i];
        pack->path = paths.items[i];
        pack->arena.policy = build->arena.policy;
        sp_status status = load(pack);
        if (status != SP_OK)
            return sp_pack_set_fail(set, pack, status);
    }
    make_room(set);
    for (sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++) {
        sp_status status = place_pack(set, pack, pack);
        if (status != SP_OK)
            return sp_pack_set_fail(set, pack, status);
        SP_TRY(sp_streaming_start(set, pack));
    }
    measure_packs(set);
    return SP_DONE;
}

sp_result sp_pack_set_upload(sp_pack_set *set, sp_gl_renderer *renderer)
{
    set->renderer = renderer;
    for (sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++) {
        sp_status status = sp_gl_scene_create(renderer, pack->pack, &pack->scene);
        if (status != SP_OK)
            return sp_pack_set_fail(set, pack, status);
    }
    sp_status status = sp_gl_world_create(renderer, set->world, &set->gl_world);
    return status == SP_OK ? SP_DONE : sp_pack_set_fail(set, set->packs, status);
}

static sp_result load_spawned(sp_pack_set *set, const char *path, sp_loaded_pack **pack)
{
    for (size_t i = 0; i < set->spawned_packs.count; i++) {
        *pack = set->spawned_packs.items[i];
        if (strcmp((*pack)->path, path) == 0)
            return SP_DONE;
    }
    sp_arena *arena = &set->build->arena;
    *pack = *SP_PUSH(arena, set->spawned_packs) = SP_NEW(arena, sp_loaded_pack, 1);
    **pack = (sp_loaded_pack){.path = path, .arena.policy = arena->policy};
    sp_status status = load(*pack);
    if (status == SP_OK)
        status = sp_gl_scene_create(set->renderer, (*pack)->pack, &(*pack)->scene);
    return status == SP_OK ? SP_DONE : sp_pack_set_fail(set, *pack, status);
}

sp_result sp_pack_set_spawn(sp_pack_set *set, sp_spawn_list spawns)
{
    for (; set->spawned.count > 0; set->spawned.count--)
        sp_world_remove(set->world, set->spawned.items[set->spawned.count - 1]);
    for (size_t i = 0; i < spawns.count; i++) {
        sp_loaded_pack *pack;
        SP_TRY(load_spawned(set, spawns.items[i].path, &pack));
        SP_TRY(sp_place_spawn(set->build, set->world, &spawns.items[i], pack->pack, pack,
                              SP_PUSH(&set->build->arena, set->spawned)));
    }
    return SP_DONE;
}

void sp_pack_set_close(sp_pack_set *set)
{
    sp_gl_world_destroy(set->gl_world);
    set->gl_world = NULL;
    for (; set->spawned_packs.count > 0; set->spawned_packs.count--)
        sp_loaded_pack_unload(set->spawned_packs.items[set->spawned_packs.count - 1]);
    for (size_t i = 0; i < set->named_count; i++) {
        sp_streaming_stop(set, &set->packs[i]);
        sp_loaded_pack_unload(&set->packs[i]);
    }
    set->pack_count = set->named_count = 0;
}

static bool is_same_version(sp_file_facts a, sp_file_facts b)
{
    return a.changed == b.changed && a.size == b.size && a.number == b.number;
}

bool sp_loaded_pack_poll(sp_loaded_pack *pack)
{
    sp_file_facts now = sp_os_file_facts(pack->path);
    bool settled = is_same_version(now, pack->last_seen);
    pack->last_seen = now;
    return now.kind == SP_FILE_REGULAR && settled && !is_same_version(now, pack->file);
}

static void open_the_same_doors(const sp_loaded_pack *old, sp_loaded_pack *fresh)
{
    for (size_t i = 0; i < old->doors.count; i++) {
        if (!sp_loaded_pack_door_is_open(old, old->doors.items[i]))
            continue;
        const char *name = sp_loaded_pack_node_name(old, old->doors.items[i]);
        for (size_t k = 0; k < fresh->doors.count; k++)
            if (strcmp(sp_loaded_pack_node_name(fresh, fresh->doors.items[k]), name) == 0)
                sp_loaded_pack_set_door(fresh, fresh->doors.items[k], true);
    }
}

sp_result sp_pack_set_reload(sp_pack_set *set, sp_loaded_pack *pack)
{
    sp_loaded_pack fresh = {.path = pack->path, .arena.policy = pack->arena.policy};
    sp_status status = load(&fresh);
    if (status == SP_OK && set->renderer)
        status = sp_gl_scene_create(set->renderer, fresh.pack, &fresh.scene);
    if (status == SP_OK)
        status = place_pack(set, &fresh, pack);
    if (status != SP_OK) {
        pack->file = fresh.file;
        sp_loaded_pack_unload(&fresh);
        return sp_pack_set_fail(set, pack, status);
    }
    open_the_same_doors(pack, &fresh);
    sp_streaming_stop(set, pack);
    sp_loaded_pack_unload(pack);
    fresh.placement = pack->placement;
    *pack = fresh;
    measure_packs(set);
    return sp_streaming_start(set, pack);
}

void sp_loaded_pack_set_door(sp_loaded_pack *pack, uint32_t node, bool open)
{
    if (sp_loaded_pack_door_is_open(pack, node) == open)
        return;
    sp_state_set_door(pack->pack, pack->state, node, open);
    sp_state_set_enabled(pack->pack, pack->state, node, !open);
    sp_state_update(pack->pack, pack->state);
}

bool sp_loaded_pack_door_is_open(const sp_loaded_pack *pack, uint32_t node)
{
    sp_pose pose;
    return sp_state_get_pose(pack->pack, pack->state, node, &pose) == SP_OK &&
           pose.flags & SP_POSE_OPEN;
}

sp_light_names sp_pack_set_light_names(const sp_pack_set *set)
{
    sp_light_names names = {0};
    for (size_t i = 0; i < set->pack_count; i++)
        sp_light_names_add(&set->build->scratch, set->packs[i].pack, &names);
    return names;
}

static void apply_light(const sp_pack_set *set, const sp_loaded_pack *pack)
{
    sp_light_choice_apply(&set->light, pack->pack, sp_gl_scene_lighting(pack->scene));
}

void sp_pack_set_apply_light(const sp_pack_set *set)
{
    for (size_t i = 0; i < set->pack_count; i++)
        apply_light(set, &set->packs[i]);
    for (size_t i = 0; i < set->spawned_packs.count; i++)
        apply_light(set, set->spawned_packs.items[i]);
}

const char *sp_loaded_pack_node_name(const sp_loaded_pack *pack, uint32_t node)
{
    sp_node found;
    return sp_node_get(pack->pack, node, &found) == SP_OK ? found.name : "";
}

bool sp_pack_set_is_animated(const sp_pack_set *set)
{
    for (size_t i = 0; i < set->pack_count; i++) {
        sp_atmosphere atmosphere;
        sp_atmosphere_get(set->packs[i].pack, &atmosphere);
        if (atmosphere.sky_rotation != 0 || sp_emitter_count(set->packs[i].pack) > 0)
            return true;
    }
    for (size_t i = 0; i < set->spawned_packs.count; i++)
        if (sp_emitter_count(set->spawned_packs.items[i]->pack) > 0)
            return true;
    return false;
}

bool sp_pack_set_has_progressive(const sp_pack_set *set)
{
    for (size_t i = 0; i < set->pack_count; i++)
        for (uint32_t chunk = 0; chunk < set->packs[i].info.chunk_count; chunk++)
            if (sp_progressive_size(set->packs[i].pack, chunk) > 0)
                return true;
    return false;
}

void sp_loaded_pack_set_progressive(sp_loaded_pack *pack, double share)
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

static sp_query_options query_for(uint32_t traits, uint32_t flags)
{
    sp_query_options options = sp_query_defaults();
    options.traits = traits;
    options.flags = flags;
    return options;
}

sp_pack_set_hit sp_pack_set_raycast(const sp_pack_set *set, sp_ray ray, uint32_t traits,
                                    uint32_t flags)
{
    sp_pack_set_hit nearest = {.bounds = sp_box_empty()};
    sp_query_options options = query_for(traits, flags);
    sp_hit hit;
    if (sp_world_raycast(set->world, &ray, &options, &hit) != SP_OK || hit.triangle == SP_NONE)
        return nearest;
    hit.position = sp_v3_add_scaled(ray.origin, ray.direction, hit.distance);
    sp_placement placement;
    sp_world_get(set->world, hit.placement, &placement);
    nearest.pack = placement.user_data;
    nearest.hit = hit;
    sp_pose pose;
    if (!(flags & SP_QUERY_BRIEF) &&
        sp_world_get_pose(set->world, hit.placement, hit.node, &pose) == SP_OK)
        nearest.bounds = pose.bounds;
    return nearest;
}

float sp_pack_set_clearance(const sp_pack_set *set, sp_vec3 point, float limit)
{
    sp_query_options options = query_for(SP_TRAIT_DRAW, SP_QUERY_BRIEF);
    sp_hit hit;
    sp_world_closest_point(set->world, point, limit, &options, &hit);
    return hit.triangle == SP_NONE ? limit : hit.distance;
}
