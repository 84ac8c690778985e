/* BC1 to BC5, as the Khronos Data Format Specification defines S3TC and RGTC. A block stores two
 * end values, and for each of its 4 x 4 pixels a choice among them and the points between. */
#include "tools/common/model/block_decode.h"

#include "runtime/core/base/vec.h"

static uint64_t read_bits(const uint8_t *bytes, int size)
{
    uint64_t bits = 0;
    for (int i = 0; i < size; i++)
        bits |= (uint64_t)bytes[i] << 8 * i;
    return bits;
}

/* Two RGB565 ends and two bits a pixel. In BC1, ends in rising order mean only one midpoint, and
 * then transparent black. */
static void decode_colors(const uint8_t *block, sp_block_format format, uint8_t pixels[16][4])
{
    uint32_t palette[4][3];
    for (size_t end = 0; end < 2; end++) {
        uint32_t bits = (uint32_t)read_bits(block + 2 * end, 2);
        palette[end][0] = ((bits >> 11) * 255 + 15) / 31;
        palette[end][1] = ((bits >> 5 & 63) * 255 + 31) / 63;
        palette[end][2] = ((bits & 31) * 255 + 15) / 31;
    }
    bool one_midpoint =
        format <= SP_BLOCK_BC1_OPAQUE && read_bits(block, 2) <= read_bits(block + 2, 2);
    for (int c = 0; c < 3; c++) {
        palette[2][c] = one_midpoint ? (palette[0][c] + palette[1][c]) / 2
                                     : (2 * palette[0][c] + palette[1][c]) / 3;
        palette[3][c] = one_midpoint ? 0 : (palette[0][c] + 2 * palette[1][c]) / 3;
    }
    uint64_t choices = read_bits(block + 4, 4);
    for (int i = 0; i < 16; i++, choices >>= 2) {
        for (int c = 0; c < 3; c++)
            pixels[i][c] = (uint8_t)palette[choices & 3][c];
        if (format == SP_BLOCK_BC1 && one_midpoint && (choices & 3) == 3)
            pixels[i][3] = 0;
    }
}

/* Two ends and three bits a pixel. Ends in rising order mean four midpoints, then 0 and 255. */
static void decode_channel(const uint8_t *block, bool is_signed, int channel, uint8_t pixels[16][4])
{
    uint32_t bias = is_signed ? 0x80 : 0;
    uint32_t palette[8] = {block[0] ^ bias, block[1] ^ bias, 0, 0, 0, 0, 0, 255};
    uint32_t steps = palette[0] > palette[1] ? 7 : 5;
    for (uint32_t i = 1; i < steps; i++)
        palette[i + 1] = ((steps - i) * palette[0] + i * palette[1]) / steps;
    uint64_t choices = read_bits(block + 2, 6);
    for (int i = 0; i < 16; i++, choices >>= 3)
        pixels[i][channel] = (uint8_t)palette[choices & 7];
}

static void decode_block(sp_block_format format, const uint8_t *block, uint8_t pixels[16][4])
{
    memset(pixels, 255, 16 * sizeof *pixels);
    switch (format) {
    case SP_BLOCK_BC1:
    case SP_BLOCK_BC1_OPAQUE:
        decode_colors(block, format, pixels);
        break;
    case SP_BLOCK_BC2:
        for (int i = 0; i < 16; i++)
            pixels[i][3] = (uint8_t)(17 * (block[i / 2] >> 4 * (i % 2) & 15));
        decode_colors(block + 8, format, pixels);
        break;
    case SP_BLOCK_BC3:
        decode_channel(block, false, 3, pixels);
        decode_colors(block + 8, format, pixels);
        break;
    case SP_BLOCK_BC4:
    case SP_BLOCK_BC4_SIGNED:
        decode_channel(block, format == SP_BLOCK_BC4_SIGNED, 0, pixels);
        for (int i = 0; i < 16; i++)
            pixels[i][1] = pixels[i][2] = pixels[i][0];
        break;
    case SP_BLOCK_BC5:
    case SP_BLOCK_BC5_SIGNED:
        decode_channel(block, format == SP_BLOCK_BC5_SIGNED, 0, pixels);
        decode_channel(block + 8, format == SP_BLOCK_BC5_SIGNED, 1, pixels);
        for (int i = 0; i < 16; i++) {
            float x = (float)pixels[i][0] / 127.5f - 1;
            float y = (float)pixels[i][1] / 127.5f - 1;
            pixels[i][2] = (uint8_t)(127.5f * sqrtf(sp_max(1 - x * x - y * y, 0)) + 128);
        }
        break;
    }
}

size_t sp_block_size(sp_block_format format)
{
    bool one_channel = format == SP_BLOCK_BC4 || format == SP_BLOCK_BC4_SIGNED;
    return format <= SP_BLOCK_BC1_OPAQUE || one_channel ? 8 : 16;
}

void sp_decode_blocks(sp_block_format format, const uint8_t *blocks, uint32_t width,
                      uint32_t height, uint8_t *rgba)
{
    for (size_t top = 0; top < height; top += 4) {
        for (size_t left = 0; left < width; left += 4, blocks += sp_block_size(format)) {
            uint8_t pixels[16][4];
            decode_block(format, blocks, pixels);
            for (size_t i = 0; i < 16; i++)
                if (left + i % 4 < width && top + i / 4 < height)
                    memcpy(rgba + 4 * ((top + i / 4) * width + left + i % 4), pixels[i], 4);
        }
    }
}
