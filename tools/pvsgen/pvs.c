/* Bakes the PVS. A row is the flow of sight from a group of cells, with their box as the source.
 *
 * It goes in rounds. Each shares a fixed budget of work and of bytes equally among its rows, and
 * gives up on a row that needs more. In the first round each cell is a group; in each later one the
 * cells that are still without a row are grouped by cubes that are twice as wide. So closed rooms,
 * which are cheap, get tight rows, and open air, where a tight row would gain little, shares them.
 */
#include "runtime/core/vis/portal_flow.h"
#include "tools/common/base/intern.h"
#include "tools/common/base/union_find.h"
#include "tools/pvsgen/graph.h"

/* For the first round that is run, in portals and contents looked at. Each later one has half. */
#define ROUND_WORK 640000000u
#define ROUND_WORK_PER_ITEM 800000u

/* For all rounds, in bytes. */
#define MAX_ROWS_SIZE 3000000u

#define ROUND_COUNT 5

/* A round is skipped unless a quarter of this many of its rows are within their shares, and
 * leave out at least the second figure of the items. */
#define SAMPLE_ROWS 32u
#define MIN_HIDDEN 0.25

/* In cells. Zones only place moving objects, and finer ones would take most of a row's bytes. */
#define ZONE_WIDTH 4

typedef struct group {
    sp_box bounds; /* in steps */
    uint32_t first_member, member_count;
} group;

typedef struct row_baker {
    const sp_cell_graph *graph;
    sp_pack pack;
    sp_disk_vis_cell *cells;
    uint32_t cell_count;
    uint32_t item_count, zone_count;
    void **flows; /* memory for each worker */
    sp_interned rows;
    uint64_t round_work;
    bool last_was_skipped;

    /* The present round. */
    group *groups;
    uint32_t group_count;
    uint32_t *members; /* cells, by group */
    uint64_t work_share;
    size_t size_share;
    bool sample_fits[SAMPLE_ROWS];
} row_baker;

/* ---- Zones and groups ---- */

/* Numbers the sets of chosen cells that are connected within a cube `width` cells wide, and returns
 * how many there are. `numbers` has an entry for each stored cell: SP_NONE unless it is chosen. */
static uint32_t number_sets(const row_baker *b, int width, uint32_t *numbers)
{
    const sp_cell_graph *graph = b->graph;
    uint32_t *sets = SP_NEW(graph->arena, uint32_t, b->cell_count);
    sp_union_find_init(sets, b->cell_count);
    for (size_t i = 0; i < graph->portals.count; i++) {
        const sp_graph_portal *portal = &graph->portals.items[i];
        uint32_t from = graph->cells[portal->from].stored;
        uint32_t to = graph->cells[portal->to].stored;
        if (sp_portal_is_within(graph, portal, width) && numbers[from] != SP_NONE &&
            numbers[to] != SP_NONE)
            sp_union_find_join(sets, from, to);
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < b->cell_count; i++) {
        uint32_t first = sp_union_find_root(sets, i);
        if (numbers[i] != SP_NONE)
            numbers[i] = first == i ? count++ : numbers[first];
    }
    return count;
}

static void make_zones(row_baker *b)
{
    uint32_t *numbers = SP_NEW(b->graph->arena, uint32_t, b->cell_count);
    b->zone_count = number_sets(b, ZONE_WIDTH, numbers);
    for (uint32_t i = 0; i < b->cell_count; i++)
        b->cells[i].zone = numbers[i];
}

