/* What touches what: rays, sweeps, the character, ranges, volumes, mesh pairs and solids. A list
 * that comes in no fixed order is given as a sum, and only if it is whole. */
#include "tests/golden/api_walk.h"

#include <math.h>
#include <stdlib.h>

enum { FEW = 3, MANY = 64, CHARACTER_TICKS = 3, BOX_COUNT = 6, BATCH = 80 };

static void cast_rays(api_walk *t)
{
    sp_query_options options = api_walk_options(t);
    sp_vec3 from = api_walk_point(t);
    sp_ray ray = {from, api_walk_offset(t, 1), INFINITY, 0};
    if (api_walk_below(t, 4) == 0)
        ray.direction = api_walk_vec3(0, -1, 0);

    sp_hit hit, hits[FEW];
    float irradiance[3];
    if (DID(t, sp_raycast, t->pack, &ray, &options, &hit) && hit.triangle != SP_NONE) {
        EXACT(t, "ray", hit.triangle, hit.instance, hit.distance, hit.u, hit.v, hit.back,
              hit.traits, hit.node, hit.material, hit.layers, api_walk_text(hit.surface));
        CLOSE(t, "ray point", XYZ(hit.position), XYZ(hit.normal));
        if (DID(t, sp_light_on_surface, t->pack, &hit, irradiance))
            CLOSE(t, "ray light", RGB(irradiance));
    }

    bool blocked;
    uint32_t count;
    ray = sp_ray_between(from, api_walk_point(t));
    options.flags |= SP_QUERY_BRIEF;
    if (DID(t, sp_raycast_any, t->pack, &ray, &options, &blocked))
        EXACT(t, "any", blocked);
    if (DID(t, sp_raycast_all, t->pack, &ray, &options, hits, FEW, &count))
        for (uint32_t i = 0; i < api_walk_min(count, FEW); i++)
            EXACT(t, "all", count, hits[i].triangle, hits[i].instance, hits[i].distance);
}

static void move_shapes(api_walk *t)
{
    sp_query_options options = api_walk_options(t);
    sp_shape shape = api_walk_shape(t);
    sp_contact contact, contacts[FEW];
    uint32_t count;
    if (DID(t, sp_sweep, t->pack, &shape, api_walk_offset(t, 4), &options, &contact))
        CLOSE(t, "sweep", shape.kind, contact.fraction, contact.depth, XYZ(contact.normal));
    if (DID(t, sp_overlap, t->pack, &shape, &options, contacts, FEW, &count))
        CLOSE(t, "overlap", count, count > 0 ? contacts[0].depth : 0);

    sp_hit hit;
    if (DID(t, sp_closest_point, t->pack, shape.center, INFINITY, &options, &hit) &&
        hit.triangle != SP_NONE)
        CLOSE(t, "closest", hit.distance, XYZ(hit.position));

    sp_triangle triangles[MANY];
    if (DID(t, sp_collect_triangles, t->pack, api_walk_box(t), &options, triangles, MANY, &count)) {
        uint32_t sum = 0;
        for (uint32_t i = 0; count <= MANY && i < count; i++)
            sum += triangles[i].triangle + triangles[i].node + api_walk_text(triangles[i].surface);
        EXACT(t, "collect", count, sum);
    }
}

static void walk(api_walk *t)
{
    sp_query_options solid = sp_query_defaults();
    solid.state = t->state;
    sp_character_options options = sp_character_defaults();
    options.query = &solid;
    options.step_height = api_walk_between(t, 0.25f, 0.375f);
    sp_character character = {0};
    character.position = api_walk_point(t);
    sp_vec3 velocity = api_walk_offset(t, 3);
    for (int tick = 0; tick < CHARACTER_TICKS; tick++)
        if (!DID(t, sp_character_move, t->pack, &character, velocity,
                 api_walk_between(t, 0.1f, 0.3f), &options))
            return;
    CLOSE(t, "walk", XYZ(character.position), character.vertical_speed, character.grounded);
}

void api_walk_collide(api_walk *t)
{
    cast_rays(t);
    cast_rays(t);
    move_shapes(t);
    walk(t);
}

void api_walk_batches(api_walk *t)
{
    sp_query_options options = sp_query_defaults();
    sp_ray rays[BATCH];
    for (int i = 0; i < BATCH; i++) {
        sp_vec3 from = api_walk_point(t);
        sp_ray ray = {from, api_walk_offset(t, 1), i % 2 ? INFINITY : 4, 0};
        rays[i] = ray;
    }
    sp_hit hits[BATCH];
    bool blocked[BATCH];
    if (!DID(t, sp_raycast_batch, t->pack, rays, BATCH, &options, hits) ||
        !DID(t, sp_raycast_any_batch, t->pack, rays, BATCH, &options, blocked))
        return;
    uint32_t blocked_count = 0;
    uint32_t sum = 0;
    for (int i = 0; i < BATCH; i++) {
        blocked_count += blocked[i];
        sum = 31 * sum + api_walk_bytes(t, &hits[i], offsetof(sp_hit, back));
    }
    EXACT(t, "ray batch", blocked_count, sum);
}

