/* The predictions that a download's writer subtracts and its reader adds back. They use integers
 * alone, so that both make the same ones on any processor.
 *
 * HDR texels are predicted by the median edge detector of LOCO-I (Weinberger, Seroussi and Sapiro
 * 2000), in the texel's own exponent. Light changes far more in strength than in hue, so red and
 * blue are then scaled by how far off green was. */
#ifndef SP_DOWNLOAD_PREDICT_H
#define SP_DOWNLOAD_PREDICT_H

#include "formats/spkz.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* 0, -1, 1, -2 and so on become 0, 1, 2, 3. `value` is read as a signed number of `bits` bits. */
static inline uint32_t sp_zigzag(uint32_t value, unsigned bits)
{
    return (value << 1 ^ (0 - (value >> (bits - 1) & 1))) & (UINT32_MAX >> (32 - bits));
}

static inline uint32_t sp_unzigzag(uint32_t code)
{
    return code >> 1 ^ (0 - (code & 1));
}

/* An integer of 1, 2 or 4 bytes, at any alignment. */
static inline uint32_t sp_lane_load(const uint8_t *at, size_t lane_size)
{
    uint32_t value = 0;
    memcpy(&value, at, lane_size);
    return value;
}

/* Word `index` of `count` that are stored as four planes. */
static inline uint32_t sp_planes_load(const uint8_t *planes, size_t count, size_t index)
{
    const uint8_t *at = planes + index;
    return at[0] | (uint32_t)at[count] << 8 | (uint32_t)at[2 * count] << 16 |
           (uint32_t)at[3 * count] << 24;
}

static inline bool sp_filter_fits(uint32_t filter, size_t stride)
{
    enum { MAX_VERTEX_SIZE = 256 };
    switch (filter) {
    case SP_SPKZ_FILTER_DELTA16:
        return stride % 2 == 0;
    case SP_SPKZ_FILTER_COLUMNS:
    case SP_SPKZ_FILTER_DELTA32:
        return stride % 4 == 0;
    case SP_SPKZ_FILTER_HDR:
        return stride == 4;
    case SP_SPKZ_FILTER_VERTICES:
        return stride % 4 == 0 && stride <= MAX_VERTEX_SIZE;
    case SP_SPKZ_FILTER_TRIANGLES:
        return stride == sizeof(sp_disk_corners);
    default:
        return filter < SP_SPKZ_FILTER_COUNT;
    }
}

/* For the lane at byte `at`: the same lane of the record before, plus in a picture whose rows have
 * `row_size` bytes the slope of the row above. */
static inline uint32_t sp_predict_lane(const uint8_t *records, size_t at, size_t lane_size,
                                       size_t stride, size_t row_size)
{
    uint32_t left = at >= stride ? sp_lane_load(records + at - stride, lane_size) : 0;
    if (row_size == 0 || at < row_size + stride)
        return left;
    const uint8_t *above = records + at - row_size;
    return left + sp_lane_load(above, lane_size) - sp_lane_load(above - stride, lane_size);
}

/* ---- HDR texels ---- */

enum { SP_HDR_BITS = 9, SP_HDR_MAX = 511, SP_HDR_EXPONENT_SHIFT = 27 };

typedef struct sp_hdr_neighbours {
    uint32_t left, above, corner;
} sp_hdr_neighbours;

static inline sp_hdr_neighbours sp_hdr_neighbours_of(const uint8_t *texels, size_t index,
                                                     size_t row)
{
    uint32_t left = index > 0 ? sp_lane_load(texels + 4 * (index - 1), 4) : 0;
    if (row == 0 || index <= row)
        return (sp_hdr_neighbours){left, left, left};
    const uint8_t *above = texels + 4 * (index - row);
    return (sp_hdr_neighbours){left, sp_lane_load(above, 4), sp_lane_load(above - 4, 4)};
}

/* A channel's mantissa as it would be with another exponent. */
static inline int32_t sp_hdr_rescale(uint32_t texel, unsigned channel, uint32_t exponent)
{
    uint64_t mantissa = texel >> SP_HDR_BITS * channel & SP_HDR_MAX;
    mantissa = mantissa << (texel >> SP_HDR_EXPONENT_SHIFT) >> exponent;
    return mantissa < SP_HDR_MAX ? (int32_t)mantissa : SP_HDR_MAX;
}

static inline uint32_t sp_hdr_predict(sp_hdr_neighbours around, unsigned channel, uint32_t exponent)
{
    int32_t left = sp_hdr_rescale(around.left, channel, exponent);
    int32_t above = sp_hdr_rescale(around.above, channel, exponent);
    int32_t plane = left + above - sp_hdr_rescale(around.corner, channel, exponent);
    int32_t low = left < above ? left : above;
    int32_t high = left < above ? above : left;
    plane = plane < low ? low : plane;
    return (uint32_t)(plane > high ? high : plane);
}

/* The prediction for red or blue, once green is known. */
static inline uint32_t sp_hdr_follow_green(uint32_t predicted, uint32_t predicted_green,
                                           uint32_t green)
{
    if (predicted_green == 0)
        return green;
    uint32_t scaled = (predicted * green + predicted_green / 2) / predicted_green;
    return scaled < SP_HDR_MAX ? scaled : SP_HDR_MAX;
}

#endif
