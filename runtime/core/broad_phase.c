/* The pairs that touch among many boxes.
 *
 * The boxes become the leaves of a fresh box tree, which takes linear time. Each leaf then climbs
 * to the root and searches the subtree on its right at each level, so it meets every later leaf
 * that it touches and no earlier one. */
#include "runtime/core/box_tree.h"

typedef struct broad_phase {
    sp_box *tree;
    sp_sort_pair *order;
    uint32_t width;
    sp_pair *pairs;
    uint32_t capacity, count;
} broad_phase;

size_t sp_broad_phase_size(uint32_t box_count)
{
    uint64_t size = 2 * (uint64_t)sp_box_tree_width(box_count) * sizeof(sp_box) +
                    2 * (uint64_t)box_count * sizeof(sp_sort_pair);
    return size == (size_t)size ? (size_t)size : SIZE_MAX;
}

/* As sp_box_overlaps, but with one branch: here no single comparison is predictable. */
static bool broad_boxes_meet(const sp_box *a, const sp_box *b)
{
    sp_vec3 low = sp_v3_max(a->low, b->low);
    sp_vec3 high = sp_v3_min(a->high, b->high);
    return (low.x <= high.x) + (low.y <= high.y) + (low.z <= high.z) == 3;
}

/* Pairs `leaf` with those under `root`; both are nodes of the tree. */
static void pair_with_subtree(broad_phase *phase, uint32_t leaf, uint32_t root)
{
    sp_box box = phase->tree[leaf];
    uint32_t end = sp_box_tree_skip(root);
    uint32_t node = root;
    do {
        bool meets = broad_boxes_meet(&phase->tree[node], &box);
        if (meets && node < phase->width) {
            node *= 2;
            continue;
        }
        if (meets) {
            uint32_t a = phase->order[leaf - phase->width].value;
            uint32_t b = phase->order[node - phase->width].value;
            if (phase->count < phase->capacity)
                phase->pairs[phase->count] = (sp_pair){sp_min_u32(a, b), sp_max_u32(a, b)};
            phase->count += phase->count < UINT32_MAX;
        }
        node = sp_box_tree_skip(node);
    } while (node != end);
}

sp_status sp_broad_phase(const sp_box *boxes, uint32_t box_count, void *scratch,
                         size_t scratch_size, sp_pair *pairs, uint32_t capacity, uint32_t *count)
{
    *count = 0;
    size_t needed = sp_broad_phase_size(box_count);
    if (box_count > SP_BOX_TREE_MAX_LEAVES || !scratch || scratch_size < needed ||
        (uintptr_t)scratch % _Alignof(sp_box) != 0)
        return SP_ERR_ARGUMENT;
    broad_phase phase = {.tree = scratch,
                         .width = sp_box_tree_width(box_count),
                         .pairs = pairs,
                         .capacity = capacity};
    phase.order = (sp_sort_pair *)(phase.tree + 2 * (size_t)phase.width);

    uint32_t kept = sp_box_tree_order(boxes, box_count, phase.order, phase.order + box_count);
    for (uint32_t i = 0; i < phase.width; i++)
        phase.tree[phase.width + i] = i < kept ? boxes[phase.order[i].value] : sp_box_empty();
    sp_box_tree_fit(phase.tree, phase.width);

    for (uint32_t leaf = phase.width; leaf < phase.width + kept; leaf++)
        for (uint32_t node = leaf; node > 1; node /= 2)
            if (node % 2 == 0)
                pair_with_subtree(&phase, leaf, node + 1);
    *count = phase.count;
    return phase.count > capacity ? SP_ERR_FULL : SP_OK;
}
