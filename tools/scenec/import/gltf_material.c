/* glTF's materials, textures and images. */
#include "tools/scenec/import/gltf.h"

#include <math.h>
#include <string.h>

enum { GL_NEAREST = 9728, GL_CLAMP_TO_EDGE = 33071, GL_MIRRORED_REPEAT = 33648 };

/* Transmission is drawn as blending. Clear glass keeps this alpha, so that it can be seen. */
#define CLEAR_GLASS_ALPHA 0.2f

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

/* A texture with no plain image names one in an extension, which is then the one to warn of. */
static sp_gltf_item *image_of(sp_gltf *gltf, const cJSON *texture)
{
    sp_gltf_item *image = sp_gltf_link(gltf, texture, "source", SP_GLTF_IMAGES);
    const cJSON *extension;
    cJSON_ArrayForEach(extension, sp_gltf_member(texture, "extensions"))
    {
        if (!image)
            image = sp_gltf_link(gltf, extension, "source", SP_GLTF_IMAGES);
    }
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
    const float rows[6] = {cosf(turn) * scale[0],  sinf(turn) * scale[1], offset[0],
                           -sinf(turn) * scale[0], cosf(turn) * scale[1], offset[1]};
    memcpy(map->transform, rows, sizeof rows);
}

static void read_map(sp_gltf *gltf, const cJSON *use, sp_source_material *material, uint32_t slot)
{
    const sp_gltf_item *texture = sp_gltf_link(gltf, use, "index", SP_GLTF_TEXTURES);
    sp_gltf_item *image = texture ? image_of(gltf, texture->json) : NULL;
    if (!image)
        return;
    const cJSON *transform = sp_gltf_extension(use, "KHR_texture_transform");
    uint32_t uv_set =
        sp_gltf_uint(gltf, transform, "texCoord", sp_gltf_uint(gltf, use, "texCoord", 0));
    if (uv_set > 1) {
        sp_warn(gltf->importer->build, "dropped-texture",
                "the %s of material '%s' is left out because it uses UV set %u; use set 0 or 1",
                use->string, material->name, uv_set);
        return;
    }
    sp_disk_map *map = &material->record.maps[slot];
    map->uv_set = (uint8_t)uv_set;
    const sp_gltf_item *sampler = sp_gltf_link(gltf, texture->json, "sampler", SP_GLTF_SAMPLERS);
    if (sampler)
        read_sampler(gltf, sampler->json, map);
    if (transform)
        read_transform(gltf, transform, map);
    sp_set_map(gltf->importer, &material->record, slot, read_image(gltf, image));
}

static void read_surface(sp_gltf *gltf, const cJSON *json, sp_source_material *material)
{
    sp_disk_material *record = &material->record;
    const cJSON *glossy = sp_gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
    const cJSON *metal = sp_gltf_member(json, "pbrMetallicRoughness");
    if (glossy && !sp_gltf_member(metal, "baseColorTexture")) {
        sp_gltf_floats(gltf, glossy, "diffuseFactor", record->color, 4);
        record->metallic = 0;
        record->roughness = 1 - sp_gltf_float(gltf, glossy, "glossinessFactor", 1);
        read_map(gltf, sp_gltf_member(glossy, "diffuseTexture"), material, SP_DISK_MAP_COLOR);
        return;
    }
    sp_gltf_floats(gltf, metal, "baseColorFactor", record->color, 4);
    record->metallic = sp_gltf_float(gltf, metal, "metallicFactor", 1);
    record->roughness = sp_gltf_float(gltf, metal, "roughnessFactor", 1);
    read_map(gltf, sp_gltf_member(metal, "baseColorTexture"), material, SP_DISK_MAP_COLOR);
    read_map(gltf, sp_gltf_member(metal, "metallicRoughnessTexture"), material,
             SP_DISK_MAP_METALLIC_ROUGHNESS);
}

static void read_alpha(sp_gltf *gltf, const cJSON *json, sp_source_material *material)
{
    sp_disk_material *record = &material->record;
    const char *mode = sp_gltf_string(json, "alphaMode", "OPAQUE");
    if (sp_text_same(mode, "MASK"))
        record->alpha = SP_DISK_ALPHA_MASK;
    else if (sp_text_same(mode, "BLEND"))
        record->alpha = SP_DISK_ALPHA_BLEND;
    record->alpha_cutoff = sp_gltf_float(gltf, json, "alphaCutoff", 0.5f);

    /* With a map, only part of the surface transmits, and the rest must stay solid. */
    const cJSON *glass = sp_gltf_extension(json, "KHR_materials_transmission");
    float transmission = sp_gltf_float(gltf, glass, "transmissionFactor", 0);
    material->transmissive = transmission > 0;
    if (transmission > 0 && record->alpha == SP_DISK_ALPHA_OPAQUE &&
        !sp_gltf_member(glass, "transmissionTexture")) {
        record->alpha = SP_DISK_ALPHA_BLEND;
        record->color[3] = 1 - transmission * (1 - CLEAR_GLASS_ALPHA);
    }
}

static sp_source_material read_material(sp_gltf *gltf, const sp_gltf_item *item)
{
    const cJSON *json = item->json;
    sp_source_material material = sp_source_default_material(sp_gltf_name(gltf, item, "material"));
    sp_disk_material *record = &material.record;
    read_surface(gltf, json, &material);
    read_alpha(gltf, json, &material);

    sp_gltf_floats(gltf, json, "emissiveFactor", record->emission, 3);
    const cJSON *glow = sp_gltf_extension(json, "KHR_materials_emissive_strength");
    for (int i = 0; i < 3; i++)
        record->emission[i] *= sp_gltf_float(gltf, glow, "emissiveStrength", 1);
    read_map(gltf, sp_gltf_member(json, "emissiveTexture"), &material, SP_DISK_MAP_EMISSION);

    const cJSON *normals = sp_gltf_member(json, "normalTexture");
    record->normal_scale = sp_gltf_float(gltf, normals, "scale", 1);
    read_map(gltf, normals, &material, SP_DISK_MAP_NORMAL);
    const cJSON *occlusion = sp_gltf_member(json, "occlusionTexture");
    record->occlusion_strength = sp_gltf_float(gltf, occlusion, "strength", 1);
    read_map(gltf, occlusion, &material, SP_DISK_MAP_OCCLUSION);

    if (cJSON_IsTrue(sp_gltf_member(json, "doubleSided")))
        record->flags |= SP_DISK_MATERIAL_TWO_SIDED;
    if (sp_gltf_extension(json, "KHR_materials_unlit"))
        record->flags |= SP_DISK_MATERIAL_UNLIT;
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
