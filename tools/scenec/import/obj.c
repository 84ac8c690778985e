/* The Wavefront OBJ reader. The first pass reads the vertices and the material libraries, so that
 * the second can check each face against all of them. */
#include "tools/scenec/import/obj.h"

#include <string.h>

/* A position may be followed by a weight, by RGB or by RGBA. */
#define MAX_VERTEX_NUMBERS 7

/* The streams that have a keyword and an index of their own. */
#define INDEXED_COUNT SP_STREAM_COLOR
static const char *const keywords[INDEXED_COUNT] = {"v", "vt", "vn"};

typedef struct obj_reader {
    sp_importer *importer;
    sp_arena *arena;
    sp_statements from;
    sp_mtl mtl;
    sp_polygons polygons;
    SP_LIST(uint32_t) colors;       /* for each position, the index of its colour or SP_NONE */
    uint32_t counts[INDEXED_COUNT]; /* in the whole file */
    size_t seen[INDEXED_COUNT];     /* so far in the second pass, for relative indices */
    const char *object, *group, *material;
    uint32_t mesh;               /* that those three come to, or SP_NONE until a face needs it */
    sp_string_map nodes, meshes; /* by parent and name; by node and material */
    SP_LIST(sp_corner) face;
    sp_smoothing smoothing;
    bool warned_of_statement, warned_of_index;
} obj_reader;

/* INDEXED_COUNT if the keyword is not a stream's. */
static sp_stream stream_of(sp_scan keyword)
{
    sp_stream stream = 0;
    while (stream < INDEXED_COUNT && !sp_scan_is(keyword, keywords[stream]))
        stream++;
    return stream;
}

/* ---- Vertices ---- */

static sp_result read_vertex(obj_reader *in, sp_stream stream)
{
    sp_scan text = sp_statement_values(&in->from);
    double numbers[MAX_VERTEX_NUMBERS] = {[MAX_VERTEX_NUMBERS - 1] = -1};
    int count = 0;
    sp_scan word = sp_scan_word(&text);
    for (; count < MAX_VERTEX_NUMBERS && sp_scan_number(word, &numbers[count]); count++)
        word = sp_scan_word(&text);
    if (count < (stream == SP_STREAM_UV ? 1 : 3) ||
        (count < MAX_VERTEX_NUMBERS && !sp_scan_is_empty(word)))
        return sp_fail(in->importer->build, SP_BAD_INPUT, "bad-model",
                       "line %zu: '%s%.*s' needs %d numbers with spaces between them, and nothing "
                       "else",
                       in->from.line, keywords[stream], SP_SCAN_ARGUMENTS(in->from.arguments),
                       stream == SP_STREAM_UV ? 2 : 3);
    sp_polygons_add_value(&in->polygons, stream, numbers);
    if (stream == SP_STREAM_POSITION)
        *SP_PUSH(in->arena, in->colors) =
            count >= 6 ? sp_polygons_add_value(&in->polygons, SP_STREAM_COLOR, numbers + 3)
                       : SP_NONE;
    return SP_DONE;
}

/* Colours run to 1, or in some files to 255. An alpha that was not given is negative until now. */
static void scale_colors(double *numbers, size_t count)
{
    double white = 1;
    for (size_t i = 0; i < count; i++)
        white = numbers[i] > 2 ? 255 : white;
    for (size_t i = 0; i < count; i++)
        numbers[i] = i % 4 == 3 && numbers[i] < 0 ? 1 : numbers[i] / white;
}

static sp_result first_pass(obj_reader *in)
{
    while (sp_next_statement(in->arena, &in->from)) {
        sp_stream stream = stream_of(in->from.keyword);
        if (stream < INDEXED_COUNT)
            SP_TRY(read_vertex(in, stream));
        else if (sp_scan_is(in->from.keyword, "mtllib"))
            SP_TRY(sp_mtl_load(in->importer, &in->mtl, sp_scan_trim(in->from.arguments)));
    }
    memcpy(in->counts, in->polygons.counts, sizeof in->counts);
    scale_colors(in->polygons.streams[SP_STREAM_COLOR].items,
                 in->polygons.streams[SP_STREAM_COLOR].count);
    return SP_DONE;
}

