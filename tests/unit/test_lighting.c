/* A lighting: what it sums, what it says has changed, and what it refuses. */
#include "runtime/core/light/layers.h"
#include "scenepack/material.h"
#include "tests/support/scene.h"

#include <stdlib.h>
#include <string.h>

/* The hall, with the lamp of that group, lies below x = 3. The door there leads to a room with a
 * sign, a lantern and a skylight. */
#define PACK_PATH "tests/golden/groups.spk"

static const float off[3] = {0, 0, 0};
static const sp_vec3 in_hall = {1.5f, 1, 0};
static const sp_vec3 in_room = {4.2f, 1, 0};

typedef struct fixture {
    sp_pack pack;
    sp_lighting *lighting;
    const sp_pack *lit;
    sp_state *state;
    uint32_t hall, door, lantern;
} fixture;

static sp_lighting *new_lighting(const sp_pack *pack)
{
    size_t size = sp_lighting_size(pack);
    sp_lighting *lighting;
    assert_int_equal(sp_lighting_init(pack, malloc(size), size, &lighting), SP_OK);
    return lighting;
}

static int set_up(void **state)
{
    fixture *f = *state = calloc(1, sizeof *f);
    assert_int_equal(sp_pack_map(&f->pack, PACK_PATH), SP_OK);
    f->lighting = new_lighting(&f->pack);
    f->lit = sp_lighting_pack(f->lighting);
    size_t size = sp_state_size(&f->pack);
    assert_int_equal(sp_state_init(&f->pack, malloc(size), size, &f->state), SP_OK);
    f->hall = sp_light_group_find(&f->pack, "hall");
    f->door = sp_node_find(&f->pack, "Leaf-door", 0);
    f->lantern = sp_node_find(&f->pack, "Lantern-dyn", 0);
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    free(f->state);
    free(f->lighting);
    sp_pack_unmap(&f->pack);
    free(f);
    return 0;
}

static void update(fixture *f)
{
    assert_int_equal(sp_state_update(&f->pack, f->state), SP_OK);
    assert_int_equal(sp_lighting_update(f->lighting, f->state), SP_OK);
}

static void leave_only_the_hall(fixture *f)
{
    for (uint32_t i = 0; i < sp_light_group_count(&f->pack); i++)
        if (i != f->hall)
            sp_lighting_set_group(f->lighting, i, off);
    sp_state_set_enabled(&f->pack, f->state, f->lantern, false);
    update(f);
}

static float lux_under(const sp_pack *pack, sp_vec3 point)
{
    sp_hit hit;
    float irradiance[3];
    assert_int_equal(sp_raycast(pack, &(sp_ray){point, {0, -1, 0}, 9, 0}, NULL, &hit), SP_OK);
    assert_int_equal(sp_light_on_surface(pack, &hit, irradiance), SP_OK);
    return sp_luminance(sp_v3_load(irradiance));
}

static float lux_facing(const sp_harmonics *light, sp_vec3 normal)
{
    float irradiance[3];
    sp_harmonics_irradiance(light, normal, irradiance);
    return sp_luminance(sp_v3_load(irradiance));
}

static void assert_same_sections(const sp_pack *a, const sp_pack *b)
{
    for (uint32_t kind = 0; kind < SP_KIND_LIMIT; kind++)
        if (a->private_count[kind] > 0)
            assert_memory_equal(a->private_data[kind], b->private_data[kind],
                                a->private_count[kind] * sp_section_stride(kind));
}

static void change_at_random(fixture *f, uint64_t *random)
{
    float strength = test_random(random) % 3 ? test_random_between(random, 0, 3) : 0;
    strength *= test_random(random) % 50 ? 1 : 1000;
    sp_lighting_set_group(f->lighting, test_random(random) % sp_light_group_count(&f->pack),
                          (float[]){strength, strength / 2, strength / 3});
    if (test_random(random) % 4 == 0)
        sp_state_set_door(&f->pack, f->state, f->door, test_random(random) % 2);
    if (test_random(random) % 4 == 0)
        sp_state_set_enabled(&f->pack, f->state, f->lantern, test_random(random) % 2);
    update(f);
}

