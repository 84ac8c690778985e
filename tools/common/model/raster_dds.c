/* The largest mip of a DirectDraw Surface, as Microsoft's DDS programming guide lays the file out:
 * BC1 to BC5, or plain pixels whose channels are bit masks or floats. */
#include "tools/common/model/raster.h"

#include "tools/common/model/block_decode.h"

#include <string.h>

/* Byte offsets of the headers' 32-bit fields. */
enum {
    HEIGHT_AT = 12,
    WIDTH_AT = 16,
    FORMAT_FLAGS_AT = 80,
    FOURCC_AT = 84,
    BIT_COUNT_AT = 88,
    MASKS_AT = 92,
    CAPS2_AT = 112,
    HEADER_SIZE = 128,
    DXGI_FORMAT_AT = 128,
    DIMENSION_AT = 132,
    MISC_FLAGS_AT = 136,
    ALPHA_MODE_AT = 144,
    DX10_HEADER_SIZE = 148
};

enum {
    DDPF_ALPHAPIXELS = 0x1,
    DDPF_FOURCC = 0x4,
    DDPF_RGB = 0x40,
    DDPF_LUMINANCE = 0x20000,
    DDSCAPS2_CUBEMAP = 0x200,
    DDSCAPS2_VOLUME = 0x200000,
    DDS_DIMENSION_TEXTURE3D = 4,
    DDS_RESOURCE_MISC_TEXTURECUBE = 0x4,
    DDS_ALPHA_MODE_PREMULTIPLIED = 2,
    DXGI_FORMAT_BC6H_TYPELESS = 94,
    DXGI_FORMAT_BC7_UNORM_SRGB = 99
};

#define FOURCC(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (uint32_t)(d) << 24)

/* Blocks if `pixel_size` is 0; floats if `float_size` is not; and otherwise integers under masks.
 */
typedef struct dds_format {
    uint32_t fourcc;
    uint32_t first_dxgi, last_dxgi; /* the typeless, plain and sRGB forms are read alike */
    sp_block_format blocks;
    uint32_t pixel_size, float_size;
    uint64_t masks[4]; /* red, green, blue and alpha. Red alone is grey */
} dds_format;

#define RGBA8                                                                                      \
    {                                                                                              \
        0xFF, 0xFF00, 0xFF0000, 0xFF000000                                                         \
    }
#define BGRA8                                                                                      \
    {                                                                                              \
        0xFF0000, 0xFF00, 0xFF, 0xFF000000                                                         \
    }
#define BGRX8                                                                                      \
    {                                                                                              \
        0xFF0000, 0xFF00, 0xFF                                                                     \
    }

static const dds_format formats[] = {
    {FOURCC('D', 'X', 'T', '1'), 70, 72, .blocks = SP_BLOCK_BC1},
    {FOURCC('D', 'X', 'T', '2'), .blocks = SP_BLOCK_BC2},
    {FOURCC('D', 'X', 'T', '3'), 73, 75, .blocks = SP_BLOCK_BC2},
    {FOURCC('D', 'X', 'T', '4'), .blocks = SP_BLOCK_BC3},
    {FOURCC('D', 'X', 'T', '5'), 76, 78, .blocks = SP_BLOCK_BC3},
    {FOURCC('A', 'T', 'I', '1'), .blocks = SP_BLOCK_BC4},
    {FOURCC('B', 'C', '4', 'U'), 79, 80, .blocks = SP_BLOCK_BC4},
    {FOURCC('B', 'C', '4', 'S'), 81, 81, .blocks = SP_BLOCK_BC4_SIGNED},
    {FOURCC('A', 'T', 'I', '2'), .blocks = SP_BLOCK_BC5},
    {FOURCC('B', 'C', '5', 'U'), 82, 83, .blocks = SP_BLOCK_BC5},
    {FOURCC('B', 'C', '5', 'S'), 84, 84, .blocks = SP_BLOCK_BC5_SIGNED},
    {0, 27, 29, .pixel_size = 4, .masks = RGBA8},
    {0, 87, 87, .pixel_size = 4, .masks = BGRA8},
    {0, 90, 91, .pixel_size = 4, .masks = BGRA8},
    {0, 88, 88, .pixel_size = 4, .masks = BGRX8},
    {0, 92, 93, .pixel_size = 4, .masks = BGRX8},
    {0, 61, 61, .pixel_size = 1, .masks = {0xFF}},
    {0, 56, 56, .pixel_size = 2, .masks = {0xFFFF}},
    /* In place of four letters, these have their number in Direct3D 9. */
    {36, 11, 11, .pixel_size = 8, .masks = {0xFFFF, 0xFFFF0000, 0xFFFFULL << 32, 0xFFFFULL << 48}},
    {111, 54, 54, .pixel_size = 2, .float_size = 2},
    {113, 10, 10, .pixel_size = 8, .float_size = 2},
    {114, 41, 41, .pixel_size = 4, .float_size = 4},
    {116, 2, 2, .pixel_size = 16, .float_size = 4}};

static uint64_t load_bits(const uint8_t *bytes, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, size);
    return bits;
}

static uint32_t field(sp_bytes file, size_t offset)
{
    return (uint32_t)load_bits(file.data + offset, 4);
}

