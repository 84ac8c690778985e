/* The broad phase: all overlapping pairs among many boxes. Unless they suit a uniform grid, a
 * linear BVH is collided with itself.
 *
 * The tree is built afresh in each call, in linear time. Any two leaves have exactly one lowest
 * common ancestor, so testing each inner node's two subtrees against each other finds every pair
 * once. */
#include "runtime/core/spatial/broad_phase.h"

#include "runtime/core/base/argument_checks.h"
#include "runtime/core/base/simd.h"
#include "runtime/core/scene/lbvh.h"

typedef struct broad_phase {
    sp_box *tree;
    sp_sort_pair *order;
    uint32_t width;
    sp_pair_list list;
} broad_phase;

size_t sp_broad_phase_scratch_size(uint32_t box_count)
{
    uint64_t size = 2 * (uint64_t)sp_lbvh_width(box_count) * sizeof(sp_box) +
                    2 * (uint64_t)box_count * sizeof(sp_sort_pair);
    return size == (size_t)size ? (size_t)size : SIZE_MAX;
}

/* As sp_box_overlaps, but with one branch: here no single comparison is predictable. */
SP_INLINE bool broad_boxes_meet(const sp_box *a, const sp_box *b)
{
#ifdef SP_HAS_SIMD4
    /* A box's first four floats start with its low corner, and its last four end with its high. */
    const size_t last_four = sizeof(sp_box) - sizeof(sp_simd4);
    sp_simd4 low = sp_simd4_max(sp_simd4_load(a), sp_simd4_load(b));
    sp_simd4 high = sp_simd4_min(sp_simd4_load((const char *)a + last_four),
                                 sp_simd4_load((const char *)b + last_four));
    return (sp_simd4_at_most(low, (sp_simd4){high[1], high[2], high[3], high[3]}) & 7) == 7;
#else
    sp_vec3 low = sp_v3_max(a->low, b->low);
    sp_vec3 high = sp_v3_min(a->high, b->high);
    return (low.x <= high.x) + (low.y <= high.y) + (low.z <= high.z) == 3;
#endif
}

/* Pairs the leaves under one child of `parent` with those under the other. */
static void pair_across(broad_phase *phase, uint32_t parent)
{
    const sp_box *tree = phase->tree;
    sp_pair stack[3 * SP_LBVH_MAX_DEPTH + 2]; /* of nodes that are at one depth, and meet */
    stack[0] = (sp_pair){2 * parent, 2 * parent + 1};
    uint32_t height = broad_boxes_meet(&tree[stack[0].a], &tree[stack[0].b]);
    while (height) {
        sp_pair nodes = stack[--height];
        if (nodes.a >= phase->width) {
            sp_pair_list_add(&phase->list, phase->order[nodes.a - phase->width].value,
                             phase->order[nodes.b - phase->width].value);
            continue;
        }
        SP_UNROLL
        for (uint32_t i = 0; i < 4; i++) {
            sp_pair children = {2 * nodes.a + i / 2, 2 * nodes.b + i % 2};
            stack[height] = children;
            height += broad_boxes_meet(&tree[children.a], &tree[children.b]);
        }
    }
}

static void pair_in_tree(broad_phase *phase, const sp_box *boxes, uint32_t box_count)
{
    phase->order = (sp_sort_pair *)(phase->tree + 2 * (size_t)phase->width);

    uint32_t kept = sp_lbvh_order(boxes, box_count, phase->order, phase->order + box_count);
    for (uint32_t i = 0; i < phase->width; i++)
        phase->tree[phase->width + i] = i < kept ? boxes[phase->order[i].value] : sp_box_empty();
    sp_lbvh_fit(phase->tree, phase->width);

    for (uint32_t parent = 1; parent < phase->width; parent++)
        pair_across(phase, parent);
}

sp_status sp_broad_phase(const sp_box *boxes, uint32_t box_count, void *scratch,
                         size_t scratch_size, sp_pair *pairs, uint32_t capacity, uint32_t *count)
{
    *count = 0;
    size_t needed = sp_broad_phase_scratch_size(box_count);
    if (box_count > SP_LBVH_MAX_LEAVES || !sp_memory_suits(scratch, scratch_size, needed))
        return SP_ERR_ARGUMENT;
    broad_phase phase = {
        .tree = scratch, .width = sp_lbvh_width(box_count), .list = {pairs, capacity, 0}};
    if (!sp_pair_in_grid(boxes, box_count, scratch, &phase.list))
        pair_in_tree(&phase, boxes, box_count);
    *count = phase.list.count;
    return phase.list.count > capacity ? SP_ERR_FULL : SP_OK;
}
