/* Decodes users' text and names into UTF-8. */
#include "tools/common/base/encoding.h"

#include "tools/common/base/os.h"

#include <string.h>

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
        return sp_os_decode_utf16(arena, file);
    size_t mark = strncmp(start, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return sp_os_decode_utf8(arena, (sp_bytes){file.data + mark, file.size - mark});
}

char *sp_utf8_name(sp_arena *arena, const char *name)
{
    sp_bytes bytes = {(uint8_t *)name, strlen(name)};
    return is_ascii(bytes) ? sp_arena_string(arena, name, bytes.size)
                           : (char *)sp_os_decode_utf8(arena, bytes).data;
}
