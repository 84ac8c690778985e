/* The terrain's light tiles, for the runtime and the baker alike. Not part of the public API. */
#ifndef SP_CORE_TERRAIN_LIGHT_H
#define SP_CORE_TERRAIN_LIGHT_H

#include "runtime/core/light/light.h"

/* A leaf of the quadtrees. Its texels are 2^level times finer than the coarse map's. */
typedef struct sp_light_tile {
    uint32_t level;       /* 0 where the coarse map serves, and then the rest is 0 too */
    uint32_t column, row; /* among the tiles of its level */
    uint32_t x, y;        /* of its first texel, from the coarse map's first */
} sp_light_tile;

static inline sp_light_tile sp_light_tile_of(uint32_t node, uint32_t level, uint32_t column,
                                             uint32_t row)
{
    const uint32_t bits = SP_TERRAIN_LIGHT_TEXEL_BITS;
    const uint32_t mask = (1u << bits) - 1;
    return (sp_light_tile){level, column, row, node & mask, node >> bits & mask};
}

/* The tile at a point, which is given in coarse texels from the terrain's corner. */
sp_light_tile sp_light_tile_find(const sp_terrain_light *light, float x, float y);

/* The region of a tile, given that of the coarse map. */
sp_disk_light_region sp_light_tile_region(const sp_disk_light_region *coarse, sp_light_tile tile);

/* The region of the finest light at a point of the terrain, which must have the region `coarse`. */
sp_disk_light_region sp_terrain_light_region_at(const sp_pack *pack,
                                                const sp_disk_light_region *coarse, sp_vec3 point);

/* Where that light lies in the atlas. */
sp_atlas_point sp_terrain_light_locate(const sp_pack *pack, const sp_disk_light_region *coarse,
                                       sp_vec3 point);

#endif
