/* Simplifying a chunk as far as it will go. */
#ifndef SP_LODGEN_COLLAPSE_H
#define SP_LODGEN_COLLAPSE_H

#include "tools/lodgen/contacts.h"

/* Adds steps to a fresh log, cheapest first, until the next would cost more than `limit` or its
 * locked points leave nothing worth doing. */
void sp_simplify(sp_collapse_log *log, sp_lod_contacts contacts, float limit, sp_arena *scratch);

#endif