/* ---- Faces ---- */

/* A name that comes again under the same parent reopens its node. */
static uint32_t open_node(obj_reader *in, const char *name, uint32_t parent)
{
    const char *key = sp_arena_format(in->arena, "%u %s", parent, name);
    uint32_t node = sp_string_map_get(&in->nodes, key);
    if (node == SP_NONE) {
        node = sp_add_node(in->importer, name, parent);
        sp_string_map_set(in->arena, &in->nodes, key, node);
    }
    return node;
}

/* An object is a node, and so is a group, within its object if it has one. */
static sp_result open_mesh(obj_reader *in)
{
    SP_TRY(sp_room_for_nodes(in->importer, 2));
    uint32_t node = *in->object ? open_node(in, in->object, SP_NONE) : SP_NONE;
    if (*in->group && strcmp(in->group, in->object) != 0)
        node = open_node(in, in->group, node);
    if (node == SP_NONE)
        node = open_node(in, sp_model_stem(in->importer), SP_NONE);
    uint32_t material;
    SP_TRY(sp_mtl_use(in->importer, &in->mtl, in->material, &material));

    const char *key = sp_arena_format(in->arena, "%u %u", node, material);
    in->mesh = sp_string_map_get(&in->meshes, key);
    if (in->mesh == SP_NONE) {
        in->mesh = sp_polygons_add_mesh(&in->polygons, node, material);
        sp_string_map_set(in->arena, &in->meshes, key, in->mesh);
    }
    return SP_DONE;
}

/* Takes one of a corner's indices and the slash after it. `index` counts from 0, and is SP_NONE if
 * there is none. False if there is one, and the stream does not have it. */
static bool take_index(const obj_reader *in, sp_scan *corner, sp_stream stream, uint32_t *index)
{
    sp_scan digits = {corner->at, corner->at};
    while (digits.end < corner->end && *digits.end != '/')
        digits.end++;
    corner->at = digits.end + (digits.end < corner->end);
    *index = SP_NONE;
    double number = 0; /* which is also some exporters' way of saying none */
    if (!sp_scan_is_empty(digits) && !sp_scan_number(digits, &number))
        return false;
    double place = number < 0 ? (double)in->seen[stream] + number : number - 1;
    if (place >= 0 && place < in->counts[stream] && (uint32_t)place == place)
        *index = (uint32_t)place;
    return number == 0 || *index != SP_NONE;
}

static sp_result read_corner(obj_reader *in, sp_scan word, sp_corner *corner)
{
    sp_scan rest = word;
    *corner = sp_corner_at(SP_NONE);
    bool sound = true;
    for (sp_stream stream = 0; stream < INDEXED_COUNT; stream++)
        sound &= take_index(in, &rest, stream, &corner->index[stream]);
    if (corner->index[SP_STREAM_POSITION] == SP_NONE)
        return sp_fail(in->importer->build, SP_BAD_INPUT, "bad-index",
                       "line %zu: the corner '%.*s' is not one of the %zu vertices, which count "
                       "from 1; export the model again",
                       in->from.line, SP_SCAN_ARGUMENTS(word), in->colors.count);
    corner->index[SP_STREAM_COLOR] = in->colors.items[corner->index[SP_STREAM_POSITION]];
    if (!sound && !in->warned_of_index) {
        in->warned_of_index = true;
        sp_warn(in->importer->build, "bad-index",
                "line %zu: the corner '%.*s' names a vt or vn that is not there, and goes without; "
                "export the model again",
                in->from.line, SP_SCAN_ARGUMENTS(word));
    }
    return SP_DONE;
}

