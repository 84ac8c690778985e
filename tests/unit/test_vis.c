/* Cells, portals and the PVS, against rays. */
#include "runtime/core/vis/cells.h"
#include "runtime/core/vis/vis.h"
#include "scenepack/state.h"
#include "tests/support/scene.h"
#include "tools/pvsgen/check.h"
#include "tools/pvsgen/viewpoints.h"
#include "tools/pvsgen/vis.h"

#define ROOMS 4 /* along each side of the maze, 6 m each */

static const uint32_t both_methods[] = {SP_CULL_PVS, SP_CULL_PORTALS};

static uint32_t add_block(test_scene *scene, const char *name, uint32_t parent, sp_box box)
{
    return test_add_node(scene, name, parent, test_add_box(scene, box, 0), NULL);
}

static const sp_pack *bake(test_scene *scene)
{
    test_scene_compile(scene);
    assert_int_equal(sp_vis_stage(&scene->build, &scene->settings.vis, NULL, &scene->model),
                     SP_DONE);
    return test_scene_pack(scene);
}

static void *sight_memory(test_scene *scene)
{
    size_t size = sp_sight_size(&scene->pack);
    return memset(sp_arena_alloc(&scene->build.arena, size, 1), 0xA5, size);
}

static sp_sight *look(test_scene *scene, const sp_state *state, sp_vec3 eye, uint32_t methods,
                      void *memory)
{
    sp_sight *sight;
    assert_int_equal(sp_sight_from_point(&scene->pack, state, eye, methods, memory,
                                         sp_sight_size(&scene->pack), &sight),
                     SP_OK);
    return sight;
}

static bool can_see(test_scene *scene, const sp_state *state, sp_vec3 eye, sp_vec3 point,
                    void *memory)
{
    bool seen = false;
    assert_int_equal(sp_can_see(&scene->pack, state, eye, (sp_box){point, point}, memory,
                                sp_sight_size(&scene->pack), &seen),
                     SP_OK);
    return seen;
}

/* ---- A maze, turned so that nothing lines up with the lattice ---- */

static void add_wall(test_scene *scene, uint32_t root, sp_box box, bool along_x)
{
    if (along_x)
        box = (sp_box){{box.low.z, box.low.y, box.low.x}, {box.high.z, box.high.y, box.high.x}};
    add_block(scene, "Wall", root, box);
}

static test_scene *new_maze(void)
{
    test_scene *scene = test_scene_new();
    sp_transform turn = sp_transform_make(sp_v3_splat(0), sp_v3(0, 1, 0), 17, 1);
    uint32_t root = test_add_node(scene, "Maze", SP_NONE, SP_NONE, &turn);
    uint32_t ball = test_add_ball(scene, sp_v3_splat(0), 0.4f, 3, 0);
    uint64_t random = 7;
    for (int i = 0; i < ROOMS * ROOMS; i++) {
        int row = i / ROOMS;
        sp_vec3 low = sp_v3(6 * (float)(i % ROOMS), 0, 6 * (float)row);
        add_block(scene, "Floor", root, (sp_box){{low.x, -1, low.z}, {low.x + 6, 0, low.z + 6}});
        add_block(scene, "Roof", root, (sp_box){{low.x, 3, low.z}, {low.x + 6, 4, low.z + 6}});
        sp_vec3 place = sp_v3_add(low, test_random_point(&random, (sp_box){{1, 1, 1}, {5, 2, 5}}));
        sp_transform local = sp_transform_make(place, sp_v3(0, 1, 0), 0, i % 2 ? 1 : -1);
        test_add_node(scene, "Ball", root, ball, &local);
    }
    for (int i = 0; i < 2 * ROOMS * (ROOMS + 1); i++) {
        int line = i / 2 / ROOMS;
        float x = 6 * (float)line;
        float z = 6 * (float)(i / 2 % ROOMS);
        bool has_doorway = line > 0 && line < ROOMS && test_random(&random) % 2;
        float gap = z + test_random_between(&random, 1, 4);
        add_wall(scene, root, (sp_box){{x - 0.15f, -0.5f, z}, {x + 0.15f, 3.5f, gap}}, i % 2);
        add_wall(
            scene, root,
            (sp_box){{x - 0.15f, -0.5f, has_doorway ? gap + 1 : gap}, {x + 0.15f, 3.5f, z + 6}},
            i % 2);
    }
    scene->settings.vis.smallest_hole = 0.25;
    return scene;
}

