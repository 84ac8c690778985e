/* Turns Assimp's materials, which are mostly Phong, into metallic-roughness ones. */
#include "runtime/core/base/elementary.h"
#include "tools/common/model/image.h"
#include "tools/scenec/import/assimp.h"
#include "tools/scenec/import/metallic_roughness.h"

#include <assimp/material.h>
#include <stdlib.h>

typedef struct reader {
    sp_importer *importer;
    sp_format_kind kind;
    const struct aiScene *scene;
    sp_found *embedded;  /* one for each of the scene's textures; no name until it is first used */
    bool has_second_uvs; /* in some mesh of the material being read */
} reader;

/* These two leave their result alone if the material does not have the key. */
static bool get_float(const struct aiMaterial *material, const char *key, unsigned type,
                      unsigned index, float *value)
{
    return aiGetMaterialFloatArray(material, key, type, index, value, &(unsigned){1}) == AI_SUCCESS;
}

static bool get_color(const struct aiMaterial *material, const char *key, unsigned type,
                      unsigned index, float rgb[3])
{
    struct aiColor4D color;
    if (aiGetMaterialColor(material, key, type, index, &color) != AI_SUCCESS)
        return false;
    sp_v3_store(rgb, sp_v3(color.r, color.g, color.b));
    return true;
}

/* ---- Textures ---- */

/* An embedded texture is called "*3", or by the path that it once had. */
static uint32_t find_embedded(const struct aiScene *scene, const char *name)
{
    if (name[0] == '*') {
        unsigned long index = strtoul(name + 1, NULL, 10);
        return index < scene->mNumTextures ? (uint32_t)index : SP_NONE;
    }
    uint32_t match = SP_NONE;
    for (uint32_t i = 0; i < scene->mNumTextures; i++) {
        const char *stored = scene->mTextures[i]->mFilename.data;
        if (strcmp(stored, name) == 0)
            return i;
        if (match == SP_NONE && strcmp(sp_base_name(stored), sp_base_name(name)) == 0)
            match = i;
    }
    return match;
}

/* A texture without a height is an encoded file already. */
static sp_bytes encoded_file(sp_arena *arena, const struct aiTexture *texture)
{
    if (texture->mHeight == 0)
        return (sp_bytes){sp_arena_copy(arena, texture->pcData, texture->mWidth, 1),
                          texture->mWidth};
    size_t count = (size_t)texture->mWidth * texture->mHeight;
    sp_image image = {texture->mWidth, texture->mHeight, SP_NEW(arena, uint8_t, 4 * count)};
    for (size_t i = 0; i < count; i++) {
        struct aiTexel texel = texture->pcData[i];
        memcpy(image.pixels + 4 * i, (const uint8_t[]){texel.r, texel.g, texel.b, texel.a}, 4);
    }
    return sp_image_encode_png(arena, &image);
}

static sp_result load_image(reader *from, const struct aiString *path, sp_found *image)
{
    sp_importer *importer = from->importer;
    sp_arena *arena = &importer->build->arena;
    uint32_t index = find_embedded(from->scene, path->data);
    if (index == SP_NONE)
        return sp_find_image(importer, NULL, sp_assimp_string(importer, path), image);
    if (!from->embedded[index].name) {
        const struct aiTexture *texture = from->scene->mTextures[index];
        const char *name = texture->mFilename.length
                               ? sp_assimp_string(importer, &texture->mFilename)
                               : sp_arena_format(arena, "image%u", index);
        SP_TRY(sp_embedded_image(importer, name, encoded_file(arena, texture),
                                 &from->embedded[index]));
    }
    *image = from->embedded[index];
    return SP_DONE;
}

static uint8_t wrap_of(enum aiTextureMapMode mode)
{
    if (mode == aiTextureMapMode_Wrap)
        return SP_DISK_WRAP_REPEAT;
    return mode == aiTextureMapMode_Mirror ? SP_DISK_WRAP_MIRROR : SP_DISK_WRAP_CLAMP;
}

