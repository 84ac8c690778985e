/* Fog and particles. */
#include "tests/support/scene.h"

#include "scenepack/effects.h"
#include "scenepack/state.h"
#include "tools/common/settings/scene_file.h"
#include "tools/scenec/effects/effects.h"

static sp_result add_effects(test_scene *scene, const char *assignment)
{
    const uint32_t *textures = NULL;
    assert_int_equal(sp_settings_assign(&scene->build, "test", assignment, &scene->settings),
                     SP_DONE);
    SP_TRY(sp_effects_gather(&scene->build, &scene->settings.effects, &scene->source, &textures));
    test_scene_compile(scene);
    SP_TRY(sp_effects_stage(&scene->build, &scene->settings.effects, textures, &scene->model));
    test_scene_pack(scene);
    return SP_DONE;
}

static void height_fog_is_the_integral_of_its_density(void **state)
{
    test_scene *scene = *state;
    assert_int_equal(
        add_effects(
            scene,
            "effects.fog={\"type\":\"height\",\"density\":0.02,\"height\":5,\"falloff\":12}"),
        SP_DONE);
    sp_atmosphere atmosphere;
    assert_int_equal(sp_atmosphere_get(&scene->pack, &atmosphere), SP_OK);
    uint64_t random = 1;
    const sp_box space = {{-40, -10, -40}, {40, 60, 40}};
    for (int i = 0; i < 50; i++) {
        sp_vec3 a = test_random_point(&random, space);
        sp_vec3 b = test_random_point(&random, space);
        b.y = i % 5 == 0 ? a.y : b.y;
        double depth = 0;
        for (int step = 0; step < 1000; step++)
            depth += 0.02 *
                     exp((5 - (double)sp_v3_lerp(a, b, ((float)step + 0.5f) / 1000).y) / 12) *
                     sp_v3_distance(a, b) / 1000;
        assert_true(fabs(sp_fog_transmittance(&atmosphere, a, b) - exp(-depth)) < 1e-3);
    }
}

static void a_table_and_a_textured_volume_multiply(void **state)
{
    test_scene *scene = *state;
    assert_int_equal(
        add_effects(scene, "effects.fog={\"type\":\"table\",\"table\":[[2,1],[12,0.5]]}"), SP_DONE);
    /* A ramp along each axis, between the centres of its texels at 1 and 3. */
    static const uint8_t texels[8] = {0, 20, 50, 70, 150, 170, 200, 220};
    static const sp_disk_fog_volume volume = {
        .bounds = {{0, 0, 0}, {4, 4, 4}}, .density = 0.5f, .size = {2, 2, 2}};
    SP_PUT(&scene->build, &scene->model, FOG_VOLUMES, &volume, 1);
    SP_PUT(&scene->build, &scene->model, FOG_TEXELS, texels, 8);
    sp_atmosphere atmosphere;
    assert_int_equal(sp_atmosphere_get(test_scene_pack(scene), &atmosphere), SP_OK);
    assert_int_equal(atmosphere.fog, SP_FOG_TABLE);
    uint64_t random = 1;
    const sp_box box = sp_box_load(&volume.bounds);
    for (int i = 0; i < 100; i++) {
        sp_vec3 a = test_random_point(&random, sp_box_grow(box, 4));
        sp_vec3 b = test_random_point(&random, sp_box_grow(box, 1));
        b.y = i % 5 == 0 ? a.y : b.y;
        float distance = sp_v3_distance(a, b);
        float depth = 0;
        for (int step = 0; step < 4000; step++) {
            sp_vec3 point = sp_v3_lerp(a, b, ((float)step + 0.5f) / 4000);
            float texel = 10 * sp_clamp(point.x - 1, 0, 2) + 75 * sp_clamp(point.y - 1, 0, 2) +
                          25 * sp_clamp(point.z - 1, 0, 2);
            depth += sp_box_holds(box, point) ? 0.5f * texel / 255 * distance / 4000 : 0;
        }
        float wanted = (1 - sp_clamp(distance - 2, 0, 10) / 20) * expf(-depth);
        assert_true(fabsf(sp_fog_transmittance(&atmosphere, a, b) - wanted) < 2e-3f);
    }
}

