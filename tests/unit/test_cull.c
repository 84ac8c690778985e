/* Culling: nothing visible is lost, batches are in order, and blended triangles go back to front.
 */
#include "runtime/core/base/triangle.h"
#include "scenepack/cull.h"
#include "scenepack/state.h"
#include "tests/support/clutter.h"
#include "tests/support/levels.h"

static const sp_vec3 up = {0, 1, 0};
static const sp_box around = {{-14, -14, -14}, {14, 14, 14}};

static sp_status cull_into(test_scene *scene, const sp_state *state, const sp_view *view,
                           const sp_cull_options *options, sp_draw_list *list)
{
    sp_arena *arena = &scene->build.arena;
    list->batches = SP_NEW(arena, sp_batch, list->batch_capacity);
    list->ranges = SP_NEW(arena, sp_draw_range, list->range_capacity);
    list->instances = SP_NEW(arena, sp_draw_instance, list->instance_capacity);
    size_t size = sp_cull_scratch_size(&scene->pack);
    void *scratch = memset(sp_arena_alloc(arena, size, 1), 0xA5, size);
    return sp_cull(&scene->pack, state, view, options, scratch, size, list);
}

/* Asks for the capacities first, as a user would. */
static sp_draw_list cull(test_scene *scene, const sp_state *state, const sp_view *view,
                         const sp_cull_options *options)
{
    sp_draw_list list = {0};
    sp_status status = cull_into(scene, state, view, options, &list);
    assert_int_equal(status, list.batch_count || list.instance_count ? SP_ERR_FULL : SP_OK);
    list.batch_capacity = list.batch_count;
    list.range_capacity = list.range_count;
    list.instance_capacity = list.instance_count;
    assert_int_equal(cull_into(scene, state, view, options, &list), SP_OK);
    return list;
}

/* The list's triangles in the order that they are drawn, from batch `first` up to `end`. */
static test_triangle_list expand(test_scene *scene, const sp_draw_list *list, uint32_t first,
                                 uint32_t end)
{
    test_triangle_list drawn = {0};
    for (const sp_batch *batch = list->batches + first; batch < list->batches + end; batch++) {
        sp_geometry geometry;
        assert_int_equal(sp_geometry_get(&scene->pack, batch->geometry, &geometry), SP_OK);
        for (uint32_t i = 0; i < batch->range_count * batch->instance_count; i++) {
            sp_draw_range range = list->ranges[batch->first_range + i / batch->instance_count];
            const sp_draw_instance *instance =
                &list->instances[batch->first_instance + i % batch->instance_count];
            assert_int_equal(batch->mirrored, sp_transform_determinant(&instance->transform) < 0);
            for (uint32_t t = range.first_triangle; range.triangle_count--; t++) {
                test_triangle *added = SP_PUSH(&scene->build.arena, drawn);
                *added = (test_triangle){.instance = instance->instance, .triangle = t};
                for (size_t k = 0; k < 3; k++)
                    added->corners[k] = sp_transform_point(
                        &instance->transform,
                        sp_v3_load(geometry.positions + 3 * geometry.indices[3 * t + k]));
            }
        }
    }
    return drawn;
}

static sp_view random_view(uint64_t *random)
{
    sp_vec3 eye = test_random_point(random, around);
    sp_vec3 target = test_random_point(random, around);
    sp_view view = test_random(random) % 4 ? sp_view_perspective(eye, target, up, 50, 160, 90)
                                           : sp_view_orthographic(eye, target, up, 9, 160, 90);
    view.left *= test_random_between(random, -0.5f, 1);
    view.far_distance = test_random(random) % 2 ? 0 : 15;
    return view;
}

static bool is_in_view(const sp_view *view, sp_vec3 point)
{
    sp_vec3 offset = sp_v3_sub(point, view->eye);
    float depth = sp_v3_dot(offset, view->forward);
    float scale = view->orthographic ? 1 : 1 / depth;
    float x = sp_v3_dot(offset, sp_v3_cross(view->forward, view->up)) * scale;
    float y = sp_v3_dot(offset, view->up) * scale;
    return depth > view->near_distance && (view->far_distance == 0 || depth < view->far_distance) &&
           x > view->left && x < view->right && y > view->bottom && y < view->top;
}

