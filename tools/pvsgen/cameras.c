/* Decides which cells are worth storing, and which of those get a row of the PVS.
 *
 * A wrong guess costs time and never pixels: from a cell without a row the runtime follows portals,
 * and from one that is not stored it hides nothing. */
#include "tools/pvsgen/eyes.h"
#include "tools/pvsgen/graph.h"

typedef struct survey {
    sp_cell_graph *graph;
    sp_pack pack;
    sp_view_boxes volumes;
} survey;

static void survey_cell(void *context, size_t index, sp_worker *worker)
{
    (void)worker;
    const survey *s = context;
    const sp_disk_vis_grid *grid = &s->graph->lattice.grid;
    uint32_t cell = (uint32_t)index + 1;
    const sp_leaf_cell *shape = sp_cell_graph_shape(s->graph, cell);
    sp_box bounds = {sp_lattice_point(grid, shape->bounds.low),
                     sp_lattice_point(grid, shape->bounds.high)};
    sp_random random = {index};
    s->graph->cells[cell].surroundings =
        sp_view_boxes_meet(&s->volumes, sp_box_grow(bounds, grid->spacing))
            ? sp_surroundings_of(&s->pack, sp_lattice_point(grid, shape->middle), &random)
            : SP_AMID_BACKS;
}

void sp_cell_graph_find_cameras(sp_build *build, const sp_vis_settings *settings,
                                const sp_model *model, sp_cell_graph *graph)
{
    survey s = {.graph = graph, .volumes = sp_view_boxes_of(settings, model, graph->arena)};
    sp_model_view(model, &s.pack);
    graph->cells[SP_DISK_VIS_OUTSIDE].surroundings = SP_AMID_BACKS;
    sp_jobs_run(build, "camera cells", graph->cell_count - 1, survey_cell, &s, NULL);
}

void sp_cell_graph_prune(sp_cell_graph *graph)
{
    uint32_t *first_link = SP_NEW(graph->arena, uint32_t, graph->cell_count + 1);
    for (size_t i = 0; i < graph->links.count; i++)
        first_link[graph->links.items[i].from + 1]++;
    uint32_t *stack = SP_NEW(graph->arena, uint32_t, graph->cell_count);
    uint32_t height = 0;
    for (uint32_t i = 0; i < graph->cell_count; i++) {
        first_link[i + 1] += first_link[i];
        graph->cells[i].is_kept =
            graph->cells[i].surroundings == SP_AMID_FRONTS || i == SP_DISK_VIS_OUTSIDE;
        if (graph->cells[i].is_kept)
            stack[height++] = i;
    }
    while (height > 0) {
        uint32_t cell = stack[--height];
        for (uint32_t i = first_link[cell]; i < first_link[cell + 1]; i++) {
            uint32_t next = graph->links.items[i].to;
            if (!graph->cells[next].is_kept)
                stack[height++] = next;
            graph->cells[next].is_kept = true;
        }
    }
}
