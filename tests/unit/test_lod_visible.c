/* The visible error: what shows at any distance must not be in a level whose error is small. */
#include "scenepack/lod.h"
#include "tests/support/levels.h"

#define LEVEL_COUNT 3u
#define PI ((float)SP_PI)

static test_faces level_faces(test_scene *scene, uint32_t instance, uint32_t level)
{
    return test_instance_faces(scene, instance, (sp_detail){.level = level});
}

/* The triangles that an instance draws where a pixel is this long. Asserts that it is simplified.
 */
static test_faces faces_seen_at(test_scene *scene, uint32_t instance, float pixel)
{
    const sp_pack *pack = &scene->pack;
    const sp_disk_mesh *mesh = SP_ARRAY(pack, MESHES) + SP_ARRAY(pack, INSTANCES)[instance].mesh;
    sp_lod_view view = sp_lod_view_defaults();
    view.orthographic = true;
    view.pixel_scale = 1 / pixel;
    test_faces faces = {0};
    for (uint32_t chunk = mesh->first_chunk; chunk < mesh->first_chunk + mesh->chunk_count;
         chunk++) {
        sp_lod_choice choice;
        assert_int_equal(sp_lod_select(pack, &view, instance, chunk, NULL, &choice), SP_OK);
        test_add_chunk_faces(scene, instance, chunk, (sp_detail){.level = choice.draws[0].level},
                             &faces);
    }
    assert_true(faces.count < mesh->triangle_count);
    return faces;
}

/* The highest face over a point of the ground plan, or NULL; with its height and weights there. */
static const test_face *top_face(test_faces faces, float x, float z, float *height,
                                 float weights[3])
{
    const test_face *top = NULL;
    *height = -INFINITY;
    for (const test_face *face = faces.items; face < faces.items + faces.count; face++) {
        float found[3];
        float y = 0;
        for (int k = 0; k < 3; k++) {
            sp_vec3 a = face->vertices[(k + 1) % 3].position;
            sp_vec3 b = face->vertices[(k + 2) % 3].position;
            found[k] = ((a.z - z) * (b.x - x) - (a.x - x) * (b.z - z)) / test_face_cross(face).y;
            y += found[k] * face->vertices[k].position.y;
        }
        if (found[0] >= 0 && found[1] >= 0 && found[2] >= 0 && y > *height) {
            top = face;
            *height = y;
            memcpy(weights, found, sizeof found);
        }
    }
    return top;
}

static bool has_corner(test_faces faces, sp_vec3 point)
{
    for (size_t i = 0; i < 3 * faces.count; i++)
        if (sp_v3_distance(faces.items[i / 3].vertices[i % 3].position, point) < 1e-5f)
            return true;
    return false;
}

static float area_facing(test_faces faces, sp_vec3 direction)
{
    float area = 0;
    for (size_t i = 0; i < faces.count; i++)
        area += sp_max(sp_v3_dot(test_face_cross(&faces.items[i]), direction), 0) / 2;
    return area;
}

static sp_transform shifted(float x, float y)
{
    return (sp_transform){{{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, 0}}};
}

/* It repeats every 4 m. */
static float swell(float x, float z)
{
    return 0.1f * sinf(PI / 2 * x) + 0.1f * cosf(PI / 2 * z);
}

/* ---- Cracks ---- */

static void assert_seam_is_whole(test_faces faces, float x, uint32_t cells)
{
    for (uint32_t i = 0; i <= cells; i++) {
        float z = 4 * (float)i / (float)cells;
        assert_true(has_corner(faces, sp_v3(x, swell(x, z), z)));
    }
}

static void instanced_tiles_keep_the_borders_that_they_share_and_no_others(void **state)
{
    test_scene *scene = *state;
    uint32_t tile = test_add_ground(scene, 4, 24, swell, 0);
    for (int i = 0; i < 50; i++) {
        sp_transform place = shifted(4 * (float)i, 0);
        test_add_node(scene, "Tile", SP_NONE, tile, &place);
    }
    test_compile_levels(scene);
    test_faces faces = level_faces(scene, 1, LEVEL_COUNT);
    assert_true(faces.count <= 2 * 24 * 24 / 10);
    assert_seam_is_whole(faces, 0, 24);
    assert_seam_is_whole(faces, 4, 24);
    uint32_t kept = 0;
    for (int i = 0; i <= 24; i++)
        kept += has_corner(faces, sp_v3((float)i / 6, swell((float)i / 6, 0), 0));
    assert_true(kept < 16);
}