static int bake_maze(void **state)
{
    test_scene *scene = *state = new_maze();
    bake(scene);
    return 0;
}

static int free_maze(void **state)
{
    test_scene_free(*state);
    return 0;
}

static sp_box scene_bounds(const test_scene *scene)
{
    sp_pack_info info;
    assert_int_equal(sp_pack_get_info(&scene->pack, &info), SP_OK);
    return info.bounds;
}

static void assert_sees_hit(test_scene *scene, const sp_sight *sight, const sp_ray *ray)
{
    sp_query_options options = sp_blocker_query(NULL, SP_QUERY_AS_DRAWN);
    sp_hit hit;
    assert_int_equal(sp_raycast(&scene->pack, ray, &options, &hit), SP_OK);
    if (hit.triangle == SP_NONE)
        return;
    uint32_t cluster = SP_ARRAY(&scene->pack, TRIANGLES)[hit.triangle].cluster;
    assert_true(sp_sight_sees_cluster(sight, hit.instance, cluster));
    sp_vec3 midway =
        sp_v3_add_scaled(ray->origin, ray->direction, (ray->min_distance + hit.distance) / 2);
    assert_true(sp_sight_sees_box(sight, sp_box_grow((sp_box){midway, midway}, 0.125f)));
}

static void no_eye_loses_anything_in_a_room_a_wall_or_outside(void **state)
{
    test_scene *scene = *state;
    void *memory = sight_memory(scene);
    uint64_t random = 1;
    for (int i = 0; i < 600; i++) {
        sp_vec3 eye = test_random_point(&random, sp_box_grow(scene_bounds(scene), 1));
        const sp_sight *sight = look(scene, NULL, eye, both_methods[i % 2], memory);
        for (int k = 0; k < 200; k++)
            assert_sees_hit(scene, sight,
                            &(sp_ray){eye, test_random_direction(&random), INFINITY, 0});
    }
}

static void a_camera_loses_nothing_even_when_its_near_plane_cuts_a_wall(void **state)
{
    test_scene *scene = *state;
    void *memory = sight_memory(scene);
    uint64_t random = 2;
    for (int i = 0; i < 1000; i++) {
        sp_vec3 eye = test_random_point(&random, scene_bounds(scene));
        sp_vec3 target = sp_v3_add(eye, test_random_direction(&random));
        sp_view view = sp_view_perspective(eye, target, sp_v3(0, 1, 0), 60, 16, 9);
        view.left /= 2;
        view.near_distance = 0.2f;
        sp_sight *sight;
        assert_int_equal(sp_sight_from_view(&scene->pack, NULL, &view, SP_CULL_ALL, memory,
                                            sp_sight_size(&scene->pack), &sight),
                         SP_OK);
        sp_vec3 right = sp_v3_cross(view.forward, view.up);
        for (int k = 0; k < 100; k++) {
            sp_vec3 at = test_random_point(
                &random, (sp_box){{view.left, view.bottom, 0}, {view.right, view.top, 0}});
            sp_vec3 direction =
                sp_v3_add_scaled(sp_v3_add_scaled(view.forward, right, at.x), view.up, at.y);
            assert_sees_hit(scene, sight, &(sp_ray){eye, direction, INFINITY, view.near_distance});
        }
    }
}

