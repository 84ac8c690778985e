/* Builds and searches the tree of an FBX file's records. */
#include "tools/scenec/import/fbx/record.h"

#include "scenepack/base.h"

#include <string.h>

/* ---- Reading ---- */

bool sp_fbx_is(sp_scan text, const char *word)
{
    return sp_scan_take(&text, word) && sp_scan_is_empty(text);
}

static const sp_fbx_record *first_named(const sp_fbx_record *record, const char *name)
{
    while (record && !sp_fbx_is(record->name, name))
        record = record->next;
    return record;
}

const sp_fbx_record *sp_fbx_child(const sp_fbx_record *parent, const char *name)
{
    return parent ? first_named(parent->children, name) : NULL;
}

const sp_fbx_record *sp_fbx_next(const sp_fbx_record *record, const char *name)
{
    return record ? first_named(record->next, name) : NULL;
}

sp_scan sp_fbx_string(const sp_fbx_record *record, size_t index)
{
    return record && index < record->string_count ? record->strings[index] : sp_scan_of("");
}

double sp_fbx_first_number(const sp_fbx_record *record, double otherwise)
{
    return record && record->numbers.count > 0 ? record->numbers.items[0] : otherwise;
}

sp_fbx_array sp_fbx_child_numbers(const sp_fbx_record *parent, const char *name)
{
    const sp_fbx_record *child = sp_fbx_child(parent, name);
    return child ? child->numbers : (sp_fbx_array){0};
}

sp_scan sp_fbx_child_string(const sp_fbx_record *parent, const char *name)
{
    return sp_fbx_string(sp_fbx_child(parent, name), 0);
}

uint32_t sp_fbx_index(sp_fbx_array array, size_t at, size_t limit)
{
    bool in_range = at < array.count && array.items[at] >= 0 && array.items[at] < (double)limit &&
                    array.items[at] < SP_NONE;
    return in_range ? (uint32_t)array.items[at] : SP_NONE;
}

/* ---- Building ---- */

void sp_fbx_store_values(sp_fbx_parser *parser)
{
    sp_arena *arena = &parser->build->arena;
    sp_fbx_record *record = parser->previous;
    if (parser->numbers.count > 0)
        record->numbers = (sp_fbx_array){
            sp_arena_copy(arena, parser->numbers.items, parser->numbers.count, sizeof(double)),
            parser->numbers.count};
    if (parser->strings.count > 0) {
        record->strings =
            sp_arena_copy(arena, parser->strings.items, parser->strings.count, sizeof(sp_scan));
        record->string_count = parser->strings.count;
    }
    parser->numbers.count = 0;
    parser->strings.count = 0;
}

void sp_fbx_begin_record(sp_fbx_parser *parser, sp_scan name)
{
    sp_fbx_store_values(parser);
    sp_fbx_record *record = SP_NEW(&parser->build->arena, sp_fbx_record, 1);
    record->name = name;
    record->parent = parser->parent;
    if (parser->previous)
        parser->previous->next = record;
    else
        parser->parent->children = record;
    parser->previous = record;
}

void sp_fbx_add_number(sp_fbx_parser *parser, double number, int64_t id)
{
    if (parser->numbers.count < SP_LENGTH(parser->previous->ids))
        parser->previous->ids[parser->numbers.count] = id;
    *SP_PUSH(&parser->build->scratch, parser->numbers) = number;
}

void sp_fbx_add_string(sp_fbx_parser *parser, sp_scan string)
{
    *SP_PUSH(&parser->build->scratch, parser->strings) = string;
}

void sp_fbx_open_children(sp_fbx_parser *parser)
{
    sp_fbx_store_values(parser);
    parser->parent = parser->previous;
    parser->previous = NULL;
}

void sp_fbx_close_children(sp_fbx_parser *parser)
{
    sp_fbx_store_values(parser);
    parser->previous = parser->parent;
    parser->parent = parser->parent->parent;
}
