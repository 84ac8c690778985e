/* The octree's ranges, mesh against mesh and the broad phase, against exhaustive search. */
#include "runtime/core/base/triangle.h"
#include "runtime/core/spatial/separating_axes.h"
#include "scenepack/spatial.h"
#include "scenepack/state.h"
#include "scenepack/terrain.h"
#include "tests/support/clutter.h"

#define ROOM 20000

static const sp_vec3 centers[] = {{0, 0, 0}, {900, -300, 700}};

static uint64_t scramble(uint32_t a, uint32_t b)
{
    uint64_t state = (uint64_t)a << 32 | b;
    return test_random(&state) + ((uint64_t)1 << 40);
}

/* Equal for equal sets, whatever their order; a repeat changes it. */
static uint64_t digest(const sp_triangle_id *found, uint32_t count)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += scramble(found[i].instance, found[i].triangle);
    return sum;
}

static void assert_found_by_id(const sp_pack *pack, const sp_state *state,
                               const sp_triangle *wanted, uint32_t count)
{
    for (; count > 0; wanted++, count--) {
        sp_triangle got;
        sp_triangle_id id = {wanted->instance, wanted->triangle};
        assert_int_equal(sp_triangle_get(pack, state, id, &got), SP_OK);
        assert_memory_equal(&got, wanted, offsetof(sp_triangle, placement));
        assert_string_equal(got.surface, wanted->surface);
        id.triangle += 1u << 30;
        assert_int_equal(sp_triangle_get(pack, state, id, &got), SP_ERR_ARGUMENT);
    }
}

static void assert_ranges_match(test_scene *scene, const sp_query_options *options, sp_box within,
                                uint64_t *random)
{
    const sp_pack *pack = &scene->pack;
    test_triangle_list all = test_list_triangles(scene, options->state);
    sp_triangle_id *found = SP_NEW(&scene->build.arena, sp_triangle_id, ROOM);
    sp_triangle *collected = SP_NEW(&scene->build.arena, sp_triangle, ROOM);
    for (int round = 0; round < 40; round++) {
        sp_vec3 point = test_random_point(random, within);
        float radius = test_random_between(random, 0, 6);
        sp_box box = sp_box_add_point((sp_box){point, point}, test_random_point(random, within));
        uint64_t wanted[3] = {0};
        for (const test_triangle *t = all.items; t < all.items + all.count; t++) {
            uint64_t id =
                t->instance == options->skip_instance ? 0 : scramble(t->instance, t->triangle);
            sp_vec3 nearest = sp_triangle_closest(t->corners, point, NULL);
            wanted[0] += sp_box_holds(sp_triangle_box(t->corners), point) ? id : 0;
            wanted[1] += sp_v3_distance(nearest, point) <= radius ? id : 0;
            wanted[2] += sp_triangle_touches_box(t->corners, box) ? id : 0;
        }
        uint32_t count;
        assert_int_equal(sp_range_point(pack, point, options, found, ROOM, &count), SP_OK);
        assert_int_equal(digest(found, count), wanted[0]);
        assert_int_equal(sp_range_sphere(pack, point, radius, options, found, ROOM, &count), SP_OK);
        assert_int_equal(digest(found, count), wanted[1]);
        assert_int_equal(sp_range_box(pack, box, options, found, ROOM, &count), SP_OK);
        assert_int_equal(digest(found, count), wanted[2]);

        /* The BVH agrees with the octree. */
        assert_int_equal(sp_collect_triangles(pack, box, options, collected, ROOM, &count), SP_OK);
        for (uint32_t i = 0; i < count; i++)
            if (sp_triangle_touches_box(collected[i].corners, box))
                wanted[2] -= scramble(collected[i].instance, collected[i].triangle);
        assert_int_equal(wanted[2], 0);
        assert_found_by_id(pack, options->state, collected, count);
    }
}

static void ranges_list_each_triangle_once_under_any_limits(void **unused)
{
    (void)unused;
    const sp_tree_settings limits[] = {{16, 20, 99999, 0, true, SP_TREE_VOLUME_AUTO},
                                       {16, 2, 99999, 0, true, SP_TREE_VOLUME_AUTO},
                                       {1, 20, 12, 0, true, SP_TREE_VOLUME_AUTO}};
    uint64_t random = 5;
    for (size_t i = 0; i < SP_LENGTH(limits); i++) {
        test_scene *scene = test_scene_new();
        scene->settings.trees = limits[i];
        sp_vec3 center = centers[i % 2];
        test_add_clutter(scene, center, &random);
        const sp_pack *pack = test_scene_compile(scene);
        sp_octree_node root;
        assert_int_equal(sp_octree_node_get(pack, 0, &root), SP_OK);
        assert_in_range(root.end, 2, limits[i].octree_depth == 2 ? 73 : limits[i].octree_nodes);

        center = sp_box_center(root.bounds);
        sp_box within = sp_box_grow((sp_box){center, center}, TEST_CLUTTER_REACH);
        sp_query_options options = sp_query_defaults();
        assert_ranges_match(scene, &options, within, &random);
        sp_state *state = test_new_state(scene);
        test_stir(pack, state, within, &random);
        options.state = state;
        options.skip_instance = 3;
        assert_ranges_match(scene, &options, within, &random);

        uint32_t count;
        sp_box endless = sp_box_grow(within, INFINITY);
        assert_int_equal(sp_range_box(pack, endless, NULL, NULL, 0, &count), SP_ERR_FULL);
        assert_int_equal(count, test_list_triangles(scene, NULL).count);
        options.layers = 2;
        assert_int_equal(sp_range_box(pack, endless, &options, NULL, 0, &count), SP_OK);
        assert_int_equal(sp_range_sphere(pack, center, NAN, NULL, NULL, 0, &count),
                         SP_ERR_ARGUMENT);
        test_scene_free(scene);
    }
}