static const char *find_format(sp_bytes file, bool is_dx10, dds_format *format)
{
    const char *unknown = "it is a DDS with an unknown pixel format";
    uint32_t flags = field(file, FORMAT_FLAGS_AT);
    if (!(flags & DDPF_FOURCC)) {
        uint32_t bit_count = field(file, BIT_COUNT_AT);
        *format = (dds_format){.pixel_size = bit_count / 8};
        for (size_t i = 0; i < (flags & DDPF_RGB ? 3 : 1); i++)
            format->masks[i] = field(file, MASKS_AT + 4 * i);
        format->masks[3] = flags & DDPF_ALPHAPIXELS ? field(file, MASKS_AT + 12) : 0;
        bool whole_bytes = bit_count % 8 == 0 && bit_count >= 8 && bit_count <= 32;
        return whole_bytes && flags & (DDPF_RGB | DDPF_LUMINANCE) ? NULL : unknown;
    }
    uint32_t code = field(file, is_dx10 ? DXGI_FORMAT_AT : FOURCC_AT);
    for (size_t i = 0; code != 0 && i < SP_LENGTH(formats); i++) {
        *format = formats[i];
        if (is_dx10 ? code >= format->first_dxgi && code <= format->last_dxgi
                    : code == format->fourcc)
            return NULL;
    }
    return is_dx10 && code >= DXGI_FORMAT_BC6H_TYPELESS && code <= DXGI_FORMAT_BC7_UNORM_SRGB
               ? "it is a DDS in BC6H or BC7, and only BC1 to BC5 can be decoded"
               : unknown;
}

static void decode_floats(sp_arena *arena, const dds_format *format, const uint8_t *data,
                          sp_raster *raster)
{
    raster->type = SP_SAMPLE_FLOAT;
    raster->channel_count = format->pixel_size / format->float_size;
    sp_raster_allocate(arena, raster);
    size_t count = (size_t)raster->width * raster->height * raster->channel_count;
    if (format->float_size == sizeof(float))
        memcpy(raster->samples, data, count * sizeof(float));
    else
        for (size_t i = 0; i < count; i++)
            ((float *)raster->samples)[i] = sp_half_to_float((uint16_t)load_bits(data + 2 * i, 2));
}

static void decode_masks(sp_arena *arena, const dds_format *format, const uint8_t *data,
                         sp_raster *raster)
{
    bool is_grey = format->masks[1] == 0 && format->masks[2] == 0;
    uint32_t color_count = is_grey ? 1 : 3;
    raster->type = SP_SAMPLE_U16;
    raster->channel_count = color_count + (format->masks[3] != 0);
    sp_raster_allocate(arena, raster);
    uint16_t *samples = raster->samples;
    for (size_t i = 0; i < (size_t)raster->width * raster->height; i++) {
        uint64_t bits = load_bits(data + i * format->pixel_size, format->pixel_size);
        for (uint32_t channel = 0; channel < raster->channel_count; channel++) {
            uint64_t mask = format->masks[channel < color_count ? channel : 3];
            double share = mask ? (double)(bits & mask) / (double)mask : 0;
            *samples++ = (uint16_t)(share * UINT16_MAX + 0.5);
        }
    }
}

const char *sp_decode_dds(sp_arena *arena, sp_bytes file, sp_raster_goal goal, sp_raster *raster)
{
    if (file.size < HEADER_SIZE)
        return SP_RASTER_DAMAGED;
    uint32_t fourcc = field(file, FORMAT_FLAGS_AT) & DDPF_FOURCC ? field(file, FOURCC_AT) : 0;
    bool is_dx10 = fourcc == FOURCC('D', 'X', '1', '0');
    size_t header_size = is_dx10 ? DX10_HEADER_SIZE : HEADER_SIZE;
    if (file.size < header_size)
        return SP_RASTER_DAMAGED;
    if (field(file, CAPS2_AT) & (DDSCAPS2_CUBEMAP | DDSCAPS2_VOLUME) ||
        (is_dx10 && (field(file, MISC_FLAGS_AT) & DDS_RESOURCE_MISC_TEXTURECUBE ||
                     field(file, DIMENSION_AT) == DDS_DIMENSION_TEXTURE3D)))
        return "it is a DDS cube map or volume, and not one picture";
    dds_format format;
    const char *fault = find_format(file, is_dx10, &format);
    raster->width = field(file, WIDTH_AT);
    raster->height = field(file, HEIGHT_AT);
    if (fault || goal == SP_RASTER_SIZE)
        return fault;

    uint64_t side = format.pixel_size ? 1 : 4;
    uint64_t unit_count =
        ((raster->width + side - 1) / side) * ((raster->height + side - 1) / side);
    size_t unit_size = format.pixel_size ? format.pixel_size : sp_block_size(format.blocks);
    if (unit_count == 0 || unit_count > (file.size - header_size) / unit_size)
        return SP_RASTER_DAMAGED;
    raster->premultiplied =
        is_dx10 ? (field(file, ALPHA_MODE_AT) & 7) == DDS_ALPHA_MODE_PREMULTIPLIED
                : fourcc == FOURCC('D', 'X', 'T', '2') || fourcc == FOURCC('D', 'X', 'T', '4');
    const uint8_t *data = file.data + header_size;
    if (format.float_size) {
        decode_floats(arena, &format, data, raster);
    } else if (format.pixel_size) {
        decode_masks(arena, &format, data, raster);
    } else {
        raster->channel_count = 4;
        sp_raster_allocate(arena, raster);
        sp_decode_blocks(format.blocks, data, raster->width, raster->height, raster->samples);
    }
    return NULL;
}
