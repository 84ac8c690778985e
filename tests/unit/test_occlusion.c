/* The conservative depth buffer, against exact rays. */
#include "runtime/core/vis/occlusion.h"
#include "scenepack/collide.h"
#include "tests/support/scene.h"

static sp_occlusion buffer;

static void begin_looking_down_z(void)
{
    sp_view view = sp_view_perspective(sp_v3(0, 0, 0), sp_v3(0, 0, -1), sp_v3(0, 1, 0), 60, 2, 1);
    sp_occlusion_begin(&buffer, &view);
}

/* A rectangle at depth 10 that faces the eye, cut into `cuts` squares each way. */
static void draw_wall(float left, float right, int cuts, bool reversed, bool two_sided)
{
    for (int i = 0; i < cuts * cuts; i++) {
        sp_vec3 corners[4];
        for (int k = 0; k < 4; k++) {
            int column = i % cuts + (k == 1 || k == 2);
            int row = i / cuts + (k >= 2);
            corners[reversed ? 3 - k : k] =
                sp_v3(left + (right - left) * (float)column / (float)cuts,
                      -4 + 8 * (float)row / (float)cuts, -10);
        }
        sp_occlusion_draw(&buffer, corners, two_sided);
        sp_occlusion_draw(&buffer, (sp_vec3[]){corners[0], corners[2], corners[3]}, two_sided);
    }
}

static const sp_box behind_wall = {{-3, -3, -21}, {3, 3, -20}};

static void a_wall_of_triangles_smaller_than_pixels_has_no_cracks(void **unused)
{
    (void)unused;
    for (int cuts = 1; cuts < 200; cuts *= 3) {
        begin_looking_down_z();
        draw_wall(-4, 4, cuts, false, false);
        sp_occlusion_finish(&buffer);
        assert_true(sp_occlusion_hides(&buffer, behind_wall));
    }
}

static void a_wall_hides_neither_itself_nor_what_shows_past_it(void **unused)
{
    (void)unused;
    begin_looking_down_z();
    draw_wall(-4, 4, 4, false, false);
    sp_occlusion_finish(&buffer);
    assert_false(sp_occlusion_hides(&buffer, (sp_box){{-1, -1, -10}, {1, 1, -10}}));
    assert_false(sp_occlusion_hides(&buffer, (sp_box){{7, 0, -21}, {8.01f, 1, -20}}));
    assert_false(sp_occlusion_hides(&buffer, (sp_box){{-1, -1, -20}, {1, 1, 1}}));
}

static void a_slit_far_narrower_than_a_pixel_stays_open(void **unused)
{
    (void)unused;
    begin_looking_down_z();
    draw_wall(-4, 0.05f, 3, false, false);
    draw_wall(0.051f, 4, 3, false, false);
    sp_occlusion_finish(&buffer);
    assert_false(sp_occlusion_hides(&buffer, behind_wall));
}

static void a_back_hides_only_if_it_is_two_sided(void **unused)
{
    (void)unused;
    for (int two_sided = 0; two_sided < 2; two_sided++) {
        begin_looking_down_z();
        draw_wall(-4, 4, 5, true, two_sided);
        sp_occlusion_finish(&buffer);
        assert_int_equal(sp_occlusion_hides(&buffer, behind_wall), two_sided);
    }
}

static float hills(float x, float z)
{
    return 4 * sinf(x / 5) * cosf(z / 4);
}

static void no_ray_reaches_a_box_that_hills_hide(void **unused)
{
    (void)unused;
    test_scene *scene = test_scene_new();
    test_add_node(scene, "Hills", SP_NONE, test_add_ground(scene, 60, 30, hills, 0), NULL);
    const sp_pack *pack = test_scene_compile(scene);
    sp_query_options drawn = sp_query_defaults();
    drawn.flags = SP_QUERY_AS_DRAWN;
    const sp_box space = {{0, -4, 0}, {60, 5, 60}};
    uint64_t random = 1;
    int hidden_count = 0;
    for (int trial = 0; trial < 40; trial++) {
        sp_vec3 eye = test_random_point(&random, space);
        eye.y = hills(eye.x, eye.z) + 1;
        sp_view view = sp_view_perspective(eye, sp_v3(30, 0, 30), sp_v3(0, 1, 0), 70, 16, 9);
        sp_occlusion_begin(&buffer, &view);
        for (uint32_t i = 0; i < SP_COUNT(pack, CORNERS); i++) {
            sp_vec3 corners[3];
            assert_true(sp_pack_triangle_corners(pack, i, corners));
            sp_occlusion_draw(&buffer, corners, false);
        }
        sp_occlusion_finish(&buffer);

        for (int i = 0; i < 2000; i++) {
            sp_vec3 point = test_random_point(&random, space);
            sp_vec3 picture = sp_transform_vector(&buffer.projection, sp_v3_sub(point, eye));
            bool in_view = picture.x > 0 && picture.x < SP_OCCLUSION_WIDTH * picture.z &&
                           picture.y > 0 && picture.y < SP_OCCLUSION_HEIGHT * picture.z;
            float size = test_random_between(&random, 0, 1);
            sp_box box = {point, sp_v3_add(point, sp_v3_splat(size * size))};
            if (!in_view || !sp_occlusion_hides(&buffer, box))
                continue;
            sp_ray ray = sp_ray_between(eye, point);
            bool blocked = false;
            assert_int_equal(sp_raycast_any(pack, &ray, &drawn, &blocked), SP_OK);
            assert_true(blocked);
            hidden_count++;
        }
    }
    assert_true(hidden_count > 10000);
    test_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wall_of_triangles_smaller_than_pixels_has_no_cracks),
        cmocka_unit_test(a_wall_hides_neither_itself_nor_what_shows_past_it),
        cmocka_unit_test(a_slit_far_narrower_than_a_pixel_stays_open),
        cmocka_unit_test(a_back_hides_only_if_it_is_two_sided),
        cmocka_unit_test(no_ray_reaches_a_box_that_hills_hide)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
