/* A batch gives each ray the answer that it gets alone, on every vector path. */
#include "runtime/core/collide/bvh.h"
#include "tests/support/jumble.h"

enum { RAYS = 700 };

static const uint32_t paths[] = {UINT32_MAX, SP_FEATURE_SIMD4, 0};

/* Returns how many rays hit something. */
static uint32_t assert_batch_agrees(const sp_pack *whole, const sp_ray *rays, uint32_t count,
                                    const sp_query_options *options)
{
    uint32_t hit_count = 0;
    for (size_t path = 0; path < SP_LENGTH(paths); path++) {
        sp_pack pack = *whole;
        pack.private_features &= paths[path];
        sp_hit hits[RAYS];
        bool blocked[RAYS];
        memset(hits, 0, sizeof hits);
        const sp_status statuses[2] = {sp_raycast_batch(&pack, rays, count, options, hits),
                                       sp_raycast_any_batch(&pack, rays, count, options, blocked)};
        sp_status first_failure = SP_OK;
        hit_count = 0;
        for (uint32_t i = 0; i < count; i++) {
            sp_hit alone = {0};
            sp_status status = sp_raycast(&pack, &rays[i], options, &alone);
            first_failure = first_failure == SP_OK ? status : first_failure;
            assert_memory_equal(&hits[i], &alone, sizeof alone);
            assert_int_equal(blocked[i], alone.triangle != SP_NONE);
            hit_count += blocked[i];
        }
        assert_int_equal(statuses[0], first_failure);
        assert_int_equal(statuses[1], first_failure);
    }
    return hit_count;
}

static void scatter_rays(sp_ray *rays, sp_box within, uint64_t *random)
{
    for (int i = 0; i < RAYS; i++) {
        sp_vec3 origin = test_random_point(random, within);
        rays[i] = (sp_ray){origin, i % 7 ? test_random_direction(random) : sp_v3(0, -1, 0),
                           i % 3 ? INFINITY : 3, i % 5 ? 0 : 1};
    }
}

/* Every child of a node holds the whole scene, and is the next node or, in the last, `last_link`.
 */
static void assert_ladder_is_corrupt(uint32_t length, uint32_t last_link, const sp_pack *sound)
{
    const sp_disk_box everywhere = {{-999, -999, -999}, {999, 999, 999}};
    sp_arena arena = {0};
    sp_disk_bvh_node *nodes = SP_NEW(&arena, sp_disk_bvh_node, length);
    for (uint32_t i = 0; i < length; i++)
        for (uint32_t child = 0; child < SP_DISK_BVH_WIDTH; child++) {
            for (int axis = 0; axis < 3; axis++) {
                nodes[i].bounds[axis][0][child] = everywhere.low[axis];
                nodes[i].bounds[axis][1][child] = everywhere.high[axis];
            }
            nodes[i].links[child] = i + 1 < length ? i + 1 : last_link;
            nodes[i].traits[child] = ~0u;
        }
    const sp_disk_bvh_tree trees[2] = {{everywhere, 0, length}, {everywhere, SP_DISK_NONE, 0}};
    sp_pack pack = *sound;
    pack.private_data[SP_SECTION_SBVH_NODES] = nodes;
    pack.private_count[SP_SECTION_SBVH_NODES] = length;
    pack.private_data[SP_SECTION_SBVH_TREES] = trees;
    pack.private_count[SP_SECTION_SBVH_TREES] = SP_LENGTH(trees);

    sp_ray rays[40];
    for (size_t i = 0; i < SP_LENGTH(rays); i++)
        rays[i] = (sp_ray){{(float)i, 500, 0}, {0, 1, 0}, INFINITY, 0};
    sp_hit hit;
    assert_int_equal(sp_raycast(&pack, rays, NULL, &hit), SP_ERR_CORRUPT);
    assert_int_equal(assert_batch_agrees(&pack, rays, SP_LENGTH(rays), NULL), 0);
    sp_arena_free(&arena);
}

static void trees_that_go_round_or_too_deep_end_every_ray(void **state)
{
    (void)state;
    sp_pack pack;
    assert_int_equal(sp_pack_map(&pack, "tests/golden/beams.spk"), SP_OK);
    assert_ladder_is_corrupt(1, 0, &pack);
    assert_ladder_is_corrupt(60, SP_DISK_BVH_LEAF, &pack); /* 8^60 leaves, by shared children */
    assert_ladder_is_corrupt(3000, SP_DISK_BVH_LEAF, &pack);
    assert_ladder_is_corrupt(2, SP_DISK_NONE - 1, &pack);
    assert_ladder_is_corrupt(2, SP_DISK_NONE, &pack);
    sp_pack_unmap(&pack);
}

