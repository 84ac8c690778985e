/* Bakes the PVS. A zone's row is the flow of sight from its cells, with its box as the source.
 *
 * Zones start as single cells. While a sample of rows says that the whole would pass the budget for
 * work or for bytes, zones become the connected cells of cubes that are twice as wide. */
#include "runtime/core/flow.h"
#include "tools/pvsgen/graph.h"
#include "tools/pvsgen/pool.h"
#include "tools/pvsgen/sets.h"

/* Portals and contents looked at, and bytes of rows. */
#define MOST_WORK 500e6
#define MOST_WORK_PER_ITEM 400e3
#define MOST_ROW_SIZE 2.5e6

#define SAMPLE_ROWS 48u

typedef struct zone {
    sp_box bounds; /* in steps */
    uint32_t first_member, member_count;
} zone;

typedef struct sample {
    uint64_t work;
    size_t size;
} sample;

typedef struct row_baker {
    sp_pack pack;
    uint32_t item_count;
    sp_disk_vis_cell *cells;
    uint32_t cell_count;
    zone *zones;
    uint32_t zone_count;
    uint32_t *members; /* cells, by zone */
    uint32_t *rows;    /* the zones that have one */
    uint32_t row_count;
    void **flows; /* memory for each worker */
    sample samples[SAMPLE_ROWS];
} row_baker;

/* ---- Zones ---- */

static bool wants_row(const sp_graph_cell *cell)
{
    return cell->surroundings != SP_AMID_BACKS;
}

static bool share_cube(const sp_graph_cell *a, const sp_graph_cell *b, int side)
{
    for (int i = 0; i < 3; i++)
        if (a->leaf->cube->points.low[i] / side != b->leaf->cube->points.low[i] / side)
            return false;
    return true;
}

/* Joins the cells that are connected within each cube of `side` points. */
static void make_zones(row_baker *b, const sp_cell_graph *graph, int side, sp_arena *arena)
{
    uint32_t *sets = SP_NEW(arena, uint32_t, b->cell_count);
    sp_sets_init(sets, b->cell_count);
    for (size_t i = 0; i < graph->links.count; i++) {
        const sp_link *link = &graph->links.items[i];
        const sp_graph_cell *from = &graph->cells[link->from];
        const sp_graph_cell *to = &graph->cells[link->to];
        if (from->is_kept && link->is_clear && wants_row(from) == wants_row(to) &&
            share_cube(from, to, side))
            sp_sets_join(sets, from->stored, to->stored);
    }

    b->zones = SP_NEW(arena, zone, b->cell_count);
    b->rows = SP_NEW(arena, uint32_t, b->cell_count);
    b->zone_count = b->row_count = 0;
    for (const sp_graph_cell *cell = graph->cells; cell < graph->cells + graph->cell_count;
         cell++) {
        if (!cell->is_kept)
            continue;
        uint32_t first = sp_sets_find(sets, cell->stored);
        if (first == cell->stored) {
            if (wants_row(cell))
                b->rows[b->row_count++] = b->zone_count;
            b->zones[b->zone_count] = (zone){.bounds = sp_box_empty()};
            b->cells[first].zone = b->zone_count++;
        }
        sp_disk_vis_cell *record = &b->cells[cell->stored];
        record->zone = b->cells[first].zone;
        zone *z = &b->zones[record->zone];
        z->bounds = sp_box_union(z->bounds, sp_vis_box_load(&record->bounds));
        z->member_count++;
    }

    b->members = SP_NEW(arena, uint32_t, b->cell_count);
    for (uint32_t i = 0, end = 0; i < b->zone_count; i++)
        b->zones[i].first_member = end += b->zones[i].member_count;
    for (uint32_t i = b->cell_count; i-- > 0;)
        b->members[--b->zones[b->cells[i].zone].first_member] = i;
}

/* ---- Rows ---- */

/* The lengths of the runs, zeros first, seven bits to a byte. A last run of zeros is left out. */
static sp_bytes encode_row(const uint64_t *bits, size_t bit_count, sp_arena *arena)
{
    SP_LIST(uint8_t) bytes = {0};
    bool ones = false;
    for (size_t start = 0, end = 0; start < bit_count; start = end, ones = !ones) {
        while (end < bit_count && sp_bit_test(bits, end) == ones)
            end += end % 64 == 0 && !ones && bits[end / 64] == 0 ? 64 : 1;
        if (end >= bit_count && !ones)
            break;
        size_t run = end - start;
        for (; run >= 0x80; run >>= 7)
            *SP_PUSH(arena, bytes) = (uint8_t)(run | 0x80);
        *SP_PUSH(arena, bytes) = (uint8_t)run;
    }
    return (sp_bytes){bytes.items, bytes.count};
}

