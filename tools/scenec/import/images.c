/* Turns the images that materials name into the scene's textures, one for each image and use. */
#include "runtime/core/base/vec.h"
#include "tools/scenec/import/files.h"

#include <string.h>
#include <xxhash.h>

/* Empties `image` if it cannot be decoded. */
static sp_result check_image(sp_importer *importer, sp_found *image)
{
    uint32_t width = 0;
    uint32_t height = 0;
    const char *fault = sp_image_measure(image->file, &width, &height);
    if (width > SP_DISK_MAX_TEXTURE_SIDE || height > SP_DISK_MAX_TEXTURE_SIDE)
        return sp_fail(importer->build, SP_BAD_INPUT, "import-limit",
                       "texture '%s' is %u x %u pixels; scale it down to at most %u a side",
                       image->name, width, height, SP_DISK_MAX_TEXTURE_SIDE);
    if (fault) {
        sp_warn(importer->build, "unreadable-texture",
                "texture '%s' is left out (%s); save it, or export the model, with PNG, JPEG or "
                "WebP",
                image->name, fault);
        image->file = (sp_bytes){0};
    }
    return SP_DONE;
}

static bool look_up_image(const sp_importer *importer, const char *key, sp_found *image)
{
    uint32_t index = sp_string_map_get(&importer->images, key);
    if (index != SP_NONE)
        *image = importer->image_files.items[index];
    return index != SP_NONE;
}

static void keep_image(sp_importer *importer, const char *key, const sp_found *image)
{
    sp_arena *arena = &importer->build->arena;
    sp_string_map_set(arena, &importer->images, key, (uint32_t)importer->image_files.count);
    *SP_PUSH(arena, importer->image_files) = *image;
}

static const char *file_key(sp_arena *arena, const sp_found *image)
{
    return sp_arena_format(arena, "file %s", image->path);
}

bool sp_is_read_image(sp_importer *importer, const sp_found *found)
{
    return look_up_image(importer, file_key(&importer->build->arena, found), &(sp_found){0});
}

sp_result sp_find_image(sp_importer *importer, const sp_found *referrer, const char *name,
                        sp_found *image)
{
    sp_build *build = importer->build;
    const char *key =
        sp_arena_format(&build->arena, "name %s\n%s", referrer ? referrer->path : "", name);
    if (look_up_image(importer, key, image))
        return SP_DONE;
    if (!sp_find_file(importer, referrer, name, image)) {
        sp_warn(build, "missing-texture", "texture '%s' %s", name, sp_why_not_found(image));
    } else if (image->guessed_for &&
               sp_string_map_get(&importer->wrong_guesses, image->guessed_for) != SP_NONE) {
        *image = (sp_found){.name = name}; /* sp_report_guesses warns of it */
    } else if (!look_up_image(importer, file_key(&build->arena, image), image)) {
        SP_TRY(sp_read_found(importer, image));
        SP_TRY(check_image(importer, image));
        keep_image(importer, file_key(&build->arena, image), image);
    }
    keep_image(importer, key, image);
    return SP_DONE;
}

sp_result sp_embedded_image(sp_importer *importer, const char *name, sp_bytes file, sp_found *image)
{
    *image = (sp_found){.name = sp_base_name(name), .file = file};
    return check_image(importer, image);
}

sp_found sp_made_image(sp_importer *importer, const char *name, const sp_image *pixels)
{
    sp_arena *arena = &importer->build->arena;
    XXH128_hash_t hash = XXH3_128bits(pixels->pixels, (size_t)pixels->width * pixels->height * 4);
    const char *key =
        sp_arena_format(arena, "made %u %llx %llx", pixels->width, (unsigned long long)hash.high64,
                        (unsigned long long)hash.low64);
    sp_found image;
    if (!look_up_image(importer, key, &image)) {
        image = (sp_found){.name = name, .file = sp_image_encode_tga(arena, pixels)};
        keep_image(importer, key, &image);
    }
    return image;
}

static uint32_t add_texture(sp_importer *importer, sp_source_texture texture)
{
    /* Each image is in memory once, so its address identifies it. Embedded ones may share names. */
    sp_arena *arena = &importer->build->arena;
    const char *key = sp_arena_format(arena, "%d %p %p", (int)texture.use,
                                      (void *)texture.file.data, (void *)texture.alpha_file.data);
    uint32_t index = sp_string_map_get(&importer->textures, key);
    if (index == SP_NONE) {
        index = (uint32_t)importer->scene.textures.count;
        *SP_PUSH(arena, importer->scene.textures) = texture;
        sp_string_map_set(arena, &importer->textures, key, index);
    }
    return index;
}