static void a_sees_b_whenever_a_ray_gets_through_and_seldom_otherwise(void **state)
{
    test_scene *scene = *state;
    void *memory = sight_memory(scene);
    sp_transform turn = sp_transform_load(SP_ARRAY(&scene->pack, NODES)[0].world);
    const sp_box rooms = {{0.5f, 0.5f, 0.5f}, {6 * ROOMS - 0.5f, 2.5f, 6 * ROOMS - 0.5f}};
    sp_query_options options = sp_blocker_query(NULL, SP_QUERY_AS_DRAWN);
    uint64_t random = 3;
    int blocked_count = 0;
    int spare_count = 0;
    for (int i = 0; i < 20000; i++) {
        sp_vec3 a = sp_transform_point(&turn, test_random_point(&random, rooms));
        sp_vec3 b = sp_transform_point(&turn, test_random_point(&random, rooms));
        sp_ray ray = sp_ray_between(a, b);
        bool blocked = false;
        assert_int_equal(sp_raycast_any(&scene->pack, &ray, &options, &blocked), SP_OK);
        bool seen = can_see(scene, NULL, a, b, memory);
        assert_true(seen || blocked);
        blocked_count += blocked;
        spare_count += blocked && seen;
    }
    assert_true(spare_count < blocked_count / 5);
}

static void the_check_finds_no_loss_and_a_large_saving(void **state)
{
    test_scene *scene = *state;
    sp_check_report report = sp_vis_check(&scene->build, &scene->settings.vis, &scene->model, 20);
    assert_int_equal(report.eye_count, 20);
    assert_true(report.passed && !report.any_lost);
    assert_true(report.scores[SP_CHECK_PVS].kept < 0.8);
    assert_true(report.scores[SP_CHECK_PORTALS].kept < report.scores[SP_CHECK_PVS].kept);
    assert_true(report.scores[SP_CHECK_PORTALS].kept >= report.seen);
}

static void any_number_of_threads_gives_the_same_bytes(void **state)
{
    const test_scene *first = *state;
    test_scene *second = new_maze();
    second->build.thread_count = 3;
    bake(second);
    assert_int_equal(first->bytes.size, second->bytes.size);
    assert_memory_equal(first->bytes.data, second->bytes.data, first->bytes.size);
    test_scene_free(second);
}

static void portals_lie_at_the_cells_that_they_join(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;
    sp_vis_info info;
    assert_int_equal(sp_vis_get_info(pack, &info), SP_OK);
    assert_true(info.smallest_hole == 0.25f && info.spacing == 0.25f &&
                info.portal_count > info.cell_count);
    sp_cell cell;
    for (uint32_t i = SP_DISK_VIS_FIRST_CELL; i < info.cell_count; i++) {
        assert_int_equal(sp_cell_get(pack, i, &cell), SP_OK);
        for (uint32_t k = 0; k < cell.portal_count; k++) {
            sp_portal portal;
            assert_int_equal(sp_portal_get(pack, cell.first_portal + k, &portal), SP_OK);
            assert_true(sp_box_overlaps(portal.bounds, sp_box_grow(cell.bounds, 1)));
        }
    }
    assert_int_equal(sp_cell_get(pack, info.cell_count, &cell), SP_ERR_ARGUMENT);
}

static void bad_arguments_are_refused(void **state)
{
    test_scene *scene = *state;
    const sp_pack *pack = &scene->pack;
    char *memory = sight_memory(scene);
    size_t size = sp_sight_size(pack);
    sp_sight *sight;
    sp_vec3 eye = {3, 1, 3};
    assert_int_equal(sp_sight_from_point(pack, NULL, eye, SP_CULL_PVS, memory, size - 1, &sight),
                     SP_ERR_ARGUMENT);
    assert_null(sight);
    assert_int_equal(sp_sight_from_point(pack, NULL, eye, SP_CULL_PVS, memory + 1, size, &sight),
                     SP_ERR_ARGUMENT);
    eye.y = NAN;
    assert_int_equal(sp_sight_from_point(pack, NULL, eye, SP_CULL_PVS, memory, size, &sight),
                     SP_ERR_ARGUMENT);
}

