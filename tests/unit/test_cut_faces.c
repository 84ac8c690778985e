/* Cutting faces for the lightmap: the surface stays whole, and charts part where they should. */
#include "tests/support/scene.h"

#include "runtime/core/light/light.h"
#include "scenepack/state.h"
#include "tools/common/geometry/box_tree.h"
#include "tools/common/geometry/footprint.h"

static test_scene *lit_scene(double texels_per_metre)
{
    test_scene *scene = test_scene_new();
    scene->settings.light.enabled = true;
    scene->settings.light.texels_per_metre = texels_per_metre;
    return scene;
}

static uint32_t add_turned_box(test_scene *scene, sp_box box, sp_vec3 place, float degrees)
{
    sp_transform transform = sp_transform_make(place, sp_v3(0, 1, 0), degrees, 1);
    return test_add_node(scene, "Wall", SP_NONE, test_add_box(scene, box, 0), &transform);
}

/* The point of a floor at y = 0 that is under `point`. */
static sp_hit floor_under(const sp_pack *pack, sp_vec3 point)
{
    sp_hit hit;
    sp_ray ray = {{point.x, 0.001f, point.z}, {0, -1, 0}, 0.002f, 0};
    assert_int_equal(sp_raycast(pack, &ray, NULL, &hit), SP_OK);
    assert_int_not_equal(hit.triangle, SP_NONE);
    return hit;
}

static sp_vec2 texel_under(const sp_pack *pack, sp_vec3 point)
{
    sp_hit hit = floor_under(pack, point);
    sp_vec2 flat[3];
    for (int i = 0; i < 3; i++) {
        uint32_t vertex = SP_ARRAY(pack, CORNERS)[hit.triangle].vertex[i];
        sp_atlas_point place = sp_atlas_locate(sp_light_region_of(pack, hit.instance),
                                               &SP_ARRAY(pack, LIGHT_VERTICES)[vertex], false);
        flat[i] = (sp_vec2){place.x, place.y};
    }
    return sp_flat_blend(flat, (const float[3]){1 - hit.u - hit.v, hit.u, hit.v});
}

static bool share_a_texel(const sp_pack *pack, sp_vec3 a, sp_vec3 b)
{
    sp_vec2 first = texel_under(pack, a);
    sp_vec2 second = texel_under(pack, b);
    return fabsf(first.x - second.x) < 1.99f && fabsf(first.y - second.y) < 1.99f;
}

/* In texels a metre, over a short step along `direction`. */
static float density_under(const sp_pack *pack, sp_vec3 point, sp_vec3 direction)
{
    const float step = 0.05f;
    sp_vec2 beyond = texel_under(pack, sp_v3_add_scaled(point, direction, step));
    return sp_flat_distance(texel_under(pack, point), beyond) / step;
}

/* ---- The surface ---- */

typedef struct directed_edge {
    sp_vec3 from, to;
} directed_edge;

static sp_vec3 position_of(const sp_pack *pack, uint32_t triangle, uint32_t corner)
{
    uint32_t vertex = SP_ARRAY(pack, CORNERS)[triangle].vertex[corner % 3];
    return sp_v3_load(SP_ARRAY(pack, POSITIONS)[vertex].xyz);
}

/* Asserts that each edge of a node has one twin, and returns the node's area. */
static double assert_closed(const sp_pack *pack, uint32_t node, uint32_t *triangle_count)
{
    sp_arena arena = {0};
    SP_LIST(directed_edge) edges = {0};
    double area = 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, TRIANGLES); i++) {
        if (SP_ARRAY(pack, TRIANGLES)[i].node != node)
            continue;
        sp_vec3 corners[3];
        for (uint32_t k = 0; k < 3; k++) {
            corners[k] = position_of(pack, i, k);
            *SP_PUSH(&arena, edges) = (directed_edge){corners[k], position_of(pack, i, k + 1)};
        }
        area += sp_v3_length(sp_triangle_cross(corners)) / 2;
    }
    for (size_t i = 0; i < edges.count; i++) {
        uint32_t twin_count = 0;
        for (size_t k = 0; k < edges.count; k++)
            twin_count += sp_v3_equal(edges.items[i].from, edges.items[k].to) &&
                          sp_v3_equal(edges.items[i].to, edges.items[k].from);
        assert_int_equal(twin_count, 1);
    }
    *triangle_count = (uint32_t)edges.count / 3;
    sp_arena_free(&arena);
    return area;
}

