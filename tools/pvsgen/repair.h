/* Makes the portals and contents that let sight follow a passage which the lattice has missed. */
#ifndef SP_PVSGEN_REPAIR_H
#define SP_PVSGEN_REPAIR_H

#include "tools/pvsgen/passage.h"

/* One for each job. Its lists grow in `arena`. */
typedef struct sp_repairs {
    sp_lattice_reader reader;
    sp_arena *arena;
    uint32_t door;   /* that shuts what is added next, or SP_NONE */
    sp_vec3 stretch; /* in spacings: a passage stands for those that are this far to either side */
    sp_graph_portals portals;
    sp_content_list annexes; /* boxes whose items a cell must list; each one's `item` is a leaf */
} sp_repairs;

/* Afterwards a portal between two cells holds `box`, which is in places. If the lattice already
 * joins them, this widens that portal, which has a heading. */
void sp_repair_portal(sp_repairs *repairs, uint32_t from, uint32_t to, sp_box box);

/* Afterwards the portals lead from each anchor to the next, and the last one's cell lists whatever
 * lies along the rest. */
void sp_repair_passage(sp_repairs *repairs, const sp_waypoint *waypoints, uint32_t count);

/* Adds the contents and the slots that annexes call for to the graph. */
void sp_repair_contents(sp_cell_graph *graph, sp_content_list *annexes);

#endif
