/* glTF's materials, textures and images. */
#include "tools/scenec/import/gltf_material.h"
#include "runtime/core/base/elementary.h"

#include <math.h>
#include <string.h>

enum { GL_NEAREST = 9728, GL_CLAMP_TO_EDGE = 33071, GL_MIRRORED_REPEAT = 33648 };

static const sp_found *read_image(sp_gltf *gltf, sp_gltf_item *image)
{
    if (image->done)
        return &image->data;
    image->done = true;
    const char *uri = sp_gltf_string(image->json, "uri", NULL);
    sp_bytes file =
        sp_gltf_view(gltf, sp_gltf_link(gltf, image->json, "bufferView", SP_GLTF_VIEWS));
    bool embedded = !uri || sp_gltf_data_uri(gltf, uri, &file);
    if (gltf->result == SP_DONE && embedded)
        gltf->result = sp_embedded_image(gltf->importer, sp_gltf_name(gltf, image, "image"), file,
                                         &image->data);
    else if (gltf->result == SP_DONE)
        gltf->result =
            sp_find_image(gltf->importer, NULL, sp_utf8_name(gltf->arena, uri), &image->data);
    return &image->data;
}

/* The plain image comes first, since it is the fallback for those in extensions. Of those, the last
 * two cannot be decoded, and are taken only to be warned of. */
static sp_gltf_item *image_of(sp_gltf *gltf, const cJSON *texture)
{
    static const char *const extensions[] = {"EXT_texture_webp", "MSFT_texture_dds",
                                             "KHR_texture_basisu", "EXT_texture_avif"};
    sp_gltf_item *image = sp_gltf_link(gltf, texture, "source", SP_GLTF_IMAGES);
    for (size_t i = 0; !image && i < SP_LENGTH(extensions); i++)
        image =
            sp_gltf_link(gltf, sp_gltf_extension(texture, extensions[i]), "source", SP_GLTF_IMAGES);
    return image;
}

static void read_sampler(sp_gltf *gltf, const cJSON *sampler, sp_disk_map *map)
{
    for (int axis = 0; axis < 2; axis++) {
        uint32_t wrap = sp_gltf_uint(gltf, sampler, axis == 0 ? "wrapS" : "wrapT", 0);
        if (wrap == GL_CLAMP_TO_EDGE)
            map->wrap[axis] = SP_DISK_WRAP_CLAMP;
        else if (wrap == GL_MIRRORED_REPEAT)
            map->wrap[axis] = SP_DISK_WRAP_MIRROR;
    }
    map->nearest = sp_gltf_uint(gltf, sampler, "magFilter", 0) == GL_NEAREST;
}

static void read_transform(sp_gltf *gltf, const cJSON *transform, sp_disk_map *map)
{
    float offset[2] = {0, 0};
    float scale[2] = {1, 1};
    sp_gltf_floats(gltf, transform, "offset", offset, 2);
    sp_gltf_floats(gltf, transform, "scale", scale, 2);
    float turn = sp_gltf_float(gltf, transform, "rotation", 0);
    const float rows[6] = {sp_cosf(turn) * scale[0],  sp_sinf(turn) * scale[1], offset[0],
                           -sp_sinf(turn) * scale[0], sp_cosf(turn) * scale[1], offset[1]};
    memcpy(map->transform, rows, sizeof rows);
}

/* The map that `owner` calls `key`. */
static sp_gltf_map read_map(sp_gltf *gltf, const sp_source_material *material, const cJSON *owner,
                            const char *key)
{
    sp_gltf_map map = {.placement = {.texture = SP_NONE, .transform = {1, 0, 0, 0, 1, 0}}};
    const cJSON *info = sp_gltf_member(owner, key);
    const sp_gltf_item *texture = sp_gltf_link(gltf, info, "index", SP_GLTF_TEXTURES);
    sp_gltf_item *image = texture ? image_of(gltf, texture->json) : NULL;
    if (!image)
        return map;
    const cJSON *transform = sp_gltf_extension(info, "KHR_texture_transform");
    uint32_t uv_set =
        sp_gltf_uint(gltf, transform, "texCoord", sp_gltf_uint(gltf, info, "texCoord", 0));
    if (uv_set > 1) {
        sp_warn(gltf->importer->build, "dropped-texture",
                "the %s of material '%s' is left out because it uses UV set %u; use set 0 or 1",
                key, material->name, uv_set);
        map.image.name = key;
        return map;
    }
    map.placement.uv_set = (uint8_t)uv_set;
    const sp_gltf_item *sampler = sp_gltf_link(gltf, texture->json, "sampler", SP_GLTF_SAMPLERS);
    if (sampler)
        read_sampler(gltf, sampler->json, &map.placement);
    if (transform)
        read_transform(gltf, transform, &map.placement);
    map.image = *read_image(gltf, image);
    if (gltf->result != SP_DONE)
        map.image.file = (sp_bytes){0};
    return map;
}

