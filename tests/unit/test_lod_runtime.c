/* Choosing levels, holding a budget and replaying progressive meshes. */
#include "scenepack/lod.h"
#include "tests/support/levels.h"

#include <stdlib.h>

#define BALL 1u /* the instance */
#define PIXEL_SCALE 1000.0f

/* A movable, flat-shaded ball of two materials at twice its size, with a bush beside it in the same
 * chunk, so that its splits are of every kind. */
static int make_scene(void **state)
{
    test_scene *scene = *state = test_scene_new();
    scene->settings.lod.progressive = true;
    scene->settings.mesh.smooth_angle = 10;
    uint32_t leaf = test_add_material(scene, "Leaf");
    scene->source.materials.items[leaf].record.alpha = SP_DISK_ALPHA_MASK;
    uint64_t random = 1;
    sp_vec3 leaves[3 * 60];
    for (size_t i = 0; i < SP_LENGTH(leaves); i++)
        leaves[i] = sp_v3_add_scaled(i % 3 ? leaves[i - 1] : sp_v3(0, 1.3f, 0),
                                     test_random_direction(&random), i % 3 ? 0.03f : 0.2f);

    const sp_transform twice = {{{2, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 2, 0}}};
    uint32_t index = test_add_node(scene, "Ball", SP_NONE, SP_NONE, &twice);
    sp_source_node *node = &scene->source.nodes.items[index];
    node->rules.dynamic = true;
    node->part_count = 3;
    node->parts = SP_NEW(&scene->build.arena, sp_source_part, 3);
    node->parts[0] = sp_source_default_part(test_add_lumpy_ball(scene, 10, 0));
    node->parts[1] = sp_source_default_part(test_add_mesh(scene, leaves, 60, leaf));
    sp_box speck = {{0, -1.2f, 0}, {0.01f, -1.19f, 0.01f}};
    node->parts[2] = sp_source_default_part(test_add_box(scene, speck, 0));
    test_compile_levels(scene);
    return 0;
}

static int free_scene(void **state)
{
    test_scene_free(*state);
    return 0;
}

/* ---- Selection ---- */

/* Where a level's error covers one pixel. */
static float switch_distance(const sp_pack *pack, uint32_t level)
{
    sp_lod_level record;
    assert_int_equal(sp_lod_level_get(pack, BALL, 0, level, &record), SP_OK);
    return 2 * record.visible_error * PIXEL_SCALE;
}

/* From `distance` beyond the ball's bounds. */
static sp_lod_choice choose(const sp_pack *pack, sp_lod_view view, float distance)
{
    view.pixel_scale = PIXEL_SCALE;
    view.eye = sp_v3(SP_ARRAY(pack, INSTANCES)[BALL].bounds.high[0] + distance, 0, 0);
    sp_lod_choice choice;
    assert_int_equal(sp_lod_select(pack, &view, BALL, 0, NULL, &choice), SP_OK);
    return choice;
}

static sp_lod_view view_with_history(test_scene *scene)
{
    size_t size = sp_lod_history_size(&scene->pack);
    void *memory = sp_arena_alloc(&scene->build.arena, size, 1);
    sp_lod_view view = sp_lod_view_defaults();
    assert_int_equal(sp_lod_history_init(&scene->pack, memory, size, &view.history), SP_OK);
    return view;
}

static void a_level_is_chosen_once_its_error_is_below_a_pixel(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;
    sp_lod_view view = sp_lod_view_defaults();
    for (uint32_t level = 1; level <= 3; level++) {
        float distance = switch_distance(pack, level);
        assert_int_equal(choose(pack, view, 0.99f * distance).draws[0].level, level - 1);
        assert_int_equal(choose(pack, view, 1.01f * distance).draws[0].level, level);
    }
    view.orthographic = 1;
    assert_int_equal(choose(pack, view, 1e6f).draws[0].level, 0);
    view.orthographic = 0;
    view.pixel_error = 0;
    assert_int_equal(choose(pack, view, 1e6f).draws[0].level, 0);
    view.forced_level = 9;
    assert_int_equal(choose(pack, view, 0).draws[0].level, 3);

    sp_lod_choice choice;
    assert_int_equal(sp_lod_select(pack, &view, 0, 0, NULL, &choice), SP_ERR_ARGUMENT);
}

