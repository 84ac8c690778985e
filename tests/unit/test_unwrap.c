/* The atlas: no lookup reaches another chart, charts keep their shape, and budgets hold. */
#include "tests/support/scene.h"

#include "runtime/core/light/light.h"
#include "scenepack/state.h"
#include "tools/common/geometry/footprint.h"
#include "tools/scenec/unwrap/chart_packing.h"

static test_scene *scene_at(double texels_per_metre)
{
    test_scene *scene = test_scene_new();
    scene->settings.light.enabled = true;
    scene->settings.light.texels_per_metre = texels_per_metre;
    return scene;
}

static const sp_disk_light_vertex *corner_of(const sp_pack *pack, uint32_t triangle, int corner)
{
    return &SP_ARRAY(pack, LIGHT_VERTICES)[SP_ARRAY(pack, CORNERS)[triangle].vertex[corner]];
}

typedef struct owner {
    bool taken, back;
    sp_vec3 position, normal;
} owner;

/* Every texel that a lookup in this face touches must be free, or held by a point near by. */
static void check_face(const sp_pack *pack, owner *owners, uint32_t instance, uint32_t triangle,
                       bool back, uint64_t *random)
{
    const sp_disk_light_atlas *atlas = SP_ARRAY(pack, LIGHT_ATLAS);
    sp_transform transform = sp_transform_load(SP_ARRAY(pack, INSTANCES)[instance].transform);
    sp_vec3 corners[3];
    assert_true(sp_pack_triangle_corners(pack, triangle, corners));
    sp_vec3 flat[3];
    uint32_t page = 0;
    for (int i = 0; i < 3; i++) {
        sp_atlas_point point =
            sp_atlas_locate(sp_light_region_of(pack, instance), corner_of(pack, triangle, i), back);
        assert_true(point.x >= 0.5f && point.x <= (float)atlas->width - 0.5f);
        assert_true(point.y >= 0.5f && point.y <= (float)atlas->height - 0.5f);
        corners[i] = sp_transform_point(&transform, corners[i]);
        flat[i] = sp_v3(point.x, point.y, 0);
        page = point.page;
    }
    bool by_vertex = corner_of(pack, triangle, 0)->mode == SP_DISK_LIT_BY_VERTEX;
    sp_vec3 normal = sp_v3_normalize(sp_triangle_cross(corners));
    for (int i = 0; i < (by_vertex ? 3 : 40); i++) {
        float u = i < 3 ? (float)(i == 1) : test_random_between(random, 0, 1);
        float v = i < 3 ? (float)(i == 2) : test_random_between(random, 0, 1 - u);
        const float weights[3] = {1 - u - v, u, v};
        sp_vec3 at = sp_v3_blend(flat, weights);
        sp_vec3 position = sp_v3_blend(corners, weights);
        sp_bilinear taps = sp_bilinear_at(atlas->width, atlas->height, at.x, at.y);
        for (int k = 0; k < 4; k++) {
            owner *held = &owners[(size_t)page * atlas->width * atlas->height + taps.texels[k]];
            if (taps.weights[k] < 1e-3f)
                continue;
            if (!held->taken)
                *held = (owner){true, back, position, normal};
            assert_true(sp_v3_distance(held->position, position) < 6 / atlas->texels_per_metre);
            assert_true(held->back == back && sp_v3_dot(held->normal, normal) > 0.01f);
        }
    }
}

static void check_no_overlap(test_scene *scene)
{
    const sp_pack *pack = test_scene_compile(scene);
    const sp_disk_light_atlas *atlas = SP_ARRAY(pack, LIGHT_ATLAS);
    owner *owners = SP_NEW(&scene->build.arena, owner,
                           (size_t)atlas->width * atlas->height * atlas->page_count);
    uint64_t random = 1;
    for (uint32_t n = 0; n < SP_COUNT(pack, INSTANCES); n++) {
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[SP_ARRAY(pack, INSTANCES)[n].mesh];
        for (uint32_t i = 0; i < mesh->triangle_count; i++) {
            uint32_t triangle = mesh->first_triangle + i;
            assert_int_not_equal(corner_of(pack, triangle, 0)->mode, SP_DISK_LIT_BY_PROBES);
            check_face(pack, owners, n, triangle, false, &random);
            if (sp_pack_triangle_traits(pack, triangle)->flags & SP_TRAIT_TWO_SIDED)
                check_face(pack, owners, n, triangle, true, &random);
        }
    }
}

