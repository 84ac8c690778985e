/* Stackless traversal of an octree by box. Nodes are in depth-first order, and each says where its
 * subtree ends. */
#include "runtime/core/spatial/octree.h"

#include "runtime/core/base/vec.h"
#include "scenepack/spatial.h"

static const sp_disk_octree_entry *next_octree_entry(sp_octree_iterator *iterator)
{
    const sp_pack *pack = iterator->pack;
    bool solids = iterator->solids;
    const sp_disk_octree_node *nodes =
        solids ? SP_ARRAY(pack, SOLID_OCTREE) : SP_ARRAY(pack, OCTREE);
    const sp_disk_octree_entry *entries =
        solids ? SP_ARRAY(pack, SOLID_ENTRIES) : SP_ARRAY(pack, OCTREE_ENTRIES);
    uint32_t node_count = solids ? SP_COUNT(pack, SOLID_OCTREE) : SP_COUNT(pack, OCTREE);
    uint32_t entry_count = solids ? SP_COUNT(pack, SOLID_ENTRIES) : SP_COUNT(pack, OCTREE_ENTRIES);
    for (;;) {
        while (iterator->entry < iterator->entry_end) {
            const sp_disk_octree_entry *entry = &entries[iterator->entry++];
            if (sp_box_overlaps(sp_box_load(&entry->bounds), iterator->box))
                return entry;
        }
        if (iterator->node >= node_count)
            return NULL;
        const sp_disk_octree_node *node = &nodes[iterator->node++];
        if (!sp_box_overlaps(sp_box_load(&node->bounds), iterator->box)) {
            iterator->node = sp_max_u32(node->end, iterator->node);
            continue;
        }
        if (!sp_range_within(node->first_entry, node->entry_count, entry_count) ||
            node->entry_count > entry_count - iterator->entries_seen) {
            iterator->status = SP_ERR_CORRUPT;
            return NULL;
        }
        iterator->entries_seen += node->entry_count;
        iterator->entry = node->first_entry;
        iterator->entry_end = node->first_entry + node->entry_count;
    }
}

bool sp_octree_next(sp_octree_iterator *iterator, sp_octree_item *item)
{
    if (iterator->node == 0 && iterator->status == SP_OK)
        iterator->status = sp_state_check(iterator->pack, iterator->state);
    while (iterator->status == SP_OK) {
        const sp_disk_octree_entry *entry = next_octree_entry(iterator);
        if (entry) {
            *item =
                (sp_octree_item){sp_state_resting(iterator->pack, iterator->state, entry->instance),
                                 entry->instance, entry->first};
        } else {
            uint32_t moved =
                sp_state_next_in_box(iterator->state, iterator->box, &iterator->moved_cursor);
            if (moved == SP_NONE)
                return false;
            *item = (sp_octree_item){sp_state_instance(iterator->pack, iterator->state, moved),
                                     moved, 0};
        }
        if (item->placed && item->instance != iterator->skip_instance)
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
