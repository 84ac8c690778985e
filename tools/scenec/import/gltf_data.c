/* A glTF's binary data: buffers, views with meshopt compression, and accessors of every type.
 * Each range is checked against what holds it before anything is allocated for it. */
#include "tools/scenec/import/gltf.h"

#include <math.h>
#include <string.h>

/* meshopt spends at least two bits on 256 bytes, so no valid stream grows more than this. */
#define MAX_MESHOPT_GROWTH 1024

/* An accessor without a view is all zeros, so the file's size does not bound it. */
#define MAX_ZERO_ELEMENTS (1u << 22)

/* ---- Buffers and views ---- */

bool sp_gltf_data_uri(sp_gltf *gltf, const char *uri, sp_bytes *bytes)
{
    if (!sp_text_starts_with(uri, "data:"))
        return false;
    const char *start = strstr(uri, ";base64,");
    *bytes = (sp_bytes){0};
    if (!start || !sp_scan_base64(gltf->arena, sp_scan_of(start + strlen(";base64,")), bytes))
        sp_gltf_fail(gltf, "bad-model", "the URI '%.40s...' is not base64; export the model again",
                     uri);
    return true;
}

static sp_bytes read_buffer(sp_gltf *gltf, sp_gltf_item *buffer)
{
    if (!buffer || buffer->done)
        return buffer ? buffer->data.file : (sp_bytes){0};
    buffer->done = true;
    const char *uri = sp_gltf_string(buffer->json, "uri", NULL);
    if (!uri)
        buffer->data.file = buffer->index == 0 ? gltf->binary : (sp_bytes){0};
    else if (sp_gltf_data_uri(gltf, uri, &buffer->data.file))
        return buffer->data.file;
    else if (sp_find_buffer(gltf->importer, uri, &buffer->data))
        gltf->result = sp_read_found(gltf->importer, &buffer->data);
    else
        sp_gltf_fail(gltf, "missing-buffer", "its buffer '%s' %s", uri,
                     sp_why_not_found(&buffer->data));
    return buffer->data.file;
}

/* The part of a buffer that a view, or its compression extension, names. */
static sp_bytes read_range(sp_gltf *gltf, const cJSON *range, uint32_t view_index)
{
    sp_bytes buffer = read_buffer(gltf, sp_gltf_link(gltf, range, "buffer", SP_GLTF_BUFFERS));
    size_t offset = sp_gltf_uint(gltf, range, "byteOffset", 0);
    size_t size = sp_gltf_uint(gltf, range, "byteLength", 0);
    if (buffer.data && offset + size <= buffer.size)
        return (sp_bytes){buffer.data + offset, size};
    sp_gltf_fail(gltf, "cut-short",
                 "bufferViews[%u] ends at byte %zu of a buffer of %zu; copy or export the model "
                 "again",
                 view_index, offset + size, buffer.size);
    return (sp_bytes){0};
}

static sp_bytes decompress(sp_gltf *gltf, const cJSON *extension, uint32_t view_index)
{
    sp_bytes from = read_range(gltf, extension, view_index);
    size_t count = sp_gltf_uint(gltf, extension, "count", 0);
    size_t stride = sp_gltf_uint(gltf, extension, "byteStride", 0);
    if (count * stride > 0 && count * stride <= MAX_MESHOPT_GROWTH * from.size) {
        sp_bytes to = {SP_NEW(gltf->arena, uint8_t, count * stride), count * stride};
        if (sp_gltf_decode_meshopt(extension, from, to.data, count, stride))
            return to;
    }
    sp_gltf_fail(gltf, "bad-model",
                 "the meshopt data of bufferViews[%u] is damaged; export the model again",
                 view_index);
    return (sp_bytes){0};
}

sp_bytes sp_gltf_view(sp_gltf *gltf, sp_gltf_item *view)
{
    if (view && !view->done) {
        const cJSON *compression = sp_gltf_extension(view->json, "KHR_meshopt_compression");
        if (!compression)
            compression = sp_gltf_extension(view->json, "EXT_meshopt_compression");
        view->data.file = compression ? decompress(gltf, compression, view->index)
                                      : read_range(gltf, view->json, view->index);
        view->done = true;
    }
    return view ? view->data.file : (sp_bytes){0};
}

/* ---- Accessors ---- */

enum {
    GL_BYTE = 5120,
    GL_UNSIGNED_BYTE,
    GL_SHORT,
    GL_UNSIGNED_SHORT,
    GL_UNSIGNED_INT = 5125,
    GL_FLOAT
};

/* How a run of elements is stored. */
typedef struct layout {
    uint32_t type; /* GL_BYTE and so on */
    bool normalized;
    uint32_t width;
    uint32_t count;
    const uint8_t *data;
    size_t stride;
} layout;

static size_t component_size(uint32_t type)
{
    static const uint8_t sizes[] = {1, 1, 2, 2, 0, 4, 4};
    return type - GL_BYTE < SP_LENGTH(sizes) ? sizes[type - GL_BYTE] : 0;
}

uint32_t sp_gltf_width(const sp_gltf_item *accessor)
{
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    const char *type = sp_gltf_string(accessor->json, "type", "");
    for (uint32_t i = 0; i < SP_LENGTH(types); i++)
        if (strcmp(type, types[i]) == 0)
            return i + 1;
    return strcmp(type, "MAT4") == 0 ? 16 : 0;
}