/* Empty if the flow gave up. */
static sp_bytes bake_row(const row_baker *b, size_t row, sp_worker *worker, uint64_t *work)
{
    const zone *z = &b->zones[b->rows[row]];
    const sp_disk_vis_grid *grid = SP_ARRAY(&b->pack, VIS_GRID);
    size_t bit_count = (size_t)b->item_count + b->zone_count;
    uint64_t *bits = SP_NEW(&worker->scratch, uint64_t, sp_bit_words(bit_count));

    /* An eye is up to a spacing from the lattice points that place it. */
    sp_flow *flow = sp_flow_init(&b->pack, grid, sp_box_grow(z->bounds, (float)grid->steps),
                                 b->flows[worker->index]);
    flow->open_doors = true;
    flow->items = bits;
    flow->item_count = b->item_count;
    bool finished = true;
    for (uint32_t face = 0; face < SP_FACE_COUNT && finished; face++) {
        finished = sp_flow_run(flow, face, sp_window_full(), b->members + z->first_member,
                               z->member_count);
        for (uint32_t i = 0; i < flow->order_count; i++)
            sp_bit_set(bits, (size_t)b->item_count + b->cells[flow->order[i]].zone);
    }
    *work = flow->work + (bit_count + SP_FACE_COUNT * (size_t)b->cell_count) / 256;
    return finished ? encode_row(bits, bit_count, &worker->scratch) : (sp_bytes){0};
}

static sp_bytes row_item(void *context, size_t index, sp_worker *worker)
{
    uint64_t work;
    return bake_row(context, index, worker, &work);
}

static void sample_row(void *context, size_t index, sp_worker *worker)
{
    row_baker *b = context;
    size_t row = (2 * index + 1) * b->row_count / (2 * (size_t)SAMPLE_ROWS);
    b->samples[index].size = bake_row(b, row, worker, &b->samples[index].work).size;
}

/* The estimated cost of all the rows, as a share of the budget. */
static double estimate_cost(sp_build *build, row_baker *b, uint32_t drawn_item_count)
{
    if (b->row_count <= SAMPLE_ROWS)
        return 0;
    sp_jobs_run(build, NULL, SAMPLE_ROWS, sample_row, b, NULL);
    double work = 0;
    double size = 0;
    for (uint32_t i = 0; i < SAMPLE_ROWS; i++) {
        work += (double)b->samples[i].work * b->row_count / SAMPLE_ROWS;
        size += (double)b->samples[i].size * b->row_count / SAMPLE_ROWS;
    }
    return fmax(work / fmin(MOST_WORK, MOST_WORK_PER_ITEM * drawn_item_count),
                size / MOST_ROW_SIZE);
}

static void store_rows(sp_build *build, const row_baker *b, const sp_bytes *rows, sp_arena *scratch,
                       sp_model *model)
{
    sp_disk_vis_zone *zones = SP_NEW(&build->arena, sp_disk_vis_zone, b->zone_count);
    for (uint32_t i = 0; i < b->zone_count; i++)
        zones[i].row = SP_DISK_NONE;
    sp_pool pool = sp_pool_make(scratch, b->row_count);
    for (uint32_t i = 0; i < b->row_count; i++)
        if (rows[i].size > 0)
            zones[b->rows[i]] = (sp_disk_vis_zone){sp_pool_add(&pool, rows[i].data, rows[i].size),
                                                   (uint32_t)rows[i].size};
    SP_PUT(build, model, VIS_CELLS, b->cells, b->cell_count);
    SP_PUT(build, model, VIS_ZONES, zones, b->zone_count);
    SP_PUT(build, model, VIS_ROWS, sp_pool_copy(&pool, &build->arena), pool.bytes.count);
}

bool sp_cell_graph_bake_pvs(sp_build *build, const sp_work_store *store, const sp_cell_graph *graph,
                            sp_model *model)
{
    const sp_vis_faces *faces = graph->lattice.faces;
    row_baker b = {.item_count = faces->item_count};
    sp_model_view(model, &b.pack);
    b.cell_count = SP_COUNT(&b.pack, VIS_CELLS);
    b.cells =
        sp_arena_copy(&build->arena, SP_ARRAY(&b.pack, VIS_CELLS), b.cell_count, sizeof *b.cells);
    b.flows = sp_memory_for_workers(build, sp_flow_size(&b.pack), graph->arena);

    /* Once a zone is as wide as the lattice, nothing is left to join, and there is no PVS. */
    int widest = SP_TILE_SIDE << graph->lattice.grid.depth;
    for (int side = SP_TILE_SIDE;; side *= 2) {
        make_zones(&b, graph, side, graph->arena);
        if (estimate_cost(build, &b, faces->drawn_item_count) <= 1)
            break;
        if (side >= widest)
            return true;
    }
    sp_bytes *rows = SP_NEW(graph->arena, sp_bytes, b.row_count);
    if (!sp_work_run(build, store, "PVS rows", b.row_count, row_item, &b, graph->arena, rows))
        return false;
    store_rows(build, &b, rows, graph->arena, model);
    return true;
}
