/* Reads JSON into settings as the option table directs, and explains what it refuses.
 *
 * Recursion follows the table and not the input, so it is four levels deep at most. */
#include "tools/common/settings/option.h"

#include "runtime/core/base/elementary.h"
#include "tools/common/base/path.h"
#include "tools/common/base/text.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* Enough to mend a file in one go, and few enough to read. */
enum { MAX_ERRORS = 10 };

#define HALF_DEGREE (3.14159265358979323846 / 360) /* in radians */

/* One value on its way in. */
typedef struct reading {
    sp_option_source *source;
    sp_arena *arena;
    const sp_option *option;
    const char *name;
    const sp_jsonc *json;
    void *value;
} reading;

const char *sp_option_place(const sp_option_source *source, sp_jsonc_place place)
{
    if (source->place)
        return source->place;
    return sp_arena_format(&source->build->arena, "line %zu, column %zu", place.line, place.column);
}

sp_result sp_option_refuse(sp_option_source *source, sp_jsonc_place place, const char *code,
                           const char *format, ...)
{
    sp_arena *arena = &source->build->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *text = sp_arena_vformat(arena, format, arguments);
    va_end(arguments);
    text = sp_arena_format(arena, "%s: %s", sp_option_place(source, place), text);
    sp_say(source->build, source->warns
                              ? &(sp_message){SP_WARNING, source->file, "bad-property", text}
                              : &(sp_message){SP_ERROR, source->file, code, text});
    source->error_count++;
    return SP_BAD_USAGE;
}

const sp_option *sp_option_field(const sp_option *object, const char *name)
{
    for (const sp_option *field = object->fields; field->name; field++)
        if (strcmp(field->name, name) == 0)
            return field;
    return NULL;
}

static const char *describe(sp_arena *arena, const sp_jsonc *json)
{
    switch (json->type) {
    case SP_JSONC_BOOLEAN:
        return json->number != 0 ? "true" : "false";
    case SP_JSONC_NUMBER:
        return sp_arena_format(arena, "%.15g", json->number);
    case SP_JSONC_STRING:
        return sp_arena_format(arena, "the string \"%s\"", json->text);
    case SP_JSONC_ARRAY:
        return sp_arena_format(arena, "a list of %zu", json->count);
    case SP_JSONC_OBJECT:
        return "an object";
    default:
        return "null";
    }
}

static sp_result refuse_value(const reading *read, const sp_jsonc *json)
{
    return sp_option_refuse(
        read->source, json->place, "bad-value", "%s must be %s, %s %s",
        *read->name ? read->name : "the file",
        sp_option_expects(read->arena, read->option, fabs(json->number) < SP_OPTION_HUGE),
        json == read->json ? "not" : "but it holds", describe(read->arena, json));
}

/* ---- Plain values ---- */

static void store_integer(void *at, size_t size, uint32_t integer)
{
    if (size == sizeof(uint16_t))
        memcpy(at, &(uint16_t){(uint16_t)integer}, size);
    else
        memcpy(at, &integer, size);
}

static void store_number(const sp_option *option, void *value, size_t index, double number)
{
    size_t size = option->size / (option->count ? option->count : 1);
    char *at = (char *)value + index * size;
    if (option->type == SP_OPTION_INTEGER)
        store_integer(at, size, (uint32_t)number);
    else if (size == sizeof(float))
        memcpy(at, &(float){(float)number}, size);
    else
        memcpy(at, &number, size);
}

static sp_result check_number(const reading *read, const sp_jsonc *json)
{
    const sp_option *option = read->option;
    double number = json->number;
    bool whole = option->type == SP_OPTION_INTEGER || option->type == SP_OPTION_LAYERS;
    if (json->type != SP_JSONC_NUMBER || number < option->low || number > option->high ||
        (option->flags & SP_OPTION_ABOVE && number == option->low) ||
        (option->flags & SP_OPTION_BELOW && number == option->high) ||
        (whole && number != floor(number)))
        return refuse_value(read, json);
    return SP_DONE;
}

static sp_result read_array(const reading *read, size_t count, double *numbers)
{
    if (read->json->type != SP_JSONC_ARRAY || read->json->count != count)
        return refuse_value(read, read->json);
    for (const sp_jsonc *item = read->json->first; item; item = item->next) {
        SP_TRY(check_number(read, item));
        *numbers++ = item->number;
    }
    return SP_DONE;
}

