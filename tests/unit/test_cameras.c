/* The viewer's cameras and its first view, which need no OpenGL. */
#include "tests/support/scene.h"

#include "tools/sceneview/camera_rig.h"

#define FRAME_SECONDS (1.0f / 60)

typedef struct fixture {
    test_scene *scene;
    sp_loaded_pack pack;
    sp_pack_set set;
} fixture;

static void compile(fixture *made)
{
    made->pack = (sp_loaded_pack){.pack = &made->scene->pack};
    sp_pack_get_info(test_scene_compile(made->scene), &made->pack.info);
    made->set = (sp_pack_set){.build = &made->scene->build,
                              .packs = &made->pack,
                              .named_count = 1,
                              .pack_count = 1,
                              .bounds = made->pack.info.bounds};
    size_t size = sp_world_size(1);
    void *memory = sp_arena_alloc(&made->scene->build.arena, size, 1);
    assert_int_equal(sp_world_init(1, memory, size, &made->set.world), SP_OK);
    sp_placement placement = sp_placement_defaults(made->pack.pack);
    placement.user_data = &made->pack;
    assert_int_equal(sp_world_place(made->set.world, &placement, &made->pack.placement), SP_OK);
}

static void add_block(test_scene *scene, sp_box box)
{
    test_add_node(scene, "Block", SP_NONE, test_add_box(scene, box, 0), NULL);
}

/* A floor at y = 0 from -10 to 10, with a wall across it at z = -5. */
static void make_yard(fixture *made)
{
    made->scene = test_scene_new();
    add_block(made->scene, (sp_box){{-10, -1, -10}, {10, 0, 10}});
    add_block(made->scene, (sp_box){{-10, 0, -6}, {10, 3, -5}});
    compile(made);
}

static sp_rig rig_at(sp_vec3 eye, sp_vec3 target, sp_rig_mode mode)
{
    sp_rig rig;
    sp_rig_start(&rig, &(sp_viewpoint){eye, target, {0, 1, 0}, .fov = 60}, mode);
    return rig;
}

static sp_view view_of(const sp_rig *rig)
{
    sp_viewpoint viewpoint = sp_rig_viewpoint(rig);
    return sp_viewpoint_view(&viewpoint, 1, 1);
}

static void assert_near(sp_vec3 a, sp_vec3 b, float within)
{
    assert_float_equal(sp_v3_distance(a, b), 0, within);
}

/* Runs for a while, asserting that no frame moves or turns the camera far. */
static void run_smoothly(sp_rig *rig, const sp_pack_set *set, sp_view last, sp_vec3 move,
                         int frames)
{
    for (int frame = 0; frame < frames; frame++) {
        sp_rig_advance(rig, set, (sp_move_input){.move = move}, FRAME_SECONDS);
        sp_view view = view_of(rig);
        assert_near(view.eye, last.eye, 0.6f);
        assert_near(view.forward, last.forward, 0.12f);
        assert_near(view.up, last.up, 0.12f);
        last = view;
    }
}

static void no_change_of_mode_makes_the_camera_jump(void **state)
{
    (void)state;
    fixture yard;
    make_yard(&yard);
    for (int pair = 0; pair < 16; pair++) {
        sp_rig rig = rig_at(sp_v3(2, 8, 4), sp_v3(0, 0, 0), SP_RIG_ORBIT);
        for (int shift = 0; shift <= 2; shift += 2) {
            sp_view before = view_of(&rig);
            assert_true(sp_rig_set_mode(&rig, &yard.set, (sp_rig_mode)(pair >> shift & 3)));
            run_smoothly(&rig, &yard.set, before, sp_v3_splat(0), pair & 1 ? 15 : 60);
        }
    }
    test_scene_free(yard.scene);
}

