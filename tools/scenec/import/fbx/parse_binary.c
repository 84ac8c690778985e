/* Parses binary FBX.
 *
 * The header is a signature, a byte that is 1 if the file is big-endian, and the version. A record
 * is
 *
 *     end offset, value count, size of the values   32 bits each; 64 from version 7500
 *     name                                          after a byte for its length
 *     values                                        each after a letter for its type
 *     children                                      up to the end offset
 *
 * A record of zeros ends a list of them. A lower-case type is an array, which may be deflated. */
#include "tools/scenec/import/fbx/record.h"

#include <string.h>
#include <zlib.h>

#define BYTE_ORDER_OFFSET 22
#define FIRST_WIDE_VERSION 7500
#define MAX_DEFLATE_RATIO 1032 /* the most that the method can reach */

typedef struct cursor {
    sp_bytes file;
    size_t at, end; /* reading stops at `end` */
    bool is_big_endian;
    bool overran;
} cursor;

/* NULL, with `overran` set, if there are not that many. */
static const uint8_t *take_bytes(cursor *in, uint64_t size)
{
    in->overran |= size > in->end - in->at;
    if (in->overran)
        return NULL;
    in->at += size;
    return in->file.data + in->at - size;
}

static uint64_t load(const cursor *in, const uint8_t *bytes, size_t size)
{
    uint64_t bits = sp_little_endian(bytes, size);
    return in->is_big_endian ? __builtin_bswap64(bits) >> (64 - 8 * size) : bits;
}

static uint64_t take_unsigned(cursor *in, size_t size)
{
    const uint8_t *bytes = take_bytes(in, size);
    return bytes ? load(in, bytes, size) : 0;
}

static sp_scan take_string(cursor *in, size_t length_size)
{
    uint64_t length = take_unsigned(in, length_size);
    const char *text = (const char *)take_bytes(in, length);
    return text ? (sp_scan){text, text + length} : sp_scan_of("");
}

/* ---- Values ---- */

/* Of a number whose type letter is in lower case; 0 if there is no such type. */
static size_t size_of(char type)
{
    switch (type) {
    case 'b':
    case 'c':
    case 'z':
        return 1;
    case 'y':
        return 2;
    case 'i':
    case 'f':
        return 4;
    case 'l':
    case 'd':
        return 8;
    default:
        return 0;
    }
}

static int64_t integer_of(char type, uint64_t bits)
{
    return type == 'y' ? (int16_t)bits : type == 'i' ? (int32_t)bits : (int64_t)bits;
}

static double number_of(char type, uint64_t bits)
{
    if (type == 'd') {
        double number;
        memcpy(&number, &bits, sizeof number);
        return number;
    }
    if (type == 'f') {
        float number;
        memcpy(&number, &(uint32_t){(uint32_t)bits}, sizeof number);
        return number;
    }
    return (double)integer_of(type, bits);
}

static bool inflate_into(sp_arena *arena, uint8_t *out, size_t size, const uint8_t *stored,
                         size_t stored_size)
{
    uLongf got = (uLongf)size;
    int status = uncompress(out, &got, stored, (uLong)stored_size);
    if (status == Z_MEM_ERROR)
        sp_arena_run_out(arena, size);
    return status == Z_OK && got == size;
}

static bool read_array(sp_fbx_parser *parser, cursor *in, char type)
{
    sp_arena *arena = &parser->build->arena;
    size_t width = size_of(type);
    uint64_t count = take_unsigned(in, 4);
    uint64_t encoding = take_unsigned(in, 4);
    uint64_t stored_size = take_unsigned(in, 4);
    const uint8_t *bytes = take_bytes(in, stored_size);
    if (!bytes || encoding > 1 || count * width > stored_size * (encoding ? MAX_DEFLATE_RATIO : 1))
        return false;
    if (count == 0)
        return true;

    /* Elements are inflated into the back of their doubles, and widened from the front. */
    double *numbers = SP_NEW(arena, double, count);
    if (encoding) {
        uint8_t *back = (uint8_t *)(numbers + count) - count * width;
        if (!inflate_into(arena, back, count * width, bytes, stored_size))
            return false;
        bytes = back;
    }
    for (size_t i = 0; i < count; i++)
        numbers[i] = number_of(type, load(in, bytes + i * width, width));
    parser->previous->numbers = (sp_fbx_array){numbers, count};
    return true;
}

static bool read_value(sp_fbx_parser *parser, cursor *in)
{
    char letter = (char)take_unsigned(in, 1);
    char type = sp_lower_case(letter);
    if (letter == 'S' || letter == 'R') {
        sp_fbx_add_string(parser, take_string(in, 4));
    } else if (size_of(type) == 0) {
        return false;
    } else if (letter == type) {
        return read_array(parser, in, type);
    } else {
        uint64_t bits = take_unsigned(in, size_of(type));
        sp_fbx_add_number(parser, number_of(type, bits), integer_of(type, bits));
    }
    return !in->overran;
}

/* ---- Records ---- */

static sp_result fail_cut_short(const sp_fbx_parser *parser, const cursor *in)
{
    return sp_fail(parser->build, SP_BAD_INPUT, "cut-short",
                   "it ends after %zu bytes, before its records do; copy or export it again",
                   in->file.size);
}

static sp_result fail_damaged(const sp_fbx_parser *parser, size_t offset)
{
    return sp_fail(parser->build, SP_BAD_INPUT, "bad-model",
                   "the record at byte %zu is damaged; copy or export the file again", offset);
}

/* Reads a record up to its children, and opens those. A record of zeros sets `is_last`. */
static sp_result read_record(sp_fbx_parser *parser, cursor *in, size_t width, bool *is_last)
{
    size_t start = in->at;
    bool is_top = !parser->parent->parent;
    in->end = parser->parent->end_offset;
    uint64_t end_offset = take_unsigned(in, width);
    uint64_t value_count = take_unsigned(in, width);
    uint64_t values_size = take_unsigned(in, width);
    sp_scan name = take_string(in, 1);
    if (in->overran || end_offset > in->end)
        return is_top ? fail_cut_short(parser, in) : fail_damaged(parser, start);
    *is_last = end_offset == 0;
    if (*is_last)
        return SP_DONE;
    if (end_offset < in->at || values_size > end_offset - in->at)
        return fail_damaged(parser, start);

    sp_fbx_begin_record(parser, name);
    parser->previous->end_offset = end_offset;
    in->end = in->at + values_size;
    for (uint64_t i = 0; i < value_count; i++)
        if (!read_value(parser, in))
            return fail_damaged(parser, start);
    in->at = in->end;
    sp_fbx_open_children(parser);
    return SP_DONE;
}

sp_result sp_fbx_parse_binary(sp_fbx_parser *parser, sp_bytes file, uint32_t *version)
{
    cursor in = {file, .end = file.size};
    take_bytes(&in, BYTE_ORDER_OFFSET);
    in.is_big_endian = take_unsigned(&in, 1) != 0;
    *version = (uint32_t)take_unsigned(&in, 4);
    size_t width = *version >= FIRST_WIDE_VERSION ? 8 : 4;
    const sp_fbx_record *root = parser->parent;
    parser->parent->end_offset = file.size;
    for (;;) {
        bool is_last = parser->parent != root && in.at == parser->parent->end_offset;
        if (!is_last)
            SP_TRY(read_record(parser, &in, width, &is_last));
        if (is_last && parser->parent == root)
            return SP_DONE;
        if (is_last) {
            in.at = parser->parent->end_offset;
            sp_fbx_close_children(parser);
        }
    }
}
