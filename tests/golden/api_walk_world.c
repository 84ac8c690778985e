/* The part of the API walk for worlds: copies and single nodes of the pack, and a placement that is
 * not loaded. A world adds nothing to the format, so this tells no answers. It is here so that the
 * fuzzer, and the tests of damage, put their packs into worlds. */
#include "tests/golden/api_walk.h"

#include <math.h>
#include <stdlib.h>

enum { WORLD_CAPACITY = 12, WORLD_FEW = 3, WORLD_MANY = 64 };

static void fill_world(api_walk *t, sp_world *world, sp_state *state)
{
    sp_placement_id id = {0, 0};
    for (uint32_t i = 0; i <= WORLD_CAPACITY; i++) {
        sp_placement placement = sp_placement_defaults(i == 5 ? NULL : t->pack);
        placement.bounds = api_walk_box(t);
        placement.state = i % 2 == 0 ? state : NULL;
        if (i % 3 == 1)
            placement.node = api_walk_index(t, t->info.node_count);
        if (i > 0)
            placement.transform = api_walk_transform(t);
        if (DID(t, sp_world_place, world, &placement, &id) && i % 4 == 3)
            DID(t, sp_world_remove, world, id);
    }
    sp_transform transform = api_walk_transform(t);
    DID(t, sp_world_move, world, id, NULL, &transform);
    for (uint32_t i = 0; state && i < WORLD_FEW; i++)
        sp_state_set_transform(t->pack, state, api_walk_index(t, t->info.node_count), &transform);
    DID(t, sp_world_update, world);
    DID(t, sp_world_set_origin, world, t->info.origin);

    sp_placement placement;
    sp_pose pose;
    for (id.index = id.generation = 0; sp_world_next(world, &id);) {
        if (DID(t, sp_world_get, world, id, &placement))
            DID(t, sp_world_set, world, id, &placement);
        DID(t, sp_world_get_pose, world, id, api_walk_index(t, t->info.node_count), &pose);
    }
}

static void cast_world_rays(api_walk *t, const sp_world *world, const sp_query_options *options)
{
    sp_vec3 from = api_walk_point(t);
    sp_ray ray = {from, api_walk_offset(t, 1), INFINITY, 0};
    sp_hit hits[WORLD_FEW];
    bool blocked;
    uint32_t count;
    DID(t, sp_world_raycast_any, world, &ray, options, &blocked);
    DID(t, sp_world_raycast_any_batch, world, &ray, 1, options, &blocked);
    DID(t, sp_world_raycast_batch, world, &ray, 1, options, hits);
    DID(t, sp_world_raycast_all, world, &ray, options, hits, WORLD_FEW, &count);
    if (!DID(t, sp_world_raycast, world, &ray, options, hits))
        return;
    sp_triangle_id id = {hits->instance, hits->triangle};
    sp_triangle triangle;
    DID(t, sp_world_triangle_get, world, hits->placement, id, &triangle);
    float irradiance[3];
    sp_harmonics light;
    DID(t, sp_world_light_on_surface, world, hits, irradiance);
    if (sp_world_is_level(world, sp_world_level_at(world, from)))
        DID(t, sp_world_light_at_point, world, from, &light);
}

static void move_world_shapes(api_walk *t, const sp_world *world, const sp_query_options *options)
{
    sp_shape shape = api_walk_shape(t);
    sp_box box = api_walk_box(t);
    sp_contact contacts[WORLD_FEW];
    sp_triangle triangles[WORLD_FEW];
    sp_placement_id ids[WORLD_FEW];
    uint32_t count;
    DID(t, sp_world_sweep, world, &shape, api_walk_offset(t, 4), options, contacts);
    DID(t, sp_world_overlap, world, &shape, options, contacts, WORLD_FEW, &count);
    DID(t, sp_world_closest_point, world, shape.center, INFINITY, options, &contacts->hit);
    DID(t, sp_world_collect_triangles, world, box, options, triangles, WORLD_FEW, &count);
    DID(t, sp_world_range_box, world, box, options, triangles, WORLD_FEW, &count);
    DID(t, sp_world_range_point, world, shape.center, options, triangles, WORLD_FEW, &count);
    DID(t, sp_world_range_sphere, world, shape.center, 1, options, triangles, WORLD_FEW, &count);
    DID(t, sp_world_solid_at, world, shape.center, options, ids, &count);
    DID(t, sp_world_find, world, sp_world_get_info(world).bounds, ids, WORLD_FEW, &count);
}

static void look_at_world(api_walk *t, const sp_world *world)
{
    sp_view view = api_walk_view(t);
    sp_lod_view lod = sp_view_lod(&view);
    lod.hide_pixels = 1;
    sp_cull_options options = sp_cull_defaults();
    options.lod = &lod;
    sp_batch batches[WORLD_MANY];
    sp_draw_range ranges[WORLD_MANY];
    sp_draw_instance instances[WORLD_MANY];
    sp_draw_list list = {0};
    list.batches = batches;
    list.ranges = ranges;
    list.instances = instances;
    list.batch_capacity = list.range_capacity = list.instance_capacity = WORLD_MANY;
    size_t size = sp_world_cull_scratch_size(world);
    void *memory = api_walk_memory(size);
    DID(t, sp_world_cull, world, &view, &options, memory, size, &list);
    free(memory);

    sp_terrain_patch patches[WORLD_FEW];
    uint32_t count;
    for (sp_placement_id id = {0, 0}; sp_world_next(world, &id) && id.index < WORLD_FEW;)
        DID(t, sp_world_terrain_select, world, id, &view, &options, patches, WORLD_FEW, &count);

    size = sp_world_sight_size(world);
    memory = api_walk_memory(size);
    sp_box box = api_walk_box(t);
    sp_world_sight *sight;
    bool seen;
    if (DID(t, sp_world_sight_from_view, world, &view, SP_CULL_PVS, memory, size, &sight) &&
        sp_world_sight_sees_box(sight, box))
        DID(t, sp_world_sight_from_point, world, view.eye, SP_CULL_PVS, memory, size, &sight);
    DID(t, sp_world_can_see, world, view.eye, box, memory, size, &seen);
    free(memory);
}

void api_walk_world(api_walk *t)
{
    api_walk own = *t;
    own.listen = NULL;
    own.state = NULL;
    size_t state_size = sp_state_size(t->pack);
    void *state_memory = api_walk_memory(state_size);
    sp_state *state;
    sp_state_init(t->pack, state_memory, state_size, &state);
    size_t size = sp_world_size(WORLD_CAPACITY);
    void *memory = api_walk_memory(size);
    sp_world *world;
    if (DID(&own, sp_world_init, WORLD_CAPACITY, memory, size, &world)) {
        fill_world(&own, world, state);
        for (uint32_t round = 0; round < t->rounds; round++) {
            sp_query_options options = api_walk_options(&own);
            if (options.skip_instance != SP_NONE)
                sp_world_next(world, &options.skip_placement);
            cast_world_rays(&own, world, &options);
            move_world_shapes(&own, world, &options);
        }
        look_at_world(&own, world);
    }
    free(memory);
    free(state_memory);
    t->corrupt_count = own.corrupt_count;
}
