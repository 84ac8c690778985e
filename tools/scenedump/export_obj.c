/* Writes the drawn triangles as a Wavefront OBJ in world space: an object for each node. */
#include "tools/scenedump/export.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/intern.h"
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

/* A name that is already taken gets the material's index added. */
static const char **name_materials(const sp_dump *dump)
{
    sp_arena *arena = &dump->build->arena;
    const sp_disk_material *materials = SP_ARRAY(dump->pack, MATERIALS);
    const char **names = SP_NEW(arena, const char *, dump->info.material_count);
    sp_interned taken = {.arena = arena};
    for (uint32_t i = 0; i < dump->info.material_count; i++) {
        names[i] = plain_name(arena, sp_pack_string(dump->pack, materials[i].name));
        size_t earlier_size = taken.bytes.count;
        while (sp_intern_text(&taken, names[i]) < earlier_size)
            names[i] = sp_arena_format(arena, "%s.%u", names[i], i);
    }
    return names;
}

static sp_result write_library(const sp_dump *dump, const char *path, const char **names)
{
    sp_arena *arena = &dump->build->arena;
    sp_text text = {0};
    sp_text_format(arena, &text, FIRST_LINE);
    sp_material material;
    for (uint32_t i = 0; sp_material_get(dump->pack, i, &material) == SP_OK; i++) {
        const float *color = material.color;
        const float *emission = material.emission;
        sp_text_format(arena, &text, "newmtl %s\nKd %g %g %g\nKe %g %g %g\n", names[i],
                       (double)color[0], (double)color[1], (double)color[2], (double)emission[0],
                       (double)emission[1], (double)emission[2]);
        if (material.alpha == SP_ALPHA_BLEND)
            sp_text_format(arena, &text, "d %g\n", (double)color[3]);
        sp_texture texture;
        if (sp_texture_get(dump->pack, material.maps[SP_MAP_COLOR].texture, &texture) == SP_OK)
            sp_text_format(arena, &text, "map_Kd %s\n", plain_name(arena, texture.name));
    }
    return sp_write_output(dump->build, path, SP_TYPE_EXPORT, sp_text_bytes(&text));
}

sp_result sp_export_obj(const sp_export *export)
{
    sp_build *build = export->dump->build;
    /* Not plain NAME.mtl, which may well be the library of the model that the pack came from. */
    const char *library = sp_arena_format(&build->arena, "%s.mtl", export->path);
    sp_output output;
    SP_TRY(sp_check_output(build, export->path, SP_TYPE_EXPORT));
    SP_TRY(sp_check_output(build, library, SP_TYPE_EXPORT));
    SP_TRY(sp_open_output(build, export->path, SP_TYPE_EXPORT, &output));
    obj_writer writer = {export, output.stream, name_materials(export->dump),
                         .with_uvs = export->sets[SP_GEOMETRY_BASE].uvs[0] ||
                                     export->sets[SP_EXPORT_TERRAIN].uvs[0]};
    for (int set = 0; set < SP_EXPORT_SET_COUNT; set++)
        writer.numbers[set] = SP_NEW(&build->arena, uint64_t, export->sets[set].vertex_count);
    fprintf(output.stream, FIRST_LINE "mtllib %s\n",
            plain_name(&build->arena, sp_path_name(library)));
    write_instances(&writer);
    SP_TRY(sp_commit_output(build, export->path, &output));
    return write_library(export->dump, library, writer.material_names);
}