static void say_range(api_walk *t, const sp_triangle_id *found, uint32_t count)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; count <= MANY && i < count; i++)
        sum += (found[i].instance << 16) + found[i].triangle;
    EXACT(t, "range", count, sum);

    /* The order is not promised, so take the one with the lowest number. */
    sp_triangle_id first = {SP_NONE, SP_NONE};
    for (uint32_t i = 0; count <= MANY && i < count; i++)
        if (found[i].instance < first.instance ||
            (found[i].instance == first.instance && found[i].triangle < first.triangle))
            first = found[i];
    sp_triangle triangle;
    if (first.instance != SP_NONE && DID(t, sp_triangle_get, t->pack, t->state, first, &triangle))
        CLOSE(t, "triangle", triangle.node, triangle.material, XYZ(triangle.corners[0]),
              XYZ(triangle.corners[1]), XYZ(triangle.corners[2]));
}

static void say_pairs(api_walk *t, const sp_pair *pairs, uint32_t count)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; count <= MANY && i < count; i++)
        sum += (pairs[i].a << 16) + pairs[i].b;
    EXACT(t, "pairs", count, sum);
}

static void search_ranges(api_walk *t)
{
    sp_query_options options = api_walk_options(t);
    sp_box box = api_walk_box(t);
    sp_triangle_id found[MANY];
    uint32_t count;
    if (DID(t, sp_range_point, t->pack, box.low, &options, found, MANY, &count))
        say_range(t, found, count);
    if (DID(t, sp_range_sphere, t->pack, box.low, api_walk_between(t, 0, 2), &options, found, MANY,
            &count))
        say_range(t, found, count);
    if (DID(t, sp_range_box, t->pack, box, &options, found, MANY, &count))
        say_range(t, found, count);

    sp_octree_node node;
    if (DID(t, sp_octree_node_get, t->pack, api_walk_index(t, FEW), &node))
        EXACT(t, "octree", node.end, node.entry_count, BOX(node.bounds));
}

static void compare_volumes(api_walk *t, uint32_t a, uint32_t b)
{
    sp_volumes first, second;
    if (!DID(t, sp_volumes_get, t->pack, t->state, a, &first) ||
        !DID(t, sp_volumes_get, t->pack, t->state, b, &second))
        return;
    EXACT(t, "volumes", first.is_solid, XYZ(first.center), first.radius, BOX(first.box),
          first.dop[SP_DOP_AXIS_COUNT - 1][1],
          api_walk_bytes(t, first.hull_points, (size_t)first.hull_point_count * 3 * sizeof(float)));
    sp_shape shape = api_walk_shape(t);
    sp_volume as_placed = sp_volumes_separate(&first, &second);
    second.transform = api_walk_transform(t);
    EXACT(t, "separate", as_placed, sp_volumes_separate(&first, &second),
          sp_volumes_separate_shape(&first, &shape));
}

static void compare_nodes(api_walk *t)
{
    /* Neighbours in the file tend to be neighbours in space. */
    uint32_t a = api_walk_index(t, t->info.node_count), b = a + 1;
    if (api_walk_below(t, 2))
        b = api_walk_index(t, t->info.node_count);
    compare_volumes(t, a, b);

    sp_query_options options = api_walk_options(t);
    sp_pair pairs[MANY];
    uint32_t count, node;
    bool touching;
    sp_solid_relation relation;
    if (DID(t, sp_mesh_pairs, t->pack, a, SP_NONE, &options, pairs, MANY, &count))
        say_pairs(t, pairs, count);
    if (DID(t, sp_mesh_touches, t->pack, a, b, &options, &touching))
        EXACT(t, "touches", touching);
    if (DID(t, sp_solids_compare, t->pack, t->state, a, b, &relation))
        EXACT(t, "solids", relation);
    if (DID(t, sp_solid_at, t->pack, api_walk_point(t), &options, &node))
        EXACT(t, "inside", node != SP_NONE);
}

static void pair_boxes(api_walk *t)
{
    sp_box boxes[BOX_COUNT];
    for (int i = 0; i < BOX_COUNT; i++)
        boxes[i] = api_walk_box(t);
    sp_pair pairs[MANY];
    uint32_t count;
    size_t size = sp_broad_phase_scratch_size(BOX_COUNT);
    void *scratch = api_walk_memory(size);
    if (DID(t, sp_broad_phase, boxes, BOX_COUNT, scratch, size, pairs, MANY, &count))
        say_pairs(t, pairs, count);
    free(scratch);
}

void api_walk_spatial(api_walk *t)
{
    search_ranges(t);
    compare_nodes(t);
    compare_nodes(t);
    pair_boxes(t);
}
