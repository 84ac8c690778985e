/* Simplifying a patch as far as it will go. */
#ifndef SP_LODGEN_COLLAPSE_H
#define SP_LODGEN_COLLAPSE_H

#include "tools/lodgen/patch.h"

/* Adds steps to a fresh patch, cheapest first, until the next would cost more than `limit` or its
 * pinned points leave nothing worth doing. */
void sp_patch_simplify(sp_patch *patch, float limit, sp_arena *scratch);

#endif
