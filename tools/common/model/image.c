/* Images through stb: PNG, JPEG, TGA, BMP, PSD, GIF, HDR and PNM in, PNG out. */
#include "tools/common/model/image.h"

#include "tools/common/base/library_memory.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <string.h>

const char *sp_image_measure(sp_bytes file, uint32_t *width, uint32_t *height)
{
    int columns = 0;
    int rows = 0;
    if (file.size > INT_MAX)
        return "the file is larger than 2 GB";
    if (file.size == 0 ||
        !stbi_info_from_memory(file.data, (int)file.size, &columns, &rows, NULL) || columns == 0 ||
        rows == 0 || rows == INT_MIN)
        return "it is not a PNG, JPEG, TGA, BMP, PSD, GIF, HDR or PNM image";
    *width = (uint32_t)columns;
    *height = (uint32_t)(rows < 0 ? -rows : rows); /* a top-down BMP states a negative height */
    if (*width > SP_DISK_MAX_TEXTURE_SIDE || *height > SP_DISK_MAX_TEXTURE_SIDE)
        return "it is more than 16384 pixels along a side";
    return NULL;
}

static const char *decode(sp_arena *arena, sp_bytes file, sp_image *image, int *channel_count)
{
    const char *reason = sp_image_measure(file, &image->width, &image->height);
    if (reason)
        return reason;
    int columns = 0;
    int rows = 0;
    errno = 0;
    uint8_t *pixels =
        stbi_load_from_memory(file.data, (int)file.size, &columns, &rows, channel_count, 4);
    if (!pixels) {
        sp_library_memory_check((size_t)image->width * image->height * 4);
        return "it is damaged or cut short";
    }
    image->width = (uint32_t)columns;
    image->height = (uint32_t)rows;
    image->pixels = sp_arena_copy(arena, pixels, (size_t)image->width * image->height, 4);
    stbi_image_free(pixels);
    return NULL;
}

const char *sp_image_decode(sp_arena *arena, sp_bytes file, sp_image *image)
{
    int channel_count = 0;
    return decode(arena, file, image, &channel_count);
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
        return sp_image_decode(arena, texture->file, image);
    const char *reason = sp_image_decode(arena, texture->alpha_file, &mask);
    if (!reason && texture->file.size > 0)
        reason = sp_image_decode(arena, texture->file, &color);
    if (!reason)
        *image = with_alpha_from(arena, &color, &mask);
    return reason;
}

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

float sp_srgb_to_linear(float encoded)
{
    double x = encoded;
    return (float)(x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4));
}

float sp_linear_to_srgb(float linear)
{
    double x = linear;
    return (float)(x <= 0.0031308 ? x * 12.92 : 1.055 * pow(x, 1 / 2.4) - 0.055);
}