static void a_glide_arrives_and_comes_to_rest(void **state)
{
    (void)state;
    fixture yard;
    make_yard(&yard);
    sp_rig rig = rig_at(sp_v3(0, 2, 5), sp_v3(0, 2, 0), SP_RIG_FLY);
    sp_view before = view_of(&rig);
    sp_rig_go_to(&rig, &(sp_viewpoint){{5, 2, 0}, {0, 2, 0}, {0, 1, 0}, .fov = 30});
    run_smoothly(&rig, &yard.set, before, sp_v3_splat(0), 60);
    assert_near(view_of(&rig).eye, sp_v3(5, 2, 0), 1e-5f);
    assert_near(view_of(&rig).forward, sp_v3(-1, 0, 0), 1e-5f);
    assert_false(sp_rig_advance(&rig, &yard.set, (sp_move_input){0}, FRAME_SECONDS));
    test_scene_free(yard.scene);
}

static void an_orbit_keeps_its_pivot_and_goes_over_the_top(void **state)
{
    (void)state;
    sp_vec3 pivot = {1, 2, 3};
    sp_rig rig = rig_at(sp_v3(1, 2, 8), pivot, SP_RIG_ORBIT);
    for (int i = 0; i < 100; i++)
        sp_rig_turn(&rig, 0, SP_PI / 100);
    assert_near(view_of(&rig).eye, sp_v3(1, 2, -2), 1e-3f);
    assert_near(view_of(&rig).up, sp_v3(0, -1, 0), 1e-3f);

    uint64_t random = 7;
    for (int i = 0; i < 1000; i++)
        sp_rig_turn(&rig, test_random_between(&random, -1, 1), test_random_between(&random, -1, 1));
    sp_view view = view_of(&rig);
    assert_near(sp_v3_add_scaled(view.eye, view.forward, 5), pivot, 1e-2f);
    assert_float_equal(sp_v3_cross(view.forward, view.up).y, 0, 1e-3);
}

static void a_walker_stops_at_a_wall_and_a_follower_stays_before_it(void **state)
{
    (void)state;
    fixture yard;
    make_yard(&yard);
    sp_rig rig = rig_at(sp_v3(0, 3, 0), sp_v3(0, 3, -1), SP_RIG_FLY);
    assert_true(sp_rig_set_mode(&rig, &yard.set, SP_RIG_WALK));
    run_smoothly(&rig, &yard.set, view_of(&rig), sp_v3(0, 0, 1), 180);
    assert_near(view_of(&rig).eye, sp_v3(0, 1.65f, -4.65f), 0.03f);

    sp_rig_turn(&rig, SP_PI, 0);
    assert_true(sp_rig_set_mode(&rig, &yard.set, SP_RIG_FOLLOW));
    run_smoothly(&rig, &yard.set, view_of(&rig), sp_v3_splat(0), 60);
    assert_true(view_of(&rig).eye.z > -5 && view_of(&rig).eye.z < -4.7f);
    test_scene_free(yard.scene);
}

static void a_walker_takes_half_metre_stairs_both_ways_but_not_a_table(void **state)
{
    (void)state;
    fixture made = {.scene = test_scene_new()};
    add_block(made.scene, (sp_box){{-10, -1, -10}, {10, 0, 10}});
    add_block(made.scene, (sp_box){{-10, 0, 2}, {10, 0.75f, 3}});
    for (int step = 1; step <= 6; step++) {
        float rise = 0.5f * (float)step;
        add_block(made.scene, (sp_box){{-10, rise - 0.5f, -10}, {10, rise, -1 - rise}});
    }
    add_block(made.scene, (sp_box){{-10, 3, -7}, {10, 6, -6}});
    compile(&made);
    sp_rig rig = rig_at(sp_v3(0, 2, 0), sp_v3(0, 2, -1), SP_RIG_FLY);
    assert_true(sp_rig_set_mode(&rig, &made.set, SP_RIG_WALK));
    run_smoothly(&rig, &made.set, view_of(&rig), sp_v3(0, 0, 1), 150);
    assert_near(view_of(&rig).eye, sp_v3(0, 4.65f, -5.65f), 0.03f);
    run_smoothly(&rig, &made.set, view_of(&rig), sp_v3(0, 0, -1), 180);
    assert_near(view_of(&rig).eye, sp_v3(0, 1.65f, 1.65f), 0.03f);
    test_scene_free(made.scene);
}

