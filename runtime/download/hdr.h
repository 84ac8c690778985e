/* How HDR texels are predicted, and how the errors are coded. Only integers are used, so that a
 * download's writer and its reader agree on any processor.
 *
 * The predictor is the median edge detector of LOCO-I (Weinberger, Seroussi and Sapiro 2000), in
 * the texel's own exponent. Light changes far more in strength than in hue, so red and blue are
 * then scaled by how far off green was.
 *
 * zstd's Huffman codes know no context, and spend at least a bit on each byte. So three small
 * errors share one byte, and the others are sorted by size into classes with planes of their own.
 */
#ifndef SP_DOWNLOAD_HDR_H
#define SP_DOWNLOAD_HDR_H

#include "runtime/download/predict.h"

enum { SP_HDR_BITS = 9, SP_HDR_MAX = 511, SP_HDR_EXPONENT_SHIFT = 27 };

/* A texel's first byte holds a green error below the first figure, and red and blue ones below the
 * second. Or else it is SP_HDR_FIRST_CLASS plus a class. Only the last class has a fourth plane. */
enum {
    SP_HDR_SMALL_GREEN = 9,
    SP_HDR_SMALL_HUE = 5,
    SP_HDR_FIRST_CLASS = SP_HDR_SMALL_GREEN * SP_HDR_SMALL_HUE * SP_HDR_SMALL_HUE,
    SP_HDR_CLASS_COUNT = 4
};

static inline size_t sp_hdr_plane_count(size_t rank)
{
    return rank + 1 < SP_HDR_CLASS_COUNT ? 3 : 4;
}

/* Counts the texels in each class from their first bytes. False if one of those means nothing. */
static inline bool sp_hdr_count_classes(const uint8_t *firsts, size_t count,
                                        size_t counts[SP_HDR_CLASS_COUNT])
{
    uint32_t histogram[256] = {0};
    for (size_t i = 0; i < count; i++)
        histogram[firsts[i]]++;
    size_t first = SP_HDR_FIRST_CLASS;
    for (size_t rank = 0; rank < SP_HDR_CLASS_COUNT; rank++)
        counts[rank] = histogram[first++];
    while (first < 256 && histogram[first] == 0)
        first++;
    return first == 256;
}

/* A texel, unpacked. */
typedef struct sp_hdr_value {
    int64_t channels[3]; /* each mantissa, shifted left by the exponent */
    int64_t exponent;
} sp_hdr_value;

SP_INLINE sp_hdr_value sp_hdr_unpack(uint32_t texel)
{
    sp_hdr_value value = {.exponent = texel >> SP_HDR_EXPONENT_SHIFT};
    SP_UNROLL
    for (unsigned channel = 0; channel < 3; channel++)
        value.channels[channel] = (int64_t)(texel >> SP_HDR_BITS * channel & SP_HDR_MAX)
                                  << value.exponent;
    return value;
}

SP_INLINE int64_t sp_median_edge(int64_t left, int64_t above, int64_t corner)
{
    int64_t plane = left + above - corner;
    int64_t low = left < above ? left : above;
    int64_t high = left < above ? above : left;
    plane = plane < low ? low : plane;
    return plane > high ? high : plane;
}

/* For texel `index` of a picture, or of a list if `row` is 0. `left` is the one before, or 0. */
SP_INLINE sp_hdr_value sp_hdr_predict(const uint8_t *texels, size_t index, size_t row,
                                      uint32_t left)
{
    sp_hdr_value guess = sp_hdr_unpack(left);
    if (row == 0 || index <= row)
        return guess;
    sp_hdr_value above = sp_hdr_unpack(sp_lane_load(texels + 4 * (index - row), 4));
    sp_hdr_value corner = sp_hdr_unpack(sp_lane_load(texels + 4 * (index - row - 1), 4));
    guess.exponent = sp_median_edge(guess.exponent, above.exponent, corner.exponent);
    SP_UNROLL
    for (unsigned c = 0; c < 3; c++)
        guess.channels[c] =
            sp_median_edge(guess.channels[c], above.channels[c], corner.channels[c]);
    return guess;
}

/* A channel's mantissa as it would be with another exponent. */
SP_INLINE uint32_t sp_hdr_mantissa(const sp_hdr_value *value, unsigned channel, uint32_t exponent)
{
    int64_t mantissa = value->channels[channel] >> exponent;
    return mantissa < SP_HDR_MAX ? (uint32_t)mantissa : SP_HDR_MAX;
}

/* The prediction for red or blue, once green is known. */
static inline uint32_t sp_hdr_follow_green(uint32_t predicted, uint32_t predicted_green,
                                           uint32_t green)
{
    if (predicted_green == 0)
        return green == 0 ? predicted : green;
    uint32_t scaled = (predicted * green + predicted_green / 2) / predicted_green;
    return scaled < SP_HDR_MAX ? scaled : SP_HDR_MAX;
}

/* Undoes the HDR filter for `count` texels. False if the content does not make sense. */
bool sp_restore_hdr(const uint8_t *in, size_t in_size, uint8_t *out, size_t count, size_t row);

#endif
