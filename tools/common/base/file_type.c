/* Tells models, images, packs and the like apart, by their signatures and names. */
#include "tools/common/base/file_type.h"

#include "formats/spkz.h"
#include "tools/common/base/path.h"
#include "tools/common/base/text.h"

#include <string.h>

enum { HEAD_SIZE = 1024, GLB_JSON_OFFSET = 20 };

static const struct {
    sp_file_type type;
    const char *extensions; /* each has a space after it */
} by_name[] = {
    {SP_TYPE_MODEL,
     ".3dm .3ds .3mf .abc .ac .ac3d .amf .ase .b3d .blend .bsp .c4d .cob .dae .drc .dwg .dxf .e57 "
     ".f3d .fbx .fcstd .glb .gltf .hip .ifc .iges .igs .iqm .irrmesh .lwo .lws .lxo .ma .max .mb "
     ".md2 .md3 .md5mesh .mdc .mdl .ms3d .obj .off .ogex .ply .pmd .pmx .rvt .sib .skp .sldasm "
     ".sldprt .smd .splat .step .stl .stp .usd .usda .usdc .usdz .vox .vrm .vrml .wrl .x .x3d "
     ".xgl .zae .zgl .zpr .ztl "},
    {SP_TYPE_MODEL_PART, ".bin .mtl "},
    {SP_TYPE_IMAGE, ".avif .basis .bmp .dds .exr .gif .hdr .heic .jpeg .jpg .kra .ktx .ktx2 .pfm "
                    ".pgm .png .pnm .ppm .psd .r16 .r32 .raw .svg .tga .tif .tiff .webp .xcf "},
    {SP_TYPE_SCENE_FILE, ".json .jsonc "},
    {SP_TYPE_BUILD_SCRIPT, ".cmake .mak .mk .ninja "},
    {SP_TYPE_DEPFILE, ".d "}};

static const struct {
    sp_file_type type;
    const char *start;
} by_signature[] = {{SP_TYPE_PACK, SP_DISK_SIGNATURE}, {SP_TYPE_EXPORT, "# " SP_EXPORT_MARK},
                    {SP_TYPE_MODEL, "glTF"},           {SP_TYPE_MODEL, "Kaydara FBX"},
                    {SP_TYPE_MODEL, "BLENDER"},        {SP_TYPE_MODEL, "ply\n"},
                    {SP_TYPE_MODEL, "ply\r"},          {SP_TYPE_IMAGE, "\x89PNG"},
                    {SP_TYPE_IMAGE, "\xFF\xD8\xFF"},   {SP_TYPE_IMAGE, "DDS "},
                    {SP_TYPE_IMAGE, "#?RADIANCE"},     {SP_TYPE_DOWNLOAD, SP_SPKZ_SIGNATURE}};

sp_file_type sp_file_type_of_name(const char *path)
{
    const char *extension = sp_path_extension(path);
    size_t length = strlen(extension);
    for (size_t i = 0; length > 0 && i < SP_LENGTH(by_name); i++)
        for (const char *at = by_name[i].extensions; *at; at = strchr(at, ' ') + 1)
            if (strcspn(at, " ") == length && sp_text_starts_with(at, extension))
                return by_name[i].type;
    return SP_TYPE_OTHER;
}

static bool is_build_script(const char *path)
{
    const char *name = sp_path_name(path);
    return sp_text_same(name, "Makefile") || sp_text_same(name, "GNUmakefile") ||
           sp_text_same(name, "CMakeLists.txt");
}

/* Ninja allows no comment to mark one by. Ours have each prerequisite on an indented line of its
 * own, and no recipes or variables. The head's last line may be cut short. */
static bool is_depfile(sp_arena *scratch, const char *head)
{
    sp_names lines = sp_text_split(scratch, head, '\n');
    for (size_t i = 0; i + 1 < lines.count; i++) {
        const char *line = lines.items[i];
        bool follows_a_rule =
            i > 0 && (sp_text_starts_with(line, "  ") || sp_text_ends_with(line, ":"));
        if (!follows_a_rule && !sp_text_ends_with(line, ": \\"))
            return false;
    }
    return lines.count > 1;
}

sp_file_type sp_file_type_of(sp_arena *scratch, const char *path)
{
    char head[HEAD_SIZE + 1] = "";
    sp_os_read_start(path, head, HEAD_SIZE);
    if (is_build_script(path))
        return SP_TYPE_BUILD_SCRIPT;
    if (is_depfile(scratch, head))
        return SP_TYPE_DEPFILE;
    if (memcmp(head, "glTF", 4) == 0 &&
        strstr(head + GLB_JSON_OFFSET, "\"generator\":\"" SP_EXPORT_MARK))
        return SP_TYPE_EXPORT;
    for (size_t i = 0; i < SP_LENGTH(by_signature); i++)
        if (memcmp(head, by_signature[i].start, strlen(by_signature[i].start)) == 0)
            return by_signature[i].type;

    sp_file_type type = sp_file_type_of_name(path);
    const char *target = type == SP_TYPE_OTHER ? sp_os_real_path(scratch, path) : NULL;
    type = target ? sp_file_type_of_name(target) : type;
    /* No scene file has the key "assets", and every --report does. */
    bool is_report = strstr(head, "\"assets\":") != NULL;
    return type == SP_TYPE_SCENE_FILE && is_report ? SP_TYPE_OTHER : type;
}