/* Whether an edge of `a` passes through `b`. */
static bool edge_pierces(const sp_vec3 a[3], const sp_vec3 b[3])
{
    sp_vec3 normal = sp_triangle_normal(b);
    for (int i = 0; i < 3; i++) {
        float from = sp_v3_dot(normal, sp_v3_sub(a[i], b[0]));
        float to = sp_v3_dot(normal, sp_v3_sub(a[(i + 1) % 3], b[0]));
        sp_vec3 point = sp_v3_lerp(a[i], a[(i + 1) % 3], from / (from - to));
        if (from * to < 0 && sp_v3_distance(sp_triangle_closest(b, point, NULL), point) < 1e-6f)
            return true;
    }
    return false;
}

static void triangles_touch_where_an_edge_passes_through(void **unused)
{
    (void)unused;
    uint64_t random = 6;
    sp_box unit = sp_box_grow((sp_box){0}, 1);
    test_scene *scene = test_scene_new();
    sp_box box = sp_box_grow((sp_box){0}, 0.3f);
    test_add_box(scene, box, 0);
    const sp_source_mesh *cube = &scene->source.meshes.items[0];
    for (int round = 0; round < 4000; round++) {
        sp_vec3 t[6];
        for (int i = 0; i < 6; i++)
            t[i] = test_random_point(&random, unit);
        assert_int_equal(sp_triangles_touch(t, t + 3),
                         edge_pierces(t, t + 3) || edge_pierces(t + 3, t));
        bool touches = sp_box_holds(box, t[0]);
        for (size_t i = 0; i < 36; i++) {
            t[3 + i % 3] = sp_v3_load(cube->positions + 3 * cube->indices[i]);
            touches = touches || (i % 3 == 2 && sp_triangles_touch(t, t + 3));
        }
        assert_int_equal(sp_triangle_touches_box(t, box), touches);
    }
    const sp_vec3 flat[] = {{0, 0, 0}, {4, 0, 0}, {0, 4, 0}};
    assert_true(sp_triangles_touch(flat, (sp_vec3[]){{1, 1, 0}, {2, 1, 0}, {1, 2, 0}}));
    assert_true(sp_triangles_touch(flat, (sp_vec3[]){{2, 2, 0}, {4, 3, 0}, {3, 4, 0}}));
    assert_false(sp_triangles_touch(flat, (sp_vec3[]){{2, 2.1f, 0}, {4, 3, 0}, {3, 4, 0}}));
    test_scene_free(scene);
}

static uint64_t exhaustive_pairs(test_triangle_list all, uint32_t a, uint32_t b, sp_box around_a)
{
    uint64_t sum = 0;
    for (const test_triangle *u = all.items; u < all.items + all.count; u++) {
        if ((b == SP_NONE ? u->instance != 0 || u->node == a : u->node != b) ||
            !sp_box_overlaps(sp_triangle_box(u->corners), around_a))
            continue;
        for (const test_triangle *t = all.items; t < all.items + all.count; t++)
            if (t->node == a && sp_triangles_touch(t->corners, u->corners))
                sum += scramble(t->triangle, u->triangle);
    }
    return sum;
}

static void mesh_pairs_match_exhaustive_search(void **unused)
{
    (void)unused;
    uint64_t random = 7;
    for (size_t i = 0; i < SP_LENGTH(centers); i++) {
        test_scene *scene = test_scene_new();
        test_add_clutter(scene, centers[i], &random);
        const sp_pack *pack = test_scene_compile(scene);
        sp_state *state = test_new_state(scene);
        sp_pose pose;
        assert_int_equal(sp_state_get_pose(pack, NULL, 0, &pose), SP_OK);
        sp_vec3 center = sp_box_center(pose.bounds);
        test_stir(pack, state, sp_box_grow((sp_box){center, center}, 3), &random);
        sp_query_options options = sp_query_defaults();
        options.state = state;
        test_triangle_list all = test_list_triangles(scene, state);
        sp_pair *pairs = SP_NEW(&scene->build.arena, sp_pair, ROOM);

        int touching_count = 0;
        for (uint32_t a = 0; a < SP_COUNT(pack, NODES); a++) {
            assert_int_equal(sp_state_get_pose(pack, state, a, &pose), SP_OK);
            for (uint32_t b = 0; b <= a; b++) {
                uint32_t other = b == a ? SP_NONE : b;
                uint32_t count;
                bool touching;
                assert_int_equal(sp_mesh_pairs(pack, a, other, &options, pairs, ROOM, &count),
                                 SP_OK);
                assert_int_equal(sp_mesh_touches(pack, a, other, &options, &touching), SP_OK);
                assert_int_equal(touching, count > 0);
                uint64_t sum = exhaustive_pairs(all, a, other, pose.bounds);
                while (count--)
                    sum -= scramble(pairs[count].a, pairs[count].b);
                assert_int_equal(sum, 0);
                touching_count += touching;
            }
        }
        assert_true(touching_count > 40);
        test_scene_free(scene);
    }
}

