/* Keeps the portal query's time and the pack's size within budget, by making all cells wider.
 *
 * A cell starts as the connected points of one tile. While queries from a sample of cells look at
 * too many portals, or there are too many to store, it becomes the connected points of a cube twice
 * as wide. The lattice stays as fine as it was, so no opening is lost. */
#include "runtime/core/flow.h"
#include "tools/pvsgen/graph.h"
#include "tools/pvsgen/sets.h"

/* Portals and contents that a query in all directions may look at, from the median cell. */
#define USUAL_QUERY_WORK 32000

/* In bytes, for the cells, the portals and the contents. */
#define MOST_GRAPH_SIZE 5000000u

#define SAMPLE_CELLS 64u
#define WIDEST_CELL (16 * SP_TILE_SIDE)

bool sp_cells_share_cube(const sp_graph_cell *a, const sp_graph_cell *b, int side)
{
    for (int i = 0; i < 3; i++)
        if (a->leaf->cube->points.low[i] / side != b->leaf->cube->points.low[i] / side)
            return false;
    return true;
}

static void merge_cells(sp_cell_graph *graph)
{
    sp_link *links = graph->links.items;
    for (size_t i = 0; i < graph->links.count; i++)
        if (links[i].is_clear && graph->cells[links[i].from].is_kept &&
            sp_cells_share_cube(&graph->cells[links[i].from], &graph->cells[links[i].to],
                                graph->cell_side))
            sp_sets_join(graph->owners, links[i].from, links[i].to);
    for (uint32_t i = 0; i < graph->cell_count; i++) {
        graph->owners[i] = sp_sets_find(graph->owners, i);
        if (graph->cells[i].surroundings != SP_AMID_BACKS)
            graph->cells[graph->owners[i]].surroundings = SP_AMID_FRONTS;
    }

    size_t count = 0;
    for (size_t i = 0; i < graph->links.count; i++) {
        sp_link link = links[i];
        link.from = graph->owners[link.from];
        link.to = graph->owners[link.to];
        if (link.from != link.to)
            links[count++] = link;
    }
    graph->links.count = count;
    for (size_t i = 0; i < graph->contents.count; i++)
        graph->contents.items[i].cell = graph->owners[graph->contents.items[i].cell];
    sp_cell_graph_tidy(graph);
}

static bool query_is_slow(const sp_cell_graph *graph, const sp_pack *pack, uint32_t cell,
                          void *memory)
{
    const sp_disk_vis_grid *grid = SP_ARRAY(pack, VIS_GRID);
    sp_vec3 eye = sp_v3_scale(sp_cell_graph_shape(graph, cell)->middle, (float)grid->steps);
    sp_flow *flow = sp_flow_init(pack, grid, (sp_box){eye, eye}, memory);
    uint64_t no_items = 0;
    flow->items = &no_items;
    flow->open_doors = true;
    flow->work_left = USUAL_QUERY_WORK;
    for (uint32_t face = 0; face < SP_FACE_COUNT; face++)
        if (!sp_flow_run(flow, face, sp_window_full(), &graph->cells[cell].stored, 1))
            return true;
    return false;
}

static bool is_over_budget(const sp_cell_graph *graph, const sp_model *model)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    if (SP_COUNT(&pack, VIS_CELLS) * sizeof(sp_disk_vis_cell) +
            SP_COUNT(&pack, VIS_PORTALS) * sizeof(sp_disk_vis_portal) +
            SP_COUNT(&pack, VIS_CONTENTS) * sizeof(sp_disk_vis_content) >
        MOST_GRAPH_SIZE)
        return true;

    uint32_t *cameras = SP_NEW(graph->arena, uint32_t, graph->cell_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->cell_count; i++)
        if (graph->cells[i].surroundings == SP_AMID_FRONTS)
            cameras[count++] = i;
    void *memory = sp_arena_alloc(graph->arena, sp_flow_size(&pack), 1);
    uint32_t slow_count = 0;
    sp_random random = {0};
    for (uint32_t i = 0; i < SAMPLE_CELLS && count > 0; i++)
        slow_count += query_is_slow(graph, &pack, cameras[sp_random_bits(&random) % count], memory);
    return 2 * slow_count > SAMPLE_CELLS;
}

void sp_cell_graph_widen(sp_build *build, sp_cell_graph *graph, sp_model *model)
{
    while (graph->cell_side < WIDEST_CELL) {
        sp_cell_graph_store(build, graph, graph->arena, model);
        if (!is_over_budget(graph, model))
            break;
        graph->cell_side *= 2;
        merge_cells(graph);
    }
}
