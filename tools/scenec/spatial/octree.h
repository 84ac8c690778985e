/* Builds an octree over boxes. */
#ifndef SP_SCENEC_OCTREE_H
#define SP_SCENEC_OCTREE_H

#include "runtime/core/pack/pack.h"
#include "tools/common/settings/settings.h"

typedef struct sp_octree {
    sp_disk_octree_node *nodes;
    sp_disk_octree_entry *entries; /* the given ones, in the nodes' order */
    uint32_t node_count;
} sp_octree;

/* The result is in build->arena. `pack` says which instances are off. */
sp_octree sp_octree_build(sp_build *build, const sp_pack *pack, const sp_tree_settings *settings,
                          const sp_disk_octree_entry *entries, uint32_t count);

#endif
