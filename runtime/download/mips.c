/* A block of a mip covers four of the mip before. Those are decoded and halved with a box filter.
 * The brightest and the darkest texel then predict the block's endpoints, and where each texel lies
 * between the true endpoints predicts its selector.
 *
 * BC1 is a block of colour, BC5 two scalar blocks, and BC3 one of each. Every block is read as if
 * it had no transparent or fixed values. That is seldom wrong, and costs only compression: the
 * errors wrap round, so any bytes come back. */
#include "runtime/download/mips.h"

#include "runtime/download/predict.h"

enum { BLOCK_SIDE = 4, BLOCK_TEXELS = 16, BLOCK_SIZE = 8 };

/* A scalar is in channel 0. */
typedef struct endpoints {
    int32_t of[2][3];
} endpoints;

/* The functions that take `is_color` are inlined, so that it is a constant. */
SP_INLINE unsigned channel_count(bool is_color)
{
    return is_color ? 3 : 1;
}

SP_INLINE unsigned selector_bits(bool is_color)
{
    return is_color ? 2 : 3;
}

/* The steps from one endpoint to the other. */
SP_INLINE int32_t step_count(bool is_color)
{
    return is_color ? 3 : 7;
}

/* A block's 16 selectors are worked on at once, as the fields of one word. This has a 1 in each. */
SP_INLINE uint64_t ones(bool is_color)
{
    return is_color ? 0x55555555 : 0x249249249249;
}

SP_INLINE unsigned selectors_shift(bool is_color)
{
    return 64 - selector_bits(is_color) * BLOCK_TEXELS;
}

/* Selector 0 is the first endpoint, 1 the second, and the others lie between them in order. */
SP_INLINE uint64_t steps_of_block(bool is_color, uint64_t block)
{
    uint64_t selectors = block >> selectors_shift(is_color);
    uint64_t between = (selectors >> 1 | (is_color ? 0 : selectors >> 2)) & ones(is_color);
    uint64_t last = selectors & ~between & ones(is_color);
    return (selectors - between) | last * (uint64_t)step_count(is_color);
}

SP_INLINE uint64_t selectors_of_steps(bool is_color, uint64_t steps)
{
    unsigned top = selector_bits(is_color) - 1;
    uint64_t last = steps & steps >> 1 & steps >> top & ones(is_color);
    uint64_t later = (steps | steps >> 1 | steps >> top) & ones(is_color);
    return steps - last * (uint64_t)step_count(is_color) + later;
}

/* Each field wraps round. */
SP_INLINE uint64_t add_fields(bool is_color, uint64_t a, uint64_t b)
{
    uint64_t tops = ones(is_color) << (selector_bits(is_color) - 1);
    return ((a & ~tops) + (b & ~tops)) ^ ((a ^ b) & tops);
}

/* Red and blue are doubled, to be on green's scale. */
SP_INLINE endpoints endpoints_of(bool is_color, uint64_t block)
{
    endpoints ends = {{{(int32_t)(block & 0xFF)}, {(int32_t)(block >> 8 & 0xFF)}}};
    SP_UNROLL
    for (unsigned i = 0; i < 2 && is_color; i++) {
        int32_t color = (int32_t)(block >> 16 * i & 0xFFFF);
        ends.of[i][0] = color >> 11 << 1;
        ends.of[i][1] = color >> 5 & 63;
        ends.of[i][2] = (color & 31) << 1;
    }
    return ends;
}

/* Each value is 4 * step_count times an endpoint's scale. */
SP_INLINE void halve(bool is_color, const uint64_t parents[4], int16_t texels[3][BLOCK_TEXELS])
{
    const unsigned bits = selector_bits(is_color);
    const uint64_t evens = is_color ? 0x33333333 : 0x1C71C71C71C7;
    for (unsigned parent = 0; parent < 4; parent++) {
        endpoints ends = endpoints_of(is_color, parents[parent]);
        uint64_t sums = steps_of_block(is_color, parents[parent]);
        sums = (sums & evens) + (sums >> bits & evens);
        sums += sums >> BLOCK_SIDE * bits;
        SP_UNROLL
        for (unsigned quad = 0; quad < 4; quad++) {
            unsigned place = quad / 2 * BLOCK_SIDE + quad % 2;
            int32_t steps = (int32_t)(sums >> 2 * place * bits & ((1u << 2 * bits) - 1));
            SP_UNROLL
            for (unsigned c = 0; c < channel_count(is_color); c++)
                texels[c][parent / 2 * 8 + parent % 2 * 2 + place] =
                    (int16_t)(4 * step_count(is_color) * ends.of[0][c] +
                              (ends.of[1][c] - ends.of[0][c]) * steps);
        }
    }
}

