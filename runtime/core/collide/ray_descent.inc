/* See ray_descent.c. A template on SP_WIDTH; see simd.h. */

SP_TARGET SP_NO_INLINE void SP_WIDE(sp_ray_aim)(sp_traversal *traversal,
                                                const sp_disk_bvh_tree *tree,
                                                const sp_swept_box *path, sp_slabs *slabs)
{
    sp_slabs_set(slabs, path, false, &tree->bounds);
    sp_shear_along(path, &traversal->shear);
}

/* Steps through nodes until `link` is a leaf or none. False if the tree is bad. */
SP_TARGET SP_INLINE bool SP_WIDE(reach_leaf)(const sp_traversal *traversal, lone_ray *ray,
                                             uint32_t *link, bool closest)
{
    const sp_bvh bvh = sp_split_bvh_of(traversal->pack);
    const uint32_t traits = traversal->options->traits;
    SP_WIDE(sp_wide_slabs) slabs;
    SP_WIDE(sp_widen_slabs)(ray->slabs, traversal->t_min, traversal->t_max, &slabs);
    do {
        if (*link >= bvh.node_count || --ray->visits_left < 0 ||
            ray->stack.height > SP_BVH_STACK - SP_DISK_BVH_WIDTH)
            return false;
        *link = SP_WIDE(sp_ray_step)(&slabs, traits, bvh.nodes + *link, &ray->stack, closest,
                                     ray->prefetcher);
    } while (!(*link & SP_DISK_BVH_LEAF));
    return true;
}

SP_TARGET bool SP_WIDE(sp_ray_descend)(sp_traversal *traversal, const sp_disk_bvh_tree *tree,
                                       const sp_swept_box *path)
{
    if (tree->root == SP_DISK_NONE)
        return true;
    sp_slabs slabs;
    SP_WIDE(sp_ray_aim)(traversal, tree, path, &slabs);
    const sp_bvh_prefetcher prefetcher = sp_split_bvh_prefetcher_of(traversal->pack);
    uint32_t links[SP_BVH_STACK];
    float entries[SP_BVH_STACK];
    links[0] = SP_DISK_NONE;
    entries[0] = -INFINITY;
    lone_ray ray = {
        &slabs, &prefetcher, {links, entries, 1}, SP_COUNT(traversal->pack, SBVH_NODES)};
    for (uint32_t link = tree->root;; link = links[--ray.stack.height]) {
        if (!(link & SP_DISK_BVH_LEAF) &&
            !(traversal->any_order ? SP_WIDE(reach_leaf)(traversal, &ray, &link, false)
                                   : SP_WIDE(reach_leaf)(traversal, &ray, &link, true)))
            return sp_traversal_fail(traversal);
        if (link == SP_DISK_NONE && ray.stack.height == 0)
            return true;
        sp_leaf leaf;
        if (!sp_leaf_open_indexed(traversal->pack, link, &leaf))
            return sp_traversal_fail(traversal);
        if (!traversal->any_order)
            sp_split_bvh_prefetch(&prefetcher, links[ray.stack.height - 1]);
        sp_sheared_vertices sheared;
        uint32_t lanes = SP_WIDE(sp_cull_indexed_for_ray)(&traversal->shear, leaf, &sheared) &
                         ((1u << leaf.count) - 1);
        if (!lanes)
            continue;
        if (!sp_ray_query_test_sheared((sp_ray_query *)traversal, leaf, lanes, &sheared))
            return false;
        if (!traversal->any_order)
            SP_WIDE(sp_ray_prune)(&ray.stack, traversal->t_max);
    }
}

#undef SP_WIDTH
