/* The LOD stage: what its levels keep of shape, seams, light and foliage. */
#include "runtime/core/base/triangle.h"
#include "scenepack/lod.h"
#include "scenepack/nodes.h"
#include "tests/support/levels.h"
#include "tools/lodgen/collapse_log.h"
#include "tools/lodgen/proximity.h"

#define COARSEST 3u

static test_faces level_faces(test_scene *scene, uint32_t instance, uint32_t level)
{
    return test_instance_faces(scene, instance, (sp_detail){.level = level});
}

static sp_lod_level level_record(const sp_pack *pack, uint32_t instance, uint32_t level)
{
    uint32_t chunk = SP_ARRAY(pack, MESHES)[SP_ARRAY(pack, INSTANCES)[instance].mesh].first_chunk;
    sp_lod_level record;
    assert_int_equal(sp_lod_level_get(pack, instance, chunk, level, &record), SP_OK);
    return record;
}

static uint32_t instance_of(const sp_pack *pack, const char *name, uint32_t skipped)
{
    uint32_t node = sp_node_find(pack, name, 0);
    while (skipped-- > 0)
        node = sp_node_find(pack, name, node + 1);
    return SP_ARRAY(pack, NODES)[node].instance;
}

static sp_vec3 face_center(const test_face *face)
{
    sp_vec3 sum = sp_v3_add(face->vertices[0].position, face->vertices[1].position);
    return sp_v3_scale(sp_v3_add(sum, face->vertices[2].position), 1.0f / 3);
}

static float area_of(test_faces faces)
{
    float area = 0;
    for (size_t i = 0; i < faces.count; i++)
        area += sp_v3_length(test_face_cross(&faces.items[i])) / 2;
    return area;
}

/* By exhaustive search. */
static float distance_to(test_faces faces, sp_vec3 point)
{
    float nearest = INFINITY;
    for (size_t i = 0; i < faces.count; i++) {
        const sp_lod_vertex *v = faces.items[i].vertices;
        const sp_vec3 corners[3] = {v[0].position, v[1].position, v[2].position};
        if (sp_box_distance(sp_triangle_box(corners), point) < nearest)
            nearest =
                sp_min(sp_v3_distance(point, sp_triangle_closest(corners, point, NULL)), nearest);
    }
    return nearest;
}

static bool has_missed(test_scene *scene)
{
    return test_scene_said(scene, "lod-missed") || test_scene_said(scene, "lod-kept");
}

static void assert_ratios_met(test_scene *scene)
{
    size_t full = level_faces(scene, 0, 0).count;
    for (uint32_t level = 1; level <= COARSEST; level++) {
        size_t target = (size_t)(scene->settings.lod.ratios.items[level - 1] * (double)full);
        assert_in_range(level_faces(scene, 0, level).count, target - 4, target);
    }
    assert_false(has_missed(scene));
}

static const char *last_message(const test_scene *scene)
{
    assert_true(scene->build.messages.count > 0);
    return scene->build.messages.items[scene->build.messages.count - 1].text;
}

static float hills(float x, float z)
{
    return 0.3f * (sinf(0.9f * x) + sinf(1.3f * z));
}

/* ---- Shape ---- */

static void a_flat_shaded_ball_reduces_closed_and_facing_out(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    scene->settings.mesh.smooth_angle = 0;
    test_add_node(scene, "Ball", SP_NONE, test_add_lumpy_ball(scene, 16, 0), NULL);
    const sp_pack *pack = test_compile_levels(scene);
    assert_true(SP_COUNT(pack, POSITIONS) > 2 * SP_COUNT(pack, CORNERS));
    assert_ratios_met(scene);
    for (uint32_t level = 1; level <= COARSEST; level++) {
        test_faces faces = level_faces(scene, 0, level);
        assert_true(test_faces_are_closed(scene, faces));
        for (const test_face *face = faces.items; face < faces.items + faces.count; face++)
            assert_true(sp_v3_dot(test_face_cross(face), face_center(face)) > 0);
    }
    test_scene_free(scene);
}