static void no_lookup_reaches_another_chart_side_or_instance(void **state)
{
    (void)state;
    test_scene *scene = scene_at(10);
    uint64_t random = 7;
    const sp_box space = {{-20, -20, -20}, {20, 20, 20}};
    for (int i = 0; i < 60; i++) {
        sp_vec3 low = test_random_point(&random, space);
        sp_vec3 size = test_random_point(&random, (sp_box){{0.01f, 0.01f, 0.01f}, {2, 0.3f, 1}});
        uint32_t mesh = i % 6 ? test_add_box(scene, (sp_box){low, sp_v3_add(low, size)}, 0)
                              : test_add_ball(scene, low, size.z, 5, 0);
        uint32_t node = test_add_node(scene, "Thing", SP_NONE, mesh, NULL);
        if (i % 4 == 0)
            scene->source.nodes.items[node].parts[0].flags |= SP_DISK_TRAIT_TWO_SIDED;
    }
    uint32_t prop = test_add_ball(scene, sp_v3(0, 0, 0), 0.5f, 4, 0);
    for (int i = 0; i < 12; i++) {
        sp_transform place = sp_transform_make(test_random_point(&random, space), sp_v3(1, 2, 3),
                                               30.0f * (float)i, i < 9 ? 1 : (float)i - 7);
        test_add_node(scene, "Prop", SP_NONE, prop, &place);
    }
    check_no_overlap(scene);
    test_scene_free(scene);
}

static void check_spiral(float pitch, double texels_per_metre)
{
    enum { STEPS = 96 };
    sp_vec3 corners[6 * STEPS];
    for (int i = 0; i < 6 * STEPS; i++) {
        static const int ahead[6] = {0, 1, 0, 0, 1, 1};
        static const float radius[6] = {2, 2, 4, 4, 2, 4};
        int step = i / 6 + ahead[i % 6];
        float turns = (float)step / 32;
        corners[i] = sp_v3(radius[i % 6] * cosf(2 * SP_PI * turns), pitch * turns,
                           radius[i % 6] * sinf(2 * SP_PI * turns));
    }
    test_scene *scene = scene_at(texels_per_metre);
    test_add_node(scene, "Ramp", SP_NONE, test_add_mesh(scene, corners, 2 * STEPS, 0), NULL);
    check_no_overlap(scene);
    assert_in_range(SP_ARRAY(&scene->pack, LIGHT_ATLAS)->chart_count, 3, 12);
    test_scene_free(scene);
}

static void a_spiral_ramp_is_cut_before_it_passes_over_itself(void **state)
{
    (void)state;
    check_spiral(2, 8);
    check_spiral(2, 2);
    check_spiral(0.6f, 3);
    check_spiral(0.1f, 3); /* its turns are a third of a texel apart */
}

/* In texels a metre along the triangle's first edge. */
static float density_of(const sp_pack *pack, uint32_t triangle)
{
    sp_vec3 corners[3];
    assert_true(sp_pack_triangle_corners(pack, triangle, corners));
    const float *a = corner_of(pack, triangle, 0)->texel;
    const float *b = corner_of(pack, triangle, 1)->texel;
    return hypotf(b[0] - a[0], b[1] - a[1]) / sp_v3_distance(corners[0], corners[1]);
}

static void a_ball_is_stretched_little_and_follows_its_lightmap_scale(void **state)
{
    (void)state;
    test_scene *scene = scene_at(8);
    test_add_node(scene, "Ball", SP_NONE, test_add_ball(scene, sp_v3(0, 0, 0), 2, 10, 0), NULL);
    scene->source.nodes.items[0].parts[0].lightmap_scale = 3;
    const sp_pack *pack = test_scene_compile(scene);
    assert_in_range(SP_ARRAY(pack, LIGHT_ATLAS)->chart_count, 4, 40);
    for (uint32_t i = 0; i < SP_COUNT(pack, TRIANGLES); i++) {
        if (corner_of(pack, i, 0)->mode == SP_DISK_LIT_BY_TEXEL)
            assert_in_range((uint32_t)density_of(pack, i), 12, 30);
    }
    test_scene_free(scene);
}

static void a_tiny_object_is_lit_by_vertex_and_a_large_one_by_texel(void **state)
{
    (void)state;
    test_scene *scene = scene_at(4);
    test_add_node(scene, "Pea", SP_NONE, test_add_ball(scene, sp_v3(0, 1, 0), 0.02f, 1, 0), NULL);
    test_add_node(scene, "Floor", SP_NONE, test_add_ground(scene, 8, 40, NULL, 0), NULL);
    const sp_pack *pack = test_scene_compile(scene);
    for (uint32_t i = 0; i < SP_COUNT(pack, TRIANGLES); i++)
        assert_int_equal(corner_of(pack, i, 0)->mode, SP_ARRAY(pack, TRIANGLES)[i].node == 0
                                                          ? SP_DISK_LIT_BY_VERTEX
                                                          : SP_DISK_LIT_BY_TEXEL);
    assert_int_equal(SP_ARRAY(pack, LIGHT_ATLAS)->chart_count, 1);
    test_scene_free(scene);
}

