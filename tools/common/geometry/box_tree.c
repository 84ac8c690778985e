/* A binary BVH, split at the spatial median of the centres and traversed without a stack by skip
 * links (Smits 1998, "Efficiency Issues for Ray Tracing").
 *
 * Nodes are in depth-first order and each leaf holds one item, so a subtree of n items is exactly
 * the next 2n - 1 nodes. */
#include "tools/common/geometry/box_tree.h"

/* Below this depth runs are halved by count, which ends any tree within 32 more levels. */
#define MAX_SPATIAL_DEPTH 48u

typedef struct sp_box_node {
    sp_box box;
    uint32_t id;   /* of a leaf */
    uint32_t skip; /* the first node after its subtree */
} sp_box_node;

typedef struct item_run {
    sp_box_item *items;
    uint32_t count, depth;
} item_run;

/* Returns the size of the first part, which is neither none nor all. */
static uint32_t split_items(item_run run)
{
    sp_box centers = sp_box_empty();
    for (uint32_t i = 0; i < run.count; i++)
        centers = sp_box_add_point(centers, sp_box_center(run.items[i].box));
    int axis = sp_v3_largest_axis(sp_box_extent(centers));
    float middle = sp_v3_axis(sp_box_center(centers), axis);
    uint32_t front = 0;
    for (uint32_t i = 0; i < run.count && run.depth < MAX_SPATIAL_DEPTH; i++) {
        sp_box_item item = run.items[i];
        run.items[i] = run.items[front];
        run.items[front] = item;
        front += sp_v3_axis(sp_box_center(item.box), axis) < middle;
    }
    return front > 0 && front < run.count ? front : run.count / 2;
}

sp_box_tree sp_box_tree_make(sp_arena *arena, sp_box_item *items, size_t count)
{
    if (count == 0)
        return (sp_box_tree){0};
    uint32_t node_count = 2 * (uint32_t)count - 1;
    sp_box_node *nodes = SP_NEW(arena, sp_box_node, node_count);
    item_run pending[MAX_SPATIAL_DEPTH + 34] = {{items, (uint32_t)count, 0}};
    for (uint32_t i = 0, pending_count = 1; pending_count > 0; i++) {
        item_run run = pending[--pending_count];
        nodes[i] = (sp_box_node){run.items->box, run.items->id, i + 2 * run.count - 1};
        if (run.count == 1)
            continue;
        uint32_t front = split_items(run);
        pending[pending_count++] = (item_run){run.items + front, run.count - front, run.depth + 1};
        pending[pending_count++] = (item_run){run.items, front, run.depth + 1};
    }
    for (uint32_t i = node_count; i-- > 0;) {
        if (nodes[i].skip > i + 1)
            nodes[i].box = sp_box_union(nodes[i + 1].box, nodes[nodes[i + 1].skip].box);
    }
    return (sp_box_tree){nodes, node_count};
}

/* Finite, so that multiplying it by zero gives no NaN. */
static float finite_inverse(float x)
{
    return fabsf(x) > FLT_MIN ? 1 / x : FLT_MAX;
}

sp_box_query sp_box_sweep(const sp_box_tree *tree, sp_box box, sp_vec3 motion, float reach)
{
    sp_vec3 inverse = {finite_inverse(motion.x), finite_inverse(motion.y),
                       finite_inverse(motion.z)};
    return (sp_box_query){tree, box, inverse, reach, 0};
}

/* The slab test, against the Minkowski difference of the two boxes. */
static bool sweep_touches(const sp_box_query *query, sp_box box)
{
    sp_vec3 a = sp_v3_mul(sp_v3_sub(box.low, query->box.high), query->inverse_motion);
    sp_vec3 b = sp_v3_mul(sp_v3_sub(box.high, query->box.low), query->inverse_motion);
    float enter = sp_max(sp_v3_largest(sp_v3_min(a, b)), 0);
    float leave = -sp_v3_largest(sp_v3_negate(sp_v3_max(a, b)));
    return enter <= sp_min(leave, query->reach);
}

bool sp_box_query_next(sp_box_query *query, uint32_t *id)
{
    while (query->next < query->tree->node_count) {
        const sp_box_node *node = &query->tree->nodes[query->next];
        if (!sp_box_overlaps(query->box, node->box) &&
            !(query->reach > 0 && sweep_touches(query, node->box))) {
            query->next = node->skip;
        } else if (node->skip == ++query->next) {
            *id = node->id;
            return true;
        }
    }
    return false;
}
