/* The OBJ filter.
 *
 * Assimp skips a vertex that it cannot parse, which shifts every later index, and is quadratic in
 * the number of objects. So the file is written again in one plain spelling: all the vertices, and
 * then the faces of each node and material as a numbered group, with checked, absolute indices.
 * The first pass reads the vertices and libraries, and the second the faces. */
#include "tools/scenec/import/obj.h"
#include "tools/common/image.h"

#include <math.h>
#include <string.h>

/* In the order of a face's indices. */
enum { POSITIONS, UVS, NORMALS, STREAM_COUNT };
static const struct stream {
    const char *keyword;
    int least, width;
} streams[STREAM_COUNT] = {{"v", 3, 3}, {"vt", 1, 2}, {"vn", 3, 3}};

typedef struct piece {
    uint32_t node;
    sp_text faces;
} piece;

typedef struct obj_reader {
    sp_importer *importer;
    sp_arena *arena;
    sp_statements from;
    sp_mtl mtl;
    SP_LIST(double) values[STREAM_COUNT];
    SP_LIST(float) colors; /* 3 a position, up to the last that has any; negative for none */
    size_t totals[STREAM_COUNT];
    size_t seen[STREAM_COUNT]; /* so far in the second pass, for relative indices */
    const char *object, *group, *material;
    uint32_t mesh;          /* that those three come to, or SP_NONE until a face needs it */
    sp_table nodes, meshes; /* by parent and name; by node and material */
    SP_LIST(piece) pieces;  /* one for each mesh */
    bool warned_of_statement, warned_of_index;
} obj_reader;

static int stream_of(sp_scan keyword)
{
    int stream = 0;
    while (stream < STREAM_COUNT && !sp_scan_is(keyword, streams[stream].keyword))
        stream++;
    return stream;
}

/* ---- Vertices ---- */

static sp_result read_vertex(obj_reader *in, int stream)
{
    sp_scan text = sp_statement_values(&in->from);
    double numbers[7] = {0};
    int count = 0;
    sp_scan word = sp_scan_word(&text);
    for (; count < 7 && sp_scan_number(word, &numbers[count]); count++)
        word = sp_scan_word(&text);
    if (count < streams[stream].least || (count < 7 && !sp_scan_is_empty(word)))
        return sp_fail(in->importer->build, SP_BAD_INPUT, "bad-model",
                       "line %zu: '%s%.*s' needs %d numbers with spaces between them, and nothing "
                       "else",
                       in->from.line, streams[stream].keyword,
                       SP_SCAN_ARGUMENTS(in->from.arguments), streams[stream].width);
    size_t width = (size_t)streams[stream].width;
    memcpy(SP_EXTEND(in->arena, in->values[stream], width), numbers, width * sizeof(double));
    if (stream == POSITIONS && count >= 6) {
        while (in->colors.count < 3 * in->totals[POSITIONS])
            *SP_PUSH(in->arena, in->colors) = -1;
        for (int i = 3; i < 6; i++)
            *SP_PUSH(in->arena, in->colors) = (float)fmax(numbers[i], 0);
    }
    in->totals[stream]++;
    return SP_DONE;
}

static sp_result first_pass(obj_reader *in)
{
    while (sp_next_statement(in->arena, &in->from)) {
        int stream = stream_of(in->from.keyword);
        if (stream < STREAM_COUNT)
            SP_TRY(read_vertex(in, stream));
        else if (sp_scan_is(in->from.keyword, "mtllib"))
            SP_TRY(sp_mtl_load(in->importer, &in->mtl, sp_statement_name(&in->from)));
    }
    return SP_DONE;
}

/* Writes the digits backwards from `end`, at least `least` of them, and returns their start. */
static char *put_digits(char *end, uint64_t value, int least)
{
    for (; value > 0 || least > 0; value /= 10, least--)
        *--end = (char)('0' + value % 10);
    return end;
}

/* Adds a space and the number, to 12 places or as many as a float can use. printf would take most
 * of the filter's time. What is out of range becomes a number that sp_assimp_mesh drops. */
