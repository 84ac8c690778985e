/* The baker's parts against closed forms, and the runtime's light calls on a damaged pack. */
#include "tests/support/scene.h"

#include "runtime/core/light/layers.h"
#include "runtime/core/light/probe_set.h"
#include "tools/scenec/light/encode.h"
#include "tools/scenec/light/lamp_tree.h"
#include "tools/scenec/light/light.h"
#include "tools/scenec/light/path_guide.h"
#include "tools/scenec/light/sampling.h"

static void the_last_shifted_point_stays_inside_the_unit_square(void **state)
{
    (void)state;
    const float most = sp_fraction(UINT32_MAX);
    for (uint32_t count = 1; count < 5000; count++) {
        sp_vec2 point = sp_shifted_fibonacci_point(count - 1, count, (sp_vec2){most, most});
        assert_true(point.x < 1 && point.y < 1);
    }
}

static void hdr_texels_keep_nine_bits_from_starlight_to_sunlight(void **state)
{
    (void)state;
    enum { COUNT = 500 };
    sp_vec3 colors[COUNT] = {{0, 0, 0}, {NAN, -1, 0}};
    uint32_t texels[COUNT];
    uint64_t random = 5;
    for (int i = 2; i < COUNT; i++)
        colors[i] = sp_v3_scale(test_random_point(&random, (sp_box){{0, 0.5f, 0}, {1, 1, 1}}),
                                powf(10, test_random_between(&random, -3, 5.3f)));
    float scale = sp_hdr_encode(colors, COUNT, texels);
    assert_int_equal(texels[0] | texels[1], 0);
    for (int i = 2; i < COUNT; i++) {
        sp_vec3 error = sp_v3_abs(sp_v3_sub(sp_v3_scale(sp_hdr_load(texels[i]), scale), colors[i]));
        assert_true(sp_v3_largest(error) <= sp_v3_largest(colors[i]) / 500);
    }
}

static void harmonics_give_a_cosine_to_within_a_tenth(void **state)
{
    (void)state;
    uint64_t random = 9;
    for (int i = 0; i < 500; i++) {
        sp_vec3 way = test_random_direction(&random);
        sp_vec3 normal = test_random_direction(&random);
        sp_harmonics exact = {0};
        sp_harmonics_receive(&exact, way, sp_v3(1000, 500, 0));
        sp_disk_harmonics stored = sp_harmonics_encode(&exact);
        sp_harmonics light = {0};
        sp_harmonics_add(&light, &stored, 1);
        float irradiance[3];
        sp_harmonics_irradiance(&light, normal, irradiance);
        assert_float_equal(irradiance[0], 1000 * sp_max(sp_v3_dot(way, normal), 0), 95);
        assert_float_equal(irradiance[1], irradiance[0] / 2, 0.2f);
    }
}

static void a_cube_map_is_laid_out_as_opengl_expects_and_covers_the_sphere(void **state)
{
    (void)state;
    const uint32_t side = 16;
    float solid_angle = 0;
    for (uint32_t i = 0; i < 6 * side * side; i++) {
        sp_cube_point point = sp_cube_texel(side, i);
        sp_cube_point again = sp_cube_locate(sp_v3_scale(sp_cube_direction(point), 3));
        assert_int_equal(again.face, point.face);
        assert_true(fabsf(again.s - point.s) + fabsf(again.t - point.t) < 1e-6f);
        solid_angle += sp_cube_solid_angle(side, i);
    }
    assert_float_equal(solid_angle, 4 * SP_PI, 0.02f);
    const sp_vec3 first_corners[6] = {{1, 1, 1},   {-1, 1, -1}, {-1, 1, -1},
                                      {-1, -1, 1}, {-1, 1, 1},  {1, 1, -1}};
    for (uint32_t face = 0; face < 6; face++)
        assert_true(
            sp_v3_equal(sp_cube_direction((sp_cube_point){face, 0, 0}), first_corners[face]));
}

static void the_circle_polynomial_follows_the_sine_and_cosine(void **state)
{
    (void)state;
    for (int i = 0; i <= 1000; i++) {
        sp_vec2 point = sp_on_circle((float)i / 1000);
        float angle = (float)i * SP_PI / 500;
        assert_true(hypotf(point.x - cosf(angle), point.y - sinf(angle)) < 1e-4f);
    }
}

