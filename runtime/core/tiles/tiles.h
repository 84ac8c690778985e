/* What the core's other parts need to know of tiles. Not part of the public API. */
#ifndef SP_CORE_TILES_H
#define SP_CORE_TILES_H

#include "runtime/core/pack/pack.h"

/* No section has kind 0, so a tile keeps the pointer to its library in that place. */
#define SP_LIBRARY_SLOT 0

/* Of an entry that exists. It is less than that of its pack only for a thin tile. */
uint64_t sp_tile_file_size(const sp_pack *index, uint32_t number);

/* The place of a key among those of a library, which ascend; or SP_NONE. */
uint32_t sp_find_key(const uint64_t *keys, uint32_t count, uint64_t key);

bool sp_piece_is_sound(const sp_pack *library, const sp_disk_piece *piece);

/* If a tile's texture is in a library that it is linked to, points both arguments there. */
void sp_follow_texture(const sp_pack **pack, uint32_t *texture);

/* Checks every number that a stream follows. It relies on no other check. */
bool sp_verify_tiles(const sp_pack *pack, sp_fault *fault);

#endif
