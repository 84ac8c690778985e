/* Decodes users' text and names into UTF-8, with iconv. */
#include "tools/common/base/encoding.h"

#include <iconv.h>
#include <string.h>

enum { MAX_UTF8_PER_BYTE = 3 }; /* as for the euro sign */

static iconv_t open_decoder(sp_arena *arena, const char *charset)
{
    iconv_t decoder = iconv_open("UTF-8", charset);
    if ((intptr_t)decoder == -1)
        sp_arena_run_out(arena, 0);
    return decoder;
}

/* Where the bytes are not valid in `charset`, one is read as Windows-1252, or else becomes "?". */
static sp_bytes decode(sp_arena *arena, const char *charset, sp_bytes bytes)
{
    size_t room = bytes.size * MAX_UTF8_PER_BYTE;
    char *start = sp_arena_alloc(arena, room + 1, 1);
    char *out = start;
    char *in = (char *)bytes.data;
    iconv_t decoder = open_decoder(arena, charset);
    iconv_t windows = open_decoder(arena, "WINDOWS-1252");
    for (size_t left = bytes.size; iconv(decoder, &in, &left, &out, &room) == (size_t)-1; left--) {
        if (iconv(windows, &in, &(size_t){1}, &out, &room) == (size_t)-1) {
            *out++ = '?';
            in++;
        }
    }
    iconv_close(windows);
    iconv_close(decoder);
    return (sp_bytes){(uint8_t *)start, (size_t)(out - start)};
}

/* Most text is, and a model of a gigabyte should not be copied for nothing. */
static bool is_ascii(sp_bytes bytes)
{
    uint8_t all = 0;
    for (size_t i = 0; i < bytes.size; i++)
        all |= bytes.data[i];
    return all < 0x80;
}

sp_bytes sp_utf8_file(sp_arena *arena, sp_bytes file)
{
    if (is_ascii(file))
        return file;
    const char *start = (const char *)file.data;
    if (strncmp(start, "\xFF\xFE", 2) == 0 || strncmp(start, "\xFE\xFF", 2) == 0)
        return decode(arena, "UTF-16", file);
    size_t mark = strncmp(start, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return decode(arena, "UTF-8", (sp_bytes){file.data + mark, file.size - mark});
}

char *sp_utf8_name(sp_arena *arena, const char *name)
{
    sp_bytes bytes = {(uint8_t *)name, strlen(name)};
    return is_ascii(bytes) ? sp_arena_string(arena, name, bytes.size)
                           : (char *)decode(arena, "UTF-8", bytes).data;
}