static sp_result read_numbers(const reading *read)
{
    const sp_option *option = read->option;
    const sp_jsonc *json = read->json;
    double numbers[4] = {SP_AUTO};
    size_t count = option->count ? option->count : 1;
    assert(count <= SP_LENGTH(numbers));
    if (option->count && !(option->flags & SP_OPTION_SHORT && json->type == SP_JSONC_NUMBER)) {
        SP_TRY(read_array(read, count, numbers));
    } else if (!(option->flags & SP_OPTION_AUTO && json->text &&
                 sp_text_same(json->text, "auto"))) {
        SP_TRY(check_number(read, json));
        for (size_t i = 0; i < count; i++)
            numbers[i] = json->number;
    }
    for (size_t i = 0; i < count; i++)
        store_number(option, read->value, i, numbers[i]);
    return SP_DONE;
}

/* Modelling programs often have no booleans, so 0 and 1 serve too. */
static bool is_boolean(const sp_jsonc *json)
{
    return json->type == SP_JSONC_BOOLEAN ||
           (json->type == SP_JSONC_NUMBER && (json->number == 0 || json->number == 1));
}

static sp_result read_choice(const reading *read)
{
    const sp_jsonc *json = read->json;
    if (read->option->flags & SP_OPTION_SHORT && is_boolean(json)) {
        store_integer(read->value, read->option->size, json->number != 0);
        return SP_DONE;
    }
    if (json->type != SP_JSONC_STRING)
        return refuse_value(read, json);
    sp_names choices = sp_text_split(read->arena, read->option->choices, '|');
    for (uint32_t i = 0; i < choices.count; i++) {
        if (sp_text_same(choices.items[i], json->text)) {
            store_integer(read->value, read->option->size, i);
            return SP_DONE;
        }
    }
    return sp_option_refuse(read->source, json->place, "bad-value", "%s cannot be '%s'; %s",
                            read->name, json->text,
                            sp_text_suggest(read->arena, json->text, choices.items, choices.count));
}

static sp_result read_path(const reading *read, const sp_jsonc *json, const char **result)
{
    if (json->type != SP_JSONC_STRING || !*json->text)
        return refuse_value(read, json);
    if (strpbrk(json->text, "\b\f\n\r\t"))
        return sp_option_refuse(read->source, json->place, "bad-value",
                                "a backslash in this path of %s starts an escape such as \\n or "
                                "\\t; write / or \\\\",
                                read->name);
    char *path = sp_arena_format(read->arena, "%s", json->text);
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    *result = sp_path_join(read->arena, read->source->folder, path);
    return SP_DONE;
}

static sp_result read_rotation(const reading *read)
{
    double *rotation = read->value;
    double given[4] = {0};
    SP_TRY(read_array(read, read->json->count == 4 ? 4 : 3, given));
    if (read->json->count == 4) {
        double length = sp_hypot(sp_hypot(given[0], given[1]), sp_hypot(given[2], given[3]));
        /* Room for a quaternion typed to two decimals, but none for an axis and an angle. */
        if (fabs(length - 1) > 0.02)
            return sp_option_refuse(read->source, read->json->place, "bad-value",
                                    "%s has four numbers, but is not a quaternion of length 1; "
                                    "for angles in degrees, give three",
                                    read->name);
        for (int i = 0; i < 4; i++)
            rotation[i] = given[i] / length;
        return SP_DONE;
    }
    double s[3];
    double c[3];
    for (int i = 0; i < 3; i++) {
        s[i] = sp_sin(given[i] * HALF_DEGREE);
        c[i] = sp_cos(given[i] * HALF_DEGREE);
    }
    rotation[0] = s[0] * c[1] * c[2] - c[0] * s[1] * s[2];
    rotation[1] = c[0] * s[1] * c[2] + s[0] * c[1] * s[2];
    rotation[2] = c[0] * c[1] * s[2] - s[0] * s[1] * c[2];
    rotation[3] = c[0] * c[1] * c[2] + s[0] * s[1] * s[2];
    return SP_DONE;
}

/* A lone value stands for a list of one. */
static const sp_jsonc *first_item(const sp_jsonc *json)
{
    return json->type == SP_JSONC_ARRAY ? json->first : json;
}

static const sp_jsonc *next_item(const sp_jsonc *json, const sp_jsonc *item)
{
    return item == json ? NULL : item->next;
}

static sp_result read_layers(const reading *read)
{
    uint32_t layers = 0;
    for (const sp_jsonc *item = first_item(read->json); item; item = next_item(read->json, item)) {
        SP_TRY(check_number(read, item));
        layers |= 1u << (uint32_t)item->number;
    }
    store_integer(read->value, read->option->size, layers);
    return SP_DONE;
}

