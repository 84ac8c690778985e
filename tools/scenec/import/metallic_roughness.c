/* Packs separate metallic and roughness images into the one texture that a material has for both:
 * roughness in green and metalness in blue, as in glTF. */
#include "tools/scenec/import/metallic_roughness.h"

#include "runtime/core/base/vec.h"
#include "tools/common/model/image.h"

enum { ROUGHNESS_CHANNEL = 1, METALLIC_CHANNEL = 2 };

/* One white pixel stands in for an image that is absent or damaged. */
static sp_image decode_or_white(sp_arena *arena, const sp_found *from)
{
    sp_image image;
    if (from->file.size == 0 || sp_image_decode(arena, from->file, &image))
        image = (sp_image){1, 1, memset(SP_NEW(arena, uint8_t, 4), UINT8_MAX, 4)};
    return image;
}

/* The nearest pixel to (x, y) of an image of another size. */
static const uint8_t *pixel_at(const sp_image *image, size_t x, size_t y, size_t width,
                               size_t height)
{
    size_t row = y * image->height / height;
    return image->pixels + 4 * (row * image->width + x * image->width / width);
}

static sp_found pack_channels(sp_importer *importer, const char *name,
                              const sp_surface_images *from)
{
    sp_arena *scratch = &importer->build->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_image metallic = decode_or_white(scratch, &from->metallic);
    sp_image roughness = decode_or_white(scratch, &from->roughness);
    uint32_t width = sp_max_u32(metallic.width, roughness.width);
    uint32_t height = sp_max_u32(metallic.height, roughness.height);
    sp_image packed = {width, height, sp_arena_alloc(scratch, (size_t)width * height, 4)};

    uint8_t flip = from->is_glossiness && from->roughness.file.size > 0 ? UINT8_MAX : 0;
    uint8_t *out = packed.pixels;
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            *out++ = UINT8_MAX;
            *out++ = pixel_at(&roughness, x, y, width, height)[ROUGHNESS_CHANNEL] ^ flip;
            *out++ = pixel_at(&metallic, x, y, width, height)[METALLIC_CHANNEL];
            *out++ = UINT8_MAX;
        }
    }
    sp_found made = sp_made_image(importer, name, &packed);
    sp_arena_rewind(scratch, mark);
    return made;
}

void sp_set_metallic_roughness_map(sp_importer *importer, sp_disk_material *material,
                                   const sp_surface_images *from)
{
    const sp_found *metallic = &from->metallic;
    const sp_found *roughness = &from->roughness;
    if (metallic->file.size > 0)
        material->metallic = 1;
    if (roughness->file.size > 0)
        material->roughness = 1;
    if (metallic->file.size == 0 && roughness->file.size == 0)
        return;
    bool is_packed = metallic->file.data == roughness->file.data ||
                     (metallic->file.size == 0 && material->metallic == 0);
    if (is_packed && !from->is_glossiness) {
        sp_set_map(importer, material, SP_DISK_MAP_METALLIC_ROUGHNESS, roughness);
        return;
    }

    sp_arena *arena = &importer->build->arena;
    uint32_t *texture = &material->maps[SP_DISK_MAP_METALLIC_ROUGHNESS].texture;
    const char *key = sp_arena_format(arena, "packed %p %p %d", (void *)metallic->file.data,
                                      (void *)roughness->file.data, from->is_glossiness);
    *texture = sp_string_map_get(&importer->textures, key);
    if (*texture == SP_NONE) {
        const char *name =
            sp_arena_format(arena, "%s, packed",
                            sp_base_name((roughness->file.size > 0 ? roughness : metallic)->name));
        sp_found packed = pack_channels(importer, name, from);
        sp_set_map(importer, material, SP_DISK_MAP_METALLIC_ROUGHNESS, &packed);
        sp_string_map_set(arena, &importer->textures, key, *texture);
    }
}