static void every_lamp_that_shines_is_picked_as_often_as_its_chance_says(void **state)
{
    (void)state;
    enum { COUNT = 300, PICKS = 20000 };
    const sp_box space = {{-30, 0, -30}, {30, 6, 30}};
    sp_arena arena = {0};
    uint64_t random = 11;
    sp_lamp_bounds lamps[COUNT];
    for (int i = 0; i < COUNT; i++)
        lamps[i] = (sp_lamp_bounds){.center = test_random_point(&random, space),
                                    .beam = i % 2 ? test_random_direction(&random) : sp_v3_splat(0),
                                    .spread = i % 2 ? -0.3f : 1,
                                    .power = {test_random_between(&random, 1, 100)}};
    sp_lamp_tree tree = sp_lamp_tree_make(&arena, lamps, COUNT);
    for (int round = 0; round < 10; round++) {
        sp_shading_point at = {test_random_point(&random, space), test_random_direction(&random), 0,
                               false};
        uint32_t counts[COUNT] = {0};
        for (int i = 0; i < PICKS; i++) {
            float chance = 0;
            uint32_t lamp = sp_lamp_tree_pick(&tree, &at, ((float)i + 0.5f) / PICKS, &chance);
            if (lamp != SP_NONE && counts[lamp]++ == 0)
                assert_float_equal(chance / sp_lamp_tree_pmf(&tree, &at, lamp), 1, 1e-4f);
        }
        for (uint32_t i = 0; i < COUNT; i++) {
            float chance = sp_lamp_tree_pmf(&tree, &at, i);
            sp_vec3 way = sp_v3_normalize(sp_v3_sub(at.position, lamps[i].center));
            assert_true(fabsf((float)counts[i] - chance * PICKS) < 1.5f);
            if (sp_v3_dot(way, at.normal) < 0 &&
                sp_v3_dot(lamps[i].beam, way) + lamps[i].spread > 0)
                assert_true(chance > 0);
        }
    }
    sp_arena_free(&arena);
}

typedef struct split_sums {
    float weights[64];
    float largest;
} split_sums;

static void note_lamp(void *context, uint32_t lamp, float estimate, float weight)
{
    split_sums *sums = context;
    sums->weights[lamp] += weight;
    sums->largest = weight > 1 ? sp_max(sums->largest, estimate * weight) : sums->largest;
}

