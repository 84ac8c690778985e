/* Mipmap filtering, which is stb's, and alpha-test coverage preservation (Castano 2010, "Computing
 * Alpha Mipmaps"): a histogram gives the alpha that the wanted share of a mip's pixels reach, and
 * that alpha is scaled to the cutoff. */
#include "tools/scenec/texture/mips.h"

#include "runtime/core/base/vec.h"

#include <stb/stb_image_resize.h>

static size_t pixel_count(const sp_image *image)
{
    return (size_t)image->width * image->height;
}

static void normalize_normals(sp_image *image)
{
    for (size_t i = 0; i < pixel_count(image); i++) {
        uint8_t *pixel = image->pixels + 4 * i;
        sp_vec3 normal =
            sp_v3_normalize(sp_v3_sub(sp_v3(pixel[0], pixel[1], pixel[2]), sp_v3_splat(127.5f)));
        for (int axis = 0; axis < 3; axis++)
            pixel[axis] = (uint8_t)sp_clamp(sp_v3_axis(normal, axis) * 127.5f + 128, 0, 255);
    }
}

sp_image sp_image_resize(sp_arena *arena, const sp_image *image, sp_texture_use use, uint32_t width,
                         uint32_t height)
{
    sp_image result = {width, height, sp_arena_alloc(arena, (size_t)width * height, 4)};
    /* A box needs nothing from beyond the edge, so it suits tiled and clamped images alike. */
    bool shrinks = 2 * width <= image->width + 1 && 2 * height <= image->height + 1;
    if (!stbir_resize_uint8_generic(
            image->pixels, (int)image->width, (int)image->height, 0, result.pixels, (int)width,
            (int)height, 0, 4, use == SP_USE_COLOR ? 3 : STBIR_ALPHA_CHANNEL_NONE, 0,
            STBIR_EDGE_CLAMP, shrinks ? STBIR_FILTER_BOX : STBIR_FILTER_CATMULLROM,
            use == SP_USE_COLOR ? STBIR_COLORSPACE_SRGB : STBIR_COLORSPACE_LINEAR, NULL))
        sp_arena_run_out(arena, pixel_count(image));
    if (use == SP_USE_NORMAL)
        normalize_normals(&result);
    return result;
}

/* The lowest alpha that passes. */
static uint32_t passing_alpha(float cutoff)
{
    return (uint32_t)ceilf(sp_clamp(cutoff, 0, 1) * 255);
}

/* reaching[a] becomes the number of pixels whose alpha is `a` or more. */
static void count_reaching(const sp_image *image, size_t reaching[256])
{
    memset(reaching, 0, 256 * sizeof *reaching);
    for (size_t i = 0; i < pixel_count(image); i++)
        reaching[image->pixels[4 * i + 3]]++;
    for (int alpha = 254; alpha >= 0; alpha--)
        reaching[alpha] += reaching[alpha + 1];
}

float sp_image_coverage(const sp_image *image, float cutoff)
{
    size_t reaching[256];
    count_reaching(image, reaching);
    return (float)reaching[passing_alpha(cutoff)] / (float)pixel_count(image);
}

void sp_image_keep_coverage(sp_image *image, float cutoff, float wanted)
{
    size_t reaching[256];
    count_reaching(image, reaching);
    uint32_t passing = passing_alpha(cutoff);
    float goal = wanted * (float)pixel_count(image);
    uint32_t best = passing;
    /* Outward from the cutoff, so that among equals the smallest change wins. */
    for (uint32_t step = 1; step < 2 * 255 && passing > 0; step++) {
        uint32_t alpha = step % 2 ? passing - (step + 1) / 2 : passing + step / 2;
        if (alpha - 1 < 255 &&
            fabsf((float)reaching[alpha] - goal) < fabsf((float)reaching[best] - goal))
            best = alpha;
    }
    for (size_t i = 0; i < pixel_count(image) && best != passing; i++) {
        uint8_t *alpha = &image->pixels[4 * i + 3];
        *alpha = (uint8_t)sp_min_u32(*alpha * passing / best, 255);
    }
}

static void bleed_pixel(sp_image *image, uint32_t x, uint32_t y)
{
    uint32_t sums[4] = {0};
    for (uint32_t row = y > 0 ? y - 1 : 0; row <= y + 1 && row < image->height; row++) {
        for (uint32_t column = x > 0 ? x - 1 : 0; column <= x + 1 && column < image->width;
             column++) {
            const uint8_t *neighbour = image->pixels + 4 * ((size_t)row * image->width + column);
            for (int i = 0; i < 3; i++)
                sums[i] += (uint32_t)neighbour[i] * neighbour[3];
            sums[3] += neighbour[3];
        }
    }
    for (size_t i = 0; i < 3 && sums[3] > 0; i++)
        image->pixels[4 * ((size_t)y * image->width + x) + i] = (uint8_t)(sums[i] / sums[3]);
}

void sp_image_bleed(sp_image *image)
{
    for (uint32_t y = 0; y < image->height; y++)
        for (uint32_t x = 0; x < image->width; x++)
            if (image->pixels[4 * ((size_t)y * image->width + x) + 3] == 0)
                bleed_pixel(image, x, y);
}
