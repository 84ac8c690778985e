/* Images out of a pack: block-compressed textures decoded, and lightmaps. */
#include "tools/scenedump/export.h"

#include "runtime/core/base/vec.h"
#include "runtime/core/light/light.h"

#include <stb/stb_image_write.h>

/* ---- Textures ---- */

static uint64_t read_bits(const uint8_t *bytes, int size)
{
    uint64_t bits = 0;
    for (int i = 0; i < size; i++)
        bits |= (uint64_t)bytes[i] << 8 * i;
    return bits;
}

/* Two RGB565 ends and two bits a pixel. In BC1, ends in rising order mean only one midpoint. */
static void decode_colors(const uint8_t *block, bool is_bc1, uint8_t pixels[16][4])
{
    uint32_t palette[4][3];
    for (size_t end = 0; end < 2; end++) {
        uint32_t bits = (uint32_t)read_bits(block + 2 * end, 2);
        palette[end][0] = ((bits >> 11) * 255 + 15) / 31;
        palette[end][1] = ((bits >> 5 & 63) * 255 + 31) / 63;
        palette[end][2] = ((bits & 31) * 255 + 15) / 31;
    }
    bool one_midpoint = is_bc1 && read_bits(block, 2) <= read_bits(block + 2, 2);
    for (int c = 0; c < 3; c++) {
        palette[2][c] = one_midpoint ? (palette[0][c] + palette[1][c]) / 2
                                     : (2 * palette[0][c] + palette[1][c]) / 3;
        palette[3][c] = one_midpoint ? 0 : (palette[0][c] + 2 * palette[1][c]) / 3;
        for (int i = 0; i < 16; i++)
            pixels[i][c] = (uint8_t)palette[read_bits(block + 4, 4) >> 2 * i & 3][c];
    }
}

/* Two ends and three bits a pixel. Ends in rising order mean four midpoints, then 0 and 255. */
static void decode_channel(const uint8_t *block, int channel, uint8_t pixels[16][4])
{
    uint32_t palette[8] = {block[0], block[1], 0, 0, 0, 0, 0, 255};
    uint32_t steps = block[0] > block[1] ? 7 : 5;
    for (uint32_t i = 1; i < steps; i++)
        palette[i + 1] = ((steps - i) * block[0] + i * block[1]) / steps;
    for (int i = 0; i < 16; i++)
        pixels[i][channel] = (uint8_t)palette[read_bits(block + 2, 6) >> 3 * i & 7];
}

static void decode_block(uint32_t format, const uint8_t *block, uint8_t pixels[16][4])
{
    memset(pixels, 255, 16 * sizeof *pixels);
    if (format == SP_TEXTURE_BC1) {
        decode_colors(block, true, pixels);
    } else if (format == SP_TEXTURE_BC3) {
        decode_channel(block, 3, pixels);
        decode_colors(block + 8, false, pixels);
    } else {
        decode_channel(block, 0, pixels);
        decode_channel(block + 8, 1, pixels);
        for (int i = 0; i < 16; i++) {
            float x = (float)pixels[i][0] / 127.5f - 1;
            float y = (float)pixels[i][1] / 127.5f - 1;
            pixels[i][2] = (uint8_t)(127.5f * sqrtf(sp_max(1 - x * x - y * y, 0)) + 128);
        }
    }
}

sp_image sp_export_pixels(sp_arena *arena, uint32_t format, const sp_mip *mip)
{
    sp_image image = {mip->width, mip->height,
                      sp_arena_alloc(arena, (size_t)mip->width * mip->height, 4)};
    if (format == SP_TEXTURE_RGBA8) {
        memcpy(image.pixels, mip->data, mip->size);
        return image;
    }
    const uint8_t *block = mip->data;
    for (uint32_t top = 0; top < image.height; top += 4) {
        for (uint32_t left = 0; left < image.width; left += 4, block += sp_mip_size(format, 4, 4)) {
            uint8_t pixels[16][4];
            decode_block(format, block, pixels);
            for (uint32_t i = 0; i < 16; i++)
                if (left + i % 4 < image.width && top + i / 4 < image.height)
                    memcpy(image.pixels + 4 * ((size_t)(top + i / 4) * image.width + left + i % 4),
                           pixels[i], 4);
        }
    }
    return image;
}

/* ---- Lightmaps ---- */

/* Three floats a texel, in lux. */
static float *decode_page(sp_arena *arena, const sp_pack *pack, const sp_lightmap *lightmap,
                          uint32_t page)
{
    size_t count = (size_t)lightmap->width * lightmap->height;
    float *lux = SP_NEW(arena, float, 3 * count);
    float scale = sp_lightmap_scale(pack, page);
    for (size_t i = 0; i < count; i++)
        sp_v3_store(lux + 3 * i,
                    sp_v3_scale(sp_hdr_load(lightmap->texels[page * count + i]), scale));
    return lux;
}

sp_result sp_export_atlas(sp_dump *dump, const char *path)
{
    sp_arena *scratch = &dump->build->scratch;
    sp_lightmap lightmap;
    if (sp_lightmap_get(dump->pack, &lightmap) != SP_OK)
        return sp_fail(dump->build, SP_BAD_INPUT, "no-lightmap",
                       "the pack has no lightmap; build it without --no-light or --preset prop");
    uint32_t columns = 1;
    while (columns * columns < lightmap.page_count)
        columns++;
    sp_image sheet = {columns * lightmap.width,
                      (lightmap.page_count + columns - 1) / columns * lightmap.height, NULL};
    sheet.pixels = sp_arena_alloc(scratch, (size_t)sheet.width * sheet.height, 4);

    float half_white = 3 * sp_max(lightmap.typical, FLT_MIN); /* typical light comes out mid-grey */
    for (uint32_t page = 0; page < lightmap.page_count; page++) {
        sp_arena_mark mark = sp_arena_save(scratch);
        const float *lux = decode_page(scratch, dump->pack, &lightmap, page);
        for (size_t y = 0; y < lightmap.height; y++) {
            size_t row = (size_t)(page / columns) * lightmap.height + y;
            uint8_t *pixel =
                sheet.pixels + 4 * (row * sheet.width + (size_t)(page % columns) * lightmap.width);
            for (size_t x = 0; x < lightmap.width; x++, pixel += 4, lux += 3) {
                for (int c = 0; c < 3; c++)
                    pixel[c] = (uint8_t)sp_clamp(
                        256 * sp_linear_to_srgb(lux[c] / (lux[c] + half_white)), 0, 255);
                pixel[3] = 255;
            }
        }
        sp_arena_rewind(scratch, mark);
    }
    return sp_write_output(dump->build, path, sp_image_encode_png(scratch, &sheet));
}

static void write_piece(void *stream, void *data, int size)
{
    fwrite(data, 1, (size_t)size, stream);
}

sp_result sp_export_lightmap(sp_dump *dump, uint32_t page, const char *path)
{
    sp_arena *scratch = &dump->build->scratch;
    sp_lightmap lightmap;
    SP_TRY(sp_dump_check(dump, sp_lightmap_get(dump->pack, &lightmap)));
    sp_arena_mark mark = sp_arena_save(scratch);
    const float *lux = decode_page(scratch, dump->pack, &lightmap, page);
    sp_output output;
    const char *reason = sp_os_output_open(scratch, path, &output);
    if (!reason) {
        stbi_write_hdr_to_func(write_piece, output.stream, (int)lightmap.width,
                               (int)lightmap.height, 3, lux);
        reason = sp_os_output_commit(&output);
    }
    sp_arena_rewind(scratch, mark);
    return reason ? sp_fail_output(dump->build, path, reason) : SP_DONE;
}
