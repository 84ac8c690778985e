/* Storing once the meshes that several tiles of a world have. */
#ifndef SP_COMMON_TILE_SHARING_H
#define SP_COMMON_TILE_SHARING_H

#include "tools/common/model/tile_folder.h"

/* Every file must be a whole pack. What the tiles repeat goes into the library, which is added to
 * the list if need be, and those tiles become thin: sp_tile_assemble gives their very bytes back.
 */
sp_result sp_share_meshes(sp_build *build, sp_spill *spill, sp_tile_list *tiles);

#endif
