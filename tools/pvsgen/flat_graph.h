/* The kept cells of a graph, numbered as they will be in the pack, before they are packed. */
#ifndef SP_PVSGEN_FLAT_GRAPH_H
#define SP_PVSGEN_FLAT_GRAPH_H

#include "runtime/core/vis/cells.h"
#include "tools/common/model/model.h"

typedef struct sp_flat_graph {
    sp_disk_vis_grid grid;
    sp_vis_cell *cells;
    sp_disk_vis_portal *portals;
    sp_disk_vis_content *contents;
    uint32_t cell_count, portal_count, content_count;
    uint32_t item_count;
    sp_bytes rows;
} sp_flat_graph;

/* Puts the cells, portals, contents and rows into the model, allocating from `arena`. */
void sp_flat_graph_store(sp_build *build, const sp_flat_graph *graph, sp_arena *arena,
                         sp_model *model);

#endif
