/* The COLLADA filter, which rewrites what Assimp would misread or pass over in silence.
 *
 * - The text becomes UTF-8, and loses the space before values, which Assimp refuses in a colour.
 * - A mesh's UV sets are numbered from 0, and a texture names its set by that number. A file labels
 *   them as it likes and binds them by name, and Assimp guesses from the digits in that name.
 * - A camera is stated by its width and aspect ratio, the one form that Assimp converts rightly.
 * - A polygon with holes becomes one outline, as sp_triangulate_with_holes takes it.
 * - An array counts all its numbers, and an accessor no more than it has. LeoCAD counts vertices,
 *   and Assimp would read on past the end.
 * - A reference that leads nowhere is warned of. */
#include "runtime/core/base/elementary.h"
#include "runtime/core/base/vec.h"
#include "tools/scenec/import/importer.h"
#include "tools/scenec/import/xml_tags.h"

#include <string.h>

/* The labels of a geometry's UV sets, in ascending order. Assimp holds no more than these. */
typedef struct uv_labels {
    double items[8];
    size_t count;
} uv_labels;

typedef struct dae_filter {
    sp_build *build;
    sp_arena *arena;
    sp_string_map ids;      /* into `labels` for a geometry; else NOT_GEOMETRY */
    sp_string_map bases;    /* into `base_ids`: a controller's geometry, or a material's effect */
    sp_string_map uv_ranks; /* by an effect's id and its name for a UV set */
    sp_string_map lengths;  /* of the arrays of numbers, by id */
    sp_string_map warned;
    SP_LIST(const char *) base_ids;
    SP_LIST(uv_labels) labels;
    sp_text out;
    bool is_from_sketchup, is_from_blender;
} dae_filter;

#define NOT_GEOMETRY (SP_NONE - 1)

static const char *attribute(dae_filter *in, const sp_xml_tag *tag, const char *name)
{
    sp_scan value = sp_xml_attribute(tag, name);
    return sp_scan_is_empty(value) ? "" : sp_scan_copy(in->arena, value);
}

/* The id that an attribute refers to. */
static const char *reference(dae_filter *in, const sp_xml_tag *tag, const char *name)
{
    const char *url = attribute(in, tag, name);
    return url + (*url == '#');
}

static double number_or_zero(sp_scan text)
{
    double number;
    return sp_scan_number(sp_scan_trim(text), &number) && sp_within_reach(&number, 1) ? number : 0;
}

static bool is_uv_input(const sp_xml_tag *tag)
{
    return sp_scan_is(tag->name, "input") &&
           sp_scan_is(sp_xml_attribute(tag, "semantic"), "TEXCOORD");
}

/* ---- Surveying what refers to what ---- */

static size_t rank_of(const uv_labels *labels, double label)
{
    size_t rank = 0;
    while (rank < labels->count && labels->items[rank] < label)
        rank++;
    return rank;
}

static void add_label(uv_labels *labels, double label)
{
    size_t rank = rank_of(labels, label);
    if (labels->count == SP_LENGTH(labels->items) ||
        (rank < labels->count && labels->items[rank] == label))
        return;
    for (size_t i = labels->count++; i > rank; i--)
        labels->items[i] = labels->items[i - 1];
    labels->items[rank] = label;
}

static void note_id(dae_filter *in, const char *id)
{
    if (*id && sp_string_map_get(&in->ids, id) == SP_NONE)
        sp_string_map_set(in->arena, &in->ids, id, NOT_GEOMETRY);
}

static uint32_t count_words(sp_scan text)
{
    uint32_t count = 0;
    while (!sp_scan_is_empty(sp_scan_word(&text)))
        count++;
    return count;
}

