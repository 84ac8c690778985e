/* Bakes the potentially visible set (Airey 1990; Teller and Sequin, "Visibility Preprocessing for
 * Interactive Walkthroughs", 1991). A row is the flow of sight from the box round a group of cells.
 *
 * It goes in rounds. Each shares a fixed budget of work and of bytes equally among its batches of
 * rows, and gives up on a batch that needs more. In the first round each cell is a group; in each
 * later one the cells that are still without a row are grouped by cubes that are twice as wide. So
 * closed rooms, which are cheap, get tight rows, and open air, where a tight row would gain little,
 * shares them. Cells are grouped by place alone, never by what they see. */
#include "runtime/core/base/radix_sort.h"
#include "tools/common/base/intern.h"
#include "tools/common/base/union_find.h"
#include "tools/pvsgen/graph.h"
#include "tools/pvsgen/rows.h"

/* For the first round that is run, in portals looked at by a batch. Each later one has half. */
#define ROUND_WORK 48000000u
#define ROUND_WORK_PER_ITEM 60000u

/* For all rounds, in bytes. */
#define MAX_ROWS_SIZE 3000000u

#define ROUND_COUNT 5

/* A round is skipped unless a quarter of the rows in this many of its batches are within their
 * shares, and leave out at least the second figure of the items. */
#define SAMPLE_BATCHES 8u
#define MIN_HIDDEN 0.25

/* In cells. Zones only place moving objects, and finer ones would take most of a row's bytes. */
#define ZONE_WIDTH 4

typedef struct row_baker {
    const sp_cell_graph *graph;
    sp_flat_graph *flat;
    sp_box_flow **flows; /* for each worker */
    sp_interned rows;
    uint64_t round_work;
    bool last_was_skipped;

    /* The present round. */
    sp_flow_source *groups;
    uint32_t group_count, batch_count;
    uint64_t work_share;
    size_t size_share;
    uint32_t useful_counts[SAMPLE_BATCHES];
} row_baker;

/* ---- Zones and groups ---- */

/* Numbers the sets of chosen cells that are connected within a cube `width` cells wide, and returns
 * how many there are. `numbers` has an entry for each stored cell: SP_NONE unless it is chosen. */
static uint32_t number_sets(const row_baker *b, int width, uint32_t *numbers)
{
    const sp_cell_graph *graph = b->graph;
    uint32_t *sets = SP_NEW(graph->arena, uint32_t, b->flat->cell_count);
    sp_union_find_init(sets, b->flat->cell_count);
    for (size_t i = 0; i < graph->portals.count; i++) {
        const sp_graph_portal *portal = &graph->portals.items[i];
        uint32_t from = graph->cells[portal->from].stored;
        uint32_t to = graph->cells[portal->to].stored;
        if (sp_portal_is_within(graph, portal, width) && numbers[from] != SP_NONE &&
            numbers[to] != SP_NONE)
            sp_union_find_join(sets, from, to);
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < b->flat->cell_count; i++) {
        uint32_t first = sp_union_find_root(sets, i);
        if (numbers[i] != SP_NONE)
            numbers[i] = first == i ? count++ : numbers[first];
    }
    return count;
}

static void make_zones(row_baker *b)
{
    uint32_t *numbers = SP_NEW(b->graph->arena, uint32_t, b->flat->cell_count);
    b->flat->grid.zone_count = number_sets(b, ZONE_WIDTH, numbers);
    for (uint32_t i = 0; i < b->flat->cell_count; i++)
        b->flat->cells[i].zone = numbers[i];
}

/* The cells that still want a row, with their groups as keys, in order of zone and then of group.
 * So a batch's groups are mostly neighbours in one room. Returns how many there are. */
