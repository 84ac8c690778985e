/* The report is JSON, laid out in docs/pipelines.md. The depfile is the part of Make's syntax that
 * Ninja and CMake also read. */
#include "tools/scenec/report.h"

#include "tools/common/base/json_out.h"
#include "tools/common/base/text.h"

#include <math.h>
#include <string.h>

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

static const char *report(sp_arena *arena, const sp_asset *assets, size_t count, double seconds)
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

static void add_escaped(sp_arena *arena, sp_text *text, const char *path)
{
    for (const char *at = path; *at; at++) {
        /* Backslashes are special only before something that is escaped. */
        const char *special = at + strspn(at, "\\");
        if (*special && strchr(" \t#:", *special))
            sp_text_add(arena, text, "\\", 1);
        else if (*at == '$')
            sp_text_add(arena, text, "$", 1);
        sp_text_add(arena, text, at, 1);
    }
}

/* Each file also gets an empty rule, so that Make carries on when one is deleted. */
static void add_prerequisites(sp_arena *arena, sp_text *rule, sp_text *empty_rules,
                              const sp_input_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (sp_os_file_facts(files[i].path).kind != SP_FILE_REGULAR)
            continue;
        sp_text_format(arena, rule, " \\\n  ");
        add_escaped(arena, rule, files[i].path);
        add_escaped(arena, empty_rules, files[i].path);
        sp_text_format(arena, empty_rules, ":\n");
    }
}

static const char *depfile(sp_arena *arena, const sp_command *command, const sp_asset *assets,
                           size_t count)
{
    const sp_build *shared = &command->build; /* it read the response files */
    sp_text rules = {0};
    sp_text empty_rules = {0};
    for (size_t i = 0; i < count; i++) {
        add_escaped(arena, &rules, assets[i].output);
        sp_text_format(arena, &rules, ":");
        add_prerequisites(arena, &rules, &empty_rules, assets[i].files.items,
                          assets[i].files.count);
        add_prerequisites(arena, &rules, &empty_rules, shared->inputs.items, shared->inputs.count);
        sp_text_format(arena, &rules, "\n");
    }
    return sp_arena_format(arena, "%s%s", sp_text_string(&rules), sp_text_string(&empty_rules));
}

static sp_result write_text(sp_build *build, const char *path, const char *text)
{
    return sp_write_output(build, path, (sp_bytes){(uint8_t *)text, strlen(text)});
}

sp_result sp_report_write(sp_command *command, sp_build *build, const sp_asset *assets,
                          size_t count, double seconds)
{
    const char *path = sp_command_value(command, "--report");
    if (path)
        SP_TRY(write_text(build, path, report(&build->arena, assets, count, seconds)));

    /* A build that failed did not get to all its files, and its old pack's rule still holds. */
    for (size_t i = 0; i < count; i++)
        if (!assets[i].attempted || assets[i].outcome.result != SP_DONE)
            return SP_DONE;
    path = sp_command_has(command, "--shard") ? NULL : sp_command_value(command, "--depfile");
    return path ? write_text(build, path, depfile(&build->arena, command, assets, count)) : SP_DONE;
}