static void any_switching_returns_to_the_compiled_bytes(void **state)
{
    fixture *f = *state;
    uint64_t random = 1;
    for (int i = 0; i < 1000; i++)
        change_at_random(f, &random);
    for (uint32_t i = 0; i < sp_light_group_count(&f->pack); i++) {
        sp_light_group group;
        assert_int_equal(sp_light_group_get(&f->pack, i, &group), SP_OK);
        sp_lighting_set_group(f->lighting, i, group.factor);
    }
    assert_int_equal(sp_lighting_update(f->lighting, NULL), SP_OK);
    assert_same_sections(f->lit, &f->pack);
}

static void an_update_equals_summing_everything(void **state)
{
    fixture *f = *state;
    uint64_t random = 2;
    for (int i = 0; i < 100; i++) {
        change_at_random(f, &random);
        sp_lighting *fresh = new_lighting(&f->pack);
        for (uint32_t k = 0; k < sp_light_group_count(&f->pack); k++)
            sp_lighting_set_group(fresh, k, SP_ARRAY(f->lit, LIGHT_GROUPS)[k].factor);
        assert_int_equal(sp_lighting_compose(fresh, f->state, true), SP_OK);
        assert_same_sections(f->lit, sp_lighting_pack(fresh));
        free(fresh);
    }
}

static void uploading_the_rectangles_keeps_a_copy_current(void **state)
{
    fixture *f = *state;
    sp_lightmap map;
    assert_int_equal(sp_lightmap_get(f->lit, &map), SP_OK);
    size_t size = sizeof(uint32_t) * map.width * map.height * map.page_count;
    uint32_t *copy = memcpy(malloc(size), map.texels, size);
    uint64_t random = 3;
    uint64_t seen = 0;
    for (int i = 0; i < 100; i++) {
        for (uint32_t left = test_random(&random) % 3; left > 0; left--)
            change_at_random(f, &random);
        sp_light_rectangle found[64];
        uint32_t count;
        assert_int_equal(sp_lighting_changed_rectangles(f->lighting, seen, found, 64, &count),
                         SP_OK);
        assert_int_equal(count > 0, sp_lighting_get_revisions(f->lighting).lightmap > seen);
        for (const sp_light_rectangle *r = found; r < found + count; r++) {
            for (uint32_t y = r->y; y < r->y + r->height; y++) {
                size_t first = ((size_t)r->page * map.height + y) * map.width + r->x;
                memcpy(copy + first, map.texels + first, r->width * sizeof *copy);
            }
        }
        assert_memory_equal(copy, map.texels, size);
        seen = sp_lighting_get_revisions(f->lighting).latest;
    }
    update(f);
    assert_int_equal(sp_lighting_get_revisions(f->lighting).latest, seen);
    free(copy);
}

static void light_is_proportional_to_any_factor(void **state)
{
    fixture *f = *state;
    leave_only_the_hall(f);
    float usual = lux_under(f->lit, in_hall);
    for (int exponent = -8; exponent < 30; exponent += 3) {
        float factor = ldexpf(1.3f, exponent);
        sp_lighting_set_group(f->lighting, f->hall, (float[]){factor, factor, factor});
        update(f);
        assert_float_equal(lux_under(f->lit, in_hall) / (usual * factor), 1, 0.005f);
    }
    assert_true(sp_lighting_get_revisions(f->lighting).scales > 0);
}

static void a_door_follows_the_state_and_its_fraction(void **state)
{
    fixture *f = *state;
    leave_only_the_hall(f);
    float closed = lux_under(f->lit, in_room);
    assert_true(sp_door_openness(f->lit, f->door) == 0);
    sp_state_set_door(&f->pack, f->state, f->door, true);
    update(f);
    float open = lux_under(f->lit, in_room);
    assert_true(closed < 0.02f * open);
    assert_int_equal(sp_lighting_set_door(f->lighting, f->door, 0.25f), SP_OK);
    update(f);
    assert_float_equal((lux_under(f->lit, in_room) - closed) / (open - closed), 0.25f, 0.005f);
}

