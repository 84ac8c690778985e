/* Sails, flags and other sheets, in formats that cannot say that a face has a back. */
#ifndef SP_IMPORT_BACKS_H
#define SP_IMPORT_BACKS_H

#include "tools/scenec/import/importer.h"

/* Turns textured solids that are inside out. Then makes each textured material two-sided if the
 * backs of its faces are out in the open. Both leave a note. The scene must have been checked. */
void sp_find_open_backs(sp_importer *importer);

#endif
