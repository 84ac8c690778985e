/* Parses text FBX, which Autodesk calls ASCII.
 *
 *     ; a comment
 *     Name: 1, "a string", Y {
 *         Array: *3 { a: 1,2,3 }
 *     }
 *
 * Line ends mean nothing: a record's values run to the next name or brace. */
#include "tools/scenec/import/fbx/record.h"

#include "scenepack/base.h"

#include <stdlib.h>
#include <string.h>

typedef struct text_reader {
    sp_fbx_parser *parser;
    sp_scan all, rest;
    bool takes_values;  /* the last thing read was a name or a value */
    double array_count; /* that the open array declares; negative outside one */
} text_reader;

static sp_result fail_at(const text_reader *in, const char *at, const char *fault)
{
    size_t line = 1;
    for (sp_scan text = in->all; sp_scan_line(&text).end < at;)
        line++;
    return sp_fail(in->parser->build, SP_BAD_INPUT, "bad-model",
                   "line %zu: %s; export the model again", line, fault);
}

static sp_result fail_cut_short(const text_reader *in)
{
    return sp_fail(in->parser->build, SP_BAD_INPUT, "cut-short",
                   "it ends within a string or a pair of braces; copy or export it again");
}

/* ---- Tokens ---- */

static void skip_separators(sp_scan *text)
{
    while (!sp_scan_is_empty(*text)) {
        if (*text->at == ';')
            sp_scan_line(text);
        else if ((uint8_t)*text->at <= ' ' || *text->at == ',')
            text->at++;
        else
            return;
    }
}

static bool ends_word(char letter)
{
    return (uint8_t)letter <= ' ' || letter == ',' || letter == ':' || letter == ';' ||
           letter == '{' || letter == '}' || letter == '"';
}

static sp_scan take_word(sp_scan *text)
{
    const char *start = text->at;
    while (text->at < text->end && !ends_word(*text->at))
        text->at++;
    return (sp_scan){start, text->at};
}

static bool take_colon(sp_scan *text)
{
    while (text->at < text->end && (*text->at == ' ' || *text->at == '\t'))
        text->at++;
    return sp_scan_take(text, ":");
}

/* Only three characters have an escape, and the ampersand is not one of them. */
static sp_scan unescape(sp_arena *arena, sp_scan string)
{
    size_t length = (size_t)(string.end - string.at);
    if (!memchr(string.at, '&', length))
        return string;
    char *plain = SP_NEW(arena, char, length + 1);
    char *out = plain;
    while (!sp_scan_is_empty(string))
        *out++ = (char)(sp_scan_take(&string, "&quot;") ? '"'
                        : sp_scan_take(&string, "&cr;") ? '\r'
                        : sp_scan_take(&string, "&lf;") ? '\n'
                                                        : *string.at++);
    return (sp_scan){plain, out};
}

/* ---- Records ---- */

static sp_result read_word_value(text_reader *in, sp_scan word)
{
    sp_fbx_parser *parser = in->parser;
    double number;
    if (sp_scan_number(word, &number)) {
        bool may_be_id = parser->numbers.count < SP_LENGTH(parser->previous->ids);
        sp_fbx_add_number(parser, number, may_be_id ? (int64_t)strtoull(word.at, NULL, 10) : 0);
    } else if (in->array_count >= 0) {
        return fail_at(in, word.at, "an array holds something that is not a number");
    } else if (sp_scan_take(&word, "*")) {
        skip_separators(&in->rest);
        if (sp_scan_is_empty(in->rest))
            return fail_cut_short(in);
        if (!sp_scan_number(word, &in->array_count) || !(in->array_count >= 0) ||
            !sp_scan_take(&in->rest, "{"))
            return fail_at(in, word.at, "an array does not start with its length and a brace");
    } else {
        sp_fbx_add_string(parser, word);
    }
    return SP_DONE;
}

static sp_result read_name_or_value(text_reader *in)
{
    const char *start = in->rest.at;
    bool is_quoted = sp_scan_take(&in->rest, "\"");
    sp_scan token = in->rest;
    if (is_quoted) {
        token.end = memchr(token.at, '"', (size_t)(token.end - token.at));
        if (!token.end)
            return fail_cut_short(in);
        in->rest.at = token.end + 1;
    } else {
        token = take_word(&in->rest);
    }

    if (take_colon(&in->rest)) {
        if (in->array_count < 0) /* or else it is the "a:" before the elements */
            sp_fbx_begin_record(in->parser, token);
        in->takes_values = true;
        return SP_DONE;
    }
    bool is_inside = in->array_count >= 0 || in->parser->parent->parent;
    if (sp_scan_is_empty(in->rest) && is_inside)
        return fail_cut_short(in);
    if (!in->takes_values)
        return fail_at(in, start, "a value comes before any name, so this is not valid FBX");
    if (!is_quoted)
        return read_word_value(in, token);
    sp_fbx_add_string(in->parser, unescape(&in->parser->build->arena, token));
    return SP_DONE;
}

static sp_result read_brace(text_reader *in)
{
    sp_fbx_parser *parser = in->parser;
    const char *at = in->rest.at++;
    if (*at == '{') {
        if (!in->takes_values || in->array_count >= 0)
            return fail_at(in, at, "a brace opens after no name");
        sp_fbx_open_children(parser);
    } else if (in->array_count >= 0) {
        if (in->array_count != (double)parser->numbers.count)
            return fail_at(in, at,
                           sp_arena_format(&parser->build->arena,
                                           "an array that declares %.0f numbers ends after %zu",
                                           in->array_count, parser->numbers.count));
        in->array_count = -1;
    } else if (parser->parent->parent) {
        sp_fbx_close_children(parser);
    } else {
        return fail_at(in, at, "a brace closes that was never opened");
    }
    in->takes_values = false;
    return SP_DONE;
}

/* From the header's record, or else the opening comment, "; FBX 7.4.0 project file". */
static uint32_t find_version(const sp_fbx_record *root, sp_scan text)
{
    const sp_fbx_record *header = sp_fbx_child(root, "FBXHeaderExtension");
    uint32_t version = sp_fbx_index(sp_fbx_child_numbers(header, "FBXVersion"), 0, SP_NONE);
    if (version != SP_NONE)
        return version;
    bool is_stated = sp_scan_take(&text, "; FBX ") && *text.at >= '1' && *text.at <= '9';
    return is_stated ? 1000 * (uint32_t)(*text.at - '0') : 0;
}

sp_result sp_fbx_parse_text(sp_fbx_parser *parser, sp_bytes file, uint32_t *version)
{
    sp_scan text = sp_scan_file(&parser->build->arena, file);
    text_reader in = {parser, text, text, .array_count = -1};
    for (skip_separators(&in.rest); !sp_scan_is_empty(in.rest); skip_separators(&in.rest))
        SP_TRY(*in.rest.at == '{' || *in.rest.at == '}' ? read_brace(&in)
                                                        : read_name_or_value(&in));
    if (parser->parent->parent || in.array_count >= 0)
        return fail_cut_short(&in);
    sp_fbx_store_values(parser);
    *version = find_version(parser->parent, text);
    return SP_DONE;
}
