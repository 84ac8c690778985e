/* Reads zip archives, as PKWARE's APPNOTE defines them: stored or deflated, and not locked. */
#ifndef SP_IMPORT_ZIP_H
#define SP_IMPORT_ZIP_H

#include "tools/scenec/import/importer.h"
#include "tools/scenec/import/scan.h"

typedef struct sp_zip_entry {
    sp_scan name;
    const uint8_t *stored;
    size_t stored_size, size;
    bool is_deflated;
} sp_zip_entry;

typedef struct sp_zip {
    SP_LIST(sp_zip_entry) entries;
    size_t room; /* bytes that may still be unpacked, so that a small archive cannot fill memory */
} sp_zip;

bool sp_is_zip(sp_bytes file);

/* These fail with an error if the archive is damaged. */
sp_result sp_zip_open(sp_build *build, sp_bytes file, sp_zip *zip);

/* `contents` has a NUL after it. */
sp_result sp_zip_unpack(sp_build *build, sp_zip *zip, const sp_zip_entry *entry,
                        sp_bytes *contents);

/* An archive of these entries, none of which may be deflated. */
sp_bytes sp_zip_write(sp_arena *arena, const sp_zip_entry *entries, size_t count);

#endif
