/* Recognises UTF-8, UTF-16 and Windows-1252 by their bytes. */
#include "tools/common/unicode.h"

#include "tools/common/text.h"

#include <string.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD };

size_t sp_utf8_length(const char *text)
{
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4)
        return 0;
    size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7Fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3Fu);
    }
    bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
    return overlong || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) ? 0 : length;
}

static void add_character(sp_arena *arena, sp_text *text, uint32_t code)
{
    static const uint8_t first_bits[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    uint8_t bytes[4];
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        bytes[i] = (uint8_t)(0x80 | (code & 0x3F));
    bytes[0] = (uint8_t)(first_bits[length] | code);
    sp_text_add(arena, text, (const char *)bytes, length);
}

static uint32_t utf16_unit(sp_bytes file, size_t at, bool big_endian)
{
    if (at + 2 > file.size)
        return 0;
    return (uint32_t)file.data[at + !big_endian] << 8 | file.data[at + big_endian];
}

static void add_utf16(sp_arena *arena, sp_text *text, sp_bytes file, bool big_endian)
{
    size_t start = utf16_unit(file, 0, big_endian) == 0xFEFF ? 2 : 0;
    for (size_t at = start; at + 2 <= file.size; at += 2) {
        uint32_t code = utf16_unit(file, at, big_endian);
        uint32_t next = utf16_unit(file, at + 2, big_endian);
        if ((code & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
            code = 0x10000 + ((code & 0x3FF) << 10) + (next & 0x3FF);
            at += 2;
        } else if ((code & 0xF800) == 0xD800) {
            code = REPLACEMENT_CHARACTER;
        }
        add_character(arena, text, code);
    }
}

static uint32_t from_windows_1252(uint8_t byte)
{
    static const uint16_t from_0x80[32] = {
        0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};
    return byte >= 0x80 && byte < 0xA0 ? from_0x80[byte - 0x80] : byte;
}

sp_bytes sp_unicode_decode(sp_arena *arena, sp_bytes file)
{
    sp_text text = {0};
    sp_text_add(arena, &text, "", 0);

    /* Without a mark, UTF-16 shows by the zero half of its first character, which is ASCII. */
    uint32_t first = utf16_unit(file, 0, true);
    bool big_endian = first == 0xFEFF || (first > 0 && first < 0x80);
    if (big_endian || first == 0xFFFE || (first > 0 && (first & 0x80FF) == 0)) {
        add_utf16(arena, &text, file, big_endian);
        return (sp_bytes){(uint8_t *)text.items, text.count};
    }

    if (file.size >= 3 && memcmp(file.data, "\xEF\xBB\xBF", 3) == 0)
        file = (sp_bytes){file.data + 3, file.size - 3};
    const char *characters = (const char *)file.data;
    size_t copied = 0;
    for (size_t at = 0; at < file.size;) {
        size_t length = sp_utf8_length(characters + at);
        at += length;
        if (length == 0) {
            sp_text_add(arena, &text, characters + copied, at - copied);
            add_character(arena, &text, from_windows_1252(file.data[at]));
            copied = ++at;
        }
    }
    if (copied == 0)
        return file;
    sp_text_add(arena, &text, characters + copied, file.size - copied);
    return (sp_bytes){(uint8_t *)text.items, text.count};
}