static uint32_t sort_members(row_baker *b, int width, sp_sort_pair *members)
{
    const sp_cell_graph *graph = b->graph;
    const sp_flat_graph *flat = b->flat;
    uint32_t *numbers = SP_NEW(graph->arena, uint32_t, flat->cell_count);
    for (uint32_t i = 0; i < graph->cell_count; i++) {
        const sp_graph_cell *cell = &graph->cells[i];
        if (cell->is_kept && graph->owners[i] == i &&
            (!cell->wants_row || flat->cells[cell->stored].rows[0] != SP_NONE))
            numbers[cell->stored] = SP_NONE;
    }
    b->group_count = number_sets(b, width, numbers);

    uint32_t *zones = SP_NEW(graph->arena, uint32_t, b->group_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < flat->cell_count; i++) {
        if (numbers[i] == SP_NONE)
            continue;
        members[count++] = (sp_sort_pair){numbers[i], i};
        zones[numbers[i]] = flat->cells[i].zone;
    }
    sp_sort_pair *spare = SP_NEW(graph->arena, sp_sort_pair, count);
    sp_sort_pairs(members, spare, count);
    for (uint32_t i = 0; i < count; i++)
        members[i].key = zones[members[i].key];
    sp_sort_pairs(members, spare, count);
    for (uint32_t i = 0; i < count; i++)
        members[i].key = numbers[members[i].value];
    return count;
}

static void make_groups(row_baker *b, int width)
{
    sp_arena *arena = b->graph->arena;
    sp_sort_pair *members = SP_NEW(arena, sp_sort_pair, b->flat->cell_count);
    uint32_t count = sort_members(b, width, members);
    b->batch_count = (b->group_count + SP_FLOW_LANES - 1) / SP_FLOW_LANES;
    b->groups = SP_NEW(arena, sp_flow_source, b->group_count);
    uint32_t *cells = SP_NEW(arena, uint32_t, count);
    for (uint32_t i = 0, end = 0; i < count; i++) {
        if (i == 0 || members[i].key != members[i - 1].key)
            b->groups[end++] = (sp_flow_source){sp_box_empty(), cells + i, 0};
        sp_flow_source *group = &b->groups[end - 1];
        cells[i] = members[i].value;
        group->cell_count++;
        /* An eye is up to a spacing from the lattice points that place it. */
        sp_box bounds = sp_vis_box_load(&b->flat->cells[cells[i]].bounds);
        group->bounds =
            sp_box_union(group->bounds, sp_box_grow(bounds, (float)b->flat->grid.steps));
    }
}

/* ---- Batches ---- */

static uint32_t count_rows(const row_baker *b, size_t batch)
{
    return sp_min_u32(b->group_count - (uint32_t)batch * SP_FLOW_LANES, SP_FLOW_LANES);
}

/* Empty if it needs more than its share of the work or of the bytes. */
static sp_bytes flow_batch(const row_baker *b, size_t batch, sp_worker *worker, uint32_t **seen)
{
    size_t bit_count = (size_t)b->flat->item_count + b->flat->grid.zone_count;
    *seen = SP_NEW(&worker->scratch, uint32_t, bit_count);
    if (!sp_box_flow_run(b->flows[worker->index], b->groups + batch * SP_FLOW_LANES,
                         count_rows(b, batch), (int64_t)b->work_share, *seen))
        return (sp_bytes){0};
    sp_bytes rows = sp_rows_encode(*seen, bit_count, count_rows(b, batch), &worker->scratch);
    return rows.size - sizeof(sp_row_batch) <= b->size_share ? rows : (sp_bytes){0};
}

static sp_bytes bake_batch(void *context, size_t index, sp_worker *worker)
{
    uint32_t *seen;
    return flow_batch(context, index, worker, &seen);
}

static void sample_batch(void *context, size_t index, sp_worker *worker)
{
    row_baker *b = context;
    size_t batch = (2 * index + 1) * b->batch_count / (2 * (size_t)SAMPLE_BATCHES);
    uint32_t *seen;
    b->useful_counts[index] = 0;
    if (flow_batch(b, batch, worker, &seen).size == 0)
        return;
    uint32_t row_count = count_rows(b, batch);
    for (uint32_t row = 0; row < SP_FLOW_LANES; row++) {
        uint32_t visible = 0;
        for (uint32_t i = 0; i < b->flat->item_count; i++)
            visible += seen[i] >> row % row_count & 1;
        b->useful_counts[index] +=
            visible <= (1 - MIN_HIDDEN) * b->graph->lattice.faces->drawn_item_count;
    }
}