static void a_cut_solid_has_no_crack_or_t_junction_and_keeps_its_area(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 6; seed++) {
        uint64_t random = seed;
        test_scene *scene = lit_scene(4);
        add_turned_box(scene, (sp_box){{-10, -1, -10}, {10, 0, 10}}, sp_v3_splat(0),
                       15.0f * (float)(seed - 1));
        for (int i = 0; i < 25; i++) {
            sp_vec3 size = test_random_point(&random, (sp_box){{2, 2, 0.001f}, {9, 3, 0.3f}});
            add_turned_box(scene, (sp_box){{0, -0.5f, 0}, size},
                           test_random_point(&random, (sp_box){{-10, 0, -10}, {10, 0, 10}}),
                           test_random_between(&random, 0, 360));
        }
        uint32_t triangle_count;
        double area = assert_closed(test_scene_compile(scene), 0, &triangle_count);
        assert_true(fabs(area - 880) < 0.01);
        assert_in_range(triangle_count, 60, 600);
        test_scene_free(scene);
    }
}

static void new_vertices_blend_their_triangles_attributes(void **state)
{
    (void)state;
    test_scene *scene = lit_scene(4);
    uint32_t floor = test_add_ground(scene, 8, 1, NULL, 0);
    sp_source_mesh *mesh = &scene->source.meshes.items[floor];
    mesh->uvs[0] = SP_NEW(&scene->build.arena, float, 2 * (size_t)mesh->vertex_count);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        mesh->uvs[0][2 * i] = mesh->positions[3 * i] / 2;
        mesh->uvs[0][2 * i + 1] = mesh->positions[3 * i + 2] + 1;
    }
    test_add_node(scene, "Floor", SP_NONE, floor, NULL);
    add_turned_box(scene, (sp_box){{-3, 0, 0}, {3, 2, 0.05f}}, sp_v3(4, 0, 4), 20);
    add_turned_box(scene, (sp_box){{-3, 0, 0}, {3, 2, 0.05f}}, sp_v3(3, 0, 4), 100);
    const sp_pack *pack = test_scene_compile(scene);
    uint32_t count = 0;
    for (uint32_t i = 0; i < 3 * SP_COUNT(pack, TRIANGLES); i++) {
        if (SP_ARRAY(pack, TRIANGLES)[i / 3].node != 0)
            continue;
        uint32_t vertex = SP_ARRAY(pack, CORNERS)[i / 3].vertex[i % 3];
        sp_vec3 position = position_of(pack, i / 3, i);
        const float *uv = SP_ARRAY(pack, UVS0)[vertex].uv;
        assert_true(fabsf(uv[0] - position.x / 2) + fabsf(uv[1] - position.z - 1) < 1e-5f);
        assert_true(position.y == 0 && sp_direction_load(&SP_ARRAY(pack, NORMALS)[vertex]).y == 1);
        count++;
    }
    assert_true(count > 3 * 2);
    test_scene_free(scene);
}

/* ---- Walls ---- */

