/* Leaves, fences and other cards, in formats that cannot say that they are. */
#ifndef SP_IMPORT_CARDS_H
#define SP_IMPORT_CARDS_H

#include "tools/scenec/import/importer.h"

/* Makes a cut-out of each opaque material whose colour map outlines cards, with a note. Then makes
 * every cut-out two-sided, unless its faces have been doubled. The scene must have been checked. */
void sp_find_cards(sp_importer *importer);

#endif
