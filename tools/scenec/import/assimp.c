/* Runs Assimp on a file in memory, and works out the file's unit and axes.
 *
 * Assimp only parses. Its other steps damage scenes: its triangulator fills in concave faces,
 * joining vertices merges seams of colour, and pre-transforming forgets mirrors. */
#include "tools/scenec/import/assimp.h"

#include "runtime/core/base/elementary.h"
#include "tools/common/base/os.h"
#include "tools/common/base/path.h"
#include "tools/common/base/text.h"
#include "tools/scenec/import/cameras_3ds.h"
#include "tools/scenec/import/files.h"
#include "tools/scenec/import/import.h"
#include "tools/scenec/import/scan.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/version.h>
#include <stdlib.h>

/* ---- Files, as Assimp sees them ---- */

typedef struct file_system {
    sp_importer *importer;
    sp_bytes file;    /* the model */
    sp_result result; /* of reading the others */
} file_system;

typedef struct open_file {
    struct aiFile calls;
    sp_bytes bytes;
    size_t position;
} open_file;

static size_t read_file(struct aiFile *file, char *to, size_t size, size_t count)
{
    open_file *open = (open_file *)file;
    size_t left = size ? (open->bytes.size - open->position) / size : 0;
    count = count < left ? count : left;
    if (count > 0)
        memcpy(to, open->bytes.data + open->position, size * count);
    open->position += size * count;
    return count;
}

static size_t tell_position(struct aiFile *file)
{
    return ((open_file *)file)->position;
}

static size_t tell_size(struct aiFile *file)
{
    return ((open_file *)file)->bytes.size;
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    open_file *open = (open_file *)file;
    size_t base = origin == aiOrigin_SET   ? 0
                  : origin == aiOrigin_CUR ? open->position
                                           : open->bytes.size;
    if (base + offset > open->bytes.size) /* a backward offset wraps around */
        return aiReturn_FAILURE;
    open->position = base + offset;
    return aiReturn_SUCCESS;
}

/* Reads a file that the model names, if it is allowed to. */
static bool read_other_file(file_system *files, const char *path, sp_bytes *bytes)
{
    sp_importer *importer = files->importer;
    /* Assimp tries a name in the current folder before it tries the model's. */
    const char *folder = sp_path_folder(&importer->build->arena, importer->path);
    bool is_beside = sp_text_starts_with(path, folder) &&
                     sp_path_root_length(path) == sp_path_root_length(folder);
    bool is_local =
        sp_path_root_length(path) > 0 && !sp_text_starts_with(path, "//"); /* no server is asked */
    if (files->result != SP_DONE || !(is_beside || is_local))
        return false;
    sp_file_kind kind = sp_os_file_facts(path).kind;
    if (kind == SP_FILE_MISSING)
        sp_record_input(importer->build, path);
    if (kind != SP_FILE_REGULAR)
        return false;
    sp_found found = {.name = path, .path = path, .outside = !sp_may_read(importer, path)};
    files->result = found.outside ? sp_fail(importer->build, SP_BAD_INPUT, "missing-buffer",
                                            "its part '%s' %s", path, sp_why_not_found(&found))
                                  : sp_read_found(importer, &found);
    *bytes = found.file;
    return files->result == SP_DONE;
}

/* Serves the model from memory. */
static struct aiFile *open_by_name(struct aiFileIO *io, const char *path, const char *mode)
{
    file_system *files = (file_system *)io->UserData;
    sp_build *build = files->importer->build;
    sp_bytes bytes = files->file;
    path = sp_path_from_user(&build->arena, path);
    if (mode[0] != 'r' ||
        (strcmp(path, files->importer->path) != 0 && !read_other_file(files, path, &bytes)))
        return NULL;
    open_file *open = SP_NEW(&build->arena, open_file, 1);
    open->calls = (struct aiFile){.ReadProc = read_file,
                                  .TellProc = tell_position,
                                  .FileSizeProc = tell_size,
                                  .SeekProc = seek};
    open->bytes = bytes;
    return &open->calls;
}

static void close_file(struct aiFileIO *io, struct aiFile *file)
{
    (void)io;
    (void)file;
}

static const struct aiScene *run_assimp(file_system *files)
{
    const sp_importer *importer = files->importer;
    struct aiFileIO io = {open_by_name, close_file, (char *)files};
    struct aiPropertyStore *options = aiCreatePropertyStore();
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, 1);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION,
                               importer->settings->up != SP_UP_AUTO);
    const struct aiScene *scene =
        aiImportFileExWithProperties(importer->path, aiProcess_GenUVCoords, &io, options);
    aiReleasePropertyStore(options);
    return scene;
}

