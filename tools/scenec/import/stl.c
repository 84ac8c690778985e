/* The STL filter. Assimp accepts a text file that is cut short, and refuses one in capitals
 * or a binary one with bytes after its triangles. */
#include "tools/scenec/import/importer.h"
#include "tools/scenec/import/scan.h"

#define HEADER_SIZE 84
#define TRIANGLE_SIZE 50

/* Puts all but the names in lower case, in place. Returns whether the last solid is closed. */
static bool mend_text(sp_scan text)
{
    bool closed = false;
    while (!sp_scan_is_empty(text)) {
        sp_scan line = sp_scan_line(&text);
        sp_scan keyword = sp_scan_word(&line);
        const char *end = sp_scan_is(keyword, "solid") ? keyword.end : line.end;
        for (char *at = (char *)keyword.at; at < end; at++)
            *at = sp_lower_case(*at);
        if (SP_SCAN_IS_ANY(keyword, "solid", "facet", "endsolid", "end"))
            closed = SP_SCAN_IS_ANY(keyword, "endsolid", "end");
    }
    return closed;
}

sp_result sp_filter_stl(sp_importer *importer, sp_bytes file, sp_bytes *filtered)
{
    /* A binary header may begin with "solid" too, but text would give a count in the billions. */
    uint64_t count =
        file.size >= HEADER_SIZE ? sp_little_endian(file.data + HEADER_SIZE - 4, 4) : 0;
    uint64_t size = HEADER_SIZE + TRIANGLE_SIZE * count;
    if (size == file.size || (count > 0 && size < file.size)) {
        *filtered = (sp_bytes){file.data, count > 0 ? size : 0};
        return SP_DONE;
    }
    sp_scan text = sp_scan_file(&importer->build->arena, file);
    if (!mend_text(text))
        return sp_fail(importer->build, SP_BAD_INPUT, "cut-short",
                       "it ends after %zu bytes, before its triangles do; copy or export it again",
                       file.size);
    *filtered = (sp_bytes){(uint8_t *)text.at, (size_t)(text.end - text.at)};
    return SP_DONE;
}
