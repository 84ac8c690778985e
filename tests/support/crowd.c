/* The crowded world. */
#include "tests/support/crowd.h"

#include "runtime/core/terrain/terrain.h"
#include "tools/scenec/terrain/quadtree.h"

enum { PLACEMENTS = 24, TERRAIN_SIDE = 6, SMALL_FAMILY = 3, LARGE_FAMILY = 20 };

static const double far_origin[3] = {4e6 + 0.123, -300, -7e6};

sp_world *test_new_world(test_scene *scene, uint32_t capacity)
{
    size_t size = sp_world_size(capacity);
    sp_world *world;
    void *memory = sp_arena_alloc(&scene->build.arena, size, 1);
    assert_int_equal(sp_world_init(capacity, memory, size, &world), SP_OK);
    return world;
}

sp_placement_id test_place(sp_world *world, const sp_pack *pack, sp_vec3 position)
{
    sp_placement placement = sp_placement_defaults(pack);
    for (int axis = 0; axis < 3; axis++)
        placement.position[axis] = sp_v3_axis(position, axis);
    sp_placement_id id;
    assert_int_equal(sp_world_place(world, &placement, &id), SP_OK);
    return id;
}

static void add_family(test_scene *scene, const char *name, uint32_t size, uint64_t *random)
{
    sp_box near = {sp_v3_splat(-1.5f), sp_v3_splat(1.5f)};
    uint32_t mesh = test_add_box(scene, (sp_box){sp_v3_splat(-0.2f), sp_v3_splat(0.3f)}, 0);
    uint32_t parent = SP_NONE;
    for (uint32_t i = 0; i < size; i++) {
        sp_transform place = test_random_transform(random, near);
        uint32_t node = test_add_node(scene, i ? "Child" : name, parent, mesh, &place);
        scene->source.nodes.items[node].rules.dynamic = true;
        parent = i ? parent : node;
    }
}

static void add_small_terrain(test_scene *scene, uint64_t *random)
{
    sp_build *build = &scene->build;
    uint16_t *heights = SP_NEW(&build->arena, uint16_t, TERRAIN_SIDE * TERRAIN_SIDE);
    for (uint32_t i = 0; i < TERRAIN_SIDE * TERRAIN_SIDE; i++)
        heights[i] = (uint16_t)test_random(random);
    sp_disk_terrain *record = SP_NEW(&build->arena, sp_disk_terrain, 1);
    *record = (sp_disk_terrain){
        {-3, -4, -2}, {1, 1.0f / 65536, 0.75f}, TERRAIN_SIDE, TERRAIN_SIDE, 0, 0, {0}};
    sp_heightfield field = {.record = record, .heights = heights};
    sp_heightfield_lay_out(TERRAIN_SIDE, TERRAIN_SIDE, &field);
    SP_PUT(build, &scene->model, TERRAIN, record, 1);
    SP_PUT(build, &scene->model, TERRAIN_HEIGHTS, heights, TERRAIN_SIDE * TERRAIN_SIDE);
    SP_PUT(build, &scene->model, TERRAIN_NODES, sp_quadtree_build(build, &field),
           field.first_nodes[field.level_count]);
    test_scene_pack(scene);
}

static bool is_under(const sp_pack *pack, uint32_t node, uint32_t ancestor)
{
    while (node != SP_NONE && node != ancestor)
        node = SP_ARRAY(pack, NODES)[node].parent;
    return node == ancestor;
}

