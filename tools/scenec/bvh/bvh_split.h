/* The first half of building a BVH: binary trees over boxes, with a plan for making them wide. */
#ifndef SP_BVH_BVH_SPLIT_H
#define SP_BVH_BVH_SPLIT_H

#include "runtime/core/base/vec.h"
#include "tools/common/base/build.h"

/* A triangle or an instance. Each corner of its box is padded to the width of a vector. */
typedef struct sp_bvh_item {
    sp_vec3 low;
    uint32_t index;
    sp_vec3 high;
    uint32_t traits; /* SP_DISK_TRAIT_* */
} sp_bvh_item;

/* A run of items. To a wide node it is either one child, or hands its place to its halves. */
typedef struct sp_bvh_branch {
    sp_box bounds;
    sp_bvh_item *items;
    struct sp_bvh_branch *halves; /* two, or NULL */
    uint32_t count;
    uint32_t traits; /* all that its items have */
    /* Given n places in a wide node, costs[n - 1] is the least that rays pay for it, which they do
     * when its first half takes shares[n - 1] of them; 0 means that it stays one child. */
    float costs[SP_DISK_BVH_WIDTH];
    uint8_t shares[SP_DISK_BVH_WIDTH];
    float effort;      /* what one ray that enters it pays */
    uint8_t own_share; /* the first half's places when it is a node itself; 0 if it is a leaf */
    uint8_t leaf_limit;
    uint8_t depth;
} sp_bvh_branch;

/* Grows a tree from each root, which needs `items`, `count` and `leaf_limit`, reordering the items.
 * Roots with no items are left alone. The branches are allocated from `arena`. */
void sp_bvh_split(sp_build *build, sp_arena *arena, sp_bvh_branch *roots, size_t root_count);

#endif
