/* A linear BVH (Lauterbach et al., "Fast BVH Construction on GPUs", 2009) over boxes that move, for
 * the state and the broad phase. Not part of the public API.
 *
 * It is a complete binary tree in one array: node 1 is the root, node n has children 2n and 2n + 1,
 * and the leaves are nodes `width` to 2 * `width` - 1. It has no links and needs no stack. Any
 * order of the leaves gives right answers, and Morton order gives them quickly. */
#ifndef SP_CORE_LBVH_H
#define SP_CORE_LBVH_H

#include "runtime/core/base/radix_sort.h"
#include "runtime/core/base/vec.h"

#define SP_LBVH_MAX_DEPTH 30
#define SP_LBVH_MAX_LEAVES (1u << SP_LBVH_MAX_DEPTH)

/* The least power of two that is `leaf_count` or more. */
uint32_t sp_lbvh_width(uint32_t leaf_count);

/* Lists the boxes that are not empty, neighbours together, as the values of `order`; returns how
 * many. `order` and `spare` each have room for `count`. */
uint32_t sp_lbvh_order(const sp_box *boxes, uint32_t count, sp_sort_pair *order,
                       sp_sort_pair *spare);

/* Computes every inner node from the leaves. */
void sp_lbvh_fit(sp_box *tree, uint32_t width);

/* Changes one leaf, counted from 0, and its ancestors. */
void sp_lbvh_set(sp_box *tree, uint32_t width, uint32_t leaf, sp_box box);

/* The node that follows all of `node`'s subtree in depth-first order; 1 after the last. */
static inline uint32_t sp_lbvh_skip(uint32_t node)
{
    node++;
    return node >> __builtin_ctz(node);
}

#endif
