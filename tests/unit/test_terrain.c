/* The heightfield: queries against the same triangles as a mesh, and patches without cracks. */
#include "tests/support/scene.h"

#include "runtime/core/terrain/terrain.h"
#include "scenepack/terrain.h"
#include "tools/scenec/terrain/quadtree.h"

#include <stdlib.h>

/* Rough at one end and flat at the other, so that neighbouring patches differ in level. */
static sp_terrain add_terrain(test_scene *scene, uint32_t columns, uint32_t rows)
{
    sp_build *build = &scene->build;
    test_add_block(scene, "Stone", (sp_box){{0, -90, 0}, {1, -89, 1}});
    test_scene_compile(scene);
    uint64_t random = columns;
    uint16_t *heights = SP_NEW(&build->arena, uint16_t, (size_t)columns * rows);
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++) {
            float roughness = sp_max(1 - 1.5f * (float)column / (float)columns, 0);
            float wave = sinf((float)column / 9) * cosf((float)row / 13) +
                         test_random_between(&random, -0.05f, 0.05f);
            heights[row * columns + column] = (uint16_t)(30000 + 25000 * roughness * wave);
        }
    }
    sp_disk_terrain *record = SP_NEW(&build->arena, sp_disk_terrain, 1);
    *record =
        (sp_disk_terrain){{-20, 3, 100}, {0.5f, 1.0f / 4096, 0.75f}, columns, rows, 0, 0, {0}};
    sp_heightfield field = {.record = record, .heights = heights};
    sp_heightfield_lay_out(columns, rows, &field);
    SP_PUT(build, &scene->model, TERRAIN, record, 1);
    SP_PUT(build, &scene->model, TERRAIN_HEIGHTS, heights, (size_t)columns * rows);
    SP_PUT(build, &scene->model, TERRAIN_NODES, sp_quadtree_build(build, &field),
           field.first_nodes[field.level_count]);
    sp_terrain terrain;
    assert_int_equal(sp_terrain_get(test_scene_pack(scene), &terrain), SP_OK);
    return terrain;
}

static test_scene *as_mesh(const sp_pack *pack)
{
    test_scene *scene = test_scene_new();
    sp_heightfield field;
    assert_int_equal(sp_heightfield_open(pack, &field), SP_OK);
    SP_LIST(sp_vec3) corners = {0};
    for (uint32_t i = 0; i < field.last_column * field.last_row; i++)
        memcpy(SP_EXTEND(&scene->build.arena, corners, 6),
               sp_heightfield_cell(&field, i % field.last_column, i / field.last_column).corners,
               6 * sizeof(sp_vec3));
    test_add_node(scene, "Mesh", SP_NONE, test_add_mesh(scene, corners.items, corners.count / 3, 0),
                  NULL);
    test_scene_compile(scene);
    return scene;
}

static void rays_and_sweeps_agree_with_the_same_triangles_as_a_mesh(void **state)
{
    test_scene *scene = *state;
    sp_terrain terrain = add_terrain(scene, 70, 37);
    test_scene *mesh = as_mesh(&scene->pack);
    uint64_t random = 2;
    uint32_t hit_count = 0;
    for (int i = 0; i < 6000; i++) {
        sp_ray ray = {test_random_point(&random, sp_box_grow(terrain.bounds, 3)),
                      test_random_direction(&random), 60, 0};
        if (i % 4 == 0) /* along the grid's lines */
            ray = (sp_ray){{roundf(ray.origin.x), ray.origin.y, ray.origin.z},
                           i % 8 ? sp_v3(0, -1, 0) : sp_v3(0, 0, 1),
                           60,
                           0};
        sp_hit got;
        sp_hit wanted;
        assert_int_equal(sp_raycast(&scene->pack, &ray, NULL, &got), SP_OK);
        assert_int_equal(sp_raycast(&mesh->pack, &ray, NULL, &wanted), SP_OK);
        assert_int_equal(got.instance, wanted.triangle == SP_NONE ? SP_NONE : SP_TERRAIN);
        if (got.instance == SP_TERRAIN) {
            hit_count++;
            assert_true(fabsf(got.distance - wanted.distance) < 1e-4f);
            assert_true(sp_v3_distance(sp_terrain_ground(&terrain, got.position, NULL),
                                       got.position) < 1e-3f);
        }

        sp_shape ball = sp_shape_sphere(ray.origin, 0.6f);
        sp_contact contacts[2];
        assert_int_equal(
            sp_sweep(&scene->pack, &ball, sp_v3_scale(ray.direction, 5), NULL, &contacts[0]),
            SP_OK);
        assert_int_equal(
            sp_sweep(&mesh->pack, &ball, sp_v3_scale(ray.direction, 5), NULL, &contacts[1]), SP_OK);
        assert_true(fabsf(contacts[0].fraction - contacts[1].fraction) < 1e-3f);
    }
    assert_true(hit_count > 1000);
    test_scene_free(mesh);
}

