/* What the top of scenepack.h promises of every call: how memory and options are judged. */
#include "scenepack/character.h"
#include "scenepack/spatial.h"
#include "scenepack/state.h"
#include "scenepack/terrain.h"
#include "scenepack/vis.h"
#include "tests/support/scene.h"
#include "tools/lodgen/lod.h"

/* A call that works in the caller's memory, and how much it asks for. */
typedef struct memory_user {
    sp_status (*call)(const sp_pack *pack, void *memory, size_t size);
    size_t size;
} memory_user;

static int make_scene(void **state)
{
    test_scene *scene = *state = test_scene_new();
    scene->settings.lod.progressive = true;
    test_add_node(scene, "Ball", SP_NONE, test_add_ball(scene, sp_v3(0, 0, 0), 1, 4, 0), NULL);
    test_scene_compile(scene);
    assert_int_equal(sp_lod_stage(&scene->build, &scene->settings.lod, &scene->model), SP_DONE);
    test_scene_pack(scene);
    return 0;
}

/* Sees nothing, so that an empty draw list is enough. */
static sp_view view_of_nothing(void)
{
    return sp_view_perspective(sp_v3(0, 0, 5), sp_v3(0, 0, 9), sp_v3(0, 1, 0), 60, 64, 64);
}

static sp_status make_state(const sp_pack *pack, void *memory, size_t size)
{
    sp_state *state;
    return sp_state_init(pack, memory, size, &state);
}

static sp_status make_history(const sp_pack *pack, void *memory, size_t size)
{
    sp_lod_history *history;
    return sp_lod_history_init(pack, memory, size, &history);
}

static sp_status make_progressive(const sp_pack *pack, void *memory, size_t size)
{
    sp_progressive *mesh;
    return sp_progressive_init(pack, 0, memory, size, &mesh);
}

static sp_status make_sight(const sp_pack *pack, void *memory, size_t size)
{
    sp_sight *sight;
    return sp_sight_from_point(pack, NULL, sp_v3(0, 0, 5), SP_CULL_PVS, memory, size, &sight);
}

static sp_status look(const sp_pack *pack, void *memory, size_t size)
{
    bool seen;
    return sp_can_see(pack, NULL, sp_v3(0, 0, 5), (sp_box){0}, memory, size, &seen);
}

static sp_status cull(const sp_pack *pack, void *memory, size_t size)
{
    sp_view view = view_of_nothing();
    return sp_cull(pack, NULL, &view, NULL, memory, size, &(sp_draw_list){0});
}

static sp_status pair_boxes(const sp_pack *pack, void *memory, size_t size)
{
    (void)pack;
    uint32_t count;
    return sp_broad_phase(&(sp_box){0}, 1, memory, size, NULL, 0, &count);
}

static void missing_short_or_misaligned_memory_is_a_bad_argument(void **state)
{
    test_scene *scene = *state;
    const sp_pack *pack = &scene->pack;
    const memory_user users[] = {
        {make_state, sp_state_size(pack)},
        {make_history, sp_lod_history_size(pack)},
        {make_progressive, sp_progressive_size(pack, 0)},
        {make_sight, sp_sight_size(pack)},
        {look, sp_sight_size(pack)},
        {cull, sp_cull_scratch_size(pack)},
        {pair_boxes, sp_broad_phase_scratch_size(1)},
    };
    for (size_t i = 0; i < SP_LENGTH(users); i++) {
        size_t size = users[i].size;
        char *memory = sp_arena_alloc(&scene->build.arena, size + 8, 1);
        assert_int_equal(users[i].call(pack, memory + 8, size), SP_OK);
        assert_int_equal(users[i].call(pack, memory, size - 1), SP_ERR_ARGUMENT);
        assert_int_equal(users[i].call(pack, memory + 4, size), SP_ERR_ARGUMENT);
        assert_int_equal(users[i].call(pack, NULL, size), SP_ERR_ARGUMENT);
    }
}

/* Gives every call that takes options a struct whose `size` is off by `change`. */
static void assert_options_give(test_scene *scene, int change, sp_status wanted)
{
    const sp_pack *pack = &scene->pack;
    sp_query_options query = sp_query_defaults();
    sp_character_options body = sp_character_defaults();
    sp_cull_options culling = sp_cull_defaults();
    sp_lod_view lod = sp_lod_view_defaults();
    uint32_t *sizes[] = {&query.size, &body.size, &culling.size, &lod.size};
    for (size_t i = 0; i < SP_LENGTH(sizes); i++)
        *sizes[i] += (uint32_t)change;
    sp_cull_options with_lod = sp_cull_defaults();
    with_lod.lod = &lod;

    sp_ray ray = sp_ray_between(sp_v3(0, 0, 5), sp_v3(0, 0, 0));
    assert_int_equal(sp_raycast(pack, &ray, &query, &(sp_hit){0}), wanted);
    sp_character walker = {.position = {0, 5, 0}};
    assert_int_equal(sp_character_move(pack, &walker, sp_v3(0, 0, 0), 0.1f, &body), wanted);
    assert_int_equal(sp_lod_select(pack, &lod, 0, 0, NULL, &(sp_lod_choice){0}), wanted);

    sp_view view = view_of_nothing();
    size_t size = sp_cull_scratch_size(pack);
    void *scratch = sp_arena_alloc(&scene->build.arena, size, 1);
    sp_draw_list list = {0};
    assert_int_equal(sp_cull(pack, NULL, &view, &culling, scratch, size, &list), wanted);
    assert_int_equal(sp_cull(pack, NULL, &view, &with_lod, scratch, size, &list), wanted);
    uint32_t count;
    assert_int_equal(sp_terrain_select(pack, &view, &culling, NULL, 0, &count), wanted);
}

static void options_that_are_too_short_are_refused(void **state)
{
    assert_options_give(*state, -4, SP_ERR_ARGUMENT);
}

static void options_from_a_newer_header_are_accepted(void **state)
{
    assert_options_give(*state, 64, SP_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_short_or_misaligned_memory_is_a_bad_argument),
        cmocka_unit_test(options_that_are_too_short_are_refused),
        cmocka_unit_test(options_from_a_newer_header_are_accepted),
    };
    return cmocka_run_group_tests(tests, make_scene, test_scene_tear_down);
}
