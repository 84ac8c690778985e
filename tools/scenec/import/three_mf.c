/* The 3MF reader: the core specification's meshes, components and base materials, the colour groups
 * of its materials extension, and the several parts of its production extension.
 *
 * A 3MF is a zip archive of XML parts. Each part numbers its resources, and defines one before it
 * is used. The root part's build places objects, each of which is a mesh or places further ones. */
#include "tools/common/base/text.h"
#include "tools/common/model/image.h"
#include "tools/scenec/import/polygons.h"
#include "tools/scenec/import/xml_tags.h"
#include "tools/scenec/import/zip.h"

#include <math.h>
#include <string.h>

typedef struct placement {
    const char *object; /* its key */
    sp_matrix local;
    uint32_t parent, depth; /* of its node */
} placement;

typedef struct object {
    const char *name;
    uint32_t material; /* of the triangles that name none */
    uint32_t first_mesh, mesh_count;
    uint32_t first_vertex;
    SP_LIST(placement) components;
} object;

typedef struct reader {
    sp_importer *importer;
    sp_arena *arena;
    sp_polygons polygons;
    const char *part;      /* the name of the one being read */
    sp_string_map indices; /* by key: into `objects`, the materials or the meshes */
    SP_LIST(object) objects;
    SP_LIST(placement) items;
    uint32_t plain;       /* the material of what has none */
    sp_scan group;        /* the id of the last group of colours, or of the last object's */
    uint32_t color_count; /* in the last group */
    double unit;          /* in metres */
} reader;

/* Ids are of one part, and may be spelt with any white space round them. */
static const char *key_of(const reader *in, char kind, const char *part, sp_scan id, double index)
{
    id = sp_scan_trim(id);
    return sp_arena_format(in->arena, "%c %s %.*s %g", kind, part, SP_SCAN_ARGUMENTS(id), index);
}

static double number_of(const sp_xml_tag *tag, const char *name, double otherwise)
{
    double number;
    return sp_scan_number(sp_scan_trim(sp_xml_attribute(tag, name)), &number) ? number : otherwise;
}

static const char *name_of(const reader *in, const sp_xml_tag *tag, const char *otherwise)
{
    sp_scan name = sp_xml_attribute(tag, "name");
    return sp_scan_is_empty(name) ? otherwise : sp_scan_copy(in->arena, name);
}

static double unit_of(sp_scan name)
{
    static const struct {
        const char *name;
        double metres;
    } units[] = {
        {"micron", 1e-6}, {"centimeter", 0.01}, {"inch", 0.0254}, {"foot", 0.3048}, {"meter", 1}};
    for (size_t i = 0; i < SP_LENGTH(units); i++)
        if (sp_scan_is(name, units[i].name))
            return units[i].metres;
    return 0.001;
}

/* ---- Colours ---- */

/* -1 if it is no hexadecimal digit. */
static int digit_of(char letter)
{
    letter = sp_lower_case(letter);
    return letter >= '0' && letter <= '9'   ? letter - '0'
           : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10
                                            : -1;
}

/* Of #RRGGBB or #RRGGBBAA, from 0 to 1. One that is missing or misspelt is 1. */
static float channel_of(sp_scan color, ptrdiff_t index)
{
    if (color.end - color.at < 3 + 2 * index)
        return 1;
    int high = digit_of(color.at[1 + 2 * index]), low = digit_of(color.at[2 + 2 * index]);
    return high >= 0 && low >= 0 ? (float)(16 * high + low) / 255 : 1;
}

static void read_color(reader *in, const sp_xml_tag *tag, sp_scan color)
{
    const char *spelling = sp_scan_copy(in->arena, color);
    const char *name = name_of(in, tag, spelling);
    const char *look = sp_arena_format(in->arena, "l %s %s", spelling, name);
    uint32_t index = sp_string_map_get(&in->indices, look);
    if (index == SP_NONE) {
        index = sp_add_grey_material(in->importer, name);
        sp_disk_material *material = &in->importer->scene.materials.items[index].record;
        for (int i = 0; i < 3; i++)
            material->color[i] = sp_srgb_to_linear(channel_of(color, i));
        if (channel_of(color, 3) > 0 && channel_of(color, 3) < 1) {
            material->color[3] = channel_of(color, 3);
            material->alpha = SP_DISK_ALPHA_BLEND;
        }
        sp_string_map_set(in->arena, &in->indices, look, index);
    }
    sp_string_map_set(in->arena, &in->indices,
                      key_of(in, 'c', in->part, in->group, in->color_count++), index);
}

