/* The COLLADA filter. Assimp reads neither UTF-16 nor Windows-1252, so the text becomes UTF-8, and
 * it refuses a colour that begins with a space. It also skips references to other files without a
 * word, so they are warned of here. */
#include "tools/scenec/import/importer.h"
#include "tools/scenec/import/scan.h"

#include <string.h>

static void warn_of_other_files(sp_build *build, sp_scan text)
{
    for (const char *at = strstr(text.at, "<instance_"); at; at = strstr(at + 1, "<instance_")) {
        const char *end = at + 1 + strcspn(at + 1, "<>");
        sp_scan tag = {at, end};
        while (tag.at < tag.end && !sp_scan_take(&tag, "url=\""))
            tag.at++;
        int length = (int)strcspn(tag.at, "#\"<>");
        if (length > 0)
            sp_warn(build, "dropped-reference",
                    "what it takes from '%.*s' is left out; add that file to the scene file's "
                    "inputs, or export the two as one",
                    length, tag.at);
    }
}

/* Drops the white space after each tag. */
static sp_bytes close_up(sp_arena *arena, sp_scan text)
{
    sp_bytes out = {SP_NEW(arena, uint8_t, (size_t)(text.end - text.at) + 1), 0};
    bool in_tag = false;
    char quote = 0; /* that opened the attribute's value */
    while (text.at < text.end) {
        char letter = *text.at++;
        out.data[out.size++] = (uint8_t)letter;
        if (letter == '<') {
            in_tag = true;
            quote = 0;
        } else if (in_tag && (quote ? letter == quote : letter == '"' || letter == '\'')) {
            quote = (char)(quote ? 0 : letter);
        } else if (in_tag && !quote && letter == '>') {
            in_tag = false;
            text = sp_scan_trim(text);
        }
    }
    return out;
}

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
    warn_of_other_files(importer->build, text);
    *filtered = close_up(&importer->build->arena, text);
    return SP_DONE;
}
