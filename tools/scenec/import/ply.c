/* The PLY (Stanford polygon file) reader, for text and for binary files of either byte order. */
#include "tools/scenec/import/files.h"
#include "tools/scenec/import/polygons.h"
#include "tools/scenec/import/scan.h"

#include <math.h>
#include <string.h>

/* What a property means. Those before CORNERS are the numbers of a vertex. */
enum { X, Y, Z, NX, NY, NZ, S, T, RED, GREEN, BLUE, ALPHA, CORNERS, CORNER_UVS, UNUSED };
#define FIELD_COUNT CORNERS
#define HAS(fields, field) (((fields) >> (field)&1) != 0)

/* The first field of each stream that a vertex may have. */
static const int first_fields[] = {X, S, NX, RED};

static const char *const spellings[UNUSED][4] = {{"x"},
                                                 {"y"},
                                                 {"z"},
                                                 {"nx"},
                                                 {"ny"},
                                                 {"nz"},
                                                 {"s", "u", "texture_u"},
                                                 {"t", "v", "texture_v"},
                                                 {"red", "r", "diffuse_red"},
                                                 {"green", "g", "diffuse_green"},
                                                 {"blue", "b", "diffuse_blue"},
                                                 {"alpha", "diffuse_alpha"},
                                                 {"vertex_indices", "vertex_index"},
                                                 {"texcoord"}};

typedef struct number_type {
    const char *names[3];
    size_t size;
    enum { UNSIGNED, SIGNED, REAL } kind;
} number_type;

static const number_type types[] = {
    {{"char", "int8"}, 1, SIGNED},   {{"uchar", "uint8"}, 1, UNSIGNED},
    {{"short", "int16"}, 2, SIGNED}, {{"ushort", "uint16"}, 2, UNSIGNED},
    {{"int", "int32"}, 4, SIGNED},   {{"uint", "uint32"}, 4, UNSIGNED},
    {{"float", "float32"}, 4, REAL}, {{"double", "float64"}, 8, REAL}};

typedef struct property {
    const number_type *type;
    const number_type *length_type; /* NULL unless it is a list */
    int meaning;
} property;

typedef struct element {
    sp_scan name;
    size_t count;
    SP_LIST(property) properties;
    uint32_t fields; /* a bit for each meaning that it has */
} element;

typedef SP_LIST(double) number_list;

typedef struct ply_reader {
    sp_importer *importer;
    sp_arena *arena;
    sp_scan rest;
    enum { NO_FORMAT, TEXT, LITTLE_ENDIAN_BINARY, BIG_ENDIAN_BINARY } format;
    SP_LIST(element) elements;
    const char *texture;
    sp_polygons polygons;
    uint32_t vertex_count;
    uint32_t vertex_fields;
    number_list lists[2]; /* the CORNERS and CORNER_UVS of the record last read */
    SP_LIST(sp_corner) face;
    bool has_faces;
} ply_reader;

/* ---- The header ---- */

static const number_type *type_named(sp_scan word)
{
    for (size_t i = 0; i < SP_LENGTH(types); i++)
        if (sp_scan_is_any(word, types[i].names))
            return &types[i];
    return NULL;
}

static bool read_property(ply_reader *in, sp_scan line)
{
    property read = {0};
    sp_scan word = sp_scan_word(&line);
    bool is_list = sp_scan_is(word, "list");
    if (is_list) {
        read.length_type = type_named(sp_scan_word(&line));
        word = sp_scan_word(&line);
    }
    read.type = type_named(word);
    if (!read.type || (is_list && !read.length_type) || in->elements.count == 0)
        return false;
    word = sp_scan_word(&line);
    while (read.meaning < UNUSED &&
           (is_list != (read.meaning >= CORNERS) || !sp_scan_is_any(word, spellings[read.meaning])))
        read.meaning++;
    element *owner = &in->elements.items[in->elements.count - 1];
    owner->fields |= 1u << read.meaning;
    *SP_PUSH(in->arena, owner->properties) = read;
    return true;
}