static void damaged_records_neither_crash_nor_hang(void **state)
{
    test_scene *scene = *state;
    uint64_t random = 4;
    for (int trial = 0; trial < 400; trial++) {
        sp_arena arena = {0};
        sp_pack pack = scene->pack;
        static const uint32_t kinds[] = {SP_SECTION_VIS_LATTICE,
                                         SP_SECTION_VIS_TREE,
                                         SP_SECTION_VIS_LABELS,
                                         SP_SECTION_VIS_PACKED_CELLS,
                                         SP_SECTION_VIS_PACKED_PORTALS,
                                         SP_SECTION_VIS_PACKED_CONTENTS,
                                         SP_SECTION_VIS_ROWS};
        uint32_t kind = kinds[(size_t)trial % SP_LENGTH(kinds)];
        size_t size = pack.private_count[kind] * sp_section_stride(kind);
        uint8_t *bytes = sp_arena_copy(&arena, pack.private_data[kind], size, 1);
        pack.private_data[kind] = bytes;
        for (size_t i = 0; size > 0 && i <= size / 64; i++)
            bytes[test_random(&random) % size] = (uint8_t)test_random(&random);

        size = sp_sight_size(&pack);
        void *memory = sp_arena_alloc(&arena, size, 1);
        sp_vec3 eye = test_random_point(&random, scene_bounds(scene));
        sp_view view = sp_view_perspective(eye, sp_v3(9, 1, 9), sp_v3(0, 1, 0), 90, 1, 1);
        sp_sight *sight;
        assert_int_equal(sp_sight_from_view(&pack, NULL, &view, SP_CULL_ALL, memory, size, &sight),
                         SP_OK);
        sp_sight_sees_box(sight, (sp_box){{9, 0, 9}, {20, 2, 20}});
        sp_arena_free(&arena);
    }
}

static void a_tree_that_loops_or_shares_nodes_is_refused_and_ends(void **state)
{
    test_scene *scene = *state;
    enum { RUNGS = SP_DISK_VIS_MAX_DEPTH };
    for (int is_round = 0; is_round < 2; is_round++) {
        uint32_t words[8 * RUNGS];
        for (uint32_t i = 0; i < 8 * RUNGS; i++)
            words[i] = i / 8 + 1 < RUNGS ? (i / 8 + 1) * 8 : is_round ? 0 : SP_DISK_VIS_ONE_CELL;
        sp_disk_vis_lattice lattice = *SP_ARRAY(&scene->pack, VIS_LATTICE);
        lattice.grid.root = 0;
        lattice.grid.depth = RUNGS;
        sp_pack pack = scene->pack;
        pack.private_bytes = NULL; /* so that verification skips the checksums */
        pack.private_data[SP_SECTION_VIS_LATTICE] = &lattice;
        pack.private_data[SP_SECTION_VIS_TREE] = words;
        pack.private_count[SP_SECTION_VIS_TREE] = SP_LENGTH(words);
        assert_int_equal(sp_pack_verify(&pack, NULL), SP_ERR_CORRUPT);
        bool seen = false;
        assert_int_equal(sp_can_see(&pack, NULL, sp_v3(3, 1, 3),
                                    (sp_box){{0, 0, 0}, {1e4f, 1e4f, 1e4f}}, sight_memory(scene),
                                    sp_sight_size(&pack), &seen),
                         SP_OK);
    }
}

/* ---- Two rooms in a row, with something between them at x = 6 ---- */

static const sp_vec3 near_room = {2, 1.5f, 2};
static const sp_vec3 far_room = {10, 1.5f, 2};

/* The divider has a gap from z = 2 - width / 2 to 2 + width / 2. */
static test_scene *new_rooms(float width)
{
    test_scene *scene = test_scene_new();
    uint32_t shell = test_add_box(scene, (sp_box){{0, 0, 0}, {12, 3, 4}}, 0);
    uint32_t node = test_add_node(scene, "Shell", SP_NONE, shell, NULL);
    scene->source.nodes.items[node].parts[0].flags |= SP_DISK_TRAIT_TWO_SIDED;
    add_block(scene, "Left", SP_NONE, (sp_box){{6, -1, -1}, {6.3f, 4, 2 - width / 2}});
    add_block(scene, "Right", SP_NONE, (sp_box){{6, -1, 2 + width / 2}, {6.3f, 4, 5}});
    test_add_node(scene, "Prize", SP_NONE, test_add_ball(scene, sp_v3(11, 1.5f, 2), 0.5f, 6, 0),
                  NULL);
    scene->settings.vis.smallest_hole = 0.5;
    return scene;
}

