/* The table of formats, and the steps from a file to its checked scene. */
#include "runtime/core/base/elementary.h"
#include "tools/common/base/path.h"
#include "tools/scenec/import/backs.h"
#include "tools/scenec/import/blank_materials.h"
#include "tools/scenec/import/cards.h"
#include "tools/scenec/import/doubled_faces.h"
#include "tools/scenec/import/files.h"
#include "tools/scenec/import/import.h"
#include "tools/scenec/import/reversed_normals.h"
#include "tools/scenec/import/scan.h"

#include <math.h>
#include <string.h>

typedef struct model_format {
    const char *extensions; /* with spaces between */
    sp_model_reader *read;  /* NULL if Assimp reads it */
    sp_filter *filter;      /* NULL if Assimp gets the file as it is */
    sp_format_kind kind;
    const char *z_up_marks[3]; /* how Z-up programs sign a format that cannot say which way is up */
} model_format;

static const model_format formats[] = {
    {"gltf glb", .read = sp_read_gltf},
    {"obj", .read = sp_read_obj},
    {"ply", .read = sp_read_ply,
     .z_up_marks = {"Created by Blender", "Created in Blender", "MagicaVoxel"}},
    {"stl", .filter = sp_filter_stl, .kind = SP_FORMAT_STL,
     .z_up_marks = {"Exported from Blender"}},
    {"fbx", .read = sp_read_fbx},
    {"dae", .filter = sp_filter_dae, .kind = SP_FORMAT_DAE},
    {"zae", .filter = sp_filter_zae, .kind = SP_FORMAT_DAE},
    {"3ds", .kind = SP_FORMAT_3DS},
    {"3mf", .read = sp_read_3mf, .kind = SP_FORMAT_Z_UP},
    {"amf blend", .kind = SP_FORMAT_Z_UP},
    {"ase dxf ifc md3 md5mesh", .kind = SP_FORMAT_TURNED},
    /* Assimp is tried on any file that is asked for by name. Those that are not listed here (.xml,
     * .raw, .mesh and so on) are as often something else, or hold only animation. */
    {"ac ac3d b3d cob iqm irrmesh lwo lxo md2 mdc mdl ms3d off ogex pmx sib smd x x3d xgl zgl",
     .kind = SP_FORMAT_PLAIN}};

static const model_format *format_by_extension(const char *path)
{
    const char *extension = sp_path_extension(path);
    for (size_t i = 0; *extension && i < SP_LENGTH(formats); i++)
        for (sp_scan words = sp_scan_of(formats[i].extensions); !sp_scan_is_empty(words);)
            if (sp_scan_is(sp_scan_word(&words), extension + 1))
                return &formats[i];
    return NULL;
}

bool sp_import_is_model(const char *path)
{
    /* macOS leaves a "._name" beside each file that it copies to another system. */
    return strncmp(sp_base_name(path), "._", 2) != 0 && format_by_extension(path);
}

static bool starts_with(sp_bytes file, const char *signature)
{
    return file.size >= strlen(signature) && memcmp(file.data, signature, strlen(signature)) == 0;
}

/* By the file's signature, or else its extension. */
static const model_format *format_of(const char *path, sp_bytes file)
{
    if (starts_with(file, "glTF"))
        path = "model.glb";
    else if (starts_with(file, "ply\n") || starts_with(file, "ply\r"))
        path = "model.ply";
    else if (starts_with(file, "Kaydara FBX Binary") || starts_with(file, "; FBX "))
        path = "model.fbx";
    const model_format *format = format_by_extension(path);
    return format ? format : &formats[SP_LENGTH(formats) - 1];
}

static bool is_z_up(const model_format *format, sp_bytes file)
{
    char header[161] = {0}; /* all of an STL's, and as far as a PLY's second comment */
    memcpy(header, file.data, file.size < sizeof header ? file.size : sizeof header - 1);
    for (size_t i = 0; i < SP_LENGTH(format->z_up_marks); i++)
        if (format->z_up_marks[i] && strstr(header, format->z_up_marks[i]))
            return true;
    return format->kind == SP_FORMAT_Z_UP;
}

static sp_result read_format(sp_importer *importer, const model_format *format, sp_bytes file)
{
    sp_up_axis up = importer->settings->up;
    bool z_up = up == SP_UP_Z || (up == SP_UP_AUTO && is_z_up(format, file));
    importer->conversion = z_up ? sp_z_up_to_y_up : sp_matrix_identity();
    if (format->read)
        return format->read(importer, file);
    if (format->filter)
        SP_TRY(format->filter(importer, file, &file));
    return file.size > 0 ? sp_read_with_assimp(importer, format->kind, file) : SP_DONE;
}

/* The lengths in cameras and lights, which no node's scale reaches. */
static void scale_lengths(sp_source *scene, float factor)
{
    for (size_t i = 0; i < scene->cameras.count; i++) {
        sp_disk_camera *camera = &scene->cameras.items[i].record;
        camera->near_distance *= factor;
        camera->far_distance *= factor;
        camera->height *= factor;
    }
    for (size_t i = 0; i < scene->lights.count; i++) {
        sp_disk_light *light = &scene->lights.items[i].record;
        scene->lights.items[i].range *= factor;
        light->size[0] *= factor;
        light->size[1] *= factor;
        if (light->type != SP_DISK_LIGHT_SUN)
            light->radius *= factor;
    }
}

static sp_result read_scene(sp_importer *importer, const model_format **format)
{
    sp_build *build = importer->build;
    sp_found model = {.name = sp_base_name(importer->path), .path = importer->path};
    SP_TRY(sp_read_found(importer, &model));
    if (model.file.size == 0)
        return sp_fail(build, SP_BAD_INPUT, "cut-short", "the file is empty; export it again");
    if (starts_with(model.file, "version https://git-lfs"))
        return sp_fail(build, SP_BAD_INPUT, "bad-model",
                       "this is a Git LFS pointer, not the model; run `git lfs pull`");
    *format = format_of(importer->path, model.file);
    return read_format(importer, *format, model.file);
}

sp_result sp_read_model(sp_importer *importer)
{
    sp_importer unused = *importer;
    const model_format *format = &formats[0];
    SP_TRY(read_scene(importer, &format));
    if (sp_list_wrong_guesses(importer)) { /* they have shaped materials, and computed images */
        unused.wrong_guesses = importer->wrong_guesses;
        *importer = unused;
        importer->build->messages.count = 0;
        SP_TRY(read_scene(importer, &format));
    }
    SP_TRY(sp_report_guesses(importer));
    sp_matrix scale = sp_matrix_from_scale(importer->settings->scale);
    sp_matrix conversion = sp_matrix_multiply(&scale, &importer->conversion);
    sp_transform_roots(&importer->scene, &conversion);

    scale_lengths(&importer->scene, (float)sp_cbrt(fabs(sp_matrix_determinant(&conversion))));
    SP_TRY(sp_check_scene(importer));
    sp_mend_blank_materials(importer);
    sp_mend_reversed_normals(importer);
    sp_find_doubled_faces(importer);
    if (importer->is_from_sketchup)
        sp_give_faces_backs(importer);
    bool is_gltf = format->read == sp_read_gltf;
    if (!is_gltf)
        sp_find_cards(importer);
    sp_mend_backs(importer, is_gltf);
    return SP_DONE;
}
