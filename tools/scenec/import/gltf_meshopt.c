/* Buffer views under EXT_meshopt_compression and KHR_meshopt_compression.
 *
 * meshoptimizer decodes all of the first. The second adds version 1 of the attribute stream and a
 * colour filter, which Debian's release lacks; they follow appendices A and B of its specification.
 */
#include "runtime/core/base/vec.h"
#include "tools/scenec/import/gltf.h"

#include <meshoptimizer.h>

/* ---- Version 1 of the attribute stream ---- */

enum {
    VERSION_1_HEADER = 0xA1,
    MAX_STRIDE = 256,
    MAX_BLOCK_SIZE = 8192,
    MAX_BLOCK_ELEMENTS = 256,
    GROUP_ELEMENTS = 16,
    MIN_TAIL_SIZE = 24
};

enum { CONTROL_ZERO = 2, CONTROL_LITERAL };
enum { CHANNEL_BYTES, CHANNEL_SHORTS, CHANNEL_XOR };

/* NULL if the stream ends first. */
static const uint8_t *take(sp_bytes *stream, size_t size)
{
    if (size > stream->size)
        return NULL;
    *stream = (sp_bytes){stream->data + size, stream->size - size};
    return stream->data - size;
}

static uint32_t two_bits_at(const uint8_t *bytes, size_t index)
{
    return bytes[index / 4] >> 2 * (index % 4) & 3;
}

/* A delta whose bits are all 1 is a sentinel: its real value follows the group as a byte. */
static bool decode_group(sp_bytes *stream, uint32_t bits, uint8_t deltas[GROUP_ELEMENTS])
{
    const uint8_t *packed = take(stream, GROUP_ELEMENTS * bits / 8);
    if (!packed)
        return false;
    uint32_t sentinel = (1u << bits) - 1;
    for (uint32_t i = 0; i < GROUP_ELEMENTS; i++) {
        uint32_t shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
        deltas[i] = (uint8_t)(bits == 0 ? 0 : (uint32_t)packed[i * bits / 8] >> shift & sentinel);
        if (bits > 0 && bits < 8 && deltas[i] == sentinel) {
            const uint8_t *whole = take(stream, 1);
            if (!whole)
                return false;
            deltas[i] = *whole;
        }
    }
    return true;
}

/* The deltas of one byte of each of a block's elements. */
static bool decode_deltas(sp_bytes *stream, uint32_t control, size_t count,
                          uint8_t deltas[MAX_BLOCK_ELEMENTS])
{
    static const uint8_t bit_counts[] = {0, 1, 2, 4, 8};
    memset(deltas, 0, MAX_BLOCK_ELEMENTS);
    if (control == CONTROL_ZERO)
        return true;
    if (control == CONTROL_LITERAL) {
        const uint8_t *literal = take(stream, count);
        if (literal)
            memcpy(deltas, literal, count);
        return literal != NULL;
    }
    size_t group_count = (count + GROUP_ELEMENTS - 1) / GROUP_ELEMENTS;
    const uint8_t *modes = take(stream, (group_count + 3) / 4);
    for (size_t group = 0; modes && group < group_count; group++)
        if (!decode_group(stream, bit_counts[control + two_bits_at(modes, group)],
                          deltas + group * GROUP_ELEMENTS))
            return false;
    return modes != NULL;
}

/* A channel is four bytes of an element. Gives its next value. */
static uint32_t apply_delta(uint32_t mode, uint32_t previous, uint32_t delta)
{
    uint32_t rotation = mode >> 4;
    if ((mode & 15) == CHANNEL_XOR)
        return previous ^ (delta >> rotation | delta << ((32 - rotation) & 31));
    uint32_t bits = mode == CHANNEL_BYTES ? 8 : 16;
    uint32_t mask = (1u << bits) - 1;
    uint32_t next = 0;
    for (uint32_t shift = 0; shift < 32; shift += bits) {
        uint32_t zigzag = delta >> shift & mask;
        uint32_t step = zigzag & 1 ? ~(zigzag >> 1) : zigzag >> 1;
        next |= (((previous >> shift) + step) & mask) << shift;
    }
    return next;
}

/* `previous` is the element before the block, and `modes` has a byte for each channel. */
static bool decode_block(sp_bytes *stream, const uint8_t *modes, const uint8_t *previous,
                         uint8_t *to, size_t count, size_t stride)
{
    const uint8_t *controls = take(stream, stride / 4);
    for (size_t channel = 0; controls && channel < stride / 4; channel++) {
        uint8_t deltas[4][MAX_BLOCK_ELEMENTS];
        for (size_t byte = 0; byte < 4; byte++)
            if (!decode_deltas(stream, two_bits_at(controls, 4 * channel + byte), count,
                               deltas[byte]))
                return false;
        if (modes[channel] > CHANNEL_SHORTS && (modes[channel] & 15) != CHANNEL_XOR)
            return false;
        uint32_t value = (uint32_t)sp_little_endian(previous + 4 * channel, 4);
        for (size_t i = 0; i < count; i++) {
            const uint8_t delta[4] = {deltas[0][i], deltas[1][i], deltas[2][i], deltas[3][i]};
            value = apply_delta(modes[channel], value, (uint32_t)sp_little_endian(delta, 4));
            memcpy(to + i * stride + 4 * channel, &value, 4);
        }
    }
    return controls != NULL;
}

