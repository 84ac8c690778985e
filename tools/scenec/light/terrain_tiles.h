/* The steps of a bake that make the terrain's light tiles one surface. */
#ifndef SP_LIGHT_TERRAIN_TILES_H
#define SP_LIGHT_TERRAIN_TILES_H

#include "runtime/core/light/terrain_light.h"
#include "tools/scenec/light/estimate.h"

typedef SP_LIST(sp_light_tile) sp_light_tiles;

/* Every tile, the coarsest first. */
sp_light_tiles sp_list_terrain_tiles(sp_arena *arena, const sp_pack *pack);

/* Where the sample of a tile's texel is listed. Level 0 stands for the whole coarse map. */
uint32_t *sp_terrain_tile_texel(const sp_texel_samples *samples, sp_light_tile tile, uint32_t x,
                                uint32_t y);

/* Links the samples on each tile's border to those beyond it, for the denoiser. */
void sp_link_terrain_tiles(sp_build *build, sp_texel_samples *samples);

/* Makes the two sides of each border agree. Of two samples in one place, a `fixed` one is kept. */
void sp_stitch_terrain_tiles(sp_build *build, const sp_texel_samples *samples, const bool *fixed,
                             sp_estimate *light);

#endif