static bool sees_far_room(test_scene *scene, const sp_state *state, uint32_t method)
{
    const sp_sight *sight = look(scene, state, near_room, method, sight_memory(scene));
    return sp_sight_sees_box(sight, sp_box_grow((sp_box){far_room, far_room}, 0.2f));
}

static void a_solid_wall_hides_the_next_room(void **unused)
{
    (void)unused;
    test_scene *scene = new_rooms(0);
    bake(scene);
    assert_false(sees_far_room(scene, NULL, SP_CULL_PVS));
    assert_false(sees_far_room(scene, NULL, SP_CULL_PORTALS));
    assert_true(sees_far_room(scene, NULL, 0));
    test_scene_free(scene);
}

static void gap_rays_find_a_slit_a_fifth_of_the_smallest_hole(void **unused)
{
    (void)unused;
    test_scene *scene = new_rooms(0.1f);
    bake(scene);
    assert_true(sees_far_room(scene, NULL, SP_CULL_PORTALS));
    assert_false(sp_vis_check(&scene->build, &scene->settings.vis, &scene->model, 30).any_lost);
    test_scene_free(scene);
}

static void the_check_finds_a_slit_that_a_coarse_setting_loses_and_the_default_keeps(void **unused)
{
    (void)unused;
    test_scene *scene = new_rooms(0.006f);
    bake(scene);
    sp_check_report report = sp_vis_check(&scene->build, &scene->settings.vis, &scene->model, 30);
    assert_false(report.passed);
    assert_true(report.gaps.lost_count > 0 && report.default_mends);

    scene->settings.vis.smallest_hole = SP_AUTO;
    bake(scene);
    assert_true(sp_vis_check(&scene->build, &scene->settings.vis, &scene->model, 30).passed);
    test_scene_free(scene);
}

static void a_door_shuts_portals_but_not_the_pvs(void **unused)
{
    (void)unused;
    test_scene *scene = new_rooms(1.2f);
    uint32_t door = add_block(scene, "Door", SP_NONE, (sp_box){{6.1f, -1, 1}, {6.2f, 4, 3}});
    scene->source.nodes.items[door].rules.door = true;
    const sp_state *open = sp_state_without_doors(bake(scene), &scene->build.arena);
    assert_false(sees_far_room(scene, NULL, SP_CULL_PORTALS));
    assert_false(can_see(scene, NULL, near_room, far_room, sight_memory(scene)));
    assert_true(sees_far_room(scene, NULL, SP_CULL_PVS));
    assert_true(sees_far_room(scene, open, SP_CULL_PORTALS));
    assert_true(can_see(scene, open, near_room, far_room, sight_memory(scene)));
    test_scene_free(scene);
}

static void a_slit_under_a_closed_door_stays_open(void **unused)
{
    (void)unused;
    test_scene *scene = new_rooms(1.2f);
    scene->settings.vis.smallest_hole = SP_AUTO;
    uint32_t door = add_block(scene, "Door", SP_NONE, (sp_box){{6.1f, 0.006f, 1}, {6.2f, 4, 3}});
    scene->source.nodes.items[door].rules.door = true;
    bake(scene);
    assert_true(
        can_see(scene, NULL, sp_v3(2, 0.003f, 2), sp_v3(10, 0.003f, 2), sight_memory(scene)));
    assert_false(can_see(scene, NULL, sp_v3(2, 2.5f, 2), sp_v3(10, 2.5f, 2), sight_memory(scene)));
    test_scene_free(scene);
}

static void a_door_opens_and_shuts_a_slit_behind_it(void **unused)
{
    (void)unused;
    test_scene *scene = new_rooms(0.005f);
    scene->settings.vis.smallest_hole = SP_AUTO;
    uint32_t door = add_block(scene, "Door", SP_NONE, (sp_box){{5.95f, -1, 1}, {6, 4, 3}});
    scene->source.nodes.items[door].rules.door = true;
    const sp_state *open = sp_state_without_doors(bake(scene), &scene->build.arena);
    assert_true(can_see(scene, open, near_room, far_room, sight_memory(scene)));
    assert_false(can_see(scene, NULL, near_room, far_room, sight_memory(scene)));
    test_scene_free(scene);
}