static void merged_tiles_that_miss_by_rounding_keep_their_seam(void **state)
{
    test_scene *scene = *state;
    sp_transform place = shifted(4, 3e-6f);
    test_add_node(scene, "West", SP_NONE, test_add_ground(scene, 4, 24, swell, 0), NULL);
    test_add_node(scene, "East", SP_NONE, test_add_ground(scene, 4, 24, swell, 0), &place);
    test_compile_levels(scene);
    assert_seam_is_whole(faces_seen_at(scene, 0, 0.5f), 4, 24);
}

static void rounded_blocks_stay_face_to_face(void **state)
{
    test_scene *scene = *state;
    uint32_t block = test_add_ball(scene, sp_v3_splat(0), 1, 12, 0);
    sp_source_mesh *mesh = &scene->source.meshes.items[block];
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        mesh->positions[3 * i] = sp_clamp(mesh->positions[3 * i], -0.96f, 0.96f);
    for (int i = 0; i < 3; i++) {
        sp_transform place = shifted(1.92f * (float)i, 0);
        test_add_node(scene, "Block", SP_NONE, block, &place);
    }
    scene->settings.lod.ratios.items[LEVEL_COUNT - 1] = 0.03;
    test_compile_levels(scene);
    test_faces faces = faces_seen_at(scene, 1, 0.5f);
    assert_true(faces.count < 100);
    sp_box bounds = sp_box_empty();
    for (size_t i = 0; i < 3 * faces.count; i++)
        bounds = sp_box_add_point(bounds, faces.items[i / 3].vertices[i % 3].position);
    assert_float_equal(bounds.low.x, -0.96f, 0);
    assert_float_equal(bounds.high.x, 0.96f, 0);
}

/* A slab with a low kerb along each end, where it meets the next. */
static void slabs_keep_the_whole_of_the_ends_that_they_share(void **state)
{
    test_scene *scene = *state;
    uint32_t slab = test_add_ball(scene, sp_v3_splat(0), 1, 8, 0);
    sp_source_mesh *mesh = &scene->source.meshes.items[slab];
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        sp_vec3 p = sp_v3_load(mesh->positions + 3 * i);
        p = sp_v3_scale(p, 1 / sp_v3_largest(sp_v3_abs(p)));
        p.x = fabsf(p.x) > 0.999f ? roundf(p.x) : p.x;
        p.y *= fabsf(p.x) == 1 ? 0.05f : 0.02f;
        sp_v3_store(mesh->positions + 3 * i, p);
    }
    for (int i = 0; i < 3; i++) {
        sp_transform place = shifted(2 * (float)i, 0);
        test_add_node(scene, "Slab", SP_NONE, slab, &place);
    }
    scene->settings.lod.ratios.items[LEVEL_COUNT - 1] = 0.01;
    test_compile_levels(scene);
    test_faces faces = faces_seen_at(scene, 1, 0.15f);
    assert_true(area_facing(faces, sp_v3(1, 0, 0)) > 0.99f * 2 * 0.1f);
}

/* ---- Layers ---- */

/* The road is an instance, so the two are simplified apart. */
static void ground_stays_under_a_road_5_mm_above_it(void **state)
{
    test_scene *scene = *state;
    test_add_node(scene, "Ground", SP_NONE, test_add_ground(scene, 4, 48, swell, 0), NULL);
    uint32_t road = test_add_ground(scene, 4, 41, swell, test_add_material(scene, "Road"));
    for (int i = 0; i < 2; i++) {
        sp_transform place = shifted(100 * (float)i, 0.005f);
        test_add_node(scene, "Road", SP_NONE, road, &place);
    }
    test_compile_levels(scene);
    test_faces under = faces_seen_at(scene, 0, 0.05f);
    test_faces over = faces_seen_at(scene, 1, 0.05f);
    uint64_t random = 1;
    for (int i = 0; i < 1000; i++) {
        sp_vec3 point = test_random_point(&random, (sp_box){{0.1f, 0, 0.1f}, {3.9f, 0, 3.9f}});
        float heights[2];
        float weights[3];
        assert_non_null(top_face(under, point.x, point.z, &heights[0], weights));
        assert_non_null(top_face(over, point.x, point.z, &heights[1], weights));
        assert_true(heights[0] < heights[1] + 0.005f);
    }
}