static void a_mesh_touches_the_terrain_only_where_it_dips_in(void **unused)
{
    (void)unused;
    test_scene *scene = test_scene_new();
    uint32_t mesh = test_add_box(scene, (sp_box){{0.1f, -1, 0.6f}, {0.3f, 1, 0.9f}}, 0);
    test_add_node(scene, "Post", SP_NONE, mesh, NULL);
    scene->source.nodes.items[0].rules.dynamic = true;
    test_scene_compile(scene);
    const sp_disk_terrain flat = {.scale = {1, 1, 1}, .columns = 3, .rows = 3, .node = SP_NONE};
    const uint16_t heights[9] = {0};
    const sp_disk_terrain_node root = {0};
    SP_PUT(&scene->build, &scene->model, TERRAIN, &flat, 1);
    SP_PUT(&scene->build, &scene->model, TERRAIN_HEIGHTS, heights, 9);
    SP_PUT(&scene->build, &scene->model, TERRAIN_NODES, &root, 1);
    const sp_pack *pack = test_scene_pack(scene);

    sp_pair pairs[12];
    uint32_t count;
    assert_int_equal(sp_mesh_pairs(pack, 0, SP_TERRAIN, NULL, pairs, 12, &count), SP_OK);
    assert_int_equal(count, 8);
    for (uint32_t i = 0; i < count; i++)
        assert_int_equal(pairs[i].b, 0);

    sp_state *state = test_new_state(scene);
    sp_transform lifted = sp_transform_make(sp_v3(0, 1.01f, 0), sp_v3(0, 1, 0), 0, 1);
    assert_int_equal(sp_state_set_transform(pack, state, 0, &lifted), SP_OK);
    assert_int_equal(sp_state_update(pack, state), SP_OK);
    sp_query_options options = sp_query_defaults();
    options.state = state;
    assert_int_equal(sp_mesh_pairs(pack, 0, SP_TERRAIN, &options, NULL, 0, &count), SP_OK);
    test_scene_free(scene);
}

static void the_broad_phase_finds_every_pair_once(void **unused)
{
    (void)unused;
    const uint32_t counts[] = {0, 1, 2, 3, 64, 65, 700};
    uint64_t random = 8;
    sp_arena arena = {0};
    sp_pair *pairs = SP_NEW(&arena, sp_pair, ROOM);
    for (size_t round = 0; round < SP_LENGTH(counts); round++) {
        uint32_t box_count = counts[round];
        sp_box *boxes = SP_NEW(&arena, sp_box, box_count);
        uint64_t sum = 0;
        for (uint32_t b = 0; b < box_count; b++) {
            sp_vec3 center =
                test_random_point(&random, sp_box_grow((sp_box){0}, b == 9 ? 1e9f : 9));
            float radius = b == 2 ? INFINITY : test_random_between(&random, -0.1f, 1);
            boxes[b] = sp_box_grow((sp_box){center, center}, radius);
            for (uint32_t a = 0; a < b; a++)
                if (sp_box_overlaps(boxes[a], boxes[b]) && !sp_box_is_empty(boxes[a]) &&
                    !sp_box_is_empty(boxes[b]))
                    sum += scramble(a, b);
        }
        size_t size = sp_broad_phase_scratch_size(box_count);
        void *scratch = sp_arena_alloc(&arena, size, 1);
        uint32_t count;
        assert_int_equal(sp_broad_phase(boxes, box_count, scratch, size, pairs, ROOM, &count),
                         SP_OK);
        for (uint32_t i = 0; i < count; i++)
            sum -= scramble(pairs[i].a, pairs[i].b);
        assert_int_equal(sum, 0);
        uint32_t needed;
        assert_int_equal(sp_broad_phase(boxes, box_count, scratch, size, NULL, 0, &needed),
                         count ? SP_ERR_FULL : SP_OK);
        assert_int_equal(needed, count);
    }
    sp_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_list_each_triangle_once_under_any_limits),
        cmocka_unit_test(triangles_touch_where_an_edge_passes_through),
        cmocka_unit_test(mesh_pairs_match_exhaustive_search),
        cmocka_unit_test(a_mesh_touches_the_terrain_only_where_it_dips_in),
        cmocka_unit_test(the_broad_phase_finds_every_pair_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
