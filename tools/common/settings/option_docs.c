/* Walks the option table to describe it. Recursion follows the table, four levels at most. */
#include "tools/common/settings/option_docs.h"

#include "tools/common/base/text.h"
#include "tools/common/settings/option.h"

#include <cjson/cJSON.h>
#include <string.h>

enum { HELP_INDENT = 32, HELP_WIDTH = 98 };

/* NOLINTBEGIN(misc-no-recursion): see the top of the file. */

typedef struct key {
    const char *name; /* "light.lights[].type" */
    const sp_option *option;
} key;
typedef SP_LIST(key) key_list;

/* Adds every key at or under `option`, but for objects, whose fields speak for them. */
static void list_keys(sp_arena *arena, const sp_option *option, const char *name, key_list *keys)
{
    if (option->type != SP_OPTION_OBJECT)
        *SP_PUSH(arena, *keys) = (key){name, option};
    if (option->type == SP_OPTION_LIST) {
        option = option->fields;
        name = sp_arena_format(arena, "%s[]", name);
    }
    if (option->type == SP_OPTION_OBJECT)
        for (const sp_option *field = option->fields; field->name; field++)
            list_keys(arena, field, sp_arena_format(arena, "%s.%s", name, field->name), keys);
}

const char *sp_settings_help(sp_arena *arena, const char *group)
{
    key_list keys = {0};
    for (const sp_option *field = sp_option_root.fields; field->name; field++)
        if (!group || strcmp(group, field->name) == 0)
            list_keys(arena, field, field->name, &keys);
    sp_text text = {0};
    for (size_t i = 0; i < keys.count; i++) {
        const sp_option *option = keys.items[i].option;
        const char *help = option->help;
        if (option->choices)
            help = sp_arena_format(arena, "%s: %s", help, option->choices);
        if (option->initial)
            help = sp_arena_format(arena, "%s (%s)", help, option->initial);
        sp_text_format(arena, &text, "%-*s ", HELP_INDENT - 1, keys.items[i].name);
        sp_text_wrap(arena, &text, help, HELP_INDENT, HELP_WIDTH);
    }
    return sp_text_string(&text);
}

const char *sp_settings_reference(sp_arena *arena)
{
    sp_text text = {0};
    sp_text_format(arena, &text, "### Presets\n\n| Name | For | Sets |\n|---|---|---|\n");
    for (size_t i = 0; i < SP_LENGTH(sp_presets); i++)
        sp_text_format(arena, &text, "| `%s` | %s | `%s` |\n", sp_presets[i].name,
                       sp_presets[i].help, sp_presets[i].json);
    for (const sp_option *group = sp_option_root.fields; group->name; group++) {
        sp_text_format(arena, &text,
                       "\n### %s\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n",
                       group->name);
        key_list keys = {0};
        list_keys(arena, group, group->name, &keys);
        for (size_t i = 0; i < keys.count; i++) {
            const sp_option *option = keys.items[i].option;
            const char *initial = option->flags & SP_OPTION_REQUIRED ? "required" : "";
            if (option->initial)
                initial = sp_arena_format(arena, "`%s`", option->initial);
            sp_text_format(arena, &text, "| `%s` | %s | %s | %s |\n", keys.items[i].name,
                           sp_option_expects(arena, option, true), initial, option->help);
        }
    }
    return sp_text_string(&text);
}

/* ---- The schema, built as text and then laid out by cJSON ---- */

static const char *either(sp_arena *arena, const char *a, const char *b)
{
    return sp_arena_format(arena, "{\"anyOf\":[%s,%s]}", a, b);
}

static const char *array_of(sp_arena *arena, const char *item, uint32_t least, uint32_t most)
{
    const char *counts =
        most ? sp_arena_format(arena, ",\"minItems\":%u,\"maxItems\":%u", least, most) : "";
    return sp_arena_format(arena, "{\"type\":\"array\",\"items\":%s%s}", item, counts);
}

static const char *number_schema(sp_arena *arena, const sp_option *option)
{
    bool whole = option->type == SP_OPTION_INTEGER || option->type == SP_OPTION_LAYERS;
    return sp_arena_format(
        arena, "{\"type\":\"%s\",\"%s\":%.17g,\"%s\":%.17g}", whole ? "integer" : "number",
        option->flags & SP_OPTION_ABOVE ? "exclusiveMinimum" : "minimum", option->low,
        option->flags & SP_OPTION_BELOW ? "exclusiveMaximum" : "maximum", option->high);
}

