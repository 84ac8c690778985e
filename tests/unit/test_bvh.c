/* The BVH's builder, the walks by point, box and pair, and what damage does to them all. */
#include "runtime/core/base/triangle.h"
#include "runtime/core/collide/query.h"
#include "runtime/core/pack/verify.h"
#include "runtime/core/scene/state.h"
#include "scenepack/character.h"
#include "tests/support/jumble.h"
#include "tools/scenec/bvh/bvh.h"

#include <stdlib.h>

#define MAX_TRIANGLES 2048

/* ---- Points and boxes ---- */

static void no_point_of_a_triangle_is_nearer_than_its_closest(void **state)
{
    (void)state;
    const sp_box room = {{-1, -1, -1}, {1, 1, 1}};
    uint64_t random = 1;
    for (int trial = 0; trial < 2000; trial++) {
        sp_vec3 corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = test_random_point(&random, room);
        if (trial % 4 == 0)
            corners[2] = sp_v3_lerp(corners[0], corners[1], (float)(trial % 5) / 2);
        sp_vec3 point = test_random_point(&random, room);
        float weights[2];
        sp_vec3 nearest = sp_triangle_closest(corners, point, weights);
        sp_vec3 weighed = sp_v3_add_scaled(sp_v3_lerp(corners[0], corners[1], weights[0]),
                                           sp_v3_sub(corners[2], corners[0]), weights[1]);
        assert_true(weights[0] >= 0 && weights[1] >= 0 && weights[0] + weights[1] <= 1.0001f);
        assert_true(sp_v3_distance(nearest, weighed) < 1e-5f);
        for (int i = 0; i < 3; i++)
            assert_true(sp_v3_dot(sp_v3_sub(corners[i], nearest), sp_v3_sub(point, nearest)) <
                        1e-5f);
    }
}

static void check_closest_points(const test_jumble *jumble, uint64_t *random)
{
    for (int trial = 0; trial < 300; trial++) {
        sp_vec3 point = test_random_point(random, sp_box_grow(jumble->bounds, 2));
        float limit = trial % 2 ? INFINITY : 1;
        float least = INFINITY;
        for (const sp_triangle *t = jumble->triangles; t < jumble->triangles + jumble->count; t++)
            if (t->traits & SP_TRAIT_COLLIDE)
                least = sp_min(least,
                               sp_v3_distance(point, sp_triangle_closest(t->corners, point, NULL)));
        sp_hit hit;
        assert_int_equal(sp_closest_point(jumble->pack, point, limit, &jumble->options, &hit),
                         SP_OK);
        assert_int_equal(hit.triangle == SP_NONE, least > limit);
        if (least > limit)
            continue;
        assert_float_equal(hit.distance, least, 1e-6f);
        const sp_triangle *triangle = test_jumble_find(jumble, &hit);
        assert_true(sp_v3_dot(hit.normal, sp_triangle_normal(triangle->corners)) > 0.999f);
    }
}

static void the_closest_point_is_that_of_an_exhaustive_search(void **state)
{
    (void)state;
    test_on_jumble(check_closest_points);
}

static bool is_same_triangle(const sp_triangle *a, const sp_triangle *b)
{
    bool same = a->instance == b->instance && a->node == b->node && a->material == b->material &&
                a->traits == b->traits && a->layers == b->layers && a->surface == b->surface;
    for (int i = 0; i < 3; i++)
        same &= sp_v3_equal(a->corners[i], b->corners[i]);
    return same;
}

static bool outline_enters(const sp_vec3 corners[3], sp_box box)
{
    for (int i = 0; i < 60; i++)
        if (sp_box_holds(box,
                         sp_v3_lerp(corners[i % 3], corners[(i + 1) % 3], (float)(i - i % 3) / 60)))
            return true;
    return false;
}

