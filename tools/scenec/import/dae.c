/* The COLLADA filter. Assimp reads neither UTF-16 nor Windows-1252, so the text becomes UTF-8. */
#include "tools/scenec/import/importer.h"
#include "tools/scenec/import/scan.h"

#include <string.h>

sp_result sp_filter_dae(sp_importer *importer, sp_bytes file, sp_bytes *filtered)
{
    sp_scan text = sp_scan_trim(sp_scan_file(&importer->build->arena, file));
    /* The declaration may name the old encoding, and XML without one is UTF-8. */
    const char *end = strstr(text.at, "?>");
    if (end && end < text.end && sp_scan_take(&text, "<?xml "))
        text.at = end + strlen("?>");
    if (sp_scan_is_empty(text))
        return sp_fail(importer->build, SP_BAD_INPUT, "cut-short",
                       "it ends before its first element; copy or export it again");
    *filtered = (sp_bytes){(uint8_t *)text.at, (size_t)(text.end - text.at)};
    return SP_DONE;
}
