/* Sails, flags and other sheets, in formats that cannot say that a face has a back. */
#ifndef SP_IMPORT_BACKS_H
#define SP_IMPORT_BACKS_H

#include "tools/scenec/import/importer.h"

/* Makes each textured material two-sided, with a note, if the backs of its faces are out in the
 * open. The scene must have been checked. */
void sp_find_open_backs(sp_importer *importer);

#endif
