/* The pack's materials and textures as glTF's. Textures are decoded and embedded as PNGs. */
#include "tools/scenedump/gltf.h"

#include "runtime/core/base/elementary.h"
#include "runtime/core/base/vec.h"
#include "tools/common/base/text.h"

static const char *escape_uri(sp_arena *arena, const char *name)
{
    sp_text uri = {0};
    for (const char *c = name; *c != '\0'; c++) {
        bool plain =
            (*c >= '-' && *c <= '9') || ((*c | 32) >= 'a' && (*c | 32) <= 'z') || *c == '_';
        sp_text_format(arena, &uri, plain ? "%c" : "%%%02X", (uint8_t)*c);
    }
    return sp_text_string(&uri);
}

static void add_images(sp_gltf_out *gltf)
{
    sp_arena *scratch = &gltf->export->dump->build->scratch;
    sp_texture texture;
    for (uint32_t i = 0; sp_texture_get(gltf->export->dump->pack, i, &texture) == SP_OK; i++) {
        cJSON *image = sp_gltf_out_add(gltf, "images", NULL);
        sp_json_add_name(image, "name", texture.name);
        if (texture.format == SP_TEXTURE_REFERENCE) {
            cJSON_AddStringToObject(image, "uri", escape_uri(gltf->arena, texture.name));
            continue;
        }
        sp_arena_mark mark = sp_arena_save(scratch);
        sp_image pixels = sp_export_pixels(scratch, texture.format, &texture.mips[0]);
        cJSON_AddStringToObject(image, "mimeType", "image/png");
        cJSON_AddNumberToObject(
            image, "bufferView",
            sp_gltf_out_view(gltf, sp_image_encode_png(gltf->arena, &pixels), 0, 0));
        sp_arena_rewind(scratch, mark);
    }
}

/* glTF scales, turns and then shifts; a pack's transforms all began in that form. */
static void add_transform(sp_gltf_out *gltf, cJSON *info, const float m[2][3])
{
    if (m[0][0] == 1 && m[0][1] == 0 && m[0][2] == 0 && m[1][0] == 0 && m[1][1] == 1 &&
        m[1][2] == 0)
        return;
    float turn = sp_atan2f(-m[1][0], m[0][0]);
    const float scale[2] = {sp_hypotf(m[0][0], m[1][0]),
                            m[0][1] * sp_sinf(turn) + m[1][1] * sp_cosf(turn)};
    cJSON *transform = sp_gltf_out_extension(gltf, info, "KHR_texture_transform");
    sp_json_add_floats(transform, "offset", (const float[2]){m[0][2], m[1][2]}, 2);
    sp_json_add_float(transform, "rotation", turn);
    sp_json_add_floats(transform, "scale", scale, 2);
}

cJSON *sp_gltf_out_map(sp_gltf_out *gltf, cJSON *parent, const char *key, const sp_map *map,
                       bool mipmapped)
{
    enum { NEAREST = 9728, LINEAR = 9729, TRILINEAR = 9987 };
    static const int wraps[] = {10497, 33071, 33648}; /* OpenGL's numbers, by sp_wrap */
    if (map->texture == SP_NONE)
        return NULL;
    uint32_t index = 0;
    cJSON *sampler = sp_gltf_out_add(gltf, "samplers", &index);
    cJSON_AddNumberToObject(sampler, "magFilter", map->nearest ? NEAREST : LINEAR);
    cJSON_AddNumberToObject(sampler, "minFilter", mipmapped ? TRILINEAR : LINEAR);
    cJSON_AddNumberToObject(sampler, "wrapS", wraps[map->wrap[0]]);
    cJSON_AddNumberToObject(sampler, "wrapT", wraps[map->wrap[1]]);
    cJSON *texture = sp_gltf_out_add(gltf, "textures", NULL);
    cJSON_AddNumberToObject(texture, "sampler", index);
    cJSON_AddNumberToObject(texture, "source", map->texture);
    cJSON *info = cJSON_AddObjectToObject(parent, key);
    cJSON_AddNumberToObject(info, "index", index);
    cJSON_AddNumberToObject(info, "texCoord", map->uv_set);
    add_transform(gltf, info, map->transform);
    return info;
}

static cJSON *add_map(sp_gltf_out *gltf, cJSON *parent, const char *key, const sp_map *map)
{
    return sp_gltf_out_map(gltf, parent, key, map, true);
}

static void add_material(sp_gltf_out *gltf, const sp_material *material, bool two_sided)
{
    static const char *const modes[] = {"OPAQUE", "MASK", "BLEND"};
    cJSON *object = sp_gltf_out_add(gltf, "materials", NULL);
    sp_json_add_name(object, "name", material->name);
    cJSON *pbr = cJSON_AddObjectToObject(object, "pbrMetallicRoughness");
    sp_json_add_floats(pbr, "baseColorFactor", material->color, 4);
    sp_json_add_float(pbr, "metallicFactor", material->metallic);
    sp_json_add_float(pbr, "roughnessFactor", material->roughness);
    add_map(gltf, pbr, "baseColorTexture", &material->maps[SP_MAP_COLOR]);
    add_map(gltf, pbr, "metallicRoughnessTexture", &material->maps[SP_MAP_METALLIC_ROUGHNESS]);
    add_map(gltf, object, "emissiveTexture", &material->maps[SP_MAP_EMISSION]);
    sp_json_add_float(add_map(gltf, object, "normalTexture", &material->maps[SP_MAP_NORMAL]),
                      "scale", material->normal_scale);
    sp_json_add_float(add_map(gltf, object, "occlusionTexture", &material->maps[SP_MAP_OCCLUSION]),
                      "strength", material->occlusion_strength);

    float strength = sp_max(sp_v3_largest(sp_v3_load(material->emission)), 1);
    const float *emission = material->emission;
    sp_json_add_vector(
        object, "emissiveFactor",
        sp_v3(emission[0] / strength, emission[1] / strength, emission[2] / strength));
    if (strength > 1)
        sp_json_add_float(sp_gltf_out_extension(gltf, object, "KHR_materials_emissive_strength"),
                          "emissiveStrength", strength);
    if (material->flags & SP_MATERIAL_UNLIT)
        sp_gltf_out_extension(gltf, object, "KHR_materials_unlit");
    cJSON_AddStringToObject(object, "alphaMode", modes[material->alpha]);
    if (material->alpha == SP_ALPHA_MASK)
        sp_json_add_float(object, "alphaCutoff", material->alpha_cutoff);
    cJSON_AddBoolToObject(object, "doubleSided", two_sided);
}

void sp_gltf_out_materials(sp_gltf_out *gltf)
{
    const sp_pack *pack = gltf->export->dump->pack;
    bool *two_sided = SP_NEW(gltf->arena, bool, SP_COUNT(pack, MATERIALS)); /* rules included */
    for (uint32_t i = 0; i < SP_COUNT(pack, TRAITS); i++)
        if (SP_ARRAY(pack, TRAITS)[i].flags & SP_DISK_TRAIT_TWO_SIDED)
            two_sided[SP_ARRAY(pack, TRAITS)[i].material] = true;
    add_images(gltf);
    sp_material material;
    for (uint32_t i = 0; sp_material_get(pack, i, &material) == SP_OK; i++)
        add_material(gltf, &material, two_sided[i]);
}
