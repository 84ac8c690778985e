/* The summary and --json, put together from the topics, and the helpers that topics write with. */
#include "tools/scenedump/dump.h"

#include "tools/common/library_memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const sp_topic *const sp_topics[] = {
    &sp_topic_scene,   &sp_topic_collide, &sp_topic_spatial,
    &sp_topic_terrain, &sp_topic_light,   &sp_topic_lod,
    &sp_topic_vis,     &sp_topic_effects, NULL,
};

uint64_t sp_dump_drawn_terrain(const sp_pack *pack, sp_terrain *terrain)
{
    if (sp_terrain_get(pack, terrain) != SP_OK || !(terrain->traits.flags & SP_TRAIT_DRAW))
        return 0;
    return 2 * (uint64_t)(terrain->columns - 1) * (terrain->rows - 1);
}

void sp_dump_line(sp_dump *dump, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = sp_arena_vformat(&dump->build->scratch, format, arguments);
    va_end(arguments);
    fprintf(dump->out, "%-14s %s\n", label, text);
}

const char *sp_dump_size(sp_dump *dump, uint64_t size)
{
    return sp_text_size(&dump->build->scratch, size);
}

sp_result sp_dump_check(sp_dump *dump, sp_status status)
{
    if (status == SP_OK)
        return SP_DONE;
    if (status == SP_ERR_CORRUPT)
        return sp_fail(dump->build, SP_BAD_INPUT, "damaged-pack",
                       "the pack is damaged; --verify says where");
    return sp_question_fail(dump, "%s", sp_status_text(status));
}

void sp_dump_summary(sp_dump *dump)
{
    for (const sp_topic *const *topic = sp_topics; *topic; topic++)
        if ((*topic)->summarize)
            (*topic)->summarize(dump);

    fprintf(dump->out, "\n%4s  %-24s %12s %7s %10s %6s\n", "kind", "section", "records", "stride",
            "size", "share");
    sp_section section;
    for (uint32_t i = 0; sp_section_get(dump->pack, i, &section) == SP_OK; i++) {
        uint64_t size = section.count * section.stride;
        fprintf(dump->out, "%4u  %-24s %12s %7u %10s %5.1f%%\n", section.kind,
                section.name ? section.name : "(unknown)",
                sp_text_count(&dump->build->scratch, section.count), section.stride,
                sp_dump_size(dump, size), 100 * (double)size / (double)dump->info.size);
    }
}

cJSON *sp_dump_facts(sp_dump *dump)
{
    cJSON *facts = cJSON_CreateObject();
    for (const sp_topic *const *topic = sp_topics; *topic; topic++)
        if ((*topic)->describe)
            (*topic)->describe(dump, facts);
    return facts;
}

/* ---- Writing JSON ---- */

const char *sp_json_text(sp_arena *arena, const cJSON *json, bool indented)
{
    char *printed = indented ? cJSON_Print(json) : cJSON_PrintUnformatted(json);
    if (!printed)
        sp_arena_run_out(arena, 0);
    const char *text = sp_arena_string(arena, printed, strlen(printed));
    cJSON_free(printed);
    return text;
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

void sp_json_add_point(const sp_dump *dump, cJSON *parent, const char *key, sp_vec3 point)
{
    const double *origin = dump->info.origin;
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

void sp_json_add_properties(sp_dump *dump, cJSON *object, uint32_t node)
{
    sp_arena *scratch = &dump->build->scratch;
    sp_property property;
    for (uint32_t i = 0; sp_property_get(dump->pack, node, i, &property) == SP_OK; i++) {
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
