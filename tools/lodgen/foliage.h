/* Thinning the cards that foliage is made of, which collapsing would only shrink. */
#ifndef SP_LODGEN_FOLIAGE_H
#define SP_LODGEN_FOLIAGE_H

#include "tools/lodgen/collapse_log.h"

typedef struct sp_foliage sp_foliage;

/* A card has one of these. */
#define SP_FOLIAGE_TRAITS (SP_DISK_TRAIT_CUT_OUT | SP_DISK_TRAIT_BLENDED | SP_DISK_TRAIT_TWO_SIDED)

/* Finds the cards of a fresh log, and sets `in_card` for their triangles. */
sp_foliage *sp_foliage_find(sp_collapse_log *log, bool *in_card, sp_arena *arena);

/* Adds to the log every step that costs at most `limit`. */
void sp_foliage_thin(sp_foliage *foliage, float limit);

#endif
