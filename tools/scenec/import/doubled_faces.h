/* Faces that were given a second face for a back, and are marked two-sided as well. */
#ifndef SP_IMPORT_DOUBLED_FACES_H
#define SP_IMPORT_DOUBLED_FACES_H

#include "tools/scenec/import/importer.h"

/* Makes a material one-sided, with a note, if every node that uses it has all its faces doubled.
 * The scene must have been checked. */
void sp_find_doubled_faces(sp_importer *importer);

/* SketchUp draws both sides of every face, so its users face them any way. This makes every
 * mesh two-sided, with a note, unless its backs were exported as faces of their own. */
void sp_give_faces_backs(sp_importer *importer);

#endif
