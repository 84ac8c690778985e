/* Joining simplified chunks into one surface, which can be simplified across their borders. */
#ifndef SP_LODGEN_JOIN_H
#define SP_LODGEN_JOIN_H

#include "tools/lodgen/contacts.h"

typedef SP_LIST(sp_vec3) sp_lod_pins;

/* A log and its contacts. */
typedef struct sp_lod_surface {
    sp_collapse_log log;
    sp_lod_contacts contacts;
} sp_lod_surface;

/* What each of `count` surfaces has left after its step, welded by position, with no steps taken.
 * Points at `pins` are locked, and so are those of triangles that must stay. */
sp_lod_surface sp_join_surfaces(const sp_lod_surface *const *members, const uint32_t *steps,
                                uint32_t count, sp_lod_pins pins, sp_arena *arena,
                                sp_arena *scratch);

#endif
