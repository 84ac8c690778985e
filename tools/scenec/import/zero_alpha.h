/* Models that an exporter has made invisible. */
#ifndef SP_IMPORT_ZERO_ALPHA_H
#define SP_IMPORT_ZERO_ALPHA_H

#include "tools/scenec/import/importer.h"

/* If most of the triangles have a colour map and an alpha factor of 0, makes that factor 1, with
 * a note. The scene must have been checked. */
void sp_mend_zero_alpha(sp_importer *importer);

#endif