static void survey_definitions(dae_filter *in, sp_scan text)
{
    const char *owner = "";
    for (sp_xml_tag tag; sp_xml_next_tag(&text, &tag);) {
        const char *id = attribute(in, &tag, "id");
        note_id(in, id);
        if (sp_scan_is(tag.name, "geometry")) {
            sp_string_map_set(in->arena, &in->ids, id, (uint32_t)in->labels.count);
            *SP_PUSH(in->arena, in->labels) = (uv_labels){0};
        } else if (sp_scan_is(tag.name, "float_array")) {
            sp_string_map_set(in->arena, &in->lengths, id, count_words(tag.text));
        } else if (sp_scan_is(tag.name, "node")) { /* some exporters refer to one by its name */
            note_id(in, attribute(in, &tag, "name"));
        } else if (SP_SCAN_IS_ANY(tag.name, "controller", "material")) {
            owner = id;
        } else if (SP_SCAN_IS_ANY(tag.name, "skin", "morph", "instance_effect")) {
            sp_string_map_set(in->arena, &in->bases, owner, (uint32_t)in->base_ids.count);
            *SP_PUSH(in->arena, in->base_ids) =
                reference(in, &tag, sp_scan_is(tag.name, "instance_effect") ? "url" : "source");
        } else if (is_uv_input(&tag) && in->labels.count > 0) {
            add_label(&in->labels.items[in->labels.count - 1],
                      number_or_zero(sp_xml_attribute(&tag, "set")));
        }
    }
}

/* `id` itself if it is not built on anything. */
static const char *base_of(const dae_filter *in, const char *id)
{
    uint32_t index = sp_string_map_get(&in->bases, id);
    return index < in->base_ids.count ? in->base_ids.items[index] : id;
}

/* Of a geometry, or of the one under a skin and a morph. Empty if `id` is neither. */
static uv_labels labels_of(const dae_filter *in, const char *id)
{
    uint32_t index = sp_string_map_get(&in->ids, base_of(in, base_of(in, id)));
    return index < in->labels.count ? in->labels.items[index] : (uv_labels){0};
}

static const char *uv_key(dae_filter *in, const char *effect, const char *name)
{
    return sp_arena_format(in->arena, "%s\n%s", effect, name);
}

/* A label that the geometry does not have stands for its first set. */
static void survey_bindings(dae_filter *in, sp_scan text)
{
    uv_labels labels = {0};
    const char *effect = "";
    for (sp_xml_tag tag; sp_xml_next_tag(&text, &tag);) {
        if (SP_SCAN_IS_ANY(tag.name, "instance_geometry", "instance_controller")) {
            labels = labels_of(in, reference(in, &tag, "url"));
        } else if (sp_scan_is(tag.name, "instance_material")) {
            effect = base_of(in, reference(in, &tag, "target"));
        } else if (sp_scan_is(tag.name, "bind_vertex_input")) {
            double label = number_or_zero(sp_xml_attribute(&tag, "input_set"));
            size_t rank = rank_of(&labels, label);
            if (rank < labels.count && labels.items[rank] == label)
                sp_string_map_set(in->arena, &in->uv_ranks,
                                  uv_key(in, effect, attribute(in, &tag, "semantic")),
                                  (uint32_t)rank);
        }
    }
}

/* ---- Copying and mending ---- */

static void check_reference(dae_filter *in, const sp_xml_tag *tag)
{
    bool is_material = sp_scan_is(tag->name, "instance_material");
    if (!is_material &&
        !SP_SCAN_IS_ANY(tag->name, "instance_geometry", "instance_controller", "instance_node",
                        "instance_light", "instance_camera", "instance_effect"))
        return;
    const char *url = attribute(in, tag, is_material ? "target" : "url");
    const char *hash = strchr(url, '#');
    if (sp_string_map_get(&in->ids, url + (*url == '#')) != SP_NONE ||
        sp_string_map_get(&in->warned, url) != SP_NONE)
        return;
    sp_string_map_set(in->arena, &in->warned, url, 0);
    if (hash && hash > url)
        sp_warn(in->build, "dropped-reference",
                "what it takes from '%.*s' is left out; add that file to the scene file's inputs, "
                "or export the two as one",
                (int)(hash - url), url);
    else
        sp_warn(in->build, "dropped-reference",
                "an <%.*s> is left out, since nothing in the file has the id '%s'; export it again",
                SP_SCAN_ARGUMENTS(tag->name), url + (*url == '#'));
}

static void copy(dae_filter *in, const char *from, const char *to)
{
    sp_text_add(in->arena, &in->out, from, (size_t)(to - from));
}

