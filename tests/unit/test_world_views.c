/* Culling, sight and light across a world. */
#include "tests/support/crowd.h"
#include "tests/support/levels.h"
#include "tools/pvsgen/vis.h"
#include "tools/scenec/light/light.h"

static const sp_vec3 up = {0, 1, 0};
static const sp_box unit_box = {{-0.5f, 0, -0.5f}, {0.5f, 1, 0.5f}};

static void make_room(test_scene *scene, sp_draw_list *list)
{
    sp_arena *arena = &scene->build.arena;
    list->batches = SP_NEW(arena, sp_batch, list->batch_capacity = list->batch_count);
    list->ranges = SP_NEW(arena, sp_draw_range, list->range_capacity = list->range_count);
    list->instances =
        SP_NEW(arena, sp_draw_instance, list->instance_capacity = list->instance_count);
}

static sp_draw_list cull(test_scene *scene, const sp_world *world, const sp_view *view,
                         const sp_cull_options *options)
{
    size_t size = sp_world_cull_scratch_size(world);
    void *scratch = memset(sp_arena_alloc(&scene->build.arena, size, 1), 0xA5, size);
    sp_draw_list list = {0};
    sp_world_cull(world, view, options, scratch, size, &list);
    make_room(scene, &list);
    assert_int_equal(sp_world_cull(world, view, options, scratch, size, &list), SP_OK);
    for (const sp_batch *batch = list.batches; batch < list.batches + list.batch_count; batch++)
        for (uint32_t i = 0; i < batch->instance_count; i++)
            assert_int_equal(
                batch->mirrored,
                sp_transform_determinant(&list.instances[batch->first_instance + i].transform) < 0);
    return list;
}

/* The drawn instance that has a triangle of level 0, or NULL. */
static const sp_draw_instance *find_drawn(const sp_draw_list *list, sp_placement_id id,
                                          uint32_t instance, uint32_t triangle)
{
    for (const sp_batch *batch = list->batches; batch < list->batches + list->batch_count; batch++)
        for (uint32_t i = 0; i < batch->instance_count * batch->range_count; i++) {
            const sp_draw_instance *drawn =
                &list->instances[batch->first_instance + i % batch->instance_count];
            sp_draw_range range = list->ranges[batch->first_range + i / batch->instance_count];
            if (drawn->placement.index == id.index && drawn->instance == instance &&
                (triangle == SP_NONE || triangle - range.first_triangle < range.triangle_count))
                return drawn;
        }
    return NULL;
}

static bool is_drawn(const sp_draw_list *list, sp_placement_id id)
{
    return find_drawn(list, id, 0, SP_NONE) != NULL;
}

static sp_view random_view(uint64_t *random, sp_box within)
{
    sp_vec3 eye = test_random_point(random, within);
    return sp_view_perspective(eye, test_random_point(random, within), up, 50, 160, 90);
}

static void a_world_of_one_pack_is_culled_as_the_pack_is(void **state)
{
    test_scene *scene = *state;
    uint64_t random = 1;
    test_add_clutter(scene, sp_v3_splat(0), &random);
    const sp_pack *pack = test_compile_levels(scene);
    sp_world *world = test_new_world(scene, 1);
    test_place(world, pack, sp_v3_splat(0));
    size_t size = sp_cull_scratch_size(pack);
    void *scratch = sp_arena_alloc(&scene->build.arena, size, 1);
    for (int i = 0; i < 30; i++) {
        sp_view view = random_view(&random, (sp_box){sp_v3_splat(-20), sp_v3_splat(20)});
        sp_lod_view lod = sp_view_lod(&view);
        sp_cull_options options = sp_cull_defaults();
        options.lod = &lod;
        sp_draw_list got = cull(scene, world, &view, &options);
        sp_draw_list wanted = got;
        make_room(scene, &wanted);
        assert_int_equal(sp_cull(pack, NULL, &view, &options, scratch, size, &wanted), SP_OK);
        assert_int_equal(got.first_blended, wanted.first_blended);
        assert_memory_equal(&got.counts, &wanted.counts, sizeof got.counts);
        assert_memory_equal(got.batches, wanted.batches, got.batch_count * sizeof *got.batches);
        assert_memory_equal(got.ranges, wanted.ranges, got.range_count * sizeof *got.ranges);
        for (uint32_t k = 0; k < got.instance_count; k++)
            assert_memory_equal(&got.instances[k], &wanted.instances[k],
                                offsetof(sp_draw_instance, placement));
    }
}

