/* See ray_steps.h. A template on SP_WIDTH; see simd.h. */

/* Stacks the children that the ray meets, and takes off the link that comes next. For a closest hit
 * that is the nearest child. For any hit it is the last, since the builder puts those last that are
 * quickest to search. Given a `prefetcher`, it asks for two of the children as soon as it can,
 * which are most often all that are met. */
SP_TARGET SP_INLINE uint32_t SP_WIDE(sp_ray_step)(const SP_WIDE(sp_wide_slabs) * slabs,
                                                  uint32_t traits, const sp_disk_bvh_node *node,
                                                  sp_ray_stack *stack, bool closest,
                                                  const sp_bvh_prefetcher *prefetcher)
{
    typedef SP_OP(ints) ints;
    SP_LANES entries[SP_DISK_BVH_WIDTH / SP_WIDTH];
    SP_LANES met_entries[SP_DISK_BVH_WIDTH / SP_WIDTH];
    uint32_t met = 0;
    SP_UNROLL
    for (uint32_t i = 0; i < SP_DISK_BVH_WIDTH / SP_WIDTH; i++) {
        SP_LANES exit = SP_WIDE(sp_clip_to_children)(slabs, node, i * SP_WIDTH, &entries[i]);
        ints has = (ints)SP_OP(load)(node->traits + i * SP_WIDTH) & (int32_t)traits;
        ints mask = (entries[i] <= exit) & (has == (int32_t)traits);
        met_entries[i] = SP_OP(select)(mask, entries[i], SP_OP(splat)(INFINITY));
        met |= SP_OP(bits)(mask) << i * SP_WIDTH;
    }
    uint32_t last = sp_highest_bit(met | 1);
    if (prefetcher) {
        sp_split_bvh_prefetch(prefetcher, node->links[last]);
        uint32_t other =
            closest ? sp_lowest_bit(met | 0x80) : sp_highest_bit((met ^ 1u << last) | 1);
        sp_split_bvh_prefetch(prefetcher, node->links[other]);
    }
    uint32_t first = closest ? SP_OP(least_of_eight)(met_entries) : last;
    uint32_t others = sp_lane_lists[closest ? met & ~(1u << first) : met];
    uint32_t count = SP_WIDTH == 8 ? (uint32_t)__builtin_popcount(met) : sp_lane_lists[met] >> 24;
    uint32_t child = node->links[first];
    uint32_t top = stack->links[stack->height - 1];
    uint32_t link = SP_UNPREDICTABLE(met) ? child : top;
    SP_OP(permute_eight)(stack->links + stack->height, node->links, others, others >> 24);
    if (closest)
        SP_OP(permute_eight)(stack->entries + stack->height, entries, others, others >> 24);
    stack->height += (size_t)count - 1;
    return link;
}

/* Takes off the stack whatever lies beyond `t_max`. */
SP_TARGET SP_INLINE void SP_WIDE(sp_ray_prune)(sp_ray_stack *stack, float t_max)
{
    const SP_LANES limit = SP_OP(splat)(t_max);
    size_t kept = 0;
    size_t first = 0;
    do {
        uint32_t near_enough = 0;
        for (uint32_t lane = 0; lane < 8; lane += SP_WIDTH)
            near_enough |= SP_OP(at_most)(SP_OP(load)(stack->entries + first + lane), limit)
                           << lane;
        uint32_t in_use = (1u << sp_min_u32((uint32_t)(stack->height - first), 8)) - 1;
        uint32_t list = sp_lane_lists[near_enough & in_use];
        SP_OP(permute_eight)(stack->links + kept, stack->links + first, list, list >> 24);
        SP_OP(permute_eight)(stack->entries + kept, stack->entries + first, list, list >> 24);
        kept += list >> 24;
        first += 8;
    } while (first < stack->height);
    stack->height = kept;
}

#undef SP_WIDTH
