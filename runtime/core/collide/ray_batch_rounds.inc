/* One round of a batch. A template on SP_WIDTH; see simd.h. A queue is rewritten while it is read,
 * which is safe because each ray read adds at most one. */

/* Replaces the node on top of the stack by the children that the ray meets, and gives the new top.
 * For a closest hit the nearest goes on top, and the others stay in their stored order. */
SP_TARGET SP_INLINE uint32_t SP_WIDE(step_node)(flight *ray, const sp_disk_bvh_node *node,
                                                uint32_t traits, bool closest)
{
    SP_WIDE(sp_wide_slabs) slabs;
    const sp_traversal *traversal = &ray->query.traversal;
    SP_WIDE(sp_widen_slabs)(&ray->slabs, traversal->t_min, traversal->t_max, &slabs);
    float entries[SP_DISK_BVH_WIDTH];
    uint32_t met = SP_WIDE(sp_test_children)(&slabs, traits, node, entries);
    size_t height = ray->height - 1;
    if (closest) {
        uint32_t nearest = SP_OP(least_of_eight)(entries, met);
        uint32_t others = lane_lists[met & ~(1u << nearest)];
        SP_OP(permute_eight)(ray->links + height, node->links, others, others >> 24);
        SP_OP(permute_eight)(ray->entries + height, entries, others, others >> 24);
        height += others >> 24;
        ray->links[height] = node->links[nearest];
        height += met >> nearest & 1;
    } else {
        uint32_t all = lane_lists[met];
        SP_OP(permute_eight)(ray->links + height, node->links, all, all >> 24);
        height += all >> 24;
    }
    ray->height = (uint32_t)height;
    return ray->links[height - 1];
}

SP_TARGET SP_INLINE void SP_WIDE(step_nodes)(const ray_batch *batch, flight_queues *queues,
                                             bool closest)
{
    const sp_bvh bvh = sp_bvh_of(batch->pack);
    const sp_bvh_prefetcher prefetcher = sp_bvh_prefetcher_of(batch->pack);
    const uint32_t traits = batch->options->traits;
    flight **last = queues->nodes.items + queues->nodes.count;
    queues->nodes.count = 0;
    queue_ends ends = ends_of(queues);
    for (flight **next = queues->nodes.items; next < last; next++) {
        flight *ray = *next;
        uint32_t link = ray->links[ray->height - 1];
        if (link >= bvh.node_count || ray->height > SHORT_STACK - SP_DISK_BVH_WIDTH ||
            !--ray->steps_left) {
            end_flight(&ends, ray, ABANDONED);
            continue;
        }
        link = SP_WIDE(step_node)(ray, bvh.nodes + link, traits, closest);
        sp_bvh_prefetch(&prefetcher, link);
        enqueue_flight(&ends, ray, link, 1);
    }
    keep_ends(queues, ends);
}

SP_TARGET SP_INLINE void SP_WIDE(step_leaves)(const ray_batch *batch, flight_queues *queues)
{
    const sp_pack *pack = batch->pack;
    const sp_bvh_prefetcher prefetcher = sp_bvh_prefetcher_of(pack);
    flight **last = queues->leaves.items + queues->leaves.count;
    flight **triangles = queues->triangles.items;
    queues->leaves.count = 0;
    queue_ends ends = ends_of(queues);
    for (flight **next = queues->leaves.items; next < last; next++) {
        flight *ray = *next;
        sp_leaf leaf;
        if (!sp_leaf_open(pack, ray->links[--ray->height], &leaf)) {
            end_flight(&ends, ray, ABANDONED);
            continue;
        }
        uint32_t link = ray->links[ray->height - 1];
        sp_bvh_prefetch(&prefetcher, link);
        uint32_t lanes =
            SP_WIDE(sp_cull_for_ray)(&ray->query.traversal.shear, leaf) & ((1u << leaf.count) - 1);
        ray->leaf = leaf;
        ray->lanes = lanes;
        *triangles = ray;
        triangles += lanes != 0;
        enqueue_flight(&ends, ray, link, lanes == 0);
    }
    queues->triangles.count = (size_t)(triangles - queues->triangles.items);
    keep_ends(queues, ends);
}

/* Takes off the stack whatever lies beyond the closest hit so far. */
SP_TARGET SP_INLINE void SP_WIDE(prune_stack)(flight *ray)
{
    const SP_LANES t_max = SP_OP(splat)(ray->query.traversal.t_max);
    uint32_t kept = 0;
    for (uint32_t first = 0; first < ray->height; first += 8) {
        uint32_t near_enough = 0;
        for (uint32_t lane = 0; lane < 8; lane += SP_WIDTH)
            near_enough |= SP_OP(at_most)(SP_OP(load)(ray->entries + first + lane), t_max) << lane;
        uint32_t list = lane_lists[near_enough & ((1u << sp_min_u32(ray->height - first, 8)) - 1)];
        SP_OP(permute_eight)(ray->links + kept, ray->links + first, list, list >> 24);
        SP_OP(permute_eight)(ray->entries + kept, ray->entries + first, list, list >> 24);
        kept += list >> 24;
    }
    ray->height = kept;
}

SP_TARGET SP_INLINE void SP_WIDE(test_triangles)(flight_queues *queues, bool closest)
{
    queue_ends ends = ends_of(queues);
    for (size_t i = 0; i < queues->triangles.count; i++) {
        flight *ray = queues->triangles.items[i];
        sp_traversal *traversal = &ray->query.traversal;
        if (!traversal->visit(traversal, ray->leaf, ray->lanes)) {
            end_flight(&ends, ray, STOPPED);
            continue;
        }
        if (closest)
            SP_WIDE(prune_stack)(ray);
        enqueue_flight(&ends, ray, ray->links[ray->height - 1], 1);
    }
    keep_ends(queues, ends);
}

SP_TARGET static void SP_WIDE(run_round)(const ray_batch *batch, flight_queues *queues)
{
    if (batch->hits)
        SP_WIDE(step_nodes)(batch, queues, true);
    else
        SP_WIDE(step_nodes)(batch, queues, false);
    SP_WIDE(step_leaves)(batch, queues);
    SP_WIDE(test_triangles)(queues, batch->hits != NULL);
}

#undef SP_WIDTH