static bool must_be_drawn(const sp_view *view, const sp_cull_options *options,
                          const test_triangle *triangle)
{
    sp_vec3 sight = view->orthographic ? view->forward : sp_v3_sub(triangle->corners[0], view->eye);
    float facing = sp_v3_dot(sp_triangle_cross(triangle->corners), sight);
    if ((triangle->traits & SP_TRAIT_BLENDED) || (triangle->mirrored ? facing < 0 : facing > 0))
        return false;
    for (int k = 0; k < 3; k++) {
        sp_plane plane = options->clip_planes[0];
        if (is_in_view(view, triangle->corners[k]) &&
            sp_v3_dot(plane.normal, triangle->corners[k]) + plane.offset >= 0)
            return true;
    }
    return false;
}

static void assert_sorted_by_state(const sp_draw_list *list)
{
    for (uint32_t i = 0; i < list->batch_count; i++) {
        const sp_batch *batch = &list->batches[i];
        assert_int_equal((batch->traits & SP_TRAIT_BLENDED) != 0, i >= list->first_blended);
        if (i > 0 && i < list->first_blended)
            assert_true(
                batch->material > batch[-1].material ||
                (batch->material == batch[-1].material && batch->traits >= batch[-1].traits));
    }
}

static void every_visible_triangle_is_drawn_once_and_many_others_are_not(void **unused)
{
    (void)unused;
    uint64_t random = 2;
    test_scene *scene = test_scene_new();
    scene->settings.trees.octree_leaf_triangles = 32;
    test_add_clutter(scene, sp_v3_splat(0), &random);
    const sp_pack *pack = test_scene_compile(scene);
    sp_state *state = test_new_state(scene);
    uint64_t drawn_total = 0;
    uint64_t scene_total = 0;
    for (int round = 0; round < 60; round++) {
        if (round % 10 == 9)
            test_stir(pack, state, around, &random);
        sp_arena_mark mark = sp_arena_save(&scene->build.arena);
        sp_view view = random_view(&random);
        sp_cull_options options = sp_cull_defaults();
        options.clip_plane_count = round % 3 == 0;
        if (options.clip_plane_count)
            options.clip_planes[0] = (sp_plane){test_random_direction(&random), 1};
        sp_draw_list list = cull(scene, state, &view, &options);
        assert_sorted_by_state(&list);
        assert_int_equal(expand(scene, &list, 0, list.batch_count).count, list.counts.drawn);

        size_t stride = SP_COUNT(pack, CORNERS);
        bool *is_drawn = SP_NEW(&scene->build.arena, bool, SP_COUNT(pack, INSTANCES) * stride);
        test_triangle_list drawn = expand(scene, &list, 0, list.first_blended);
        for (const test_triangle *t = drawn.items; t < drawn.items + drawn.count; t++) {
            assert_false(is_drawn[t->instance * stride + t->triangle]);
            is_drawn[t->instance * stride + t->triangle] = true;
        }
        test_triangle_list all = test_list_triangles(scene, state);
        for (const test_triangle *t = all.items; t < all.items + all.count; t++)
            assert_true(is_drawn[t->instance * stride + t->triangle] ||
                        !must_be_drawn(&view, &options, t));
        if (round < 9)
            assert_int_equal(list.counts.frustum + list.counts.cones + list.counts.kept, all.count);
        drawn_total += drawn.count;
        scene_total += all.count;
        sp_arena_rewind(&scene->build.arena, mark);
    }
    assert_true(3 * drawn_total < scene_total);

    sp_view view = random_view(&random);
    sp_cull_options none = sp_cull_defaults();
    none.methods = 0;
    assert_int_equal(cull(scene, state, &view, &none).counts.kept,
                     test_list_triangles(scene, state).count);
    test_scene_free(scene);
}

static void cones_remove_the_far_side_unless_it_is_two_sided(void **unused)
{
    (void)unused;
    for (int two_sided = 0; two_sided < 2; two_sided++) {
        test_scene *scene = test_scene_new();
        test_add_node(scene, "Ball", SP_NONE, test_add_ball(scene, sp_v3_splat(0), 1, 24, 0), NULL);
        scene->source.nodes.items[0].parts[0].flags |= two_sided ? SP_DISK_TRAIT_TWO_SIDED : 0;
        test_scene_compile(scene);
        sp_view view = sp_view_perspective(sp_v3(0, 0, 4), sp_v3_splat(0), up, 60, 1, 1);
        sp_cull_counts counts = cull(scene, NULL, &view, NULL).counts;
        assert_int_equal(counts.cones + counts.drawn, 12 * 24 * 24);
        assert_true(two_sided ? counts.cones == 0 : 4 * counts.cones > counts.drawn);
        test_scene_free(scene);
    }
}

static uint32_t add_glass(test_scene *scene)
{
    uint32_t glass = test_add_material(scene, "Glass");
    scene->source.materials.items[glass].record.alpha = SP_DISK_ALPHA_BLEND;
    return glass;
}

