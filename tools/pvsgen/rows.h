/* Codes the rows of the PVS for one batch of sources. */
#ifndef SP_PVSGEN_ROWS_H
#define SP_PVSGEN_ROWS_H

#include "tools/pvsgen/box_flow.h"

/* The first bytes of a coded batch. Its strings of runs follow, in the order of their sizes. */
typedef struct sp_row_batch {
    uint32_t base_size; /* of the bits that most of the rows have; 0 if there is one row */
    uint32_t sizes[SP_FLOW_LANES];
    uint32_t differences; /* a bit for each row that is stored as its difference from the base */
} sp_row_batch;

/* Bit k of `seen[i]` is bit i of row k. */
sp_bytes sp_rows_encode(const uint32_t *seen, size_t bit_count, uint32_t row_count,
                        sp_arena *arena);

#endif
