/* Faces that were given a second face for a back, and are marked two-sided as well. */
#ifndef SP_IMPORT_DOUBLED_FACES_H
#define SP_IMPORT_DOUBLED_FACES_H

#include "tools/scenec/import/importer.h"

/* Makes a material one-sided, with a note, if every node that uses it has all its faces doubled.
 * The scene must have been checked. */
void sp_find_doubled_faces(sp_importer *importer);

#endif
