/* ---- Terrain ----
 * A pack has at most one heightfield. Rays, sweeps and the character meet it at full detail; it is
 * drawn in patches whose detail changes continuously with the eye. */

/* The `instance` of a hit on the terrain, and of its light region. Such a hit's `triangle` is
 * 2 * (row * (columns - 1) + column), plus 1 for the half of the cell that lies toward +X. */
#define SP_TERRAIN 0xFFFFFFFEu

/* Sample (column, row) stands at corner + (column, value, row) * scale. A cell's diagonal runs from
 * its lowest column and row to its highest. UVs run from (0, 0) at the first sample to (1, 1) at
 * the last, and the light `texel` of a point is its x and z less those of `corner`. */
typedef struct sp_terrain {
    const uint16_t *heights; /* row by row */
    uint32_t columns, rows;
    sp_vec3 corner, scale;
    sp_box bounds;
    sp_traits traits;
    uint32_t node;
    uint32_t level_count;
    uint32_t reserved[8];
} sp_terrain;

/* SP_ERR_MISSING if the pack has none. */
SP_API sp_status sp_terrain_get(const sp_pack *pack, sp_terrain *terrain);

/* The ground above or below `point`, or at the map's nearest edge, and its smooth normal there, as
 * it is shaded. `terrain` is from sp_terrain_get. `normal` may be NULL. */
SP_API sp_vec3 sp_terrain_ground(const sp_terrain *terrain, sp_vec3 point, sp_vec3 *normal);

#define SP_TERRAIN_PATCH_CELLS 16

/* A grid of 16 by 16 squares, cut along the same diagonal as the cells. Thirty-two bytes that can
 * go into a vertex buffer as they are. */
typedef struct sp_terrain_patch {
    uint32_t column, row; /* of its first sample */
    uint32_t level;       /* a square is 2^level cells wide */
    uint32_t reserved;
    /* At its corners, in the samples' order: 0 if it has the shape of the level above, and 1 if it
     * has its own. */
    float detail[4];
} sp_terrain_patch;

/* Lists the patches to draw for `view`, the nearest first. Of `options`, which may be NULL, it
 * takes the frustum, the clip planes, the traits and the level of detail. The patches fit together
 * exactly. With SP_ERR_FULL, `count` is the number needed. A pack without terrain gives none. */
SP_API sp_status sp_terrain_select(const sp_pack *pack, const sp_view *view,
                                   const sp_cull_options *options, sp_terrain_patch *patches,
                                   uint32_t capacity, uint32_t *count);

/* Where vertex (i, j) of a patch stands, with i and j from 0 to 16. Call it, or do as it does in a
 * vertex shader; the manual's page on terrain gives the steps. */
SP_API sp_vec3 sp_terrain_patch_vertex(const sp_terrain *terrain, const sp_terrain_patch *patch,
                                       uint32_t i, uint32_t j);