/* How far along the ray it meets the triangle, clear of its edges; or -1. */
static float crossing_distance(const sp_vec3 corners[3], sp_vec3 origin, sp_vec3 direction)
{
    sp_vec3 normal = sp_triangle_normal(corners);
    float slope = sp_v3_dot(normal, direction);
    float distance = sp_v3_dot(normal, sp_v3_sub(corners[0], origin)) / slope;
    sp_vec3 point = sp_v3_add_scaled(origin, direction, distance);
    for (int k = 0; k < 3; k++) {
        sp_vec3 edge = sp_v3_normalize(sp_v3_sub(corners[(k + 1) % 3], corners[k]));
        if (!(sp_v3_dot(sp_v3_cross(edge, sp_v3_sub(point, corners[k])), normal) > 1e-3f))
            return -1;
    }
    return fabsf(slope) > 0.05f ? distance : -1;
}

/* Returns how many times a ray met one triangle after another. */
static int assert_back_to_front(const test_triangle_list *drawn, const sp_view *view,
                                uint64_t *random)
{
    int pairs = 0;
    for (int ray = 0; ray < 50; ray++) {
        sp_vec3 point = test_random_point(random, sp_box_grow((sp_box){0}, 2));
        sp_vec3 origin =
            view->orthographic ? sp_v3_add_scaled(point, view->forward, -20) : view->eye;
        float last = INFINITY;
        for (size_t i = 0; i < drawn->count; i++) {
            float distance = crossing_distance(drawn->items[i].corners, origin,
                                               sp_v3_normalize(sp_v3_sub(point, origin)));
            if (distance <= 0)
                continue;
            assert_true(distance < last + 1e-3f);
            pairs += last < INFINITY;
            last = distance;
        }
    }
    return pairs;
}

static float total_area(test_triangle_list list)
{
    double area = 0;
    for (size_t i = 0; i < list.count; i++)
        area += sp_v3_length(sp_triangle_cross(list.items[i].corners));
    return (float)area;
}

static void crossing_panes_are_drawn_back_to_front_merged_or_placed(void **unused)
{
    (void)unused;
    uint64_t random = 3;
    for (int placed = 0; placed < 2; placed++) {
        test_scene *scene = test_scene_new();
        sp_vec3 corners[3 * 25];
        for (size_t i = 0; i < SP_LENGTH(corners); i++)
            corners[i] = test_random_point(&random, sp_box_grow((sp_box){0}, 3));
        sp_transform place = test_random_transform(&random, (sp_box){0});
        test_add_node(scene, "Panes", SP_NONE, test_add_mesh(scene, corners, 25, add_glass(scene)),
                      &place);
        scene->source.nodes.items[0].rules.dynamic = placed;
        test_scene_compile(scene);
        assert_false(test_scene_said(scene, "blend-order"));

        int pairs = 0;
        sp_cull_options options = sp_cull_defaults();
        options.methods = 0;
        for (int round = 0; round < 20; round++) {
            sp_view view = random_view(&random);
            sp_draw_list list = cull(scene, NULL, &view, &options);
            test_triangle_list drawn = expand(scene, &list, 0, list.batch_count);
            assert_float_equal(total_area(drawn) / total_area(test_list_triangles(scene, NULL)), 1,
                               1e-4f);
            pairs += assert_back_to_front(&drawn, &view, &random);
        }
        assert_true(pairs > 500);
        test_scene_free(scene);
    }
}

static void a_tree_that_runs_out_of_nodes_still_draws_everything(void **unused)
{
    (void)unused;
    const uint32_t limits[] = {0, 1, 40};
    for (size_t i = 0; i < SP_LENGTH(limits); i++) {
        test_scene *scene = test_scene_new();
        scene->settings.trees.bsp_nodes = limits[i];
        test_add_node(scene, "Ball", SP_NONE,
                      test_add_ball(scene, sp_v3_splat(0), 1, 8, add_glass(scene)), NULL);
        const sp_pack *pack = test_scene_compile(scene);
        assert_true(test_scene_said(scene, "blend-order"));
        assert_in_range(SP_COUNT(pack, SORTED_NODES), limits[i] / 2, sp_max_u32(limits[i], 1));
        sp_view view = sp_view_perspective(sp_v3(0, 0, 4), sp_v3_splat(0), up, 60, 1, 1);
        sp_draw_list list = cull(scene, NULL, &view, NULL);
        assert_float_equal(total_area(expand(scene, &list, 0, list.batch_count)),
                           total_area(test_list_triangles(scene, NULL)), 1e-3f);
        test_scene_free(scene);
    }
}

