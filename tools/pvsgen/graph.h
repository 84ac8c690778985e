/* Cells and portals while they are being built, and the steps that build them. */
#ifndef SP_PVSGEN_GRAPH_H
#define SP_PVSGEN_GRAPH_H

#include "tools/common/cache/work.h"
#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"
#include "tools/pvsgen/tile.h"
#include "tools/pvsgen/viewpoints.h"

typedef struct sp_graph_portal {
    uint32_t from, to;
    uint32_t heading;
    uint32_t door;
    sp_disk_vis_box bounds;
    bool is_clear; /* some edge of it is not cut at all */
} sp_graph_portal;

typedef SP_LIST(sp_graph_portal) sp_graph_portals;
typedef SP_LIST(sp_content) sp_content_list;

typedef struct sp_graph_cell {
    const sp_vis_leaf *leaf; /* NULL for the two cells without points */
    sp_surroundings surroundings;
    bool wants_row;          /* it is within the view volumes, and not amid backs */
    bool is_behind_geometry; /* in a large region that is amid backs */
    bool is_outdoors;        /* there is nothing above it, or nothing below */
    bool is_kept;            /* it is written to the pack */
    uint32_t stored;         /* its index there */
} sp_graph_cell;

/* Everything here is in `arena`, and none of it is needed once the stage is over. */
typedef struct sp_cell_graph {
    sp_arena *arena;
    sp_lattice lattice;
    sp_vis_leaf *leaves;
    sp_graph_cell *cells;
    uint32_t cell_count;
    uint32_t *owners;   /* for each cell, the one that it has been merged into, or itself */
    int merge_count[2]; /* how often cells have been merged, indoors and outdoors */
    sp_graph_portals portals;
    sp_content_list contents;
    uint32_t gap_count; /* of the portals that gap rays added */
} sp_cell_graph;

static inline const sp_leaf_cell *sp_cell_graph_shape(const sp_cell_graph *graph, uint32_t cell)
{
    const sp_vis_leaf *leaf = graph->cells[cell].leaf;
    return &leaf->cells[cell - leaf->first_cell];
}

/* Makes the cells of graph->lattice, their contents and the portals between them. All are kept. */
void sp_cell_graph_build(sp_build *build, sp_cell_graph *graph);

/* Sorts the portals and the contents by cell, merging the boxes of those that are otherwise alike.
 */
void sp_cell_graph_dedupe(sp_cell_graph *graph);

/* Sets each cell's surroundings, and the flags that follow from them. */
void sp_cell_graph_classify(sp_build *build, const sp_vis_settings *settings, const sp_model *model,
                            sp_cell_graph *graph);

/* Adds portals for openings that the lattice missed. The model must hold the
 * graph with every cell kept. */
void sp_cell_graph_find_gaps(sp_build *build, const sp_model *model, sp_cell_graph *graph);

/* Keeps only the cells that sight can get to from a camera's, without going backstage. */
void sp_cell_graph_prune(sp_cell_graph *graph);

/* Merges cells, if there are too many, and leaves the model with a draft of them. False if no
 * merging brings them near the budget. */
bool sp_cell_graph_merge(sp_build *build, sp_cell_graph *graph, sp_model *model);

/* Whether a portal is clear, and stays within one of the blocks that are `width` cells wide. */
bool sp_portal_is_within(const sp_cell_graph *graph, const sp_graph_portal *portal, int width);

/* Puts the kept cells into the model, allocating from `arena`, all in one zone without a row. */
void sp_cell_graph_store(sp_build *build, sp_cell_graph *graph, sp_arena *arena, sp_model *model);

/* Groups the stored cells into zones and bakes their rows. False if this process is a shard. */
bool sp_cell_graph_bake_pvs(sp_build *build, const sp_work_store *store, const sp_cell_graph *graph,
                            sp_model *model);

/* All of the above but the PVS, from graph->lattice. False, leaving the model without cells, if
 * the scene is too tangled for the budget. */
bool sp_cell_graph_make(sp_build *build, const sp_vis_settings *settings, sp_cell_graph *graph,
                        sp_arena *arena, sp_model *model);

#endif
