/* Undoes the filters, which rearrange records so that zstd finds more in them, and expands repeats,
 * which are LZ77 by whole records: a vertex that is split at a seam, or kept by a coarse level,
 * is sent once, and what is left is smooth enough for differences. */
#include "runtime/download/records.h"

#include "runtime/download/codecs.h"
#include "runtime/download/hdr.h"

/* `unit` is a constant at each call, so that the copies become single moves. */
static inline void interleave(const uint8_t *in, uint8_t *out, size_t count, size_t stride,
                              size_t unit)
{
    enum { BATCH = 256 }; /* records, which stay in the cache while each plane visits them */
    for (size_t first = 0; first < count; first += BATCH) {
        size_t end = count - first < BATCH ? count : first + BATCH;
        for (size_t field = 0; field < stride; field += unit)
            for (size_t i = first; i < end; i++)
                memcpy(out + i * stride + field, in + field * count + i * unit, unit);
    }
}

static inline void add_predictions(uint8_t *records, size_t count, size_t stride, size_t row,
                                   size_t lane_size)
{
    size_t row_size = row < count ? row * stride : 0;
    for (size_t at = 0; at < count * stride; at += lane_size) {
        uint32_t value = sp_unzigzag(sp_lane_load(records + at, lane_size)) +
                         sp_predict_lane(records, at, lane_size, stride, row_size);
        memcpy(records + at, &value, lane_size);
    }
}

static bool restore_by_taps(const uint8_t *in, size_t in_size, uint8_t *out, size_t count,
                            size_t stride)
{
    sp_spkz_taps taps[SP_SPKZ_MAX_TAPPED_STRIDE];
    if (in_size != stride * (sizeof *taps + count))
        return false;
    memcpy(taps, in, stride * sizeof *taps);
    const uint8_t *planes = in + stride * sizeof *taps;
    for (size_t i = 0, at = 0; i < count; i++)
        for (size_t lane = 0; lane < stride; lane++, at++)
            out[at] =
                (uint8_t)(planes[lane * count + i] + sp_predict_by_taps(out, at, &taps[lane]));
    return true;
}

/* The index codec may start a triangle at any corner, so a byte for each says which came first. */
static bool restore_triangles(const uint8_t *in, size_t in_size, uint8_t *out, size_t count)
{
    uint32_t *indices = (uint32_t *)out;
    if ((uintptr_t)out % 4 != 0 || in_size < count ||
        !sp_codec_triangles(in + count, in_size - count, indices, count))
        return false;
    for (size_t i = 0; i < count; i++, indices += 3) {
        if (in[i] > 2)
            return false;
        const uint32_t round[5] = {indices[0], indices[1], indices[2], indices[0], indices[1]};
        for (size_t corner = 0; corner < 3; corner++)
            indices[corner] = round[in[i] + corner];
    }
    return true;
}

static bool unfilter(const sp_spkz_block *block, const uint8_t *in, size_t in_size, uint8_t *out,
                     size_t count)
{
    size_t stride = block->stride;
    if (count == 0)
        return in_size == 0;
    if (block->filter == SP_SPKZ_FILTER_VERTICES)
        return sp_codec_vertices(in, in_size, out, count, stride);
    if (block->filter == SP_SPKZ_FILTER_TRIANGLES)
        return restore_triangles(in, in_size, out, count);
    if (block->filter == SP_SPKZ_FILTER_HDR)
        return sp_restore_hdr(in, in_size, out, count, block->row);
    if (block->filter == SP_SPKZ_FILTER_TAPS)
        return restore_by_taps(in, in_size, out, count, stride);
    if (in_size != count * stride)
        return false;

    if (block->filter == SP_SPKZ_FILTER_NONE)
        memcpy(out, in, in_size);
    else if (block->filter == SP_SPKZ_FILTER_COLUMNS)
        interleave(in, out, count, stride, 4);
    else
        interleave(in, out, count, stride, 1);

    if (block->filter == SP_SPKZ_FILTER_DELTA8)
        add_predictions(out, count, stride, block->row, 1);
    else if (block->filter == SP_SPKZ_FILTER_DELTA16)
        add_predictions(out, count, stride, block->row, 2);
    else if (block->filter == SP_SPKZ_FILTER_DELTA32)
        add_predictions(out, count, stride, block->row, 4);
    return true;
}

static bool expand_repeats(const sp_spkz_block *block, const uint8_t *codes, const uint8_t *fresh,
                           uint8_t *image, size_t image_size)
{
    size_t stride = block->stride;
    size_t count = block->size / stride;
    size_t source_count = (image_size - (size_t)block->source) / stride;
    uint8_t *out = image + block->offset;
    uint32_t cursor = 0; /* the record of the source after the one that was last copied */
    for (size_t i = 0; i < count; i++, out += stride) {
        uint32_t code = sp_planes_load(codes, count, i);
        const uint8_t *from = fresh;
        if (code == 0) {
            fresh += stride;
        } else if (code & SP_SPKZ_REPEAT_NEAR) {
            size_t distance = code / 2 + 1;
            if (distance > i)
                return false;
            from = out - distance * stride;
        } else {
            cursor += sp_unzigzag(code / 2 - 1);
            if (cursor >= source_count)
                return false;
            from = image + block->source + cursor++ * stride;
        }
        memmove(out, from, stride);
    }
    return true;
}

bool sp_restore_records(const sp_spkz_block *block, const uint8_t *content, size_t content_size,
                        uint8_t *image, size_t image_size, uint8_t *spare)
{
    if (block->stride == 0 || block->size % block->stride != 0 ||
        !sp_filter_fits(block->filter, block->stride))
        return false;
    size_t count = block->size / block->stride;
    if (block->type == SP_SPKZ_BLOCK_RECORDS)
        return unfilter(block, content, content_size, image + block->offset, count);

    size_t codes_size = count * sizeof(uint32_t);
    if (content_size < codes_size || block->source > image_size)
        return false;
    size_t fresh_count = 0;
    for (size_t i = 0; i < count; i++)
        fresh_count += sp_planes_load(content, count, i) == 0;
    return unfilter(block, content + codes_size, content_size - codes_size, spare, fresh_count) &&
           expand_repeats(block, content, spare, image, image_size);
}
