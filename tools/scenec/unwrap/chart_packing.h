/* Packs pieces of any outline into pages of one size. */
#ifndef SP_UNWRAP_CHART_PACKING_H
#define SP_UNWRAP_CHART_PACKING_H

#include "tools/common/base/arena.h"
#include "tools/common/geometry/footprint.h"

#include <stdbool.h>

typedef struct sp_spot {
    uint16_t x, y;
    uint32_t page;
} sp_spot;

typedef struct sp_piece {
    const uint8_t *mask; /* width * height, not 0 where it has a texel; NULL for a rectangle */
    uint32_t width, height;
    bool may_turn;
    bool twice; /* it needs two spots, in the same turn */

    uint32_t turn; /* the results: quarter turns, and the low corner after turning */
    sp_spot spots[2];
} sp_piece;

typedef struct sp_sheet {
    uint32_t width, height, page_count;
} sp_sheet;

/* Places the pieces with a free texel between any two, and then `single_count` lone texels in what
 * is left. No piece may be longer than SP_DISK_MAX_LIGHT_SIDE, and no page will be. */
sp_sheet sp_pack_charts(sp_arena *scratch, sp_piece *pieces, size_t count, sp_spot *singles,
                        size_t single_count);

/* About how many texels sp_pack_charts will need, found far sooner. */
double sp_estimate_chart_packing(const sp_piece *pieces, size_t count, size_t single_count);

/* Where a point of the piece lies after that many quarter turns. */
sp_vec2 sp_piece_turn(const sp_piece *piece, uint32_t turn, sp_vec2 point);

#endif
