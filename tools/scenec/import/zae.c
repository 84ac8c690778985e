/* The filter for zipped COLLADA. Assimp finds the images in the archive, so it gets one again, in
 * which each document has been filtered. */
#include "tools/common/base/text.h"
#include "tools/scenec/import/zip.h"

sp_result sp_filter_zae(sp_importer *importer, sp_bytes file, sp_bytes *filtered)
{
    sp_build *build = importer->build;
    if (!sp_is_zip(file))
        return sp_filter_dae(importer, file, filtered);
    sp_zip zip;
    SP_TRY(sp_zip_open(build, file, &zip));
    for (sp_zip_entry *entry = zip.entries.items; entry < zip.entries.items + zip.entries.count;
         entry++) {
        sp_bytes contents;
        SP_TRY(sp_zip_unpack(build, &zip, entry, &contents));
        const char *name = sp_scan_copy(&build->arena, entry->name);
        if (sp_text_ends_with(name, ".dae") && !sp_text_starts_with(name, "__MACOSX/"))
            SP_TRY(sp_filter_dae(importer, contents, &contents));
        *entry = (sp_zip_entry){entry->name, contents.data, contents.size, contents.size, false};
    }
    *filtered = sp_zip_write(&build->arena, zip.entries.items, zip.entries.count);
    return SP_DONE;
}