/* Scales, turns about the image's middle, and then moves, with V running up. */
static void set_transform(sp_disk_map *map, const float move_scale_turn[5])
{
    const float *t = move_scale_turn;
    float cosine = sp_cosf(t[4]);
    float sine = sp_sinf(t[4]);
    float u_offset = t[0] + (1 - cosine + sine) / 2;
    float v_offset = t[1] + (1 - cosine - sine) / 2;
    const float rows[6] = {cosine * t[2], sine * t[3],   u_offset - sine * t[3],
                           -sine * t[2],  cosine * t[3], 1 - v_offset - cosine * t[3]};
    memcpy(map->transform, rows, sizeof rows);
}

/* Reads the texture in the first of three slots that has one. `image` has no name if none does. */
static sp_result read_slot(reader *from, const struct aiMaterial *material,
                           const enum aiTextureType slots[3], sp_disk_map *map, sp_found *image)
{
    *image = (sp_found){0};
    enum aiTextureType slot = slots[0];
    for (int i = 1; i < 3 && aiGetMaterialTextureCount(material, slot) == 0; i++)
        slot = slots[i];
    struct aiString path;
    unsigned uv_set = 0;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    if (aiGetMaterialTexture(material, slot, 0, &path, NULL, &uv_set, NULL, NULL, modes, NULL) !=
            AI_SUCCESS ||
        path.length == 0)
        return SP_DONE;
    map->uv_set = uv_set == 1 && from->has_second_uvs;
    if (uv_set > 1 && from->has_second_uvs)
        sp_warn(from->importer->build, "dropped-texture",
                "texture '%s' needs a third UV set, and uses the first instead; keep a mesh's "
                "textures to two",
                sp_assimp_string(from->importer, &path));
    map->wrap[0] = wrap_of(modes[0]);
    map->wrap[1] = wrap_of(modes[1]);
    float transform[5] = {0, 0, 1, 1, 0};
    if (aiGetMaterialFloatArray(material, AI_MATKEY_UVTRANSFORM(slot, 0), transform,
                                &(unsigned){5}) == AI_SUCCESS) {
        if (from->kind == SP_FORMAT_DAE) /* left in degrees */
            transform[4] = sp_radians(transform[4]);
        set_transform(map, transform);
    }
    return load_image(from, &path, image);
}

static sp_result read_maps(reader *from, const struct aiMaterial *material,
                           sp_disk_material *record)
{
    enum { OPACITY = SP_DISK_MAP_COUNT, METALLIC, SLOT_COUNT };
    static const enum aiTextureType slots[SLOT_COUNT][3] = {
        [SP_DISK_MAP_COLOR] = {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE},
        [SP_DISK_MAP_NORMAL] = {aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA,
                                aiTextureType_HEIGHT},
        [SP_DISK_MAP_EMISSION] = {aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE},
        [SP_DISK_MAP_OCCLUSION] = {aiTextureType_AMBIENT_OCCLUSION, aiTextureType_NONE},
        [SP_DISK_MAP_METALLIC_ROUGHNESS] = {aiTextureType_DIFFUSE_ROUGHNESS, aiTextureType_NONE},
        [METALLIC] = {aiTextureType_METALNESS, aiTextureType_NONE},
        [OPACITY] = {aiTextureType_OPACITY, aiTextureType_NONE}};
    sp_found images[SLOT_COUNT];
    sp_disk_map opacity_map = record->maps[SP_DISK_MAP_COLOR];
    for (uint32_t i = 0; i < SLOT_COUNT; i++) {
        uint32_t map = i == METALLIC ? SP_DISK_MAP_METALLIC_ROUGHNESS : i;
        SP_TRY(read_slot(from, material, slots[i], i == OPACITY ? &opacity_map : &record->maps[map],
                         &images[i]));
    }

    /* In these formats a texture replaces the colour that it is attached to. */
    if (images[SP_DISK_MAP_COLOR].file.size > 0)
        sp_v3_store(record->color, sp_v3_splat(1));
    sp_set_color_map(from->importer, record, &images[SP_DISK_MAP_COLOR], &images[OPACITY],
                     &opacity_map);
    sp_set_bump_map(from->importer, record, &images[SP_DISK_MAP_NORMAL]);
    sp_set_map(from->importer, record, SP_DISK_MAP_EMISSION, &images[SP_DISK_MAP_EMISSION]);
    sp_set_map(from->importer, record, SP_DISK_MAP_OCCLUSION, &images[SP_DISK_MAP_OCCLUSION]);
    sp_surface_images surface = {.metallic = images[METALLIC],
                                 .roughness = images[SP_DISK_MAP_METALLIC_ROUGHNESS]};
    sp_set_metallic_roughness_map(from->importer, record, &surface);
    sp_whiten_mapped_emission(record);
    return SP_DONE;
}