static uint32_t find_material(const reader *in, sp_scan group, double index, uint32_t otherwise)
{
    sp_arena_mark mark = sp_arena_save(in->arena);
    uint32_t material = sp_string_map_get(&in->indices, key_of(in, 'c', in->part, group, index));
    sp_arena_rewind(in->arena, mark);
    return material == SP_NONE ? otherwise : material;
}

/* ---- Objects ---- */

static void read_object(reader *in, const sp_xml_tag *tag)
{
    const char *key = key_of(in, 'o', in->part, sp_xml_attribute(tag, "id"), 0);
    sp_string_map_set(in->arena, &in->indices, key, (uint32_t)in->objects.count);
    in->group = sp_xml_attribute(tag, "pid");
    object added = {.name = name_of(in, tag, "Object"),
                    .material =
                        find_material(in, in->group, number_of(tag, "pindex", 0), in->plain),
                    .first_mesh = (uint32_t)in->importer->scene.meshes.count,
                    .first_vertex = in->polygons.counts[SP_STREAM_POSITION]};
    *SP_PUSH(in->arena, in->objects) = added;
}

/* The object's mesh of that material. */
static uint32_t find_mesh(reader *in, object *owner, uint32_t material)
{
    const sp_source *scene = &in->importer->scene;
    if (owner->mesh_count > 0 && scene->meshes.items[scene->meshes.count - 1].material == material)
        return (uint32_t)scene->meshes.count - 1;
    const char *key = sp_arena_format(in->arena, "m %zu %u", in->objects.count, material);
    uint32_t mesh = sp_string_map_get(&in->indices, key);
    if (mesh == SP_NONE) {
        mesh = sp_polygons_add_mesh(&in->polygons, SP_NONE, material);
        sp_string_map_set(in->arena, &in->indices, key, mesh);
        owner->mesh_count++;
    }
    return mesh;
}

/* A triangle with a colour for each corner takes the first. */
static sp_result read_triangle(reader *in, const sp_xml_tag *tag, object *owner)
{
    static const char *const names[3] = {"v1", "v2", "v3"};
    sp_corner corners[3];
    for (int i = 0; i < 3; i++) {
        double index = number_of(tag, names[i], -1);
        if (!(index >= 0 && index < in->polygons.counts[SP_STREAM_POSITION] - owner->first_vertex))
            return sp_fail(in->importer->build, SP_BAD_INPUT, "bad-model",
                           "a triangle of '%s' names a vertex that is not there; export it again",
                           owner->name);
        corners[i] = sp_corner_at(owner->first_vertex + (uint32_t)index);
    }
    sp_scan group = sp_xml_attribute(tag, "pid");
    double index = number_of(tag, "p1", -1);
    uint32_t material = index < 0 ? owner->material
                                  : find_material(in, sp_scan_is_empty(group) ? in->group : group,
                                                  index, owner->material);
    sp_polygons_add_face(&in->polygons, find_mesh(in, owner, material), corners, 3);
    return SP_DONE;
}

static placement read_placement(const reader *in, const sp_xml_tag *tag)
{
    sp_scan path = sp_xml_attribute(tag, "p:path");
    sp_scan_take(&path, "/");
    const char *part = sp_scan_is_empty(path) ? in->part : sp_scan_copy(in->arena, path);
    placement placed = {key_of(in, 'o', part, sp_xml_attribute(tag, "objectid"), 0),
                        sp_matrix_identity(), SP_NONE, 0};
    sp_scan numbers = sp_xml_attribute(tag, "transform");
    double number;
    for (int i = 0; i < 12 && sp_scan_number(sp_scan_word(&numbers), &number); i++)
        placed.local.m[i % 3][i / 3] = number;
    return placed;
}