static bool decode_version_1(sp_bytes from, uint8_t *to, size_t count, size_t stride)
{
    size_t tail_size = stride + stride / 4;
    size_t padded_size = tail_size > MIN_TAIL_SIZE ? tail_size : MIN_TAIL_SIZE;
    if (from.size < 1 + padded_size)
        return false;
    const uint8_t *baseline = from.data + from.size - tail_size;
    sp_bytes stream = {from.data + 1, from.size - 1 - padded_size};
    size_t most = MAX_BLOCK_SIZE / stride / GROUP_ELEMENTS * GROUP_ELEMENTS;
    most = most < MAX_BLOCK_ELEMENTS ? most : MAX_BLOCK_ELEMENTS;
    for (size_t done = 0; done < count; done += most) {
        uint8_t *block = to + done * stride;
        if (!decode_block(&stream, baseline + stride, done > 0 ? block - stride : baseline, block,
                          count - done < most ? count - done : most, stride))
            return false;
    }
    return stream.size == 0;
}

/* ---- Filters ---- */

/* From YCoCg to RGBA. The highest set bit of alpha tells how many bits the values have. */
static void undo_color_filter(uint8_t *data, size_t count, size_t stride)
{
    size_t size = stride / 4;
    int32_t largest = size == 1 ? UINT8_MAX : UINT16_MAX;
    for (uint8_t *element = data; element < data + count * stride; element += stride) {
        int32_t stored[4];
        for (size_t i = 0; i < 4; i++)
            stored[i] = (int32_t)sp_little_endian(element + i * size, size);
        int32_t y = stored[0];
        int32_t co = stored[1] > largest / 2 ? stored[1] - largest - 1 : stored[1];
        int32_t cg = stored[2] > largest / 2 ? stored[2] - largest - 1 : stored[2];
        int32_t range = 1;
        while (range < stored[3])
            range = 2 * range + 1;
        int32_t alpha = stored[3] & range >> 1;
        const int32_t rgba[4] = {y + co - cg, y + cg, y - co - cg, 2 * alpha + (alpha & 1)};
        for (size_t i = 0; i < 4; i++) {
            float share = sp_clamp((float)rgba[i] / (float)range, 0, 1);
            memcpy(element + i * size, &(uint16_t){(uint16_t)(share * (float)largest + 0.5f)},
                   size);
        }
    }
}

static bool undo_filter(const char *filter, uint8_t *data, size_t count, size_t stride)
{
    if (strcmp(filter, "OCTAHEDRAL") == 0 && stride <= 8)
        meshopt_decodeFilterOct(data, count, stride);
    else if (strcmp(filter, "QUATERNION") == 0 && stride == 8)
        meshopt_decodeFilterQuat(data, count, stride);
    else if (strcmp(filter, "EXPONENTIAL") == 0)
        meshopt_decodeFilterExp(data, count, stride);
    else if (strcmp(filter, "COLOR") == 0 && stride <= 8)
        undo_color_filter(data, count, stride);
    else
        return strcmp(filter, "NONE") == 0;
    return true;
}

/* meshoptimizer asserts on a bad count or stride, so those are tested first. */
bool sp_gltf_decode_meshopt(const cJSON *extension, sp_bytes from, uint8_t *to, size_t count,
                            size_t stride)
{
    const char *mode = sp_gltf_string(extension, "mode", "");
    if (strcmp(mode, "ATTRIBUTES") == 0) {
        if (stride == 0 || stride % 4 != 0 || stride > MAX_STRIDE || from.size == 0)
            return false;
        bool decoded =
            from.data[0] == VERSION_1_HEADER
                ? decode_version_1(from, to, count, stride)
                : meshopt_decodeVertexBuffer(to, count, stride, from.data, from.size) == 0;
        return decoded &&
               undo_filter(sp_gltf_string(extension, "filter", "NONE"), to, count, stride);
    }
    if (stride != 2 && stride != 4)
        return false;
    if (strcmp(mode, "TRIANGLES") == 0)
        return count % 3 == 0 &&
               meshopt_decodeIndexBuffer(to, count, stride, from.data, from.size) == 0;
    return strcmp(mode, "INDICES") == 0 &&
           meshopt_decodeIndexSequence(to, count, stride, from.data, from.size) == 0;
}
