/* What follows from a placement as it was given. Not part of the public API. */
#ifndef SP_CORE_PLACEMENT_H
#define SP_CORE_PLACEMENT_H

#include "runtime/core/world/world.h"

/* Metres: beyond any world, yet small enough that a box's area is a float. A damaged pack's bounds
 * are cut down to it. */
#define SP_WORLD_REACH 1e17f

/* A placement as the world keeps it, but for its generation and its anchor. */
typedef struct sp_prepared_placement {
    sp_world_entry entry;
    sp_world_record record;
    uint32_t triangle_count;
} sp_prepared_placement;

sp_status sp_placement_prepare(const sp_world *world, const sp_placement *placement,
                               sp_prepared_placement *made);

/* Sets the entry's transforms, for its pack and its node. The large terms cancel in doubles. After
 * a failure it is as it was. */
bool sp_entry_orient(sp_world_entry *entry, const double origin[3], const double position[3],
                     const sp_transform *transform);

/* In its pack's space, as its state has it. It must have a pack. */
sp_box sp_entry_pack_bounds(const sp_world_entry *entry);

/* Never empty: a placement with nothing in it is a point. */
sp_box sp_entry_world_bounds(const sp_world_entry *entry, const sp_world_record *record);

#endif
