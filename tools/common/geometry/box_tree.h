/* A small bounding volume hierarchy over boxes, for stages that run before the pack has its own. */
#ifndef SP_COMMON_BOX_TREE_H
#define SP_COMMON_BOX_TREE_H

#include "runtime/core/base/vec.h"
#include "tools/common/base/arena.h"

typedef struct sp_box_item {
    sp_box box;
    uint32_t id;
} sp_box_item;

typedef SP_LIST(sp_box_item) sp_box_items;

/* Zero is an empty tree. */
typedef struct sp_box_tree {
    const struct sp_box_node *nodes;
    uint32_t node_count;
} sp_box_tree;

/* Reorders `items`, and does not keep them. */
sp_box_tree sp_box_tree_make(sp_arena *arena, sp_box_item *items, size_t count);

/* Visits the items that a moving box touches, in no useful order. */
typedef struct sp_box_query {
    const sp_box_tree *tree;
    sp_box box;
    sp_vec3 inverse_motion;
    float reach; /* in lengths of the motion; the caller may lower it at any time */
    uint32_t next;
} sp_box_query;

/* A ray is a box with no extent. */
sp_box_query sp_box_sweep(const sp_box_tree *tree, sp_box box, sp_vec3 motion, float reach);

static inline sp_box_query sp_box_overlap(const sp_box_tree *tree, sp_box box)
{
    return sp_box_sweep(tree, box, sp_v3_splat(0), 0);
}

/* Gives the next item's id, or returns false. */
bool sp_box_query_next(sp_box_query *query, uint32_t *id);

#endif