static bool round_is_worthwhile(sp_build *build, row_baker *b)
{
    if (b->batch_count <= SAMPLE_BATCHES && !b->last_was_skipped)
        return true;
    sp_jobs_run(build, NULL, SAMPLE_BATCHES, sample_batch, b, NULL);
    uint32_t useful_count = 0;
    for (uint32_t i = 0; i < SAMPLE_BATCHES; i++)
        useful_count += b->useful_counts[i];
    return 4 * useful_count >= SAMPLE_BATCHES * SP_FLOW_LANES;
}

static void keep_batch(row_baker *b, size_t index, sp_bytes bytes)
{
    sp_row_batch batch;
    memcpy(&batch, bytes.data, sizeof batch);
    const uint8_t *runs = bytes.data + sizeof batch;
    uint32_t base = batch.differences ? sp_intern(&b->rows, runs, batch.base_size) : SP_NONE;
    runs += batch.base_size;
    for (uint32_t i = 0; i < count_rows(b, index); runs += batch.sizes[i++]) {
        const sp_flow_source *group = &b->groups[index * SP_FLOW_LANES + i];
        uint32_t offset = sp_intern(&b->rows, runs, batch.sizes[i]);
        for (uint32_t k = 0; k < group->cell_count; k++) {
            sp_vis_cell *cell = &b->flat->cells[group->cells[k]];
            cell->rows[0] = offset;
            cell->rows[1] = batch.differences >> i & 1 ? base : SP_NONE;
        }
    }
}

/* False if this process is a shard. */
static bool bake_round(sp_build *build, const sp_work_store *store, row_baker *b, int round)
{
    sp_arena *arena = b->graph->arena;
    make_groups(b, 1 << round);
    if (b->group_count == 0)
        return true;
    b->work_share = b->round_work / b->batch_count;
    b->size_share = (MAX_ROWS_SIZE - b->rows.bytes.count) / b->batch_count;
    b->last_was_skipped = !round_is_worthwhile(build, b);
    if (b->last_was_skipped)
        return true;
    b->round_work /= 2;

    sp_bytes *batches = SP_NEW(arena, sp_bytes, b->batch_count);
    const char *task = sp_arena_format(arena, "PVS, round %d", round + 1);
    if (!sp_work_run(build, store, task, b->batch_count, bake_batch, b, arena, batches))
        return false;
    for (uint32_t i = 0; i < b->batch_count; i++)
        if (batches[i].size > 0)
            keep_batch(b, i, batches[i]);
    return true;
}

bool sp_cell_graph_bake_pvs(sp_build *build, const sp_work_store *store, const sp_cell_graph *graph,
                            uint32_t features, sp_flat_graph *flat)
{
    row_baker b = {.graph = graph, .flat = flat, .rows.arena = graph->arena};
    b.flows = SP_NEW(graph->arena, sp_box_flow *, sp_jobs_worker_count(build));
    for (uint32_t i = 0; i < sp_jobs_worker_count(build); i++)
        b.flows[i] = sp_box_flow_new(flat, features, graph->arena);
    uint64_t work = (uint64_t)ROUND_WORK_PER_ITEM * graph->lattice.faces->drawn_item_count;
    b.round_work = work < ROUND_WORK ? work : ROUND_WORK;
    b.round_work = (uint64_t)((double)b.round_work * graph->lattice.faces->effort);
    make_zones(&b);
    for (int round = 0; round < ROUND_COUNT; round++)
        if (!bake_round(build, store, &b, round))
            return false;
    flat->rows = (sp_bytes){b.rows.bytes.items, b.rows.bytes.count};
    return true;
}
