/* Images out of a pack: block-compressed textures decoded, and lightmaps. */
#include "tools/scenedump/export.h"

#include "runtime/core/base/vec.h"
#include "runtime/core/light/light.h"
#include "tools/common/base/output.h"
#include "tools/common/model/block_decode.h"

#include <stb/stb_image_write.h>

/* ---- Textures ---- */

sp_image sp_export_pixels(sp_arena *arena, uint32_t format, const sp_mip *mip)
{
    sp_image image = {mip->width, mip->height,
                      sp_arena_alloc(arena, (size_t)mip->width * mip->height, 4)};
    if (format == SP_TEXTURE_RGBA8) {
        memcpy(image.pixels, mip->data, mip->size);
        return image;
    }
    sp_block_format blocks = format == SP_TEXTURE_BC1   ? SP_BLOCK_BC1_OPAQUE
                             : format == SP_TEXTURE_BC3 ? SP_BLOCK_BC3
                                                        : SP_BLOCK_BC5;
    sp_decode_blocks(blocks, mip->data, image.width, image.height, image.pixels);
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
    return sp_write_output(dump->build, path, SP_TYPE_IMAGE, sp_image_encode_png(scratch, &sheet));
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
    SP_TRY(sp_open_output(dump->build, path, SP_TYPE_IMAGE, &output));
    stbi_write_hdr_to_func(write_piece, output.stream, (int)lightmap.width, (int)lightmap.height, 3,
                           lux);
    sp_arena_rewind(scratch, mark);
    return sp_commit_output(dump->build, path, &output);
}