/* Sets `data` and `stride` from the view that `place` names. False if the run does not fit. */
static bool locate(sp_gltf *gltf, const cJSON *place, layout *run)
{
    sp_gltf_item *view = sp_gltf_link(gltf, place, "bufferView", SP_GLTF_VIEWS);
    sp_bytes bytes = sp_gltf_view(gltf, view);
    size_t offset = sp_gltf_uint(gltf, place, "byteOffset", 0);
    size_t size = run->width * component_size(run->type);
    run->stride = view ? sp_gltf_uint(gltf, view->json, "byteStride", 0) : 0;
    run->stride = run->stride ? run->stride : size;
    if (!bytes.data || size == 0 || run->stride < size || run->count == 0 ||
        offset + (run->count - 1) * run->stride + size > bytes.size)
        return false;
    run->data = bytes.data + offset;
    return true;
}

static float integer_to_float(const layout *run, uint32_t bits, size_t size)
{
    double range = (double)((uint64_t)1 << (8 * size));
    bool is_signed = run->type == GL_BYTE || run->type == GL_SHORT;
    double value = is_signed && bits >= range / 2 ? bits - range : bits;
    return (float)(run->normalized ? fmax(value / (is_signed ? range / 2 - 1 : range - 1), -1)
                                   : value);
}

/* Scalars are indices, and come as integers. All else comes as the bits of floats. */
static void read_element(const layout *run, size_t index, uint32_t *words)
{
    const uint8_t *from = run->data + index * run->stride;
    size_t size = component_size(run->type);
    if (run->type == GL_FLOAT) {
        memcpy(words, from, run->width * size);
        return;
    }
    for (size_t i = 0; i < run->width; i++) {
        words[i] = (uint32_t)sp_little_endian(from + i * size, size);
        if (run->width > 1)
            memcpy(&words[i], &(float){integer_to_float(run, words[i], size)}, sizeof(float));
    }
}

static bool apply_sparse(sp_gltf *gltf, const cJSON *sparse, const layout *base, uint32_t *words)
{
    const cJSON *where = sp_gltf_member(sparse, "indices");
    layout values = *base;
    values.count = sp_gltf_uint(gltf, sparse, "count", 0);
    layout indices = {
        .type = sp_gltf_uint(gltf, where, "componentType", 0), .width = 1, .count = values.count};
    if (!locate(gltf, where, &indices) || !locate(gltf, sp_gltf_member(sparse, "values"), &values))
        return false;
    for (size_t i = 0; i < values.count; i++) {
        uint32_t index;
        read_element(&indices, i, &index);
        if (index >= base->count)
            return false;
        read_element(&values, i, words + (size_t)index * base->width);
    }
    return true;
}

static bool is_packed_words(const layout *run)
{
    return run->type == (run->width == 1 ? GL_UNSIGNED_INT : GL_FLOAT) &&
           run->stride == run->width * sizeof(uint32_t) &&
           (uintptr_t)run->data % sizeof(uint32_t) == 0;
}

/* NULL if the elements do not fit their data. */
static const void *unpack(sp_gltf *gltf, const cJSON *accessor, layout *run)
{
    if (sp_gltf_member(accessor, "bufferView") ? !locate(gltf, accessor, run)
                                               : run->count > MAX_ZERO_ELEMENTS)
        return NULL;
    const cJSON *sparse = sp_gltf_member(accessor, "sparse");
    if (!sparse && is_packed_words(run))
        return run->data;
    uint32_t *words = SP_NEW(gltf->arena, uint32_t, (size_t)run->count * run->width);
    for (size_t i = 0; run->data && i < run->count; i++)
        read_element(run, i, words + i * run->width);
    return !sparse || apply_sparse(gltf, sparse, run, words) ? words : NULL;
}

/* Many primitives may share an accessor, so its values are kept. */
static const void *read_accessor(sp_gltf *gltf, sp_gltf_item *accessor, uint32_t width)
{
    const cJSON *json = accessor->json;
    layout run = {.type = sp_gltf_uint(gltf, json, "componentType", 0),
                  .normalized = cJSON_IsTrue(sp_gltf_member(json, "normalized")),
                  .width = width,
                  .count = sp_gltf_uint(gltf, json, "count", 0)};
    if (sp_gltf_width(accessor) != width || (width == 1 && run.type == GL_FLOAT))
        sp_gltf_fail(gltf, "bad-model",
                     "accessors[%u] has the wrong type for its use; export the model again",
                     accessor->index);
    if (gltf->result == SP_DONE && !accessor->values && run.count > 0) {
        accessor->values = unpack(gltf, json, &run);
        if (!accessor->values)
            sp_gltf_fail(gltf, "bad-model",
                         "the %u elements of accessors[%u] do not fit its data; export the model "
                         "again",
                         run.count, accessor->index);
    }
    accessor->count = gltf->result == SP_DONE ? run.count : 0;
    return accessor->values;
}

const float *sp_gltf_read_floats(sp_gltf *gltf, sp_gltf_item *accessor, uint32_t width)
{
    return read_accessor(gltf, accessor, width);
}

const uint32_t *sp_gltf_read_indices(sp_gltf *gltf, sp_gltf_item *accessor)
{
    return read_accessor(gltf, accessor, 1);
}
