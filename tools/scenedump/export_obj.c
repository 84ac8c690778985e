/* Writes the drawn triangles as a Wavefront OBJ in world space: an object for each node. */
#include "tools/scenedump/export.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/output.h"
#include "tools/common/base/path.h"
#include "tools/common/base/text.h"

#define FIRST_LINE "# " SP_EXPORT_MARK SP_VERSION "\n"

typedef struct obj_writer {
    const sp_export *export;
    FILE *stream;
    const char **material_names;
    uint64_t *numbers[SP_EXPORT_SET_COUNT]; /* of each vertex: its latest in the file */
    uint64_t vertex_count;
    bool with_uvs;
} obj_writer;

/* OBJ has no quoting: a control character could start a new line, a backslash join two, and a hash
 * begin a comment. */
static const char *plain_name(sp_arena *arena, const char *name)
{
    char *plain =
        sp_arena_format(arena, "%s", name[0] != '\0' ? sp_utf8_name(arena, name) : "unnamed");
    for (char *c = plain; *c != '\0'; c++)
        if ((uint8_t)*c < ' ' || *c == '\\' || *c == '#' || *c == 127)
            *c = '_';
    return plain;
}

static void write_vertex(obj_writer *writer, const sp_disk_instance *instance,
                         const sp_geometry *set, size_t index)
{
    const double *origin = writer->export->dump->info.origin;
    const float *local = set->positions + 3 * index;
    bool moved = origin[0] != 0 || origin[1] != 0 || origin[2] != 0;
    fputc('v', writer->stream);
    for (size_t axis = 0; axis < 3; axis++) {
        const float *row = instance->transform + 4 * axis;
        double world = (double)row[0] * local[0] + (double)row[1] * local[1] +
                       (double)row[2] * local[2] + row[3];
        fprintf(writer->stream, " %.*g", moved ? 15 : 9, origin[axis] + world);
    }
    sp_transform inverse = sp_transform_load(instance->inverse);
    const int16_t *packed = set->normals + 4 * index;
    sp_vec3 normal =
        sp_v3_normalize(sp_transform_normal(&inverse, sp_v3(packed[0], packed[1], packed[2])));
    fprintf(writer->stream, "\nvn %.4f %.4f %.4f\n", (double)normal.x, (double)normal.y,
            (double)normal.z);
    const float *uv = set->uvs[0] ? set->uvs[0] + 2 * index : (const float[2]){0};
    if (writer->with_uvs)
        fprintf(writer->stream, "vt %.7g %.7g\n", (double)uv[0], 1 - (double)uv[1]);
}

static void write_object(obj_writer *writer, const sp_disk_instance *instance,
                         const sp_export_triangle *triangles, size_t count)
{
    const sp_dump *dump = writer->export->dump;
    const sp_disk_node *node =
        SP_AT(dump->pack, NODES, instance->node != SP_NONE ? instance->node : triangles->node);
    fprintf(writer->stream, "o %s\n",
            plain_name(&dump->build->scratch,
                       node ? sp_pack_string(dump->pack, node->name) : "merged"));
    uint64_t earlier_count = writer->vertex_count;
    for (size_t i = 0; i < 3 * count; i++) {
        const sp_export_triangle *triangle = &triangles[i / 3];
        uint64_t *number = &writer->numbers[triangle->set][triangle->vertex[i % 3]];
        if (*number <= earlier_count) {
            *number = ++writer->vertex_count;
            write_vertex(writer, instance, &writer->export->sets[triangle->set],
                         triangle->vertex[i % 3]);
        }
    }
    bool mirrored = instance->flags & SP_DISK_INSTANCE_MIRRORED;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || triangles[i].material != triangles[i - 1].material)
            fprintf(writer->stream, "usemtl %s\n", writer->material_names[triangles[i].material]);
        fputc('f', writer->stream);
        for (int k = 0; k < 3; k++) {
            unsigned long long number =
                writer->numbers[triangles[i].set][triangles[i].vertex[mirrored ? (3 - k) % 3 : k]];
            if (writer->with_uvs)
                fprintf(writer->stream, " %llu/%llu/%llu", number, number, number);
            else
                fprintf(writer->stream, " %llu//%llu", number, number);
        }
        fputc('\n', writer->stream);
    }
}

static void write_instances(obj_writer *writer)
{
    const sp_dump *dump = writer->export->dump;
    sp_arena *scratch = &dump->build->scratch;
    for (uint32_t i = 0; i < dump->info.instance_count && !ferror(writer->stream); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(dump->pack, INSTANCES)[i];
        if (!sp_instance_is_shown(instance))
            continue;
        sp_arena_mark mark = sp_arena_save(scratch);
        sp_export_triangles all = sp_export_collect(writer->export, scratch, i);
        for (size_t first = 0, end = 0; first < all.count; first = end) {
            while (end < all.count && all.items[end].node == all.items[first].node)
                end++;
            write_object(writer, instance, all.items + first, end - first);
        }
        sp_arena_rewind(scratch, mark);
    }
}

/* ---- The file ---- */

