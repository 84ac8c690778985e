/* Walks an octree by box. Each node says where its subtree ends, so no stack is needed. */
#include "runtime/core/spatial/octree.h"

#include "runtime/core/base/vec.h"

static const sp_disk_octree_entry *next_octree_entry(sp_octree_walk *walk)
{
    const sp_pack *pack = walk->pack;
    bool solids = walk->solids;
    const sp_disk_octree_node *nodes =
        solids ? SP_ARRAY(pack, SOLID_OCTREE) : SP_ARRAY(pack, OCTREE);
    const sp_disk_octree_entry *entries =
        solids ? SP_ARRAY(pack, SOLID_ENTRIES) : SP_ARRAY(pack, OCTREE_ENTRIES);
    uint32_t node_count = solids ? SP_COUNT(pack, SOLID_OCTREE) : SP_COUNT(pack, OCTREE);
    uint32_t entry_count = solids ? SP_COUNT(pack, SOLID_ENTRIES) : SP_COUNT(pack, OCTREE_ENTRIES);
    for (;;) {
        while (walk->entry < walk->entry_end) {
            const sp_disk_octree_entry *entry = &entries[walk->entry++];
            if (sp_box_overlaps(sp_box_load(&entry->bounds), walk->box))
                return entry;
        }
        if (walk->node >= node_count)
            return NULL;
        const sp_disk_octree_node *node = &nodes[walk->node++];
        if (!sp_box_overlaps(sp_box_load(&node->bounds), walk->box)) {
            walk->node = sp_max_u32(node->end, walk->node);
            continue;
        }
        if (!sp_range_within(node->first_entry, node->entry_count, entry_count) ||
            node->entry_count > entry_count - walk->entries_seen) {
            walk->status = SP_ERR_CORRUPT;
            return NULL;
        }
        walk->entries_seen += node->entry_count;
        walk->entry = node->first_entry;
        walk->entry_end = node->first_entry + node->entry_count;
    }
}

bool sp_octree_next(sp_octree_walk *walk, sp_octree_find *find)
{
    while (walk->status == SP_OK) {
        const sp_disk_octree_entry *entry = next_octree_entry(walk);
        if (entry) {
            *find = (sp_octree_find){sp_state_resting(walk->pack, walk->state, entry->instance),
                                     entry->instance, entry->first};
        } else {
            uint32_t moved = sp_state_next_in_box(walk->state, walk->box, &walk->moved_cursor);
            if (moved == SP_NONE)
                return false;
            *find = (sp_octree_find){sp_state_instance(walk->pack, walk->state, moved), moved, 0};
        }
        if (find->placed && find->instance != walk->skip_instance)
            return true;
    }
    return false;
}

sp_status sp_octree_node_get(const sp_pack *pack, uint32_t index, sp_octree_node *node)
{
    *node = (sp_octree_node){0};
    const sp_disk_octree_node *record = SP_AT(pack, OCTREE, index);
    if (!record)
        return SP_ERR_ARGUMENT;
    if (record->end <= index || record->end > SP_COUNT(pack, OCTREE))
        return SP_ERR_CORRUPT;
    node->bounds = sp_box_load(&record->bounds);
    node->end = record->end;
    node->entry_count = record->entry_count;
    return SP_OK;
}
