/* Cuts a node that is wider than a tile into one piece for each square. */
#ifndef SP_TILES_CUT_H
#define SP_TILES_CUT_H

#include "tools/scenec/pipeline/tiles/tiling.h"

/* Adds the pieces to the world's nodes, and their meshes to its source. Each piece is a root with
 * the node's name, rules and properties, and stands at its square's origin. */
sp_result sp_cut_into_squares(sp_tiling *world, uint32_t node);

/* The error for a world of more than SP_MAX_TILES. `cause` ends the sentence that says so. */
sp_result sp_fail_tile_count(const sp_tiling *world, const char *cause);

#endif
