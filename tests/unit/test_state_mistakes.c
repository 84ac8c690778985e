/* Every kind of query refuses another pack's state, and one that was changed and never updated. */
#include "scenepack.h"
#include "tests/support/clutter.h"

enum { RAYS = 64 };

static const sp_box cube = {{-1, -1, -1}, {1, 1, 1}};

/* Packs of any `size` have the same nodes. */
static test_scene *make_scene(float size)
{
    test_scene *scene = test_scene_new();
    test_add_block(scene, "Still", sp_box_grow(cube, size));
    uint32_t lift = test_add_block(scene, "Lift", cube);
    scene->source.nodes.items[lift].rules.dynamic = true;
    test_scene_compile(scene);
    return scene;
}

static void assert_queries_give(test_scene *scene, const sp_state *state, sp_status wanted)
{
    const sp_pack *pack = &scene->pack;
    sp_query_options options = sp_query_defaults();
    options.state = state;
    sp_character_options body = sp_character_defaults();
    body.query = &options;
    const sp_vec3 eye = {0, 9, 0};
    const sp_shape ball = sp_shape_sphere(eye, 1);
    const sp_view view = sp_view_perspective(eye, cube.low, sp_v3(0, 1, 0), 60, 64, 64);
    sp_ray rays[RAYS];
    for (int i = 0; i < RAYS; i++)
        rays[i] = sp_ray_between(eye, cube.low);
    size_t size = sp_cull_scratch_size(pack) + sp_sight_size(pack);
    void *scratch = sp_arena_alloc(&scene->build.arena, size, 1);
    sp_hit hits[RAYS];
    sp_contact contact;
    sp_triangle triangle;
    sp_volumes volumes;
    sp_character character = {.position = eye};
    sp_sensor sensor = {0};
    sp_draw_list list = {0};
    uint32_t count;
    bool yes;
    const sp_status statuses[] = {
        sp_raycast(pack, rays, &options, hits),
        sp_raycast_any(pack, rays, &options, &yes),
        sp_raycast_batch(pack, rays, RAYS, &options, hits),
        sp_raycast_all(pack, rays, &options, hits, RAYS, &count),
        sp_closest_point(pack, eye, 1, &options, hits),
        sp_sweep(pack, &ball, eye, &options, &contact),
        sp_overlap(pack, &ball, &options, NULL, 0, &count),
        sp_collect_triangles(pack, (sp_box){eye, eye}, &options, NULL, 0, &count),
        sp_range_sphere(pack, eye, 1, &options, NULL, 0, &count),
        sp_triangle_get(pack, state, (sp_triangle_id){0, 0}, &triangle),
        sp_volumes_get(pack, state, 1, &volumes),
        sp_mesh_touches(pack, 0, 1, &options, &yes),
        sp_solid_at(pack, eye, &options, &count),
        sp_can_see(pack, state, eye, cube, scratch, size, &yes),
        sp_cull(pack, state, &view, NULL, scratch, size, &list),
        sp_character_move(pack, &character, eye, 0.1f, &body),
        sp_sensor_update(pack, &sensor, &ball, eye, &options),
    };
    for (size_t i = 0; i < SP_LENGTH(statuses); i++)
        assert_int_equal(statuses[i] == SP_ERR_FULL ? SP_OK : statuses[i], wanted);
}

static void another_packs_state_is_refused_even_with_the_same_nodes(void **unused)
{
    (void)unused;
    test_scene *scenes[3] = {make_scene(1), make_scene(2), make_scene(1)};
    sp_state *state = test_new_state(scenes[0]);
    const sp_pack *other = &scenes[1]->pack;
    sp_pose pose;
    assert_queries_give(scenes[1], state, SP_ERR_WRONG_STATE);
    assert_int_equal(sp_state_get_pose(other, state, 1, &pose), SP_ERR_WRONG_STATE);
    assert_int_equal(sp_state_set_enabled(other, state, 1, false), SP_ERR_WRONG_STATE);
    assert_int_equal(sp_state_update(other, state), SP_ERR_WRONG_STATE);
    assert_queries_give(scenes[2], state, SP_OK); /* the same pack, opened again */
    for (size_t i = 0; i < SP_LENGTH(scenes); i++)
        test_scene_free(scenes[i]);
}

static void a_state_needs_an_update_only_once_it_has_been_changed(void **unused)
{
    (void)unused;
    test_scene *scene = make_scene(1);
    sp_state *state = test_new_state(scene);
    assert_queries_give(scene, state, SP_OK);
    sp_state_set_enabled(&scene->pack, state, 1, false);
    assert_queries_give(scene, state, SP_ERR_NOT_UPDATED);
    sp_pose pose;
    assert_int_equal(sp_state_get_pose(&scene->pack, state, 1, &pose), SP_OK);

    /* A game may set and ask in turn, and update at the end of its tick. */
    sp_state_update(&scene->pack, state);
    sp_state_set_enabled(&scene->pack, state, 1, true);
    assert_queries_give(scene, state, SP_OK);
    test_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_packs_state_is_refused_even_with_the_same_nodes),
        cmocka_unit_test(a_state_needs_an_update_only_once_it_has_been_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