static bool has_patch(const sp_world *world, sp_placement_id id, const sp_view *view)
{
    uint32_t count;
    sp_world_terrain_select(world, id, view, NULL, NULL, 0, &count);
    return count > 0;
}

static void whatever_a_ray_from_the_eye_meets_is_drawn_there(void **unused)
{
    (void)unused;
    test_crowd crowd = test_crowd_new(3);
    sp_query_options drawn = sp_query_defaults();
    drawn.traits = SP_TRAIT_DRAW;
    uint64_t random = 2;
    uint32_t hit_count = 0;
    for (int i = 0; i < 40; i++) {
        sp_view view = random_view(&random, crowd.bounds);
        sp_draw_list list = cull(crowd.scene, crowd.world, &view, NULL);
        for (int k = 0; k < 200; k++) {
            sp_vec3 way = sp_v3_add_scaled(view.forward, view.up,
                                           test_random_between(&random, view.bottom, view.top));
            way = sp_v3_add_scaled(way, sp_v3_cross(view.forward, view.up),
                                   test_random_between(&random, view.left, view.right));
            sp_hit hit;
            sp_ray ray = {view.eye, way, INFINITY, view.near_distance};
            assert_int_equal(sp_world_raycast(crowd.world, &ray, &drawn, &hit), SP_OK);
            if (hit.triangle == SP_NONE || hit.back)
                continue;
            hit_count++;
            if (hit.instance == SP_TERRAIN) {
                assert_true(has_patch(crowd.world, hit.placement, &view));
                continue;
            }
            const sp_draw_instance *found =
                find_drawn(&list, hit.placement, hit.instance, hit.triangle);
            assert_non_null(found);
            sp_vec3 corners[3];
            assert_true(sp_pack_triangle_corners(&crowd.scene->pack, hit.triangle, corners));
            sp_vec3 point = sp_v3_add_scaled(sp_v3_lerp(corners[0], corners[1], hit.u),
                                             sp_v3_sub(corners[2], corners[0]), hit.v);
            assert_true(sp_v3_distance(sp_transform_point(&found->transform, point), hit.position) <
                        1e-3f);
        }
    }
    assert_true(hit_count > 500);
    test_scene_free(crowd.scene);
}

static void copies_share_batches_and_pick_their_own_levels(void **state)
{
    enum { COPIES = 60 };
    test_scene *scene = *state;
    test_add_node(scene, "Rock", SP_NONE, test_add_lumpy_ball(scene, 8, 0), NULL);
    const sp_pack *pack = test_compile_levels(scene);
    sp_world *world = test_new_world(scene, COPIES);
    for (int i = 0; i < COPIES; i++)
        test_place(world, pack, sp_v3(0, 0, i % 2 ? -3 : -300));
    sp_view view = sp_view_perspective(sp_v3_splat(0), sp_v3(0, 0, -1), up, 60, 1920, 1080);
    sp_cull_options options = sp_cull_defaults();
    options.methods = SP_CULL_FRUSTUM;
    sp_draw_list list = cull(scene, world, &view, &options);
    assert_true(list.batch_count == 1 && list.batches->instance_count == COPIES);

    sp_lod_view lod = sp_view_lod(&view);
    options.lod = &lod;
    list = cull(scene, world, &view, &options);
    assert_int_equal(list.batch_count, 2);
    assert_true(list.batches[0].level < list.batches[1].level);
    assert_int_equal(list.batches[1].instance_count, COPIES / 2);
    assert_true(list.instances[list.batches[1].first_instance].transform.m[2][3] == -300);
}

/* Two rooms along x, with a door between them at z = 2. */
static uint32_t compile_rooms(test_scene *scene)
{
    static const sp_box walls[] = {{{-1, -1, -1}, {13, 0, 7}},   {{-1, 3, -1}, {13, 4, 7}},
                                   {{-1, 0, -1}, {0, 3, 7}},     {{12, 0, -1}, {13, 3, 7}},
                                   {{0, 0, -1}, {12, 3, 0}},     {{0, 0, 6}, {12, 3, 7}},
                                   {{6, 0, 0}, {6.3f, 3, 1.5f}}, {{6, 0, 2.5f}, {6.3f, 3, 6}}};
    for (size_t i = 0; i < SP_LENGTH(walls); i++)
        test_add_block(scene, "Wall", walls[i]);
    uint32_t door = test_add_block(scene, "Door", (sp_box){{6.1f, -0.5f, 1}, {6.2f, 3.5f, 3}});
    scene->source.nodes.items[door].rules.door = true;
    test_scene_compile(scene);
    assert_int_equal(sp_vis_stage(&scene->build, &scene->settings.vis, NULL, &scene->model),
                     SP_DONE);
    return sp_node_find(test_scene_pack(scene), "Door", 0);
}