static void the_two_sides_of_a_thin_wall_share_no_texel(void **state)
{
    (void)state;
    uint64_t random = 5;
    for (uint32_t i = 0; i < 24; i++) {
        static const uint32_t cell_counts[] = {1, 5, 60};
        test_scene *scene = lit_scene(test_random_between(&random, 2, 8));
        test_add_node(scene, "Floor", SP_NONE,
                      test_add_ground(scene, 12, cell_counts[i % 3], NULL, 0), NULL);
        float half = test_random_between(&random, 0.002f, 0.08f);
        float degrees = i < 6 ? 0 : test_random_between(&random, 0, 180);
        sp_vec3 place = test_random_point(&random, (sp_box){{5, 0, 5}, {7, 0, 7}});
        if (i < 3) /* on the mesh's own edges */
            place = sp_v3(6, 0, 4.8f);
        add_turned_box(scene, (sp_box){{-4, -0.01f, -half}, {4, 2, half}}, place, degrees);
        const sp_pack *pack = test_scene_compile(scene);

        sp_transform wall = sp_transform_make(place, sp_v3(0, 1, 0), degrees, 1);
        for (int k = -30; k <= 30; k++) {
            sp_vec3 sides[2];
            for (int side = 0; side < 2; side++)
                sides[side] = sp_transform_point(
                    &wall, sp_v3(0.1f * (float)k, 0, (half + 0.001f) * (side ? 1.0f : -1.0f)));
            assert_false(share_a_texel(pack, sides[0], sides[1]));
        }
        test_scene_free(scene);
    }
}

static void a_street_stays_one_chart_round_houses_with_doors(void **state)
{
    (void)state;
    static const sp_box walls[] = {{{0, 0, 0}, {3, 3, 0.2f}},
                                   {{4, 0, 0}, {7, 3, 0.2f}},
                                   {{0, 0, 5.8f}, {7, 3, 6}},
                                   {{0, 0, 0.2f}, {0.2f, 3, 5.8f}},
                                   {{6.8f, 0, 0.2f}, {7, 3, 5.8f}}};
    test_scene *scene = lit_scene(1);
    test_add_node(scene, "Ground", SP_NONE, test_add_ground(scene, 60, 1, NULL, 0), NULL);
    const sp_vec3 places[] = {{10, 0, 10}, {30, 0, 12}, {14, 0, 40}, {38, 0, 40}};
    for (size_t i = 0; i < SP_LENGTH(places) * SP_LENGTH(walls); i++) {
        size_t house = i / SP_LENGTH(walls);
        add_turned_box(scene, walls[i % SP_LENGTH(walls)], places[house], 20.0f * (float)house);
    }
    const sp_pack *pack = test_scene_compile(scene);
    for (size_t i = 0; i < SP_LENGTH(places); i++) {
        sp_transform house = sp_transform_make(places[i], sp_v3(0, 1, 0), 20.0f * (float)i, 1);
        sp_vec3 doorstep = sp_transform_point(&house, sp_v3(3.5f, 0, -0.5f));
        float apart =
            sp_flat_distance(texel_under(pack, doorstep), texel_under(pack, sp_v3(1, 0, 1)));
        assert_true(fabsf(apart - sp_v3_distance(doorstep, sp_v3(1, 0, 1))) < 0.1f);
        assert_false(share_a_texel(pack, sp_transform_point(&house, sp_v3(0.3f, 0, 0.3f)),
                                   sp_transform_point(&house, sp_v3(-0.1f, 0, -0.1f))));
    }
    test_scene_free(scene);
}

static void crates_posts_and_kerbs_cut_nothing(void **state)
{
    (void)state;
    test_scene *scene = lit_scene(8);
    test_add_node(scene, "Floor", SP_NONE, test_add_ground(scene, 12, 1, NULL, 0), NULL);
    add_turned_box(scene, (sp_box){{0, 0, 0}, {1, 1, 1}}, sp_v3(2, 0, 3), 30);
    add_turned_box(scene, (sp_box){{0, 0, 0}, {0.1f, 3, 0.1f}}, sp_v3(7, 0, 3), 10);
    add_turned_box(scene, (sp_box){{0, 0, 0}, {6, 0.08f, 0.1f}}, sp_v3(3, 0, 9), 25);
    assert_int_equal(SP_COUNT(test_scene_compile(scene), TRIANGLES), 2 + 3 * 12);
    test_scene_free(scene);
}

