/* Parents: levels across the chunks of a mesh, and how culling mixes them with the chunks' own. */
#include "runtime/core/lod/lod.h"
#include "runtime/core/pack/verify.h"
#include "scenepack/cull.h"
#include "tests/support/levels.h"

#define CELLS 64u
#define SLICES 11u /* nodes that are a chunk each, and more than one parent takes */
#define LENGTH 12.0f
#define CAPACITY 4096u

/* A closed, lumpy cigar along x. */
static int make_cigar(void **state)
{
    test_scene *scene = *state = test_scene_new();
    scene->settings.lod.ratios.items[2] = 0.2;
    uint32_t index = test_add_lumpy_ball(scene, CELLS, 0);
    const sp_source_mesh *ball = &scene->source.meshes.items[index];
    uint32_t count = ball->triangle_count;
    sp_vec3 *corners = SP_NEW(&scene->build.arena, sp_vec3, 3 * (size_t)count);
    for (size_t i = 0; i < 3 * (size_t)count; i++) {
        corners[i] = sp_v3_load(ball->positions + 3 * (size_t)ball->indices[i]);
        corners[i].x *= LENGTH;
    }
    for (uint32_t slice = 0; slice < SLICES; slice++) {
        uint32_t first = slice * count / SLICES;
        uint32_t end = (slice + 1) * count / SLICES;
        test_add_node(scene, "Slice", SP_NONE,
                      test_add_mesh(scene, corners + 3 * (size_t)first, end - first, 0), NULL);
    }
    assert_int_equal(SP_COUNT(test_compile_levels(scene), CHUNKS), SLICES);
    return 0;
}

static int free_cigar(void **state)
{
    test_scene_free(*state);
    return 0;
}

static sp_draw_list cull(test_scene *scene, const sp_view *view, const sp_lod_view *lod,
                         uint32_t methods)
{
    sp_arena *arena = &scene->build.arena;
    sp_draw_list list = {.batches = SP_NEW(arena, sp_batch, 64),
                         .ranges = SP_NEW(arena, sp_draw_range, CAPACITY),
                         .instances = SP_NEW(arena, sp_draw_instance, 64),
                         .batch_capacity = 64,
                         .range_capacity = CAPACITY,
                         .instance_capacity = 64};
    sp_cull_options options = sp_cull_defaults();
    options.lod = lod;
    options.methods = methods;
    size_t size = sp_cull_scratch_size(&scene->pack);
    void *scratch = sp_arena_alloc(arena, size, 1);
    assert_int_equal(sp_cull(&scene->pack, NULL, view, &options, scratch, size, &list), SP_OK);
    return list;
}

static sp_view view_from(sp_vec3 eye, sp_vec3 target, float fov)
{
    return sp_view_perspective(eye, target, sp_v3(0, 1, 0.1f), fov, 200, 200);
}

/* What a pixel with this dither value is drawn from. */
static test_faces faces_at(test_scene *scene, const sp_draw_list *list, float dither)
{
    test_faces faces = {0};
    for (const sp_batch *batch = list->batches; batch < list->batches + list->batch_count;
         batch++) {
        float fade = list->instances[batch->first_instance].fade;
        if (fade > 0 ? dither >= fade : dither < -fade)
            continue;
        sp_geometry geometry;
        assert_int_equal(sp_geometry_get(&scene->pack, batch->geometry, &geometry), SP_OK);
        for (uint32_t i = 0; i < batch->range_count; i++) {
            sp_draw_range range = list->ranges[batch->first_range + i];
            test_face *added = SP_EXTEND(&scene->build.arena, faces, range.triangle_count);
            const uint32_t *indices = geometry.indices + 3 * (size_t)range.first_triangle;
            for (uint32_t k = 0; k < 3 * range.triangle_count; k++)
                added[k / 3].vertices[k % 3].position =
                    sp_v3_load(geometry.positions + 3 * (size_t)indices[k]);
        }
    }
    return faces;
}