static void a_walker_who_falls_off_the_world_is_put_back(void **state)
{
    (void)state;
    fixture yard;
    make_yard(&yard);
    sp_rig rig = rig_at(sp_v3(9, 2, 0), sp_v3(10, 2, 0), SP_RIG_FLY);
    assert_true(sp_rig_set_mode(&rig, &yard.set, SP_RIG_WALK));
    for (int frame = 0; frame < 400; frame++)
        sp_rig_advance(&rig, &yard.set, (sp_move_input){.move.z = frame < 60 ? 1 : 0},
                       FRAME_SECONDS);
    assert_true(rig.body.grounded);
    assert_near(view_of(&rig).eye, sp_v3(10, 1.65f, 0), 0.4f);
    test_scene_free(yard.scene);
}

static void the_first_view_of_an_interior_is_from_inside_and_down_its_length(void **state)
{
    (void)state;
    fixture hall = {.scene = test_scene_new()};
    sp_box inside = {{0, 0, 0}, {30, 3, 6}};
    for (int side = 0; side < 6; side++) {
        float corners[2][3] = {{-1, -1, -1}, {31, 4, 7}};
        corners[side % 2][side / 2] = sp_v3_axis(side % 2 ? inside.low : inside.high, side / 2);
        add_block(hall.scene, (sp_box){sp_v3_load(corners[0]), sp_v3_load(corners[1])});
    }
    compile(&hall);
    sp_viewpoint first = sp_viewpoint_suggest(&hall.set, 0, 60, 1.5f);
    assert_true(sp_box_holds(inside, first.eye));
    assert_float_equal(first.eye.y, 1.65f, 1e-3);
    assert_true(sp_v3_distance(first.eye, first.target) > 10);
    test_scene_free(hall.scene);
}

static void the_first_view_of_anything_else_holds_all_of_it(void **state)
{
    (void)state;
    fixture yard;
    make_yard(&yard);
    sp_viewpoint first = sp_viewpoint_suggest(&yard.set, 0, 40, 0.5f);
    sp_view view = sp_viewpoint_view(&first, 100, 200);
    float widest = 0;
    for (int i = 0; i < 8; i++) {
        sp_vec3 corner = sp_v3(i & 1 ? 10 : -10, i & 2 ? 3 : -1, i & 4 ? 10 : -10);
        sp_vec3 p = sp_v3_sub(corner, view.eye);
        p = sp_v3_scale(p, 1 / sp_v3_dot(p, view.forward));
        widest = sp_max(widest, fabsf(sp_v3_dot(p, view.up)) / view.top);
        widest =
            sp_max(widest, fabsf(sp_v3_dot(p, sp_v3_cross(view.forward, view.up))) / view.right);
    }
    assert_float_equal(widest, 0.92f, 0.07f);
    test_scene_free(yard.scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_change_of_mode_makes_the_camera_jump),
        cmocka_unit_test(a_glide_arrives_and_comes_to_rest),
        cmocka_unit_test(an_orbit_keeps_its_pivot_and_goes_over_the_top),
        cmocka_unit_test(a_walker_stops_at_a_wall_and_a_follower_stays_before_it),
        cmocka_unit_test(a_walker_takes_half_metre_stairs_both_ways_but_not_a_table),
        cmocka_unit_test(a_walker_who_falls_off_the_world_is_put_back),
        cmocka_unit_test(the_first_view_of_an_interior_is_from_inside_and_down_its_length),
        cmocka_unit_test(the_first_view_of_anything_else_holds_all_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
