/* The jumbled scene. */
#include "tests/support/jumble.h"

#include "tests/support/clutter.h"

#define LOOSE_TRIANGLES 90
#define COPIES 12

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

static void list_triangles(test_jumble *jumble)
{
    test_triangle_list list = test_list_triangles(jumble->scene, jumble->options.state);
    jumble->triangles = SP_NEW(&jumble->scene->build.arena, sp_triangle, list.count);
    for (const test_triangle *t = list.items; t < list.items + list.count; t++) {
        const sp_disk_traits *traits = sp_pack_triangle_traits(jumble->pack, t->triangle);
        jumble->triangles[jumble->count++] = (sp_triangle){
            .corners = {t->corners[0], t->corners[1 + t->mirrored], t->corners[2 - t->mirrored]},
            .triangle = t->triangle,
            .instance = t->instance,
            .node = t->node,
            .material = traits->material,
            .traits = traits->flags,
            .layers = traits->layers,
            .surface = sp_pack_string(jumble->pack, traits->surface)};
    }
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
        sp_transform place = test_random_transform(&seed, jumble.bounds);
        uint32_t node = test_add_node(scene, "Copy", SP_NONE, ball, &place);
        scene->source.nodes.items[node].rules.dynamic = true;
    }

    jumble.pack = test_scene_compile(scene);
    assert_true(fabs(scene->model.origin[0]) <= distance / 2);
    sp_state *state = test_new_state(scene);
    test_stir(jumble.pack, state, jumble.bounds, &seed);
    jumble.options.state = state;
    list_triangles(&jumble);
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
