/* Turns the encodings that people save text in into UTF-8. */
#include "tools/common/base/encoding.h"

#include <string.h>

sp_bytes sp_text_bytes(const sp_text *text)
{
    return (sp_bytes){(uint8_t *)sp_text_string(text), text->count};
}

static void add_code_point(sp_arena *arena, sp_text *text, uint32_t code)
{
    static const uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    size_t tail = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    uint8_t bytes[4];
    for (size_t i = tail; i > 0; i--, code >>= 6)
        bytes[i] = 0x80 | (code & 0x3F);
    bytes[0] = (uint8_t)(leads[tail] | code);
    sp_text_add(arena, text, (const char *)bytes, tail + 1);
}

/* The length of the UTF-8 sequence at `bytes`, or 0 if it is not one. */
static size_t sequence_length(const uint8_t *bytes)
{
    uint8_t lead = bytes[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xC2 || lead > 0xF4)
        return 0;
    uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (bytes[1] < low || bytes[1] > high)
        return 0;
    size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    for (size_t i = 2; i < length; i++)
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

static sp_bytes decode_utf16(sp_arena *arena, sp_bytes file, bool big_endian)
{
    sp_text text = {0};
    uint32_t first_half = 0;
    for (size_t i = 0; i + 1 < file.size; i += 2) {
        uint32_t unit = (uint32_t)file.data[i + !big_endian] << 8 | file.data[i + big_endian];
        if (unit < 0xD800 || unit > 0xDFFF)
            add_code_point(arena, &text, unit);
        else if (unit >= 0xDC00 && first_half)
            add_code_point(arena, &text, 0x10000 + ((first_half & 0x3FF) << 10 | (unit & 0x3FF)));
        first_half = unit >= 0xD800 && unit < 0xDC00 ? unit : 0;
    }
    return sp_text_bytes(&text);
}

/* Keeps what is UTF-8, and reads every other byte as Windows-1252. */
static sp_bytes decode_bytes(sp_arena *arena, sp_bytes file)
{
    static const uint16_t from_0x80[32] = {
        0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};
    sp_text text = {0};
    size_t copied = 0;
    for (size_t at = 0; at < file.size;) {
        size_t length = sequence_length(file.data + at);
        if (length == 0) {
            uint8_t byte = file.data[at];
            sp_text_add(arena, &text, (const char *)file.data + copied, at - copied);
            add_code_point(arena, &text, byte < 0xA0 ? from_0x80[byte - 0x80] : byte);
            copied = ++at;
        }
        at += length;
    }
    if (copied == 0)
        return file;
    sp_text_add(arena, &text, (const char *)file.data + copied, file.size - copied);
    return sp_text_bytes(&text);
}

sp_bytes sp_utf8_file(sp_arena *arena, sp_bytes file)
{
    if (file.size < 2)
        return decode_bytes(arena, file);
    /* Without a mark, UTF-16 shows in the zero half of its first character. */
    uint8_t first = file.data[0];
    uint8_t second = file.data[1];
    if ((first == 0xFF && second == 0xFE) || (first != 0 && second == 0))
        file = decode_utf16(arena, file, false);
    else if ((first == 0xFE && second == 0xFF) || (first == 0 && second != 0))
        file = decode_utf16(arena, file, true);
    else
        file = decode_bytes(arena, file);
    bool marked = file.size >= 3 && memcmp(file.data, "\xEF\xBB\xBF", 3) == 0;
    return marked ? (sp_bytes){file.data + 3, file.size - 3} : file;
}

char *sp_utf8_name(sp_arena *arena, const char *name)
{
    sp_bytes text = decode_bytes(arena, (sp_bytes){(uint8_t *)name, strlen(name)});
    return sp_arena_string(arena, (const char *)text.data, text.size);
}
