/* Tells image formats apart, and decodes those that take one call: WebP with libwebp, and PNG,
 * JPEG, TGA, BMP, PSD, GIF, Radiance HDR and PNM with stb. */
#include "tools/common/model/raster.h"

#include "tools/common/base/library_memory.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stb/stb_image.h>
#include <stdlib.h>
#include <string.h>
#include <webp/decode.h>

/* ---- Samples ---- */

static size_t pixel_size(const sp_raster *raster)
{
    static const uint8_t sample_sizes[] = {
        [SP_SAMPLE_U8] = 1, [SP_SAMPLE_U16] = 2, [SP_SAMPLE_FLOAT] = 4};
    return (size_t)raster->channel_count * sample_sizes[raster->type];
}

void sp_raster_allocate(sp_arena *arena, sp_raster *raster)
{
    raster->samples =
        sp_arena_alloc(arena, (size_t)raster->width * raster->height, pixel_size(raster));
}

static float sample_at(const sp_raster *raster, size_t index)
{
    if (raster->type == SP_SAMPLE_U8)
        return (float)((const uint8_t *)raster->samples)[index] / UINT8_MAX;
    if (raster->type == SP_SAMPLE_U16)
        return (float)((const uint16_t *)raster->samples)[index] / UINT16_MAX;
    return ((const float *)raster->samples)[index];
}

void sp_raster_pixel(const sp_raster *raster, size_t index, float rgba[4])
{
    size_t count = raster->channel_count;
    rgba[0] = sample_at(raster, index * count);
    rgba[1] = count < 3 ? rgba[0] : sample_at(raster, index * count + 1);
    rgba[2] = count < 3 ? rgba[0] : sample_at(raster, index * count + 2);
    rgba[3] = count % 2 ? 1 : sample_at(raster, index * count + count - 1);
}

float sp_half_to_float(uint16_t bits)
{
    int exponent = bits >> 10 & 31;
    int fraction = bits & 1023;
    float size = exponent == 31  ? (fraction ? NAN : INFINITY)
                 : exponent == 0 ? ldexpf((float)fraction, -24)
                                 : ldexpf((float)(fraction + 1024), exponent - 25);
    return bits >> 15 ? -size : size;
}

/* ---- Formats ---- */

static const char *decode_with_stb(sp_arena *arena, sp_bytes file, sp_raster_goal goal,
                                   sp_raster *raster)
{
    if (file.size > INT_MAX)
        return "it is larger than 2 GB";
    int size = (int)file.size;
    int width = 0;
    int height = 0;
    int channels = 0;
    if (size == 0 || !stbi_info_from_memory(file.data, size, &width, &height, &channels))
        return "it is not an image in a known format";
    raster->width = (uint32_t)llabs(width);
    raster->height = (uint32_t)llabs(height); /* a top-down BMP states a negative one */
    raster->lacks_alpha = channels % 2 == 1;
    if (goal == SP_RASTER_SIZE)
        return NULL;

    int wanted = goal == SP_RASTER_8_BITS ? 4 : channels;
    void *samples;
    errno = 0;
    if (stbi_is_hdr_from_memory(file.data, size)) {
        raster->type = SP_SAMPLE_FLOAT;
        samples = stbi_loadf_from_memory(file.data, size, &width, &height, NULL, wanted);
    } else if (goal == SP_RASTER_EXACT && stbi_is_16_bit_from_memory(file.data, size)) {
        raster->type = SP_SAMPLE_U16;
        samples = stbi_load_16_from_memory(file.data, size, &width, &height, NULL, wanted);
    } else {
        samples = stbi_load_from_memory(file.data, size, &width, &height, NULL, wanted);
    }
    raster->channel_count = (uint32_t)wanted;
    if (!samples) {
        sp_library_memory_check(pixel_size(raster) * raster->width * raster->height);
        return SP_RASTER_DAMAGED;
    }
    raster->width = (uint32_t)width;
    raster->height = (uint32_t)height;
    raster->samples =
        sp_arena_copy(arena, samples, (size_t)width * (size_t)height, pixel_size(raster));
    stbi_image_free(samples);
    return NULL;
}

static const char *decode_webp(sp_arena *arena, sp_bytes file, sp_raster_goal goal,
                               sp_raster *raster)
{
    WebPBitstreamFeatures header;
    if (WebPGetFeatures(file.data, file.size, &header) != VP8_STATUS_OK)
        return SP_RASTER_DAMAGED;
    if (header.has_animation)
        return "it is an animated WebP";
    *raster = (sp_raster){(uint32_t)header.width, (uint32_t)header.height, .channel_count = 4};
    if (goal == SP_RASTER_SIZE)
        return NULL;
    sp_raster_allocate(arena, raster);
    size_t size = pixel_size(raster) * raster->width * raster->height;
    errno = 0;
    if (WebPDecodeRGBAInto(file.data, file.size, raster->samples, size, 4 * header.width))
        return NULL;
    sp_library_memory_check(size);
    return SP_RASTER_DAMAGED;
}

#define SIGNATURE(offset, text) offset, text, sizeof(text) - 1

/* stb takes what is not listed; a TGA file has no signature. */
static const struct image_format {
    size_t offset;
    const char *signature;
    size_t signature_size;
    sp_raster_decoder *decode;
    const char *refusal;
} formats[] = {{SIGNATURE(8, "WEBPVP8"), .decode = decode_webp},
               {SIGNATURE(0, "II*\0"), .decode = sp_decode_tiff},
               {SIGNATURE(0, "MM\0*"), .decode = sp_decode_tiff},
               {SIGNATURE(0, "II+\0"), .decode = sp_decode_tiff}, /* BigTIFF */
               {SIGNATURE(0, "MM\0+"), .decode = sp_decode_tiff},
               {SIGNATURE(0, "v/1\1"), .decode = sp_decode_exr},
               {SIGNATURE(0, "DDS "), .decode = sp_decode_dds},
               {SIGNATURE(1, "KTX 20"), .refusal = "it is KTX2, which cannot be transcoded"},
               {SIGNATURE(1, "KTX 11"), .refusal = "it is KTX, which cannot be decoded"},
               {SIGNATURE(4, "ftypavi"), .refusal = "it is AVIF, which cannot be decoded"},
               {SIGNATURE(0, "version https://git-lfs"),
                .refusal = "it is a Git LFS pointer, for which `git lfs pull` was not run"}};

const char *sp_raster_decode(sp_arena *arena, sp_bytes file, sp_raster_goal goal, sp_raster *raster)
{
    static const struct image_format other = {.decode = decode_with_stb};
    const struct image_format *format = &other;
    for (const struct image_format *at = formats; at < formats + SP_LENGTH(formats); at++)
        if (file.size >= at->offset + at->signature_size &&
            memcmp(file.data + at->offset, at->signature, at->signature_size) == 0)
            format = at;
    *raster = (sp_raster){0};
    const char *fault =
        format->decode ? format->decode(arena, file, goal, raster) : format->refusal;
    return !fault && (raster->width == 0 || raster->height == 0) ? "it has no pixels" : fault;
}
