/* Divides one leaf of the lattice into cells, and finds what is near each. */
#ifndef SP_PVSGEN_TILE_H
#define SP_PVSGEN_TILE_H

#include "tools/common/base/jobs.h"
#include "tools/pvsgen/lattice.h"

/* If a tile is in more components, the smallest share a label, which can only let more be seen. */
#define SP_TILE_LABELS 16

/* A bit for each heading (see sp_disk_vis_portal) in which the three edges that start at a point
 * cannot be followed. */
typedef uint8_t sp_stops;

typedef struct sp_tile_doors {
    sp_stops stops[SP_TILE_POINTS];
    uint32_t nodes[SP_TILE_POINTS][3]; /* of a door that crosses each edge, if any does */
} sp_tile_doors;

typedef struct sp_tile {
    uint8_t labels[SP_TILE_POINTS];
    sp_stops stops[SP_TILE_POINTS];
    /* For each axis, a bit for each edge that has a pocket: open space between two faces that cut
     * it, and that are not parallel. */
    uint64_t pockets[3][SP_TILE_POINTS / 64];
    sp_tile_doors *doors; /* or NULL */
} sp_tile;

typedef struct sp_leaf_cell {
    sp_box bounds;  /* of its points' places */
    sp_vec3 middle; /* the place of one of its more central points */

} sp_leaf_cell;

typedef struct sp_content {
    uint32_t cell;
    sp_disk_vis_content record;
} sp_content;

typedef struct sp_vis_leaf {
    const sp_cube *cube;
    sp_tile *tile; /* NULL if it is open */
    sp_leaf_cell *cells;
    uint32_t cell_count;
    uint32_t first_cell;
    sp_content *contents; /* their cells count from first_cell */
    uint32_t content_count;
    /* Cells that own a slot here which is out of their points' reach, with a box round it. */
    SP_LIST(sp_content) slots;
} sp_vis_leaf;

/* Fills in all but first_cell, from worker->results. */
void sp_vis_leaf_build(const sp_lattice *lattice, const sp_cube *cube, sp_worker *worker,
                       sp_vis_leaf *leaf);

/* Sets the labels and the cells of a leaf whose tile has its stops. */
void sp_tile_label(sp_arena *arena, sp_vis_leaf *leaf);

static inline int sp_tile_index(const int point[3])
{
    const int last = SP_TILE_SIDE - 1;
    return (point[0] & last) +
           SP_TILE_SIDE * ((point[1] & last) + SP_TILE_SIDE * (point[2] & last));
}

/* The bits of an sp_stops that belong to the edge along `axis`. */
static inline sp_stops sp_stops_of_axis(int axis)
{
    return (sp_stops)(3u << 2 * axis);
}

#endif