static uint32_t add_card(test_scene *scene, float half, uint32_t material)
{
    const sp_vec3 corners[] = {{-half, -half, 0}, {half, -half, 0}, {half, half, 0},
                               {-half, -half, 0}, {half, half, 0},  {-half, half, 0}};
    return test_add_mesh(scene, corners, 2, material);
}

static void blended_instances_come_between_the_merged_panes(void **unused)
{
    (void)unused;
    test_scene *scene = test_scene_new();
    uint32_t glass = add_glass(scene);
    uint32_t card = add_card(scene, 0.2f, glass);
    const int depths[] = {3, 0, 5, 1, 6, 4, 2, 8, 7};
    for (size_t i = 0; i < SP_LENGTH(depths); i++) {
        sp_transform place = sp_transform_make(sp_v3(0, 0, (float)depths[i]), up, 0, 1);
        bool is_pane = depths[i] % 3 == 0;
        test_add_node(scene, "Card", SP_NONE, is_pane ? add_card(scene, 4, glass) : card, &place);
        scene->source.nodes.items[i].rules.dynamic = !is_pane;
    }
    test_scene_compile(scene);
    for (int way = -1; way <= 1; way += 2) {
        sp_view view =
            sp_view_perspective(sp_v3(0, 0, 30 * (float)way), sp_v3(0, 0, 4), up, 60, 1, 1);
        sp_draw_list list = cull(scene, NULL, &view, NULL);
        assert_int_equal(list.batch_count, 6); /* each pair of cards is one batch */
        test_triangle_list drawn = expand(scene, &list, 0, list.batch_count);
        assert_int_equal(drawn.count, 18);
        for (int i = 0; i < 18; i++)
            assert_int_equal((int)drawn.items[i].corners[0].z, way > 0 ? i / 2 : 8 - i / 2);
    }
    test_scene_free(scene);
}

static void a_billboard_faces_each_view_with_its_children(void **unused)
{
    (void)unused;
    uint64_t random = 4;
    for (sp_billboard kind = SP_BILLBOARD_CAMERA; kind <= SP_BILLBOARD_AXIS; kind++) {
        test_scene *scene = test_scene_new();
        sp_vec3 pivot = {1, 2, 3};
        sp_transform place = sp_transform_make(pivot, up, 40, 2);
        sp_transform aside = sp_transform_make(sp_v3(3, 0, 0), up, 0, 1);
        test_add_node(scene, "Sign", SP_NONE, SP_NONE, &place);
        test_add_node(scene, "Card", 0, add_card(scene, 0.1f, 0), &aside);
        scene->source.nodes.items[0].rules.billboard = kind;
        test_scene_compile(scene);
        for (int round = 0; round < 20; round++) {
            sp_vec3 eye = test_random_point(&random, around);
            sp_vec3 facing = sp_v3_sub(eye, pivot);
            sp_vec3 card = sp_v3_add_scaled(pivot, sp_v3_normalize(sp_v3_cross(up, facing)), 6);
            if (kind == SP_BILLBOARD_AXIS)
                facing.y = 0;
            /* A narrow view finds the card only if it is culled where it has turned to. */
            sp_view view = kind == SP_BILLBOARD_AXIS
                               ? sp_view_perspective(eye, card, up, 5, 1, 1)
                               : sp_view_perspective(eye, pivot, up, 170, 1, 1);
            sp_draw_list list = cull(scene, NULL, &view, NULL);
            assert_int_equal(list.instance_count, 1);
            const sp_transform *turned = &list.instances[0].transform;
            assert_true(sp_v3_distance(sp_transform_column(turned, 3), card) < 1e-3f);
            assert_true(sp_v3_distance(sp_transform_column(turned, 2),
                                       sp_v3_scale(sp_v3_normalize(facing), 2)) < 1e-3f);
        }
        test_scene_free(scene);
    }
}

