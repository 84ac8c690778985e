/* Blended triangles: how far the BSP cuts them, and their order at coarse levels. */
#include "runtime/core/pack/verify.h"
#include "scenepack/cull.h"
#include "tests/support/levels.h"

#define LEAF_COUNT 2000u

typedef struct drawn_triangle {
    sp_vec3 corners[3];
    uint32_t material, geometry;
} drawn_triangle;

typedef SP_LIST(drawn_triangle) drawn_list;

static uint32_t add_glass(test_scene *scene)
{
    uint32_t glass = test_add_material(scene, "Glass");
    scene->source.materials.items[glass].record.alpha = SP_DISK_ALPHA_BLEND;
    return glass;
}

/* What an eye draws, in order. Instances must be at the origin. */
static drawn_list draw(test_scene *scene, sp_vec3 eye, const sp_lod_view *lod)
{
    enum { CAPACITY = 1 << 14 };
    sp_arena *arena = &scene->build.arena;
    sp_draw_list list = {.batches = SP_NEW(arena, sp_batch, CAPACITY),
                         .ranges = SP_NEW(arena, sp_draw_range, CAPACITY),
                         .instances = SP_NEW(arena, sp_draw_instance, 4),
                         .batch_capacity = CAPACITY,
                         .range_capacity = CAPACITY,
                         .instance_capacity = 4};
    sp_view view = sp_view_perspective(eye, sp_v3_splat(0), sp_v3(0.1f, 1, 0.2f), 120, 100, 100);
    sp_cull_options options = sp_cull_defaults();
    options.lod = lod;
    options.methods = 0;
    size_t size = sp_cull_scratch_size(&scene->pack);
    assert_int_equal(
        sp_cull(&scene->pack, NULL, &view, &options, sp_arena_alloc(arena, size, 1), size, &list),
        SP_OK);

    drawn_list drawn = {0};
    for (const sp_batch *batch = list.batches; batch < list.batches + list.batch_count; batch++) {
        sp_geometry geometry;
        assert_int_equal(sp_geometry_get(&scene->pack, batch->geometry, &geometry), SP_OK);
        for (uint32_t i = 0; i < batch->range_count; i++) {
            sp_draw_range range = list.ranges[batch->first_range + i];
            for (size_t t = range.first_triangle; range.triangle_count--; t++) {
                drawn_triangle *added = SP_PUSH(arena, drawn);
                *added = (drawn_triangle){.material = batch->material, .geometry = batch->geometry};
                for (size_t k = 0; k < 3; k++)
                    added->corners[k] =
                        sp_v3_load(geometry.positions + 3 * geometry.indices[3 * t + k]);
            }
        }
    }
    return drawn;
}

static drawn_list draw_level(test_scene *scene, sp_vec3 eye, uint32_t level)
{
    sp_lod_view lod = sp_lod_view_defaults();
    lod.forced_level = level;
    return draw(scene, eye, &lod);
}

static void add_square(sp_vec3 corners[6], sp_vec3 center, sp_vec3 across, sp_vec3 along)
{
    corners[0] = corners[3] = sp_v3_sub(sp_v3_sub(center, across), along);
    corners[1] = sp_v3_add_scaled(corners[0], across, 2);
    corners[2] = corners[4] = sp_v3_add_scaled(corners[1], along, 2);
    corners[5] = sp_v3_add_scaled(corners[0], along, 2);
}

static void crossing_leaves_stay_whole_and_thin_out_while_large_panes_are_cut(void **state)
{
    test_scene *scene = *state;
    uint64_t random = 1;
    sp_vec3 *corners = SP_NEW(&scene->build.arena, sp_vec3, 6 * LEAF_COUNT);
    for (size_t i = 0; i < LEAF_COUNT; i++) {
        sp_vec3 across = test_random_direction(&random);
        add_square(corners + 6 * i, test_random_point(&random, sp_box_grow((sp_box){0}, 2)),
                   sp_v3_scale(across, 0.3f), sp_v3_scale(sp_v3_perpendicular(across), 0.3f));
    }
    uint32_t leaves = test_add_mesh(scene, corners, 2 * LEAF_COUNT, add_glass(scene));
    test_add_node(scene, "Tree", SP_NONE, leaves, NULL);
    add_square(corners, sp_v3(0, 0, 9), sp_v3(3, 0, 0), sp_v3(0, 3, 0));
    add_square(corners + 6, sp_v3(0, 0, 9), sp_v3(0, 0, 3), sp_v3(0, 3, 0));
    uint32_t glass = add_glass(scene);
    test_add_node(scene, "Panes", SP_NONE, test_add_mesh(scene, corners, 4, glass), NULL);
    test_compile_levels(scene);
    assert_true(test_scene_said(scene, "blend-order"));

    for (uint32_t level = 0; level < 2; level++) {
        drawn_list drawn = draw_level(scene, sp_v3(10, 0, 30), level);
        assert_in_range(drawn.count, 2 * LEAF_COUNT >> level, (2 * LEAF_COUNT >> level) * 6 / 5);
        uint32_t pane_count = 0;
        for (size_t i = 0; i < drawn.count; i++)
            pane_count += drawn.items[i].material == glass;
        assert_true(pane_count > 4);
    }
}

static float ripples(float x, float z)
{
    return 0.03f * sinf(2 * x) * cosf(2 * z);
}

