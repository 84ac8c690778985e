/* A loop over the text that climbs the tree by parent links, so no nesting can exhaust the stack.
 * cJSON decodes each string's escapes. */
#include "tools/common/base/jsonc.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct json_parser {
    sp_arena *arena;
    const char *text;
    size_t size;
    sp_jsonc_place at;
    sp_jsonc_error *error;
} json_parser;

static const char *rest(const json_parser *parser)
{
    return parser->text + parser->at.offset;
}

static bool next_is(const json_parser *parser, const char *word)
{
    return strncmp(rest(parser), word, strlen(word)) == 0;
}

/* A line ends in LF, CRLF or CR. */
static void advance(json_parser *parser, size_t size)
{
    for (; size > 0; size--, parser->at.offset++) {
        const char *here = rest(parser);
        if (here[0] == '\n' || (here[0] == '\r' && here[1] != '\n')) {
            parser->at.line++;
            parser->at.column = 1;
        } else if (((uint8_t)here[0] & 0xC0) != 0x80) {
            parser->at.column++;
        }
    }
}

static bool refuse(json_parser *parser, const char *text)
{
    *parser->error = (sp_jsonc_error){parser->at, text};
    return false;
}

static bool skip_space(json_parser *parser)
{
    for (;;) {
        advance(parser, strspn(rest(parser), " \t\r\n"));
        if (next_is(parser, "\xC2\xA0")) { /* a no-break space, as pasted from a web page */
            advance(parser, 2);
        } else if (next_is(parser, "//")) {
            advance(parser, strcspn(rest(parser), "\r\n"));
        } else if (next_is(parser, "/*")) {
            const char *end = strstr(rest(parser) + 2, "*/");
            if (!end)
                return refuse(parser, "this comment is never closed; add */");
            advance(parser, (size_t)(end + 2 - rest(parser)));
        } else {
            return true;
        }
    }
}

/* Says what was wanted here, with a remedy for the usual slips. */
static bool expected(json_parser *parser, const char *wanted)
{
    const char *here = rest(parser);
    const char *remedy = "";
    if (parser->at.offset == parser->size)
        return refuse(
            parser, sp_arena_format(parser->arena, "expected %s, but the text ends here", wanted));
    if (*here == '\0')
        return refuse(parser, "this is a zero byte, so the file is not text");
    if (next_is(parser, "“") || next_is(parser, "”") || next_is(parser, "„") || *here == '\'')
        remedy = "; use straight double quotes (\")";
    else if (*here == '#')
        remedy = "; a comment starts with //";
    else if (next_is(parser, "True") || next_is(parser, "False") || next_is(parser, "TRUE") ||
             next_is(parser, "FALSE"))
        remedy = "; write true and false in lower case";
    else if (next_is(parser, "−"))
        remedy = "; use a plain hyphen (-) as the minus sign";
    else if ((*here | ' ') >= 'a' && (*here | ' ') <= 'z')
        remedy = "; text goes in double quotes";
    size_t length = strcspn(here + 1, " \t\r\n,:[]{}") + 1;
    return refuse(parser, sp_arena_format(parser->arena, "expected %s, but found '%.*s'%s", wanted,
                                          length > 40 ? 40 : (int)length, here, remedy));
}

static bool parse_string(json_parser *parser, const char **string)
{
    const char *start = rest(parser);
    const char *end = start + 1;
    for (; *end != '"'; end++) {
        if (*end == '\0' || *end == '\n' || *end == '\r')
            return refuse(parser, "this string is not closed on its line; add a \"");
        if (strncmp(end, "\\u0000", 6) == 0)
            return refuse(parser, "a string cannot hold \\u0000");
        if (*end == '\\' && end[1] == 'u' && strspn(end + 2, "0123456789abcdefABCDEF") < 4)
            break;
        end += *end == '\\' && end[1] != '\0';
    }
    size_t size = (size_t)(end + 1 - start);
    cJSON *decoded = *end == '"' ? cJSON_ParseWithLength(start, size) : NULL;
    if (!decoded)
        return refuse(parser, "this string has a backslash that starts no escape; in a path, "
                              "write / or \\\\");
    *string = sp_arena_format(parser->arena, "%s", decoded->valuestring);
    cJSON_Delete(decoded);
    advance(parser, size);
    return true;
}