static void the_stated_error_is_what_exhaustive_search_finds(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    test_add_node(scene, "Ball", SP_NONE, test_add_lumpy_ball(scene, 10, 0), NULL);
    const sp_pack *pack = test_compile_levels(scene);
    test_faces full = level_faces(scene, 0, 0);
    for (uint32_t level = 1; level <= COARSEST; level++) {
        test_faces faces = level_faces(scene, 0, level);
        float largest = 0;
        for (size_t i = 0; i < full.count; i++)
            largest = sp_max(distance_to(faces, full.items[i].vertices[i % 3].position), largest);
        for (size_t i = 0; i < faces.count; i++)
            largest = sp_max(distance_to(full, face_center(&faces.items[i])), largest);
        sp_lod_level record = level_record(pack, 0, level);
        assert_float_equal(record.surface_error, largest, 0.2f * largest);
        assert_true(record.visible_error >= SP_VISIBLE_SHARE * largest);
    }
    test_scene_free(scene);
}

static void any_mix_of_chunks_levels_and_progressive_meshes_is_closed(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    scene->settings.lod.progressive = true;
    scene->settings.lod.ratios.items[COARSEST - 1] = 0.001;
    test_add_node(scene, "Ball", SP_NONE, test_add_lumpy_ball(scene, 64, 0), NULL);
    const sp_pack *pack = test_compile_levels(scene);
    assert_false(has_missed(scene)); /* their parent meets the ratio */
    assert_true(SP_COUNT(pack, CHUNKS) > 1);
    const sp_detail details[] = {
        {.level = 1}, {.level = 3}, {.progressive = true}, {.level = 2}, {.level = 0}};
    for (size_t first = 0; first < SP_LENGTH(details); first++) {
        test_faces faces = {0};
        for (uint32_t chunk = 0; chunk < SP_COUNT(pack, CHUNKS); chunk++)
            test_add_chunk_faces(scene, 0, chunk, details[(first + chunk) % SP_LENGTH(details)],
                                 &faces);
        assert_true(test_faces_are_closed(scene, faces));
    }
    test_scene_free(scene);
}

static void a_plane_loses_its_triangles_but_not_its_outline(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    scene->settings.lod.ratios.items[COARSEST - 1] = 0.001;
    test_add_node(scene, "Floor", SP_NONE, test_add_ground(scene, 10, 24, NULL, 0), NULL);
    const sp_pack *pack = test_compile_levels(scene);
    test_faces faces = level_faces(scene, 0, COARSEST);
    assert_int_equal(faces.count, 2);
    assert_float_equal(area_of(faces), 100, 1e-3);
    assert_true(level_record(pack, 0, COARSEST).surface_error < 1e-5f);
    test_scene_free(scene);
}

static void a_box_stays_a_box_without_a_warning(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    sp_box box = {{0, 0, 0}, {1, 2, 3}};
    test_add_block(scene, "Box", box);
    const sp_pack *pack = test_compile_levels(scene);
    assert_int_equal(sp_lod_level_count(pack, 0, 0), COARSEST + 1);
    assert_int_equal(level_record(pack, 0, COARSEST).triangle_count, 12);
    assert_int_equal(SP_COUNT(pack, LOD_CORNERS), 0);
    assert_false(has_missed(scene));
    test_scene_free(scene);
}

static void a_thin_pole_keeps_its_height(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    test_add_node(scene, "Hills", SP_NONE, test_add_ground(scene, 10, 24, hills, 0), NULL);
    sp_box pole = {{5, 0, 5}, {5.005f, 4, 5.005f}};
    test_add_block(scene, "Pole", pole);
    test_compile_levels(scene);
    assert_true(distance_to(level_faces(scene, 0, COARSEST), pole.high) < 0.01f);
    test_scene_free(scene);
}