/* How many triangles a ray meets that are nearer than the one before. */
static uint32_t count_back_to_front(drawn_list drawn, sp_vec3 eye, sp_vec3 direction)
{
    uint32_t count = 0;
    float last = INFINITY;
    for (const drawn_triangle *t = drawn.items; t < drawn.items + drawn.count; t++) {
        sp_vec3 cross = sp_triangle_cross(t->corners);
        float distance =
            sp_v3_dot(cross, sp_v3_sub(t->corners[0], eye)) / sp_v3_dot(cross, direction);
        sp_vec3 point = sp_v3_add_scaled(eye, direction, distance);
        bool inside = true;
        for (int k = 0; k < 3; k++)
            inside &=
                sp_triangle_cross((sp_vec3[]){t->corners[k], t->corners[(k + 1) % 3], point}).y > 0;
        if (!inside)
            continue;
        count += distance < last;
        last = distance;
    }
    return count;
}

/* Sheets stand one above another. Merged, each is a chunk. */
static void check_stack_of_sheets(test_scene *scene, bool instanced)
{
    enum { CELLS = 65, SHEETS = 3, ROUNDS = 8 };
    uint32_t sheet = test_add_ground(scene, 4, CELLS, ripples, 0);
    const sp_source_mesh mesh = scene->source.meshes.items[sheet];
    uint32_t count = instanced ? 2 * SHEETS : SHEETS; /* enough for one node to be cut */
    size_t corner_count = 3 * (size_t)mesh.triangle_count;
    sp_vec3 *corners = SP_NEW(&scene->build.arena, sp_vec3, count * corner_count);
    for (size_t i = 0; i < count * corner_count; i++) {
        size_t height = i / corner_count;
        corners[i] = sp_v3_load(mesh.positions + 3 * mesh.indices[i % corner_count]);
        corners[i].y += 20 * (float)height;
    }
    uint32_t glass = add_glass(scene);
    size_t node_size = instanced ? count * corner_count : corner_count;
    for (size_t first = 0; first < count * corner_count; first += node_size) {
        uint32_t part = test_add_mesh(scene, corners + first, node_size / 3, glass);
        uint32_t node = test_add_node(scene, "Sheet", SP_NONE, part, NULL);
        scene->source.nodes.items[node].rules.dynamic = instanced;
    }
    const sp_pack *pack = test_compile_levels(scene);
    assert_true(SP_COUNT(pack, CHUNKS) > 1);

    uint64_t random = 2;
    for (int round = 0; round < ROUNDS; round++) {
        bool above = round % 2;
        sp_lod_view lod = sp_lod_view_defaults();
        lod.eye = test_random_point(&random, (sp_box){{0, -3, 0}, {4, -3, 4}});
        lod.eye.y += above ? 20 * (float)count - 14 : 0;
        lod.pixel_error = 0.01f;
        drawn_list drawn = draw(scene, lod.eye, &lod);
        float area = 0;
        uint32_t geometries = 0;
        for (const drawn_triangle *t = drawn.items; t < drawn.items + drawn.count; t++) {
            area += sp_triangle_cross(t->corners).y / 2;
            geometries |= 1u << t->geometry;
        }
        assert_float_equal(area, 16 * (float)count, 0.1f);
        assert_int_equal(count_back_to_front(drawn, lod.eye, sp_v3(0, above ? -1 : 1, 0)), count);
        assert_int_equal(geometries, 1u << SP_GEOMETRY_SORTED | 1u << SP_GEOMETRY_LOD);
    }
    assert_true(draw_level(scene, sp_v3(2, -3, 2), 3).count <= count * mesh.triangle_count / 10);
}

static void a_mix_of_levels_draws_each_merged_sheet_once_and_in_order(void **state)
{
    check_stack_of_sheets(*state, false);
}

static void so_does_an_instance_of_several_chunks(void **state)
{
    check_stack_of_sheets(*state, true);
}

static void a_sorted_run_beyond_the_triangles_is_refused_and_not_drawn(void **state)
{
    test_scene *scene = *state;
    test_add_node(scene, "Sheet", SP_NONE, test_add_ground(scene, 4, 12, ripples, add_glass(scene)),
                  NULL);
    const sp_pack *pack = test_compile_levels(scene);
    assert_true(SP_COUNT(pack, LOD_SORTED_RUNS) > 0);
    sp_disk_lod_sorted_run *run = (sp_disk_lod_sorted_run *)SP_ARRAY(pack, LOD_SORTED_RUNS);
    run->first_triangle = SP_COUNT(pack, LOD_CORNERS);
    sp_fault fault;
    assert_false(sp_verify_lod(pack, &fault));

    sp_view view =
        sp_view_perspective(sp_v3(2, 9, 9), sp_v3(2, 0, 2), sp_v3(0, 1, 0), 90, 100, 100);
    sp_lod_view lod = sp_view_lod(&view);
    lod.forced_level = run->level;
    sp_cull_options options = sp_cull_defaults();
    options.lod = &lod;
    size_t size = sp_cull_scratch_size(pack);
    void *scratch = sp_arena_alloc(&scene->build.arena, size, 1);
    sp_draw_list list = {0};
    assert_int_equal(sp_cull(pack, NULL, &view, &options, scratch, size, &list), SP_ERR_CORRUPT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_SCENE(crossing_leaves_stay_whole_and_thin_out_while_large_panes_are_cut),
        TEST_WITH_SCENE(a_mix_of_levels_draws_each_merged_sheet_once_and_in_order),
        TEST_WITH_SCENE(so_does_an_instance_of_several_chunks),
        TEST_WITH_SCENE(a_sorted_run_beyond_the_triangles_is_refused_and_not_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
