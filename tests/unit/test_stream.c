/* Streaming a tiled world: what is needed, what is drawn meanwhile, and the budget. */
#include "scenepack/material.h"
#include "scenepack/tiles.h"
#include "tests/support/scene.h"
#include "tools/scenec/import/import.h"
#include "tools/scenec/pipeline/compile.h"
#include "tools/scenec/pipeline/tiles/tiling.h"

enum { MAX_ENTRIES = 64 };

typedef struct fixture {
    sp_compilation compilation;
    sp_pack index;
    uint32_t count;
    sp_pack packs[MAX_ENTRIES];
    bool attached[MAX_ENTRIES];
    sp_world *world;
    sp_stream *stream;
} fixture;

static int compile_world(void **state)
{
    static fixture self;
    sp_compiler compiler = {0};
    sp_request request = {.input = "tests/golden/scenes/streets.json"};
    sp_result result = sp_compile(&compiler, &request, &self.compilation);
    sp_compiler_close(&compiler);
    sp_model_view(&self.compilation.model, &self.index);
    self.count = sp_tile_count(&self.index);
    *state = &self;
    return result != SP_DONE || self.count > MAX_ENTRIES;
}

static int free_world(void **state)
{
    sp_compilation_free(&((fixture *)*state)->compilation);
    return 0;
}

static fixture *begin(void **state)
{
    fixture *self = *state;
    sp_arena *arena = &self->compilation.build.arena;
    size_t size = sp_world_size(self->count);
    assert_int_equal(sp_world_init(self->count, sp_arena_alloc(arena, size, 1), size, &self->world),
                     SP_OK);
    size = sp_stream_size(&self->index);
    assert_int_equal(sp_stream_init(&self->index, self->world, sp_arena_alloc(arena, size, 1), size,
                                    &self->stream),
                     SP_OK);
    memset(self->attached, 0, sizeof self->attached);
    return self;
}

static sp_pack open_file(const fixture *self, uint32_t number)
{
    sp_pack pack;
    sp_bytes file = self->compilation.tiling->entries.items[number].file;
    assert_int_equal(sp_pack_open(&pack, file.data, file.size), SP_OK);
    return pack;
}

static void attach(fixture *self, uint32_t number)
{
    self->packs[number] = open_file(self, number);
    assert_int_equal(sp_stream_attach(self->stream, number, &self->packs[number]), SP_OK);
    self->attached[number] = true;
}

/* Returns how many entries came or went. */
static uint32_t run_frame(fixture *self, const sp_stream_options *options, uint32_t max_loads)
{
    uint32_t changes = 0;
    uint32_t number;
    assert_int_equal(sp_stream_update(self->stream, options), SP_OK);
    for (; sp_stream_next_unload(self->stream, &number); changes++)
        self->attached[number] = false;
    for (; max_loads > 0 && sp_stream_next_load(self->stream, &number); max_loads--, changes++)
        attach(self, number);
    return changes;
}

static sp_stream_options options_for(sp_lod_view *eye)
{
    *eye = sp_lod_view_defaults();
    eye->pixel_scale = 200;
    sp_stream_options options = sp_stream_defaults();
    options.eyes = eye;
    options.eye_count = 1;
    return options;
}

static uint32_t traits_of(const fixture *self, uint32_t number)
{
    sp_placement placement;
    bool is_placed =
        sp_world_get(self->world, sp_stream_placement(self->stream, number), &placement) == SP_OK;
    return is_placed && placement.pack ? placement.traits : 0;
}

static void assert_each_tile_is_drawn_once(const fixture *self)
{
    const sp_disk_tile *tiles = SP_ARRAY(&self->index, TILES);
    for (uint32_t i = 0; i < self->count; i++) {
        uint32_t times = 0;
        for (uint32_t above = 0; above <= i; above++)
            times += tiles[above].end > i && (traits_of(self, above) & SP_TRAIT_DRAW);
        if (tiles[i].kind == SP_TILE_WHOLE)
            assert_int_equal(times, 1);
        assert_int_equal((traits_of(self, i) & SP_TRAIT_COLLIDE) != 0,
                         tiles[i].kind == SP_TILE_WHOLE && self->attached[i]);
    }
}

