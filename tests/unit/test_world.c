/* Placing, moving and removing; what is not loaded; and the mistakes that a world's calls catch. */
#include "tests/support/crowd.h"

#include "runtime/core/world/world.h"

static const sp_box unit_box = {{-0.5f, 0, -0.5f}, {0.5f, 1, 0.5f}};

static sp_ray down_at(float x, float z)
{
    return (sp_ray){.origin = {x, 5, z}, .direction = {0, -1, 0}, .max_distance = INFINITY};
}

/* A block that is merged, and beside it a lid that can move. */
static const sp_pack *compile_crate(test_scene *scene)
{
    test_add_block(scene, "Block", unit_box);
    sp_transform aside = sp_transform_make(sp_v3(3, 0, 0), sp_v3(0, 1, 0), 0, 2);
    uint32_t lid = test_add_node(scene, "Lid", SP_NONE, test_add_box(scene, unit_box, 0), &aside);
    scene->source.nodes.items[lid].rules.dynamic = true;
    return test_scene_compile(scene);
}

static sp_status cast_down(const sp_world *world, float x, float z, const sp_query_options *options,
                           sp_hit *hit)
{
    sp_ray ray = down_at(x, z);
    return sp_world_raycast(world, &ray, options, hit);
}

/* The height of what lies under (x, z), or -1. */
static float height_at(const sp_world *world, float x, float z, const sp_query_options *options)
{
    sp_hit hit;
    assert_int_equal(cast_down(world, x, z, options, &hit), SP_OK);
    return hit.triangle == SP_NONE ? -1 : hit.position.y;
}

/* Returns the number of items. */
static uint32_t check_tree(const sp_rtree *tree)
{
    uint32_t items = 0;
    uint32_t stack[SP_RTREE_MAX_HEIGHT * SP_DISK_BVH_WIDTH] = {tree->top.root};
    for (uint32_t height = 1; height > 0;) {
        uint32_t index = stack[--height];
        const sp_disk_bvh_node *node = &tree->nodes[index];
        sp_rtree_node_info info = tree->infos[index];
        assert_true(index == tree->top.root || info.child_count >= 3);
        sp_box all = sp_box_empty();
        for (uint32_t lane = 0; lane < info.child_count; lane++) {
            all = sp_box_union(all, sp_node_child_box(node, lane));
            assert_int_equal(info.height == 0, (node->links[lane] & SP_DISK_BVH_LEAF) != 0);
            if (info.height == 0)
                items++;
            else
                stack[height++] = node->links[lane];
        }
        sp_box kept = index == tree->top.root
                          ? sp_box_load(&tree->top.bounds)
                          : sp_node_child_box(&tree->nodes[info.slot / SP_DISK_BVH_WIDTH],
                                              info.slot % SP_DISK_BVH_WIDTH);
        assert_true(sp_v3_equal(all.low, kept.low) && sp_v3_equal(all.high, kept.high));
    }
    return items;
}

static void the_tree_follows_any_run_of_changes(void **state)
{
    enum { CAPACITY = 400, STEPS = 12000 };
    const sp_pack *pack = compile_crate(*state);
    sp_world *world = test_new_world(*state, CAPACITY);
    const sp_box space = {sp_v3_splat(-40), sp_v3_splat(40)};
    sp_placement_id ids[CAPACITY] = {{0}};
    uint64_t random = 5;
    for (uint32_t step = 0; step < STEPS; step++) {
        sp_placement_id *id = &ids[test_random(&random) % CAPACITY];
        bool is_draining = step / (STEPS / 4) % 2;
        sp_transform transform = test_random_transform(&random, space);
        if (!id->generation && !is_draining) {
            *id = test_place(world, pack, step % 3 ? test_random_point(&random, space) : space.low);
        } else if (id->generation && (is_draining || step % 7 == 0)) {
            assert_int_equal(sp_world_remove(world, *id), SP_OK);
            *id = (sp_placement_id){0};
        } else if (id->generation) {
            assert_int_equal(sp_world_move(world, *id, NULL, &transform), SP_OK);
        }
        if (step % 50)
            continue;
        assert_int_equal(check_tree(&world->tree), sp_world_get_info(world).placement_count);
        assert_true(world->tree.top.node_count <= sp_rtree_node_limit(CAPACITY));
        sp_box box = sp_transform_box(&transform, sp_box_grow(unit_box, 15));
        uint32_t wanted = 0;
        sp_pose pose;
        for (uint32_t i = 0; i < CAPACITY; i++)
            wanted += sp_world_get_pose(world, ids[i], SP_WHOLE_PACK, &pose) == SP_OK &&
                      sp_box_overlaps(pose.bounds, box);
        uint32_t count;
        sp_world_find(world, box, NULL, 0, &count);
        assert_int_equal(count, wanted);
    }
}