static sp_result read_part(reader *in, sp_scan text)
{
    for (sp_xml_tag tag; sp_xml_next_tag(&text, &tag);) {
        sp_scan name = tag.name;
        const char *colon = memchr(name.at, ':', (size_t)(name.end - name.at));
        name.at = colon && *name.at != '/' ? colon + 1 : name.at;
        object *owner = in->objects.count > 0 ? &in->objects.items[in->objects.count - 1] : NULL;
        if (sp_scan_is(name, "triangle") && owner) {
            SP_TRY(read_triangle(in, &tag, owner));
        } else if (sp_scan_is(name, "vertex")) {
            const double position[3] = {number_of(&tag, "x", NAN), number_of(&tag, "y", NAN),
                                        number_of(&tag, "z", NAN)};
            sp_polygons_add_value(&in->polygons, SP_STREAM_POSITION, position);
        } else if (sp_scan_is(name, "component") && owner) {
            *SP_PUSH(in->arena, owner->components) = read_placement(in, &tag);
        } else if (sp_scan_is(name, "item")) {
            *SP_PUSH(in->arena, in->items) = read_placement(in, &tag);
        } else if (sp_scan_is(name, "object")) {
            read_object(in, &tag);
        } else if (SP_SCAN_IS_ANY(name, "basematerials", "colorgroup")) {
            in->group = sp_xml_attribute(&tag, "id");
            in->color_count = 0;
        } else if (SP_SCAN_IS_ANY(name, "base", "color")) {
            read_color(in, &tag,
                       sp_xml_attribute(&tag, sp_scan_is(name, "base") ? "displaycolor" : "color"));
        } else if (sp_scan_is(name, "texture2d")) {
            sp_warn(in->importer->build, "missing-texture",
                    "texture '%.*s' is left out; export it as glTF",
                    SP_SCAN_ARGUMENTS(sp_xml_attribute(&tag, "path")));
        } else if (sp_scan_is(name, "model") && in->items.count == 0) {
            in->unit = unit_of(sp_xml_attribute(&tag, "unit"));
        }
    }
    return SP_DONE;
}

/* ---- The build ---- */

/* `offset` has been taken off every vertex, so a mesh's node puts it back. */
static sp_result place_objects(reader *in, const double offset[3])
{
    sp_importer *importer = in->importer;
    const sp_matrix back = {{{1, 0, 0, offset[0]}, {0, 1, 0, offset[1]}, {0, 0, 1, offset[2]}}};
    for (size_t i = 0; i < in->items.count; i++) {
        placement next = in->items.items[i];
        uint32_t index = sp_string_map_get(&in->indices, next.object);
        if (index == SP_NONE || next.depth > SP_IMPORT_MAX_DEPTH)
            return sp_fail(
                importer->build, SP_BAD_INPUT, "bad-model",
                "it places an object that is not there, or one within itself; export it again");
        const object *placed = &in->objects.items[index];
        SP_TRY(sp_room_for_nodes(importer, in->items.count - i + placed->components.count));
        uint32_t node = sp_add_node(importer, placed->name, next.parent);
        importer->scene.nodes.items[node].local =
            placed->mesh_count > 0 ? sp_matrix_multiply(&next.local, &back) : next.local;
        sp_set_parts(importer, node, placed->first_mesh, placed->mesh_count);
        for (size_t k = 0; k < placed->components.count; k++) {
            const placement *component = &placed->components.items[k];
            *SP_PUSH(in->arena, in->items) =
                (placement){component->object, component->local, node, next.depth + 1};
        }
    }
    return SP_DONE;
}

sp_result sp_read_3mf(sp_importer *importer, sp_bytes file)
{
    sp_build *build = importer->build;
    reader in = {.importer = importer,
                 .arena = &build->arena,
                 .polygons = {.importer = importer, .arena = &build->arena},
                 .plain = sp_add_grey_material(importer, sp_default_material_name),
                 .group = sp_scan_of(""),
                 .unit = 1};
    sp_zip zip;
    SP_TRY(sp_zip_open(build, file, &zip));
    for (size_t i = 0; i < zip.entries.count; i++) {
        in.part = sp_scan_copy(in.arena, zip.entries.items[i].name);
        if (!sp_text_ends_with(in.part, ".model"))
            continue;
        sp_bytes contents;
        SP_TRY(sp_zip_unpack(build, &zip, &zip.entries.items[i], &contents));
        SP_TRY(read_part(&in, sp_scan_file(in.arena, contents)));
    }
    double offset[3];
    sp_polygons_fill_meshes(&in.polygons, 1 / in.unit, offset);
    sp_suggest_unit(importer, in.unit);
    return place_objects(&in, offset);
}