static void hysteresis_holds_a_level_near_its_threshold(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;
    sp_lod_view view = view_with_history(*state);
    view.fade_seconds = 0;
    const float shares[] = {0.95f, 1.05f, 0.95f, 1.2f, 1.3f, 1.05f, 1.2f, 0.95f};
    const uint32_t levels[] = {0, 0, 0, 0, 1, 1, 1, 0};
    for (size_t i = 0; i < SP_LENGTH(shares); i++) {
        assert_false(sp_lod_history_advance(view.history, 0.01f));
        sp_lod_choice choice = choose(pack, view, shares[i] * switch_distance(pack, 1));
        assert_int_equal(choice.draw_count, 1);
        assert_int_equal(choice.draws[0].level, levels[i]);
    }
}

static void a_change_of_level_is_a_timed_cross_fade(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;
    sp_lod_view view = view_with_history(*state);
    view.fade_seconds = 0.4f;
    choose(pack, view, 0);
    sp_lod_history_advance(view.history, 0.1f);
    assert_int_equal(choose(pack, view, 1e5f).draws[0].level, 0);
    for (int frame = 1; frame < 4; frame++) {
        assert_true(sp_lod_history_advance(view.history, 0.1f));
        choose(pack, view, 1e5f);
        sp_lod_choice choice = choose(pack, view, 1e5f);
        assert_int_equal(choice.draw_count, 2);
        assert_int_equal(choice.draws[0].level, 3);
        assert_int_equal(choice.draws[1].level, 0);
        assert_float_equal(choice.draws[0].fade, 0.25f * (float)frame, 1e-3f);
        assert_true(choice.draws[1].fade == -choice.draws[0].fade);
    }
    sp_lod_history_advance(view.history, 0.11f);
    assert_int_equal(choose(pack, view, 1e5f).draw_count, 1);

    /* After a frame out of sight there is nothing to fade from. */
    assert_false(sp_lod_history_advance(view.history, 0.1f));
    sp_lod_history_advance(view.history, 0.1f);
    assert_int_equal(choose(pack, view, 0).draws[0].level, 0);
}

static void small_instances_fade_out_between_two_sizes(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;
    sp_lod_view view = sp_lod_view_defaults();
    view.hide_pixels = 2;
    view.show_pixels = 6;
    sp_box bounds = sp_box_load(&SP_ARRAY(pack, INSTANCES)[BALL].bounds);
    float one_pixel = sp_v3_length(sp_box_extent(bounds)) * PIXEL_SCALE;
    assert_true(choose(pack, view, one_pixel / 7).draws[0].fade == 1);
    assert_float_equal(choose(pack, view, one_pixel / 3).draws[0].fade, 0.25f, 1e-3f);
    assert_int_equal(choose(pack, view, one_pixel / 1.9f).draw_count, 0);
}

/* ---- The budget ---- */

typedef struct budget_run {
    int frames_over;
    float last_cost;
} budget_run;

/* The scene's cost halves each time the error doubles, in steps as levels do. */
static budget_run run_budget(sp_lod_budget *budget, float *error, float full_cost, int frames)
{
    budget_run run = {0};
    for (int frame = 0; frame < frames; frame++) {
        run.last_cost = full_cost / exp2f(floorf(log2f(*error)));
        run.frames_over += run.last_cost > budget->target;
        *error = sp_lod_budget_update(budget, run.last_cost);
    }
    return run;
}

static void the_budget_is_reached_quickly_held_and_given_back(void **state)
{
    (void)state;
    sp_lod_budget budget = sp_lod_budget_defaults();
    budget.target = 1000;
    float error = 1;
    run_budget(&budget, &error, 10000, 20);
    budget_run held = run_budget(&budget, &error, 10000, 2000);
    assert_in_range(held.frames_over, 0, 10);
    assert_true(held.last_cost > 500);

    assert_true(run_budget(&budget, &error, 500, 300).last_cost == 500);
    assert_true(error == budget.min_error);
    run_budget(&budget, &error, 1e9f, 100);
    assert_true(error == budget.max_error);
    assert_true(isfinite(sp_lod_budget_update(&budget, NAN)));
}

/* ---- Progressive meshes ---- */

static sp_progressive *start_mesh(test_scene *scene)
{
    size_t size = sp_progressive_size(&scene->pack, 0);
    void *memory = sp_arena_alloc(&scene->build.arena, size, 1);
    sp_progressive *mesh;
    assert_int_equal(sp_progressive_init(&scene->pack, 0, memory, size - 1, &mesh),
                     size ? SP_ERR_ARGUMENT : SP_ERR_MISSING);
    sp_progressive_init(&scene->pack, 0, memory, size, &mesh);
    return mesh;
}