static void set_map(sp_gltf *gltf, sp_disk_material *record, uint32_t slot, sp_gltf_map map)
{
    record->maps[slot] = map.placement;
    sp_set_map(gltf->importer, record, slot, &map.image);
}

static sp_gltf_specular_glossiness read_specular_glossiness(sp_gltf *gltf, const cJSON *json,
                                                            const sp_source_material *material)
{
    sp_gltf_specular_glossiness read = {.diffuse = {1, 1, 1, 1}, .specular_glossiness = {1, 1, 1}};
    sp_gltf_floats(gltf, json, "diffuseFactor", read.diffuse, 4);
    sp_gltf_floats(gltf, json, "specularFactor", read.specular_glossiness, 3);
    read.specular_glossiness[3] = sp_gltf_float(gltf, json, "glossinessFactor", 1);
    read.diffuse_map = read_map(gltf, material, json, "diffuseTexture");
    read.specular_glossiness_map = read_map(gltf, material, json, "specularGlossinessTexture");
    return read;
}

/* Colour, metalness and roughness. Gives the colour map. */
static sp_gltf_map read_surface(sp_gltf *gltf, const cJSON *json, sp_source_material *material)
{
    sp_disk_material *record = &material->record;
    sp_gltf_map color;
    sp_gltf_map metallic_roughness = {.placement = record->maps[SP_DISK_MAP_METALLIC_ROUGHNESS]};
    const cJSON *glossy = sp_gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
    if (glossy && !(record->flags & SP_DISK_MATERIAL_UNLIT)) {
        sp_gltf_specular_glossiness from = read_specular_glossiness(gltf, glossy, material);
        sp_gltf_convert_specular_glossiness(gltf, &from, record, &color, &metallic_roughness);
    } else {
        const cJSON *pbr = sp_gltf_member(json, "pbrMetallicRoughness");
        sp_gltf_floats(gltf, pbr, "baseColorFactor", record->color, 4);
        record->metallic = sp_gltf_float(gltf, pbr, "metallicFactor", 1);
        record->roughness = sp_gltf_float(gltf, pbr, "roughnessFactor", 1);
        color = read_map(gltf, material, pbr, "baseColorTexture");
        metallic_roughness = read_map(gltf, material, pbr, "metallicRoughnessTexture");
    }
    set_map(gltf, record, SP_DISK_MAP_COLOR, color);
    set_map(gltf, record, SP_DISK_MAP_METALLIC_ROUGHNESS, metallic_roughness);
    return color;
}

static void read_alpha(sp_gltf *gltf, const cJSON *json, const sp_gltf_map *color,
                       sp_source_material *material)
{
    sp_disk_material *record = &material->record;
    const char *mode = sp_gltf_string(json, "alphaMode", "OPAQUE");
    if (sp_text_same(mode, "MASK"))
        record->alpha = SP_DISK_ALPHA_MASK;
    else if (sp_text_same(mode, "BLEND"))
        record->alpha = SP_DISK_ALPHA_BLEND;
    record->alpha_cutoff = sp_gltf_float(gltf, json, "alphaCutoff", 0.5f);

    const cJSON *glass = sp_gltf_extension(json, "KHR_materials_transmission");
    float transmission = sp_gltf_float(gltf, glass, "transmissionFactor", 0);
    if (record->maps[SP_DISK_MAP_METALLIC_ROUGHNESS].texture == SP_NONE)
        transmission *= 1 - record->metallic; /* metal does not transmit */
    if (!(transmission > 0))
        return;
    sp_gltf_map map = read_map(gltf, material, glass, "transmissionTexture");
    if (map.image.name && map.image.file.size == 0)
        return; /* there is no telling which part transmits, and the rest must stay solid */
    material->transmissive = true;
    sp_gltf_convert_transmission(gltf, transmission, &map, color, record);
}