/* From the placement as it was given, and not from what the world has made of it. */
static void list_placement(test_crowd *crowd, sp_placement_id id)
{
    test_scene *scene = crowd->scene;
    const sp_pack *pack = &scene->pack;
    sp_placement given;
    assert_int_equal(sp_world_get(crowd->world, id, &given), SP_OK);
    test_triangle_list list = test_list_triangles(scene, given.state);
    sp_vec3 pivot = {0};
    if (given.node != SP_WHOLE_PACK) {
        sp_transform compiled = sp_transform_load(SP_ARRAY(pack, NODES)[given.node].world);
        pivot = sp_transform_column(&compiled, 3);
    }
    sp_triangle cell;
    for (uint32_t i = 0;
         given.node == SP_WHOLE_PACK &&
         sp_triangle_get(pack, NULL, (sp_triangle_id){SP_TERRAIN, i}, &cell) == SP_OK;
         i++)
        *SP_PUSH(&scene->build.arena, list) =
            (test_triangle){{cell.corners[0], cell.corners[1], cell.corners[2]},
                            SP_TERRAIN,
                            i,
                            cell.node,
                            cell.traits,
                            false};

    sp_vec3 shift = sp_v3((float)(given.position[0] - far_origin[0]),
                          (float)(given.position[1] - far_origin[1]),
                          (float)(given.position[2] - far_origin[2]));
    for (const test_triangle *t = list.items; t < list.items + list.count; t++) {
        if (given.node != SP_WHOLE_PACK && !is_under(pack, t->node, given.node))
            continue;
        bool mirrored = t->mirrored != (sp_transform_determinant(&given.transform) < 0);
        sp_triangle *added = SP_PUSH(&scene->build.arena, crowd->triangles);
        *added = (sp_triangle){.triangle = t->triangle,
                               .instance = t->instance,
                               .node = t->node,
                               .traits = t->traits,
                               .placement = id};
        for (int i = 0; i < 3; i++)
            added->corners[mirrored ? (3 - i) % 3 : i] = sp_v3_add(
                shift, sp_transform_point(&given.transform, sp_v3_sub(t->corners[i], pivot)));
    }
}

test_crowd test_crowd_new(uint64_t seed)
{
    test_scene *scene = test_scene_new();
    test_crowd crowd = {.scene = scene,
                        .world = test_new_world(scene, PLACEMENTS),
                        .bounds = {sp_v3_splat(-12), sp_v3_splat(12)}};
    test_add_node(scene, "Ball", SP_NONE, test_add_ball(scene, sp_v3(1, 2, 0), 1, 2, 0), NULL);
    add_family(scene, "Small", SMALL_FAMILY, &seed);
    add_family(scene, "Large", LARGE_FAMILY, &seed);
    const sp_pack *pack = test_scene_compile(scene);
    add_small_terrain(scene, &seed);

    const uint32_t nodes[] = {SP_WHOLE_PACK, sp_node_find(pack, "Small", 0),
                              sp_node_find(pack, "Large", 0)};
    sp_placement_id ids[PLACEMENTS];
    sp_state *states[PLACEMENTS];
    for (uint32_t i = 0; i < PLACEMENTS; i++) {
        sp_placement placement = sp_placement_defaults(pack);
        placement.node = nodes[i % 3];
        placement.state = states[i] = i % 2 ? test_new_state(scene) : NULL;
        assert_int_equal(sp_world_place(crowd.world, &placement, &ids[i]), SP_OK);
    }
    for (uint32_t i = 0; i < PLACEMENTS; i++) {
        sp_transform transform = test_random_transform(&seed, crowd.bounds);
        assert_int_equal(sp_world_move(crowd.world, ids[i], far_origin, i ? &transform : NULL),
                         SP_OK);
        if (states[i])
            test_stir(pack, states[i], (sp_box){sp_v3_splat(-8), sp_v3_splat(8)}, &seed);
        if (i % 5 == 4)
            assert_int_equal(sp_world_remove(crowd.world, ids[i]), SP_OK);
    }
    assert_int_equal(sp_world_update(crowd.world), SP_OK);
    assert_int_equal(sp_world_set_origin(crowd.world, far_origin), SP_OK);
    for (sp_placement_id id = {0}; sp_world_next(crowd.world, &id);)
        list_placement(&crowd, id);
    return crowd;
}
