/* Light at points that are on or in surfaces, and on objects that are partly buried. Two rooms lie
 * one above the other, and only the upper has a lamp. */
#include "scenepack/light.h"
#include "tests/support/scene.h"
#include "tools/scenec/light/light.h"

static int bake_rooms(void **state)
{
    test_scene *scene = *state = test_scene_new();
    const sp_box walls[] = {{{-5, -0.2f, -5}, {5, 0, 5}},  {{-5, 3, -5}, {5, 3.2f, 5}},
                            {{-5, -3.2f, -5}, {5, -3, 5}}, {{-5, -3, -5}, {-4.8f, 3, 5}},
                            {{4.8f, -3, -5}, {5, 3, 5}},   {{-5, -3, -5}, {5, 3, -4.8f}},
                            {{-5, -3, 4.8f}, {5, 3, 5}},   {{1, 0, 2}, {4.8f, 3, 4.8f}}};
    for (size_t i = 0; i < SP_LENGTH(walls); i++)
        test_add_block(scene, "Wall", walls[i]);
    *SP_PUSH(&scene->build.arena, scene->source.lights) =
        (sp_source_light){.name = "Lamp",
                          .record = {.node = SP_NONE,
                                     .direction = {0, -1, 0},
                                     .right = {1, 0, 0},
                                     .color = {1, 1, 1},
                                     .intensity = 100},
                          .position = {-2, 2.5, 0}};
    sp_light_settings *light = &scene->settings.light;
    *light = (sp_light_settings){
        .enabled = true, .texels_per_metre = 1, .samples = 4, .bounces = 1, .probe_spacing = 1};
    test_scene_compile(scene);
    assert_int_equal(sp_light_stage(&scene->build, light, NULL, NULL, &scene->model), SP_DONE);
    test_scene_pack(scene);
    return 0;
}

static float lux_from_above(const sp_pack *pack, sp_vec3 point)
{
    sp_harmonics light;
    float lux[3];
    assert_int_equal(sp_light_at_point(pack, point, SP_NONE, &light), SP_OK);
    sp_harmonics_irradiance(&light, sp_v3(0, 1, 0), lux);
    return lux[1];
}

static sp_light_grid grid_of(const sp_pack *pack, sp_box bounds, sp_vec3 position, float degrees)
{
    sp_transform place =
        sp_transform_compose(position, sp_quaternion_make(sp_v3(0, 1, 0), degrees), sp_v3_splat(1));
    sp_light_grid grid;
    assert_int_equal(sp_light_grid_make(pack, bounds, &place, SP_NONE, UINT32_MAX, &grid), SP_OK);
    return grid;
}

static void a_point_on_or_just_in_the_floor_has_the_light_above_it(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;
    const float heights[] = {1e-5f, 0, -1e-5f, -0.001f, -0.05f};
    uint64_t random = 1;
    for (size_t trial = 0; trial < 100; trial++) {
        sp_vec3 point = test_random_point(&random, (sp_box){{-4, 0.01f, -4}, {0, 0.01f, 4}});
        if (trial % 4 == 0)
            point.x = -4.79f;
        float above = lux_from_above(pack, point);
        assert_true(above > 1);
        point.y = heights[trial % SP_LENGTH(heights)];
        if (trial % 4 == 0 && point.y > -0.01f)
            point.x = -4.8f; /* in the corner */
        assert_float_equal(lux_from_above(pack, point), above, above / 20);
    }
}

static void no_light_comes_through_the_floor_to_the_ceiling_below(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;
    const float heights[] = {-0.15f, -0.2f, -0.2001f, -0.21f};
    for (size_t i = 0; i < SP_LENGTH(heights); i++)
        assert_true(lux_from_above(pack, sp_v3(-2.2f, heights[i], 0.3f)) < 0.01f);
}

static void a_sunken_plate_takes_the_light_of_the_side_that_it_shows_on(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;

    const sp_box plate = {{-0.5f, -0.15f, -0.5f}, {0.5f, 0.01f, 0.5f}};
    sp_light_grid grid = grid_of(pack, plate, sp_v3(-2, -0.005f, 0), 30);
    assert_int_equal(grid.point_count, 1);
    assert_true(grid.points[0].y > 0 && lux_from_above(pack, grid.points[0]) > 10);
}

static void a_door_that_slides_into_a_wall_keeps_every_point_in_the_room(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;
    const sp_box door = {{-1.5f, 0, -0.03f}, {1.5f, 2.2f, 0.03f}};
    for (int step = 0; step < 29; step++) {
        sp_light_grid grid = grid_of(pack, door, sp_v3(-0.5f + (float)step / 10, 0, 3.3f), 0);
        assert_int_equal(grid.point_count, 6);
        for (uint32_t i = 0; i < grid.point_count; i++)
            assert_true(grid.points[i].x <= 1 && lux_from_above(pack, grid.points[i]) > 0.1f);
    }
}

static void a_grid_fits_its_limit_and_keeps_its_cells_as_it_turns(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;
    for (int degrees = 0; degrees < 360; degrees += 7) {
        sp_light_grid grid = grid_of(pack, (sp_box){{-1, 0, -1.5f}, {1, 0.5f, 1.5f}},
                                     sp_v3(-2, 1, 0), (float)degrees);
        assert_memory_equal(grid.counts, ((uint32_t[]){2, 1, 3}), sizeof grid.counts);
    }
    sp_light_grid grid = grid_of(pack, (sp_box){{0, 0, 0}, {90, 1, 90}}, sp_v3_splat(0), 0);
    assert_in_range(grid.point_count, 25, SP_MAX_LIGHT_GRID_POINTS);
    sp_transform place = sp_transform_identity();
    assert_int_equal(sp_light_grid_make(pack, sp_box_empty(), &place, SP_NONE, 8, &grid),
                     SP_ERR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_point_on_or_just_in_the_floor_has_the_light_above_it),
        cmocka_unit_test(no_light_comes_through_the_floor_to_the_ceiling_below),
        cmocka_unit_test(a_sunken_plate_takes_the_light_of_the_side_that_it_shows_on),
        cmocka_unit_test(a_door_that_slides_into_a_wall_keeps_every_point_in_the_room),
        cmocka_unit_test(a_grid_fits_its_limit_and_keeps_its_cells_as_it_turns),
    };
    return cmocka_run_group_tests(tests, bake_rooms, test_scene_tear_down);
}
