/* The glTF 2.0 reader: opens the container, and refuses what cannot be read correctly. */
#include "tools/scenec/import/gltf.h"

#include <stdlib.h>
#include <string.h>

#define GLB_HEADER_SIZE 12
#define CHUNK_HEADER_SIZE 8

static const char *const known_extensions[] = {
    "EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "EXT_texture_webp",
    "KHR_draco_mesh_compression", "KHR_lights_punctual", "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength", "KHR_materials_ior", "KHR_materials_specular",
    "KHR_materials_pbrSpecularGlossiness", "KHR_materials_transmission", "KHR_materials_unlit",
    "KHR_mesh_quantization", "KHR_meshopt_compression", "KHR_node_visibility",
    "KHR_texture_transform", "MSFT_texture_dds",
    /* Refinements of shading, under which the base material still holds. */
    "KHR_materials_anisotropy", "KHR_materials_diffuse_transmission", "KHR_materials_dispersion",
    "KHR_materials_iridescence", "KHR_materials_sheen", "KHR_materials_variants",
    "KHR_materials_volume",
    /* Animation and behaviour, under which the stored scene still holds. */
    "KHR_animation_pointer", "KHR_interactivity", "KHR_node_hoverability", "KHR_node_selectability",
    /* Images that cannot be decoded, and are each warned of. */
    "EXT_texture_avif", "KHR_texture_basisu"};

/* Finds the JSON and the buffer among a GLB's chunks. */
static sp_bytes open_glb(sp_gltf *gltf, sp_bytes file)
{
    sp_bytes json = {0};
    size_t size = file.size < GLB_HEADER_SIZE ? SIZE_MAX : sp_little_endian(file.data + 8, 4);
    bool whole = size <= file.size;
    if (whole && sp_little_endian(file.data + 4, 4) != 2)
        sp_gltf_fail(gltf, "bad-model", "this version of GLB is unknown; export it as glTF 2.0");
    for (size_t at = GLB_HEADER_SIZE; whole && at + CHUNK_HEADER_SIZE <= size;) {
        const uint8_t *type = file.data + at + 4;
        sp_bytes chunk = {file.data + at + CHUNK_HEADER_SIZE, sp_little_endian(file.data + at, 4)};
        at += CHUNK_HEADER_SIZE + chunk.size;
        whole = at <= size;
        if (whole && !json.data && memcmp(type, "JSON", 4) == 0)
            json = chunk;
        else if (whole && !gltf->binary.data && memcmp(type, "BIN", 4) == 0)
            gltf->binary = chunk;
    }
    if (!whole || !json.data) {
        sp_gltf_fail(gltf, "cut-short",
                     "it ends after %zu bytes, before its chunks do; copy or export it again",
                     file.size);
        return (sp_bytes){0};
    }
    json.data = (uint8_t *)sp_arena_string(gltf->arena, (const char *)json.data, json.size);
    return json;
}

static cJSON *parse_json(sp_gltf *gltf, sp_scan text)
{
    const char *stop = text.at;
    cJSON *root = cJSON_ParseWithLengthOpts(text.at, (size_t)(text.end - text.at), &stop, false);
    if (cJSON_IsObject(root) && sp_scan_is_empty(sp_scan_trim((sp_scan){stop, text.end})))
        return root;
    cJSON_Delete(root);
    size_t line_number = 1;
    sp_scan line = sp_scan_line(&text);
    for (; text.at <= stop && !sp_scan_is_empty(text); line_number++)
        line = sp_scan_line(&text);
    sp_gltf_fail(gltf, "bad-model",
                 "line %zu, column %td: the JSON is broken, cut short, or nested more than %d "
                 "deep; it may not have comments or trailing commas",
                 line_number, stop - line.at + 1, CJSON_NESTING_LIMIT);
    return NULL;
}

/* A later minor version can be read, unless the file says that it needs it. */
static void check_version(sp_gltf *gltf)
{
    const cJSON *asset = sp_gltf_member(gltf->root, "asset");
    const char *needed = sp_gltf_string(asset, "minVersion", NULL);
    const char *version = needed ? needed : sp_gltf_string(asset, "version", "2.0");
    char *rest;
    long major = strtol(version, &rest, 10);
    long minor = needed && *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
    if (major > 2 || (major == 2 && minor > 0))
        sp_gltf_fail(gltf, "unknown-format",
                     "it needs a reader of glTF %.20s, by its asset.%s; export it as glTF 2.0",
                     version, needed ? "minVersion" : "version");
}

static void check_extensions(sp_gltf *gltf)
{
    const cJSON *required;
    cJSON_ArrayForEach(required, sp_gltf_member(gltf->root, "extensionsRequired"))
    {
        const char *name = cJSON_IsString(required) ? required->valuestring : "?";
        bool known = false;
        for (size_t i = 0; i < SP_LENGTH(known_extensions); i++)
            known |= strcmp(name, known_extensions[i]) == 0;
        if (!known)
            sp_gltf_fail(gltf, "unknown-extension",
                         "it requires the glTF extension %s, which is not supported; export "
                         "without it",
                         name);
    }
}

/* Version 1 keeps its items in objects, by name. */
static bool is_version_1(const cJSON *root)
{
    return cJSON_IsObject(sp_gltf_member(root, "meshes"));
}

/* Version 1 is another format altogether, and is left to Assimp, which needs a file's name. */
static sp_result read_version_1(sp_importer *importer, sp_bytes file)
{
    if (!importer->path)
        return sp_fail(importer->build, SP_BAD_INPUT, "bad-model",
                       "this is glTF 1; export it as glTF 2.0");
    return sp_read_with_assimp(importer, SP_FORMAT_PLAIN, file);
}

sp_result sp_read_gltf(sp_importer *importer, sp_bytes file)
{
    sp_build *build = importer->build;
    sp_gltf gltf = {.importer = importer, .arena = &build->arena, .scratch = &build->scratch};
    bool is_glb = file.size >= 4 && memcmp(file.data, "glTF", 4) == 0;
    if (is_glb && file.size > GLB_HEADER_SIZE && file.data[4] == 1)
        return read_version_1(importer, file);
    sp_bytes json = is_glb ? open_glb(&gltf, file) : file;
    SP_TRY(gltf.result);
    cJSON *root = parse_json(&gltf, sp_scan_file(gltf.arena, json));
    SP_TRY(gltf.result);

    gltf.root = root;
    if (is_version_1(root)) {
        gltf.result = read_version_1(importer, file);
    } else {
        check_version(&gltf);
        check_extensions(&gltf);
        sp_gltf_index_arrays(&gltf);
        sp_gltf_scene(&gltf);
    }
    cJSON_Delete(root);
    return gltf.result;
}
