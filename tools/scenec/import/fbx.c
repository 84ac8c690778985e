/* The filter for binary FBX: it finds a file that is cut short, and mends the colour of lights.
 *
 * Exporters leave out a light's colour when it is white. Assimp then takes it from the file's one
 * template for node attributes, which is often a camera's or an empty's, and there "Color" is the
 * 80% grey of a viewport. Nothing else reads that value, so it is made white. */
#include "tools/scenec/import/importer.h"
#include "tools/scenec/import/scan.h"

#include <string.h>

#define HEADER_SIZE 27
#define FIRST_WIDE_VERSION 7500 /* from which offsets have 64 bits */

static void whiten_viewport_grey(sp_bytes record)
{
    /* The strings "Color", "ColorRGB", "Color" and "", each after an S and its length. Three
     * doubles follow, each after a D. A light's own colour has the type "Color" instead. */
    static const char key[] = "S\5\0\0\0ColorS\10\0\0\0ColorRGBS\5\0\0\0ColorS\0\0\0\0";
    const size_t key_size = sizeof key - 1;
    const size_t value_size = 1 + sizeof(double);
    for (size_t at = 0; at + key_size + 3 * value_size <= record.size; at++)
        if (memcmp(record.data + at, key, key_size) == 0)
            for (size_t i = 0; i < 3; i++)
                memcpy(record.data + at + key_size + i * value_size + 1, &(double){1},
                       sizeof(double));
}

sp_result sp_filter_fbx(sp_importer *importer, sp_bytes file, sp_bytes *filtered)
{
    *filtered = file;
    if (file.size < HEADER_SIZE || memcmp(file.data, "Kaydara", 7) != 0)
        return SP_DONE;
    /* A record starts with the offset of its end, two more numbers, and its name after a length.
     * One that is all zeros ends the file's list of them. */
    size_t width = sp_little_endian(file.data + HEADER_SIZE - 4, 4) >= FIRST_WIDE_VERSION ? 8 : 4;
    for (size_t at = HEADER_SIZE; at + 3 * width < file.size;) {
        uint64_t end = sp_little_endian(file.data + at, width);
        size_t name_at = at + 3 * width;
        if (end == 0)
            return SP_DONE;
        if (end <= name_at || end > file.size)
            break;
        sp_scan name = {(const char *)file.data + name_at, (const char *)file.data + end};
        if (sp_scan_take(&name, "\13Definitions"))
            whiten_viewport_grey((sp_bytes){file.data + at, end - at});
        at = end;
    }
    return sp_fail(importer->build, SP_BAD_INPUT, "cut-short",
                   "it ends after %zu bytes, before its records do; copy or export it again",
                   file.size);
}