static void a_stale_id_is_an_error_even_once_its_index_is_reused(void **state)
{
    const sp_pack *pack = compile_crate(*state);
    sp_world *world = test_new_world(*state, 1);
    sp_placement placement = sp_placement_defaults(pack);
    sp_placement_id stale = test_place(world, pack, sp_v3_splat(0));
    assert_int_equal(sp_world_place(world, &placement, NULL), SP_ERR_WORLD_FULL);
    assert_int_equal(sp_world_remove(world, stale), SP_OK);
    assert_true(height_at(world, 0, 0, NULL) == -1);
    sp_placement_id fresh = test_place(world, pack, sp_v3_splat(0));
    assert_int_equal(fresh.index, stale.index);

    sp_query_options options = sp_query_defaults();
    options.skip_placement = stale;
    sp_hit hit;
    assert_int_equal(cast_down(world, 0, 0, &options, &hit), SP_ERR_PLACEMENT);
    assert_int_equal(sp_world_remove(world, stale), SP_ERR_PLACEMENT);
    assert_int_equal(sp_world_remove(world, (sp_placement_id){0}), SP_ERR_PLACEMENT);
    assert_int_equal(sp_world_move(world, stale, NULL, NULL), SP_ERR_PLACEMENT);
    assert_int_equal(sp_world_set(world, stale, &placement), SP_ERR_PLACEMENT);
    assert_int_equal(cast_down(world, 0, 0, NULL, &hit), SP_OK);
    assert_memory_equal(&hit.placement, &fresh, sizeof fresh);
}

static void each_mistake_has_a_status_of_its_own(void **state)
{
    const sp_pack *pack = compile_crate(*state);
    sp_world *world = test_new_world(*state, 4);
    sp_placement bad[7];
    for (int i = 0; i < 7; i++)
        bad[i] = sp_placement_defaults(pack);
    bad[0].size = 0;
    bad[1].node = sp_node_find(pack, "Lidd", 0);
    bad[2].node = sp_node_find(pack, "Block", 0);
    bad[3].position[1] = NAN;
    bad[4].transform = (sp_transform){0};
    bad[5].transform.m[0][1] = INFINITY;
    bad[6].pack = NULL;
    const sp_status wanted[7] = {SP_ERR_OPTIONS,   SP_ERR_NODE,      SP_ERR_NODE, SP_ERR_TRANSFORM,
                                 SP_ERR_TRANSFORM, SP_ERR_TRANSFORM, SP_ERR_SHAPE};
    for (int i = 0; i < 7; i++)
        assert_int_equal(sp_world_place(world, &bad[i], NULL), wanted[i]);
    assert_int_equal(sp_world_get_info(world).placement_count, 0);

    test_place(world, pack, sp_v3_splat(0));
    sp_hit hits[2];
    sp_ray rays[2] = {down_at(0, 0), {.origin = {0, 5, 0}, .direction = {0, -1, 0}}};
    assert_int_equal(sp_world_raycast(world, &rays[1], NULL, hits), SP_ERR_MAX_DISTANCE);
    assert_int_equal(sp_world_raycast_batch(world, rays, 2, NULL, hits), SP_ERR_MAX_DISTANCE);
    assert_true(hits[0].triangle != SP_NONE && hits[1].triangle == SP_NONE);
    rays[0].direction = sp_v3_splat(0);
    assert_int_equal(sp_world_raycast(world, rays, NULL, hits), SP_ERR_RAY);
    sp_contact contact;
    sp_shape shape = sp_shape_sphere(sp_v3_splat(0), -1);
    assert_int_equal(sp_world_sweep(world, &shape, sp_v3_splat(1), NULL, &contact), SP_ERR_SHAPE);
    sp_query_options options = sp_query_defaults();
    options.state = test_new_state(*state);
    assert_int_equal(cast_down(world, 0, 0, &options, hits), SP_ERR_OPTIONS);
    assert_int_equal(sp_world_init(4, NULL, sp_world_size(4), &world), SP_ERR_MEMORY);
}

static void a_node_stands_at_the_position_and_keeps_its_scale(void **state)
{
    const sp_pack *pack = compile_crate(*state);
    sp_world *world = test_new_world(*state, 1);
    sp_placement placement = sp_placement_defaults(pack);
    placement.node = sp_node_find(pack, "Lid", 0);
    placement.position[2] = 10;
    sp_placement_id id;
    assert_int_equal(sp_world_place(world, &placement, &id), SP_OK);
    assert_true(height_at(world, 0.9f, 10, NULL) == 2);
    assert_true(height_at(world, -3, 10, NULL) == -1);

    uint32_t node;
    assert_int_equal(sp_world_solid_at(world, sp_v3(0, 1, 10), NULL, &id, &node), SP_OK);
    assert_int_equal(node, placement.node);
    assert_int_equal(sp_world_solid_at(world, sp_v3(-3, 0.5f, 10), NULL, &id, &node), SP_OK);
    assert_int_equal(node, SP_NONE);
}