static void check_collected(const test_jumble *jumble, uint64_t *random)
{
    sp_triangle *found = SP_NEW(&jumble->scene->build.arena, sp_triangle, MAX_TRIANGLES);
    for (int trial = 0; trial < 100; trial++) {
        /* One side lies exactly on a corner, and the first box has no end. */
        sp_vec3 corner = jumble->triangles[test_random(random) % jumble->count].corners[0];
        sp_box box =
            sp_box_add_point((sp_box){corner, corner}, test_random_point(random, jumble->bounds));
        box = sp_box_grow(box, trial ? 0 : INFINITY);
        uint32_t count;
        assert_int_equal(
            sp_collect_triangles(jumble->pack, box, &jumble->options, found, MAX_TRIANGLES, &count),
            SP_OK);
        uint32_t known = 0;
        for (const sp_triangle *t = jumble->triangles; t < jumble->triangles + jumble->count; t++) {
            uint32_t listed = 0;
            for (uint32_t i = 0; i < count; i++)
                listed += found[i].triangle == t->triangle && is_same_triangle(&found[i], t);
            bool solid = t->traits & SP_TRAIT_COLLIDE;
            assert_in_range(listed, solid && outline_enters(t->corners, box),
                            solid && sp_box_overlaps(box, sp_triangle_box(t->corners)));
            known += listed;
        }
        assert_int_equal(sp_collect_triangles(jumble->pack, box, &jumble->options, NULL, 0, &count),
                         known ? SP_ERR_FULL : SP_OK);
        assert_int_equal(count, known);
    }
}

static void collected_triangles_are_those_of_an_exhaustive_search(void **state)
{
    (void)state;
    test_on_jumble(check_collected);
}

/* ---- Pairs ---- */

static bool edge_crosses(const sp_vec3 a[3], const sp_vec3 b[3])
{
    for (int i = 0; i < 3; i++) {
        sp_dtriangle facet;
        sp_dtriangle_make(b, a[i], &facet);
        sp_dvec3 span = sp_dv3_sub(sp_dv3_from_v3(a[(i + 1) % 3]), sp_dv3_from_v3(a[i]));
        sp_dvec3 gap = sp_dtriangle_closest_pair(&facet, (sp_dvec3){0}, span).separation;
        if (sp_dv3_dot(gap, gap) == 0)
            return true;
    }
    return false;
}

static bool count_crossing(void *context, const sp_face *a, const sp_face *b)
{
    *(uint32_t *)context += edge_crosses(a->corners, b->corners);
    return true;
}

static sp_posed_mesh posed_instance(const test_jumble *jumble, uint32_t index)
{
    const sp_disk_instance *record = sp_state_instance(jumble->pack, jumble->options.state, index);
    return (sp_posed_mesh){record->mesh, sp_transform_load(record->transform),
                           sp_transform_load(record->inverse)};
}

static void check_pairs(const test_jumble *jumble, uint64_t *random)
{
    (void)random;
    const sp_triangle *end = jumble->triangles + jumble->count;
    uint32_t due = 0;
    for (const sp_triangle *a = jumble->triangles; a < end; a++)
        for (const sp_triangle *b = jumble->triangles; b < end; b++)
            due += a->instance != b->instance && (a->traits & b->traits & SP_TRAIT_COLLIDE) &&
                   sp_box_overlaps(sp_triangle_box(a->corners), sp_triangle_box(b->corners)) &&
                   edge_crosses(a->corners, b->corners);

    uint32_t found = 0;
    uint32_t count = SP_COUNT(jumble->pack, INSTANCES);
    for (uint32_t i = 0; i < count * count; i++) {
        const uint32_t pair[2] = {i / count, i % count};
        sp_posed_mesh meshes[2] = {posed_instance(jumble, pair[0]),
                                   posed_instance(jumble, pair[1])};
        bool wanted = pair[0] != pair[1];
        for (int k = 0; k < 2; k++)
            wanted &=
                sp_instance_is_on(sp_state_instance(jumble->pack, jumble->options.state, pair[k]));
        if (wanted)
            assert_int_equal(sp_traverse_pairs(jumble->pack, NULL, &meshes[0], &meshes[1],
                                               &(int64_t){INT64_MAX}, count_crossing, &found),
                             SP_OK);
    }
    assert_true(due > 20);
    assert_int_equal(found, due);
}