static sp_result explain_failure(sp_importer *importer)
{
    sp_build *build = importer->build;
    const char *reason = aiGetErrorString();
    if (strstr(reason, "bad_alloc"))
        return sp_fail(build, SP_BAD_INPUT, "import-memory", SP_IMPORT_MEMORY_MESSAGE,
                       importer->settings->memory_limit);
    if (strstr(reason, "No suitable reader"))
        return sp_fail(build, SP_BAD_INPUT, "unknown-format",
                       "this is not a model in a known format; export it as glTF, FBX or OBJ");
    sp_scan text = sp_scan_of(sp_utf8_name(&build->arena, reason));
    return sp_fail(build, SP_BAD_INPUT, "bad-model",
                   "Assimp cannot read it (%.300s); export it again, as glTF if you can",
                   sp_scan_copy(&build->arena, sp_scan_trim(sp_scan_line(&text))));
}

/* ---- Units and axes ---- */

#define METRES_PER_INCH 0.0254

static const sp_matrix to_z_up = {{{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}}};

/* A 3DS file's master scale is its unit in inches, and Assimp divides by it. Most exporters write
 * 1 whatever their unit, so that is taken to say nothing. */
static void apply_master_scale(sp_matrix *root)
{
    const double rounding = 1e-4;
    double inches = 1 / sp_cbrt(fabs(sp_matrix_determinant(root)));
    if (isfinite(inches) && fabs(inches - 1) > rounding) {
        sp_matrix scale = sp_matrix_from_scale(inches * inches * METRES_PER_INCH);
        *root = sp_matrix_multiply(&scale, root);
    }
}

/* Asked for Y up, Blender turns each object that has no parent, and still writes Z_UP. */
static bool was_turned_to_y_up(const struct aiNode *root)
{
    const float rounding = 1e-3f;
    const unsigned min_count = 3;
    unsigned count = 0, turned_count = 0;
    for (unsigned i = 0; i < root->mNumChildren; i++) {
        const struct aiNode *object = root->mChildren[i];
        const struct aiMatrix4x4 *matrix = &object->mTransformation;
        if (object->mNumMeshes + object->mNumChildren == 0)
            continue;
        count++;
        turned_count += fabsf(matrix->a3) + fabsf(matrix->c3) < rounding * matrix->b3;
    }
    bool is_said_to_be_z_up = root->mTransformation.b3 > 0;
    return is_said_to_be_z_up && turned_count >= min_count && 4 * turned_count > 3 * count;
}

/* What takes the place of the root's transform. `turn` is what `up` or the format asks for. */
static sp_matrix find_conversion(const struct aiScene *scene, sp_format_kind kind, sp_up_axis up,
                                 sp_matrix turn)
{
    sp_matrix root = sp_assimp_matrix(&scene->mRootNode->mTransformation);
    if (kind == SP_FORMAT_3DS || kind == SP_FORMAT_TURNED) {
        turn = up == SP_UP_Y ? to_z_up : sp_matrix_identity();
        if (kind == SP_FORMAT_3DS)
            apply_master_scale(&root);
    }
    return sp_matrix_multiply(&turn, &root);
}

/* ---- The scene ---- */

const char *sp_assimp_string(sp_importer *importer, const struct aiString *string)
{
    return sp_utf8_name(&importer->build->arena, string->data);
}

static sp_result take_everything(sp_importer *importer, sp_format_kind kind,
                                 const struct aiScene *from)
{
    SP_TRY(sp_assimp_materials(importer, kind, from));
    SP_TRY(sp_assimp_nodes(importer, from));
    uint32_t spare_material = sp_add_grey_material(importer, sp_default_material_name);
    for (unsigned i = 0; i < from->mNumMeshes; i++) {
        uint32_t material = sp_min_u32(from->mMeshes[i]->mMaterialIndex, spare_material);
        uint32_t mesh = sp_add_empty_mesh(importer, material);
        SP_TRY(sp_assimp_mesh(importer, kind, from->mMeshes[i], mesh));
    }
    sp_assimp_lights_and_cameras(importer, kind, from);
    for (unsigned i = 0; i < from->mNumAnimations; i++)
        importer->losses.animation |= from->mAnimations[i]->mDuration > 0;
    return SP_DONE;
}

sp_result sp_read_with_assimp(sp_importer *importer, sp_format_kind kind, sp_bytes file)
{
    file_system files = {.importer = importer, .file = file};
    const struct aiScene *scene = run_assimp(&files);
    sp_result result = files.result;
    if (result == SP_DONE && (!scene || !scene->mRootNode)) {
        result = explain_failure(importer);
    } else if (result == SP_DONE) {
        if (importer->is_blender_dae && was_turned_to_y_up(scene->mRootNode)) {
            importer->conversion = to_z_up;
            sp_note(importer->build, "y-up",
                    "import: the file says that Z is up, but Blender has turned its objects to Y "
                    "up; set import.up to z if they should lie on their sides");
        }
        importer->conversion =
            find_conversion(scene, kind, importer->settings->up, importer->conversion);
        result = take_everything(importer, kind, scene);
        if (result == SP_DONE && kind == SP_FORMAT_3DS)
            sp_aim_3ds_cameras(&importer->scene, file);
    }
    aiReleaseImport(scene);
    return result;
}

uint32_t sp_assimp_version(void)
{
    return 10000 * aiGetVersionMajor() + 100 * aiGetVersionMinor() + aiGetVersionPatch();
}