static void each_face_of_a_closed_door_has_its_own_room(void **state)
{
    fixture *f = *state;
    leave_only_the_hall(f);
    sp_node door;
    sp_harmonics light;
    assert_int_equal(sp_node_get(&f->pack, f->door, &door), SP_OK);
    assert_int_equal(sp_light_on_door(f->lit, f->state, door.instance, NULL, &light), SP_OK);
    float lit_face = lux_facing(&light, sp_v3(-1, 0, 0));
    assert_true(lit_face > 5 && lux_facing(&light, sp_v3(1, 0, 0)) < 0.01f * lit_face);
    assert_int_equal(sp_light_on_door(f->lit, f->state, door.instance, &in_room, &light), SP_OK);
    assert_true(lux_facing(&light, sp_v3(0, 1, 0)) < 0.01f * lit_face);
    assert_int_equal(sp_light_on_door(f->lit, f->state, door.instance, &in_hall, &light), SP_OK);
    assert_float_equal(lux_facing(&light, sp_v3(-1, 0, 0)) / lit_face, 1, 0.001f);
    assert_int_equal(sp_light_at_point(f->lit, sp_v3(3.05f, 1, 0), SP_NONE, &light), SP_OK);
    assert_true(lux_facing(&light, sp_v3(-1, 0, 0)) < 0.01f * lit_face);
    assert_int_equal(sp_light_on_door(f->lit, f->state, 0, NULL, &light), SP_ERR_MISSING);
}

static uint32_t bake_of_lantern(const fixture *f)
{
    sp_light light = {0};
    for (uint32_t i = 0; light.node != f->lantern || i == 0; i++)
        assert_int_equal(sp_light_get(f->lit, i, &light), SP_OK);
    return light.bake;
}

static void a_lamp_is_baked_while_it_stays_in_place(void **state)
{
    fixture *f = *state;
    update(f);
    float in_place = lux_under(f->lit, in_room);
    assert_int_equal(bake_of_lantern(f), SP_BAKE_ALL);
    sp_node node;
    sp_node_get(&f->pack, f->lantern, &node);
    sp_transform moved = node.local;
    moved.m[1][3] += 0.5f;
    sp_state_set_transform(&f->pack, f->state, f->lantern, &moved);
    update(f);
    assert_int_equal(bake_of_lantern(f), SP_BAKE_NONE);
    assert_true(lux_under(f->lit, in_room) < in_place - 1);

    sp_state_set_transform(&f->pack, f->state, f->lantern, &node.local);
    update(f);
    assert_int_equal(bake_of_lantern(f), SP_BAKE_ALL);
    assert_true(lux_under(f->lit, in_room) == in_place);
}

static void the_sky_and_emission_follow_their_groups(void **state)
{
    fixture *f = *state;
    sp_lighting_set_group(f->lighting, sp_light_group_find(&f->pack, "day"), (float[]){2, 0, 1});
    uint32_t sign = sp_light_group_find(&f->pack, "sign");
    sp_lighting_set_group(f->lighting, sign, (float[]){0, 1, 2});
    update(f);
    float radiance[3];
    sp_sky_radiance(f->lit, sp_v3(0, 1, 0), radiance);
    assert_true(sp_v3_distance(sp_v3_load(radiance), sp_v3(4.01f, 0.01f, 5.03f)) < 0.02f);
    sp_material material;
    uint32_t index = 0;
    while (sp_light_group_of_material(f->lit, index) != sign)
        assert_int_equal(sp_material_get(f->lit, ++index, &material), SP_OK);
    assert_int_equal(sp_material_get(f->lit, index, &material), SP_OK);
    assert_true(sp_v3_distance(sp_v3_load(material.emission), sp_v3(0, 40, 60)) < 0.001f);
}