/* ---- Instances ---- */

static void only_the_tile_under_a_wall_gets_a_mesh_of_its_own(void **state)
{
    (void)state;
    test_scene *scene = lit_scene(4);
    uint32_t tile = test_add_ground(scene, 4, 1, NULL, 0);
    for (int i = 0; i < 5; i++) {
        sp_transform place = sp_transform_make(sp_v3(4.0f * (float)i, 0, 0), sp_v3(0, 1, 0), 0, 1);
        test_add_node(scene, "Tile", SP_NONE, tile, &place);
    }
    test_add_block(scene, "Wall", (sp_box){{9.3f, -0.01f, 0}, {9.35f, 2, 4}});
    const sp_pack *pack = test_scene_compile(scene);
    assert_int_equal(SP_COUNT(pack, MESHES), 3);
    assert_false(share_a_texel(pack, sp_v3(9.29f, 0, 1), sp_v3(9.36f, 0, 1)));
    test_scene_free(scene);
}

/* A floor of `cells` by `cells` squares, 4 m wide, with a partition across it at x = 1.3. */
static uint32_t add_parted_room(test_scene *scene, uint32_t cells)
{
    static const float quad[6][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    sp_vec3 corners[6 * (20 * 20 + 2)];
    size_t count = 0;
    for (uint32_t row = 0; row < cells; row++)
        for (uint32_t i = 0; i < 6 * cells; i++) {
            uint32_t column = i / 6;
            corners[count++] =
                sp_v3_scale(sp_v3((float)column + quad[i % 6][0], 0, (float)row + quad[i % 6][1]),
                            4 / (float)cells);
        }
    for (int i = 0; i < 6; i++)
        corners[count++] = sp_v3(1.3f, 2 * quad[i][0], 4 * quad[i][1]);
    for (int i = 0; i < 6; i++)
        corners[count++] = sp_v3(1.35f, 2 * quad[i][1], 4 * quad[i][0]);
    return test_add_mesh(scene, corners, count / 3, 0);
}

static void a_shared_mesh_is_cut_once_under_its_own_walls(void **state)
{
    (void)state;
    for (uint32_t cells = 1; cells <= 20; cells += 19) {
        test_scene *scene = lit_scene(4);
        uint32_t room = add_parted_room(scene, cells);
        sp_transform places[3];
        for (int i = 0; i < 3; i++) {
            float at = (float)i;
            places[i] =
                sp_transform_make(sp_v3(20 * at, 0, 0), sp_v3(0, 1, 0), 50 * at, 1 + at / 4);
            test_add_node(scene, "Room", SP_NONE, room, &places[i]);
        }
        const sp_pack *pack = test_scene_compile(scene);
        assert_int_equal(SP_COUNT(pack, MESHES), 2);
        for (int i = 0; i < 3; i++)
            assert_false(share_a_texel(pack, sp_transform_point(&places[i], sp_v3(1.29f, 0, 1.1f)),
                                       sp_transform_point(&places[i], sp_v3(1.36f, 0, 1.1f))));
        test_scene_free(scene);
    }
}

static void stretched_instances_get_the_density_on_both_axes(void **state)
{
    (void)state;
    static const sp_vec3 scales[] = {{1, 1, 1}, {1, 1, 1}, {12, 0.2f, 1}, {1, 3, 9}, {13, 0.2f, 1}};
    test_scene *scene = lit_scene(8);
    uint32_t cube = test_add_box(scene, (sp_box){{0, -1, 0}, {1, 0, 1}}, 0);
    for (size_t i = 0; i < SP_LENGTH(scales); i++) {
        sp_transform place = {{{scales[i].x, 0, 0, 20.0f * (float)i},
                               {0, scales[i].y, 0, 0},
                               {0, 0, scales[i].z, 0}}};
        test_add_node(scene, "Block", SP_NONE, cube, &place);
    }
    const sp_pack *pack = test_scene_compile(scene);
    assert_int_equal(SP_COUNT(pack, MESHES), 4);
    for (size_t i = 0; i < 2 * SP_LENGTH(scales); i++) {
        size_t block = i / 2;
        float density = density_under(pack, sp_v3(20.0f * (float)block + 0.4f, 0, 0.5f),
                                      i % 2 ? sp_v3(1, 0, 0) : sp_v3(0, 0, 1));
        assert_true(density > 7 && density < 9);
    }
    test_scene_free(scene);
}

/* ---- Density ---- */

/* A tower in the middle of 2 km of ground, under a low sun from -x, with a lamp at `lamp_x`. */
static test_scene *tower_on_a_plain(double texels_per_metre, uint32_t cells, double lamp_x)
{
    test_scene *scene = lit_scene(texels_per_metre);
    scene->settings.light.texel_budget = 400000;
    test_add_node(scene, "Plain", SP_NONE, test_add_ground(scene, 2000, cells, NULL, 0), NULL);
    test_add_block(scene, "Tower", (sp_box){{900, 0, 1100}, {908, 20, 1108}});
    const sp_disk_light lights[] = {
        {.type = SP_DISK_LIGHT_SUN, .direction = {1, -0.2f, 0}, .color = {1, 1, 1}, .intensity = 9},
        {.type = SP_DISK_LIGHT_POINT, .color = {1, 1, 1}, .intensity = 9}};
    for (size_t i = 0; i < SP_LENGTH(lights); i++)
        *SP_PUSH(&scene->build.arena, scene->settings.light.lights) =
            (sp_source_light){.name = "Light", .record = lights[i], .position = {lamp_x, 3, 500}};
    test_scene_compile(scene);
    return scene;
}

static void texels_go_to_a_tower_and_its_shadow_and_not_to_the_plain(void **state)
{
    (void)state;
    static const uint32_t cell_counts[] = {1, 70};
    for (size_t i = 0; i < SP_LENGTH(cell_counts); i++) {
        test_scene *scene = tower_on_a_plain(SP_AUTO, cell_counts[i], 100);
        const sp_pack *pack = &scene->pack;
        const sp_vec3 along = {1, 0, 0};
        float far = density_under(pack, sp_v3(203, 0, 1704), along);
        float foot = density_under(pack, sp_v3(898, 0, 1103), along);
        assert_true(far > 0.1f && foot > 8 * far);
        assert_true(density_under(pack, sp_v3(1003, 0, 1103), along) > 0.9f * foot);
        assert_true(density_under(pack, sp_v3(803, 0, 1103), along) < 0.3f * foot);
        const sp_disk_light_atlas *atlas = SP_ARRAY(pack, LIGHT_ATLAS);
        assert_true(atlas->width * atlas->height * atlas->page_count <= 400000);
        assert_true(SP_COUNT(pack, TRIANGLES) < 2 * cell_counts[i] * cell_counts[i] + 600);
        test_scene_free(scene);
    }
}

static void a_given_density_is_uniform(void **state)
{
    (void)state;
    test_scene *scene = tower_on_a_plain(0.25, 1, 100);
    assert_int_equal(SP_COUNT(&scene->pack, TRIANGLES), 14);
    assert_true(fabsf(density_under(&scene->pack, sp_v3(890, 0, 1103), sp_v3(1, 0, 0)) - 0.25f) <
                0.01f);
    test_scene_free(scene);
}

static void moving_a_lamp_changes_no_layout(void **state)
{
    (void)state;
    test_scene *a = tower_on_a_plain(SP_AUTO, 1, 100);
    test_scene *b = tower_on_a_plain(SP_AUTO, 1, 1500);
    assert_int_equal(SP_COUNT(&a->pack, LIGHT_VERTICES), SP_COUNT(&b->pack, LIGHT_VERTICES));
    assert_memory_equal(SP_ARRAY(&a->pack, LIGHT_VERTICES), SP_ARRAY(&b->pack, LIGHT_VERTICES),
                        SP_COUNT(&a->pack, LIGHT_VERTICES) * sizeof(sp_disk_light_vertex));
    test_scene_free(a);
    test_scene_free(b);
}

static void a_face_longer_than_a_page_keeps_its_density(void **state)
{
    (void)state;
    test_scene *scene = lit_scene(10);
    test_add_block(scene, "Runway", (sp_box){{0, -0.2f, 0}, {1500, 0, 1}});
    const sp_pack *pack = test_scene_compile(scene);
    assert_false(test_scene_said(scene, "lightmap-shrunk"));
    assert_true(fabsf(density_under(pack, sp_v3(701, 0, 0.3f), sp_v3(1, 0, 0)) - 10) < 0.5f);
    test_scene_free(scene);
}

/* ---- The tree ---- */

static void a_box_tree_finds_what_an_exhaustive_search_does(void **state)
{
    (void)state;
    enum { COUNT = 300, STEPS = 200 };
    const sp_box space = {{-20, -20, -20}, {20, 20, 20}};
    uint64_t random = 9;
    sp_box boxes[COUNT];
    sp_box_item items[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        sp_vec3 center = i % 10 ? test_random_point(&random, space) : sp_v3_splat(1);
        boxes[i] = sp_box_grow((sp_box){center, center}, test_random_between(&random, 0, 3));
        items[i] = (sp_box_item){boxes[i], i};
    }
    sp_arena arena = {0};
    sp_box_tree tree = sp_box_tree_make(&arena, items, COUNT);
    for (int n = 0; n < 30; n++) {
        sp_vec3 start = test_random_point(&random, space);
        sp_vec3 motion = sp_v3_mul(test_random_point(&random, space), sp_v3((float)(n % 2), 1, 1));
        float reach = n % 3 ? 1 : 0;
        sp_box_query query =
            sp_box_sweep(&tree, sp_box_grow((sp_box){start, start}, 2), motion, reach);
        uint32_t visits[COUNT] = {0};
        for (uint32_t id; sp_box_query_next(&query, &id);)
            visits[id]++;
        for (uint32_t i = 0; i < COUNT; i++) {
            bool touches = false;
            bool nearly = false;
            for (int step = 0; step <= STEPS; step++) {
                sp_vec3 at = sp_v3_add_scaled(start, motion, reach * (float)step / STEPS);
                touches |= sp_box_holds(sp_box_grow(boxes[i], 1.999f), at);
                nearly |= sp_box_holds(sp_box_grow(boxes[i], 2.1f), at);
            }
            assert_in_range(visits[i], touches, nearly);
        }
    }
    sp_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_solid_has_no_crack_or_t_junction_and_keeps_its_area),
        cmocka_unit_test(new_vertices_blend_their_triangles_attributes),
        cmocka_unit_test(the_two_sides_of_a_thin_wall_share_no_texel),
        cmocka_unit_test(a_street_stays_one_chart_round_houses_with_doors),
        cmocka_unit_test(crates_posts_and_kerbs_cut_nothing),
        cmocka_unit_test(only_the_tile_under_a_wall_gets_a_mesh_of_its_own),
        cmocka_unit_test(a_shared_mesh_is_cut_once_under_its_own_walls),
        cmocka_unit_test(stretched_instances_get_the_density_on_both_axes),
        cmocka_unit_test(texels_go_to_a_tower_and_its_shadow_and_not_to_the_plain),
        cmocka_unit_test(a_given_density_is_uniform),
        cmocka_unit_test(moving_a_lamp_changes_no_layout),
        cmocka_unit_test(a_face_longer_than_a_page_keeps_its_density),
        cmocka_unit_test(a_box_tree_finds_what_an_exhaustive_search_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
