/* Simplifying a chunk as far as it will go. */
#ifndef SP_LODGEN_COLLAPSE_H
#define SP_LODGEN_COLLAPSE_H

#include "tools/lodgen/contacts.h"

/* Beyond this error a level is no longer the same object; a box stays a box. */
static inline float sp_max_visible_error(const sp_disk_mesh *mesh)
{
    return 0.15f * SP_VISIBLE_SHARE * sp_v3_length(sp_box_extent(sp_box_load(&mesh->bounds)));
}

/* Adds steps to a fresh log, cheapest first, until the next would cost more than `limit` or its
 * locked points leave nothing worth doing. */
void sp_simplify(sp_collapse_log *log, sp_lod_contacts contacts, float limit, sp_arena *scratch);

#endif