typedef struct sp_obj_file {
    sp_build *build;
    const char *path, *library_path;
    sp_output output;
    uint64_t vertex_count, uv_count;
    uint32_t pack_count;
    sp_text library;
    sp_string_map materials; /* from a name into the next two */
    sp_names statements;
    SP_LIST(uint32_t) last_users; /* the number of a pack */
} sp_obj_file;

static const char *describe_material(sp_arena *arena, const sp_pack *pack,
                                     const sp_material *material)
{
    const float *color = material->color;
    const float *emission = material->emission;
    sp_text text = {0};
    sp_text_format(arena, &text, "Kd %g %g %g\nKe %g %g %g\n", (double)color[0], (double)color[1],
                   (double)color[2], (double)emission[0], (double)emission[1], (double)emission[2]);
    if (material->alpha == SP_ALPHA_BLEND)
        sp_text_format(arena, &text, "d %g\n", (double)color[3]);
    sp_texture texture;
    if (sp_texture_get(pack, material->maps[SP_MAP_COLOR].texture, &texture) == SP_OK)
        sp_text_format(arena, &text, "map_Kd %s\n", plain_name(arena, texture.name));
    return sp_text_string(&text);
}

/* A name that is taken gets the material's index added, unless an earlier pack gave it to the same
 * material. */
static const char *add_material(sp_obj_file *file, const sp_dump *dump, uint32_t index)
{
    sp_arena *arena = &dump->build->arena;
    sp_material material;
    sp_material_get(dump->pack, index, &material);
    const char *name = plain_name(arena, material.name);
    const char *statements = describe_material(arena, dump->pack, &material);
    for (uint32_t old; (old = sp_string_map_get(&file->materials, name)) != SP_NONE;) {
        if (file->last_users.items[old] != file->pack_count &&
            strcmp(file->statements.items[old], statements) == 0) {
            file->last_users.items[old] = file->pack_count;
            return name;
        }
        name = sp_arena_format(arena, "%s.%u", name, index);
    }
    arena = &file->build->arena;
    sp_string_map_set(arena, &file->materials, sp_arena_format(arena, "%s", name),
                      (uint32_t)file->statements.count);
    statements = sp_arena_format(arena, "%s", statements);
    *SP_PUSH(arena, file->statements) = statements;
    *SP_PUSH(arena, file->last_users) = file->pack_count;
    sp_text_format(arena, &file->library, "newmtl %s\n%s", name, statements);
    return name;
}

sp_result sp_obj_file_begin(sp_build *build, const char *path, sp_obj_file **file)
{
    sp_obj_file *made = SP_NEW(&build->arena, sp_obj_file, 1);
    /* Not plain NAME.mtl, which may well be the library of the model that the pack came from. */
    *made =
        (sp_obj_file){build, path, .library_path = sp_arena_format(&build->arena, "%s.mtl", path)};
    SP_TRY(sp_check_output(build, path, SP_TYPE_EXPORT));
    SP_TRY(sp_check_output(build, made->library_path, SP_TYPE_EXPORT));
    SP_TRY(sp_open_output(build, path, SP_TYPE_EXPORT, &made->output));
    fprintf(made->output.stream, FIRST_LINE "mtllib %s\n",
            plain_name(&build->arena, sp_path_name(made->library_path)));
    sp_text_format(&build->arena, &made->library, FIRST_LINE);
    *file = made;
    return SP_DONE;
}

void sp_obj_file_add(sp_obj_file *file, const sp_export *export)
{
    const sp_dump *dump = export->dump;
    sp_arena *arena = &dump->build->arena;
    obj_writer writer = {export, file->output.stream,
                         SP_NEW(arena, const char *, dump->info.material_count),
                         .vertex_count = file->vertex_count,
                         .with_uvs = export->sets[SP_GEOMETRY_BASE].uvs[0] ||
                                     export->sets[SP_EXPORT_TERRAIN].uvs[0]};
    for (uint32_t i = 0; i < dump->info.material_count; i++)
        writer.material_names[i] = add_material(file, dump, i);
    for (int set = 0; set < SP_EXPORT_SET_COUNT; set++)
        writer.numbers[set] = SP_NEW(arena, uint64_t, export->sets[set].vertex_count);
    /* One number serves a vertex's three lists, so its UVs must keep in step with the others. */
    for (; writer.with_uvs && file->uv_count < file->vertex_count; file->uv_count++)
        fputs("vt 0 0\n", writer.stream);
    write_instances(&writer);
    file->vertex_count = writer.vertex_count;
    file->uv_count = writer.with_uvs ? file->vertex_count : file->uv_count;
    file->pack_count++;
}

sp_result sp_obj_file_end(sp_obj_file *file, sp_result result)
{
    if (result != SP_DONE) {
        sp_os_output_discard(&file->output);
        return result;
    }
    SP_TRY(sp_commit_output(file->build, file->path, &file->output));
    return sp_write_output(file->build, file->library_path, SP_TYPE_EXPORT,
                           sp_text_bytes(&file->library));
}

sp_result sp_export_obj(const sp_export *export)
{
    sp_obj_file *file;
    SP_TRY(sp_obj_file_begin(export->dump->build, export->path, &file));
    sp_obj_file_add(file, export);
    return sp_obj_file_end(file, SP_DONE);
}