static void a_split_counts_every_lamp_once_on_average(void **state)
{
    (void)state;
    enum { COUNT = 64, SPLITS = 20000 };
    const sp_box space = {{-9, -9, -9}, {9, 9, 9}};
    uint64_t random = 5;
    sp_arena arena = {0};
    sp_lamp_bounds lamps[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        lamps[i] = (sp_lamp_bounds){.center = test_random_point(&random, space),
                                    .spread = 1,
                                    .range = i % 4 ? 0 : 8,
                                    .power = {50, 50}};
    sp_lamp_tree tree = sp_lamp_tree_make(&arena, lamps, COUNT);
    for (int round = 0; round < 4; round++) {
        sp_shading_point at = {.position = test_random_point(&random, space)};
        float threshold = sp_lamp_tree_total(&tree, &at, 0) / 12;
        split_sums sums = {0};
        for (uint32_t i = 0; i < SPLITS; i++)
            sp_lamp_tree_split(&tree, &at, 0, threshold, ((float)i + 0.5f) / SPLITS, note_lamp,
                               &sums);
        assert_true(sums.largest <= 1.001f * threshold);
        float nearest = FLT_MAX;
        for (uint32_t i = 0; i < COUNT; i++) {
            float distance = sp_v3_distance(lamps[i].center, at.position);
            nearest = sp_min(nearest, distance);
            if (lamps[i].range == 0 || distance < lamps[i].range - 0.1f)
                assert_float_equal(sums.weights[i] / SPLITS, 1, 0.05f);
            else if (distance > lamps[i].range + 0.1f)
                assert_true(sums.weights[i] == 0);
        }
        assert_true(sp_lamp_tree_is_near(&tree, at.position, 1.001f * nearest));
        assert_false(sp_lamp_tree_is_near(&tree, at.position, 0.999f * nearest));
    }
    sp_arena_free(&arena);
}

static void a_packed_probe_keeps_each_term_to_a_hundredth_of_its_mean(void **state)
{
    (void)state;
    uint64_t random = 6;
    for (int exponent = -30; exponent < 40; exponent++) {
        sp_harmonics light = {0};
        sp_vec3 color = sp_v3_scale(sp_v3(1, 0.3f, 0.001f), ldexpf(1.37f, exponent));
        sp_harmonics_receive(&light, exponent % 2 ? sp_v3(1, 0, 0) : test_random_direction(&random),
                             color);
        sp_disk_packed_probe probe;
        sp_probe_store(&light, &probe);
        for (int k = 0; k < 3; k++) {
            float mean = sp_probe_mean_load(probe.mean[k]);
            assert_float_equal(mean / light.terms[0][k], 1, 0.002f);
            for (int i = 1; i < SP_HARMONIC_TERMS; i++)
                assert_float_equal((float)probe.ratios[i - 1][k] / SP_DISK_PROBE_RATIO_STEPS,
                                   light.terms[i][k] / light.terms[0][k], 0.01f);
        }
    }
}

static void a_guide_finds_a_small_window_without_bias(void **state)
{
    (void)state;
    enum { SAMPLES = 4096 };
    sp_path_guide guide = {0};
    float share_found = 0;
    for (int round = 0; round < 3; round++) {
        sp_path_guide_update(&guide, SAMPLES);
        float mean = 0;
        share_found = 0;
        for (uint32_t i = 0; i < SAMPLES; i++) {
            sp_vec2 choice = sp_fibonacci_point(i, SAMPLES);
            float weight = sp_path_guide_warp(&guide, &choice);
            bool found = fabsf(choice.x - 0.3f) < 0.05f && fabsf(choice.y - 0.6f) < 0.1f;
            float luminance = (found ? 201.0f : 1.0f) * weight;
            sp_path_guide_record(&guide, choice, luminance);
            mean += luminance / SAMPLES;
            share_found += found ? 1.0f / SAMPLES : 0;
        }
        assert_float_equal(mean, 5, 0.15f);
    }
    assert_true(share_found > 0.3f);
}

static test_scene *baked_yard(void)
{
    test_scene *scene = test_scene_new();
    sp_light_settings *light = &scene->settings.light;
    *light = (sp_light_settings){.enabled = true,
                                 .texels_per_metre = 3,
                                 .samples = 4,
                                 .bounces = 1,
                                 .directional = SP_SWITCH_ON,
                                 .probe_spacing = 2};
    test_add_node(scene, "Yard", SP_NONE, test_add_ground(scene, 6, 2, NULL, 0), NULL);
    test_add_node(scene, "Pea", SP_NONE, test_add_ball(scene, sp_v3(1, 1, 1), 0.1f, 2, 0), NULL);
    test_scene_compile(scene);
    assert_int_equal(sp_light_stage(&scene->build, light, NULL, NULL, &scene->model), SP_DONE);
    test_scene_pack(scene);
    return scene;
}

static void directions_lean_toward_the_sun(void **state)
{
    (void)state;
    test_scene *scene = baked_yard();
    sp_lightmap map;
    sp_light sun;
    assert_int_equal(sp_lightmap_get(&scene->pack, &map), SP_OK);
    assert_int_equal(sp_light_get(&scene->pack, 0, &sun), SP_OK);
    const int8_t *middle = map.directions + 4 * (map.height / 3 * map.width + map.width / 3);
    sp_vec3 direction = sp_v3_scale(sp_v3(middle[0], middle[1], middle[2]), 1.0f / 127);
    assert_true(sp_v3_dot(direction, sun.direction) < -0.95f);
    assert_in_range((uint32_t)map.typical, 20000, 90000);
    test_scene_free(scene);
}

static void light_calls_survive_any_bytes(void **state)
{
    (void)state;
    test_scene *scene = baked_yard();
    const sp_pack *pack = &scene->pack;
    static const uint32_t kinds[] = {SP_SECTION_LIGHT_VERTICES,       SP_SECTION_LIGHT_ATLAS,
                                     SP_SECTION_LIGHT_REGIONS,        SP_SECTION_LIGHT_PAGES,
                                     SP_SECTION_PACKED_PROBE_LATTICE, SP_SECTION_PACKED_PROBE_KEYS,
                                     SP_SECTION_PACKED_PROBES,        SP_SECTION_SKY};
    static const uint32_t words[] = {0, 1, 0xFFFFFFFF, 0x7F800000, 0xFF7FFFFF, 0x80000000, 70000};
    uint64_t random = 2;
    uint32_t refused = 0;
    for (uint32_t i = 0; i < 4000; i++) {
        uint32_t kind = kinds[i % SP_LENGTH(kinds)];
        uint32_t *word =
            (uint32_t *)pack->private_data[kind] +
            test_random(&random) % (pack->private_count[kind] * sp_section_stride(kind) / 4);
        uint32_t sound = *word;
        *word = words[test_random(&random) % SP_LENGTH(words)];
        sp_vec3 point = test_random_point(&random, (sp_box){{0, 0, 0}, {6, 3, 6}});
        sp_hit hit = {.triangle = test_random(&random) % SP_COUNT(pack, TRIANGLES), .u = 0.2f};
        sp_harmonics light;
        sp_probe probe;
        float color[3];
        sp_light_at_point(pack, point, SP_NONE, &light);
        sp_probe_get(pack, test_random(&random) % sp_probe_count(pack), &probe);
        sp_sky_radiance(pack, test_random_direction(&random), color);
        refused += sp_light_on_surface(pack, &hit, color) == SP_ERR_CORRUPT;
        *word = sound;
    }
    assert_true(refused > 0);
    sp_harmonics light;
    assert_int_equal(sp_light_at_point(pack, sp_v3(NAN, 0, 0), SP_NONE, &light), SP_ERR_ARGUMENT);
    test_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_shifted_point_stays_inside_the_unit_square),
        cmocka_unit_test(hdr_texels_keep_nine_bits_from_starlight_to_sunlight),
        cmocka_unit_test(harmonics_give_a_cosine_to_within_a_tenth),
        cmocka_unit_test(a_cube_map_is_laid_out_as_opengl_expects_and_covers_the_sphere),
        cmocka_unit_test(the_circle_polynomial_follows_the_sine_and_cosine),
        cmocka_unit_test(every_lamp_that_shines_is_picked_as_often_as_its_chance_says),
        cmocka_unit_test(a_split_counts_every_lamp_once_on_average),
        cmocka_unit_test(a_packed_probe_keeps_each_term_to_a_hundredth_of_its_mean),
        cmocka_unit_test(a_guide_finds_a_small_window_without_bias),
        cmocka_unit_test(directions_lean_toward_the_sun),
        cmocka_unit_test(light_calls_survive_any_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