static void a_wall_that_can_move_hides_nothing(void **unused)
{
    (void)unused;
    test_scene *scene = new_rooms(1.2f);
    uint32_t plug = add_block(scene, "Plug", SP_NONE, (sp_box){{6.1f, -1, 1}, {6.2f, 4, 3}});
    scene->source.nodes.items[plug].rules.dynamic = true;
    bake(scene);
    assert_true(sees_far_room(scene, NULL, SP_CULL_PORTALS));
    test_scene_free(scene);
}

static void view_volumes_limit_the_rows_and_lose_nothing_elsewhere(void **unused)
{
    (void)unused;
    test_scene *scene = new_rooms(1.2f);
    *SP_PUSH(&scene->build.arena, scene->settings.vis.view_volumes) =
        (sp_view_volume){{1, 1, 1}, {3, 2, 3}};
    *SP_PUSH(&scene->build.arena, scene->settings.vis.view_volumes) =
        (sp_view_volume){{100, 0, 0}, {101, 1, 1}};
    bake(scene);
    assert_true(test_scene_said(scene, "view-volume-outside"));
    assert_non_null(look(scene, NULL, near_room, SP_CULL_PVS, sight_memory(scene))->pvs);
    const sp_sight *sight = look(scene, NULL, far_room, SP_CULL_PVS, sight_memory(scene));
    assert_null(sight->pvs);
    assert_true(sp_sight_sees_box(sight, (sp_box){near_room, near_room}));
    test_scene_free(scene);
}

static void a_huge_plain_does_not_coarsen_the_house_on_it(void **unused)
{
    (void)unused;
    test_scene *scene = new_rooms(0);
    scene->settings.vis.smallest_hole = SP_AUTO;
    add_block(scene, "Plain", SP_NONE, (sp_box){{-2000, -9, -2000}, {2000, -0.5f, 2000}});
    sp_vis_info info;
    assert_int_equal(sp_vis_get_info(bake(scene), &info), SP_OK);
    assert_true(info.spacing <= 0.5f && info.cell_count < 5000);
    assert_false(sees_far_room(scene, NULL, SP_CULL_PORTALS));
    test_scene_free(scene);
}

static void an_eye_in_a_passage_narrower_than_the_lattice_sees_out_of_it(void **unused)
{
    (void)unused;
    for (int i = 0; i < 4; i++) {
        test_scene *scene = test_scene_new();
        float z = 2 + 0.25f * (float)i;
        const sp_box blocks[] = {{{0, 0, 0}, {30, 3, z}},   {{0, 0, z + 0.4f}, {30, 3, 5}},
                                 {{0, 3, 0}, {30, 4, 5}},   {{-1, 0, 0}, {0, 4, 5}},
                                 {{-1, -1, 0}, {50, 0, 5}}, {{49, 0, 0}, {50, 4, 5}}};
        for (size_t k = 0; k < SP_LENGTH(blocks); k++) {
            uint32_t node = add_block(scene, "Block", SP_NONE, blocks[k]);
            scene->source.nodes.items[node].parts[0].flags |= SP_DISK_TRAIT_TWO_SIDED;
        }
        scene->settings.vis.smallest_hole = 1;
        bake(scene);
        assert_true(can_see(scene, NULL, sp_v3(3, 1.5f, z + 0.2f), sp_v3(48, 1.5f, z + 0.2f),
                            sight_memory(scene)));
        test_scene_free(scene);
    }
}

