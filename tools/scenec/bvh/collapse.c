/* Collapses a binary BVH into a wide one of the least cost, by dynamic programming from the leaves
 * up (Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide
 * BVHs", 2017).
 *
 * A cost is a time multiplied by an area, which stands for the number of rays that pay it. */
#include "tools/scenec/bvh/tree.h"

/* The time to test a leaf and each triangle in it, where testing a node takes 1. A vector tests all
 * of a leaf's triangles at once, so they cost little more than the memory that they fill. */
#define LEAF_COST 1.0f
#define TRIANGLE_COST 0.05f

/* What a byte of the pack costs, as a share of the price of a reference. Where boxes are too small
 * for many rays to enter, this decides, and nodes and leaves are filled. */
#define BYTE_COST 0.003f

/* What rays pay for the node as a leaf, or INFINITY if it cannot be one. */
static float cost_as_leaf(const sp_bvh_input *input, const sp_bvh_node *node, float area)
{
    uint32_t words[SP_DISK_SBVH_LEAF_WORDS];
    uint32_t word_count = node->of_instances
                              ? node->count == 1
                              : sp_bvh_encode_leaf(input, node->references, node->count, words);
    if (!word_count)
        return INFINITY;
    return area * (LEAF_COST + TRIANGLE_COST * (float)node->count) +
           BYTE_COST * node->split_price * (float)(word_count * sizeof *words);
}

/* Of the lines through a box, a triangle in it meets the share that its area is of half the box's.
 * What is in one box is taken to block lines independently. */
static float estimate_blocking_area(const sp_bvh_input *input, const sp_bvh_node *node, float area)
{
    if (area == 0)
        return 0;
    float clear = 1;
    for (uint32_t i = 0; i < (node->children ? 2 : node->count); i++) {
        float blocking = area / 2; /* a guess, for an instance */
        if (node->children) {
            blocking = node->children[i].plan.blocking_area;
        } else if (!node->of_instances) {
            const sp_bvh_reference *reference = &node->references[i];
            sp_vec3 corners[3];
            for (int k = 0; k < 3; k++)
                corners[k] = sp_v3_load(sp_bvh_corner(input, reference->index, k));
            sp_vec3 size = sp_box_extent(sp_triangle_box(corners));
            float whole = size.x * size.y + size.y * size.z + size.z * size.x;
            blocking = sp_v3_length(sp_triangle_cross(corners)) / 2 *
                       (sp_bvh_box_area(sp_bvh_reference_box(reference)) / sp_max(whole, FLT_MIN));
        }
        clear *= 1 - sp_min(blocking / area, 1);
    }
    return area * (1 - clear);
}

void sp_bvh_plan_collapse(const sp_bvh_input *input, sp_bvh_node *node)
{
    sp_bvh_plan *plan = &node->plan;
    const sp_bvh_node *children = node->children;
    /* The least that the children cost between them, for each number of places. */
    float shared_costs[SP_DISK_BVH_WIDTH];
    for (uint32_t places = 1; places <= SP_DISK_BVH_WIDTH; places++) {
        float least = INFINITY;
        uint32_t best = children && places > 1;
        for (uint32_t first = 1; children && first < places; first++) {
            float cost =
                children[0].plan.costs[first - 1] + children[1].plan.costs[places - first - 1];
            best = cost < least ? first : best;
            least = sp_min(cost, least);
        }
        shared_costs[places - 1] = least;
        plan->shares[places - 1] = (uint8_t)best;
    }

    float area = sp_bvh_box_area(node->bounds);
    float as_node = area + shared_costs[SP_DISK_BVH_WIDTH - 1] +
                    BYTE_COST * node->split_price * sizeof(sp_disk_bvh_node);
    float as_leaf = cost_as_leaf(input, node, area);
    bool is_leaf = !children || (as_leaf <= as_node && as_leaf < INFINITY);
    float whole = is_leaf ? as_leaf : as_node;
    plan->blocking_area = estimate_blocking_area(input, node, area);
    plan->promise = plan->blocking_area / sp_max(whole, FLT_MIN);
    plan->own_share = is_leaf ? 0 : plan->shares[SP_DISK_BVH_WIDTH - 1];
    for (uint32_t i = 0; i < SP_DISK_BVH_WIDTH; i++) {
        plan->costs[i] = sp_min(whole, shared_costs[i]);
        if (whole < shared_costs[i])
            plan->shares[i] = 0;
    }
}
