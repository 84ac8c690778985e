/* Backs of faces that are in plain view: those of sails and flags, and of solids that are inside
 * out. */
#ifndef SP_IMPORT_BACKS_H
#define SP_IMPORT_BACKS_H

#include "tools/scenec/import/importer.h"

/* Turns solids that are inside out. Then, unless the format `states_sides`, makes each textured
 * material two-sided if the backs of its faces are out in the open. Both leave a note. The scene
 * must have been checked. */
void sp_mend_backs(sp_importer *importer, bool states_sides);

#endif
