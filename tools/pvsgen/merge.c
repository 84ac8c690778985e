/* Merges cells, to keep the portal query's time and the pack's size within budget.
 *
 * A cell starts as the connected points of one tile. While queries from a sample of cells look at
 * too many portals, or there are too many to store, it becomes the connected points of a larger
 * block: first a column of tiles, which costs little since most sight is level, and then blocks
 * twice as wide each time. Indoors and outdoors are merged separately, so that open air does not
 * coarsen the rooms under it. Invariants: no opening is lost, and how much a cell hides plays no
 * part. */
#include "runtime/core/vis/portal_flow.h"
#include "tools/common/base/union_find.h"
#include "tools/pvsgen/graph.h"

/* Portals and contents that a query in all directions may look at, from the median cell. */
#define MAX_QUERY_WORK 26000

/* In bytes, for the cells, the portals and the contents. */
#define MAX_GRAPH_SIZE 3e6
#define MAX_GRAPH_SIZE_PER_ITEM 120.0 /* if that is more */

/* A wide cell makes each doorway in it as wide as itself, and so makes queries slower as well as
 * looser. Rooms therefore go beyond columns only at this many times the size budget. At twice this,
 * the cells are given up. */
#define INDOOR_MERGE_FACTOR 4

/* Queries are tried from this many cells, or until the quick or the slow lead by the second figure.
 */
#define SAMPLE_CELLS 64u
#define MAJORITY 12u

#define COLUMN_HEIGHT (4 * SP_TILE_SIDE)
#define MAX_MERGES 5

bool sp_portal_is_within(const sp_cell_graph *graph, const sp_graph_portal *portal, int width)
{
    const sp_graph_cell *from = &graph->cells[portal->from];
    const sp_graph_cell *to = &graph->cells[portal->to];
    if (!portal->is_clear || !from->is_kept || from->is_outdoors != to->is_outdoors)
        return false;
    int merge_count = graph->merge_count[from->is_outdoors];
    int side = width * (SP_TILE_SIDE << (merge_count > 0 ? merge_count - 1 : 0));
    for (int i = 0; i < 3; i++) {
        int length = i == 1 && merge_count > 0 && side < COLUMN_HEIGHT ? COLUMN_HEIGHT : side;
        if (from->leaf->cube->points.low[i] / length != to->leaf->cube->points.low[i] / length)
            return false;
    }
    return true;
}

/* Moves the portals and contents of the cells that have been joined to their owners. */
static void apply_merges(sp_cell_graph *graph)
{
    sp_graph_portal *portals = graph->portals.items;
    for (uint32_t i = 0; i < graph->cell_count; i++) {
        graph->owners[i] = sp_union_find_root(graph->owners, i);
        graph->cells[graph->owners[i]].wants_row |= graph->cells[i].wants_row;
    }

    size_t count = 0;
    for (size_t i = 0; i < graph->portals.count; i++) {
        sp_graph_portal portal = portals[i];
        portal.from = graph->owners[portal.from];
        portal.to = graph->owners[portal.to];
        if (portal.from != portal.to)
            portals[count++] = portal;
    }
    graph->portals.count = count;
    for (size_t i = 0; i < graph->contents.count; i++)
        graph->contents.items[i].cell = graph->owners[graph->contents.items[i].cell];
    sp_cell_graph_dedupe(graph);
}

static void merge_cells(sp_cell_graph *graph, bool outdoors)
{
    const sp_graph_portal *portals = graph->portals.items;
    graph->merge_count[outdoors]++;
    for (size_t i = 0; i < graph->portals.count; i++)
        if (sp_portal_is_within(graph, &portals[i], 1))
            sp_union_find_join(graph->owners, portals[i].from, portals[i].to);
    apply_merges(graph);
}

