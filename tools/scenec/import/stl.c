/* The STL filter. Assimp accepts a text file that is cut short, and refuses one in capitals
 * or a binary one with bytes after its triangles. It also misreads the facets' colours. */
#include "tools/common/model/image.h"
#include "tools/scenec/import/importer.h"
#include "tools/scenec/import/scan.h"

#include <string.h>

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

/* The three bytes of the whole part's colour, which mark a file as Materialise's; or NULL. */
static const uint8_t *find_part_color(const uint8_t *header)
{
    static const char key[] = "COLOR=";
    const size_t length = sizeof key - 1;
    for (size_t at = 0; at + length + 3 <= HEADER_SIZE - 4; at++)
        if (memcmp(header + at, key, length) == 0)
            return header + at + length;
    return NULL;
}

/* A facet's last two bytes hold five bits of each channel. VisCAM has blue lowest, and sets the top
 * bit if the facet has a colour. Materialise has red lowest, and clears it. Black is what programs
 * write when they mean nothing. */
static bool read_facet_color(const uint8_t *facet, bool is_materialise, float color[3])
{
    uint32_t bits = (uint32_t)sp_little_endian(facet + TRIANGLE_SIZE - 2, 2);
    if ((bits >> 15 == 1) == is_materialise || (bits & 0x7FFF) == 0)
        return false;
    for (uint32_t i = 0; i < 3; i++)
        color[is_materialise ? i : 2 - i] = sp_srgb_to_linear((float)(bits >> 5 * i & 31) / 31);
    return true;
}

/* NULL unless some facet has a colour of its own. */
static const float *read_facet_colors(sp_arena *arena, const uint8_t *file, size_t count)
{
    const uint8_t *part = find_part_color(file);
    float *colors = SP_NEW(arena, float, 3 * count);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < 3; k++)
            colors[3 * i + k] = part ? sp_srgb_to_linear((float)part[k] / 255) : SP_IMPORT_GREY;
        any |= read_facet_color(file + HEADER_SIZE + TRIANGLE_SIZE * i, part, colors + 3 * i);
    }
    return any ? colors : NULL;
}

sp_result sp_filter_stl(sp_importer *importer, sp_bytes file, sp_bytes *filtered)
{
    /* A binary header may begin with "solid" too, but text would give a count in the billions. */
    uint64_t count =
        file.size >= HEADER_SIZE ? sp_little_endian(file.data + HEADER_SIZE - 4, 4) : 0;
    uint64_t size = HEADER_SIZE + TRIANGLE_SIZE * count;
    if (size == file.size || (count > 0 && size < file.size)) {
        importer->facet_colors = read_facet_colors(&importer->build->arena, file.data, count);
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