enum { MAX_PATCHES = 512, CELLS = SP_TERRAIN_PATCH_CELLS };

typedef struct drawn {
    sp_terrain_patch patches[MAX_PATCHES];
    uint32_t count;
} drawn;

static const float pixel_scale = 40;

static drawn select_from(const sp_pack *pack, sp_vec3 eye, float pixel_error)
{
    sp_view view = sp_view_perspective(eye, sp_v3(0, -1000, 0), sp_v3(1, 0, 0), 60, 1, 1);
    sp_lod_view lod = sp_view_lod(&view);
    lod.pixel_scale = pixel_scale;
    lod.pixel_error = pixel_error;
    sp_cull_options options = sp_cull_defaults();
    options.methods = 0;
    options.lod = &lod;
    drawn result;
    assert_int_equal(
        sp_terrain_select(pack, &view, &options, result.patches, MAX_PATCHES, &result.count),
        SP_OK);
    return result;
}

static void patch_triangle(const sp_terrain *terrain, const sp_terrain_patch *patch, uint32_t index,
                           sp_vec3 corners[3])
{
    uint32_t i = index / 2 % CELLS;
    uint32_t j = index / 2 / CELLS;
    corners[0] = sp_terrain_patch_vertex(terrain, patch, i, j);
    corners[1] = sp_terrain_patch_vertex(terrain, patch, i + index % 2, j + 1);
    corners[2] = sp_terrain_patch_vertex(terrain, patch, i + 1, j + !(index % 2));
}

static int compare_edges(const void *a, const void *b)
{
    return memcmp(a, b, 2 * sizeof(sp_vec3));
}

static bool is_on_rim(const sp_terrain *terrain, sp_vec3 point)
{
    const sp_box *box = &terrain->bounds;
    return point.x == box->low.x || point.x == box->high.x || point.z == box->low.z ||
           point.z == box->high.z;
}

