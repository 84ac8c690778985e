/* The filters of a download, as its writer applies them. */
#include "tools/scenedump/download/filter.h"

#include "runtime/download/codecs.h"
#include "runtime/download/hdr.h"
#include "tools/scenedump/download/taps.h"

#include <meshoptimizer.h>

void sp_pin_codec_versions(void)
{
    meshopt_encodeVertexVersion(0);
    meshopt_encodeIndexVersion(1);
}

void sp_split_planes(const void *records, size_t count, size_t stride, size_t unit, uint8_t *out)
{
    for (size_t field = 0; field < stride; field += unit) {
        const uint8_t *in = (const uint8_t *)records + field;
        for (size_t i = 0; i < count; i++, in += stride)
            for (size_t k = 0; k < unit; k++)
                *out++ = in[k];
    }
}

static inline void subtract_predictions(const sp_spkz_block *block, const uint8_t *records,
                                        size_t count, size_t lane_size, uint8_t *out)
{
    size_t stride = block->stride;
    size_t row_size = block->row < count ? block->row * stride : 0;
    for (size_t at = 0; at < count * stride; at += lane_size) {
        uint32_t error = sp_lane_load(records + at, lane_size) -
                         sp_predict_lane(records, at, lane_size, stride, row_size);
        uint32_t code = sp_zigzag(error, 8 * (unsigned)lane_size);
        memcpy(out + at, &code, lane_size);
    }
}

/* The low bytes of the three channels' errors, then their ninth bits, then the exponent's. */
static uint32_t hdr_errors(uint32_t texel, sp_hdr_value guess)
{
    uint32_t exponent = texel >> SP_HDR_EXPONENT_SHIFT;
    uint32_t errors = (exponent - (uint32_t)guess.exponent) << SP_HDR_EXPONENT_SHIFT;
    uint32_t green = texel >> SP_HDR_BITS & SP_HDR_MAX;
    uint32_t predicted_green = sp_hdr_mantissa(&guess, 1, exponent);
    for (unsigned channel = 0; channel < 3; channel++) {
        uint32_t predicted = sp_hdr_mantissa(&guess, channel, exponent);
        if (channel != 1)
            predicted = sp_hdr_follow_green(predicted, predicted_green, green);
        uint32_t code = sp_zigzag((texel >> SP_HDR_BITS * channel) - predicted, SP_HDR_BITS);
        errors |= (code & 0xFF) << 8 * channel | code >> 8 << (24 + channel);
    }
    return errors;
}

static uint8_t first_byte_of(uint32_t errors)
{
    enum { SMALL_LIMIT = 32, MEDIUM_LIMIT = 96 };
    uint32_t red = errors & 0xFF;
    uint32_t green = errors >> 8 & 0xFF;
    uint32_t blue = errors >> 16 & 0xFF;
    uint32_t hue = red > blue ? red : blue;
    if (errors >> 24)
        return SP_HDR_FIRST_CLASS + SP_HDR_CLASS_COUNT - 1;
    if (green < SP_HDR_SMALL_GREEN && hue < SP_HDR_SMALL_HUE)
        return (uint8_t)((green * SP_HDR_SMALL_HUE + red) * SP_HDR_SMALL_HUE + blue);
    uint32_t size = green > 2 * hue ? green : 2 * hue;
    return (uint8_t)(SP_HDR_FIRST_CLASS + (size >= SMALL_LIMIT) + (size >= MEDIUM_LIMIT));
}

/* Returns the size. */
static size_t encode_hdr(sp_arena *arena, const uint8_t *texels, size_t count, size_t row,
                         uint8_t *out)
{
    uint32_t *errors = SP_NEW(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t left = i > 0 ? sp_lane_load(texels + 4 * (i - 1), 4) : 0;
        errors[i] =
            hdr_errors(sp_lane_load(texels + 4 * i, 4), sp_hdr_predict(texels, i, row, left));
        out[i] = first_byte_of(errors[i]);
    }
    size_t counts[SP_HDR_CLASS_COUNT];
    (void)sp_hdr_count_classes(out, count, counts);
    size_t size = count;
    for (size_t rank = 0; rank < SP_HDR_CLASS_COUNT; rank++) {
        for (size_t i = 0, at = size; i < count; i++) {
            if (out[i] != SP_HDR_FIRST_CLASS + rank)
                continue;
            for (size_t plane = 0; plane < sp_hdr_plane_count(rank); plane++)
                out[at + plane * counts[rank]] = (uint8_t)(errors[i] >> 8 * plane);
            at++;
        }
        size += sp_hdr_plane_count(rank) * counts[rank];
    }
    return size;
}