static bool has_odd_triangle(void *context, const sp_hit *hit)
{
    (void)context;
    return hit->triangle % 2;
}

static void check_options_and_counts(const test_jumble *jumble, uint64_t *random)
{
    sp_query_options variants[8];
    for (size_t i = 0; i < SP_LENGTH(variants); i++)
        variants[i] = jumble->options;
    variants[1].state = NULL;
    variants[2].skip_instance = 0;
    variants[3].skip_instance = 2;
    variants[4].flags = SP_QUERY_SKIP_BACKS | SP_QUERY_BRIEF;
    variants[5].traits = 0;
    variants[6].layers = 4;
    variants[7].filter = has_odd_triangle;
    sp_ray rays[RAYS];
    for (size_t i = 0; i < SP_LENGTH(variants); i++) {
        scatter_rays(rays, jumble->bounds, random);
        assert_true(assert_batch_agrees(jumble->pack, rays, RAYS, &variants[i]) > 5);
    }
    for (uint32_t count = 0; count < 70; count++)
        assert_batch_agrees(jumble->pack, rays, count, NULL);
}

static void batches_agree_with_any_options_and_count(void **state)
{
    (void)state;
    test_on_jumble(check_options_and_counts);
}

static void batches_agree_on_terrain_and_on_the_plain_bvh(void **state)
{
    (void)state;
    const char *const golden[] = {"tests/golden/hills.spk", "tests/golden/house.spk"};
    uint64_t random = 1;
    for (size_t i = 0; i < SP_LENGTH(golden); i++) {
        sp_pack pack;
        sp_pack_info info;
        assert_int_equal(sp_pack_map(&pack, golden[i]), SP_OK);
        assert_false(sp_bvh_is_split(&pack));
        sp_pack_get_info(&pack, &info);
        sp_ray rays[RAYS];
        scatter_rays(rays, info.bounds, &random);
        assert_true(assert_batch_agrees(&pack, rays, RAYS, NULL) > 100);
        sp_pack_unmap(&pack);
    }
}

/* A ray among triangles that all overlap meets every child of every node, and outgrows its stack.
 */
static void a_ray_that_meets_every_box_is_answered(void **state)
{
    (void)state;
    enum { COUNT = 40000 };
    test_scene *scene = test_scene_new();
    sp_vec3 *corners = SP_NEW(&scene->build.arena, sp_vec3, 3 * COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        float z = (float)i / 1000;
        memcpy(corners + 3 * i, (sp_vec3[3]){{0, 0, z}, {1, 0, z}, {0, 1, z}}, 3 * sizeof *corners);
    }
    test_add_node(scene, "Stack", SP_NONE, test_add_mesh(scene, corners, COUNT, 0), NULL);
    sp_ray rays[20];
    for (size_t i = 0; i < SP_LENGTH(rays); i++)
        rays[i] = (sp_ray){{(float)i / 20, 0.52f, -1}, {0, 0, 1}, INFINITY, 0};
    assert_int_equal(assert_batch_agrees(test_scene_compile(scene), rays, SP_LENGTH(rays), NULL),
                     10);
    test_scene_free(scene);
}

static void a_bad_ray_misses_and_the_rest_are_cast(void **state)
{
    (void)state;
    test_jumble jumble = test_jumble_new(1, 0);
    uint64_t random = 2;
    sp_ray rays[RAYS];
    scatter_rays(rays, jumble.bounds, &random);
    rays[0].origin.x = NAN;
    rays[100].direction = rays[RAYS - 1].direction = sp_v3_splat(0);
    rays[200].max_distance = -1;
    assert_true(assert_batch_agrees(jumble.pack, rays, RAYS, NULL) > 50);
    assert_int_equal(assert_batch_agrees(jumble.pack, rays, RAYS, &(sp_query_options){0}), 0);
    assert_int_equal(sp_raycast_any_batch(jumble.pack, rays, RAYS, NULL, (bool[RAYS]){0}),
                     SP_ERR_ARGUMENT);
    test_scene_free(jumble.scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_agree_with_any_options_and_count),
        cmocka_unit_test(batches_agree_on_terrain_and_on_the_plain_bvh),
        cmocka_unit_test(a_ray_that_meets_every_box_is_answered),
        cmocka_unit_test(trees_that_go_round_or_too_deep_end_every_ray),
        cmocka_unit_test(a_bad_ray_misses_and_the_rest_are_cast),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