static void a_two_sided_road_does_not_go_flat(void **state)
{
    test_scene *scene = *state;
    test_add_node(scene, "Ground", SP_NONE, test_add_ground(scene, 4, 8, NULL, 0), NULL);
    uint32_t road = test_add_block(scene, "Road", (sp_box){{0, 9, 0}, {8, 9.05f, 8}});
    scene->source.nodes.items[road].parts[0].flags |= SP_DISK_TRAIT_TWO_SIDED;
    scene->settings.lod.ratios.items[LEVEL_COUNT - 1] = 0.03;
    test_compile_levels(scene);
    assert_float_equal(area_facing(faces_seen_at(scene, 0, 0.3f), sp_v3(1, 0, 0)), 0.4f, 1e-3f);
}

static void nor_does_a_two_sided_curtain(void **state)
{
    test_scene *scene = *state;
    test_add_node(scene, "Ground", SP_NONE, test_add_ground(scene, 4, 8, NULL, 0), NULL);
    uint32_t curtain = test_add_block(scene, "Curtain", (sp_box){{0, 9, 0}, {8, 17, 0.01f}});
    scene->source.nodes.items[curtain].parts[0].flags |= SP_DISK_TRAIT_TWO_SIDED;
    scene->settings.lod.ratios.items[LEVEL_COUNT - 1] = 0.03;
    test_compile_levels(scene);
    assert_float_equal(area_facing(faces_seen_at(scene, 0, 0.3f), sp_v3(1, 0, 0)), 0.08f, 1e-3f);
}

/* A stripe a quarter of a pixel wide still tints the pixels along it. */
static void stripes_painted_on_a_road_stay(void **state)
{
    test_scene *scene = *state;
    test_add_node(scene, "Road", SP_NONE, test_add_ground(scene, 4, 8, NULL, 0), NULL);
    uint32_t paint = test_add_material(scene, "Paint");
    for (int i = 1; i < 8; i++) {
        float x = 0.5f * (float)i;
        const sp_vec3 a = {x, 0.002f, 1}, b = {x, 0.002f, 3};
        const sp_vec3 c = {x + 0.02f, 0.002f, 3}, d = {x + 0.02f, 0.002f, 1};
        test_add_node(scene, "Stripe", SP_NONE,
                      test_add_mesh(scene, (sp_vec3[]){a, b, c, a, c, d}, 2, paint), NULL);
    }
    scene->settings.lod.ratios.items[LEVEL_COUNT - 1] = 0.03;
    test_compile_levels(scene);
    test_faces faces = faces_seen_at(scene, 0, 0.08f);
    assert_float_equal(area_facing(faces, sp_v3(0, 1, 0)), 16 + 7 * 2 * 0.02f, 1e-3f);
}

/* ---- Baked light ---- */

static void no_texel_of_a_flat_floor_strays_by_more_than_a_few_errors(void **state)
{
    test_scene *scene = *state;
    scene->settings.light.enabled = true;
    scene->settings.light.texels_per_metre = 8;
    test_add_node(scene, "Floor", SP_NONE, test_add_ground(scene, 8, 24, NULL, 0), NULL);
    for (int i = 0; i < 6; i++) {
        sp_vec3 low = sp_v3(0.7f + 1.1f * (float)i, -0.2f, 0.6f + 0.9f * (float)i);
        sp_vec3 size = i % 2 ? sp_v3(0.05f, 1, 1.9f) : sp_v3(1.9f, 1, 0.05f);
        test_add_block(scene, "Wall", (sp_box){low, sp_v3_add(low, size)});
    }
    test_compile_levels(scene);
    test_faces full = level_faces(scene, 0, 0);
    assert_true(full.count > 2 * 24 * 24 + 6 * 12); /* the walls have cut it */
    const float pixel = 0.02f;
    test_faces coarse = faces_seen_at(scene, 0, pixel);
    for (size_t i = 0; i < 3 * coarse.count; i++) {
        const sp_lod_vertex *vertex = &coarse.items[i / 3].vertices[i % 3];
        float drift = vertex->light.mode == SP_DISK_LIT_BY_TEXEL ? INFINITY : 0;
        for (size_t k = 0; k < 3 * full.count; k++) {
            const sp_lod_vertex *baked = &full.items[k / 3].vertices[k % 3];
            if (sp_v3_equal(sp_v3(baked->light.texel[0], baked->light.texel[1], 0),
                            sp_v3(vertex->light.texel[0], vertex->light.texel[1], 0)))
                drift = sp_min(sp_v3_distance(baked->position, vertex->position), drift);
        }
        assert_true(drift <= 0.125f); /* a texel, and about six pixels */
    }
}

