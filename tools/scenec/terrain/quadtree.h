/* Measures the nodes of a heightfield's quadtree. */
#ifndef SP_TERRAIN_QUADTREE_H
#define SP_TERRAIN_QUADTREE_H

#include "runtime/core/terrain/terrain.h"
#include "tools/common/base/build.h"

/* `field` has its layout and its heights. The nodes are in build->arena. */
const sp_disk_terrain_node *sp_quadtree_build(sp_build *build, const sp_heightfield *field);

/* The same for one of several maps that abut: its borders are always drawn at full detail. */
const sp_disk_terrain_node *sp_quadtree_build_with_exact_borders(sp_build *build,
                                                                 const sp_heightfield *field);

#endif
