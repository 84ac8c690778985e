/* The tree over a world's placements. Not part of the public API.
 *
 * Its nodes are those of a pack's BVH, so the same vector code descends both. Each item has a mask
 * of bits that its ancestors gather, as traits are. */
#ifndef SP_CORE_RTREE_H
#define SP_CORE_RTREE_H

#include "runtime/core/collide/bvh.h"

/* A node but the root has 3 to 8 children, so this is enough for SP_MAX_PLACEMENTS. */
#define SP_RTREE_MAX_HEIGHT 16u

/* A leaf's link is where its item lies in an array of items of this many words, so that a descent
 * can prefetch it as it does a pack's leaves. */
#define SP_RTREE_ITEM_WORDS 32u

static inline uint32_t sp_rtree_item_of_link(uint32_t link)
{
    return (link & SP_DISK_BVH_FIRST) / SP_RTREE_ITEM_WORDS;
}

/* A slot is a child's place: its node's index times SP_DISK_BVH_WIDTH, plus its lane. */
typedef struct sp_rtree_node_info {
    uint32_t slot; /* SP_NONE for the root; in a free node, the next free one */
    uint16_t child_count;
    uint16_t height; /* 0 if its children are items */
} sp_rtree_node_info;

typedef struct sp_rtree {
    sp_disk_bvh_tree top; /* its node_count is of those that have ever been used */
    sp_disk_bvh_node *nodes;
    sp_rtree_node_info *infos;
    uint32_t *item_slots;
    uint32_t first_free;
} sp_rtree;

static inline uint32_t sp_rtree_node_limit(uint32_t item_count)
{
    return item_count / 2 + SP_RTREE_MAX_HEIGHT;
}

/* Empties a tree that has its three arrays. */
void sp_rtree_clear(sp_rtree *tree);

/* A box must be neither empty nor so large that its area overflows. */
void sp_rtree_insert(sp_rtree *tree, uint32_t item, sp_box box, uint32_t mask);
void sp_rtree_remove(sp_rtree *tree, uint32_t item);

/* Changes an item where it is, which is quick but suits only a short move. */
void sp_rtree_refit(sp_rtree *tree, uint32_t item, sp_box box, uint32_t mask);

static inline sp_box sp_rtree_item_box(const sp_rtree *tree, uint32_t item)
{
    uint32_t slot = tree->item_slots[item];
    return sp_node_child_box(&tree->nodes[slot / SP_DISK_BVH_WIDTH], slot % SP_DISK_BVH_WIDTH);
}

/* Gives the items whose boxes touch `box` and that have all of `mask`, which is not 0, and then
 * SP_NONE. `*cursor` starts as SP_NONE. */
uint32_t sp_rtree_next(const sp_rtree *tree, sp_box box, uint32_t mask, uint32_t *cursor);

#endif