static void something_deep_in_an_alley_narrower_than_the_lattice_is_seen(void **unused)
{
    (void)unused;
    for (int i = 0; i < 4; i++) {
        test_scene *scene = test_scene_new();
        float z = 12 + 0.25f * (float)i;
        add_block(scene, "Ground", SP_NONE, (sp_box){{-20, -1, 0}, {30, 0, 25}});
        add_block(scene, "House", SP_NONE, (sp_box){{0, 0, 0}, {30, 20, z}});
        add_block(scene, "House", SP_NONE, (sp_box){{0, 0, z + 0.4f}, {30, 20, 25}});
        for (uint32_t node = 0; node < scene->source.nodes.count; node++)
            if (scene->source.nodes.items[node].parts)
                scene->source.nodes.items[node].parts[0].flags |= SP_DISK_TRAIT_TWO_SIDED;
        scene->settings.vis.smallest_hole = 1;
        bake(scene);
        sp_vec3 eye = sp_v3(-10, 1.5f, z + 0.2f);
        for (int step = 0; step < 12; step++) {
            sp_vec3 cat = sp_v3(2.5f * (float)step, step % 2 ? 0.2f : 9, eye.z);
            assert_true(can_see(scene, NULL, eye, cat, sight_memory(scene)));
            assert_true(sp_sight_sees_box(look(scene, NULL, eye, SP_CULL_PVS, sight_memory(scene)),
                                          (sp_box){cat, cat}));
        }
        test_scene_free(scene);
    }
}

/* An alley at an angle holds a few stray lattice points, which an eye may be beside. */
static void sight_along_a_narrow_alley_is_kept_from_anywhere_in_it(void **unused)
{
    (void)unused;
    uint64_t random = 1;
    for (int trial = 0; trial < 12; trial++) {
        test_scene *scene = test_scene_new();
        int turn = trial / 2 * 7;
        sp_transform pose = sp_transform_make(sp_v3_splat(0), sp_v3(0, 1, 0), (float)turn, 1);
        uint32_t root = test_add_node(scene, "Root", SP_NONE, SP_NONE, &pose);
        float z = test_random_between(&random, 12, 13);
        float width = test_random_between(&random, 0.05f, 0.8f);
        const sp_box blocks[] = {{{-9, -1, 0}, {50, 0, 25}},
                                 {{0, 0, 0}, {40, 12, z}},
                                 {{0, 0, z + width}, {40, 12, 25}}};
        for (size_t k = 0; k < SP_LENGTH(blocks); k++) {
            uint32_t node = add_block(scene, "Block", root, blocks[k]);
            scene->source.nodes.items[node].parts[0].flags |=
                trial % 2 ? SP_DISK_TRAIT_TWO_SIDED : 0;
        }
        scene->settings.vis.smallest_hole = 1;
        bake(scene);
        void *memory = sight_memory(scene);
        sp_box alley = {{-4, 0.1f, z + 0.02f}, {44, 13, z + width - 0.02f}};
        for (int i = 0; i < 400; i++) {
            sp_vec3 eye = test_random_point(&random, alley);
            sp_vec3 point = test_random_point(&random, alley);
            assert_true(can_see(scene, NULL, sp_transform_point(&pose, eye),
                                sp_transform_point(&pose, point), memory));
        }
        test_scene_free(scene);
    }
}

static void a_scene_too_wide_for_its_smallest_hole_warns_and_hides_nothing(void **unused)
{
    (void)unused;
    test_scene *scene = new_rooms(0);
    add_block(scene, "Moon", SP_NONE, (sp_box){{30000, 0, 0}, {30010, 10, 10}});
    bake(scene);
    assert_true(test_scene_said(scene, "vis-too-wide"));
    assert_int_equal(sp_vis_cell_count(&scene->pack), 0);
    assert_true(sees_far_room(scene, NULL, SP_CULL_PORTALS));
    test_scene_free(scene);
}