static sp_result read_face(obj_reader *in)
{
    sp_scan text = sp_statement_values(&in->from);
    in->face.count = 0;
    for (sp_scan word = sp_scan_word(&text); !sp_scan_is_empty(word); word = sp_scan_word(&text))
        SP_TRY(read_corner(in, word, SP_PUSH(in->arena, in->face)));
    if (in->mesh == SP_NONE)
        SP_TRY(open_mesh(in));
    sp_smoothing_apply(&in->smoothing, &in->polygons, in->face.items, in->face.count);
    sp_polygons_add_face(&in->polygons, in->mesh, in->face.items, in->face.count);
    return SP_DONE;
}

static void read_other(obj_reader *in)
{
    sp_scan keyword = in->from.keyword;
    const char **name = sp_scan_is(keyword, "o")        ? &in->object
                        : sp_scan_is(keyword, "g")      ? &in->group
                        : sp_scan_is(keyword, "usemtl") ? &in->material
                                                        : NULL;
    if (name) {
        if (name == &in->object)
            in->group = "";
        *name = sp_scan_copy(in->arena, name == &in->material
                                            ? sp_scan_trim(in->from.arguments)
                                            : sp_name_before_comment(in->from.arguments));
        in->mesh = SP_NONE;
    } else if (sp_scan_is(keyword, "s")) {
        sp_smoothing_select(&in->smoothing, in->arena, sp_statement_values(&in->from));
    } else if (SP_SCAN_IS_ANY(keyword, "l", "p")) {
        in->importer->losses.lines_and_points++;
    } else if (!SP_SCAN_IS_ANY(keyword, "mtllib", "vp", "mg", "usemap", "maplib", "lod", "bevel",
                               "c_interp", "d_interp", "shadow_obj", "trace_obj") &&
               !in->warned_of_statement) {
        in->warned_of_statement = true;
        sp_warn(in->importer->build, "bad-statement",
                "line %zu: '%.*s' is ignored, as are any other unknown statements and curves; "
                "export only polygons",
                in->from.line, SP_SCAN_ARGUMENTS(keyword));
    }
}

static sp_result second_pass(obj_reader *in)
{
    while (sp_next_statement(in->arena, &in->from)) {
        sp_stream stream = stream_of(in->from.keyword);
        if (stream < INDEXED_COUNT)
            in->seen[stream]++;
        else if (sp_scan_is(in->from.keyword, "f"))
            SP_TRY(read_face(in));
        else
            read_other(in);
    }
    return SP_DONE;
}

/* OBJ has no unit, but some programs name theirs, or themselves, in the opening comments. Maya's
 * "centimeters" is not believed: it says so whatever the artist took a unit for. */
static void read_header(sp_importer *importer, sp_scan text)
{
    static const struct {
        const char *comment;
        double metres;
    } units[] = {{"# File units = millimeters", 0.001},
                 {"# File units = centimeters", 0.01},
                 {"# File units = inches", 0.0254},
                 {"# File units = feet", 0.3048},
                 {"# Generated by Sweet Home 3D", 0.01}};
    double metres = 1;
    while (!sp_scan_is_empty(text)) {
        sp_scan line = sp_scan_trim(sp_scan_line(&text));
        if (!sp_scan_is_empty(line) && *line.at != '#')
            break;
        importer->is_from_sketchup |= sp_scan_take(&line, "# Exported from SketchUp");
        importer->is_maya_obj |= sp_scan_take(&line, "# This file uses ");
        for (size_t i = 0; i < SP_LENGTH(units); i++)
            metres = sp_scan_take(&line, units[i].comment) ? units[i].metres : metres;
    }
    sp_suggest_unit(importer, metres);
}

sp_result sp_read_obj(sp_importer *importer, sp_bytes file)
{
    sp_arena *arena = &importer->build->arena;
    const sp_statements start = {.text = sp_scan_file(arena, file)};
    obj_reader in = {.importer = importer,
                     .arena = arena,
                     .from = start,
                     .polygons = {.importer = importer, .arena = arena},
                     .object = "",
                     .group = "",
                     .material = "",
                     .mesh = SP_NONE};
    read_header(importer, start.text);
    SP_TRY(first_pass(&in));
    in.from = start;
    SP_TRY(second_pass(&in));
    sp_polygons_finish(&in.polygons);
    return SP_DONE;
}