/* Returns a bit for each level that is drawn. */
static uint32_t assert_no_cracks(test_scene *scene, const sp_terrain *terrain, const drawn *view)
{
    uint32_t levels_seen = 0;
    sp_vec3(*edges)[2] = sp_arena_alloc(&scene->build.scratch,
                                        6 * CELLS * CELLS * (size_t)view->count, sizeof *edges);
    size_t count = 0;
    for (uint32_t i = 0; i < 2 * CELLS * CELLS * view->count; i++) {
        sp_vec3 corners[3];
        patch_triangle(terrain, &view->patches[i % view->count], i / view->count, corners);
        levels_seen |= 1u << view->patches[i % view->count].level;
        if (sp_v3_equal(corners[0], corners[1]) || sp_v3_equal(corners[1], corners[2]) ||
            sp_v3_equal(corners[2], corners[0]))
            continue;
        for (int k = 0; k < 3; k++)
            memcpy(edges[count++], (const sp_vec3[2]){corners[k], corners[(k + 1) % 3]},
                   sizeof *edges);
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    for (size_t i = 0; i < count; i++)
        if (!is_on_rim(terrain, edges[i][0]) || !is_on_rim(terrain, edges[i][1]))
            assert_non_null(bsearch((const sp_vec3[2]){edges[i][1], edges[i][0]}, edges, count,
                                    sizeof *edges, compare_edges));
    sp_arena_free(&scene->build.scratch);
    return levels_seen;
}

static void every_inner_edge_is_shared_to_the_bit(void **state)
{
    test_scene *scene = *state;
    sp_terrain terrain = add_terrain(scene, 203, 130);
    uint64_t random = 3;
    uint32_t levels_seen = 0;
    for (int round = 0; round < 8; round++) {
        drawn view =
            select_from(&scene->pack, test_random_point(&random, sp_box_grow(terrain.bounds, 30)),
                        1 + (float)round);
        levels_seen |= assert_no_cracks(scene, &terrain, &view);
    }
    assert_int_equal(levels_seen & 7, 7);
}

static drawn select_within(const sp_pack *pack, sp_vec3 eye, uint32_t patch_count)
{
    sp_view view = sp_view_perspective(eye, sp_v3(0, -1000, 0), sp_v3(1, 0, 0), 60, 1, 1);
    sp_cull_options options = sp_cull_defaults();
    options.methods = 0;
    options.terrain_triangles = patch_count * 2 * CELLS * CELLS;
    drawn result;
    assert_int_equal(
        sp_terrain_select(pack, &view, &options, result.patches, patch_count, &result.count),
        SP_OK);
    return result;
}

static void a_budget_is_filled_to_the_last_split_without_cracks(void **state)
{
    test_scene *scene = *state;
    sp_terrain terrain = add_terrain(scene, 403, 330);
    uint64_t random = 6;
    for (uint32_t budget = 1; budget < 200; budget++) {
        sp_vec3 eye = test_random_point(&random, sp_box_grow(terrain.bounds, 10));
        drawn view = select_within(&scene->pack, eye, budget);
        assert_true(view.count + 3 > budget);
        if (budget % 23 == 0)
            assert_no_cracks(scene, &terrain, &view);
    }
}

static void a_budget_changes_little_as_the_eye_moves(void **state)
{
    test_scene *scene = *state;
    add_terrain(scene, 403, 330);
    drawn last = {0};
    for (int frame = 0; frame < 400; frame++) {
        drawn view = select_within(&scene->pack, sp_v3(0.1f * (float)frame, 20, 150), 100);
        uint32_t kept_count = 0;
        for (uint32_t i = 0; i < view.count * last.count; i++) {
            const sp_terrain_patch *now = &view.patches[i % view.count];
            const sp_terrain_patch *then = &last.patches[i / view.count];
            if (now->column != then->column || now->row != then->row || now->level != then->level)
                continue;
            kept_count++;
            for (int corner = 0; corner < 4; corner++)
                assert_true(fabsf(now->detail[corner] - then->detail[corner]) < 0.2f);
        }
        assert_true(kept_count + 15 >= last.count);
        last = view;
    }
}

static void drawn_ground_stays_within_the_pixel_error(void **state)
{
    test_scene *scene = *state;
    sp_terrain terrain = add_terrain(scene, 257, 129);
    uint64_t random = 4;
    for (int round = 0; round < 8; round++) {
        sp_vec3 eye = test_random_point(&random, sp_box_grow(terrain.bounds, 100));
        drawn view = select_from(&scene->pack, eye, 1);
        assert_true(view.count < select_from(&scene->pack, eye, 0).count);
        for (uint32_t i = 0; i < 2 * CELLS * CELLS * view.count; i++) {
            sp_vec3 corners[3];
            patch_triangle(&terrain, &view.patches[i % view.count], i / view.count, corners);
            sp_vec3 point = sp_v3_lerp(sp_v3_lerp(corners[0], corners[1], 0.5f), corners[2], 0.4f);
            assert_true(sp_v3_distance(point, sp_terrain_ground(&terrain, point, NULL)) *
                            pixel_scale <=
                        sp_v3_distance(point, eye));
        }
    }
}

static void full_detail_also_starts_under_the_eye(void **state)
{
    test_scene *scene = *state;
    sp_terrain terrain = add_terrain(scene, 129, 129);
    sp_view view =
        sp_view_perspective(terrain.bounds.high, terrain.bounds.low, sp_v3(0, 1, 0), 60, 1, 1);
    sp_cull_options options = sp_cull_defaults();
    options.methods = 0;
    drawn all;
    assert_int_equal(
        sp_terrain_select(&scene->pack, &view, &options, all.patches, MAX_PATCHES, &all.count),
        SP_OK);
    assert_int_equal(all.patches[0].column, 128 - CELLS);
    assert_int_equal(all.patches[0].row, 128 - CELLS);
}

static void a_ridge_hides_only_what_rays_cannot_reach(void **state)
{
    test_scene *scene = *state;
    sp_terrain terrain = add_terrain(scene, 400, 400);
    sp_occlusion *occlusion = SP_NEW(&scene->build.arena, sp_occlusion, 1);
    uint64_t random = 5;
    uint32_t hidden_count = 0;
    for (int round = 0; round < 40; round++) {
        sp_vec3 eye = sp_terrain_ground(&terrain, test_random_point(&random, terrain.bounds), NULL);
        eye.y += 0.5f;
        sp_view view =
            sp_view_perspective(eye, sp_box_center(terrain.bounds), sp_v3(0, 1, 0), 60, 2, 1);
        sp_occlusion_begin(occlusion, &view);
        sp_terrain_occlude(&scene->pack, occlusion);
        sp_occlusion_finish(occlusion);
        for (int i = 0; i < 200; i++) {
            sp_vec3 point =
                sp_terrain_ground(&terrain, test_random_point(&random, terrain.bounds), NULL);
            point.y += 0.1f;
            sp_box box = sp_box_grow((sp_box){point, point}, 0.01f);
            bool blocked = false;
            sp_ray ray = sp_ray_between(eye, point);
            if (sp_occlusion_area(occlusion, box) > 0 && sp_occlusion_hides(occlusion, box)) {
                hidden_count++;
                assert_true(sp_raycast_any(&scene->pack, &ray, NULL, &blocked) == SP_OK && blocked);
            }
        }
    }
    assert_true(hidden_count > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_SCENE(rays_and_sweeps_agree_with_the_same_triangles_as_a_mesh),
        TEST_WITH_SCENE(every_inner_edge_is_shared_to_the_bit),
        TEST_WITH_SCENE(a_budget_is_filled_to_the_last_split_without_cracks),
        TEST_WITH_SCENE(a_budget_changes_little_as_the_eye_moves),
        TEST_WITH_SCENE(drawn_ground_stays_within_the_pixel_error),
        TEST_WITH_SCENE(full_detail_also_starts_under_the_eye),
        TEST_WITH_SCENE(a_ridge_hides_only_what_rays_cannot_reach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