static bool query_is_slow(const sp_cell_graph *graph, const sp_pack *pack, uint32_t cell,
                          void *memory)
{
    const sp_disk_vis_grid *grid = sp_vis_grid(pack);
    sp_vec3 eye = sp_v3_scale(sp_cell_graph_shape(graph, cell)->middle, (float)grid->steps);
    sp_portal_flow *flow = sp_portal_flow_init(pack, grid, eye, memory);
    uint64_t no_items = 0;
    flow->items = &no_items;
    flow->open_doors = true;
    flow->work_left = MAX_QUERY_WORK;
    for (uint32_t face = 0; face < SP_FACE_COUNT; face++)
        if (!sp_portal_flow_run(flow, face, sp_window_full(), &graph->cells[cell].stored, 1))
            return true;
    return false;
}

static bool is_too_slow(const sp_cell_graph *graph, const sp_pack *pack, bool outdoors)
{
    uint32_t *cameras = SP_NEW(graph->arena, uint32_t, graph->cell_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->cell_count; i++)
        if (graph->cells[i].is_kept && graph->cells[i].wants_row &&
            graph->cells[i].is_outdoors == outdoors)
            cameras[count++] = i;
    void *memory = sp_arena_alloc(graph->arena, sp_portal_flow_size(pack), 1);
    uint32_t votes[2] = {0, 0}; /* quick and slow */
    sp_random random = {0};
    while (count > 0 && votes[0] + MAJORITY > votes[1] && votes[1] + MAJORITY > votes[0] &&
           votes[0] + votes[1] < SAMPLE_CELLS)
        votes[query_is_slow(graph, pack, cameras[sp_random_bits(&random) % count], memory)]++;
    return votes[1] > votes[0];
}

/* As a share of the budget. */
static double size_of_graph(const sp_cell_graph *graph, const sp_pack *pack)
{
    size_t size = SP_COUNT(pack, VIS_PACKED_CELLS) * sizeof(sp_disk_vis_packed_cell) +
                  SP_COUNT(pack, VIS_PACKED_PORTALS) * sizeof(sp_disk_vis_entry) +
                  SP_COUNT(pack, VIS_PACKED_CONTENTS) * sizeof(sp_disk_vis_entry);
    return (double)size /
           fmax(MAX_GRAPH_SIZE, MAX_GRAPH_SIZE_PER_ITEM * graph->lattice.faces->drawn_item_count);
}

/* Only one of indoors and outdoors is to blame: whichever has more cells. */
static bool is_too_large(const sp_cell_graph *graph, const sp_pack *pack, bool outdoors)
{
    size_t count = 0;
    for (uint32_t i = 0; i < graph->cell_count; i++)
        count += graph->cells[i].is_kept && graph->owners[i] == i &&
                 graph->cells[i].is_outdoors == outdoors;
    return size_of_graph(graph, pack) > 1 && 2 * count >= SP_COUNT(pack, VIS_PACKED_CELLS);
}

/* Outdoors goes first, since that also speeds the queries that look out. */
static bool merge_once(sp_cell_graph *graph, const sp_pack *pack)
{
    for (int outdoors = 1; outdoors >= 0; outdoors--) {
        int merge_count = graph->merge_count[outdoors];
        bool is_merged_indoors = !outdoors && merge_count > 0;
        if (merge_count == MAX_MERGES ||
            (is_merged_indoors && size_of_graph(graph, pack) < INDOOR_MERGE_FACTOR))
            continue;
        if (is_too_large(graph, pack, outdoors) || is_too_slow(graph, pack, outdoors)) {
            merge_cells(graph, outdoors);
            return true;
        }
    }
    return false;
}

bool sp_cell_graph_merge(sp_build *build, sp_cell_graph *graph, sp_model *model)
{

    for (;;) {
        sp_arena draft = {.policy = graph->arena->policy};
        sp_flat_graph flat = sp_cell_graph_flatten(graph, &draft);
        sp_cell_graph_store(build, graph, &flat, &draft, model);
        sp_pack pack;
        sp_model_view(model, &pack);
        double size = size_of_graph(graph, &pack);
        bool is_done = !merge_once(graph, &pack);
        sp_model_drop_stage(build, model, SP_DISK_STAGE_VISIBILITY);
        sp_arena_free(&draft);
        if (is_done)
            return size <= 2 * INDOOR_MERGE_FACTOR;
    }
}