/* Some exporters put their name on a line of its own, so only a known keyword can be wrong. */
static bool read_header_line(ply_reader *in, sp_scan keyword, sp_scan line)
{
    if (sp_scan_is(keyword, "property"))
        return read_property(in, line);
    sp_scan word = sp_scan_word(&line);
    if (sp_scan_is(keyword, "format")) {
        in->format = sp_scan_is(word, "ascii")                  ? TEXT
                     : sp_scan_is(word, "binary_little_endian") ? LITTLE_ENDIAN_BINARY
                     : sp_scan_is(word, "binary_big_endian")    ? BIG_ENDIAN_BINARY
                                                                : NO_FORMAT;
        return in->format != NO_FORMAT;
    }
    if (sp_scan_is(keyword, "element")) {
        double count;
        if (!sp_scan_number(sp_scan_word(&line), &count) || !(count >= 0 && count <= UINT32_MAX))
            return false;
        *SP_PUSH(in->arena, in->elements) = (element){.name = word, .count = (size_t)count};
    } else if (sp_scan_is(keyword, "comment") && sp_scan_is(word, "TextureFile") && !in->texture) {
        in->texture = sp_utf8_name(in->arena, sp_scan_copy(in->arena, sp_scan_trim(line)));
    }
    return true;
}

static sp_result read_header(ply_reader *in)
{
    sp_build *build = in->importer->build;
    sp_scan_take(&in->rest, "\xEF\xBB\xBF");
    for (size_t number = 1; !sp_scan_is_empty(in->rest); number++) {
        sp_scan whole = sp_scan_line(&in->rest);
        sp_scan line = whole;
        sp_scan keyword = sp_scan_word(&line);
        if (sp_scan_is(keyword, "end_header") && in->format != NO_FORMAT)
            return SP_DONE;
        if (number == 1 && !sp_scan_is(keyword, "ply"))
            return sp_fail(build, SP_BAD_INPUT, "bad-model",
                           "it does not start with 'ply'; export the model again");
        if (!read_header_line(in, keyword, line) && !sp_scan_is_empty(in->rest))
            return sp_fail(build, SP_BAD_INPUT, "bad-model",
                           "line %zu: '%.*s' is not valid in a header; export the model again",
                           number, SP_SCAN_ARGUMENTS(whole));
    }
    return sp_fail(build, SP_BAD_INPUT, "cut-short",
                   "it ends within its header; copy or export it again");
}

/* ---- The data ---- */

static bool read_number(ply_reader *in, const number_type *type, double *number)
{
    if (in->format == TEXT)
        return sp_scan_number(sp_scan_word(&in->rest), number);
    size_t size = type->size;
    if ((size_t)(in->rest.end - in->rest.at) < size)
        return false;
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | (uint8_t)in->rest.at[in->format == BIG_ENDIAN_BINARY ? i : size - 1 - i];
    in->rest.at += size;
    if (type->kind == REAL && size == sizeof(double)) {
        memcpy(number, &bits, size);
    } else if (type->kind == REAL) {
        float single;
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        *number = single;
    } else {
        double range = ldexp(1, 8 * (int)size);
        *number = (double)bits - (type->kind == SIGNED && (double)bits >= range / 2 ? range : 0);
    }
    return true;
}

/* A colour is a fraction, or runs over the range of an integer. */
static double full_value(const property *of)
{
    if (of->meaning < RED || of->type->kind == REAL)
        return 1;
    return of->type->size == 2 ? UINT16_MAX : UINT8_MAX;
}

static bool read_record(ply_reader *in, const element *of, double fields[FIELD_COUNT])
{
    in->lists[0].count = 0;
    in->lists[1].count = 0;
    for (size_t i = 0; i < of->properties.count; i++) {
        const property *read = &of->properties.items[i];
        double length = 1;
        if (read->length_type && !(read_number(in, read->length_type, &length) && length >= 0 &&
                                   length <= (double)(in->rest.end - in->rest.at)))
            return false;
        for (size_t item = 0; item < (size_t)length; item++) {
            double value;
            if (!read_number(in, read->type, &value))
                return false;
            if (read->meaning < FIELD_COUNT)
                fields[read->meaning] = value / full_value(read);
            else if (read->meaning != UNUSED)
                *SP_PUSH(in->arena, in->lists[read->meaning - CORNERS]) = value;
        }
    }
    return true;
}

static void add_vertex(ply_reader *in, const element *of, const double fields[FIELD_COUNT])
{
    for (sp_stream stream = 0; stream < SP_LENGTH(first_fields); stream++)
        if (HAS(of->fields, first_fields[stream]))
            sp_polygons_add_value(&in->polygons, stream, fields + first_fields[stream]);
    in->vertex_fields = of->fields;
    in->vertex_count++;
}

