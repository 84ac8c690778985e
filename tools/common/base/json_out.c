/* Builds and prints JSON, with cJSON. */
#include "tools/common/base/json_out.h"

#include "scenepack/nodes.h"
#include "tools/common/base/encoding.h"
#include "tools/common/base/library_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* cJSON escapes only the control characters below the space, and a terminal obeys the rest too. */
static const char *escape_high_controls(sp_arena *arena, const char *json)
{
    sp_text escaped = {0};
    for (const char *at = json; *at; at++) {
        size_t length = (uint8_t)*at < ' ' ? 0 : sp_text_control_length(at);
        at += length == 2;
        if (length > 0)
            sp_text_format(arena, &escaped, "\\u%04x", (uint8_t)*at);
        else
            sp_text_add(arena, &escaped, at, 1);
    }
    return sp_text_string(&escaped);
}

const char *sp_json_text(sp_arena *arena, const cJSON *json, bool indented)
{
    char *printed = indented ? cJSON_Print(json) : cJSON_PrintUnformatted(json);
    if (!printed)
        sp_arena_run_out(arena, 0);
    const char *text = sp_arena_string(arena, printed, strlen(printed));
    cJSON_free(printed);
    return strpbrk(text, "\x7F\xC2") ? escape_high_controls(arena, text) : text;
}

cJSON *sp_json_add(cJSON *parent, const char *key, cJSON *item)
{
    if (key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    return NULL;
}

static double shortest(float number)
{
    char text[32];
    for (int digits = 6; digits < 9; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, (double)number);
        if (strtof(text, NULL) == number)
            return strtod(text, NULL) + 0.0; /* adding zero turns -0 into 0 */
    }
    snprintf(text, sizeof text, "%.9g", (double)number);
    return strtod(text, NULL);
}

void sp_json_add_float(cJSON *parent, const char *key, float number)
{
    sp_json_add(parent, key, cJSON_CreateNumber(shortest(number)));
}

void sp_json_add_floats(cJSON *parent, const char *key, const float *numbers, size_t count)
{
    cJSON *array = sp_json_add(parent, key, cJSON_CreateArray());
    for (size_t i = 0; i < count; i++)
        sp_json_add_float(array, NULL, numbers[i]);
}

void sp_json_add_vector(cJSON *parent, const char *key, sp_vec3 vector)
{
    sp_json_add_floats(parent, key, (const float[3]){vector.x, vector.y, vector.z}, 3);
}

void sp_json_add_point(const double origin[3], cJSON *parent, const char *key, sp_vec3 point)
{
    const double world[3] = {origin[0] + shortest(point.x), origin[1] + shortest(point.y),
                             origin[2] + shortest(point.z)};
    sp_json_add(parent, key, cJSON_CreateDoubleArray(world, 3));
}

void sp_json_add_name(cJSON *parent, const char *key, const char *name)
{
    sp_arena arena = sp_library_arena();
    sp_json_add(parent, key, cJSON_CreateString(sp_utf8_name(&arena, name)));
    sp_arena_free(&arena);
}

void sp_json_add_properties(sp_arena *scratch, const sp_pack *pack, cJSON *object, uint32_t node)
{
    sp_property property;
    for (uint32_t i = 0; sp_property_get(pack, node, i, &property) == SP_OK; i++) {
        const char *text = sp_utf8_name(scratch, property.text);
        cJSON *value = NULL;
        if (property.type == SP_PROPERTY_BOOLEAN)
            value = cJSON_CreateBool(property.number != 0);
        else if (property.type == SP_PROPERTY_NUMBER)
            value = cJSON_CreateNumber(property.number);
        else if (property.type == SP_PROPERTY_JSON)
            value = cJSON_Parse(text);
        sp_json_add(object, sp_utf8_name(scratch, property.name),
                    value ? value : cJSON_CreateString(text));
    }
}
