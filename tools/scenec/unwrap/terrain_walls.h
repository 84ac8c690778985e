/* The thin walls that stand on the terrain, with ground in view on both of their sides. */
#ifndef SP_UNWRAP_TERRAIN_WALLS_H
#define SP_UNWRAP_TERRAIN_WALLS_H

#include "tools/common/base/build.h"
#include "tools/scenec/unwrap/terrain_footprints.h"

/* Footprints along them. The `blur` of each is the widest texel that keeps its two sides apart. The
 * result is in build->scratch. */
sp_ground_footprints sp_find_terrain_walls(sp_build *build, const sp_terrain *terrain,
                                           const sp_welded *welded);

#endif
