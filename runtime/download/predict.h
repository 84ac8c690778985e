/* The predictions that a download's writer subtracts and its reader adds back. They use integers
 * alone, so that both make the same ones on any processor. */
#ifndef SP_DOWNLOAD_PREDICT_H
#define SP_DOWNLOAD_PREDICT_H

#include "formats/spkz.h"
#include "runtime/core/base/simd.h"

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
    case SP_SPKZ_FILTER_TAPS:
        return stride <= SP_SPKZ_MAX_TAPPED_STRIDE;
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

/* For the byte at `at`, modulo 256. */
static inline uint32_t sp_predict_by_taps(const uint8_t *records, size_t at,
                                          const sp_spkz_taps *taps)
{
    uint32_t values[3];
    SP_UNROLL
    for (size_t i = 0; i < 3; i++)
        values[i] = (size_t)taps->distances[i] - 1 < at ? records[at - taps->distances[i]] : 0;
    return values[0] + values[1] - values[2];
}

#endif