static void two_trees_find_every_crossing_pair_once(void **state)
{
    (void)state;
    test_on_jumble(check_pairs);
}

/* ---- The builder ---- */

static float rolling(float x, float z)
{
    return sinf(x) * cosf(z);
}

static void the_tree_is_the_same_at_any_thread_count(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    test_add_node(scene, "Hills", SP_NONE, test_add_ground(scene, 20, 110, rolling, 0), NULL);
    test_scene_compile(scene);
    sp_bytes alone = sp_model_encode(&scene->model, &scene->build.arena);
    scene->build.thread_count = 5;
    assert_int_equal(sp_bvh_stage(&scene->build, &scene->settings.trees, &scene->model), SP_DONE);
    sp_bytes together = sp_model_encode(&scene->model, &scene->build.arena);
    assert_int_equal(together.size, alone.size);
    assert_memory_equal(together.data, alone.data, alone.size);
    test_scene_free(scene);
}

/* Sizes that grow by a constant factor make the cheapest tree a chain, and triangles with the same
 * bounds offer no cut at all. */
static void lopsided_and_coincident_triangles_make_a_sound_tree(void **state)
{
    (void)state;
    enum { COUNT = 600 };
    sp_vec3 corners[2 * COUNT][3];
    for (int i = 0; i < COUNT; i++) {
        float size = 1e-3f * powf(1.03f, (float)i);
        memcpy(corners[i], (sp_vec3[3]){{size, 0, 0}, {size, size, 0}, {size, 0, size}},
               sizeof *corners);
        memcpy(corners[COUNT + i],
               (sp_vec3[3]){{-2, -1, 0}, {-1, 1, 1}, {-2 + (float)i / COUNT, 1, 0}},
               sizeof *corners);
    }
    test_scene *scene = test_scene_new();
    uint32_t mesh = test_add_mesh(scene, corners[0], SP_LENGTH(corners), 0);
    uint32_t node = test_add_node(scene, "Fan", SP_NONE, mesh, NULL);
    scene->source.nodes.items[node].rules.dynamic = true;
    const sp_pack *pack = test_scene_compile(scene);
    uint32_t count;
    sp_collect_triangles(pack, sp_box_grow((sp_box){0}, INFINITY), NULL, NULL, 0, &count);
    assert_int_equal(count, SP_COUNT(pack, TRIANGLES));
    assert_true(count > COUNT);
    test_scene_free(scene);
}

/* ---- Damage ---- */

/* Runs every kind of query, and returns whether any reported damage. */
static bool queries_notice(const test_jumble *jumble, const sp_pack *pack, uint64_t *random)
{
    const sp_query_options *options = &jumble->options;
    sp_vec3 point = test_random_point(random, jumble->bounds);
    sp_ray ray = {point, test_random_direction(random), INFINITY, 0};
    sp_shape shapes[2] = {sp_shape_sphere(point, 1),
                          sp_shape_box(sp_box_grow((sp_box){point, point}, 1), NULL)};
    sp_posed_mesh meshes[2] = {posed_instance(jumble, 0), posed_instance(jumble, 1)};
    sp_character character = {.position = point};
    sp_contact contact;
    uint32_t count = 0;
    bool blocked;
    sp_ray rays[12];
    sp_hit hits[SP_LENGTH(rays)];
    for (size_t i = 0; i < SP_LENGTH(rays); i++)
        rays[i] = (sp_ray){point, test_random_direction(random), INFINITY, 0};
    const sp_status statuses[] = {
        sp_raycast_batch(pack, rays, SP_LENGTH(rays), options, hits),
        sp_raycast_any_batch(pack, rays, SP_LENGTH(rays), options, (bool[SP_LENGTH(rays)]){0}),
        sp_raycast(pack, &ray, options, &contact.hit),
        sp_raycast_any(pack, &ray, options, &blocked),
        sp_closest_point(pack, point, INFINITY, options, &contact.hit),
        sp_sweep(pack, &shapes[0], ray.direction, options, &contact),
        sp_overlap(pack, &shapes[1], options, &contact, 1, &count),
        sp_collect_triangles(pack, jumble->bounds, options, NULL, 0, &count),
        sp_traverse_pairs(pack, options, &meshes[0], &meshes[1], &(int64_t){INT64_MAX},
                          count_crossing, &count),
        sp_character_move(pack, &character, ray.direction, 0.1f, NULL)};
    bool noticed = false;
    for (size_t i = 0; i < SP_LENGTH(statuses); i++)
        noticed |= statuses[i] == SP_ERR_CORRUPT;
    return noticed;
}

