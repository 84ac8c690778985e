/* Thinning the cards that foliage is made of, which collapsing would only shrink. */
#ifndef SP_LODGEN_FOLIAGE_H
#define SP_LODGEN_FOLIAGE_H

#include "tools/lodgen/patch.h"

typedef struct sp_foliage sp_foliage;

/* Finds the cards of a fresh patch, and sets `in_card` for their triangles. */
sp_foliage *sp_foliage_find(sp_patch *patch, bool *in_card, sp_arena *arena);

/* Adds to the patch every step that costs at most `limit`. */
void sp_foliage_thin(sp_foliage *foliage, float limit);

#endif
