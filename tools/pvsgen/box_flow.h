/* The portal flow from several boxes of eyes at once. Each gives a row of the PVS. */
#ifndef SP_PVSGEN_BOX_FLOW_H
#define SP_PVSGEN_BOX_FLOW_H

#include "tools/pvsgen/flat_graph.h"

#define SP_FLOW_LANES 32

/* Eyes that are anywhere in a box, and in any of some cells. */
typedef struct sp_flow_source {
    sp_box bounds; /* in steps */
    const uint32_t *cells;
    uint32_t cell_count;
} sp_flow_source;

/* One thread's memory, for any number of runs. `features` are SP_FEATURE_*. */
typedef struct sp_box_flow sp_box_flow;
sp_box_flow *sp_box_flow_new(const sp_flat_graph *graph, uint32_t features, sp_arena *arena);

/* Sets bit k of `seen[i]` if source k may see item i with every door open, and of
 * `seen[item_count + z]` if it may see into zone z. `seen` must be zero at first. It is quickest
 * when the sources are neighbours. False if that needs a look at more than `work` portals and
 * contents. */
bool sp_box_flow_run(sp_box_flow *flow, const sp_flow_source *sources, uint32_t count, int64_t work,
                     uint32_t *seen);

#endif
