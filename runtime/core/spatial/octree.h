/* Finds what meets a box in one of the octrees. Not part of the public API. */
#ifndef SP_CORE_OCTREE_H
#define SP_CORE_OCTREE_H

#include "runtime/core/scene/state.h"

/* Set the first five fields, and leave the rest zero. */
typedef struct sp_octree_iterator {
    const sp_pack *pack;
    const sp_state *state;
    sp_box box;
    uint32_t skip_instance;
    bool solids; /* SOLID_OCTREE rather than OCTREE */

    sp_status status;
    uint32_t node, entry, entry_end;
    uint32_t entries_seen;
    uint32_t moved_cursor;
} sp_octree_iterator;

/* A cluster or a solid of instance 0, or another instance that is on. */
typedef struct sp_octree_item {
    const sp_disk_instance *placed; /* as the state has it */
    uint32_t instance;
    uint32_t first; /* for instance 0, the cluster or the object */
} sp_octree_item;

/* Gives what the tree holds and then every instance that has moved. False after the last, or once
 * `status` is set. */
bool sp_octree_next(sp_octree_iterator *iterator, sp_octree_item *item);

#endif