static void static_meshes_share_a_ratio_by_error_and_movable_ones_meet_it(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    uint32_t meshes[] = {test_add_lumpy_ball(scene, 12, 0), test_add_lumpy_ball(scene, 8, 0),
                         test_add_lumpy_ball(scene, 9, 0)};
    const float sizes[] = {0.01f, 10, 100};
    for (uint32_t i = 0; i < 3 * 40; i++) {
        float size = sizes[i % 3];
        sp_transform place = {{{size, 0, 0, 300 * (float)i}, {0, size, 0, 0}, {0, 0, size, 0}}};
        uint32_t node = test_add_node(scene, "Ball", SP_NONE, meshes[i % 3], &place);
        scene->source.nodes.items[node].rules.dynamic = i % 3 == 2;
    }
    const sp_pack *pack = test_compile_levels(scene);
    uint32_t kept[3];
    for (uint32_t i = 0; i < 3; i++)
        kept[i] = level_record(pack, instance_of(pack, "Ball", i), 1).triangle_count;
    /* The tiny balls go first, but keep a level that is fit to be seen from nearby. */
    assert_in_range(kept[0], 1728 / 6, 1728 / 3);
    assert_int_equal(kept[1], 768);
    assert_int_equal(kept[2], 972 / 2);
    assert_int_equal(level_record(pack, instance_of(pack, "Ball", 0), 2).triangle_count, 1728 / 12);
    test_scene_free(scene);
}

static void fixed_triangles_stay_and_undrawn_ones_are_left_out(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    uint32_t masks[] = {~0u, ~SP_DISK_TRAIT_SIMPLIFY, ~SP_DISK_TRAIT_DRAW};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t ball = test_add_ball(scene, sp_v3(3 * (float)i, 0, 0), 1, 10, 0);
        uint32_t node = test_add_node(scene, "Ball", SP_NONE, ball, NULL);
        scene->source.nodes.items[node].parts[0].flags &= masks[i];
    }
    test_compile_levels(scene);
    assert_int_equal(level_faces(scene, 0, COARSEST).count, 120 + 1200);
    assert_false(has_missed(scene));
    test_scene_free(scene);
}

static void assert_miss_is(sp_severity severity, double last_ratio)
{
    test_scene *scene = test_scene_new();
    scene->settings.lod.ratios.items[COARSEST - 1] = last_ratio;
    /* Loose triangles as large as the whole: nothing can go. */
    uint64_t random = 1;
    sp_vec3 corners[3 * 800];
    for (size_t i = 0; i < SP_LENGTH(corners); i++)
        corners[i] = sp_v3_add(sp_v3((float)(i % 3 == 1), (float)(i % 3 == 2), 0),
                               sp_v3_scale(test_random_direction(&random), 0.05f));
    test_add_node(scene, "Shards", SP_NONE, test_add_mesh(scene, corners, 800, 0), NULL);
    test_compile_levels(scene);
    assert_true(test_scene_said(scene, severity == SP_NOTE ? "lod-kept" : "lod-missed"));
    assert_non_null(strstr(last_message(scene), "'Shards'"));
    assert_non_null(strstr(last_message(scene), "lose its shape"));
    assert_int_equal(scene->build.messages.items[scene->build.messages.count - 1].severity,
                     severity);
    test_scene_free(scene);
}

static void a_missed_ratio_names_the_mesh_and_is_a_warning_unless_it_is_the_default(void **state)
{
    (void)state;
    assert_miss_is(SP_WARNING, 0.2);
    assert_miss_is(SP_NOTE, 0.1);
}

static void tangled_triangles_give_a_sound_pack_at_any_thread_count(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        test_scene *scenes[2];
        for (uint32_t run = 0; run < 2; run++) {
            /* On a small lattice triangles repeat, and edges have any number of them. */
            uint64_t random = seed;
            sp_vec3 corners[3 * 500];
            sp_vec3 cell = {0};
            for (size_t i = 0; i < SP_LENGTH(corners); i++) {
                uint32_t bits = test_random(&random);
                if (i % 3 == 0)
                    cell = sp_v3((float)(bits / 8 % 40), (float)(bits / 512 % 2), 0);
                sp_vec3 step = {(float)(bits % 2), (float)(bits / 2 % 2), (float)(bits / 4 % 2)};
                corners[i] = sp_v3_add(cell, step);
            }
            test_scene *scene = scenes[run] = test_scene_new();
            scene->build.thread_count = 1 + 2 * run;
            scene->settings.lod.progressive = true;
            test_add_node(scene, "Tangle", SP_NONE, test_add_mesh(scene, corners, 500, 0), NULL);
            test_compile_levels(scene);
            assert_true(level_faces(scene, 0, COARSEST).count < level_faces(scene, 0, 0).count);
        }
        assert_int_equal(scenes[0]->bytes.size, scenes[1]->bytes.size);
        assert_memory_equal(scenes[0]->bytes.data, scenes[1]->bytes.data, scenes[0]->bytes.size);
        test_scene_free(scenes[0]);
        test_scene_free(scenes[1]);
    }
}

