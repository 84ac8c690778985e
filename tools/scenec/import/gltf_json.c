/* Typed, checked access to a glTF document. */
#include "tools/scenec/import/gltf.h"

#include <math.h>

static const char *const array_names[SP_GLTF_KIND_COUNT] = {
    "accessors", "buffers", "bufferViews", "cameras", "images", "lights",  "materials",
    "meshes",    "nodes",   "samplers",    "scenes",  "skins",  "textures"};

void sp_gltf_fail(sp_gltf *gltf, const char *code, const char *format, ...)
{
    if (gltf->result != SP_DONE)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *text = sp_arena_vformat(gltf->arena, format, arguments);
    va_end(arguments);
    gltf->result = sp_fail(gltf->importer->build, SP_BAD_INPUT, code, "%s", text);
}

static char *print_json(sp_gltf *gltf, const cJSON *value)
{
    char *printed = cJSON_PrintUnformatted(value);
    char *copy = sp_scan_copy(gltf->arena, sp_scan_of(printed ? printed : "null"));
    cJSON_free(printed);
    return copy;
}

static void fail_type(sp_gltf *gltf, const cJSON *value, const char *wanted)
{
    if (gltf->result == SP_DONE)
        sp_gltf_fail(gltf, "bad-model", "\"%s\" is %.60s, but must be %s; export the model again",
                     value->string, print_json(gltf, value), wanted);
}

const cJSON *sp_gltf_member(const cJSON *object, const char *key)
{
    const cJSON *member =
        cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
    return cJSON_IsNull(member) ? NULL : member;
}

const cJSON *sp_gltf_extension(const cJSON *object, const char *name)
{
    return sp_gltf_member(sp_gltf_member(object, "extensions"), name);
}

const cJSON *sp_gltf_first(const cJSON *object, const char *key)
{
    const cJSON *array = sp_gltf_member(object, key);
    return array ? array->child : NULL;
}

void sp_gltf_index_arrays(sp_gltf *gltf)
{
    const cJSON *lighting = sp_gltf_extension(gltf->root, "KHR_lights_punctual");
    for (int kind = 0; kind < SP_GLTF_KIND_COUNT; kind++) {
        const cJSON *array =
            sp_gltf_member(kind == SP_GLTF_LIGHTS ? lighting : gltf->root, array_names[kind]);
        if (array && !cJSON_IsArray(array))
            fail_type(gltf, array, "an array");
        const cJSON *json;
        cJSON_ArrayForEach(json, array)
        {
            sp_gltf_item item = {.json = json, .index = (uint32_t)gltf->arrays[kind].count};
            *SP_PUSH(gltf->arena, gltf->arrays[kind]) = item;
        }
    }
}

static bool is_uint_below(const cJSON *value, double limit)
{
    return cJSON_IsNumber(value) && value->valuedouble >= 0 && value->valuedouble < limit &&
           value->valuedouble == floor(value->valuedouble);
}

sp_gltf_item *sp_gltf_follow(sp_gltf *gltf, const cJSON *reference, sp_gltf_kind kind)
{
    if (!reference || gltf->result != SP_DONE)
        return NULL;
    if (is_uint_below(reference, (double)gltf->arrays[kind].count))
        return &gltf->arrays[kind].items[(size_t)reference->valuedouble];
    sp_gltf_fail(gltf, "bad-index", "it refers to %s[%.60s], but has %zu; export the model again",
                 array_names[kind], print_json(gltf, reference), gltf->arrays[kind].count);
    return NULL;
}

sp_gltf_item *sp_gltf_link(sp_gltf *gltf, const cJSON *object, const char *key, sp_gltf_kind kind)
{
    return sp_gltf_follow(gltf, sp_gltf_member(object, key), kind);
}

const char *sp_gltf_string(const cJSON *object, const char *key, const char *otherwise)
{
    const cJSON *value = sp_gltf_member(object, key);
    return value && cJSON_IsString(value) ? value->valuestring : otherwise;
}

float sp_gltf_float(sp_gltf *gltf, const cJSON *object, const char *key, float otherwise)
{
    const cJSON *value = sp_gltf_member(object, key);
    if (value && cJSON_IsNumber(value))
        return (float)value->valuedouble;
    if (value)
        fail_type(gltf, value, "a number");
    return otherwise;
}

uint32_t sp_gltf_uint(sp_gltf *gltf, const cJSON *object, const char *key, uint32_t otherwise)
{
    const cJSON *value = sp_gltf_member(object, key);
    if (value && is_uint_below(value, UINT32_MAX))
        return (uint32_t)value->valuedouble;
    if (value)
        fail_type(gltf, value, "a whole number below 2^32");
    return otherwise;
}

void sp_gltf_doubles(sp_gltf *gltf, const cJSON *object, const char *key, double *values, int count)
{
    const cJSON *array = sp_gltf_member(object, key);
    if (!array)
        return;
    const cJSON *value = cJSON_IsArray(array) ? array->child : NULL;
    int read = 0;
    for (; value && read < count && cJSON_IsNumber(value); value = value->next)
        values[read++] = value->valuedouble;
    if (read < count || value)
        fail_type(gltf, array, sp_arena_format(gltf->arena, "%d numbers", count));
}

void sp_gltf_floats(sp_gltf *gltf, const cJSON *object, const char *key, float *values, int count)
{
    double wide[4];
    for (int i = 0; i < count; i++)
        wide[i] = values[i];
    sp_gltf_doubles(gltf, object, key, wide, count);
    for (int i = 0; i < count; i++)
        values[i] = (float)wide[i];
}

const char *sp_gltf_name(sp_gltf *gltf, const sp_gltf_item *item, const char *noun)
{
    const char *name = sp_gltf_string(item->json, "name", "");
    return *name ? sp_utf8_name(gltf->arena, name)
                 : sp_arena_format(gltf->arena, "%s%u", noun, item->index);
}

sp_source_property *sp_gltf_properties(sp_gltf *gltf, const cJSON *object, uint32_t *count)
{
    const cJSON *extras = sp_gltf_member(object, "extras");
    SP_LIST(sp_source_property) list = {0};
    const cJSON *first = extras && cJSON_IsObject(extras) ? extras->child : NULL;
    for (const cJSON *value = first; value; value = value->next) {
        sp_source_property *property = SP_PUSH(gltf->arena, list);
        property->name = sp_utf8_name(gltf->arena, value->string);
        property->text = "";
        if (cJSON_IsBool(value)) {
            property->type = SP_DISK_PROPERTY_BOOLEAN;
            property->number = cJSON_IsTrue(value);
        } else if (cJSON_IsNumber(value) && isfinite(value->valuedouble)) {
            property->type = SP_DISK_PROPERTY_NUMBER;
            property->number = value->valuedouble;
        } else if (cJSON_IsString(value)) {
            property->type = SP_DISK_PROPERTY_STRING;
            property->text = sp_utf8_name(gltf->arena, value->valuestring);
        } else {
            property->type = SP_DISK_PROPERTY_JSON;
            property->text = print_json(gltf, value);
        }
    }
    *count = (uint32_t)list.count;
    return list.items;
}