/* How many of a level's triangles have other light behind than in front. */
static size_t count_own_backs(test_scene *scene, uint32_t level, bool above)
{
    test_faces faces = level_faces(scene, 0, level);
    size_t count = 0;
    for (const test_face *face = faces.items; face < faces.items + faces.count; face++) {
        const sp_disk_light_vertex *light = &face->vertices[0].light;
        count += (face->vertices[0].position.y > 2) == above &&
                 (light->back_shift[0] || light->back_shift[1] || light->back_page != light->page);
    }
    return count;
}

/* A slab is two sheets 4 mm apart that face away from each other. A canopy hangs over it. */
static void the_black_inside_of_a_two_sided_slab_takes_the_light_of_its_outside(void **state)
{
    test_scene *scene = *state;
    scene->settings.light.enabled = true;
    scene->settings.light.texels_per_metre = 8;
    for (int i = 0; i < 3; i++) {
        uint32_t index = test_add_ground(scene, 4, 16, swell, 0);
        sp_source_mesh *mesh = &scene->source.meshes.items[index];
        for (uint32_t *corners = mesh->indices;
             i == 0 && corners < mesh->indices + 3 * mesh->triangle_count; corners += 3) {
            uint32_t first = corners[0];
            corners[0] = corners[1];
            corners[1] = first;
        }
        sp_transform place = shifted(0, i == 2 ? 4 : 0.004f * (float)i);
        uint32_t node = test_add_node(scene, "Sheet", SP_NONE, index, &place);
        scene->source.nodes.items[node].parts[0].flags |= SP_DISK_TRAIT_TWO_SIDED;
    }
    test_compile_levels(scene);
    assert_true(count_own_backs(scene, 0, false) > 900);
    assert_int_equal(count_own_backs(scene, LEVEL_COUNT, false), 0);
    assert_true(count_own_backs(scene, LEVEL_COUNT, true) > 20);
}

/* Its two faces lie against each other, as those of two blocks do, and a fence stands on its edge.
 */
static void a_sheet_with_its_back_modelled_keeps_its_own_light(void **state)
{
    test_scene *scene = *state;
    scene->settings.light.enabled = true;
    scene->settings.light.texels_per_metre = 8;
    enum { CELLS = 40, CORNERS = 18 };
    static const float shape[CORNERS][3] = {{0, 0, 0}, {0, 0, 2}, {1, 0, 2}, {0, 0, 0}, {1, 0, 2},
                                            {1, 0, 0}, {0, 0, 0}, {1, 0, 2}, {0, 0, 2}, {0, 0, 0},
                                            {1, 0, 0}, {1, 0, 2}, {0, 0, 0}, {1, 0, 0}, {1, 2, 0},
                                            {0, 0, 0}, {1, 2, 0}, {0, 2, 0}};
    sp_vec3 corners[CELLS * CORNERS];
    for (size_t i = 0; i < SP_LENGTH(corners); i++) {
        size_t cell = i / CORNERS;
        corners[i] = sp_v3_add(sp_v3_load(shape[i % CORNERS]), sp_v3((float)cell, 0, 0));
    }
    test_add_node(scene, "Deck", SP_NONE, test_add_mesh(scene, corners, CELLS * CORNERS / 3, 0),
                  NULL);
    test_compile_levels(scene);
    test_faces faces = level_faces(scene, 0, 1);
    assert_true(faces.count > 0);
    for (size_t i = 0; i < faces.count; i++)
        assert_int_equal(faces.items[i].vertices[0].light.mode, SP_DISK_LIT_BY_TEXEL);
}

/* The area of the upward faces of a level that have lost their texels. */
static float floor_lit_by_vertex(test_scene *scene, uint32_t level)
{
    test_faces faces = level_faces(scene, 0, level);
    float area = 0;
    for (test_face *face = faces.items; face < faces.items + faces.count; face++)
        if (face->vertices[0].light.mode == SP_DISK_LIT_BY_VERTEX)
            area += area_facing((test_faces){.items = face, .count = 1}, sp_v3(0, 1, 0));
    return area;
}