static sp_progressive_info info_of(const sp_progressive *mesh)
{
    sp_progressive_info info;
    assert_int_equal(sp_progressive_get_info(mesh, &info), SP_OK);
    return info;
}

/* The indices in use, span after span. */
static uint32_t *indices_in_use(test_scene *scene, const sp_progressive *mesh)
{
    sp_progressive_info info = info_of(mesh);
    uint32_t *indices = SP_NEW(&scene->build.arena, uint32_t, 3 * info.triangle_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < info.span_count; i++) {
        sp_lod_span span;
        assert_int_equal(sp_progressive_span_get(mesh, i, &span), SP_OK);
        for (uint32_t k = 0; k < 3 * span.triangle_count; k++)
            indices[count++] = info.indices[3 * span.first_triangle + k];
    }
    assert_int_equal(count, 3 * info.triangle_count);
    for (uint32_t i = 0; i < count; i++)
        assert_in_range(indices[i], info.first_vertex, info.first_vertex + info.vertex_count - 1);
    return indices;
}

static int compare_faces(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(test_face));
}

static void full_refinement_is_exactly_level_0(void **state)
{
    test_faces both[] = {test_instance_faces(*state, BALL, (sp_detail){0}),
                         test_instance_faces(*state, BALL, (sp_detail){0, true, 1})};
    assert_int_equal(both[0].count, both[1].count);
    for (int i = 0; i < 2; i++)
        qsort(both[i].items, both[i].count, sizeof(test_face), compare_faces);
    assert_memory_equal(both[0].items, both[1].items, both[0].count * sizeof(test_face));
}

static void a_count_gives_the_same_mesh_by_any_path(void **state)
{
    sp_progressive *wanderer = start_mesh(*state);
    sp_progressive_info base = info_of(wanderer);
    uint32_t *mirror =
        SP_NEW(&((test_scene *)*state)->build.arena, uint32_t, 3 * base.max_triangles);
    uint64_t random = 2;
    for (int i = 0; i < 40; i++) {
        /* Uploading only what changed keeps a copy whole. */
        sp_progressive_info info = info_of(wanderer);
        memcpy(mirror + info.first_changed, info.indices + info.first_changed,
               info.changed_count * sizeof *mirror);
        assert_memory_equal(mirror, info.indices, 3 * base.max_triangles * sizeof *mirror);

        uint32_t count = base.min_triangles + test_random(&random) % base.max_triangles;
        sp_progressive *direct = start_mesh(*state);
        assert_int_equal(sp_progressive_set_triangles(wanderer, count), SP_OK);
        assert_int_equal(sp_progressive_set_triangles(direct, count), SP_OK);
        count = sp_min_u32(count, base.max_triangles);
        assert_in_range(info_of(wanderer).triangle_count, count - 3, count);
        assert_memory_equal(indices_in_use(*state, wanderer), indices_in_use(*state, direct),
                            3 * info_of(direct).triangle_count * sizeof(uint32_t));
    }
}

static void an_error_gives_the_coarsest_mesh_within_it(void **state)
{
    sp_progressive *mesh = start_mesh(*state);
    const float errors[] = {0.1f, 0.02f, 0.05f};
    for (size_t i = 0; i < SP_LENGTH(errors); i++) {
        assert_int_equal(sp_progressive_set_error(mesh, errors[i]), SP_OK);
        assert_true(info_of(mesh).error < errors[i]);
        sp_progressive_set_triangles(mesh, info_of(mesh).triangle_count - 1);
        assert_true(info_of(mesh).error >= errors[i]);
    }
    sp_progressive_set_error(mesh, 0);
    assert_int_equal(info_of(mesh).triangle_count, info_of(mesh).max_triangles);
    assert_int_equal(sp_progressive_set_error(mesh, NAN), SP_ERR_ARGUMENT);
}

/* A sum over triangles that those without area add nothing to. */
static double shape_sum(const sp_pack *pack, const uint32_t *indices, uint32_t triangle_count)
{
    double sum = 0;
    for (uint32_t i = 0; i < triangle_count; i++) {
        sp_vec3 corners[3];
        for (uint32_t k = 0; k < 3; k++)
            corners[k] = sp_v3_load(SP_ARRAY(pack, LOD_POSITIONS)[indices[3 * i + k]].xyz);
        sum += (double)sp_v3_length(sp_triangle_cross(corners)) * (2 + corners[0].x);
    }
    return sum;
}