/* A factor, times the mean of one channel of its map. */
static float read_mean(sp_gltf *gltf, const sp_source_material *material, const cJSON *owner,
                       const char *map_key, int channel, float factor)
{
    if (factor == 0)
        return 0;
    sp_gltf_map map = read_map(gltf, material, owner, map_key);
    float mean[4];
    sp_gltf_map_mean(gltf, &map, SP_USE_DATA, mean);
    return factor * mean[channel];
}

/* Three extensions. A finish is the same all over, so each of their maps gives its mean. */
static void read_finish(sp_gltf *gltf, const cJSON *json, sp_source_material *material)
{
    enum { RED, GREEN, BLUE, ALPHA };
    sp_disk_finish *finish = &material->finish;
    const cJSON *specular = sp_gltf_extension(json, "KHR_materials_specular");
    finish->specular = read_mean(gltf, material, specular, "specularTexture", ALPHA,
                                 sp_gltf_float(gltf, specular, "specularFactor", 1));
    float color[3] = {1, 1, 1};
    float tint[4];
    sp_gltf_floats(gltf, specular, "specularColorFactor", color, 3);
    sp_gltf_map color_map = read_map(gltf, material, specular, "specularColorTexture");
    sp_gltf_map_mean(gltf, &color_map, SP_USE_COLOR, tint);

    const cJSON *refraction = sp_gltf_extension(json, "KHR_materials_ior");
    float index = sp_gltf_float(gltf, refraction, "ior", 1.5f);
    float amplitude = (index - 1) / (fabsf(index) + 1);
    for (int i = RED; i <= BLUE; i++)
        finish->f0[i] = color[i] * tint[i] * (refraction ? amplitude * amplitude : finish->f0[i]);

    const cJSON *coat = sp_gltf_extension(json, "KHR_materials_clearcoat");
    finish->clearcoat = read_mean(gltf, material, coat, "clearcoatTexture", RED,
                                  sp_gltf_float(gltf, coat, "clearcoatFactor", 0));
    finish->clearcoat_roughness =
        read_mean(gltf, material, coat, "clearcoatRoughnessTexture", GREEN,
                  sp_gltf_float(gltf, coat, "clearcoatRoughnessFactor", 0));
}

static sp_source_material read_material(sp_gltf *gltf, const sp_gltf_item *item)
{
    const cJSON *json = item->json;
    sp_source_material material = sp_source_default_material(sp_gltf_name(gltf, item, "material"));
    sp_disk_material *record = &material.record;
    if (cJSON_IsTrue(sp_gltf_member(json, "doubleSided")))
        record->flags |= SP_DISK_MATERIAL_TWO_SIDED;
    if (sp_gltf_extension(json, "KHR_materials_unlit"))
        record->flags |= SP_DISK_MATERIAL_UNLIT;
    sp_gltf_map color = read_surface(gltf, json, &material);
    read_alpha(gltf, json, &color, &material);
    read_finish(gltf, json, &material);

    sp_gltf_floats(gltf, json, "emissiveFactor", record->emission, 3);
    const cJSON *strength = sp_gltf_extension(json, "KHR_materials_emissive_strength");
    for (int i = 0; i < 3; i++)
        record->emission[i] *= sp_gltf_float(gltf, strength, "emissiveStrength", 1);
    set_map(gltf, record, SP_DISK_MAP_EMISSION, read_map(gltf, &material, json, "emissiveTexture"));

    record->normal_scale = sp_gltf_float(gltf, sp_gltf_member(json, "normalTexture"), "scale", 1);
    set_map(gltf, record, SP_DISK_MAP_NORMAL, read_map(gltf, &material, json, "normalTexture"));
    record->occlusion_strength =
        sp_gltf_float(gltf, sp_gltf_member(json, "occlusionTexture"), "strength", 1);
    set_map(gltf, record, SP_DISK_MAP_OCCLUSION,
            read_map(gltf, &material, json, "occlusionTexture"));

    material.properties = sp_gltf_properties(gltf, json, &material.property_count);
    return material;
}

uint32_t sp_gltf_material(sp_gltf *gltf, sp_gltf_item *material)
{
    sp_gltf_item *item = material ? material : &gltf->default_material;
    if (!item->done) {
        sp_source_material converted = material
                                           ? read_material(gltf, material)
                                           : sp_source_default_material(sp_default_material_name);
        item->result = (uint32_t)gltf->importer->scene.materials.count;
        item->done = true;
        *SP_PUSH(gltf->arena, gltf->importer->scene.materials) = converted;
    }
    return item->result;
}