static void a_levels_walls_and_doors_hide_the_props_in_it(void **state)
{
    test_scene *scene = *state;
    uint32_t door = compile_rooms(scene);
    test_scene *crate = test_scene_new();
    test_add_block(crate, "Crate", unit_box);
    test_scene_compile(crate);
    for (int side = -1; side <= 1; side += 2) {
        sp_world *world = test_new_world(scene, 4);
        sp_placement level = sp_placement_defaults(&scene->pack);
        level.state = test_new_state(scene);
        level.transform = sp_transform_make(sp_v3(50, 2, -9), up, 70, 1.5f * (float)side);
        const sp_transform *place = &level.transform;
        assert_int_equal(sp_world_place(world, &level, NULL), SP_OK);
        const sp_vec3 spots[3] = {{4, 1.5f, 2}, {10, 1.5f, 2}, {7.5f, 1.5f, 5}};
        sp_placement_id ids[3];
        for (int i = 0; i < 3; i++)
            ids[i] = test_place(world, &crate->pack, sp_transform_point(place, spots[i]));
        sp_view view = sp_view_perspective(sp_transform_point(place, sp_v3(1, 1.5f, 2)),
                                           sp_transform_point(place, spots[1]), up, 70, 160, 90);
        size_t size = sp_world_sight_size(world);
        void *memory = sp_arena_alloc(&scene->build.arena, size, 1);
        for (int open = 0; open < 2; open++) {
            assert_int_equal(sp_state_set_door(&scene->pack, level.state, door, open), SP_OK);
            assert_int_equal(sp_world_update(world), SP_OK);
            sp_draw_list list = cull(scene, world, &view, NULL);
            const bool wanted[3] = {true, open, false};
            for (int i = 0; i < 3; i++) {
                assert_int_equal(is_drawn(&list, ids[i]), wanted[i]);
                sp_pose pose;
                bool seen;
                sp_world_sight *sight;
                assert_int_equal(sp_world_get_pose(world, ids[i], SP_WHOLE_PACK, &pose), SP_OK);
                assert_int_equal(
                    sp_world_sight_from_view(world, &view, SP_CULL_ALL, memory, size, &sight),
                    SP_OK);
                assert_int_equal(sp_world_sight_sees_box(sight, pose.bounds), wanted[i]);
                assert_int_equal(
                    sp_world_can_see(world, view.eye, pose.bounds, memory, size, &seen), SP_OK);
                assert_int_equal(seen, wanted[i]);
            }
        }
    }
    test_scene_free(crate);
}

/* Panes across z. */
static const sp_pack *compile_panes(test_scene *scene, float size, const float *depths, int count)
{
    scene->source.materials.items[0].record.alpha = SP_DISK_ALPHA_BLEND;
    scene->source.materials.items[0].record.color[3] = 0.5f;
    for (int i = 0; i < count; i++) {
        const sp_vec3 corners[3] = {
            {-size, -size, depths[i]}, {size, -size, depths[i]}, {0, size, depths[i]}};
        test_add_node(scene, "Pane", SP_NONE, test_add_mesh(scene, corners, 1, 0), NULL);
    }
    return test_scene_compile(scene);
}

static void props_of_glass_come_between_a_levels_panes(void **state)
{
    test_scene *scene = *state;
    test_scene *shard = test_scene_new();
    const sp_pack *packs[2] = {compile_panes(scene, 20, (float[]){0, 4, 8}, 3),
                               compile_panes(shard, 0.2f, (float[]){0}, 1)};
    sp_world *world = test_new_world(scene, 8);
    const float depths[] = {6, -2, 2, 11, 7};
    for (size_t i = 0; i < SP_LENGTH(depths); i++)
        test_place(world, packs[1], sp_v3(0, 0, 100 + depths[i]));
    sp_placement_id level = test_place(world, packs[0], sp_v3(0, 0, 100));
    sp_view view = sp_view_perspective(sp_v3(0, 0, 120), sp_v3_splat(0), up, 60, 160, 90);
    sp_draw_list list = cull(scene, world, &view, NULL);

    float last = -INFINITY;
    uint32_t count = 0;
    for (const sp_batch *batch = list.batches; batch < list.batches + list.batch_count; batch++)
        for (uint32_t i = 0; i < batch->instance_count * batch->range_count; i++) {
            const sp_draw_instance *drawn =
                &list.instances[batch->first_instance + i / batch->range_count];
            sp_geometry geometry;
            sp_geometry_get(packs[drawn->placement.index != level.index], batch->geometry,
                            &geometry);
            sp_draw_range range = list.ranges[batch->first_range + i % batch->range_count];
            for (size_t t = range.first_triangle; range.triangle_count--; t++, count++) {
                float z =
                    geometry.positions[3 * geometry.indices[3 * t] + 2] + drawn->transform.m[2][3];
                assert_true(z > last);
                last = z;
            }
        }
    assert_int_equal(count, 8);
    test_scene_free(shard);
}