static void a_repeated_wall_is_an_occluder_wherever_it_stands(void **unused)
{
    (void)unused;
    test_scene *scene = test_scene_new();
    scene->settings.vis.smallest_hole = 4;
    test_add_node(scene, "Ground", SP_NONE, test_add_ground(scene, 120, 1, NULL, 0), NULL);
    uint32_t meshes[2] = {test_add_box(scene, (sp_box){{0, 0, 0}, {8, 9, 8}}, 0),
                          test_add_ball(scene, sp_v3(10, 1, 4), 0.5f, 8, 0)};
    for (int i = 0; i < 200; i++) {
        int row = i / 20;
        sp_vec3 place = sp_v3(12 * (float)(i / 2 % 10), 0, 12 * (float)row);
        sp_transform local = sp_transform_make(place, sp_v3(0, 1, 0), 0, 1);
        test_add_node(scene, "Town", SP_NONE, meshes[i % 2], &local);
    }
    assert_true(SP_COUNT(bake(scene), OCCLUDERS) >= 100);
    sp_check_report report = sp_vis_check(&scene->build, &scene->settings.vis, &scene->model, 12);
    assert_true(report.scores[SP_CHECK_OCCLUSION].kept <
                0.7 * report.scores[SP_CHECK_PORTALS].kept);
    assert_true(report.scores[SP_CHECK_OCCLUSION].mean_lost <=
                report.scores[SP_CHECK_PORTALS].mean_lost);
    test_scene_free(scene);
}

/* No two houses are alike, and a sample of viewpoints comes near only some of them. */
static void every_street_of_a_large_town_has_occluders(void **unused)
{
    (void)unused;
    enum { SIDE = 50 };
    test_scene *scene = test_scene_new();
    scene->settings.vis.smallest_hole = 30;
    test_add_node(scene, "Ground", SP_NONE, test_add_ground(scene, 12 * SIDE, 1, NULL, 0), NULL);
    uint64_t random = 1;
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        sp_vec3 low = sp_v3(12 * (float)(i % SIDE), 0, 12 * (float)row);
        sp_vec3 size = test_random_point(&random, (sp_box){{6, 5, 6}, {9, 9, 9}});
        add_block(scene, "House", SP_NONE, (sp_box){low, sp_v3_add(low, size)});
    }
    const sp_pack *pack = bake(scene);
    uint32_t triangle_count = 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, OCCLUDERS); i++)
        triangle_count += SP_ARRAY(pack, OCCLUDERS)[i].triangle_count;
    assert_true(triangle_count > 12 * SIDE * SIDE * 2 / 3);
    test_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_eye_loses_anything_in_a_room_a_wall_or_outside),
        cmocka_unit_test(a_camera_loses_nothing_even_when_its_near_plane_cuts_a_wall),
        cmocka_unit_test(a_sees_b_whenever_a_ray_gets_through_and_seldom_otherwise),
        cmocka_unit_test(the_check_finds_no_loss_and_a_large_saving),
        cmocka_unit_test(any_number_of_threads_gives_the_same_bytes),
        cmocka_unit_test(portals_lie_at_the_cells_that_they_join),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(damaged_records_neither_crash_nor_hang),
        cmocka_unit_test(a_tree_that_loops_or_shares_nodes_is_refused_and_ends),
        cmocka_unit_test(a_solid_wall_hides_the_next_room),
        cmocka_unit_test(gap_rays_find_a_slit_a_fifth_of_the_smallest_hole),
        cmocka_unit_test(the_check_finds_a_slit_that_a_coarse_setting_loses_and_the_default_keeps),
        cmocka_unit_test(a_door_shuts_portals_but_not_the_pvs),
        cmocka_unit_test(a_repeated_wall_is_an_occluder_wherever_it_stands),
        cmocka_unit_test(every_street_of_a_large_town_has_occluders),
        cmocka_unit_test(something_deep_in_an_alley_narrower_than_the_lattice_is_seen),
        cmocka_unit_test(sight_along_a_narrow_alley_is_kept_from_anywhere_in_it),
        cmocka_unit_test(a_slit_under_a_closed_door_stays_open),
        cmocka_unit_test(a_door_opens_and_shuts_a_slit_behind_it),
        cmocka_unit_test(a_wall_that_can_move_hides_nothing),
        cmocka_unit_test(view_volumes_limit_the_rows_and_lose_nothing_elsewhere),
        cmocka_unit_test(a_huge_plain_does_not_coarsen_the_house_on_it),
        cmocka_unit_test(an_eye_in_a_passage_narrower_than_the_lattice_sees_out_of_it),
        cmocka_unit_test(a_scene_too_wide_for_its_smallest_hole_warns_and_hides_nothing)};
    return cmocka_run_group_tests(tests, bake_maze, free_maze);
}
