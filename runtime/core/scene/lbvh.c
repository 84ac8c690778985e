/* Sorts an LBVH's leaves by the Morton codes of their centres, and refits its boxes. */
#include "runtime/core/scene/lbvh.h"

/* The curve has 1024 steps along each axis. They span this many mean deviations either side of the
 * mean, rather than all the boxes, so that one that has fallen out of the world spoils little. */
#define MORTON_STEPS 1024
#define MORTON_DEVIATIONS 3

uint32_t sp_lbvh_width(uint32_t leaf_count)
{
    uint32_t width = 1;
    while (width < leaf_count && width < SP_LBVH_MAX_LEAVES)
        width *= 2;
    return width;
}

/* One axis's part of a Morton code: the step's ten bits, moved three places apart. */
static uint32_t morton_bits(float steps_from_middle)
{
    uint32_t bits =
        (uint32_t)sp_clamp(steps_from_middle + MORTON_STEPS / 2.0f, 0, MORTON_STEPS - 1);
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
    float reach = sp_max(MORTON_DEVIATIONS * sp_v3_largest(deviation) / (float)kept, FLT_MIN);
    float steps_per_metre = MORTON_STEPS / 2.0f / reach;

    for (uint32_t i = 0; i < kept; i++) {
        sp_vec3 offset = sp_v3_sub(sp_box_center(boxes[order[i].value]), mean);
        sp_vec3 steps = sp_v3_scale(offset, steps_per_metre);
        order[i].key = morton_bits(steps.x) << 2 | morton_bits(steps.z) << 1 | morton_bits(steps.y);
    }
    sp_sort_pairs(order, spare, kept);
    return kept;
}

static void refit_lbvh_node(sp_box *tree, size_t node)
{
    tree[node] = sp_box_union(tree[2 * node], tree[2 * node + 1]);
}

void sp_lbvh_fit(sp_box *tree, uint32_t width)
{
    for (uint32_t node = width - 1; node >= 1; node--)
        refit_lbvh_node(tree, node);
}

void sp_lbvh_set(sp_box *tree, uint32_t width, uint32_t leaf, sp_box box)
{
    tree[width + leaf] = box;
    for (uint32_t node = (width + leaf) / 2; node >= 1; node /= 2)
        refit_lbvh_node(tree, node);
}
