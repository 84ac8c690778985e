/* Meshes whose normals point out of the backs of their faces, as a mirrored copy's often do. */
#ifndef SP_IMPORT_REVERSED_NORMALS_H
#define SP_IMPORT_REVERSED_NORMALS_H

#include "tools/scenec/import/importer.h"

/* Negates such normals, with a note. The scene must have been checked. */
void sp_mend_reversed_normals(sp_importer *importer);

#endif