static sp_result read_sky(const reading *read)
{
    sp_sky_settings *sky = read->value;
    *sky = (sp_sky_settings){.given = true, .intensity = sky->intensity, .group = sky->group};
    const sp_jsonc *json = read->json;
    const sp_jsonc *item = first_item(json);
    if (!item || item->type != SP_JSONC_STRING)
        return read_array(read, 3, sky->radiance);
    if (json->count > 1 && json->count != 6)
        return refuse_value(read, json);
    for (; item; item = next_item(json, item))
        SP_TRY(read_path(read, item, SP_PUSH(read->arena, sky->images)));
    return SP_DONE;
}

/* ---- Objects and lists ---- */

/* NOLINTBEGIN(misc-no-recursion): see the top of the file. */

/* The full name of a key somewhere under `object`, for one that was put in the wrong place. */
static const char *find_elsewhere(sp_arena *arena, const sp_option *object, const char *key)
{
    if (sp_option_field(object, key))
        return key;
    for (const sp_option *field = object->fields; field->name; field++) {
        const char *found =
            field->type == SP_OPTION_OBJECT ? find_elsewhere(arena, field, key) : NULL;
        if (found)
            return sp_arena_format(arena, "%s.%s", field->name, found);
    }
    return NULL;
}

static sp_result refuse_key(const reading *read, const sp_jsonc *member, const char *name)
{
    sp_names keys = {0};
    for (const sp_option *field = read->option->fields; field->name; field++)
        *SP_PUSH(read->arena, keys) = field->name;
    const char *remedy = sp_text_suggest(read->arena, member->key, keys.items, keys.count);
    const char *home = find_elsewhere(read->arena, &sp_option_root, member->key);
    if (strchr(member->key, '.'))
        remedy = "only --set joins keys with dots; here, nest one object in another";
    else if (home && !sp_text_nearest(member->key, keys.items, keys.count))
        remedy = sp_arena_format(read->arena, "did you mean '%s', counted from the top?", home);
    return sp_option_refuse(read->source, member->key_place, "unknown-key", "unknown key '%s'; %s",
                            name, remedy);
}

static const char *member_name(const reading *read, const sp_jsonc *member)
{
    return sp_arena_format(read->arena, "%s%s%s", read->name, *read->name ? "." : "", member->key);
}

static sp_result check_given_once(const reading *read, const sp_jsonc *member, const char *name)
{
    const sp_jsonc *earlier = sp_jsonc_member(read->json, member->key);
    if (earlier != member)
        return sp_option_refuse(read->source, member->key_place, "duplicate-key",
                                "'%s' was already given on line %zu; keep one", name,
                                earlier->key_place.line);
    return SP_DONE;
}

static sp_result read_member(const reading *read, const sp_jsonc *member)
{
    const char *name = member_name(read, member);
    const sp_option *field = sp_option_field(read->option, member->key);
    if (!field) {
        bool for_editors = !*read->name && strcmp(member->key, "$schema") == 0;
        return for_editors || read->source->allows_unknown ? SP_DONE
                                                           : refuse_key(read, member, name);
    }
    SP_TRY(check_given_once(read, member, name));
    return sp_option_read(read->source, field, name, member, read->value);
}

static sp_result read_object(const reading *read)
{
    const sp_jsonc *json = read->json;
    if (read->option->flags & SP_OPTION_SHORT && json->type == SP_JSONC_STRING)
        return sp_option_read(read->source, read->option->fields, read->name, json, read->value);
    if (json->type != SP_JSONC_OBJECT)
        return refuse_value(read, json);
    sp_result result = SP_DONE;
    for (const sp_jsonc *member = json->first; member && read->source->error_count < MAX_ERRORS;
         member = member->next)
        if (read_member(read, member) != SP_DONE)
            result = SP_BAD_USAGE;
    for (const sp_option *field = read->option->fields; result == SP_DONE && field->name; field++)
        if (field->flags & SP_OPTION_REQUIRED && !sp_jsonc_member(json, field->name))
            result = sp_option_refuse(read->source, json->place, "missing-key", "%s needs '%s': %s",
                                      read->name, field->name,
                                      sp_option_expects(read->arena, field, true));
    return result;
}