static void a_wandering_eye_with_slow_loads_sees_everything_once_within_the_budget(void **state)
{
    fixture *self = begin(state);
    sp_lod_view eye;
    sp_stream_options options = options_for(&eye);
    uint64_t total = 0;
    for (uint32_t i = 0; i < self->count; i++)
        total += SP_ARRAY(&self->index, TILES)[i].size;
    run_frame(self, &options, 2); /* the library and the root */
    uint64_t random = 1;
    uint32_t frames_over_budget = 0;
    uint32_t frames_with_both = 0;
    for (int frame = 0; frame < 2000; frame++) {
        if (frame % 20 == 0) {
            eye.eye = test_random_point(&random, (sp_box){{-20, 0, -20}, {20, 5, 20}});
            options.budget = (uint64_t)(test_random_between(&random, 0.7f, 1) * (float)total);
        }
        run_frame(self, &options, test_random(&random) % 2);
        sp_stream_info info = sp_stream_get_info(self->stream);
        assert_each_tile_is_drawn_once(self);
        assert_true(info.attached_size <= options.budget);
        frames_over_budget += info.over_budget;
        frames_with_both += info.drawn_tile_count > 0 && info.drawn_stand_in_count > 0;
    }
    assert_true(frames_over_budget > 50 && frames_with_both > 50);
}

static void an_eye_gets_the_textures_before_a_body_gets_its_tile(void **state)
{
    fixture *self = begin(state);
    sp_lod_view eye;
    sp_stream_options options = options_for(&eye);
    options.bodies = &(sp_box){{0, -1, 0}, {1, 2, 1}};
    options.body_count = 1;
    uint32_t number;
    assert_int_equal(sp_stream_update(self->stream, &options), SP_OK);
    assert_true(sp_stream_next_load(self->stream, &number));
    assert_int_equal(SP_ARRAY(&self->index, TILES)[number].kind, SP_TILE_LIBRARY);
    assert_true(sp_stream_next_load(self->stream, &number));
    assert_int_equal(SP_ARRAY(&self->index, TILES)[number].kind, SP_TILE_WHOLE);
}

static void an_eye_that_trembles_at_a_threshold_loads_nothing_twice(void **state)
{
    for (int with_hysteresis = 0; with_hysteresis < 2; with_hysteresis++) {
        fixture *self = begin(state);
        sp_lod_view eye;
        sp_stream_options options = options_for(&eye);
        options.hysteresis *= (float)with_hysteresis;
        eye.eye.y = 1000;
        run_frame(self, &options, MAX_ENTRIES);
        while (run_frame(self, &options, MAX_ENTRIES) == 0)
            eye.eye.y *= 0.98f;
        uint32_t changes = 0;
        for (int i = 0; i < 10; i++) {
            eye.eye.y *= i % 2 ? 1 / 1.1f : 1.1f;
            changes += run_frame(self, &options, MAX_ENTRIES);
        }
        assert_int_equal(changes == 0, with_hysteresis);
    }
}

static void a_query_names_its_missing_tile_and_a_body_needs_only_that(void **state)
{
    fixture *self = begin(state);
    sp_ray ray = {{10, 5, 6}, {0, -1, 0}, INFINITY, 0};
    sp_hit hit;
    assert_int_equal(sp_world_raycast(self->world, &ray, NULL, &hit), SP_ERR_NOT_LOADED);
    uint32_t missing = sp_stream_find(self->stream, hit.placement);

    sp_stream_options options = sp_stream_defaults();
    options.bodies = &(sp_box){{9.5f, -1, 5.5f}, {10.5f, 5, 6.5f}};
    options.body_count = 1;
    options.budget = 0;
    assert_int_equal(run_frame(self, &options, MAX_ENTRIES), 1);
    assert_true(self->attached[missing]);
    assert_int_equal(sp_world_raycast(self->world, &ray, NULL, &hit), SP_OK);
    assert_int_equal(hit.instance, SP_TERRAIN);

    options.body_count = 0;
    assert_int_equal(run_frame(self, &options, MAX_ENTRIES), 1);
    assert_int_equal(sp_world_raycast(self->world, &ray, NULL, &hit), SP_ERR_NOT_LOADED);
}

