/* The heightfield, its patches and its light.
 *
 * A pack has at most one heightfield. Rays, sweeps and the character meet it at full detail; it is
 * drawn in patches whose detail changes continuously with the eye. */
#ifndef SCENEPACK_TERRAIN_H
#define SCENEPACK_TERRAIN_H

#include "scenepack/cull.h"
#include "scenepack/light.h"

#ifdef __cplusplus
extern "C" {
#endif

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
 * exactly. With SP_ERR_FULL, `count` is the number needed. A pack without terrain gives none.
 *
 * With `options->terrain_triangles`, the ground with the greatest error on the screen is refined
 * until the next split would pass that budget. A patch counts as 512 triangles, and a budget below
 * that still gets one. It takes about 30 times as long as choosing the same patches by an error. */
SP_API sp_status sp_terrain_select(const sp_pack *pack, const sp_view *view,
                                   const sp_cull_options *options, sp_terrain_patch *patches,
                                   uint32_t capacity, uint32_t *count);

/* Where vertex (i, j) of a patch stands, with i and j from 0 to 16. Call it, or do as it does in a
 * vertex shader; the manual's page on terrain gives the steps. */
SP_API sp_vec3 sp_terrain_patch_vertex(const sp_terrain *terrain, const sp_terrain_patch *patch,
                                       uint32_t i, uint32_t j);

#define SP_TERRAIN_LIGHT_CELLS 16
#define SP_TERRAIN_LIGHT_TILE 0x80000000u
#define SP_TERRAIN_LIGHT_TEXEL_BITS 12

/* The terrain's region of the lightmap is a coarse map of all of it. Near other geometry it also
 * has finer tiles, on the same page, which these quadtrees lead to. Upload the nodes to find them
 * in a shader; the manual's page on terrain gives the steps. */
typedef struct sp_terrain_light {
    const uint32_t *nodes;
    uint32_t node_count;
    uint32_t columns, rows; /* of the roots, each of which covers 16 x 16 coarse texels */
    uint32_t depth;         /* the finest tiles are 2^depth times finer than the coarse map */
    uint32_t tile_count;
    uint32_t reserved[5];
} sp_terrain_light;

/* SP_ERR_MISSING if there are no tiles. */
SP_API sp_status sp_terrain_light_get(const sp_pack *pack, sp_terrain_light *light);

/* Like sp_light_region_get for SP_TERRAIN, but gives the region of the finest light at the x and z
 * of `point`. It holds only within that point's tile. */
SP_API sp_status sp_terrain_light_region(const sp_pack *pack, sp_vec3 point,
                                         sp_light_region *region);

#ifdef __cplusplus
}
#endif

#endif