/* ---- Attributes ---- */

static void texture_islands_stay_apart_and_in_place(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    uint32_t ground = test_add_ground(scene, 8, 32, hills, 0);
    sp_source_mesh *mesh = &scene->source.meshes.items[ground];
    /* Strips 2 m wide, with u = x + 100 * strip. */
    mesh->uvs[0] = SP_NEW(&scene->build.arena, float, 2 * mesh->vertex_count);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const float *first = mesh->positions + 9 * (i / 3);
        float strip = floorf((first[0] + first[3] + first[6]) / 6);
        mesh->uvs[0][2 * i] = mesh->positions[3 * i] + 100 * strip;
        mesh->uvs[0][2 * i + 1] = mesh->positions[3 * i + 2];
    }
    test_add_node(scene, "Hills", SP_NONE, ground, NULL);
    const sp_pack *pack = test_compile_levels(scene);
    assert_ratios_met(scene);

    test_faces faces = level_faces(scene, 0, COARSEST);
    float error = level_record(pack, 0, COARSEST).visible_error;
    for (const test_face *face = faces.items; face < faces.items + faces.count; face++) {
        float strip = floorf(face->vertices[0].uvs[0].uv[0] / 100);
        for (const sp_lod_vertex *v = face->vertices; v < face->vertices + 3; v++)
            assert_float_equal(v->uvs[0].uv[0] - 100 * strip, v->position.x, error);
    }
    test_scene_free(scene);
}

static void paint_on_a_flat_floor_counts_as_error(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    uint32_t ground = test_add_ground(scene, 8, 16, NULL, 0);
    sp_source_mesh *mesh = &scene->source.meshes.items[ground];
    mesh->colors = SP_NEW(&scene->build.arena, float, 4 * mesh->vertex_count);
    for (uint32_t i = 0; i < 4 * mesh->vertex_count; i++) {
        const float *position = mesh->positions + 3 * (i / 4);
        mesh->colors[i] = i % 4 == 3 ? 1 : 0.5f + hills(5 * position[0], 5 * position[2]) / 2;
    }
    test_add_node(scene, "Mosaic", SP_NONE, ground, NULL);
    sp_lod_level record = level_record(test_compile_levels(scene), 0, COARSEST);
    assert_true(record.visible_error > SP_VISIBLE_SHARE * record.surface_error);
    assert_true(record.visible_error > 0.25f);
    test_scene_free(scene);
}

/* The same triangles, laid out in their lightmap pages with one page above another. */
static test_faces in_lightmap(test_scene *scene, test_faces faces)
{
    test_faces flat = {0};
    for (const test_face *face = faces.items; face < faces.items + faces.count; face++) {
        assert_int_equal(face->vertices[1].light.mode, face->vertices[0].light.mode);
        assert_int_equal(face->vertices[2].light.mode, face->vertices[0].light.mode);
        if (face->vertices[0].light.mode != SP_DISK_LIT_BY_TEXEL)
            continue;
        test_face *copy = SP_PUSH(&scene->build.arena, flat);
        for (int k = 0; k < 3; k++) {
            const sp_disk_light_vertex *light = &face->vertices[k].light;
            copy->vertices[k].position =
                sp_v3(light->texel[0], light->texel[1], 1e3f * (float)light->page);
        }
    }
    return flat;
}