/* As the low bits of a block. Where all the texels are as bright, they are `parent`'s. */
SP_INLINE uint32_t predict_endpoints(bool is_color, int16_t texels[3][BLOCK_TEXELS],
                                     uint64_t parent)
{
    int32_t ranks[2] = {0, INT32_MAX}; /* a brightness, and then a texel */
    for (int32_t i = 0; i < BLOCK_TEXELS; i++) {
        int32_t rank = texels[0][i] + (is_color ? 2 * texels[1][i] + texels[2][i] : 0);
        rank = rank * BLOCK_TEXELS + i;
        ranks[0] = rank > ranks[0] ? rank : ranks[0];
        ranks[1] = rank < ranks[1] ? rank : ranks[1];
    }
    if (ranks[0] / BLOCK_TEXELS == ranks[1] / BLOCK_TEXELS)
        return (uint32_t)parent;
    uint32_t ends[2];
    for (unsigned i = 0; i < 2; i++) {
        uint32_t at = (uint32_t)ranks[i] % BLOCK_TEXELS;
        uint32_t first = (uint32_t)texels[0][at];
        ends[i] = !is_color ? (first + 14) / 28
                            : (first + 12) / 24 << 11 | ((uint32_t)texels[1][at] + 6) / 12 << 5 |
                                  ((uint32_t)texels[2][at] + 12) / 24;
    }
    unsigned shift = is_color ? 16 : 8;
    return ends[0] > ends[1] ? ends[0] | ends[1] << shift : ends[1] | ends[0] << shift;
}

/* An endpoint of colour and its errors are both 16 bits. Red's and blue's errors are counted from
 * half of green's, and their low four bits share the high byte. */
static inline uint32_t convert_color(uint32_t value, uint32_t predicted, bool restore)
{
    uint32_t green = restore ? value & 63 : sp_zigzag((value >> 5) - (predicted >> 5), 6);
    uint32_t half = sp_unzigzag(green) >> 1;
    if (restore) {
        uint32_t red = sp_unzigzag((value >> 12 & 15) | (value >> 3 & 16)) + half;
        uint32_t blue = sp_unzigzag((value >> 8 & 15) | (value >> 2 & 16)) + half;
        return ((red + (predicted >> 11)) & 31) << 11 |
               ((sp_unzigzag(green) + (predicted >> 5)) & 63) << 5 | ((blue + predicted) & 31);
    }
    uint32_t red = sp_zigzag((value >> 11) - (predicted >> 11) - half, 5);
    uint32_t blue = sp_zigzag(value - predicted - half, 5);
    return (red & 15) << 12 | (blue & 15) << 8 | (red & 16) << 3 | (blue & 16) << 2 | green;
}

SP_INLINE uint32_t convert_endpoints(bool is_color, uint32_t value, uint32_t predicted,
                                     bool restore)
{
    if (is_color)
        return convert_color(value, predicted, restore) |
               convert_color(value >> 16, predicted >> 16, restore) << 16;
    uint32_t sign = restore ? 1 : UINT32_MAX;
    return ((value + sign * predicted) & 0xFF) | (((value >> 8) + sign * (predicted >> 8)) & 0xFF)
                                                     << 8;
}

/* For each texel, the step that is nearest to it on the line between the endpoints. */
SP_INLINE uint64_t predict_steps(bool is_color, int16_t texels[3][BLOCK_TEXELS], endpoints ends)
{
    int32_t places[BLOCK_TEXELS] = {0}; /* a step is 4 * `length` */
    int32_t length = 0;
    SP_UNROLL
    for (unsigned c = 0; c < channel_count(is_color); c++) {
        int16_t start = (int16_t)(4 * step_count(is_color) * ends.of[0][c]);
        int16_t span = (int16_t)(ends.of[1][c] - ends.of[0][c]);
        length += span * span;
        for (unsigned i = 0; i < BLOCK_TEXELS; i++)
            places[i] += (int16_t)(texels[c][i] - start) * span;
    }
    uint32_t nearest[BLOCK_TEXELS];
    for (unsigned i = 0; i < BLOCK_TEXELS; i++) {
        nearest[i] = 0;
        SP_UNROLL
        for (int32_t step = 0; step < step_count(is_color); step++)
            nearest[i] += places[i] > (4 * step + 2) * length;
    }
    uint64_t steps = 0;
    SP_UNROLL
    for (unsigned i = 0; i < BLOCK_TEXELS; i++)
        steps |= (uint64_t)nearest[i] << selector_bits(is_color) * i;
    return steps;
}

