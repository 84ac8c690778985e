/* ---- Visibility ----
 * Kinds 104 to 119. Space is sampled at a lattice of points, which are grouped into cubic tiles and
 * labelled with cells. Sight passes from cell to cell through portals. */

#define SP_DISK_VIS_TILE_SIDE 8u /* in lattice points */
#define SP_DISK_VIS_MAX_DEPTH 12u
#define SP_DISK_VIS_MAX_CELLS 0x1000000u

/* Lattice point (i, j, k) lies at origin + spacing * (i, j, k). Boxes count `steps` to a spacing.
 */
typedef struct sp_disk_vis_grid {
    float origin[3];
    float spacing;
    uint32_t points[3]; /* along each axis */
    uint32_t steps;
    uint32_t depth; /* the tree's root is a cube of 2^depth tiles a side */
    uint32_t root;  /* as a child of a node */
    uint32_t zone_count;
    uint32_t reserved;
} sp_disk_vis_grid;
SP_DISK_SIZE(sp_disk_vis_grid, 48);

/* In steps from the grid's origin. */
typedef struct sp_disk_vis_box {
    uint16_t low[3];
    uint16_t high[3];
} sp_disk_vis_box;
SP_DISK_SIZE(sp_disk_vis_box, 12);

#define SP_DISK_VIS_LEAF 0x80000000u

/* A child is a node's index, SP_DISK_VIS_LEAF plus a leaf's index, or none where no cell is stored.
 * Bits 0, 1 and 2 of its place pick the upper half in x, y and z. */
typedef struct sp_disk_vis_node {
    uint32_t children[8];
} sp_disk_vis_node;
SP_DISK_SIZE(sp_disk_vis_node, 32);

/* A point's label counts from `first_cell` in VIS_LEAF_CELLS, where none means no stored cell. */
typedef struct sp_disk_vis_leaf {
    uint32_t first_cell;
    uint32_t labels;     /* a byte offset into VIS_LABELS */
    uint16_t cell_count; /* at least 1 */
    uint16_t label_bits; /* 1, 2 or 4 in a single tile; 0 if every label is 0 */
} sp_disk_vis_leaf;
SP_DISK_SIZE(sp_disk_vis_leaf, 12);

/* Two cells have no points, and no portal leads out of them: all that lies beyond the lattice, and
 * all that lies behind the scenery, from where any item may be seen. */
#define SP_DISK_VIS_OUTSIDE 0u
#define SP_DISK_VIS_BACKSTAGE 1u
#define SP_DISK_VIS_FIRST_CELL 2u

/* A row of the PVS has a bit for each item and then one for each zone, stored as run lengths. */
typedef struct sp_disk_vis_cell {
    sp_disk_vis_box bounds; /* of its points */
    uint32_t first_portal;
    uint32_t portal_count;
    uint32_t first_content;
    uint32_t content_count;
    uint32_t zone; /* it shares a bit in the PVS with the cells near it */
    uint32_t row;  /* a byte offset into VIS_ROWS, or none if no row was baked */
} sp_disk_vis_cell;
SP_DISK_SIZE(sp_disk_vis_cell, 36);

/* A portal's heading is 2 * axis if it is crossed towards lower coordinates, one more if towards
 * higher ones, or this if it may be crossed in any direction. */
#define SP_DISK_VIS_ANY_HEADING 6u
#define SP_DISK_VIS_HEADING_BITS 3u

/* One way only: out of the cell that lists it. */
typedef struct sp_disk_vis_portal {
    sp_disk_vis_box bounds;
    uint32_t target; /* the cell, shifted up by SP_DISK_VIS_HEADING_BITS, plus the heading */
    uint32_t door;   /* the node that shuts it, or none */
} sp_disk_vis_portal;
SP_DISK_SIZE(sp_disk_vis_portal, 20);

/* An item that can be seen from within a cell, and a box around the part of it that is near. */
typedef struct sp_disk_vis_content {
    sp_disk_vis_box bounds;
    uint32_t item;
} sp_disk_vis_content;
SP_DISK_SIZE(sp_disk_vis_content, 16);

/* A placed cluster that is worth drawing into the depth buffer. The most useful come first. */
typedef struct sp_disk_occluder {
    sp_disk_box bounds; /* in world space */
    uint32_t instance;
    uint32_t cluster;
    uint32_t item;
    uint32_t triangle_count;
} sp_disk_occluder;
SP_DISK_SIZE(sp_disk_occluder, 40);

#define SP_VIS_SECTIONS(X)                                                                         \
    X(VIS_GRID, 104, sp_disk_vis_grid, VISIBILITY)                                                 \
    X(VIS_NODES, 105, sp_disk_vis_node, VISIBILITY)                                                \
    X(VIS_LEAVES, 106, sp_disk_vis_leaf, VISIBILITY)                                               \
    X(VIS_LABELS, 107, uint8_t, VISIBILITY)                                                        \
    X(VIS_CELLS, 108, sp_disk_vis_cell, VISIBILITY)                                                \
    X(VIS_PORTALS, 109, sp_disk_vis_portal, VISIBILITY)                                            \
    X(VIS_CONTENTS, 110, sp_disk_vis_content, VISIBILITY)                                          \
    X(VIS_ROWS, 111, uint8_t, VISIBILITY)                                                          \
    X(VIS_LEAF_CELLS, 112, uint32_t, VISIBILITY)                                                   \
    X(OCCLUDERS, 113, sp_disk_occluder, VISIBILITY)