static sp_result read_list(const reading *read)
{
    const sp_option *kind = read->option->fields;
    sp_any_list *list = read->value;
    if (!(read->option->flags & SP_OPTION_APPEND))
        *list = (sp_any_list){0};
    sp_result result = SP_DONE;
    size_t index = 0;
    for (const sp_jsonc *item = first_item(read->json);
         item && read->source->error_count < MAX_ERRORS; item = next_item(read->json, item)) {
        list->items =
            sp_list_extend(read->arena, list->items, &list->count, &list->capacity, 1, kind->size);
        void *value = list->items + (list->count - 1) * kind->size;
        sp_option_set_default(read->arena, kind, value);
        const char *name = sp_arena_format(read->arena, "%s[%zu]", read->name, index++);
        if (sp_option_read(read->source, kind, name, item, value) != SP_DONE)
            result = SP_BAD_USAGE;
    }
    return result;
}

/* The item under `key`, which is added if there is none. */
static void *map_item(const reading *read, const char *key)
{
    size_t size = read->option->fields->size;
    sp_any_list *list = read->value;
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(*(const char **)(void *)(list->items + i * size), key) == 0)
            return list->items + i * size;
    list->items = sp_list_extend(read->arena, list->items, &list->count, &list->capacity, 1, size);
    void *item = list->items + (list->count - 1) * size;
    *(const char **)item = sp_arena_format(read->arena, "%s", key);
    return item;
}

static sp_result read_map(const reading *read)
{
    const sp_option *kind = read->option->fields;
    const sp_jsonc *json = read->json;
    if (json->type != SP_JSONC_OBJECT)
        return refuse_value(read, json);
    if ((double)json->count > read->option->high)
        return sp_option_refuse(read->source, json->place, "bad-value",
                                "%s has %zu keys; keep at most %g", read->name, json->count,
                                read->option->high);
    for (const sp_jsonc *member = json->first; member; member = member->next) {
        const char *name = member_name(read, member);
        SP_TRY(check_given_once(read, member, name));
        void *item = map_item(read, member->key);
        SP_TRY(sp_option_read(read->source, kind->fields, name, member, item));
        SP_TRY(kind->finish(read->source, member, item));
    }
    return SP_DONE;
}

static sp_result read_value(const reading *read)
{
    switch (read->option->type) {
    case SP_OPTION_BOOLEAN:
        if (!is_boolean(read->json))
            return refuse_value(read, read->json);
        *(bool *)read->value = read->json->number != 0;
        return SP_DONE;
    case SP_OPTION_INTEGER:
    case SP_OPTION_NUMBER:
        return read_numbers(read);
    case SP_OPTION_CHOICE:
        return read_choice(read);
    case SP_OPTION_TEXT:
        if (read->json->type != SP_JSONC_STRING)
            return refuse_value(read, read->json);
        *(const char **)read->value = sp_arena_format(read->arena, "%s", read->json->text);
        return SP_DONE;
    case SP_OPTION_PATH:
        return read_path(read, read->json, read->value);
    case SP_OPTION_ROTATION:
        return read_rotation(read);
    case SP_OPTION_LAYERS:
        return read_layers(read);
    case SP_OPTION_SKY:
        return read_sky(read);
    case SP_OPTION_OBJECT:
        return read_object(read);
    case SP_OPTION_MAP:
        return read_map(read);
    case SP_OPTION_LIST:
        return read_list(read);
    }
    return SP_BUG;
}

sp_result sp_option_read(sp_option_source *source, const sp_option *option, const char *name,
                         const sp_jsonc *json, void *base)
{
    reading read = {source, &source->build->arena,        option, name,
                    json,   (char *)base + option->offset};
    SP_TRY(read_value(&read));
    if (option->given)
        *((bool *)base + option->given - 1) = true;
    return option->finish ? option->finish(source, json, read.value) : SP_DONE;
}

void sp_option_set_default(sp_arena *arena, const sp_option *option, void *base)
{
    if (option->type == SP_OPTION_OBJECT)
        for (const sp_option *field = option->fields; field->name; field++)
            sp_option_set_default(arena, field, (char *)base + option->offset);
    if (!option->initial)
        return;

    sp_build build = {.arena = *arena};
    sp_option_source source = {.build = &build, .file = "", .folder = ""};
    sp_jsonc_error error;
    const sp_jsonc *json =
        sp_jsonc_parse(&build.arena, option->initial, strlen(option->initial), &error);
    assert(json);
    sp_option_read(&source, option, option->name, json, base);
    assert(source.error_count == 0);
    if (option->given)
        *((bool *)base + option->given - 1) = false;
    *arena = build.arena;
}

/* NOLINTEND(misc-no-recursion) */

void sp_settings_defaults(sp_arena *arena, sp_settings *settings)
{
    *settings = (sp_settings){0};
    sp_option_set_default(arena, &sp_option_root, settings);
}
