/* Orders and fits the tree of box_tree.h. The curve is Morton's, over the boxes' centres. */
#include "runtime/core/scene/lbvh.h"

/* The curve has 1024 steps along each axis. They span this many mean deviations either side of the
 * mean, rather than all the boxes, so that one that has fallen out of the world spoils little. */
#define CURVE_STEPS 1024
#define CURVE_DEVIATIONS 3

uint32_t sp_lbvh_width(uint32_t leaf_count)
{
    uint32_t width = 1;
    while (width < leaf_count && width < SP_BOX_TREE_MAX_LEAVES)
        width *= 2;
    return width;
}

/* One axis's part of a Morton code: the step's ten bits, moved three places apart. */
static uint32_t curve_bits(float steps_from_middle)
{
    uint32_t bits = (uint32_t)sp_clamp(steps_from_middle + CURVE_STEPS / 2.0f, 0, CURVE_STEPS - 1);
    bits = (bits | bits << 16) & 0x030000FFu;
    bits = (bits | bits << 8) & 0x0300F00Fu;
    bits = (bits | bits << 4) & 0x030C30C3u;
    return (bits | bits << 2) & 0x09249249u;
}

uint32_t sp_lbvh_order(const sp_box *boxes, uint32_t count, sp_sort_pair *order,
                       sp_sort_pair *spare)
{
    uint32_t kept = 0;
    sp_vec3 sum = sp_v3_splat(0);
    for (uint32_t i = 0; i < count; i++) {
        if (sp_box_is_empty(boxes[i]))
            continue;
        order[kept++].value = i;
        sp_vec3 center = sp_box_center(boxes[i]);
        if (sp_v3_finite(center))
            sum = sp_v3_add(sum, center);
    }
    if (kept == 0)
        return 0;

    sp_vec3 mean = sp_v3_scale(sum, 1 / (float)kept);
    sp_vec3 deviation = sp_v3_splat(0);
    for (uint32_t i = 0; i < kept; i++) {
        sp_vec3 offset = sp_v3_sub(sp_box_center(boxes[order[i].value]), mean);
        if (sp_v3_finite(offset))
            deviation = sp_v3_add(deviation, sp_v3_abs(offset));
    }
    float reach = sp_max(CURVE_DEVIATIONS * sp_v3_largest(deviation) / (float)kept, FLT_MIN);
    float steps_per_metre = CURVE_STEPS / 2.0f / reach;

    for (uint32_t i = 0; i < kept; i++) {
        sp_vec3 offset = sp_v3_sub(sp_box_center(boxes[order[i].value]), mean);
        sp_vec3 steps = sp_v3_scale(offset, steps_per_metre);
        order[i].key = curve_bits(steps.x) << 2 | curve_bits(steps.z) << 1 | curve_bits(steps.y);
    }
    sp_sort_pairs(order, spare, kept);
    return kept;
}

static void fit_box_tree_node(sp_box *tree, size_t node)
{
    tree[node] = sp_box_union(tree[2 * node], tree[2 * node + 1]);
}

void sp_lbvh_fit(sp_box *tree, uint32_t width)
{
    for (uint32_t node = width - 1; node >= 1; node--)
        fit_box_tree_node(tree, node);
}

void sp_lbvh_set(sp_box *tree, uint32_t width, uint32_t leaf, sp_box box)
{
    tree[width + leaf] = box;
    for (uint32_t node = (width + leaf) / 2; node >= 1; node /= 2)
        fit_box_tree_node(tree, node);
}