/* A flat square whose second UV set is two islands; `squash` narrows them. */
static uint32_t charts_of_authored_square(float squash, bool *refused)
{
    test_scene *scene = scene_at(8);
    uint32_t index = test_add_ground(scene, 4, 2, NULL, 0);
    test_add_node(scene, "Floor", SP_NONE, index, NULL);
    sp_source_mesh *mesh = &scene->source.meshes.items[index];
    mesh->uvs[1] = SP_NEW(&scene->build.arena, float, 2 * (size_t)mesh->vertex_count);
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++) {
        const uint32_t *triangle = mesh->indices + i / 3 * 3;
        float middle = 0;
        for (int k = 0; k < 3; k++)
            middle += mesh->positions[3 * triangle[k]] / 3;
        const float *position = mesh->positions + 3 * mesh->indices[i];
        mesh->uvs[1][2 * mesh->indices[i]] = position[0] / 5 + (middle > 2 ? 0.1f : 0);
        mesh->uvs[1][2 * mesh->indices[i] + 1] = position[2] / 5 * squash;
    }
    uint32_t count = SP_ARRAY(test_scene_compile(scene), LIGHT_ATLAS)->chart_count;
    *refused = test_scene_said(scene, "lightmap-uvs");
    test_scene_free(scene);
    return count;
}

static void authored_islands_are_kept_unless_they_are_unsound(void **state)
{
    (void)state;
    bool refused;
    assert_int_equal(charts_of_authored_square(1, &refused), 2);
    assert_false(refused);
    assert_int_equal(charts_of_authored_square(0.02f, &refused), 1);
    assert_true(refused);
    assert_int_equal(charts_of_authored_square(0, &refused), 1);
    assert_true(refused);
}

static void an_automatic_density_spends_most_of_the_budget_and_no_more(void **state)
{
    (void)state;
    test_scene *scene = scene_at(SP_AUTO);
    scene->settings.light.texel_budget = 50000;
    for (int i = 0; i < 200; i++) {
        sp_box tower = {{200.0f * (float)i, 0, 0}, {200.0f * (float)i + 90, (float)(50 + i), 70}};
        test_add_node(scene, "Tower", SP_NONE, test_add_box(scene, tower, 0), NULL);
    }
    const sp_disk_light_atlas *atlas = SP_ARRAY(test_scene_compile(scene), LIGHT_ATLAS);
    assert_in_range(atlas->width * atlas->height * atlas->page_count, 35000, 50000);
    test_scene_free(scene);
}

static void charts_that_overflow_a_page_fill_several_without_touching(void **state)
{
    (void)state;
    enum { COUNT = 150 };
    sp_arena arena = {0};
    sp_chart_image images[COUNT];
    uint64_t random = 3;
    double area = 0;
    for (int i = 0; i < COUNT; i++) {
        images[i] = (sp_chart_image){.width = 50 + test_random(&random) % 700,
                                     .height = 50 + test_random(&random) % 700};
        area += images[i].width * images[i].height;
    }
    sp_atlas_size atlas = sp_pack_charts(&arena, images, COUNT, NULL, 0);
    assert_int_equal(atlas.page_count, 2);
    assert_true(area > 0.7 * atlas.width * atlas.height * atlas.page_count);
    for (const sp_chart_image *a = images; a < images + COUNT; a++) {
        sp_atlas_slot p = a->slots[0];
        assert_true(p.x + a->width <= atlas.width && p.y + a->height <= atlas.height);
        for (const sp_chart_image *b = images; b < a; b++) {
            sp_atlas_slot q = b->slots[0];
            assert_true(p.page != q.page || p.x + a->width < q.x || q.x + b->width < p.x ||
                        p.y + a->height < q.y || q.y + b->height < p.y);
        }
    }
    sp_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_lookup_reaches_another_chart_side_or_instance),
        cmocka_unit_test(a_spiral_ramp_is_cut_before_it_passes_over_itself),
        cmocka_unit_test(a_ball_is_stretched_little_and_follows_its_lightmap_scale),
        cmocka_unit_test(a_tiny_object_is_lit_by_vertex_and_a_large_one_by_texel),
        cmocka_unit_test(authored_islands_are_kept_unless_they_are_unsound),
        cmocka_unit_test(an_automatic_density_spends_most_of_the_budget_and_no_more),
        cmocka_unit_test(charts_that_overflow_a_page_fill_several_without_touching),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
