/* Looks up the lattice's points and searches along its edges, once the cells have been made. */
#ifndef SP_PVSGEN_LATTICE_SEARCH_H
#define SP_PVSGEN_LATTICE_SEARCH_H

#include "tools/pvsgen/graph.h"

/* The most points in a search's box. */
#define SP_SEARCH_POINTS 512

/* One for each thread. Set the first two fields, and leave the rest zero. */
typedef struct sp_lattice_reader {
    const sp_cell_graph *graph;
    bool open_doors;
    const sp_vis_leaf *recent[8]; /* by the parity of a tile's coordinates */
} sp_lattice_reader;

typedef struct sp_point_facts {
    uint32_t cell; /* SP_DISK_VIS_OUTSIDE beyond the lattice */
    sp_stops stops;
    const sp_vis_leaf *leaf; /* NULL beyond the lattice */
} sp_point_facts;

sp_point_facts sp_lattice_read(sp_lattice_reader *reader, const int point[3]);

/* The stops of the edge that leaves `point` with a heading. */
sp_stops sp_lattice_edge_stops(sp_lattice_reader *reader, const int point[3], uint32_t heading);

/* A breadth-first search. Each step is a point that it has reached. */
typedef struct sp_lattice_search {
    struct sp_search_step {
        int point[3];
        uint16_t previous; /* the step that led here */
        uint8_t heading;   /* from there */
    } steps[SP_SEARCH_POINTS];
    uint32_t count;
} sp_lattice_search;

/* Follows the edges that sight can take from `from`, within `box`. True if that comes to `to`,
 * which is then the last step. False also if the box has too many points. */
bool sp_lattice_find_path(sp_lattice_reader *reader, const sp_points *box, const int from[3],
                          const int to[3], sp_lattice_search *search);

/* Reaches every point of `box` that uncut edges connect to `from`. */
void sp_lattice_flood(sp_lattice_reader *reader, const sp_points *box, const int from[3],
                      sp_lattice_search *search);

#endif