static void bad_arguments_are_refused_and_change_nothing(void **state)
{
    fixture *f = *state;
    const float bad[] = {-1, -FLT_MIN, INFINITY, NAN};
    for (size_t i = 0; i < SP_LENGTH(bad); i++) {
        assert_int_equal(sp_lighting_set_group(f->lighting, f->hall, (float[]){1, bad[i], 1}),
                         SP_ERR_ARGUMENT);
        assert_int_equal(sp_lighting_set_door(f->lighting, f->door, bad[i]), SP_ERR_ARGUMENT);
    }
    assert_int_equal(sp_light_group_find(&f->pack, "Hall"), SP_NONE);
    assert_int_equal(sp_lighting_set_group(f->lighting, SP_NONE, off), SP_ERR_ARGUMENT);
    assert_int_equal(sp_lighting_set_door(f->lighting, f->door, 1.5f), SP_ERR_ARGUMENT);
    assert_int_equal(sp_lighting_set_door(f->lighting, f->lantern, 1), SP_ERR_ARGUMENT);
    assert_int_equal(sp_lighting_update(f->lighting, NULL), SP_OK);
    assert_int_equal(sp_lighting_get_revisions(f->lighting).latest, 0);
    sp_lighting *none;
    assert_int_equal(sp_lighting_init(&f->pack, f->lighting, sp_lighting_size(&f->pack) - 1, &none),
                     SP_ERR_ARGUMENT);
    assert_null(none);
}

static void a_lighting_survives_any_bytes(void **state)
{
    fixture *f = *state;
    static const uint32_t kinds[] = {SP_SECTION_LIGHT_GROUPS, SP_SECTION_LIGHT_MEMBERS,
                                     SP_SECTION_SKY_LAYERS,   SP_SECTION_LIGHT_DOORS,
                                     SP_SECTION_LIGHT_LAYERS, SP_SECTION_LAYER_PATCHES,
                                     SP_SECTION_LAYER_PROBES, SP_SECTION_PATCH_ROWS,
                                     SP_SECTION_LIGHT_ATLAS,  SP_SECTION_LIGHT_PAGES,
                                     SP_SECTION_SKY};
    static const uint32_t words[] = {0, 1, 0xFFFFFFFF, 0x7F800000, 0x7F7FFFFF, 0x80000000, 70000};
    uint64_t random = 4;
    uint32_t refused = 0;
    for (uint32_t i = 0; i < 1500; i++) {
        sp_pack pack = f->pack;
        uint32_t kind = kinds[i % SP_LENGTH(kinds)];
        size_t size = pack.private_count[kind] * sp_section_stride(kind);
        uint32_t *damaged = memcpy(malloc(size), pack.private_data[kind], size);
        damaged[test_random(&random) % (size / 4)] = words[test_random(&random) % SP_LENGTH(words)];
        pack.private_data[kind] = damaged;
        size = sp_lighting_size(&pack);
        void *memory = malloc(size);
        sp_lighting *lighting;
        sp_status status = sp_lighting_init(&pack, memory, size, &lighting);
        if (status == SP_OK) {
            sp_lighting_set_group(lighting, i % 3, (float[]){FLT_MAX, 1, 0});
            assert_int_equal(sp_lighting_update(lighting, f->state), SP_OK);
        } else {
            assert_int_equal(status, SP_ERR_CORRUPT);
            refused++;
        }
        free(memory);
        free(damaged);
    }
    assert_true(refused > 100);
}

#define LIGHTING_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        LIGHTING_TEST(any_switching_returns_to_the_compiled_bytes),
        LIGHTING_TEST(an_update_equals_summing_everything),
        LIGHTING_TEST(uploading_the_rectangles_keeps_a_copy_current),
        LIGHTING_TEST(light_is_proportional_to_any_factor),
        LIGHTING_TEST(a_door_follows_the_state_and_its_fraction),
        LIGHTING_TEST(each_face_of_a_closed_door_has_its_own_room),
        LIGHTING_TEST(a_lamp_is_baked_while_it_stays_in_place),
        LIGHTING_TEST(the_sky_and_emission_follow_their_groups),
        LIGHTING_TEST(bad_arguments_are_refused_and_change_nothing),
        LIGHTING_TEST(a_lighting_survives_any_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