static void assert_light_within_charts(test_scene *scene, uint32_t instance, uint32_t level)
{
    test_faces charts = in_lightmap(scene, level_faces(scene, instance, 0));
    test_faces coarse = in_lightmap(scene, level_faces(scene, instance, level));
    assert_true(coarse.count > 0);
    for (const test_face *face = coarse.items; face < coarse.items + coarse.count; face++)
        for (int k = 0; k < 3; k++) {
            sp_vec3 middle =
                sp_v3_lerp(face->vertices[k].position, face->vertices[(k + 1) % 3].position, 0.5f);
            assert_true(distance_to(charts, middle) < 0.5f);
        }
}

static void a_lightmapped_ball_reduces_and_keeps_to_its_charts(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    scene->settings.light.enabled = true;
    scene->settings.light.texels_per_metre = 64;
    test_add_node(scene, "Ball", SP_NONE, test_add_lumpy_ball(scene, 14, 0), NULL);
    test_compile_levels(scene);
    assert_ratios_met(scene);
    assert_light_within_charts(scene, 0, COARSEST);
    test_scene_free(scene);
}

static void foliage_thins_out_and_keeps_its_area(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    scene->source.materials.items[0].record.alpha = SP_DISK_ALPHA_MASK;
    uint64_t random = 2;
    sp_vec3 corners[6 * 400];
    for (sp_vec3 *card = corners; card < corners + SP_LENGTH(corners); card += 6) {
        sp_vec3 across = test_random_direction(&random);
        card[0] = card[3] = test_random_point(&random, (sp_box){{0, 0, 0}, {2, 2, 2}});
        card[1] = sp_v3_add_scaled(card[0], across, 0.1f);
        card[2] = card[4] = sp_v3_add_scaled(card[1], sp_v3_perpendicular(across), 0.1f);
        card[5] = sp_v3_add_scaled(card[0], sp_v3_perpendicular(across), 0.1f);
    }
    test_add_node(scene, "Bush", SP_NONE, test_add_mesh(scene, corners, 800, 0), NULL);
    test_compile_levels(scene);
    assert_ratios_met(scene);
    for (uint32_t level = 0; level <= COARSEST; level++)
        assert_float_equal(area_of(level_faces(scene, 0, level)), 4, 0.01f);
    test_scene_free(scene);
}

/* ---- Artists' levels ---- */

static uint32_t add_level(test_scene *scene, uint32_t parent, uint32_t mesh, uint32_t level,
                          const sp_transform *local)
{
    const char *name = sp_arena_format(&scene->build.arena, "Rock_LOD%u", level);
    uint32_t node = test_add_node(scene, name, parent, mesh, local);
    scene->source.nodes.items[node].rules =
        (sp_node_rules){.has_lod_level = true, .lod_level = level};
    return node;
}