static const char *choice_schema(sp_arena *arena, const sp_option *option)
{
    sp_names choices = sp_text_split(arena, option->choices, '|');
    sp_text text = {0};
    for (size_t i = 0; i < choices.count; i++)
        sp_text_format(arena, &text, "%s\"%s\"", i ? "," : "", choices.items[i]);
    return sp_arena_format(arena, "{\"enum\":[%s%s]}", sp_text_string(&text),
                           option->flags & SP_OPTION_SHORT ? ",true,false" : "");
}

static const char *schema(sp_arena *arena, const sp_option *option);

static const char *object_schema(sp_arena *arena, const sp_option *option)
{
    sp_text properties = {0};
    sp_text required = {0};
    if (option == &sp_option_root)
        sp_text_format(arena, &properties, "\"$schema\":{\"type\":\"string\"}");
    for (const sp_option *field = option->fields; field->name; field++) {
        cJSON *help = cJSON_CreateString(field->help);
        char *quoted = cJSON_PrintUnformatted(help);
        const char *initial =
            field->initial ? sp_arena_format(arena, "\"default\":%s,", field->initial) : "";
        sp_text_format(arena, &properties, "%s\"%s\":{\"description\":%s,%s%s",
                       properties.count ? "," : "", field->name, quoted, initial,
                       schema(arena, field) + 1);
        cJSON_free(quoted);
        cJSON_Delete(help);
        if (field->flags & SP_OPTION_REQUIRED)
            sp_text_format(arena, &required, "%s\"%s\"", required.count ? "," : "", field->name);
    }
    return sp_arena_format(
        arena, "{\"type\":\"object\",\"additionalProperties\":false,%s\"properties\":{%s}}",
        required.count ? sp_arena_format(arena, "\"required\":[%s],", required.items) : "",
        sp_text_string(&properties));
}

static const char *schema(sp_arena *arena, const sp_option *option)
{
    static const char path[] = "{\"type\":\"string\",\"minLength\":1}";
    const char *number = number_schema(arena, option);
    const char *numbers = array_of(arena, number, option->count, option->count);
    bool has_short_form = option->flags & SP_OPTION_SHORT;
    switch (option->type) {
    case SP_OPTION_BOOLEAN:
        return "{\"type\":\"boolean\"}";
    case SP_OPTION_INTEGER:
    case SP_OPTION_NUMBER:
        if (option->count)
            return has_short_form ? either(arena, number, numbers) : numbers;
        return option->flags & SP_OPTION_AUTO ? either(arena, number, "{\"const\":\"auto\"}")
                                              : number;
    case SP_OPTION_CHOICE:
        return choice_schema(arena, option);
    case SP_OPTION_TEXT:
        return "{\"type\":\"string\"}";
    case SP_OPTION_PATH:
        return path;
    case SP_OPTION_ROTATION:
        return array_of(arena, number, 3, 4);
    case SP_OPTION_LAYERS:
        return either(arena, number, numbers);
    case SP_OPTION_SKY:
        return sp_arena_format(arena, "{\"anyOf\":[%s,%s,%s]}", numbers, path,
                               array_of(arena, path, 6, 6));
    case SP_OPTION_OBJECT:
        return has_short_form ? either(arena, path, object_schema(arena, option))
                              : object_schema(arena, option);
    case SP_OPTION_MAP:
        return sp_arena_format(arena, "{\"type\":\"object\",\"additionalProperties\":%s}",
                               schema(arena, option->fields->fields));
    case SP_OPTION_LIST:
        break;
    }
    return array_of(arena, schema(arena, option->fields), 0, 0);
}

/* NOLINTEND(misc-no-recursion) */

const char *sp_settings_schema(sp_arena *arena)
{
    cJSON *json = cJSON_Parse(sp_arena_format(
        arena,
        "{\"$schema\":\"http://json-schema.org/draft-07/schema#\","
        "\"title\":\"Scenepack scene file\",\"allowComments\":true,\"allowTrailingCommas\":true,%s",
        schema(arena, &sp_option_root) + 1));
    char *printed = cJSON_Print(json);
    const char *text = sp_arena_format(arena, "%s\n", printed);
    cJSON_free(printed);
    cJSON_Delete(json);
    return text;
}
