/* S3TC decoding, as OpenGL's EXT_texture_compression_s3tc specifies it for RGB DXT1 and DXT5.
 *
 * A block of 4 x 4 texels holds two end points, and for each texel an index into a palette that is
 * interpolated between them. DXT5 puts a block of alpha before its block of colour. */
#include "runtime/gl/s3tc.h"

#include <string.h>

enum { BLOCK_SIDE = 4, BLOCK_TEXELS = BLOCK_SIDE * BLOCK_SIDE, BLOCK_SIZE = 8 };

static uint64_t read_little_endian(const uint8_t *bytes, int size)
{
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | bytes[size];
    return value;
}

/* `step` out of `steps` along the way from `first` to `last`, rounded. */
static uint8_t interpolate(uint32_t first, uint32_t last, uint32_t step, uint32_t steps)
{
    return (uint8_t)((first * (steps - step) + last * step + steps / 2) / steps);
}

/* A DXT1 block whose end points do not descend has three colours, and black. */
static void decode_color(const uint8_t *block, bool is_dxt1, uint8_t texels[BLOCK_TEXELS][4])
{
    static const uint32_t shifts[3] = {11, 5, 0};
    static const uint32_t masks[3] = {31, 63, 31};
    uint32_t first = (uint32_t)read_little_endian(block, 2);
    uint32_t last = (uint32_t)read_little_endian(block + 2, 2);
    uint64_t indices = read_little_endian(block + 4, 4);
    bool has_black = is_dxt1 && first <= last;
    for (int channel = 0; channel < 3; channel++) {
        uint32_t mask = masks[channel];
        uint8_t a = interpolate(0, UINT8_MAX, first >> shifts[channel] & mask, mask);
        uint8_t b = interpolate(0, UINT8_MAX, last >> shifts[channel] & mask, mask);
        const uint8_t palette[4] = {a, b, interpolate(a, b, 1, has_black ? 2 : 3),
                                    has_black ? 0 : interpolate(a, b, 2, 3)};
        for (int i = 0; i < BLOCK_TEXELS; i++)
            texels[i][channel] = palette[indices >> 2 * i & 3];
    }
}

/* A block whose end points do not descend has six values, and then 0 and 255. */
static void decode_alpha(const uint8_t *block, uint8_t texels[BLOCK_TEXELS][4])
{
    uint8_t palette[8] = {block[0], block[1], [6] = 0, [7] = UINT8_MAX};
    uint32_t steps = block[0] > block[1] ? 7 : 5;
    for (uint32_t step = 1; step < steps; step++)
        palette[step + 1] = interpolate(block[0], block[1], step, steps);
    uint64_t indices = read_little_endian(block + 2, 6);
    for (int i = 0; i < BLOCK_TEXELS; i++)
        texels[i][3] = palette[indices >> 3 * i & 7];
}

void sp_gl_decode_s3tc(uint32_t format, const sp_mip *mip, uint8_t *rgba)
{
    const uint8_t *block = mip->data;
    uint8_t texels[BLOCK_TEXELS][4];
    memset(texels, UINT8_MAX, sizeof texels);
    for (size_t top = 0; top < mip->height; top += BLOCK_SIDE)
        for (size_t left = 0; left < mip->width; left += BLOCK_SIDE) {
            if (format == SP_TEXTURE_BC3) {
                decode_alpha(block, texels);
                block += BLOCK_SIZE;
            }
            decode_color(block, format == SP_TEXTURE_BC1, texels);
            block += BLOCK_SIZE;
            size_t width = mip->width - left < BLOCK_SIDE ? mip->width - left : BLOCK_SIDE;
            for (size_t y = 0; y < BLOCK_SIDE && top + y < mip->height; y++)
                memcpy(&rgba[4 * ((top + y) * mip->width + left)], texels[BLOCK_SIDE * y],
                       4 * width);
        }
}