static void particles_fly_fade_and_stay_within_their_bounds(void **state)
{
    test_scene *scene = *state;
    assert_int_equal(add_effects(scene, "effects.emitters=[{\"rate\":10,\"lifetime\":2,"
                                        "\"velocity\":[1,8,0],\"acceleration\":[0,-10,0],"
                                        "\"size\":[1,3],\"color\":[[1,1,1,1],[1,0,0,0]]},{\"rate\":"
                                        "7.3,\"radius\":2,\"spread\":3}]"),
                     SP_DONE);
    sp_particle particles[32];
    uint32_t count = 0;
    assert_int_equal(sp_emitter_particles(&scene->pack, NULL, 0, 100, particles, 32, &count),
                     SP_OK);
    assert_int_equal(count, 20);
    const sp_particle *one_second_old = &particles[9];
    assert_true(sp_v3_distance(one_second_old->position, sp_v3(1, 3, 0)) < 1e-4f);
    assert_true(one_second_old->size == 2 && one_second_old->color[3] == 0.5f);
    assert_int_equal(sp_emitter_particles(&scene->pack, NULL, 0, 100, particles, 5, &count),
                     SP_ERR_FULL);
    assert_int_equal(count, 20);

    for (uint32_t i = 0; i < 200; i++) {
        sp_emitter emitter;
        assert_int_equal(sp_emitter_get(&scene->pack, NULL, i % 2, &emitter), SP_OK);
        assert_int_equal(sp_emitter_particles(&scene->pack, NULL, i % 2, 0.37 * i - 9, particles,
                                              emitter.max_particles, &count),
                         SP_OK);
        for (uint32_t k = 0; k < count; k++)
            assert_true(sp_box_holds(emitter.bounds, particles[k].position));
    }
}

static void an_emitter_rides_on_each_node_of_its_name(void **state)
{
    test_scene *scene = *state;
    for (uint32_t i = 0; i < 2; i++) {
        sp_transform place =
            sp_transform_make(sp_v3(10 * (float)i, 0, 0), sp_v3(0, 0, 1), -90, 0.01f);
        test_add_node(scene, "Torch", SP_NONE, SP_NONE, &place);
        scene->source.nodes.items[i].rules.dynamic = true;
    }
    assert_int_equal(
        add_effects(scene,
                    "effects.emitters=[{\"node\":\"Torch\",\"rate\":1,\"velocity\":[0,4,0]}]"),
        SP_DONE);
    assert_int_equal(sp_emitter_count(&scene->pack), 2);
    size_t size = sp_state_size(&scene->pack);
    sp_state *game = NULL;
    assert_int_equal(
        sp_state_init(&scene->pack, sp_arena_alloc(&scene->build.arena, size, 1), size, &game),
        SP_OK);
    assert_int_equal(sp_state_set_enabled(&scene->pack, game, 0, false), SP_OK);
    assert_int_equal(sp_state_update(&scene->pack, game), SP_OK);

    sp_particle particle;
    uint32_t count = 0;
    assert_true(sp_emitter_particles(&scene->pack, game, 0, 0.5, &particle, 1, &count) == SP_OK &&
                count == 0);
    assert_true(sp_emitter_particles(&scene->pack, game, 1, 0.5, &particle, 1, &count) == SP_OK &&
                count == 1);
    assert_true(sp_v3_distance(particle.position, sp_v3(12, 0, 0)) < 1e-3f);

    assert_int_equal(add_effects(scene, "effects.emitters=[{\"node\":\"Torhc\"}]"), SP_BAD_USAGE);
    assert_true(test_scene_said(scene, "unknown-node"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_SCENE(height_fog_is_the_integral_of_its_density),
        TEST_WITH_SCENE(a_table_and_a_textured_volume_multiply),
        TEST_WITH_SCENE(particles_fly_fade_and_stay_within_their_bounds),
        TEST_WITH_SCENE(an_emitter_rides_on_each_node_of_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
