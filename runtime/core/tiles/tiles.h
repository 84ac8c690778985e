/* What the core's other parts need to know of tiles. Not part of the public API. */
#ifndef SP_CORE_TILES_H
#define SP_CORE_TILES_H

#include "runtime/core/pack/pack.h"

/* No section has kind 0, so a tile keeps the pointer to its library in that place. */
#define SP_LIBRARY_SLOT 0

/* If a tile's texture is in a library that it is linked to, points both arguments there. */
void sp_follow_texture(const sp_pack **pack, uint32_t *texture);

/* Checks every number that a stream follows. It relies on no other check. */
bool sp_verify_tiles(const sp_pack *pack, sp_fault *fault);

#endif
