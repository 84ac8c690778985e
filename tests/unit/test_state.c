/* Moving nodes, switches and doors, and what queries then see. */
#include "runtime/core/scene/state.h"
#include "scenepack/collide.h"
#include "scenepack/state.h"
#include "tests/support/clutter.h"

static const sp_box cube = {{-0.5f, -0.5f, -0.5f}, {0.5f, 0.5f, 0.5f}};

static sp_transform shift(float x, float y, float z)
{
    return sp_transform_make(sp_v3(x, y, z), sp_v3(0, 1, 0), 0, 1);
}

static uint32_t add_cube(test_scene *scene, const char *name, uint32_t parent, float x)
{
    sp_transform place = shift(x, 0, 0);
    return test_add_node(scene, name, parent, test_add_box(scene, cube, 0), &place);
}

/* The node that a ray from above meets at (x, z), or SP_NONE. */
static uint32_t node_below(const sp_pack *pack, const sp_state *state, float x, float z)
{
    sp_query_options options = sp_query_defaults();
    options.state = state;
    sp_ray ray = {.origin = {x, 50, z}, .direction = {0, -1, 0}, .max_distance = 100};
    sp_hit hit;
    assert_int_equal(sp_raycast(pack, &ray, &options, &hit), SP_OK);
    return hit.node;
}

static sp_pose pose_of(const sp_pack *pack, const sp_state *state, uint32_t node)
{
    sp_pose pose;
    assert_int_equal(sp_state_get_pose(pack, state, node, &pose), SP_OK);
    return pose;
}

static void a_child_follows_its_parent_and_rays_see_it(void **unused)
{
    (void)unused;
    test_scene *scene = test_scene_new();
    uint32_t root = add_cube(scene, "Root", SP_NONE, -9);
    uint32_t arm = add_cube(scene, "Arm", root, 9);
    uint32_t hand = add_cube(scene, "Hand", arm, 4);
    scene->source.nodes.items[arm].rules.dynamic = true;
    scene->source.nodes.items[hand].rules.dynamic = true;
    const sp_pack *pack = test_scene_compile(scene);
    sp_state *state = test_new_state(scene);

    sp_transform turned = sp_transform_make(sp_v3(9, 0, 0), sp_v3(0, 1, 0), 90, 1);
    assert_int_equal(sp_state_update(pack, state), SP_OK);
    assert_int_equal(sp_state_set_transform(pack, state, arm, &turned), SP_OK);
    assert_int_equal(node_below(pack, state, 4, 0), hand);
    assert_int_equal(sp_state_update(pack, state), SP_OK);
    assert_int_equal(node_below(pack, state, 4, 0), SP_NONE);
    assert_int_equal(node_below(pack, state, 0, -4), hand);
    assert_int_equal(node_below(pack, NULL, 4, 0), hand);
    assert_float_equal(pose_of(pack, state, root).bounds.low.z, -4.5f, 1e-4f);
    assert_float_equal(pose_of(pack, state, root).bounds.high.x, 0.5f, 1e-4f);
    assert_true(pose_of(pack, state, hand).flags & SP_POSE_MOVED);

    sp_transform home = pose_of(pack, NULL, arm).local;
    assert_int_equal(sp_state_set_transform(pack, state, arm, &home), SP_OK);
    assert_int_equal(sp_state_update(pack, state), SP_OK);
    assert_false(pose_of(pack, state, hand).flags & SP_POSE_MOVED);
    assert_int_equal(node_below(pack, state, 4, 0), hand);
    test_scene_free(scene);
}

static void a_switch_has_one_child_on_or_none(void **unused)
{
    (void)unused;
    test_scene *scene = test_scene_new();
    uint32_t damage = test_add_node(scene, "Damage", SP_NONE, SP_NONE, NULL);
    scene->source.nodes.items[damage].rules.is_switch = true;
    uint32_t whole = add_cube(scene, "Whole", damage, 0);
    uint32_t handle = add_cube(scene, "Handle", whole, -2);
    uint32_t broken = add_cube(scene, "Broken", damage, 2);
    const sp_pack *pack = test_scene_compile(scene);
    sp_state *state = test_new_state(scene);

    const uint32_t picks[] = {0, 1, SP_NONE, 0};
    for (size_t i = 0; i < SP_LENGTH(picks); i++) {
        if (i > 0)
            assert_int_equal(sp_state_set_switch(pack, state, damage, picks[i]), SP_OK);
        assert_int_equal(sp_state_update(pack, state), SP_OK);
        assert_int_equal(node_below(pack, state, -2, 0), picks[i] == 0 ? handle : SP_NONE);
        assert_int_equal(node_below(pack, state, 2, 0), picks[i] == 1 ? broken : SP_NONE);
        assert_int_equal(pose_of(pack, state, damage).child, picks[i]);
        assert_int_equal(sp_box_is_empty(pose_of(pack, state, damage).bounds), picks[i] == SP_NONE);
    }
    assert_int_equal(sp_state_set_switch(pack, state, damage, 2), SP_ERR_ARGUMENT);
    assert_int_equal(sp_state_set_switch(pack, state, whole, 0), SP_ERR_ARGUMENT);
    test_scene_free(scene);
}

