/* The world's heightmap: a window of it for each tile, and triangles of it for what lies around. */
#ifndef SP_TILES_TERRAIN_H
#define SP_TILES_TERRAIN_H

#include "tools/scenec/pipeline/tiles/excerpt.h"

typedef SP_LIST(sp_square) sp_squares;

static inline bool sp_terrain_window_is_used(const sp_terrain_window *window)
{
    return window->last[0] > window->first[0] && window->last[1] > window->first[1];
}

/* Reads the heightmap into the spill, if the world has a terrain node. */
sp_result sp_tiling_terrain_load(sp_tiling *world);

/* Adds the squares that have some of it. False if there are too many. */
bool sp_tiling_terrain_squares(const sp_tiling *world, sp_arena *arena, sp_squares *squares);

/* Neighbours share the samples along their border, which are those nearest to the grid's line. */
sp_terrain_window sp_tiling_terrain_window(const sp_tiling *world, sp_square square);

sp_dbox sp_tiling_terrain_bounds(const sp_tiling *world, const sp_terrain_window *window);

/* Makes a material that lay over the whole terrain show the same on a window of it. */
void sp_tiling_terrain_crop_maps(const sp_tiling *world, const sp_terrain_window *window,
                                 sp_disk_material *material);

/* In place of the terrain's stage: adds a window as the model's heightfield. */
void sp_tiling_terrain_put(const sp_tiling *world, const sp_terrain_window *window,
                           const sp_stage_call *call);

/* Every sample of a window, as triangles about `origin`, with no material. */
sp_source_mesh sp_tiling_terrain_mesh(const sp_tiling *world, sp_arena *arena,
                                      const sp_terrain_window *window, const double origin[3]);

/* Says how far from the true ground a box of it may be drawn; or below 0 to leave it out. */
typedef double sp_terrain_tolerance(const void *context, const sp_dbox *box);

/* Adds what lies outside a tile's window, as triangles that are no finer than they need be. */
void sp_tiling_terrain_add_around(sp_excerpt *excerpt, const sp_terrain_window *window,
                                  sp_terrain_tolerance *tolerance, const void *context);

#endif
