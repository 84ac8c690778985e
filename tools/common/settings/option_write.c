/* Writes settings as JSON, and says in words what each accepts.
 *
 * Recursion follows the option table, so it is four levels deep at most. */
#include "tools/common/settings/option.h"

#include "tools/common/base/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(misc-no-recursion): see the top of the file. */

static const char *write_number(sp_arena *arena, double number)
{
    const char *brief = sp_arena_format(arena, "%.15g", number);
    return strtod(brief, NULL) == number ? brief : sp_arena_format(arena, "%.17g", number);
}

static const char *write_numbers(sp_arena *arena, const sp_option *option, const double *numbers)
{
    if (option->flags & SP_OPTION_AUTO && numbers[0] == SP_AUTO)
        return "\"auto\"";
    if (option->count == 0)
        return write_number(arena, numbers[0]);
    sp_text text = {0};
    for (size_t i = 0; i < option->count; i++)
        sp_text_format(arena, &text, "%s%s", i ? "," : "", write_number(arena, numbers[i]));
    return sp_arena_format(arena, "[%s]", sp_text_string(&text));
}

static const char *write_object(sp_arena *arena, const sp_option *option, const void *value)
{
    sp_text text = {0};
    for (const sp_option *field = option->fields; field->name; field++)
        if (!(field->flags & SP_OPTION_UNSTORED))
            sp_text_format(arena, &text, "%s\"%s\":%s", text.count ? "," : "", field->name,
                           sp_option_write(arena, field, value));
    return sp_arena_format(arena, "{%s}", sp_text_string(&text));
}

static const char *write_list(sp_arena *arena, const sp_option *kind, const sp_any_list *list)
{
    sp_text text = {0};
    for (size_t i = 0; i < list->count; i++)
        sp_text_format(arena, &text, "%s%s", i ? "," : "",
                       sp_option_write(arena, kind, list->items + i * kind->size));
    return sp_arena_format(arena, "[%s]", sp_text_string(&text));
}

const char *sp_option_write(sp_arena *arena, const sp_option *option, const void *base)
{
    const void *value = (const char *)base + option->offset;
    switch (option->type) {
    case SP_OPTION_BOOLEAN:
        return *(const bool *)value ? "true" : "false";
    case SP_OPTION_INTEGER:
        return write_number(arena, *(const uint32_t *)value);
    case SP_OPTION_NUMBER:
        return write_numbers(arena, option, value);
    case SP_OPTION_CHOICE:
        return sp_arena_format(
            arena, "\"%s\"",
            sp_text_split(arena, option->choices, '|').items[*(const uint32_t *)value]);
    case SP_OPTION_OBJECT:
        return write_object(arena, option, value);
    case SP_OPTION_LIST:
        return write_list(arena, option->fields, value);
    default:
        assert(false && "options of the other types are SP_OPTION_UNSTORED");
        return "null";
    }
}

static const char *range_in_words(sp_arena *arena, const sp_option *option, bool brief)
{
    bool above = option->flags & SP_OPTION_ABOVE, below = option->flags & SP_OPTION_BELOW;
    if (brief && option->high >= SP_OPTION_HUGE)
        return option->low <= -SP_OPTION_HUGE
                   ? ""
                   : sp_arena_format(arena, above ? " above %.9g" : " from %.9g", option->low);
    if (above)
        return sp_arena_format(arena, " above %.9g and %s %.9g", option->low,
                               below ? "below" : "up to", option->high);
    return sp_arena_format(arena, " from %.9g to %.10g", option->low, option->high);
}

static const char *numbers_in_words(sp_arena *arena, const sp_option *option, bool brief)
{
    const char *noun = option->type == SP_OPTION_INTEGER ? "whole number" : "number";
    const char *range = range_in_words(arena, option, brief);
    if (option->count)
        return sp_arena_format(arena, "%sa list of %u %ss%s",
                               option->flags & SP_OPTION_SHORT ? "a number or " : "", option->count,
                               noun, range);
    return sp_arena_format(arena, "%sa %s%s", option->flags & SP_OPTION_AUTO ? "\"auto\" or " : "",
                           noun, range);
}

const char *sp_option_expects(sp_arena *arena, const sp_option *option, bool brief)
{
    switch (option->type) {
    case SP_OPTION_BOOLEAN:
        return "true or false";
    case SP_OPTION_INTEGER:
    case SP_OPTION_NUMBER:
        return numbers_in_words(arena, option, brief);
    case SP_OPTION_CHOICE: {
        sp_names choices = sp_text_split(arena, option->choices, '|');
        for (size_t i = 0; i < choices.count; i++)
            choices.items[i] = sp_arena_format(arena, "\"%s\"", choices.items[i]);
        return sp_arena_format(arena, "%s%s", option->flags & SP_OPTION_SHORT ? "a boolean, " : "",
                               sp_text_alternatives(arena, choices.items, choices.count));
    }
    case SP_OPTION_TEXT:
        return "a string";
    case SP_OPTION_PATH:
        return "a path";
    case SP_OPTION_ROTATION:
        return "a list of 3 or 4 numbers";
    case SP_OPTION_LAYERS:
        return "a whole number from 0 to 31, or a list of them";
    case SP_OPTION_SKY:
        return "a list of 3 numbers from 0, a path, or a list of 6 paths";
    case SP_OPTION_OBJECT:
        return option->flags & SP_OPTION_SHORT ? "a path or an object" : "an object";
    case SP_OPTION_MAP:
        return sp_arena_format(arena, "an object, each value %s",
                               sp_option_expects(arena, option->fields->fields, brief));
    case SP_OPTION_LIST:
        break;
    }
    return sp_arena_format(arena, "a list, each item %s",
                           sp_option_expects(arena, option->fields, brief));
}

/* NOLINTEND(misc-no-recursion) */
