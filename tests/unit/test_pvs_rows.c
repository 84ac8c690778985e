/* The flow from boxes, and the coding of its rows. */
#include "runtime/core/vis/vis.h"
#include "tests/support/scene.h"
#include "tools/pvsgen/rows.h"

enum { SIDE = 12, CELL_COUNT = SP_DISK_VIS_FIRST_CELL + SIDE * SIDE, WIDTH = 512 };

/* A floor of square cells, each with one item and with narrow portals to some of its neighbours. */
static sp_flat_graph make_floor(uint64_t *random, sp_arena *arena)
{
    sp_flat_graph graph = {
        .grid = {.points = {8 * SIDE, 8, 8 * SIDE}, .steps = 64, .zone_count = 1},
        .cells = SP_NEW(arena, sp_vis_cell, CELL_COUNT),
        .portals = SP_NEW(arena, sp_disk_vis_portal, 4 * CELL_COUNT),
        .contents = SP_NEW(arena, sp_disk_vis_content, CELL_COUNT),
        .cell_count = CELL_COUNT,
        .item_count = SIDE * SIDE};
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        uint16_t x = (uint16_t)(i % SIDE * WIDTH), z = (uint16_t)(i / SIDE * WIDTH);
        sp_vis_cell *cell = &graph.cells[SP_DISK_VIS_FIRST_CELL + i];
        *cell = (sp_vis_cell){
            .bounds = {{x, 0, z}, {(uint16_t)(x + WIDTH), WIDTH, (uint16_t)(z + WIDTH)}},
            .first_portal = graph.portal_count,
            .first_content = i,
            .content_count = 1};
        graph.contents[i] = (sp_disk_vis_content){cell->bounds, i};
        for (uint32_t side = 0; side < 4; side++) {
            uint32_t axis = side & 2, up = side & 1, stride = axis ? SIDE : 1;
            if (i / stride % SIDE == (up ? SIDE - 1 : 0) || test_random(random) % 4 == 0)
                continue;
            sp_disk_vis_box box = cell->bounds;
            box.low[axis] = box.high[axis] = up ? box.high[axis] : box.low[axis];
            box.low[2 - axis] = (uint16_t)(box.low[2 - axis] + test_random(random) % 400);
            box.high[2 - axis] = (uint16_t)(box.low[2 - axis] + 100);
            uint32_t next = SP_DISK_VIS_FIRST_CELL + (up ? i + stride : i - stride);
            graph.portals[graph.portal_count++] =
                (sp_disk_vis_portal){box, 8 * next + 2 * axis + up, SP_DISK_NONE};
            cell->portal_count++;
        }
    }
    return graph;
}

static void a_lane_sees_the_same_alone_as_among_others_at_any_width(void **unused)
{
    (void)unused;
    sp_arena arena = {0};
    uint64_t random = 1;
    sp_flat_graph graph = make_floor(&random, &arena);
    test_scene *scene = test_scene_new();
    test_add_block(scene, "Box", (sp_box){{0, 0, 0}, {1, 1, 1}});
    sp_box_flow *widest =
        sp_box_flow_new(&graph, test_scene_compile(scene)->private_features, &arena);
    sp_box_flow *narrow = sp_box_flow_new(&graph, 0, &arena);

    uint32_t cells[SP_FLOW_LANES];
    sp_flow_source sources[SP_FLOW_LANES];
    for (int i = 0; i < SP_FLOW_LANES; i++) {
        cells[i] = SP_DISK_VIS_FIRST_CELL + test_random(&random) % (SIDE * SIDE);
        sources[i] = (sp_flow_source){sp_vis_box_load(&graph.cells[cells[i]].bounds), &cells[i], 1};
    }
    uint32_t together[SIDE * SIDE + 1] = {0};
    assert_true(sp_box_flow_run(widest, sources, SP_FLOW_LANES, INT32_MAX, together));
    assert_false(
        sp_box_flow_run(narrow, sources, SP_FLOW_LANES, 9, (uint32_t[SIDE * SIDE + 1]){0}));
    uint32_t seen_count = 0;
    for (int lane = 0; lane < SP_FLOW_LANES; lane++) {
        uint32_t alone[SIDE * SIDE + 1] = {0};
        assert_true(sp_box_flow_run(narrow, &sources[lane], 1, INT32_MAX, alone));
        for (size_t i = 0; i < SP_LENGTH(alone); i++) {
            assert_int_equal(alone[i], together[i] >> lane & 1);
            seen_count += alone[i];
        }
    }
    assert_in_range(seen_count, 4 * SP_FLOW_LANES, SIDE * SIDE / 2 * SP_FLOW_LANES);
    test_scene_free(scene);
    sp_arena_free(&arena);
}

static void coded_rows_decode_to_the_same_bits(void **unused)
{
    (void)unused;
    enum { BITS = 700 };
    uint64_t random = 2;
    uint32_t difference_count = 0;
    for (uint32_t row_count = 1; row_count <= SP_FLOW_LANES; row_count++) {
        uint32_t seen[BITS];
        for (uint32_t i = 0, common = 0; i < BITS; i++) {
            common ^= test_random(&random) % (row_count + 2) == 0 ? UINT32_MAX : 0;
            uint32_t odd = test_random(&random) % 4 == 0 ? 1u << test_random(&random) % 32 : 0;
            seen[i] = (common ^ odd) & UINT32_MAX >> (32 - row_count);
        }
        sp_arena arena = {0};
        sp_bytes bytes = sp_rows_encode(seen, BITS, row_count, &arena);
        sp_row_batch batch;
        memcpy(&batch, bytes.data, sizeof batch);
        sp_pack pack;
        sp_pack_clear(&pack);
        pack.private_data[SP_SECTION_VIS_ROWS] = bytes.data + sizeof batch;
        pack.private_count[SP_SECTION_VIS_ROWS] = bytes.size - sizeof batch;
        for (uint32_t row = 0, offset = batch.base_size; row < row_count;
             offset += batch.sizes[row++]) {
            const uint32_t rows[2] = {offset, batch.differences >> row & 1 ? 0 : SP_DISK_NONE};
            uint64_t bits[BITS / 64 + 1] = {0};
            assert_true(sp_pvs_decode(&pack, rows, bits, BITS));
            for (uint32_t i = 0; i < BITS; i++)
                assert_int_equal(sp_bit_test(bits, i), seen[i] >> row & 1);
            difference_count += rows[1] == 0;
        }
        sp_arena_free(&arena);
    }
    assert_true(difference_count > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lane_sees_the_same_alone_as_among_others_at_any_width),
        cmocka_unit_test(coded_rows_decode_to_the_same_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