/* A factor is left at 1 for its map to lower. Without the map, the whole surface would glow, or be
 * bare metal. */
static void make_up_for_map(sp_disk_material *material, uint32_t map)
{
    if (map == SP_DISK_MAP_EMISSION)
        sp_v3_store(material->emission, sp_v3_splat(0));
    if (map == SP_DISK_MAP_METALLIC_ROUGHNESS)
        material->metallic = 0;
}

void sp_set_map(sp_importer *importer, sp_disk_material *material, uint32_t map,
                const sp_found *image)
{
    static const sp_texture_use uses[SP_DISK_MAP_COUNT] = {[SP_DISK_MAP_COLOR] = SP_USE_COLOR,
                                                           [SP_DISK_MAP_NORMAL] = SP_USE_NORMAL,
                                                           [SP_DISK_MAP_METALLIC_ROUGHNESS] =
                                                               SP_USE_DATA,
                                                           [SP_DISK_MAP_EMISSION] = SP_USE_COLOR,
                                                           [SP_DISK_MAP_OCCLUSION] = SP_USE_DATA};
    sp_source_texture texture = {
        .name = image->name, .use = uses[map], .file = image->file, .embedded = !image->path};
    if (image->file.size > 0)
        material->maps[map].texture = add_texture(importer, texture);
    else if (image->name)
        make_up_for_map(material, map);
}

void sp_set_color_map(sp_importer *importer, sp_disk_material *material, const sp_found *color,
                      const sp_found *opacity, const sp_disk_map *opacity_map)
{
    /* An opacity map replaces the value, which some exporters then leave at 0. */
    if (opacity->name && material->color[3] == 0) {
        material->color[3] = 1;
        material->alpha = SP_DISK_ALPHA_OPAQUE;
    }
    if (opacity->file.size == 0) {
        sp_set_map(importer, material, SP_DISK_MAP_COLOR, color);
        return;
    }
    sp_source_texture texture = {color->name, SP_USE_COLOR, color->file, opacity->file,
                                 .embedded = !color->path};
    if (color->file.size == 0) {
        material->maps[SP_DISK_MAP_COLOR] = *opacity_map;
        texture.name = opacity->name;
        texture.embedded = !opacity->path;
    } else if (color->file.data == opacity->file.data) {
        texture.alpha_file = (sp_bytes){0};
    }
    material->maps[SP_DISK_MAP_COLOR].texture = add_texture(importer, texture);
    if (material->alpha == SP_DISK_ALPHA_OPAQUE)
        material->alpha = SP_DISK_ALPHA_MASK;
}

static bool is_normal_map(sp_importer *importer, const sp_found *image)
{
    /* A flat normal is (128, 128, 255) and a height is grey, so blue leads by 127 or by nothing. */
    const int64_t min_mean_lead = 32;
    sp_arena *scratch = &importer->build->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_image decoded;
    int64_t balance = 0;
    if (!sp_image_decode(scratch, image->file, &decoded)) {
        for (size_t i = 0; i < (size_t)decoded.width * decoded.height; i++) {
            const uint8_t *pixel = decoded.pixels + 4 * i;
            balance += pixel[2] - (pixel[0] + pixel[1]) / 2 - min_mean_lead;
        }
    }
    sp_arena_rewind(scratch, mark);
    return balance > 0;
}

void sp_set_bump_map(sp_importer *importer, sp_disk_material *material, const sp_found *image)
{
    if (image->file.size == 0)
        return;
    if (is_normal_map(importer, image))
        sp_set_map(importer, material, SP_DISK_MAP_NORMAL, image);
    else
        sp_warn(importer->build, "dropped-texture",
                "'%s' is a height map, and is left out; bake it into a normal map", image->name);
}

void sp_whiten_mapped_emission(sp_disk_material *material)
{
    if (material->maps[SP_DISK_MAP_EMISSION].texture != SP_NONE &&
        sp_v3_largest(sp_v3_load(material->emission)) == 0)
        sp_v3_store(material->emission, sp_v3_splat(1));
}