static void a_finished_geomorph_has_the_coarser_shape(void **state)
{
    test_scene *scene = *state;
    sp_progressive *mesh = start_mesh(scene);
    const uint32_t counts[][2] = {{2000, 0}, {2000, 600}, {500, 100}, {300, 300}};
    for (size_t i = 0; i < SP_LENGTH(counts); i++) {
        sp_progressive_set_triangles(mesh, counts[i][0]);
        sp_progressive_info fine = info_of(mesh);
        uint32_t *targets = SP_NEW(&scene->build.arena, uint32_t, fine.vertex_count);
        uint32_t needed;
        assert_int_equal(sp_progressive_morph_targets(mesh, 0, targets, 1, &needed), SP_ERR_FULL);
        assert_int_equal(needed, fine.vertex_count);
        assert_int_equal(sp_progressive_morph_targets(mesh, counts[i][1], targets, needed, &needed),
                         SP_OK);
        uint32_t *indices = indices_in_use(scene, mesh);
        for (uint32_t k = 0; k < 3 * fine.triangle_count; k++)
            indices[k] = targets[indices[k] - fine.first_vertex];

        sp_progressive_set_triangles(mesh, counts[i][1]);
        double coarse =
            shape_sum(&scene->pack, indices_in_use(scene, mesh), info_of(mesh).triangle_count);
        assert_true(fabs(shape_sum(&scene->pack, indices, fine.triangle_count) - coarse) < 1e-9);
    }
}

/* ---- Damage ---- */

static void use_everything(const sp_pack *pack, sp_arena *arena)
{
    sp_lod_view view = sp_lod_view_defaults();
    view.eye.x = 50;
    sp_lod_choice choice;
    sp_lod_span span;
    assert_int_equal(sp_lod_select(pack, &view, BALL, 0, NULL, &choice), SP_OK);
    for (uint32_t level = 0; level < sp_lod_level_count(pack, BALL, 0); level++)
        if (sp_lod_span_get(pack, BALL, 0, level, 0, &span) == SP_OK &&
            span.geometry == SP_GEOMETRY_LOD)
            assert_true(SP_HOLDS(pack, LOD_CORNERS, span.first_triangle, span.triangle_count));

    size_t size = sp_progressive_size(pack, 0);
    sp_progressive *mesh;
    sp_progressive_init(pack, 0, sp_arena_alloc(arena, size, 1), size, &mesh);
    for (uint32_t i = 0; mesh && i < 4; i++) {
        sp_progressive_set_triangles(mesh, i % 2 ? 100 * i : 5000);
        sp_progressive_info info = info_of(mesh);
        if (sp_progressive_span_get(mesh, 0, &span) == SP_OK)
            assert_true(
                sp_range_within(span.first_triangle, span.triangle_count, info.max_triangles));
        sp_progressive_morph_targets(mesh, 50, SP_NEW(arena, uint32_t, info.vertex_count),
                                     info.vertex_count, &info.vertex_count);
    }
}

static void damaged_records_never_lead_out_of_range(void **state)
{
    const test_scene *scene = *state;
    uint64_t random = 3;
    for (int round = 0; round < 2000; round++) {
        uint32_t kind = SP_SECTION_LOD_CHAINS + (uint32_t)round % 9;
        size_t word_count = scene->pack.private_count[kind] * sp_section_stride(kind) / 4;
        if (word_count == 0)
            continue;
        sp_arena arena = {0};
        sp_pack pack = scene->pack;
        uint32_t *words = sp_arena_copy(&arena, pack.private_data[kind], word_count, 4);
        pack.private_data[kind] = words;
        uint32_t place = test_random(&random);
        words[place % word_count] = test_random(&random) >> (place >> 27);
        use_everything(&pack, &arena);
        sp_arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_level_is_chosen_once_its_error_is_below_a_pixel),
        cmocka_unit_test(hysteresis_holds_a_level_near_its_threshold),
        cmocka_unit_test(a_change_of_level_is_a_timed_cross_fade),
        cmocka_unit_test(small_instances_fade_out_between_two_sizes),
        cmocka_unit_test(the_budget_is_reached_quickly_held_and_given_back),
        cmocka_unit_test(full_refinement_is_exactly_level_0),
        cmocka_unit_test(a_count_gives_the_same_mesh_by_any_path),
        cmocka_unit_test(an_error_gives_the_coarsest_mesh_within_it),
        cmocka_unit_test(a_finished_geomorph_has_the_coarser_shape),
        cmocka_unit_test(damaged_records_never_lead_out_of_range),
    };
    return cmocka_run_group_tests(tests, make_scene, free_scene);
}