static void instances_are_batched_by_level_and_cross_fade_in_pairs(void **unused)
{
    (void)unused;
    test_scene *scene = test_scene_new();
    uint32_t ball = test_add_lumpy_ball(scene, 10, 0);
    for (int i = 0; i < 4; i++) {
        sp_transform place = sp_transform_make(sp_v3((float)i, 0, i < 2 ? -5 : -900), up, 0, 1);
        test_add_node(scene, "Ball", SP_NONE, ball, &place);
    }
    const sp_pack *pack = test_compile_levels(scene);
    sp_view view = sp_view_perspective(sp_v3_splat(0), sp_v3(0, 0, -1), up, 60, 1920, 1080);
    sp_lod_view lod = sp_view_lod(&view);
    size_t size = sp_lod_history_size(pack);
    void *memory = sp_arena_alloc(&scene->build.arena, size, 1);
    assert_int_equal(sp_lod_history_init(pack, memory, size, &lod.history), SP_OK);
    sp_cull_options options = sp_cull_defaults();
    options.lod = &lod;
    sp_draw_list list = cull(scene, NULL, &view, &options);
    assert_int_equal(list.batch_count, 2);
    assert_int_equal(list.batches[0].geometry, SP_GEOMETRY_BASE);
    assert_int_equal(list.batches[1].geometry, SP_GEOMETRY_LOD);
    assert_int_equal(list.batches[1].instance_count, 2);
    assert_true(list.counts.drawn < list.counts.kept);

    lod.forced_level = 1;
    for (int frame = 0; frame < 2; frame++) {
        sp_lod_history_advance(lod.history, 0.1f);
        list = cull(scene, NULL, &view, &options);
    }
    float fades = 0;
    assert_int_equal(list.instance_count, 8);
    for (uint32_t i = 0; i < list.instance_count; i++)
        fades += list.instances[i].fade;
    assert_float_equal(fades, 0, 1e-5f);

    lod.hide_pixels = 20;
    assert_int_equal(cull(scene, NULL, &view, &options).counts.tiny, 2 * 12 * 10 * 10);
    test_scene_free(scene);
}

static void an_artists_blended_level_is_drawn_for_an_opaque_mesh(void **unused)
{
    (void)unused;
    test_scene *scene = test_scene_new();
    test_add_node(scene, "Tree", SP_NONE, SP_NONE, NULL);
    test_add_node(scene, "Tree_LOD0", 0, test_add_ball(scene, sp_v3_splat(0), 1, 4, 0), NULL);
    test_add_node(scene, "Tree_LOD1", 0, add_card(scene, 1, add_glass(scene)), NULL);
    for (uint32_t level = 0; level < 2; level++)
        scene->source.nodes.items[1 + level].rules =
            (sp_node_rules){.has_lod_level = true, .lod_level = level};
    test_compile_levels(scene);
    sp_view view = sp_view_perspective(sp_v3(0, 0, 5000), sp_v3_splat(0), up, 60, 160, 90);
    sp_lod_view lod = sp_view_lod(&view);
    sp_cull_options options = sp_cull_defaults();
    options.lod = &lod;
    sp_draw_list list = cull(scene, NULL, &view, &options);
    assert_int_equal(list.first_blended, 0);
    assert_int_equal(list.counts.drawn, 2);
    test_scene_free(scene);
}

static void bad_views_and_short_scratch_are_refused(void **unused)
{
    (void)unused;
    test_scene *scene = test_scene_new();
    test_add_node(scene, "Card", SP_NONE, add_card(scene, 1, 0), NULL);
    const sp_pack *pack = test_scene_compile(scene);
    sp_draw_list list = {0};
    sp_view view = sp_view_perspective(sp_v3(0, 5, 0), sp_v3_splat(0), up, 60, 1, 1);
    assert_int_equal(cull_into(scene, NULL, &view, NULL, &list), SP_ERR_FULL);
    uint64_t scratch[4];
    assert_int_equal(sp_cull(pack, NULL, &view, NULL, scratch, sizeof scratch, &list),
                     SP_ERR_ARGUMENT);
    sp_cull_options options = sp_cull_defaults();
    options.clip_plane_count = SP_MAX_CLIP_PLANES + 1;
    assert_int_equal(cull_into(scene, NULL, &view, &options, &list), SP_ERR_ARGUMENT);
    view.eye.x = NAN;
    assert_int_equal(cull_into(scene, NULL, &view, NULL, &list), SP_ERR_ARGUMENT);
    assert_int_equal(cull_into(scene, NULL, &(sp_view){0}, NULL, &list), SP_ERR_ARGUMENT);
    test_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_visible_triangle_is_drawn_once_and_many_others_are_not),
        cmocka_unit_test(cones_remove_the_far_side_unless_it_is_two_sided),
        cmocka_unit_test(crossing_panes_are_drawn_back_to_front_merged_or_placed),
        cmocka_unit_test(a_tree_that_runs_out_of_nodes_still_draws_everything),
        cmocka_unit_test(blended_instances_come_between_the_merged_panes),
        cmocka_unit_test(a_billboard_faces_each_view_with_its_children),
        cmocka_unit_test(instances_are_batched_by_level_and_cross_fade_in_pairs),
        cmocka_unit_test(an_artists_blended_level_is_drawn_for_an_opaque_mesh),
        cmocka_unit_test(bad_views_and_short_scratch_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