/* Copies a tag with a number in place of one attribute's value, if it has that. */
static void copy_with(dae_filter *in, const sp_xml_tag *tag, const char *name, size_t number)
{
    sp_scan old = sp_xml_attribute(tag, name);
    copy(in, tag->whole.at, old.at);
    if (!sp_scan_is_empty(old))
        sp_text_format(in->arena, &in->out, "%zu", number);
    copy(in, old.end, tag->whole.end);
}

/* An array that has fewer numbers than it says is left for Assimp to refuse. */
static void copy_array(dae_filter *in, const sp_xml_tag *tag)
{
    uint32_t length = count_words(tag->text);
    if (length > number_or_zero(sp_xml_attribute(tag, "count")))
        copy_with(in, tag, "count", length);
    else
        copy(in, tag->whole.at, tag->whole.end);
}

static void copy_accessor(dae_filter *in, const sp_xml_tag *tag)
{
    uint32_t length = sp_string_map_get(&in->lengths, reference(in, tag, "source"));
    double offset = fmax(number_or_zero(sp_xml_attribute(tag, "offset")), 0);
    double most =
        fmax(length - offset, 0) / fmax(number_or_zero(sp_xml_attribute(tag, "stride")), 1);
    if (length != SP_NONE && most < number_or_zero(sp_xml_attribute(tag, "count")))
        copy_with(in, tag, "count", (size_t)most);
    else
        copy(in, tag->whole.at, tag->whole.end);
}

/* Takes the values up to the projection's closing tag, and writes the whole element again. Assimp
 * knows no orthographic camera, so half its width goes through as a negative angle. */
static void copy_projection(dae_filter *in, sp_scan *rest, bool is_orthographic)
{
    double x = 0;
    double y = 0;
    double aspect = 0;
    sp_text_format(in->arena, &in->out, "<perspective>");
    for (sp_xml_tag tag; sp_xml_next_tag(rest, &tag) &&
                         !SP_SCAN_IS_ANY(tag.name, "/perspective", "/orthographic");) {
        double value = number_or_zero(tag.text);
        double extent = is_orthographic ? value : sp_tan(sp_radians((float)value) / 2.0);
        if (SP_SCAN_IS_ANY(tag.name, "xfov", "xmag"))
            x = extent;
        else if (SP_SCAN_IS_ANY(tag.name, "yfov", "ymag"))
            y = extent;
        else if (sp_scan_is(tag.name, "aspect_ratio"))
            aspect = value;
        else if (SP_SCAN_IS_ANY(tag.name, "znear", "zfar"))
            sp_text_format(in->arena, &in->out, "<%.*s>%f</%.*s>", SP_SCAN_ARGUMENTS(tag.name),
                           value, SP_SCAN_ARGUMENTS(tag.name));
    }
    if (x > 0 && y > 0)
        aspect = x / y;
    if (aspect > 0)
        sp_text_format(in->arena, &in->out, "<aspect_ratio>%f</aspect_ratio>", aspect);
    if (x <= 0)
        x = aspect > 0 ? y * aspect : y;
    if (x > 0)
        sp_text_format(in->arena, &in->out, "<xfov>%f</xfov>",
                       is_orthographic ? -x : 2 * sp_degrees((float)sp_atan(x)));
    sp_text_format(in->arena, &in->out, "</perspective>");
}

/* The indices of a ring's first corner. */
static sp_scan first_corner(sp_scan ring, double stride)
{
    sp_scan rest = ring;
    for (size_t i = 0; (double)i < stride && !sp_scan_is_empty(rest); i++)
        sp_scan_word(&rest);
    return (sp_scan){ring.at, rest.at};
}

static void copy_words(dae_filter *in, sp_scan words)
{
    sp_text_format(in->arena, &in->out, " ");
    copy(in, words.at, words.end);
}

