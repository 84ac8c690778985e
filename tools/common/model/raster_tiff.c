/* The first image of a TIFF file, through libtiff. Grey and RGB samples of 8 bits or more are
 * copied from their strips or tiles, so that they keep their depth. Palettes, YCbCr, CMYK and the
 * rest go through libtiff's own conversion to 8-bit RGBA. */
#include "tools/common/model/raster.h"

#include "runtime/core/base/vec.h"

#include <stdio.h>
#include <tiffio.h>

/* Tiles may overhang a small image, but one far larger than both is a damaged header. */
#define MAX_TILE_OVERHANG 4096u

/* ---- A file in memory, as libtiff sees it ---- */

typedef struct memory_file {
    sp_bytes bytes;
    uint64_t position;
} memory_file;

static tmsize_t read_bytes(thandle_t handle, void *to, tmsize_t size)
{
    memory_file *file = handle;
    if (size <= 0 || file->position >= file->bytes.size)
        return 0;
    size_t left = file->bytes.size - (size_t)file->position;
    size_t taken = (size_t)size < left ? (size_t)size : left;
    memcpy(to, file->bytes.data + file->position, taken);
    file->position += taken;
    return (tmsize_t)taken;
}

static toff_t file_size(thandle_t handle)
{
    return ((memory_file *)handle)->bytes.size;
}

static toff_t seek(thandle_t handle, toff_t offset, int origin)
{
    memory_file *file = handle;
    uint64_t base = origin == SEEK_SET ? 0 : origin == SEEK_CUR ? file->position : file->bytes.size;
    file->position = base + offset;
    return file->position;
}

static int close_file(thandle_t handle)
{
    (void)handle;
    return 0;
}

/* Without this, libtiff prints. */
static int ignore_message(TIFF *tiff, void *context, const char *module, const char *format,
                          va_list arguments)
{
    (void)tiff;
    (void)context;
    (void)module;
    (void)format;
    (void)arguments;
    return 1;
}

static TIFF *open_tiff(memory_file *file)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, ignore_message, NULL);
    TIFFOpenOptionsSetWarningHandlerExtR(options, ignore_message, NULL);
    TIFF *tiff = TIFFClientOpenExt("image", "rm", file, read_bytes, read_bytes /* never writes */,
                                   seek, close_file, file_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

/* ---- Samples ---- */

/* A block is a strip or a tile. */
typedef struct tiff_layout {
    uint16_t bits, format, photometric, orientation;
    uint16_t sample_count; /* in a pixel */
    bool planar;           /* each channel has blocks of its own */
    uint32_t block_width, block_height;
} tiff_layout;

static uint16_t short_field(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag)
{
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static tiff_layout read_layout(TIFF *tiff, const sp_raster *raster)
{
    bool tiled = TIFFIsTiled(tiff);
    return (tiff_layout){
        .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE),
        .format = short_field(tiff, TIFFTAG_SAMPLEFORMAT),
        .photometric = short_field(tiff, TIFFTAG_PHOTOMETRIC),
        .orientation = short_field(tiff, TIFFTAG_ORIENTATION),
        .sample_count = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL),
        .planar = short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
        .block_width = tiled ? long_field(tiff, TIFFTAG_TILEWIDTH) : raster->width,
        .block_height = tiled ? long_field(tiff, TIFFTAG_TILELENGTH)
                              : sp_min_u32(long_field(tiff, TIFFTAG_ROWSPERSTRIP), raster->height)};
}

static bool is_plain(const tiff_layout *layout)
{
    bool is_float = layout->format == SAMPLEFORMAT_IEEEFP;
    bool is_integer = layout->format == SAMPLEFORMAT_UINT || layout->format == SAMPLEFORMAT_INT;
    return (layout->photometric <= PHOTOMETRIC_MINISBLACK ||
            (layout->photometric == PHOTOMETRIC_RGB && layout->sample_count >= 3)) &&
           (is_float || is_integer) &&
           (layout->bits == 16 || layout->bits == 32 || layout->bits == (is_float ? 64 : 8));
}

static float number_at(const tiff_layout *layout, const void *block, size_t index)
{
    if (layout->format == SAMPLEFORMAT_IEEEFP)
        return layout->bits == 16   ? sp_half_to_float(((const uint16_t *)block)[index])
               : layout->bits == 32 ? ((const float *)block)[index]
                                    : (float)((const double *)block)[index];
    if (layout->format == SAMPLEFORMAT_UINT)
        return (float)((const uint32_t *)block)[index];
    return layout->bits == 8    ? (float)((const int8_t *)block)[index]
           : layout->bits == 16 ? (float)((const int16_t *)block)[index]
                                : (float)((const int32_t *)block)[index];
}