static void a_damaged_tree_never_crashes_or_hangs_a_query(void **state)
{
    (void)state;
    static const uint32_t kinds[] = {SP_QUERY_READS};
    static const uint32_t words[] = {0,          1,          0x7FC00000, 0x7F800000,
                                     0xFF7FFFFF, 0xFFFFFFFE, 0x80000003};
    test_jumble jumble = test_jumble_new(3, 0);
    uint64_t random = 4;
    int noticed = 0;
    for (int trial = 0; trial < 1000; trial++) {
        /* Damage a copy of one section, of its exact size, so that a sanitizer sees any overrun. */
        sp_pack pack = *jumble.pack;
        uint32_t kind = kinds[(size_t)trial % SP_LENGTH(kinds)];
        if (!pack.private_count[kind])
            continue;
        size_t count = (size_t)pack.private_count[kind] * sp_section_stride(kind) / 4;
        uint32_t *copy = malloc(count * 4);
        assert_non_null(copy);
        pack.private_data[kind] = memcpy(copy, pack.private_data[kind], count * 4);
        pack.private_features &= test_random(&random);
        for (size_t i = 0; i <= count / 50; i++)
            copy[test_random(&random) % count] = words[test_random(&random) % SP_LENGTH(words)];
        noticed += queries_notice(&jumble, &pack, &random);
        free(copy);
    }
    assert_true(noticed > 100);
    test_scene_free(jumble.scene);
}

static void links_that_go_round_are_reported(void **state)
{
    (void)state;
    test_jumble jumble = test_jumble_new(5, 0);
    sp_pack pack = *jumble.pack;
    sp_disk_bvh_node *nodes = sp_arena_copy(&jumble.scene->build.arena, SP_ARRAY(&pack, SBVH_NODES),
                                            SP_COUNT(&pack, SBVH_NODES), sizeof *nodes);
    pack.private_data[SP_SECTION_SBVH_NODES] = nodes;
    memset(nodes[0].links, 0, sizeof nodes[0].links);
    uint64_t random = 6;
    sp_fault fault;
    assert_true(queries_notice(&jumble, &pack, &random));
    assert_false(sp_verify_collide(&pack, &fault));

    pack.private_count[SP_SECTION_SBVH_TREES] = 0;
    sp_hit hit;
    assert_int_equal(sp_raycast(&pack, &(sp_ray){.direction.x = 1}, NULL, &hit), SP_ERR_MISSING);
    test_scene_free(jumble.scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_point_of_a_triangle_is_nearer_than_its_closest),
        cmocka_unit_test(the_closest_point_is_that_of_an_exhaustive_search),
        cmocka_unit_test(collected_triangles_are_those_of_an_exhaustive_search),
        cmocka_unit_test(two_trees_find_every_crossing_pair_once),
        cmocka_unit_test(the_tree_is_the_same_at_any_thread_count),
        cmocka_unit_test(lopsided_and_coincident_triangles_make_a_sound_tree),
        cmocka_unit_test(a_damaged_tree_never_crashes_or_hangs_a_query),
        cmocka_unit_test(links_that_go_round_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
