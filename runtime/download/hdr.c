/* Undoes the HDR filter, in two passes: the first gathers each texel's errors into its place, and
 * the second adds the predictions. */
#include "runtime/download/hdr.h"

/* Where the next texel of a class has its errors. */
typedef struct class_reader {
    const uint8_t *at;
    size_t plane_size;
    size_t last_plane; /* the offset of its fourth, or 0 */
} class_reader;

/* Each word gets the low bytes of red's, green's and blue's errors, and then the fourth plane's. */
static bool gather_errors(const uint8_t *in, size_t in_size, uint8_t *out, size_t count)
{
    size_t counts[SP_HDR_CLASS_COUNT];
    if (in_size < count || !sp_hdr_count_classes(in, count, counts))
        return false;
    /* The last stands in for the small errors, so that the loop has no branch to mispredict. */
    class_reader readers[SP_HDR_CLASS_COUNT + 1] = {[SP_HDR_CLASS_COUNT] = {in, 0, 0}};
    size_t size = count;
    for (size_t rank = 0; rank < SP_HDR_CLASS_COUNT; rank++) {
        if (sp_hdr_plane_count(rank) * counts[rank] > in_size - size)
            return false;
        readers[rank] = (class_reader){in + size, counts[rank],
                                       sp_hdr_plane_count(rank) > 3 ? 3 * counts[rank] : 0};
        size += sp_hdr_plane_count(rank) * counts[rank];
    }
    uint32_t smalls[256] = {0};
    for (uint32_t first = 0; first < SP_HDR_FIRST_CLASS; first++)
        smalls[first] = first / SP_HDR_SMALL_HUE % SP_HDR_SMALL_HUE |
                        first / (SP_HDR_SMALL_HUE * SP_HDR_SMALL_HUE) << 8 |
                        first % SP_HDR_SMALL_HUE << 16;
    static const uint32_t masks[SP_HDR_CLASS_COUNT + 1] = {0xFFFFFF, 0xFFFFFF, 0xFFFFFF, UINT32_MAX,
                                                           0};
    for (size_t i = 0; i < count; i++) {
        uint32_t rank = in[i] - (uint32_t)SP_HDR_FIRST_CLASS;
        rank = rank < SP_HDR_CLASS_COUNT ? rank : SP_HDR_CLASS_COUNT;
        class_reader *reader = &readers[rank];
        const uint8_t *at = reader->at++;
        uint32_t errors = at[0] | (uint32_t)at[reader->plane_size] << 8 |
                          (uint32_t)at[2 * reader->plane_size] << 16 |
                          (uint32_t)at[reader->last_plane] << 24;
        errors = (errors & masks[rank]) | smalls[in[i]];
        memcpy(out + 4 * i, &errors, sizeof errors);
    }
    return size == in_size;
}

static inline uint32_t restore_mantissa(uint32_t errors, unsigned channel, uint32_t predicted)
{
    uint32_t code = (errors >> 8 * channel & 0xFF) | (errors >> (24 + channel) & 1) << 8;
    return (predicted + sp_unzigzag(code)) & SP_HDR_MAX;
}

SP_INLINE uint32_t restore_texel(uint32_t errors, sp_hdr_value guess)
{
    uint32_t exponent = ((uint32_t)guess.exponent + (errors >> SP_HDR_EXPONENT_SHIFT)) % 32;
    uint32_t predicted_green = sp_hdr_mantissa(&guess, 1, exponent);
    uint32_t green = restore_mantissa(errors, 1, predicted_green);
    uint32_t texel = exponent << SP_HDR_EXPONENT_SHIFT | green << SP_HDR_BITS;
    SP_UNROLL
    for (unsigned channel = 0; channel < 3; channel += 2) {
        uint32_t predicted =
            sp_hdr_follow_green(sp_hdr_mantissa(&guess, channel, exponent), predicted_green, green);
        texel |= restore_mantissa(errors, channel, predicted) << SP_HDR_BITS * channel;
    }
    return texel;
}

bool sp_restore_hdr(const uint8_t *in, size_t in_size, uint8_t *out, size_t count, size_t row)
{
    if (!gather_errors(in, in_size, out, count))
        return false;
    uint32_t texel = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t errors = sp_lane_load(out + 4 * i, 4);
        /* Most of an atlas's gaps and of a sky are runs, under runs in the row above. */
        bool is_run = errors == 0 && (row == 0 || i <= row ||
                                      memcmp(out + 4 * (i - row), out + 4 * (i - row - 1), 4) == 0);
        if (!is_run)
            texel = restore_texel(errors, sp_hdr_predict(out, i, row, texel));
        memcpy(out + 4 * i, &texel, sizeof texel);
    }
    return true;
}