static void put_number(sp_arena *arena, sp_text *out, double number)
{
    if (!(fabs(number) <= SP_IMPORT_MAX_COORDINATE)) {
        sp_text_add(arena, out, " 1e20", 5);
        return;
    }
    int places = fabs(number) < 1e3 ? 12 : 6;
    uint64_t unit = places == 12 ? 1000000000000 : 1000000;
    uint64_t scaled = (uint64_t)llround(fabs(number) * (double)unit);
    char spelling[32];
    char *end = spelling + sizeof spelling;
    char *start = put_digits(end, scaled % unit, places);
    while (end > start + 1 && end[-1] == '0')
        end--;
    *--start = '.';
    start = put_digits(start, scaled / unit, 1);
    if (number < 0 && scaled > 0)
        *--start = '-';
    *--start = ' ';
    sp_text_add(arena, out, start, (size_t)(end - start));
}

static void write_vertices(const obj_reader *in, const double offset[3], sp_text *out)
{
    /* Colours are sRGB, from 0 to 1 or to 255. Assimp needs them on every vertex or on none. */
    float white = 1;
    for (size_t i = 0; i < in->colors.count; i++)
        white = in->colors.items[i] > 2 ? 255 : white;
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        size_t width = (size_t)streams[stream].width;
        for (size_t i = 0; i < in->totals[stream]; i++) {
            sp_text_add(in->arena, out, streams[stream].keyword, strlen(streams[stream].keyword));
            for (size_t part = 0; part < width; part++)
                put_number(in->arena, out,
                           in->values[stream].items[width * i + part] -
                               (stream == POSITIONS ? offset[part] : 0));
            for (size_t at = 3 * i; stream == POSITIONS && in->colors.count && at < 3 * i + 3;
                 at++) {
                bool given = at < in->colors.count && in->colors.items[at] >= 0;
                put_number(in->arena, out,
                           given ? sp_srgb_to_linear(in->colors.items[at] / white) : 1);
            }
            sp_text_add(in->arena, out, "\n", 1);
        }
    }
}

/* ---- Faces ---- */

/* A name that comes again under the same parent reopens its node. */
static uint32_t open_node(obj_reader *in, const char *name, uint32_t parent)
{
    const char *key = sp_arena_format(in->arena, "%u %s", parent, name);
    uint32_t node = sp_table_get(&in->nodes, key);
    if (node == SP_NONE) {
        node = sp_add_node(in->importer, name, parent);
        sp_table_set(in->arena, &in->nodes, key, node);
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
    in->mesh = sp_table_get(&in->meshes, key);
    if (in->mesh == SP_NONE) {
        in->mesh = sp_add_empty_mesh(in->importer, material);
        sp_table_set(in->arena, &in->meshes, key, in->mesh);
        SP_PUSH(in->arena, in->pieces)->node = node;
    }
    return SP_DONE;
}

/* Takes one of a corner's indices and the slash after it. Gives 0 if it is absent, and -1 if it is
 * no index of the stream. */
static int64_t take_index(const obj_reader *in, sp_scan *corner, int stream)
{
    sp_scan digits = {corner->at, corner->at};
    while (digits.end < corner->end && *digits.end != '/')
        digits.end++;
    corner->at = digits.end + (digits.end < corner->end);
    double index;
    if (sp_scan_is_empty(digits))
        return 0;
    if (!sp_scan_number(digits, &index) || index != floor(index))
        return -1;
    if (index == 0 && stream != POSITIONS) /* some exporters' way of saying none */
        return 0;
    if (index < 0)
        index += (double)in->seen[stream] + 1;
    return index >= 1 && index <= (double)in->totals[stream] ? (int64_t)index : -1;
}

static sp_result put_corner(obj_reader *in, sp_scan word, sp_text *out)
{
    sp_scan corner = word;
    int64_t indices[STREAM_COUNT];
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        indices[stream] = take_index(in, &corner, stream);
    if (indices[POSITIONS] <= 0)
        return sp_fail(in->importer->build, SP_BAD_INPUT, "bad-index",
                       "line %zu: the corner '%.*s' is not one of the %zu vertices, which count "
                       "from 1; export the model again",
                       in->from.line, SP_SCAN_ARGUMENTS(word), in->totals[POSITIONS]);
    if ((indices[UVS] < 0 || indices[NORMALS] < 0) && !in->warned_of_index) {
        in->warned_of_index = true;
        sp_warn(in->importer->build, "bad-index",
                "line %zu: the corner '%.*s' names a vt or vn that is not there, and goes without; "
                "export the model again",
                in->from.line, SP_SCAN_ARGUMENTS(word));
    }

    /* A corner that lacks what the file has gets the zero that is written after the rest. */
    char spelling[64];
    char *end = spelling + sizeof spelling;
    char *start = end;
    for (int stream = STREAM_COUNT - 1; stream >= 0; stream--) {
        if (in->totals[stream] > 0)
            start = put_digits(
                start, indices[stream] > 0 ? (uint64_t)indices[stream] : in->totals[stream] + 1, 1);
        if (start < end)
            *--start = stream == POSITIONS ? ' ' : '/';
    }
    sp_text_add(in->arena, out, start, (size_t)(end - start));
    return SP_DONE;
}

static sp_result read_face(obj_reader *in)
{
    sp_scan text = sp_statement_values(&in->from);
    sp_scan third = text;
    sp_scan_word(&third);
    sp_scan_word(&third);
    if (sp_scan_is_empty(sp_scan_word(&third))) {
        in->importer->losses.lines_and_points++;
        return SP_DONE;
    }
    if (in->mesh == SP_NONE)
        SP_TRY(open_mesh(in));
    sp_text *out = &in->pieces.items[in->mesh].faces;
    sp_text_add(in->arena, out, "f", 1);
    for (sp_scan word = sp_scan_word(&text); !sp_scan_is_empty(word); word = sp_scan_word(&text))
        SP_TRY(put_corner(in, word, out));
    sp_text_add(in->arena, out, "\n", 1);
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
        *name = sp_scan_copy(in->arena, sp_statement_name(&in->from));
        in->mesh = SP_NONE;
    } else if (SP_SCAN_IS_ANY(keyword, "l", "p")) {
        in->importer->losses.lines_and_points++;
    } else if (!SP_SCAN_IS_ANY(keyword, "s", "mtllib", "vp", "mg", "usemap", "maplib", "lod",
                               "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj") &&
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
        int stream = stream_of(in->from.keyword);
        if (stream < STREAM_COUNT)
            in->seen[stream]++;
        else if (sp_scan_is(in->from.keyword, "f"))
            SP_TRY(read_face(in));
        else
            read_other(in);
    }
    return SP_DONE;
}