static void what_cannot_change_is_refused(void **unused)
{
    (void)unused;
    test_scene *scene = test_scene_new();
    uint32_t wall = add_cube(scene, "Wall", SP_NONE, 0);
    uint32_t door = add_cube(scene, "Door", SP_NONE, 3);
    scene->source.nodes.items[door].rules.door = true;
    const sp_pack *pack = test_scene_compile(scene);
    sp_state *state = test_new_state(scene);

    sp_transform place = shift(1, 0, 0);
    assert_int_equal(sp_state_set_transform(pack, state, wall, &place), SP_ERR_ARGUMENT);
    assert_int_equal(sp_state_set_transform(pack, state, 99, &place), SP_ERR_ARGUMENT);
    assert_int_equal(sp_state_set_enabled(pack, state, wall, false), SP_ERR_ARGUMENT);
    assert_int_equal(sp_state_set_door(pack, state, wall, true), SP_ERR_ARGUMENT);
    place.m[1][3] = NAN;
    assert_int_equal(sp_state_set_transform(pack, state, door, &place), SP_ERR_ARGUMENT);

    assert_false(sp_state_door_is_open(state, door));
    assert_int_equal(sp_state_set_door(pack, state, door, true), SP_OK);
    assert_true(sp_state_door_is_open(state, door));
    assert_int_equal(node_below(pack, state, 3, 0), door);

    place = sp_transform_make(sp_v3(3, 0, 0), sp_v3(0, 1, 0), 0, 0);
    assert_int_equal(sp_state_set_transform(pack, state, door, &place), SP_OK);
    assert_int_equal(sp_state_update(pack, state), SP_OK);
    assert_int_equal(node_below(pack, state, 3, 0), SP_NONE);

    void *memory = state;
    assert_int_equal(sp_state_init(pack, memory, sp_state_size(pack) - 1, &state), SP_ERR_ARGUMENT);
    assert_null(state);
    test_scene_free(scene);
}

static void assert_bounds_are_those_of_subtrees(test_scene *scene, const sp_state *state)
{
    const sp_pack *pack = &scene->pack;
    for (uint32_t node = 0; node < SP_COUNT(pack, NODES); node++) {
        sp_box wanted = sp_box_empty();
        for (uint32_t i = node; i < SP_ARRAY(pack, NODES)[node].end; i++)
            wanted = sp_box_union(wanted, sp_state_own_bounds(pack, state, i));
        sp_box got = pose_of(pack, state, node).bounds;
        assert_true(sp_v3_equal(got.low, wanted.low) && sp_v3_equal(got.high, wanted.high));
    }
}

static void assert_moved_are_found(const sp_pack *pack, const sp_state *state, sp_box box)
{
    uint64_t wanted = 0;
    for (uint32_t i = 1; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *now = sp_state_instance(pack, state, i);
        if (sp_instance_is_on(now) && (now->flags & SP_STATE_INSTANCE_MOVED) &&
            sp_box_overlaps(box, sp_box_load(&now->bounds)))
            wanted += (uint64_t)i * i * i + 1;
    }
    uint32_t cursor = 0;
    for (uint32_t i; (i = sp_state_next_in_box(state, box, &cursor)) != SP_NONE;)
        wanted -= (uint64_t)i * i * i + 1;
    assert_int_equal(wanted, 0);
}

static void updates_match_a_fresh_computation_in_a_random_graph(void **unused)
{
    (void)unused;
    uint64_t random = 1;
    sp_box near = sp_box_grow((sp_box){0}, 4);
    test_scene *scene = test_scene_new();
    uint32_t mesh = test_add_box(scene, cube, 0);
    for (uint32_t i = 0; i < 150; i++) {
        uint32_t parent = i < 3 ? SP_NONE : test_random(&random) % i;
        sp_transform place = test_random_transform(&random, near);
        test_add_node(scene, "Node", parent, i % 4 ? mesh : SP_NONE, &place);
        sp_source_node *nodes = scene->source.nodes.items;
        nodes[i].rules.dynamic = i % 5 == 4 || (parent != SP_NONE && nodes[parent].rules.dynamic);
    }
    const sp_pack *pack = test_scene_compile(scene);
    sp_state *state = test_new_state(scene);
    assert_bounds_are_those_of_subtrees(scene, NULL);

    for (int round = 0; round < 300; round++) {
        uint32_t node = test_random(&random) % SP_COUNT(pack, NODES);
        sp_transform place = test_random_transform(&random, near);
        if (round % 10 == 9)
            test_stir(pack, state, near, &random);
        else if (sp_state_set_transform(pack, state, node, &place) == SP_OK)
            assert_int_equal(sp_state_update(pack, state), SP_OK);
        /* A copy of the bytes is as good as the original. */
        state = sp_arena_copy(&scene->build.arena, state, sp_state_size(pack), 1);
        assert_bounds_are_those_of_subtrees(scene, state);
        sp_vec3 center = test_random_point(&random, near);
        assert_moved_are_found(pack, state, sp_box_grow((sp_box){center, center}, 3));
    }
    test_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_follows_its_parent_and_rays_see_it),
        cmocka_unit_test(a_switch_has_one_child_on_or_none),
        cmocka_unit_test(what_cannot_change_is_refused),
        cmocka_unit_test(updates_match_a_fresh_computation_in_a_random_graph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
