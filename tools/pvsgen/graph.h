/* Cells and portals while they are being built, and the steps that build them. */
#ifndef SP_PVSGEN_GRAPH_H
#define SP_PVSGEN_GRAPH_H

#include "tools/common/cache/work.h"
#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"
#include "tools/pvsgen/flat_graph.h"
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
    bool wants_row;          /* it is within the view volumes, and does not face backs */
    bool is_behind_geometry; /* in a large region that faces backs */
    bool is_outdoors;        /* there is nothing above it, or nothing below */
    bool
        is_in_slot; /* its points are strays in a narrow slot, and say little of an eye near them */

    bool is_kept;    /* it is written to the pack */
    uint32_t stored; /* its index there */
    uint32_t first_portal, portal_count;
} sp_graph_cell;

/* Everything here is in `arena`, and none of it is needed once the stage is over. */
typedef struct sp_cell_graph {
    sp_arena *arena;
    float smallest_hole; /* that is promised */
    float gap;           /* in metres: the narrowest that must be found */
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

/* These append a record, or merge it into a recent one that is otherwise alike. */
void sp_portals_add(sp_graph_portals *portals, const sp_graph_portal *portal, sp_arena *arena);
void sp_contents_add(sp_content_list *contents, const sp_content *content, sp_arena *arena);

void sp_contents_dedupe(sp_content_list *contents, sp_arena *scratch);

/* A portal between two cells that is shut by `door` or by nothing; or NULL. */
const sp_graph_portal *sp_cell_graph_find_portal(const sp_cell_graph *graph, uint32_t from,
                                                 uint32_t to, uint32_t door);

/* Sets each cell's surroundings, and the flags that follow from them. */
void sp_cell_graph_classify(sp_build *build, const sp_vis_settings *settings, const sp_model *model,
                            sp_cell_graph *graph);

/* Adds portals and contents for the gaps that the lattice has missed. False if the scene has too
 * many long edges to search. */
bool sp_cell_graph_find_gaps(sp_build *build, const sp_model *model, sp_cell_graph *graph);

/* Keeps only the cells that sight can get to from a camera's, without going behind the geometry. */
void sp_cell_graph_prune(sp_cell_graph *graph);

/* Merges cells, if there are too many. False if no merging brings them near the budget. */
bool sp_cell_graph_merge(sp_build *build, sp_cell_graph *graph, sp_model *model);

/* Whether a portal is clear, and stays within one of the blocks that are `width` cells wide. */
bool sp_portal_is_within(const sp_cell_graph *graph, const sp_graph_portal *portal, int width);

/* Numbers the kept cells. They are all in one zone, and have no rows. */
sp_flat_graph sp_cell_graph_flatten(sp_cell_graph *graph, sp_arena *arena);

/* Groups the flat cells into zones and bakes their rows. False if this process is a shard. */
bool sp_cell_graph_bake_pvs(sp_build *build, const sp_work_store *store, const sp_cell_graph *graph,
                            uint32_t features, sp_flat_graph *flat);

/* Puts the lattice and the flat cells into the model, allocating from `arena`. */
void sp_cell_graph_store(sp_build *build, const sp_cell_graph *graph, const sp_flat_graph *flat,
                         sp_arena *arena, sp_model *model);

/* Every step before flattening, from graph->lattice. The model is left without cells. False if the
 * scene is too tangled for the budget. */
bool sp_cell_graph_make(sp_build *build, const sp_vis_settings *settings, sp_cell_graph *graph,
                        sp_model *model);

#endif