static void a_floor_keeps_its_texels_under_a_sheet_that_lies_face_down_on_it(void **state)
{
    test_scene *scene = *state;
    scene->settings.light.enabled = true;
    scene->settings.light.texels_per_metre = 8;
    test_add_node(scene, "Floor", SP_NONE, test_add_ground(scene, 8, 12, NULL, 0), NULL);
    const sp_vec3 sheet[3] = {{0, 0, 0}, {8, 0, 0}, {0, 0, 8}};
    test_add_node(scene, "Sheet", SP_NONE, test_add_mesh(scene, sheet, 1, 0), NULL);
    test_compile_levels(scene);
    for (uint32_t level = 1; level <= LEVEL_COUNT; level++)
        assert_true(floor_lit_by_vertex(scene, level) == 0);
}

static void a_buried_triangle_that_grows_into_the_open_keeps_its_texels(void **state)
{
    test_scene *scene = *state;
    scene->settings.light.enabled = true;
    scene->settings.light.texels_per_metre = 2;
    test_add_node(scene, "Floor", SP_NONE, test_add_ground(scene, 8, 32, NULL, 0), NULL);
    for (int i = 0; i < 8; i++) {
        float x = (float)i + 0.24f;
        test_add_block(scene, "Plank", (sp_box){{x, 0, -1}, {x + 0.27f, 0.02f, 9}});
    }
    scene->settings.lod.ratios.items[LEVEL_COUNT - 1] = 0.06;
    test_compile_levels(scene);
    assert_true(floor_lit_by_vertex(scene, LEVEL_COUNT) < 1);
}

/* ---- Coverage ---- */

static void a_railing_keeps_its_coverage_when_its_bars_are_a_quarter_of_a_pixel(void **state)
{
    test_scene *scene = *state;
    enum { BARS = 40, SIDES = 8 };
    const float radius = 0.012f;
    sp_vec3 corners[6 * BARS * SIDES];
    for (size_t i = 0; i < SP_LENGTH(corners); i++) {
        static const size_t steps[6] = {0, 0, 1, 0, 1, 1};
        static const float heights[6] = {0, 1, 1, 0, 1, 0};
        size_t bar = i / 6 / SIDES;
        float angle = 2 * PI * (float)((i / 6 + steps[i % 6]) % SIDES) / SIDES;
        corners[i] =
            sp_v3(0.06f * (float)bar + radius * cosf(angle), heights[i % 6], radius * sinf(angle));
    }
    test_add_node(scene, "Rail", SP_NONE, test_add_mesh(scene, corners, 2 * BARS * SIDES, 0), NULL);
    test_compile_levels(scene);
    float full = area_facing(level_faces(scene, 0, 0), sp_v3(0, 0, 1));
    assert_true(area_facing(faces_seen_at(scene, 0, 8 * radius), sp_v3(0, 0, 1)) > 0.8f * full);
}

