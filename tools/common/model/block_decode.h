/* Decodes the block-compressed formats BC1 to BC5, also known as S3TC and RGTC. */
#ifndef SP_COMMON_BLOCK_DECODE_H
#define SP_COMMON_BLOCK_DECODE_H

#include <stddef.h>
#include <stdint.h>

typedef enum sp_block_format {
    SP_BLOCK_BC1, /* with its one bit of alpha */
    SP_BLOCK_BC1_OPAQUE,
    SP_BLOCK_BC2,
    SP_BLOCK_BC3,
    SP_BLOCK_BC4, /* decoded as grey */
    SP_BLOCK_BC4_SIGNED,
    SP_BLOCK_BC5, /* decoded as a unit normal's x and y, with z in blue */
    SP_BLOCK_BC5_SIGNED
} sp_block_format;

/* The bytes for 4 x 4 pixels. */
size_t sp_block_size(sp_block_format format);

/* Writes 8-bit RGBA. Blocks come row by row, and may overhang the image. Signed values are moved
 * to the range from 0 to 255. */
void sp_decode_blocks(sp_block_format format, const uint8_t *blocks, uint32_t width,
                      uint32_t height, uint8_t *rgba);

#endif