/* Closed, and there just once. The surface winds once round a point inside it, so its volume is
 * that of level 0 within the levels' error. */
static void assert_whole(test_scene *scene, test_faces faces)
{
    assert_true(test_faces_are_closed(scene, faces));
    float volume = 0;
    for (const test_face *face = faces.items; face < faces.items + faces.count; face++)
        volume += sp_v3_dot(test_face_cross(face), face->vertices[0].position) / 6;
    float expected = 4.19f * LENGTH;
    assert_true(volume > 0.6f * expected && volume < 1.1f * expected);
}

static void from_afar_it_is_one_draw_of_a_few_hundred_triangles(void **state)
{
    test_scene *scene = *state;
    sp_view view = view_from(sp_v3(0, 0, 2000), sp_v3_splat(0), 60);
    sp_lod_view lod = sp_view_lod(&view);
    sp_draw_list list = cull(scene, &view, &lod, SP_CULL_ALL);
    assert_int_equal(list.range_count, 1);
    assert_in_range(list.counts.drawn, 90, 330);
    assert_int_equal(list.counts.kept, 12 * CELLS * CELLS);
    assert_whole(scene, faces_at(scene, &list, 0));
}

static void a_parent_is_drawn_whichever_of_its_chunks_is_seen(void **state)
{
    test_scene *scene = *state;
    for (int end = -1; end <= 1; end += 2) {
        sp_vec3 tip = sp_v3((float)end * 0.9f * LENGTH, 0, 0);
        sp_view view = view_from(sp_v3(tip.x, 0, 3), tip, 10);
        sp_lod_view lod = sp_view_lod(&view);
        lod.pixel_error = 1e6f;
        sp_draw_list list = cull(scene, &view, &lod, SP_CULL_FRUSTUM);
        assert_true(list.counts.frustum > list.counts.kept);
        assert_whole(scene, faces_at(scene, &list, 0));
    }
}

/* Every other frame sees only one end, so that the chunks' histories differ. */
static void every_pixel_of_every_cross_fade_sees_one_closed_surface(void **state)
{
    test_scene *scene = *state;
    size_t size = sp_lod_history_size(&scene->pack);
    sp_lod_history *history;
    assert_int_equal(sp_lod_history_init(&scene->pack, sp_arena_alloc(&scene->build.arena, size, 1),
                                         size, &history),
                     SP_OK);
    uint64_t random = 3;
    uint32_t mixed_count = 0; /* of frames that have both a parent's level and a chunk's */
    for (int frame = 0; frame < 36; frame++) {
        sp_vec3 eye = sp_v3(LENGTH + 0.2f * powf(100, test_random_between(&random, 0, 1)), 0, 1);
        sp_view view = view_from(eye, sp_v3_splat(0), 60);
        sp_lod_view lod = sp_view_lod(&view);
        lod.history = history;
        sp_lod_history_advance(history, 0.08f);
        if (frame % 2) {
            sp_view narrow =
                view_from(sp_v3(-0.9f * LENGTH, 0, 3), sp_v3(-0.9f * LENGTH, 0, 0), 10);
            cull(scene, &narrow, &lod, SP_CULL_FRUSTUM);
            continue;
        }
        sp_arena_mark mark = sp_arena_save(&scene->build.arena);
        sp_draw_list list = cull(scene, &view, &lod, 0);
        assert_whole(scene, faces_at(scene, &list, 0.01f));
        assert_whole(scene, faces_at(scene, &list, 0.99f));
        uint32_t kinds = 0;
        for (uint32_t i = 0; i < list.batch_count; i++)
            kinds |= list.batches[i].level > 3 ? 1u : 2u;
        mixed_count += kinds == 3;
        sp_arena_rewind(&scene->build.arena, mark);
    }
    assert_true(mixed_count > 0);
}