static void make_groups(row_baker *b, int width)
{
    const sp_cell_graph *graph = b->graph;
    uint32_t *numbers = SP_NEW(graph->arena, uint32_t, b->cell_count);
    for (uint32_t i = 0; i < graph->cell_count; i++) {
        const sp_graph_cell *cell = &graph->cells[i];
        if (cell->is_kept && graph->owners[i] == i &&
            (!cell->wants_row || b->cells[cell->stored].row != SP_DISK_NONE))
            numbers[cell->stored] = SP_NONE;
    }
    b->group_count = number_sets(b, width, numbers);

    b->groups = SP_NEW(graph->arena, group, b->group_count);
    for (uint32_t i = 0; i < b->cell_count; i++) {
        if (numbers[i] == SP_NONE)
            continue;
        group *g = &b->groups[numbers[i]];
        sp_box bounds = sp_vis_box_load(&b->cells[i].bounds);
        g->bounds = g->member_count++ == 0 ? bounds : sp_box_union(g->bounds, bounds);
    }
    b->members = SP_NEW(graph->arena, uint32_t, b->cell_count);
    for (uint32_t i = 0, end = 0; i < b->group_count; i++)
        b->groups[i].first_member = end += b->groups[i].member_count;
    for (uint32_t i = b->cell_count; i-- > 0;)
        if (numbers[i] != SP_NONE)
            b->members[--b->groups[numbers[i]].first_member] = i;
}

/* ---- Rows ---- */

/* The lengths of the runs, zeros first, in nibbles of three bits and a mark that more follow. */
static sp_bytes encode_row(const uint64_t *bits, size_t bit_count, sp_arena *arena)
{
    SP_LIST(uint8_t) bytes = {0};
    size_t nibble_count = 0;
    bool ones = false;
    for (size_t start = 0, end = 0; start < bit_count; start = end, ones = !ones) {
        while (end < bit_count && sp_bit_test(bits, end) == ones)
            end += end % 64 == 0 && !ones && bits[end / 64] == 0 ? 64 : 1;
        size_t run = (end < bit_count ? end : bit_count) - start;
        do {
            uint8_t nibble = (uint8_t)(run % 8 + (run >= 8 ? 8 : 0));
            if (nibble_count++ % 2 == 0)
                *SP_PUSH(arena, bytes) = nibble;
            else
                bytes.items[bytes.count - 1] |= (uint8_t)(nibble << 4);
            run /= 8;
        } while (run > 0);
    }
    return (sp_bytes){bytes.items, bytes.count};
}

/* NULL if it needs more than its share of the work. */
static const uint64_t *find_visible(const row_baker *b, const group *g, sp_worker *worker)
{
    const sp_disk_vis_grid *grid = SP_ARRAY(&b->pack, VIS_GRID);
    uint64_t *bits =
        SP_NEW(&worker->scratch, uint64_t, sp_bit_words((size_t)b->item_count + b->zone_count));

    /* An eye is up to a spacing from the lattice points that place it. */
    sp_portal_flow *flow = sp_portal_flow_init(
        &b->pack, grid, sp_box_grow(g->bounds, (float)grid->steps), b->flows[worker->index]);
    flow->open_doors = true;
    flow->items = bits;
    flow->item_count = b->item_count;
    flow->work_left = (int64_t)b->work_share;
    for (uint32_t face = 0; face < SP_FACE_COUNT; face++) {
        if (!sp_portal_flow_run(flow, face, sp_window_full(), b->members + g->first_member,
                                g->member_count))
            return NULL;
        for (uint32_t i = 0; i < flow->order_count; i++)
            sp_bit_set(bits, (size_t)b->item_count + b->cells[flow->order[i]].zone);
    }
    return bits;
}

/* Empty if there are no bits, or they need more than their share of the bytes. */
static sp_bytes finish_row(const row_baker *b, const uint64_t *bits, sp_worker *worker)
{
    sp_bytes row = {0};
    if (bits)
        row = encode_row(bits, (size_t)b->item_count + b->zone_count, &worker->scratch);
    return row.size <= b->size_share ? row : (sp_bytes){0};
}

static sp_bytes bake_row(void *context, size_t index, sp_worker *worker)
{
    const row_baker *b = context;
    return finish_row(b, find_visible(b, &b->groups[index], worker), worker);
}