/* ---- The whole ---- */

static void give_parts_to_nodes(const obj_reader *in)
{
    sp_source *scene = &in->importer->scene;
    for (size_t i = 0; i < in->pieces.count; i++)
        scene->nodes.items[in->pieces.items[i].node].part_count++;
    for (size_t i = 0; i < scene->nodes.count; i++) {
        sp_source_node *node = &scene->nodes.items[i];
        node->parts = SP_NEW(in->arena, sp_source_part, node->part_count);
        node->part_count = 0;
    }
    for (uint32_t i = 0; i < in->pieces.count; i++) {
        sp_source_node *node = &scene->nodes.items[in->pieces.items[i].node];
        node->parts[node->part_count++] = sp_source_default_part(i);
    }
}

sp_result sp_filter_obj(sp_importer *importer, sp_bytes file, sp_bytes *filtered)
{
    sp_arena *arena = &importer->build->arena;
    const sp_statements start = {.text = sp_scan_file(arena, file)};
    obj_reader in = {importer,    arena,          start,          .object = "",
                     .group = "", .material = "", .mesh = SP_NONE};
    SP_TRY(first_pass(&in));
    in.from = start;
    SP_TRY(second_pass(&in));
    give_parts_to_nodes(&in);
    *filtered = (sp_bytes){0};
    if (in.pieces.count == 0)
        return SP_DONE;

    double offset[3];
    sp_recentre(&importer->scene, in.values[POSITIONS].items, in.totals[POSITIONS], 3, offset);
    sp_text out = {0};
    write_vertices(&in, offset, &out);
    sp_text_format(arena, &out, "%s%s", in.totals[UVS] ? "vt 0 0\n" : "",
                   in.totals[NORMALS] ? "vn 0 0 0\n" : "");
    for (size_t i = 0; i < in.pieces.count; i++) {
        sp_text_format(arena, &out, "g %zu\n", i);
        sp_text_add(arena, &out, in.pieces.items[i].faces.items, in.pieces.items[i].faces.count);
    }
    *filtered = sp_text_bytes(&out);
    return SP_DONE;
}
