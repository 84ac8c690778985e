/* The stretches of a pack's sections that belong to one instanced mesh. Another pack with the same
 * mesh has the same *pieces*, but for where their indices count from. */
#ifndef SP_COMMON_MESH_PIECES_H
#define SP_COMMON_MESH_PIECES_H

#include "tools/common/model/model.h"

typedef struct sp_mesh_piece {
    uint32_t kind;       /* of its section */
    size_t offset, size; /* in that, in bytes */
} sp_mesh_piece;

typedef SP_LIST(sp_mesh_piece) sp_mesh_pieces;

/* Of a sound pack, in the order of its bytes. None overlap, and the smallest are left out. */
sp_mesh_pieces sp_find_mesh_pieces(sp_arena *arena, const sp_pack *pack);

/* A piece as a library stores it; see sp_disk_piece. */
typedef struct sp_lifted_piece {
    uint64_t key; /* of its kind, bytes and marks; never 0 */
    sp_bytes bytes, marks;
    uint32_t addends[2]; /* that put it back */
} sp_lifted_piece;

sp_lifted_piece sp_lift_piece(sp_arena *arena, const sp_pack *pack, sp_mesh_piece piece);

#endif