/* `plane` is the one channel that a planar block holds. */
static void copy_block(const tiff_layout *layout, const void *block, uint32_t left, uint32_t top,
                       uint32_t plane, sp_raster *raster)
{
    uint16_t turn = layout->orientation;
    bool mirrored = turn == ORIENTATION_TOPRIGHT || turn == ORIENTATION_BOTRIGHT;
    bool upside_down = turn == ORIENTATION_BOTLEFT || turn == ORIENTATION_BOTRIGHT;
    size_t stride = layout->planar ? 1 : layout->sample_count;
    size_t channel_count = layout->planar ? 1 : raster->channel_count;
    for (size_t y = top; y < sp_min_u32(top + layout->block_height, raster->height); y++) {
        for (size_t x = left; x < sp_min_u32(left + layout->block_width, raster->width); x++) {
            size_t pixel = (upside_down ? raster->height - 1 - y : y) * raster->width +
                           (mirrored ? raster->width - 1 - x : x);
            size_t from = ((y - top) * layout->block_width + x - left) * stride;
            size_t to = pixel * raster->channel_count + plane;
            for (size_t i = 0; i < channel_count; i++, from++, to++) {
                bool inverted = layout->photometric == PHOTOMETRIC_MINISWHITE && plane + i == 0;
                if (raster->type == SP_SAMPLE_U8)
                    ((uint8_t *)raster->samples)[to] =
                        (uint8_t)(((const uint8_t *)block)[from] ^ (inverted ? UINT8_MAX : 0));
                else if (raster->type == SP_SAMPLE_U16)
                    ((uint16_t *)raster->samples)[to] =
                        (uint16_t)(((const uint16_t *)block)[from] ^ (inverted ? UINT16_MAX : 0));
                else
                    ((float *)raster->samples)[to] = number_at(layout, block, from);
            }
        }
    }
}

static bool read_blocks(sp_arena *arena, TIFF *tiff, const tiff_layout *layout, sp_raster *raster)
{
    size_t row_size = (size_t)layout->block_width * (layout->planar ? 1 : layout->sample_count) *
                      layout->bits / 8;
    void *block = sp_arena_alloc(arena, layout->block_height, row_size);
    tmsize_t size = (tmsize_t)(row_size * layout->block_height);
    uint32_t plane_count = layout->planar ? raster->channel_count : 1;
    uint32_t number = 0; /* blocks are numbered in the order of these loops */
    for (uint32_t plane = 0; plane < plane_count; plane++) {
        for (uint32_t top = 0; top < raster->height; top += layout->block_height) {
            for (uint32_t left = 0; left < raster->width; left += layout->block_width, number++) {
                tmsize_t got = TIFFIsTiled(tiff) ? TIFFReadEncodedTile(tiff, number, block, size)
                                                 : TIFFReadEncodedStrip(tiff, number, block, size);
                size_t row_count = sp_min_u32(layout->block_height, raster->height - top);
                if (got < (tmsize_t)(row_size * row_count))
                    return false;
                copy_block(layout, block, left, top, plane, raster);
            }
        }
    }
    return true;
}

static const char *decode_plain(sp_arena *arena, TIFF *tiff, const tiff_layout *layout,
                                sp_raster *raster)
{
    uint16_t extra_count = 0;
    const uint16_t *extras = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    raster->premultiplied = extra_count > 0 && extras[0] == EXTRASAMPLE_ASSOCALPHA;
    raster->channel_count =
        sp_min_u32(layout->sample_count, layout->photometric == PHOTOMETRIC_RGB ? 4 : 2);
    raster->type = layout->format != SAMPLEFORMAT_UINT || layout->bits == 32 ? SP_SAMPLE_FLOAT
                   : layout->bits == 16                                      ? SP_SAMPLE_U16
                                                                             : SP_SAMPLE_U8;
    sp_raster_allocate(arena, raster);
    return read_blocks(arena, tiff, layout, raster) ? NULL : SP_RASTER_DAMAGED;
}

static const char *decode_samples(sp_arena *arena, TIFF *tiff, sp_raster *raster)
{
    const uint16_t max_sample_count = 16; /* colour, alpha and a painter's spare channels */
    tiff_layout layout = read_layout(tiff, raster);
    if (layout.block_width - 1 >= raster->width + MAX_TILE_OVERHANG ||
        layout.block_height - 1 >= raster->height + MAX_TILE_OVERHANG)
        return SP_RASTER_DAMAGED;
    if (layout.sample_count > max_sample_count)
        return "it is a TIFF with more than 16 channels";
    if (layout.orientation > ORIENTATION_BOTLEFT)
        return "it is a TIFF that is stored on its side";
    if (!TIFFIsCODECConfigured(short_field(tiff, TIFFTAG_COMPRESSION)))
        return "it is a TIFF with a compression that libtiff lacks";
    if (is_plain(&layout))
        return decode_plain(arena, tiff, &layout, raster);

    char reason[1024]; /* the size that libtiff asks for */
    if (!TIFFRGBAImageOK(tiff, reason))
        return "it is a TIFF with samples that libtiff cannot turn into colours";
    raster->channel_count = 4;
    raster->premultiplied = true;
    sp_raster_allocate(arena, raster);
    return TIFFReadRGBAImageOriented(tiff, raster->width, raster->height, raster->samples,
                                     ORIENTATION_TOPLEFT, true)
               ? NULL
               : SP_RASTER_DAMAGED;
}

const char *sp_decode_tiff(sp_arena *arena, sp_bytes file, sp_raster_goal goal, sp_raster *raster)
{
    memory_file source = {file, 0};
    TIFF *tiff = open_tiff(&source);
    if (!tiff)
        return SP_RASTER_DAMAGED;
    raster->width = long_field(tiff, TIFFTAG_IMAGEWIDTH);
    raster->height = long_field(tiff, TIFFTAG_IMAGELENGTH);
    const char *fault = goal == SP_RASTER_SIZE ? NULL : decode_samples(arena, tiff, raster);
    TIFFClose(tiff);
    return fault;
}