static void a_placement_can_be_skipped_whole_in_part_or_by_trait(void **state)
{
    const sp_pack *pack = compile_crate(*state);
    sp_world *world = test_new_world(*state, 2);
    test_place(world, pack, sp_v3_splat(0));
    sp_query_options options = sp_query_defaults();
    sp_placement_id upper = options.skip_placement = test_place(world, pack, sp_v3(0, 1, 0));
    assert_true(height_at(world, 0, 0, &options) == 1 && height_at(world, 3, 0, &options) == 2);
    options.skip_instance = 0;
    assert_true(height_at(world, 0, 0, &options) == 1 && height_at(world, 3, 0, &options) == 3);

    sp_placement placement;
    assert_int_equal(sp_world_get(world, upper, &placement), SP_OK);
    placement.traits &= ~SP_TRAIT_COLLIDE;
    assert_int_equal(sp_world_set(world, upper, &placement), SP_OK);
    options = sp_query_defaults();
    options.traits = SP_TRAIT_DRAW;
    assert_true(height_at(world, 0, 0, NULL) == 1 && height_at(world, 0, 0, &options) == 2);
}

static void what_is_not_loaded_fails_only_the_queries_that_it_could_change(void **state)
{
    const sp_pack *pack = compile_crate(*state);
    sp_world *world = test_new_world(*state, 2);
    test_place(world, pack, sp_v3_splat(0));
    sp_placement cellar = sp_placement_defaults(NULL);
    cellar.bounds = (sp_box){{-9, -9, -9}, {9, -5, 9}};
    sp_placement_id id;
    assert_int_equal(sp_world_place(world, &cellar, &id), SP_OK);

    sp_hit hit;
    assert_true(height_at(world, 0, 0, NULL) == 1 && height_at(world, 20, 0, NULL) == -1);
    assert_int_equal(cast_down(world, 0, 5, NULL, &hit), SP_ERR_NOT_LOADED);
    assert_memory_equal(&hit.placement, &id, sizeof id);
    assert_int_equal(sp_world_closest_point(world, sp_v3(0, -1, 0), 99, NULL, &hit), SP_OK);
    assert_int_equal(sp_world_closest_point(world, sp_v3(0, -4, 0), 99, NULL, &hit),
                     SP_ERR_NOT_LOADED);
    sp_shape ball = sp_shape_sphere(sp_v3(0, 0, 5), 0.5f);
    sp_contact contact;
    assert_int_equal(sp_world_sweep(world, &ball, sp_v3(0, -4, 0), NULL, &contact), SP_OK);
    assert_int_equal(sp_world_sweep(world, &ball, sp_v3(0, -5, 0), NULL, &contact),
                     SP_ERR_NOT_LOADED);
    assert_true(contact.fraction == 0);

    cellar.pack = pack;
    assert_int_equal(sp_world_set(world, id, &cellar), SP_OK);
    assert_true(height_at(world, 0, 5, NULL) == -1);
}

static void a_ball_slides_across_the_seam_between_two_packs(void **state)
{
    const sp_pack *pack = compile_crate(*state);
    sp_world *world = test_new_world(*state, 2);
    test_place(world, pack, sp_v3_splat(0));
    test_place(world, pack, sp_v3(0, 0, 1));
    sp_shape ball = sp_shape_sphere(sp_v3(0, 1.25f, 0), 0.25f);
    sp_contact contacts[16];
    assert_int_equal(sp_world_sweep(world, &ball, sp_v3(0, 0, 1), NULL, contacts), SP_OK);
    assert_true(contacts[0].fraction == 1);

    ball.center = sp_v3(0, 1.15f, 0.45f);
    uint32_t count;
    assert_int_equal(sp_world_overlap(world, &ball, NULL, contacts, 16, &count), SP_OK);
    assert_true(count > 2);
    for (uint32_t i = 0; i < count; i++)
        assert_true(contacts[i].normal.y == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_SCENE(the_tree_follows_any_run_of_changes),
        TEST_WITH_SCENE(a_stale_id_is_an_error_even_once_its_index_is_reused),
        TEST_WITH_SCENE(each_mistake_has_a_status_of_its_own),
        TEST_WITH_SCENE(a_node_stands_at_the_position_and_keeps_its_scale),
        TEST_WITH_SCENE(a_placement_can_be_skipped_whole_in_part_or_by_trait),
        TEST_WITH_SCENE(what_is_not_loaded_fails_only_the_queries_that_it_could_change),
        TEST_WITH_SCENE(a_ball_slides_across_the_seam_between_two_packs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
