/* Turns decoded rasters into 8-bit RGBA or linear RGB, and writes PNG and TGA. */
#include "tools/common/model/image.h"

#include "runtime/core/base/elementary.h"
#include "runtime/core/base/vec.h"
#include "tools/common/model/raster.h"

#include <stb/stb_image_write.h>

/* The brightest linear value kept: above the sun's disc in nits, and far from overflowing a sum. */
#define MAX_RADIANCE 1e10f

/* The largest 16-bit float. An infinite sample is a sun that overflowed it, and gets this back. */
#define MAX_HALF 65504.0f

/* ---- Reading ---- */

const char *sp_image_measure(sp_bytes file, uint32_t *width, uint32_t *height)
{
    sp_raster raster;
    const char *fault = sp_raster_decode(NULL, file, SP_RASTER_SIZE, &raster);
    if (fault)
        return fault;
    *width = raster.width;
    *height = raster.height;
    if (*width > SP_DISK_MAX_TEXTURE_SIDE || *height > SP_DISK_MAX_TEXTURE_SIDE)
        return "it is more than 16384 pixels along a side";
    return NULL;
}

static const char *decode_raster(sp_arena *arena, sp_bytes file, sp_raster_goal goal,
                                 sp_raster *raster)
{
    const char *fault = sp_image_measure(file, &raster->width, &raster->height);
    return fault ? fault : sp_raster_decode(arena, file, goal, raster);
}

static uint8_t to_byte(float share)
{
    return (uint8_t)(sp_clamp(share, 0, 1) * 255 + 0.5f);
}

const char *sp_image_decode_as(sp_arena *arena, sp_bytes file, sp_texture_use use, sp_image *image)
{
    sp_raster raster;
    const char *fault = decode_raster(arena, file, SP_RASTER_8_BITS, &raster);
    if (fault)
        return fault;
    *image = (sp_image){raster.width, raster.height, raster.samples};
    if (raster.type == SP_SAMPLE_U8 && raster.channel_count == 4 && !raster.premultiplied)
        return NULL;

    size_t count = (size_t)raster.width * raster.height;
    bool to_srgb = use == SP_USE_COLOR && raster.type == SP_SAMPLE_FLOAT;
    image->pixels = sp_arena_alloc(arena, count, 4);
    for (size_t i = 0; i < count; i++) {
        float pixel[4];
        sp_raster_pixel(&raster, i, pixel);
        for (size_t c = 0; c < 3; c++) {
            float value = raster.premultiplied && pixel[3] > 0 ? pixel[c] / pixel[3] : pixel[c];
            image->pixels[4 * i + c] = to_byte(to_srgb ? sp_linear_to_srgb(value) : value);
        }
        image->pixels[4 * i + 3] = to_byte(pixel[3]);
    }
    return NULL;
}

const char *sp_image_decode(sp_arena *arena, sp_bytes file, sp_image *image)
{
    return sp_image_decode_as(arena, file, SP_USE_DATA, image);
}

const char *sp_image_decode_linear(sp_arena *arena, sp_bytes file, sp_linear_image *image)
{
    sp_raster raster;
    const char *fault = decode_raster(arena, file, SP_RASTER_EXACT, &raster);
    if (fault)
        return fault;
    float from_byte[256];
    for (int i = 0; i < 256; i++)
        from_byte[i] = sp_srgb_to_linear((float)i / 255);
    size_t count = (size_t)raster.width * raster.height;
    /* A sky can be large, so RGB floats are converted where they lie. */
    bool in_place = raster.type == SP_SAMPLE_FLOAT && raster.channel_count >= 3;
    *image = (sp_linear_image){raster.width, raster.height,
                               in_place ? raster.samples : SP_NEW(arena, sp_vec3, count)};
    for (size_t i = 0; i < count; i++) {
        float pixel[4];
        sp_raster_pixel(&raster, i, pixel);
        for (int c = 0; c < 3; c++)
            pixel[c] = raster.type == SP_SAMPLE_U8    ? from_byte[to_byte(pixel[c])]
                       : raster.type == SP_SAMPLE_U16 ? sp_srgb_to_linear(pixel[c])
                       : pixel[c] == INFINITY         ? MAX_HALF
                                                      : sp_clamp(pixel[c], 0, MAX_RADIANCE);
        image->pixels[i] = sp_v3_load(pixel);
    }
    return NULL;
}