static void sample_row(void *context, size_t index, sp_worker *worker)
{
    row_baker *b = context;
    const group *g = &b->groups[(2 * index + 1) * b->group_count / (2 * (size_t)SAMPLE_ROWS)];
    const uint64_t *bits = find_visible(b, g, worker);
    uint32_t visible = 0;
    for (uint32_t i = 0; bits && i < b->item_count; i++)
        visible += sp_bit_test(bits, i);
    b->sample_fits[index] = finish_row(b, bits, worker).size > 0 &&
                            visible <= (1 - MIN_HIDDEN) * b->graph->lattice.faces->drawn_item_count;
}

static bool round_is_worthwhile(sp_build *build, row_baker *b)
{
    if (b->group_count <= 4 * SAMPLE_ROWS && !b->last_was_skipped)
        return true;
    sp_jobs_run(build, NULL, SAMPLE_ROWS, sample_row, b, NULL);
    uint32_t fit_count = 0;
    for (uint32_t i = 0; i < SAMPLE_ROWS; i++)
        fit_count += b->sample_fits[i];
    return 4 * fit_count >= SAMPLE_ROWS;
}

/* False if this process is a shard. */
static bool bake_round(sp_build *build, const sp_work_store *store, row_baker *b, int round)
{
    sp_arena *arena = b->graph->arena;
    make_groups(b, 1 << round);
    if (b->group_count == 0)
        return true;
    b->work_share = b->round_work / b->group_count;
    b->size_share = (MAX_ROWS_SIZE - b->rows.bytes.count) / b->group_count;
    b->last_was_skipped = !round_is_worthwhile(build, b);
    if (b->last_was_skipped)
        return true;
    b->round_work /= 2;

    sp_bytes *rows = SP_NEW(arena, sp_bytes, b->group_count);
    const char *task = sp_arena_format(arena, "PVS, round %d", round + 1);
    if (!sp_work_run(build, store, task, b->group_count, bake_row, b, arena, rows))
        return false;
    for (uint32_t i = 0; i < b->group_count; i++) {
        if (rows[i].size == 0)
            continue;
        uint32_t offset = sp_intern(&b->rows, rows[i].data, rows[i].size);
        for (uint32_t k = 0; k < b->groups[i].member_count; k++)
            b->cells[b->members[b->groups[i].first_member + k]].row = offset;
    }
    return true;
}

bool sp_cell_graph_bake_pvs(sp_build *build, const sp_work_store *store, const sp_cell_graph *graph,
                            sp_model *model)
{
    row_baker b = {.graph = graph, .item_count = graph->lattice.faces->item_count};
    sp_model_view(model, &b.pack);
    b.cell_count = SP_COUNT(&b.pack, VIS_CELLS);
    b.cells =
        sp_arena_copy(&build->arena, SP_ARRAY(&b.pack, VIS_CELLS), b.cell_count, sizeof *b.cells);
    b.flows = sp_memory_for_workers(build, sp_portal_flow_size(&b.pack), graph->arena);
    b.rows.arena = graph->arena;
    uint64_t work = (uint64_t)ROUND_WORK_PER_ITEM * graph->lattice.faces->drawn_item_count;
    b.round_work = work < ROUND_WORK ? work : ROUND_WORK;
    make_zones(&b);
    for (int round = 0; round < ROUND_COUNT; round++)
        if (!bake_round(build, store, &b, round))
            return false;

    sp_disk_vis_grid *grid =
        sp_arena_copy(&build->arena, SP_ARRAY(&b.pack, VIS_GRID), 1, sizeof *grid);
    grid->zone_count = b.zone_count;
    SP_PUT(build, model, VIS_GRID, grid, 1);
    SP_PUT(build, model, VIS_CELLS, b.cells, b.cell_count);
    SP_PUT(build, model, VIS_ROWS,
           sp_arena_copy(&build->arena, b.rows.bytes.items, b.rows.bytes.count, 1),
           b.rows.bytes.count);
    return true;
}
