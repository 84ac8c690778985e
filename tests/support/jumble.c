/* The jumbled scene. */
#include "tests/support/jumble.h"

#include "runtime/core/state.h"

#define LOOSE_TRIANGLES 90
#define COPIES 9

static uint32_t add_loose_triangles(test_scene *scene, sp_box bounds, uint64_t *random)
{
    sp_vec3 corners[LOOSE_TRIANGLES][3];
    for (int i = 0; i < LOOSE_TRIANGLES; i++) {
        sp_vec3 *triangle = corners[i];
        triangle[0] = test_random_point(random, bounds);
        triangle[1] = sp_v3_add_scaled(triangle[0], test_random_direction(random), i % 3 ? 1 : 6);
        triangle[2] = sp_v3_add_scaled(sp_v3_lerp(triangle[0], triangle[1], 0.3f),
                                       test_random_direction(random), i % 3 ? 1 : 0.002f);
        for (int k = 0; k < 3 && i % 5 == 0; k++)
            triangle[k].y = bounds.low.y + 1;
    }
    return test_add_mesh(scene, corners[0], LOOSE_TRIANGLES, 0);
}

static sp_transform random_placing(sp_box bounds, bool mirrored, uint64_t *random)
{
    sp_vec3 position = test_random_point(random, bounds);
    sp_vec3 axis = test_random_direction(random);
    sp_transform place = sp_transform_make(position, axis, test_random_between(random, 0, 360), 1);
    for (int column = 0; column < 3; column++) {
        float scale =
            test_random_between(random, 0.4f, 2.5f) * (mirrored && column == 1 ? -1.0f : 1);
        for (int row = 0; row < 3; row++)
            place.m[row][column] *= scale;
    }
    return place;
}

static void list_instance(test_jumble *jumble, const sp_disk_instance *instance, uint32_t index)
{
    const sp_pack *pack = jumble->pack;
    const sp_disk_mesh *mesh = SP_AT(pack, MESHES, instance->mesh);
    sp_transform transform = sp_transform_load(instance->transform);
    bool mirrored = sp_transform_determinant(&transform) < 0;
    for (uint32_t i = mesh->first_triangle; i < mesh->first_triangle + mesh->triangle_count; i++) {
        const sp_disk_traits *traits = sp_pack_triangle_traits(pack, i);
        sp_triangle *triangle = &jumble->triangles[jumble->count++];
        *triangle = (sp_triangle){.triangle = i,
                                  .instance = index,
                                  .node = index ? instance->node : SP_AT(pack, TRIANGLES, i)->node,
                                  .material = traits->material,
                                  .traits = traits->flags,
                                  .layers = traits->layers,
                                  .surface = sp_pack_string(pack, traits->surface)};
        sp_vec3 corners[3] = {{0}};
        assert_true(sp_pack_triangle_corners(pack, i, corners));
        for (int k = 0; k < 3; k++)
            triangle->corners[mirrored && k ? 3 - k : k] =
                sp_transform_point(&transform, corners[k]);
    }
}

/* Moves every third copy and switches one off. */
static sp_state *disturb(const test_jumble *jumble, uint64_t *random)
{
    const sp_pack *pack = jumble->pack;
    size_t size = sp_state_size(pack);
    sp_state *state;
    assert_int_equal(
        sp_state_init(pack, sp_arena_alloc(&jumble->scene->build.arena, size, 1), size, &state),
        SP_OK);
    uint32_t first = sp_node_find(pack, "Copy", 0);
    for (uint32_t i = 0; i < COPIES; i += 3) {
        sp_transform place = random_placing(jumble->bounds, i == 3, random);
        assert_int_equal(sp_state_set_transform(pack, state, first + i, &place), SP_OK);
    }
    assert_int_equal(sp_state_set_enabled(pack, state, first + 1, false), SP_OK);
    assert_int_equal(sp_state_update(pack, state), SP_OK);
    return state;
}

test_jumble test_jumble_new(uint64_t seed, float distance)
{
    test_scene *scene = test_scene_new();
    sp_vec3 center = sp_v3(distance, distance / 7, -distance / 3);
    test_jumble jumble = {.scene = scene,
                          .options = sp_query_defaults(),
                          .bounds = sp_box_grow((sp_box){center, center}, 5),
                          .tolerance = 1e-4f + 16 * FLT_EPSILON * distance};
    /* A counterweight, so that the compiler does not move the origin into the jumble. */
    sp_vec3 opposite = sp_v3_negate(center);
    uint32_t weight = test_add_box(scene, sp_box_grow((sp_box){opposite, opposite}, 0.5f), 0);
    test_add_node(scene, "Weight", SP_NONE, weight, NULL);

    uint32_t loose = add_loose_triangles(scene, jumble.bounds, &seed);
    test_add_node(scene, "Loose", SP_NONE, loose, NULL);
    test_add_node(scene, "Repeated", SP_NONE, loose, NULL);
    uint32_t mist =
        test_add_node(scene, "Mist", SP_NONE, test_add_ball(scene, center, 2, 2, 0), NULL);
    scene->source.nodes.items[mist].parts->flags &= ~SP_DISK_TRAIT_COLLIDE;
    uint32_t stone = test_add_material(scene, "Stone");
    uint32_t rock = test_add_node(scene, "Rock", SP_NONE,
                                  test_add_ball(scene, jumble.bounds.low, 4, 5, stone), NULL);
    scene->source.nodes.items[rock].parts->layers = 4;
    scene->source.nodes.items[rock].parts->surface = "gravel";
    uint32_t ball = test_add_ball(scene, sp_v3_splat(0), 0.7f, 2, stone);
    for (int i = 0; i < COPIES; i++) {
        sp_transform place = random_placing(jumble.bounds, i % 2, &seed);
        uint32_t node = test_add_node(scene, "Copy", SP_NONE, ball, &place);
        scene->source.nodes.items[node].rules.dynamic = true;
    }

    const sp_pack *pack = jumble.pack = test_scene_compile(scene);
    assert_true(fabs(scene->model.origin[0]) <= distance / 2);
    jumble.options.state = disturb(&jumble, &seed);
    jumble.triangles = SP_NEW(&scene->build.arena, sp_triangle,
                              (size_t)SP_COUNT(pack, INSTANCES) * SP_COUNT(pack, TRIANGLES));
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = sp_state_instance(pack, jumble.options.state, i);
        if (sp_instance_is_on(instance))
            list_instance(&jumble, instance, i);
    }
    return jumble;
}

void test_on_jumble(void (*check)(const test_jumble *jumble, uint64_t *random))
{
    for (uint64_t seed = 0; seed < 2; seed++) {
        test_jumble jumble = test_jumble_new(seed, seed ? 900 : 0);
        uint64_t random = seed + 100;
        check(&jumble, &random);
        test_scene_free(jumble.scene);
    }
}

const sp_triangle *test_jumble_find(const test_jumble *jumble, const sp_hit *hit)
{
    const sp_triangle *found = jumble->triangles;
    while (found < jumble->triangles + jumble->count - 1 &&
           (found->instance != hit->instance || found->triangle != hit->triangle))
        found++;
    assert_true(found->instance == hit->instance && found->triangle == hit->triangle);
    assert_int_equal(hit->node, found->node);
    assert_int_equal(hit->material, found->material);
    assert_int_equal(hit->traits, found->traits);
    assert_int_equal(hit->layers, found->layers);
    assert_string_equal(hit->surface, found->surface);
    return found;
}
