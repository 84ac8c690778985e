/* A pack as a web page. */
#ifndef SP_SCENEDUMP_EXPORT_PAGE_H
#define SP_SCENEDUMP_EXPORT_PAGE_H

#include "tools/scenedump/export.h"

/* Writes the page, and beside it a download of the same name, whose path it gives. */
sp_result sp_export_page(const sp_dump *dump, const char *path, const char **download);

#endif