static bool parse_number(json_parser *parser, double *number)
{
    size_t size = strspn(rest(parser), "0123456789+-.eE");
    char *end;
    *number = strtod(rest(parser), &end);
    if (size == 0 || end != rest(parser) + size)
        return expected(parser, "a value");
    if (!isfinite(*number))
        return refuse(parser, "this number is too large");
    advance(parser, size);
    return true;
}

/* Reads a whole scalar, or the bracket that opens a container. */
static bool parse_value(json_parser *parser, sp_jsonc *value)
{
    static const struct {
        const char *word;
        sp_jsonc_type type;
        double number;
    } words[] = {{"{", SP_JSONC_OBJECT, 0},
                 {"[", SP_JSONC_ARRAY, 0},
                 {"true", SP_JSONC_BOOLEAN, 1},
                 {"false", SP_JSONC_BOOLEAN, 0},
                 {"null", SP_JSONC_NULL, 0}};
    value->place = parser->at;
    for (size_t i = 0; i < SP_LENGTH(words); i++) {
        if (next_is(parser, words[i].word)) {
            value->type = words[i].type;
            value->number = words[i].number;
            advance(parser, strlen(words[i].word));
            return true;
        }
    }
    value->type = next_is(parser, "\"") ? SP_JSONC_STRING : SP_JSONC_NUMBER;
    return value->type == SP_JSONC_STRING ? parse_string(parser, &value->text)
                                          : parse_number(parser, &value->number);
}

static bool parse_key(json_parser *parser, sp_jsonc *member)
{
    member->key_place = parser->at;
    const sp_jsonc *before = member->parent->last;
    if (before && before->type == SP_JSONC_NUMBER && before->end + 1 == parser->at.offset &&
        strspn(rest(parser), "0123456789") > 0)
        return refuse(parser, "a number has a decimal comma; write it with a point");
    if (!next_is(parser, "\""))
        return expected(parser, "a key in double quotes");
    if (!parse_string(parser, &member->key) || !skip_space(parser))
        return false;
    if (!next_is(parser, ":"))
        return expected(parser, "a colon after the key");
    advance(parser, 1);
    return skip_space(parser);
}

static sp_jsonc *parse_child(json_parser *parser, sp_jsonc *parent)
{
    sp_jsonc *child = SP_NEW(parser->arena, sp_jsonc, 1);
    child->parent = parent;
    if ((parent->type == SP_JSONC_OBJECT && !parse_key(parser, child)) ||
        !parse_value(parser, child))
        return NULL;
    child->end = parser->at.offset;
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->count++;
    return child;
}

static bool is_container(const sp_jsonc *value)
{
    return value->type == SP_JSONC_ARRAY || value->type == SP_JSONC_OBJECT;
}

/* Reads up to the bracket that closes `open`. */
static bool parse_children(json_parser *parser, sp_jsonc *open)
{
    bool after_value = false;
    while (open) {
        if (!skip_space(parser))
            return false;
        const char *closer = open->type == SP_JSONC_ARRAY ? "]" : "}";
        if (next_is(parser, closer)) {
            advance(parser, 1);
            open->end = parser->at.offset;
            open = open->parent;
            after_value = true;
        } else if (after_value && next_is(parser, ",")) {
            advance(parser, 1);
            after_value = false;
        } else if (after_value) {
            return expected(parser, sp_arena_format(parser->arena,
                                                    "a comma, or %s to close what line %zu opened",
                                                    closer, open->place.line));
        } else {
            sp_jsonc *child = parse_child(parser, open);
            if (!child)
                return false;
            after_value = !is_container(child);
            open = after_value ? open : child;
        }
    }
    return true;
}

sp_jsonc *sp_jsonc_parse(sp_arena *arena, const char *text, size_t size, sp_jsonc_error *error)
{
    json_parser parser = {arena, text, size, {0, 1, 1}, error};
    sp_jsonc *root = SP_NEW(arena, sp_jsonc, 1);
    if (!skip_space(&parser) || !parse_value(&parser, root) ||
        (is_container(root) && !parse_children(&parser, root)))
        return NULL;
    root->end = parser.at.offset;
    if (!skip_space(&parser) || (parser.at.offset < size && !expected(&parser, "nothing more")))
        return NULL;
    return root;
}

const sp_jsonc *sp_jsonc_member(const sp_jsonc *object, const char *key)
{
    for (const sp_jsonc *member = object->first; member; member = member->next)
        if (member->key && strcmp(member->key, key) == 0)
            return member;
    return NULL;
}