bool sp_image_is_opaque(const sp_image *image)
{
    size_t count = (size_t)image->width * image->height;
    for (size_t i = 0; i < count; i++)
        if (image->pixels[4 * i + 3] != 255)
            return false;
    return true;
}

/* Both images take the larger of their sizes, so a sharp mask stays sharp over a plain colour. */
static sp_image with_alpha_from(sp_arena *arena, const sp_image *color, const sp_image *mask)
{
    sp_image both = {.width = color->width > mask->width ? color->width : mask->width,
                     .height = color->height > mask->height ? color->height : mask->height};
    both.pixels = sp_arena_alloc(arena, (size_t)both.width * both.height, 4);
    size_t channel = sp_image_is_opaque(mask) ? 1 : 3;
    uint8_t *out = both.pixels;
    for (size_t y = 0; y < both.height; y++) {
        const uint8_t *color_row =
            color->pixels + 4 * (y * color->height / both.height) * color->width;
        const uint8_t *mask_row = mask->pixels + 4 * (y * mask->height / both.height) * mask->width;
        for (size_t x = 0; x < both.width; x++, out += 4) {
            memcpy(out, color_row + 4 * (x * color->width / both.width), 3);
            out[3] = mask_row[4 * (x * mask->width / both.width) + channel];
        }
    }
    return both;
}

const char *sp_image_decode_texture(sp_arena *arena, const sp_source_texture *texture,
                                    sp_image *image)
{
    uint8_t white[4] = {255, 255, 255, 255};
    sp_image color = {1, 1, white};
    sp_image mask;
    if (texture->alpha_file.size == 0)
        return sp_image_decode_as(arena, texture->file, texture->use, image);
    const char *reason = sp_image_decode(arena, texture->alpha_file, &mask);
    if (!reason && texture->file.size > 0)
        reason = sp_image_decode_as(arena, texture->file, texture->use, &color);
    if (!reason)
        *image = with_alpha_from(arena, &color, &mask);
    return reason;
}

/* ---- Writing ---- */

typedef struct png_writer {
    sp_arena *arena;
    sp_bytes bytes;
} png_writer;

/* stb hands over the whole file in one call. */
static void keep_png(void *context, void *data, int size)
{
    png_writer *writer = context;
    writer->bytes = (sp_bytes){sp_arena_copy(writer->arena, data, (size_t)size, 1), (size_t)size};
}

sp_bytes sp_image_encode_png(sp_arena *arena, const sp_image *image)
{
    png_writer writer = {.arena = arena};
    if (!stbi_write_png_to_func(keep_png, &writer, (int)image->width, (int)image->height, 4,
                                image->pixels, 0))
        sp_arena_run_out(arena, (size_t)image->width * image->height * 4);
    return writer.bytes;
}

sp_bytes sp_image_encode_tga(sp_arena *arena, const sp_image *image)
{
    enum { HEADER_SIZE = 18, UNCOMPRESSED_COLOR = 2, ALPHA_BITS = 8, TOP_ROW_FIRST = 0x20 };
    const uint8_t header[HEADER_SIZE] = {[2] = UNCOMPRESSED_COLOR,
                                         [12] = (uint8_t)image->width,
                                         [13] = (uint8_t)(image->width >> 8),
                                         [14] = (uint8_t)image->height,
                                         [15] = (uint8_t)(image->height >> 8),
                                         [16] = 32,
                                         [17] = ALPHA_BITS | TOP_ROW_FIRST};
    size_t size = (size_t)image->width * image->height * 4;
    sp_bytes file = {SP_NEW(arena, uint8_t, HEADER_SIZE + size), HEADER_SIZE + size};
    memcpy(file.data, header, HEADER_SIZE);
    for (size_t i = 0; i < size; i += 4) {
        const uint8_t *pixel = image->pixels + i;
        const uint8_t bgra[4] = {pixel[2], pixel[1], pixel[0], pixel[3]};
        memcpy(file.data + HEADER_SIZE + i, bgra, 4);
    }
    return file;
}

/* ---- Transfer functions ---- */

float sp_srgb_to_linear(float encoded)
{
    double x = encoded;
    return (float)(x <= 0.04045 ? x / 12.92 : sp_pow((x + 0.055) / 1.055, 2.4));
}

float sp_linear_to_srgb(float linear)
{
    double x = linear;
    return (float)(x <= 0.0031308 ? x * 12.92 : 1.055 * sp_pow(x, 1 / 2.4) - 0.055);
}
