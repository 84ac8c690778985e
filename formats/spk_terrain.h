/* ---- Terrain ----
 * Kinds 120 to 127. */

#define SP_DISK_MAX_TERRAIN_SIDE 32768u /* samples */
#define SP_DISK_TERRAIN_PATCH 16u       /* cells along the side of a node at level 0 */

/* A node's `error` is at least this many times that of every node one level down that touches it.
 */
#define SP_DISK_TERRAIN_ERROR_GROWTH 1.3f

/* There is one such record, or none. Sample (column, row), whose value is entry
 * row * columns + column of TERRAIN_HEIGHTS, stands at corner + (column, value, row) * scale. */
typedef struct sp_disk_terrain {
    float corner[3];
    float scale[3]; /* all above 0 */
    uint32_t columns;
    uint32_t rows;
    uint32_t node;
    uint32_t traits;
    uint32_t reserved[2];
} sp_disk_terrain;
SP_DISK_SIZE(sp_disk_terrain, 48);

/* A node at level L covers 16 * 2^L cells each way, and is drawn with every 2^Lth sample. The nodes
 * of level 0 come first, row by row, then those of each level above, up to the one that covers the
 * map. All values are in the unit of the samples. */
typedef struct sp_disk_terrain_node {
    uint16_t low, high;               /* of its samples */
    uint16_t around_low, around_high; /* of those and its eight neighbours' */
    float error; /* the most that it or a neighbour is drawn above or below a sample, or more */
} sp_disk_terrain_node;
SP_DISK_SIZE(sp_disk_terrain_node, 12);

#define SP_TERRAIN_SECTIONS(X)                                                                     \
    X(TERRAIN, 120, sp_disk_terrain, TERRAIN)                                                      \
    X(TERRAIN_HEIGHTS, 121, uint16_t, TERRAIN)                                                     \
    X(TERRAIN_NODES, 122, sp_disk_terrain_node, TERRAIN)