/* A face's own colour and texture coordinates take the place of its vertices'. */
static sp_result add_face(ply_reader *in, const element *of, const double fields[FIELD_COUNT],
                          const double *vertices, size_t count)
{
    sp_polygons *polygons = &in->polygons;
    uint32_t color = HAS(of->fields, RED)
                         ? sp_polygons_add_value(polygons, SP_STREAM_COLOR, fields + RED)
                         : SP_NONE;
    in->has_faces = true;
    in->face.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(vertices[i] >= 0 && vertices[i] < in->vertex_count))
            return sp_fail(in->importer->build, SP_BAD_INPUT, "bad-index",
                           "a face uses vertex %.0f, but %u come before it, counted from 0; "
                           "export the model again",
                           vertices[i], in->vertex_count);
        *SP_PUSH(in->arena, in->face) = sp_corner_at((uint32_t)vertices[i]);
        uint32_t *index = in->face.items[i].index;
        for (sp_stream stream = 0; stream < SP_LENGTH(first_fields); stream++)
            index[stream] =
                HAS(in->vertex_fields, first_fields[stream]) ? (uint32_t)vertices[i] : SP_NONE;
        if (color != SP_NONE)
            index[SP_STREAM_COLOR] = color;
        if (in->lists[1].count == 2 * count)
            index[SP_STREAM_UV] =
                sp_polygons_add_value(polygons, SP_STREAM_UV, in->lists[1].items + 2 * i);
    }
    sp_polygons_add_face(polygons, 0, in->face.items, count);
    return SP_DONE;
}

/* A negative index starts the next strip. */
static sp_result add_strips(ply_reader *in, const element *of, const double fields[FIELD_COUNT])
{
    const double *list = in->lists[0].items;
    size_t run = 0;
    for (size_t i = 0; i < in->lists[0].count; i++) {
        run = list[i] < 0 ? 0 : run + 1;
        if (run >= 3) {
            const double corners[3] = {list[i - 1 - run % 2], list[i - 2 + run % 2], list[i]};
            SP_TRY(add_face(in, of, fields, corners, 3));
        }
    }
    return SP_DONE;
}

static sp_result read_element(ply_reader *in, const element *of)
{
    bool is_vertex = sp_scan_is(of->name, "vertex") && in->vertex_count == 0 && !in->has_faces;
    if (is_vertex && !(HAS(of->fields, X) && HAS(of->fields, Y) && HAS(of->fields, Z)))
        return sp_fail(in->importer->build, SP_BAD_INPUT, "bad-model",
                       "its vertices have no x, y and z; export the model again");
    for (size_t i = 0; i < of->count && of->properties.count > 0; i++) {
        double fields[FIELD_COUNT] = {[RED] = 1, 1, 1, 1};
        if (!read_record(in, of, fields))
            return sp_fail(
                in->importer->build, SP_BAD_INPUT, "cut-short",
                "the data ends or is damaged at %.*s %zu of %zu; copy or export it again",
                SP_SCAN_ARGUMENTS(of->name), i + 1, of->count);
        if (is_vertex)
            add_vertex(in, of, fields);
        else if (sp_scan_is(of->name, "face"))
            SP_TRY(add_face(in, of, fields, in->lists[0].items, in->lists[0].count));
        else if (sp_scan_is(of->name, "tristrips"))
            SP_TRY(add_strips(in, of, fields));
    }
    return SP_DONE;
}

static sp_result add_mesh(ply_reader *in)
{
    sp_importer *importer = in->importer;
    uint32_t material = sp_add_grey_material(importer, sp_default_material_name);
    sp_disk_material *record = &importer->scene.materials.items[material].record;
    sp_found image = {0};
    if (in->texture)
        SP_TRY(sp_find_image(importer, NULL, in->texture, &image));
    sp_set_map(importer, record, SP_DISK_MAP_COLOR, &image);
    if (image.file.size > 0)
        memcpy(record->color, (const float[]){1, 1, 1}, 3 * sizeof(float));
    uint32_t node = sp_add_node(importer, sp_model_stem(importer), SP_NONE);
    sp_polygons_add_mesh(&in->polygons, node, material);
    return SP_DONE;
}

sp_result sp_read_ply(sp_importer *importer, sp_bytes file)
{
    ply_reader in = {.importer = importer,
                     .arena = &importer->build->arena,
                     .polygons = {.importer = importer, .arena = &importer->build->arena},
                     .rest = {(const char *)file.data, (const char *)file.data + file.size}};
    SP_TRY(read_header(&in));
    SP_TRY(add_mesh(&in));
    for (size_t i = 0; i < in.elements.count; i++)
        SP_TRY(read_element(&in, &in.elements.items[i]));
    if (!in.has_faces)
        importer->losses.lines_and_points += in.vertex_count;
    sp_polygons_finish(&in.polygons);
    return SP_DONE;
}