static void a_stand_in_is_met_by_no_query(void **state)
{
    fixture *self = begin(state);
    sp_lod_view eye;
    sp_stream_options options = options_for(&eye);
    eye.eye.y = 1000;
    options.bodies = &(sp_box){{9.5f, -1, 5.5f}, {10.5f, 5, 6.5f}};
    options.body_count = 1;
    run_frame(self, &options, MAX_ENTRIES);
    run_frame(self, &options, MAX_ENTRIES);
    assert_int_equal(sp_stream_get_info(self->stream).drawn_stand_in_count, 1);
    sp_query_options anything = sp_query_defaults();
    anything.traits = 0;
    sp_hit hit;
    assert_int_equal(
        sp_world_raycast(self->world, &(sp_ray){{10, 5, 6}, {0, -1, 0}, 9, 0}, &anything, &hit),
        SP_OK);
    assert_int_equal(hit.instance, SP_TERRAIN);
}

static void a_tile_finds_its_textures_while_the_library_is_attached(void **state)
{
    fixture *self = begin(state);
    uint32_t last = self->count - 1;
    sp_texture texture;
    attach(self, last);
    assert_int_equal(sp_texture_get(&self->packs[last], 0, &texture), SP_OK);
    assert_int_equal(texture.format, SP_TEXTURE_REFERENCE);
    attach(self, 0);
    assert_int_equal(sp_texture_get(&self->packs[last], 0, &texture), SP_OK);
    assert_true(texture.mip_count > 0);
    assert_string_equal(texture.name, "tiles.png");
}

static void a_wrong_pack_or_a_full_world_is_refused(void **state)
{
    fixture *self = begin(state);
    sp_pack other = open_file(self, self->count - 2);
    assert_int_equal(sp_stream_attach(self->stream, self->count - 1, &other), SP_ERR_ARGUMENT);
    assert_int_equal(sp_stream_attach(self->stream, self->count, &other), SP_ERR_ARGUMENT);

    uint32_t placed = sp_world_get_info(self->world).placement_count;
    size_t size = sp_stream_size(&self->index);
    sp_stream *second;
    void *memory = sp_arena_alloc(&self->compilation.build.arena, size, 1);
    assert_int_equal(sp_stream_init(&self->index, self->world, memory, size, &second),
                     SP_ERR_WORLD_FULL);
    assert_int_equal(sp_world_get_info(self->world).placement_count, placed);
    assert_int_equal(sp_stream_init(&other, self->world, memory, size, &second), SP_ERR_MISSING);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], SP_WORKER_FLAG) == 0)
        sp_import_serve();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wandering_eye_with_slow_loads_sees_everything_once_within_the_budget),
        cmocka_unit_test(an_eye_gets_the_textures_before_a_body_gets_its_tile),
        cmocka_unit_test(an_eye_that_trembles_at_a_threshold_loads_nothing_twice),
        cmocka_unit_test(a_query_names_its_missing_tile_and_a_body_needs_only_that),
        cmocka_unit_test(a_stand_in_is_met_by_no_query),
        cmocka_unit_test(a_tile_finds_its_textures_while_the_library_is_attached),
        cmocka_unit_test(a_wrong_pack_or_a_full_world_is_refused),
    };
    return cmocka_run_group_tests(tests, compile_world, free_world);
}
