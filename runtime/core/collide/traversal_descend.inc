/* The depth-first descent of one tree. A template on SP_WIDTH; see simd.h. */

SP_TARGET SP_INLINE bool SP_WIDE(visit_leaf)(sp_traversal *traversal, descent *down, uint32_t link)
{
    sp_leaf leaf;
    if (!sp_leaf_open(traversal->pack, link, &leaf))
        return sp_traversal_fail(traversal);
    uint32_t lanes = traversal->cull ? traversal->cull(traversal, &down->slabs, leaf)
                                     : SP_WIDE(sp_cull_for_ray)(&traversal->shear, leaf);
    lanes &= (1u << leaf.count) - 1;
    if (lanes && !traversal->may_repeat)
        lanes = sp_mailbox_drop_repeats(&down->mailbox, traversal->pack, link, leaf, lanes);
    return !lanes || traversal->visit(traversal, leaf, lanes);
}

SP_TARGET static bool SP_WIDE(descend)(sp_traversal *traversal, const sp_disk_bvh_tree *tree,
                                       const sp_swept_box *path, sp_index_visitor *visit_instance)
{
    descent down;
    begin_descent(&down, traversal, tree, path);
    const sp_bvh bvh = sp_bvh_of(traversal->pack);
    const sp_bvh_prefetcher prefetcher = sp_bvh_prefetcher_of(traversal->pack);
    const uint32_t traits = traversal->options->traits;
    SP_WIDE(sp_wide_slabs) slabs;
    SP_WIDE(sp_widen_slabs)(&down.slabs, traversal->t_min, traversal->t_max, &slabs);

    uint32_t visits_left = bvh.node_count; /* more, and the links go round in a circle */
    stack_entry stack[SP_BVH_STACK];
    stack_entry *top = stack;
    for (uint32_t link = tree->root;;) {
        if (!(link & SP_DISK_BVH_LEAF)) {
            if (link >= bvh.node_count || !visits_left--)
                return sp_traversal_fail(traversal);
            float entries[SP_DISK_BVH_WIDTH];
            const sp_disk_bvh_node *node = bvh.nodes + link;
            uint32_t met = SP_WIDE(sp_test_children)(&slabs, traits, node, entries);
            if (met) {
                if (top > stack + SP_BVH_STACK - SP_DISK_BVH_WIDTH)
                    return sp_traversal_fail(traversal);
                link = traversal->any_order
                           ? choose_last_child(&prefetcher, node, met, &top)
                           : choose_nearest_child(&prefetcher, node, met, entries, &top);
                continue;
            }
        } else {
            if (!(visit_instance ? visit_instance(traversal, link & SP_DISK_BVH_FIRST)
                                 : SP_WIDE(visit_leaf)(traversal, &down, link)))
                return false;
            slabs.t_max = SP_OP(splat)(traversal->t_max);
        }
        do {
            if (top == stack)
                return true;
        } while (entry_distance(*--top) > traversal->t_max);
        link = (uint32_t)*top;
    }
}

#undef SP_WIDTH