static void artists_levels_are_used_as_given_lit_and_shared(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    scene->settings.light.enabled = true;
    scene->settings.light.texels_per_metre = 32;
    uint32_t fine = test_add_ball(scene, sp_v3_splat(0), 1, 8, 0);
    uint32_t coarse = test_add_ball(scene, sp_v3(7, 0, 0), 1, 3, test_add_material(scene, "Far"));
    const sp_transform mirror = {{{-1, 0, 0, 7}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    for (int i = 0; i < 2; i++) {
        sp_transform place = sp_transform_identity();
        place.m[2][3] = 5.1f * (float)i;
        uint32_t rock = test_add_node(scene, "Rock", SP_NONE, SP_NONE, &place);
        add_level(scene, rock, fine, 0, NULL);
        add_level(scene, rock, coarse, 2, &mirror);
    }
    const sp_pack *pack = test_compile_levels(scene);
    assert_int_equal(SP_COUNT(pack, LOD_CORNERS), 108);

    uint32_t instance = instance_of(pack, "Rock_LOD0", 1);
    test_faces faces = level_faces(scene, instance, 1);
    assert_int_equal(faces.count, 108);
    for (const test_face *face = faces.items; face < faces.items + faces.count; face++) {
        assert_float_equal(sp_v3_length(face->vertices[0].position), 1, 1e-5f);
        assert_true(sp_v3_dot(test_face_cross(face), face_center(face)) > 0);
        assert_int_equal(SP_ARRAY(pack, TRAITS)[face->traits].material, 1);
        assert_int_not_equal(face->vertices[0].light.mode, SP_DISK_LIT_BY_PROBES);
    }
    assert_light_within_charts(scene, instance, 1);
    assert_float_equal(level_record(pack, instance, 1).surface_error, 0.08f, 0.04f);
    test_scene_free(scene);
}

static void every_part_of_an_artists_level_0_gives_way_together(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    uint32_t body =
        add_level(scene, SP_NONE, test_add_ball(scene, sp_v3_splat(0), 1, 4, 0), 0, NULL);
    uint32_t knob = test_add_box(scene, (sp_box){{1, 0, 0}, {1.1f, 0.1f, 0.1f}}, 0);
    test_add_node(scene, "Knob", body, knob, NULL);
    uint32_t shell = test_add_node(scene, "Shell", body, test_add_lumpy_ball(scene, 5, 0), NULL);
    scene->source.nodes.items[shell].parts[0].flags = SP_DISK_TRAIT_COLLIDE;
    add_level(scene, SP_NONE, test_add_ball(scene, sp_v3_splat(0), 1, 2, 0), 1, NULL);
    const sp_pack *pack = test_compile_levels(scene);
    sp_lod_level host = level_record(pack, instance_of(pack, "Rock_LOD0", 0), 1);
    sp_lod_level guest = level_record(pack, instance_of(pack, "Knob", 0), 1);
    assert_int_equal(host.triangle_count, 48);
    assert_int_equal(guest.triangle_count, 0);
    assert_float_equal(guest.visible_error, host.visible_error, 1e-5f);
    test_scene_free(scene);
}

static void surface_distances_agree_with_exhaustive_search(void **state)
{
    (void)state;
    uint64_t random = 3;
    sp_box box = {{0, 0, 0}, {4, 4, 4}};
    test_face faces[300];
    sp_proximity_triangle triangles[300];
    for (size_t i = 0; i < 300; i++) {
        sp_vec3 center = test_random_point(&random, box);
        for (int k = 0; k < 3; k++)
            faces[i].vertices[k].position = triangles[i].corners[k] =
                sp_v3_add_scaled(center, test_random_direction(&random), 0.3f);
    }
    sp_arena arena = {0};
    for (uint32_t count = 1; count <= 300; count += 23) {
        sp_proximity surface = sp_proximity_new(triangles, count, &arena);
        for (int i = 0; i < 100; i++) {
            sp_vec3 point = test_random_point(&random, box);
            float least = (float)(i % 3) * 0.2f;
            float distance = distance_to((test_faces){faces, count, 0}, point);
            assert_float_equal(sp_proximity_max_distance(&surface, point, least),
                               sp_max(distance, least), 1e-5f);
        }
    }
    sp_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flat_shaded_ball_reduces_closed_and_facing_out),
        cmocka_unit_test(the_stated_error_is_what_exhaustive_search_finds),
        cmocka_unit_test(any_mix_of_chunks_levels_and_progressive_meshes_is_closed),
        cmocka_unit_test(a_plane_loses_its_triangles_but_not_its_outline),
        cmocka_unit_test(a_box_stays_a_box_without_a_warning),
        cmocka_unit_test(a_thin_pole_keeps_its_height),
        cmocka_unit_test(static_meshes_share_a_ratio_by_error_and_movable_ones_meet_it),
        cmocka_unit_test(fixed_triangles_stay_and_undrawn_ones_are_left_out),
        cmocka_unit_test(a_missed_ratio_names_the_mesh_and_is_a_warning_unless_it_is_the_default),
        cmocka_unit_test(tangled_triangles_give_a_sound_pack_at_any_thread_count),
        cmocka_unit_test(texture_islands_stay_apart_and_in_place),
        cmocka_unit_test(paint_on_a_flat_floor_counts_as_error),
        cmocka_unit_test(a_lightmapped_ball_reduces_and_keeps_to_its_charts),
        cmocka_unit_test(foliage_thins_out_and_keeps_its_area),
        cmocka_unit_test(artists_levels_are_used_as_given_lit_and_shared),
        cmocka_unit_test(every_part_of_an_artists_level_0_gives_way_together),
        cmocka_unit_test(surface_distances_agree_with_exhaustive_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
