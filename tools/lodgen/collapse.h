/* Simplifying a piece as far as it will go. */
#ifndef SP_LODGEN_COLLAPSE_H
#define SP_LODGEN_COLLAPSE_H

#include "tools/lodgen/piece.h"

/* Adds steps to a fresh piece, cheapest first, until the next would cost more than `limit` or its
 * pinned points leave nothing worth doing. */
void sp_piece_simplify(sp_piece *piece, float limit, sp_arena *scratch);

#endif