/* Its holes are 8 cm wide, and its wires 2 cm. */
static void so_does_a_net_when_its_wires_are_a_third_of_a_pixel(void **state)
{
    test_scene *scene = *state;
    enum { LINES = 41 };
    static sp_vec3 corners[6 * LINES * LINES];
    uint32_t count = 0;
    for (int i = 0; i < LINES * LINES; i++) {
        static const int steps[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
        for (int k = 0; k < 6 && (i % LINES % 2 == 0 || i / LINES % 2 == 0); k++) {
            int x = i % LINES + steps[k][0];
            int y = i / LINES + steps[k][1];
            corners[count++] = sp_v3(0.05f * (float)x - 0.03f * (float)(x % 2),
                                     0.05f * (float)y - 0.03f * (float)(y % 2), 0);
        }
    }
    test_add_node(scene, "Net", SP_NONE, test_add_mesh(scene, corners, count / 3, 0), NULL);
    test_compile_levels(scene);
    float full = area_facing(level_faces(scene, 0, 0), sp_v3(0, 0, 1));
    assert_true(area_facing(faces_seen_at(scene, 0, 0.06f), sp_v3(0, 0, 1)) > 0.8f * full);
}

static void a_sheet_with_its_back_modelled_keeps_its_outline(void **state)
{
    test_scene *scene = *state;
    uint32_t front = test_add_ground(scene, 4, 24, swell, 0);
    uint32_t back = test_add_ground(scene, 4, 24, swell, 0);
    sp_source_mesh *mesh = &scene->source.meshes.items[back];
    for (uint32_t *triangle = mesh->indices; triangle < mesh->indices + 3 * mesh->triangle_count;
         triangle += 3) {
        uint32_t first = triangle[0];
        triangle[0] = triangle[1];
        triangle[1] = first;
    }
    test_add_node(scene, "Front", SP_NONE, front, NULL);
    test_add_node(scene, "Back", SP_NONE, back, NULL);
    test_compile_levels(scene);
    test_faces faces = level_faces(scene, 0, LEVEL_COUNT);
    assert_true(faces.count <= 4 * 24 * 24 / 10);
    assert_float_equal(area_facing(faces, sp_v3(0, 1, 0)), 16, 1e-3);
    assert_float_equal(area_facing(faces, sp_v3(0, -1, 0)), 16, 1e-3);
}

/* ---- Paint ---- */

static float red_at(test_faces faces, sp_vec3 point)
{
    float height;
    float weights[3] = {0};
    const test_face *face = top_face(faces, point.x, point.z, &height, weights);
    assert_non_null(face);
    float red = 0;
    for (int k = 0; k < 3; k++)
        red += weights[k] * (float)face->vertices[k].color.rgba[0] / UINT16_MAX;
    return red;
}

static void painted_rings_do_not_streak(void **state)
{
    test_scene *scene = *state;
    uint32_t ground = test_add_ground(scene, 6, 36, NULL, 0);
    sp_source_mesh *mesh = &scene->source.meshes.items[ground];
    mesh->colors = SP_NEW(&scene->build.arena, float, 4 * mesh->vertex_count);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        float radius = hypotf(mesh->positions[3 * i] - 3, mesh->positions[3 * i + 2] - 3);
        mesh->colors[4 * i] = fmodf(radius, 2) < 1 ? 1.0f : 0.0f;
        mesh->colors[4 * i + 3] = 1;
    }
    test_add_node(scene, "Floor", SP_NONE, ground, NULL);
    test_compile_levels(scene);
    test_faces full = level_faces(scene, 0, 0);
    test_faces coarse = faces_seen_at(scene, 0, 0.02f);
    uint64_t random = 2;
    for (int i = 0; i < 1000; i++) {
        sp_vec3 point = test_random_point(&random, (sp_box){{0.1f, 0, 0.1f}, {5.9f, 0, 5.9f}});
        assert_float_equal(red_at(coarse, point), red_at(full, point), 0.15f);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_SCENE(instanced_tiles_keep_the_borders_that_they_share_and_no_others),
        TEST_WITH_SCENE(merged_tiles_that_miss_by_rounding_keep_their_seam),
        TEST_WITH_SCENE(rounded_blocks_stay_face_to_face),
        TEST_WITH_SCENE(slabs_keep_the_whole_of_the_ends_that_they_share),
        TEST_WITH_SCENE(ground_stays_under_a_road_5_mm_above_it),
        TEST_WITH_SCENE(a_two_sided_road_does_not_go_flat),
        TEST_WITH_SCENE(nor_does_a_two_sided_curtain),
        TEST_WITH_SCENE(stripes_painted_on_a_road_stay),
        TEST_WITH_SCENE(no_texel_of_a_flat_floor_strays_by_more_than_a_few_errors),
        TEST_WITH_SCENE(the_black_inside_of_a_two_sided_slab_takes_the_light_of_its_outside),
        TEST_WITH_SCENE(a_floor_keeps_its_texels_under_a_sheet_that_lies_face_down_on_it),
        TEST_WITH_SCENE(a_buried_triangle_that_grows_into_the_open_keeps_its_texels),
        TEST_WITH_SCENE(a_railing_keeps_its_coverage_when_its_bars_are_a_quarter_of_a_pixel),
        TEST_WITH_SCENE(a_sheet_with_its_back_modelled_keeps_its_own_light),
        TEST_WITH_SCENE(so_does_a_net_when_its_wires_are_a_third_of_a_pixel),
        TEST_WITH_SCENE(a_sheet_with_its_back_modelled_keeps_its_outline),
        TEST_WITH_SCENE(painted_rings_do_not_streak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
