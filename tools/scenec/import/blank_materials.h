/* Models that an exporter has made invisible or black. */
#ifndef SP_IMPORT_BLANK_MATERIALS_H
#define SP_IMPORT_BLANK_MATERIALS_H

#include "tools/scenec/import/importer.h"

/* If most of the triangles have a colour map and an alpha factor of 0, makes that factor 1. If most
 * are plain black in an OBJ from Maya, makes them grey. Each gives a note. The scene must have been
 * checked. */
void sp_mend_blank_materials(sp_importer *importer);

#endif