static void encode_by_taps(const sp_spkz_block *block, const uint8_t *records, size_t count,
                           uint8_t *out)
{
    sp_spkz_taps taps[SP_SPKZ_MAX_TAPPED_STRIDE];
    sp_choose_taps(block, records, count, taps);
    memcpy(out, taps, block->stride * sizeof *taps);
    out += block->stride * sizeof *taps;
    for (size_t lane = 0; lane < block->stride; lane++)
        for (size_t at = lane; at < count * block->stride; at += block->stride)
            *out++ = (uint8_t)(records[at] - sp_predict_by_taps(records, at, &taps[lane]));
}

/* What the filter splits into planes. */
static const uint8_t *errors_of(sp_arena *arena, const sp_spkz_block *block, const uint8_t *records,
                                size_t count)
{
    if (block->filter == SP_SPKZ_FILTER_PLANES)
        return records;
    uint8_t *errors = sp_arena_alloc(arena, count, block->stride);
    if (block->filter == SP_SPKZ_FILTER_DELTA8)
        subtract_predictions(block, records, count, 1, errors);
    if (block->filter == SP_SPKZ_FILTER_DELTA16)
        subtract_predictions(block, records, count, 2, errors);
    if (block->filter == SP_SPKZ_FILTER_DELTA32)
        subtract_predictions(block, records, count, 4, errors);
    return errors;
}

/* The codec does not say how it turned each triangle, so they are decoded to see. Returns the size,
 * or 0 if one does not come back. */
static size_t encode_triangles(sp_arena *arena, const uint32_t *indices, size_t count, uint8_t *out,
                               size_t capacity)
{
    size_t size = meshopt_encodeIndexBuffer(out + count, capacity - count, indices, 3 * count);
    uint32_t *turned = SP_NEW(arena, uint32_t, 3 * count);
    if (!sp_codec_triangles(out + count, size, turned, count))
        return 0;
    for (size_t i = 0; i < count; i++, indices += 3, turned += 3) {
        const uint32_t round[5] = {turned[0], turned[1], turned[2], turned[0], turned[1]};
        uint8_t first = 0;
        while (memcmp(round + first, indices, 3 * sizeof *indices) != 0)
            if (++first == 3)
                return 0;
        out[i] = first;
    }
    return count + size;
}

sp_bytes sp_filter_records(sp_arena *arena, const sp_spkz_block *block, const uint8_t *records,
                           size_t count, size_t reserved_size)
{
    size_t stride = block->stride;
    size_t size = count * stride;
    if (block->filter == SP_SPKZ_FILTER_VERTICES)
        size = meshopt_encodeVertexBufferBound(count, stride);
    if (block->filter == SP_SPKZ_FILTER_TRIANGLES)
        size = count + meshopt_encodeIndexBufferBound(3 * count, UINT32_MAX);
    if (block->filter == SP_SPKZ_FILTER_HDR)
        size += count;
    if (block->filter == SP_SPKZ_FILTER_TAPS)
        size += stride * sizeof(sp_spkz_taps);
    uint8_t *start = sp_arena_alloc(arena, reserved_size + size, 1);
    uint8_t *out = start + reserved_size;
    if (count == 0)
        return (sp_bytes){start, reserved_size};

    if (block->filter == SP_SPKZ_FILTER_NONE)
        memcpy(out, records, size);
    else if (block->filter == SP_SPKZ_FILTER_COLUMNS)
        sp_split_planes(records, count, stride, 4, out);
    else if (block->filter == SP_SPKZ_FILTER_VERTICES)
        size = meshopt_encodeVertexBuffer(out, size, records, count, stride);
    else if (block->filter == SP_SPKZ_FILTER_TRIANGLES)
        size = encode_triangles(arena, (const uint32_t *)records, count, out, size);
    else if (block->filter == SP_SPKZ_FILTER_HDR)
        size = encode_hdr(arena, records, count, block->row, out);
    else if (block->filter == SP_SPKZ_FILTER_TAPS)
        encode_by_taps(block, records, count, out);
    else
        sp_split_planes(errors_of(arena, block, records, count), count, stride, 1, out);
    return size > 0 ? (sp_bytes){start, reserved_size + size} : (sp_bytes){0};
}
