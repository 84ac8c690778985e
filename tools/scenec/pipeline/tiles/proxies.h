/* Simplified copies of the world's meshes, which stand for them far out in a tile's surroundings.
 */
#ifndef SP_TILES_PROXIES_H
#define SP_TILES_PROXIES_H

#include "tools/scenec/pipeline/tiles/tiling.h"

/* Appends the proxies to the source's meshes, and fills in `world->proxies`. */
sp_result sp_proxies_make(sp_tiling *world);

/* The coarsest of a mesh's proxies that is within `tolerance`, in the mesh's units; or the mesh. */
uint32_t sp_proxy_within(const sp_tiling *world, uint32_t mesh, double tolerance);

#endif