static void a_parent_fits_any_level_of_the_chunks_around_it(void **state)
{
    test_scene *scene = *state;
    const sp_pack *pack = &scene->pack;
    uint32_t parent = sp_lod_parent(pack, 0);
    assert_int_not_equal(sp_lod_parent(pack, parent), SP_NONE);
    for (uint32_t level = 0; level <= 3; level += 3) {
        test_faces faces = {0};
        test_add_chunk_faces(scene, 0, parent, (sp_detail){.level = SP_DISK_MAX_LEVELS}, &faces);
        for (uint32_t chunk = 0; chunk < SLICES; chunk++)
            if (sp_lod_parent(pack, chunk) != parent)
                test_add_chunk_faces(scene, 0, chunk, (sp_detail){.level = level}, &faces);
        assert_whole(scene, faces);
    }
}

static void a_program_that_knows_only_chunks_gets_the_levels_that_it_asked_for(void **state)
{
    test_scene *scene = *state;
    assert_int_equal(sp_lod_level_count(&scene->pack, 0, 0), 4);
    sp_view view = view_from(sp_v3(0, 0, 2000), sp_v3_splat(0), 60);
    sp_lod_view lod = sp_view_lod(&view);
    lod.forced_level = 30;
    assert_in_range(cull(scene, &view, &lod, 0).counts.drawn, 2 * CELLS * CELLS,
                    12 * CELLS * CELLS / 5);
}

static void a_link_that_leads_back_or_out_is_refused_and_not_followed(void **state)
{
    test_scene *scene = *state;
    uint32_t last = SP_COUNT(&scene->pack, LOD_PARENTS) - 1;
    uint32_t *root = (uint32_t *)SP_ARRAY(&scene->pack, LOD_PARENTS) + last;
    const uint32_t links[] = {0, last, last + 1, 1u << 30};
    for (size_t i = 0; i < SP_LENGTH(links); i++) {
        *root = links[i];
        sp_fault fault;
        assert_false(sp_verify_lod(&scene->pack, &fault));
        sp_view view = view_from(sp_v3(0, 0, 2000), sp_v3_splat(0), 60);
        sp_lod_view lod = sp_view_lod(&view);
        assert_int_equal(cull(scene, &view, &lod, 0).range_count, 1);
    }
    *root = SP_NONE;
}

/* Two chunks of stones, any of which would vanish at about a pixel. */
static void paving_gets_no_level_that_has_lost_its_stones(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    scene->settings.lod.ratios.count = 1;
    for (int row = 0; row < 27; row++) {
        for (int column = 0; column < 27; column++) {
            sp_vec3 low = sp_v3((float)row, 0, (float)column);
            test_add_block(scene, "Stone", (sp_box){low, sp_v3_add(low, sp_v3(0.9f, 0.2f, 0.9f))});
        }
    }
    assert_int_equal(SP_COUNT(test_compile_levels(scene), CHUNKS), 2);
    sp_view view = view_from(sp_v3(0, 9000, 0), sp_v3_splat(0), 60);
    sp_lod_view lod = sp_view_lod(&view);
    assert_true(cull(scene, &view, &lod, 0).counts.drawn >= 27 * 27);
    test_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(from_afar_it_is_one_draw_of_a_few_hundred_triangles),
        cmocka_unit_test(a_parent_is_drawn_whichever_of_its_chunks_is_seen),
        cmocka_unit_test(every_pixel_of_every_cross_fade_sees_one_closed_surface),
        cmocka_unit_test(a_parent_fits_any_level_of_the_chunks_around_it),
        cmocka_unit_test(a_program_that_knows_only_chunks_gets_the_levels_that_it_asked_for),
        cmocka_unit_test(paving_gets_no_level_that_has_lost_its_stones),
        cmocka_unit_test(a_link_that_leads_back_or_out_is_refused_and_not_followed),
    };
    return cmocka_run_group_tests(tests, make_cigar, free_cigar);
}