/* ---- Factors ---- */

/* Assimp gives a Lambert material a shininess and a specular colour all the same. */
static void read_gloss(const struct aiMaterial *from, sp_source_material *material)
{
    int model = aiShadingMode_Phong;
    aiGetMaterialIntegerArray(from, AI_MATKEY_SHADING_MODEL, &model, NULL);
    bool is_lambert = model == aiShadingMode_Flat || model == aiShadingMode_Gouraud ||
                      model == aiShadingMode_NoShading;
    float exponent = 0;
    if (get_float(from, AI_MATKEY_ROUGHNESS_FACTOR, &material->record.roughness)) {
        material->finish.specular = 1;
    } else if (!is_lambert && get_float(from, AI_MATKEY_SHININESS, &exponent) && exponent > 0) {
        float color[4] = {1, 1, 1};
        get_color(from, AI_MATKEY_COLOR_SPECULAR, color);
        material->record.roughness = sp_roughness_of_phong(exponent);
        material->finish.specular = sp_specular_of_phong(sp_v3_largest(sp_v3_load(color)));
    }
}

static void read_factors(const struct aiMaterial *material, sp_format_kind kind,
                         sp_disk_material *record)
{
    if (!get_color(material, AI_MATKEY_BASE_COLOR, record->color))
        get_color(material, AI_MATKEY_COLOR_DIFFUSE, record->color);
    get_color(material, AI_MATKEY_COLOR_EMISSIVE, record->emission);
    get_float(material, AI_MATKEY_METALLIC_FACTOR, &record->metallic);

    /* COLLADA's exporters disagree on which way transparency runs, and nobody means invisible. */
    float opacity = 1;
    get_float(material, AI_MATKEY_OPACITY, &opacity);
    if (opacity < 1 && (opacity > 0 || kind != SP_FORMAT_DAE)) {
        record->color[3] = opacity;
        record->alpha = SP_DISK_ALPHA_BLEND;
    }
    int two_sided = 0;
    aiGetMaterialIntegerArray(material, AI_MATKEY_TWOSIDED, &two_sided, NULL);
    if (two_sided)
        record->flags |= SP_DISK_MATERIAL_TWO_SIDED;
}

sp_result sp_assimp_materials(sp_importer *importer, sp_format_kind kind,
                              const struct aiScene *from)
{
    sp_arena *arena = &importer->build->arena;
    reader source = {importer, kind, from, SP_NEW(arena, sp_found, from->mNumTextures), false};
    bool *used = SP_NEW(arena, bool, from->mNumMaterials + (size_t)1);
    bool *has_second_uvs = SP_NEW(arena, bool, from->mNumMaterials + (size_t)1);
    for (unsigned i = 0; i < from->mNumMeshes; i++) {
        uint32_t material = sp_min_u32(from->mMeshes[i]->mMaterialIndex, from->mNumMaterials);
        used[material] = true;
        has_second_uvs[material] |= from->mMeshes[i]->mTextureCoords[1] != NULL;
    }

    for (unsigned i = 0; i < from->mNumMaterials; i++) {
        struct aiString name = {0};
        aiGetMaterialString(from->mMaterials[i], AI_MATKEY_NAME, &name);
        bool invented = kind == SP_FORMAT_STL || strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0;
        uint32_t index = sp_add_grey_material(
            importer, invented ? sp_default_material_name : sp_assimp_string(importer, &name));
        sp_disk_material *record = &importer->scene.materials.items[index].record;
        if (!used[i])
            continue;
        if (!invented) {
            read_factors(from->mMaterials[i], kind, record);
            read_gloss(from->mMaterials[i], &importer->scene.materials.items[index]);
        }
        source.has_second_uvs = has_second_uvs[i];
        SP_TRY(read_maps(&source, from->mMaterials[i], record));
    }
    return SP_DONE;
}