/* Takes the rings up to the closing tag of a <ph>. A corner has `stride` indices. */
static void copy_polygon_with_holes(dae_filter *in, sp_scan *rest, double stride)
{
    sp_scan outline = {rest->at, rest->at};
    sp_text_format(in->arena, &in->out, "<p>");
    for (sp_xml_tag tag; sp_xml_next_tag(rest, &tag) && !sp_scan_is(tag.name, "/ph");) {
        sp_scan ring = sp_scan_trim(tag.text);
        if (sp_scan_is(tag.name, "p")) {
            outline = ring;
            copy(in, ring.at, ring.end);
        } else if (sp_scan_is(tag.name, "h") && !sp_scan_is_empty(ring)) {
            copy_words(in, first_corner(outline, stride));
            copy_words(in, ring);
            copy_words(in, first_corner(ring, stride));
        }
    }
    sp_text_format(in->arena, &in->out, "</p>");
}

static void copy_mended(dae_filter *in, sp_scan text)
{
    const char *owner = ""; /* the id of the last geometry or effect */
    double stride = 0;      /* of the last <polygons> */
    for (sp_xml_tag tag; sp_xml_next_tag(&text, &tag);) {
        check_reference(in, &tag);
        if (sp_scan_is(tag.name, "authoring_tool")) {
            const char *tool = sp_scan_copy(in->arena, tag.text);
            in->is_from_sketchup |= strstr(tool, "SketchUp") != NULL;
            in->is_from_blender |= strstr(tool, "Blender") != NULL;
        }
        if (sp_scan_is(tag.name, "polygons"))
            stride = 0;
        if (sp_scan_is(tag.name, "input"))
            stride = fmax(stride, number_or_zero(sp_xml_attribute(&tag, "offset")) + 1);
        if (SP_SCAN_IS_ANY(tag.name, "geometry", "effect"))
            owner = attribute(in, &tag, "id");
        bool is_empty = tag.whole.end - tag.whole.at > 2 && tag.whole.end[-2] == '/';
        if (SP_SCAN_IS_ANY(tag.name, "perspective", "orthographic") && !is_empty) {
            copy_projection(in, &text, sp_scan_is(tag.name, "orthographic"));
        } else if (sp_scan_is(tag.name, "camera") && !is_empty) { /* Assimp skips a nameless one */
            sp_text_format(in->arena, &in->out, "<camera id=\"%s\" name=\"camera\">",
                           attribute(in, &tag, "id"));
        } else if (sp_scan_is(tag.name, "ph") && !is_empty) {
            copy_polygon_with_holes(in, &text, stride);
        } else if (sp_scan_is(tag.name, "float_array")) {
            copy_array(in, &tag);
        } else if (sp_scan_is(tag.name, "accessor")) {
            copy_accessor(in, &tag);
        } else if (is_uv_input(&tag)) {
            uv_labels labels = labels_of(in, owner);
            copy_with(in, &tag, "set",
                      rank_of(&labels, number_or_zero(sp_xml_attribute(&tag, "set"))));
        } else if (sp_scan_is(tag.name, "texture")) {
            uint32_t rank = sp_string_map_get(&in->uv_ranks,
                                              uv_key(in, owner, attribute(in, &tag, "texcoord")));
            copy_with(in, &tag, "texcoord", rank == SP_NONE ? 0 : rank);
        } else {
            copy(in, tag.whole.at, tag.whole.end);
        }
        copy(in, sp_scan_trim(tag.text).at, tag.text.end);
    }
}

sp_result sp_filter_dae(sp_importer *importer, sp_bytes file, sp_bytes *filtered)
{
    dae_filter in = {.build = importer->build, .arena = &importer->build->arena};
    sp_scan text = sp_scan_trim(sp_scan_file(in.arena, file));
    /* The declaration may name the old encoding, and XML without one is UTF-8. */
    const char *end = strstr(text.at, "?>");
    if (end && end < text.end && sp_scan_take(&text, "<?xml "))
        text.at = end + strlen("?>");
    survey_definitions(&in, text);
    survey_bindings(&in, text);
    copy_mended(&in, text);
    importer->is_from_sketchup |= in.is_from_sketchup;
    importer->is_blender_dae = in.is_from_blender;
    *filtered = sp_text_bytes(&in.out);
    if (filtered->size == 0)
        return sp_fail(importer->build, SP_BAD_INPUT, "cut-short",
                       "it ends before its first element; copy or export it again");
    return SP_DONE;
}