static void a_prop_takes_the_light_of_the_level_that_it_is_in(void **state)
{
    test_scene *scene = *state;
    sp_light_settings *light = &scene->settings.light;
    light->enabled = true;
    light->texels_per_metre = 1;
    light->samples = 4;
    light->probe_spacing = 3;
    test_add_node(scene, "Yard", SP_NONE, test_add_ground(scene, 8, 1, NULL, 0), NULL);
    test_add_block(scene, "Wall", (sp_box){{0, 0, 0}, {1, 4, 8}});
    test_scene_compile(scene);
    assert_int_equal(sp_light_stage(&scene->build, light, NULL, NULL, &scene->model), SP_DONE);
    const sp_pack *yard = test_scene_pack(scene);
    test_scene *crate = test_scene_new();
    test_add_block(crate, "Crate", unit_box);

    sp_world *world = test_new_world(scene, 3);
    sp_placement turned = sp_placement_defaults(yard);
    turned.transform = sp_transform_make(sp_v3(100, 0, 0), sp_v3(1, 2, 3), 50, 1);
    const sp_vec3 spot = {2, 1, 3};
    sp_vec3 there = sp_transform_point(&turned.transform, spot);
    sp_placement_id prop = test_place(world, test_scene_compile(crate), there);
    sp_placement_id first = test_place(world, yard, sp_v3_splat(0));
    sp_placement_id second;
    assert_int_equal(sp_world_place(world, &turned, &second), SP_OK);
    assert_true(sp_world_is_level(world, first) && !sp_world_is_level(world, prop));
    assert_int_equal(sp_world_level_at(world, there).index, second.index);
    assert_int_equal(sp_world_level_at(world, sp_v3(30, 9, 0)).index, first.index);

    sp_harmonics got;
    sp_harmonics wanted;
    assert_int_equal(sp_world_light_at_point(world, there, &got), SP_OK);
    assert_int_equal(sp_light_at_point(yard, spot, SP_NONE, &wanted), SP_OK);
    assert_true(wanted.terms[0][1] > 0);
    uint64_t random = 4;
    float lux[2][3];
    for (int i = 0; i < 20; i++) {
        sp_vec3 normal = test_random_direction(&random);
        sp_harmonics_irradiance(&got, sp_transform_vector(&turned.transform, normal), lux[0]);
        sp_harmonics_irradiance(&wanted, normal, lux[1]);
        assert_float_equal(lux[0][1], lux[1][1], wanted.terms[0][1] / 1000);
    }

    sp_ray ray = {sp_v3_add(there, sp_v3(0, 1.2f, 0)), {0, -1, 0}, 1, 0};
    sp_hit hit;
    assert_int_equal(sp_world_raycast(world, &ray, NULL, &hit), SP_OK);
    assert_int_equal(hit.placement.index, prop.index);
    assert_int_equal(sp_world_light_on_surface(world, &hit, lux[0]), SP_OK);
    assert_int_equal(sp_world_light_at_point(world, hit.position, &got), SP_OK);
    sp_harmonics_irradiance(&got, up, lux[1]);
    assert_float_equal(lux[0][1], lux[1][1], lux[1][1] / 50);
    test_scene_free(crate);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_SCENE(a_world_of_one_pack_is_culled_as_the_pack_is),
        cmocka_unit_test(whatever_a_ray_from_the_eye_meets_is_drawn_there),
        TEST_WITH_SCENE(copies_share_batches_and_pick_their_own_levels),
        TEST_WITH_SCENE(a_levels_walls_and_doors_hide_the_props_in_it),
        TEST_WITH_SCENE(props_of_glass_come_between_a_levels_panes),
        TEST_WITH_SCENE(a_prop_takes_the_light_of_the_level_that_it_is_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
