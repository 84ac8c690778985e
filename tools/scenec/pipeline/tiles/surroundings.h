/* What a tile is baked among: the part of the world that can light it, shade it or touch it. */
#ifndef SP_TILES_SURROUNDINGS_H
#define SP_TILES_SURROUNDINGS_H

#include "tools/scenec/pipeline/tiles/excerpt.h"

/* In metres. Surfaces of two tiles that are nearer than this touch. */
#define SP_TOUCH_DISTANCE 0.002f

/* Makes the world's trees of nodes. */
void sp_surroundings_prepare(sp_tiling *world);

/* Adds to a tile's excerpt the lamps, materials and textures of its surroundings, and gives their
 * triangles as another excerpt with the same materials. */
sp_excerpt sp_surroundings_gather(sp_excerpt *own, const sp_tiling_tile *tile);

#endif