SP_INLINE uint64_t convert_block(bool is_color, const uint64_t parents[4], uint64_t block,
                                 bool restore)
{
    int16_t texels[3][BLOCK_TEXELS];
    halve(is_color, parents, texels);
    uint64_t ends = convert_endpoints(is_color, (uint32_t)block,
                                      predict_endpoints(is_color, texels, parents[0]), restore);
    uint64_t steps =
        predict_steps(is_color, texels, endpoints_of(is_color, restore ? ends : block));
    unsigned shift = selectors_shift(is_color);
    if (restore)
        return ends | selectors_of_steps(is_color, add_fields(is_color, block >> shift, steps))
                          << shift;
    uint64_t negated = add_fields(is_color, ~steps, ones(is_color));
    return ends | add_fields(is_color, steps_of_block(is_color, block), negated) << shift;
}

/* ---- Chains ---- */

static size_t blocks_along(uint32_t side, uint32_t mip)
{
    return side >> mip ? ((side >> mip) + BLOCK_SIDE - 1) / BLOCK_SIDE : 1;
}

/* The blocks of 8 bytes for each 4 x 4 texels. */
static size_t part_count(const sp_spkz_mip_chain *chain)
{
    return chain->format == SP_DISK_TEXTURE_BC1 ? 1 : 2;
}

static uint64_t mip_size(const sp_spkz_mip_chain *chain, uint32_t mip)
{
    return (uint64_t)blocks_along(chain->width, mip) * blocks_along(chain->height, mip) *
           part_count(chain) * BLOCK_SIZE;
}

uint64_t sp_mip_chain_size(const sp_spkz_mip_chain *chain)
{
    if (chain->format < SP_DISK_TEXTURE_BC1 || chain->format > SP_DISK_TEXTURE_BC5 ||
        chain->mip_count > SP_SPKZ_MAX_MIPS)
        return 0;
    uint64_t size = 0;
    for (uint32_t mip = 0; mip < chain->mip_count; mip++)
        size += mip_size(chain, mip);
    return size;
}

static void convert_mip(const sp_spkz_mip_chain *chain, uint32_t mip, const uint8_t *before,
                        bool restore, uint8_t *out)
{
    size_t parts = part_count(chain);
    size_t width = blocks_along(chain->width, mip - 1);
    size_t height = blocks_along(chain->height, mip - 1);
    for (size_t y = 0; y < 2 * blocks_along(chain->height, mip); y += 2) {
        for (size_t x = 0; x < 2 * blocks_along(chain->width, mip); x += 2) {
            for (size_t part = 0; part < parts; part++, out += BLOCK_SIZE) {
                uint64_t parents[4];
                for (size_t i = 0; i < 4; i++) {
                    size_t row = y + i / 2 < height ? y + i / 2 : height - 1;
                    size_t column = x + i % 2 < width ? x + i % 2 : width - 1;
                    memcpy(&parents[i],
                           before + ((row * width + column) * parts + part) * BLOCK_SIZE,
                           BLOCK_SIZE);
                }
                uint64_t block;
                memcpy(&block, out, BLOCK_SIZE);
                block = chain->format != SP_DISK_TEXTURE_BC5 && part + 1 == parts
                            ? convert_block(true, parents, block, restore)
                            : convert_block(false, parents, block, restore);
                memcpy(out, &block, BLOCK_SIZE);
            }
        }
    }
}

void sp_convert_mips(const sp_spkz_mip_chain *chain, const uint8_t *whole, bool restore,
                     uint8_t *texels)
{
    for (uint32_t mip = 1; mip < chain->mip_count; mip++) {
        size_t size = (size_t)mip_size(chain, mip - 1);
        convert_mip(chain, mip, whole, restore, texels + size);
        whole += size;
        texels += size;
    }
}
