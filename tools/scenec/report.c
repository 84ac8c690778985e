/* The report is JSON, laid out in docs/pipelines.md. */
#include "tools/scenec/report.h"

#include "tools/common/base/json_out.h"
#include "tools/common/base/text.h"

#include <math.h>

static void add_seconds(cJSON *object, double seconds)
{
    cJSON_AddNumberToObject(object, "seconds", round(seconds * 1e4) / 1e4);
}

/* Frees `json`. */
static const char *print(sp_arena *arena, cJSON *json)
{
    const char *text = sp_arena_format(arena, "%s\n", sp_json_text(arena, json, true));
    cJSON_Delete(json);
    return text;
}

static void add_work(cJSON *json, const sp_compilation *compilation)
{
    cJSON *stages = cJSON_AddArrayToObject(json, "stages");
    cJSON *sections = cJSON_AddObjectToObject(json, "sections");
    for (size_t i = 0; compilation && i < compilation->timings.count; i++) {
        cJSON *stage = sp_json_add(stages, NULL, cJSON_CreateObject());
        cJSON_AddStringToObject(stage, "name", compilation->timings.items[i].stage);
        add_seconds(stage, compilation->timings.items[i].seconds);
        cJSON_AddBoolToObject(stage, "cached", compilation->timings.items[i].cached);
    }
    for (size_t i = 0; compilation && i < compilation->model.sections.count; i++) {
        const sp_disk_section *entry = &compilation->model.sections.items[i].entry;
        cJSON_AddNumberToObject(sections, sp_section_name(entry->kind),
                                (double)(entry->count * entry->stride));
    }
}

const char *sp_report_asset(sp_build *build, const sp_asset *asset,
                            const sp_compilation *compilation)
{
    static const char *const severities[] = {"note", "warning", "error"};
    sp_arena *arena = &build->arena;
    cJSON *json = cJSON_CreateObject();
    sp_json_add_name(json, "input", asset->input);
    sp_json_add_name(json, "output", asset->output);
    cJSON_AddNumberToObject(json, "status", asset->outcome.result);
    add_seconds(json, asset->outcome.seconds);
    cJSON_AddBoolToObject(json, "cached", asset->outcome.cached);
    cJSON_AddNumberToObject(json, "bytes", (double)asset->outcome.size);
    cJSON_AddNumberToObject(json, "triangles", (double)asset->outcome.triangle_count);
    add_work(json, compilation);

    cJSON *files = cJSON_AddArrayToObject(json, "files");
    for (size_t i = 0; i < asset->files.count; i++)
        if (sp_os_file_facts(asset->files.items[i].path).kind == SP_FILE_REGULAR)
            sp_json_add_name(files, NULL, asset->files.items[i].path);
    cJSON *messages = cJSON_AddArrayToObject(json, "messages");
    for (size_t i = 0; i < build->messages.count; i++) {
        const sp_message *message = &build->messages.items[i];
        cJSON *item = sp_json_add(messages, NULL, cJSON_CreateObject());
        cJSON_AddStringToObject(item, "severity", severities[message->severity]);
        cJSON_AddStringToObject(item, "code", message->code);
        sp_json_add_name(item, "file", message->file);
        sp_json_add_name(item, "text", message->text);
    }
    return print(arena, json);
}

const char *sp_report_text(sp_arena *arena, const sp_asset *assets, size_t count, double seconds)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "version", SP_VERSION);
    add_seconds(json, seconds);
    cJSON *list = cJSON_AddArrayToObject(json, "assets");
    for (size_t i = 0; i < count; i++)
        if (assets[i].attempted)
            cJSON_AddItemToArray(list, cJSON_Parse(assets[i].report));
    return print(arena, json);
}
