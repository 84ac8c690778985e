/* The rounds of a batch. A template on SP_WIDTH; see simd.h. */

/* The set of flights whose next links have all of `bits`. */
SP_TARGET SP_INLINE uint32_t SP_WIDE(flights_at)(const flight_pool *pool, uint32_t bits)
{
    uint32_t set = 0;
    SP_UNROLL
    for (uint32_t slot = 0; slot < RAYS_IN_FLIGHT; slot += SP_WIDTH)
        set |= SP_OP(has_bits)(pool->next_links + slot, bits) << slot;
    return set;
}

SP_TARGET SP_INLINE void SP_WIDE(step_nodes)(const ray_batch *batch, flight_pool *pool,
                                             const sp_bvh_prefetcher *prefetcher, uint32_t set,
                                             bool closest)
{
    const sp_bvh bvh = sp_split_bvh_of(batch->pack);
    const uint32_t traits = batch->options->traits;
    for (; set; set &= set - 1) {
        size_t slot = sp_lowest_bit(set);
        flight *ray = &pool->flights[slot];
        uint32_t link = pool->next_links[slot];
        sp_ray_stack stack = stack_of(ray);
        if (SP_UNLIKELY(link >= bvh.node_count || stack.height > SHORT_STACK - SP_DISK_BVH_WIDTH ||
                        !--ray->steps_left)) {
            pool->next_links[slot] = end_flight(ray, ABANDONED);
            continue;
        }
        const sp_traversal *traversal = &ray->query.traversal;
        SP_WIDE(sp_wide_slabs) slabs;
        SP_WIDE(sp_widen_slabs)(&ray->slabs, traversal->t_min, traversal->t_max, &slabs);
        link = SP_WIDE(sp_ray_step)(&slabs, traits, bvh.nodes + link, &stack, closest, NULL);
        ray->height = stack.height;
        pool->next_links[slot] = link;
        if (prefetcher)
            sp_split_bvh_prefetch(prefetcher, link);
    }
}

/* Lists the triangles that pass from `waiting` on, and returns the end of that list. */
SP_TARGET SP_INLINE candidates *SP_WIDE(step_leaves)(const ray_batch *batch, flight_pool *pool,
                                                     const sp_bvh_prefetcher *prefetcher,
                                                     uint32_t set, candidates *waiting)
{
    const sp_pack *pack = batch->pack;
    for (; set; set &= set - 1) {
        size_t slot = sp_lowest_bit(set);
        flight *ray = &pool->flights[slot];
        sp_leaf leaf;
        if (SP_UNLIKELY(!sp_leaf_open_indexed(pack, pool->next_links[slot], &leaf))) {
            pool->next_links[slot] = end_flight(ray, ABANDONED);
            continue;
        }
        uint32_t lanes =
            SP_WIDE(sp_cull_indexed_for_ray)(&ray->query.traversal.shear, leaf, &waiting->sheared) &
            ((1u << leaf.count) - 1);
        uint32_t link = pop_link(ray);
        pool->next_links[slot] = link;
        if (prefetcher)
            sp_split_bvh_prefetch(prefetcher, link);
        waiting->leaf_words = leaf.words;
        waiting->slot = (uint32_t)slot;
        waiting->lanes = lanes;
        waiting += lanes != 0;
    }
    return waiting;
}

SP_TARGET SP_INLINE void SP_WIDE(test_triangles)(const ray_batch *batch, flight_pool *pool,
                                                 const candidates *next, const candidates *last)
{
    for (; next < last; next++) {
        flight *ray = &pool->flights[next->slot];
        sp_traversal *traversal = &ray->query.traversal;
        sp_leaf leaf = sp_leaf_at(next->leaf_words);
        if (!(SP_UNLIKELY(batch->options->filter)
                  ? traversal->visit(traversal, leaf, next->lanes)
                  : sp_ray_query_test_sheared(&ray->query, leaf, next->lanes, &next->sheared))) {
            pool->next_links[next->slot] = end_flight(ray, STOPPED);
        } else if (batch->hits) {
            sp_ray_stack stack = stack_of(ray);
            stack.height++; /* the next link is still there */
            SP_WIDE(sp_ray_prune)(&stack, traversal->t_max);
            ray->height = stack.height;
            pool->next_links[next->slot] = pop_link(ray);
        }
    }
}

SP_TARGET static void SP_WIDE(run_rounds)(ray_batch *batch, flight_pool *pool)
{
    const sp_bvh_prefetcher addresses = sp_split_bvh_prefetcher_of(batch->pack);
    const sp_bvh_prefetcher *prefetcher =
        SP_COUNT(batch->pack, SBVH_NODES) > MAX_CACHED_NODES ? &addresses : NULL;
    pool->aim = SP_WIDE(sp_ray_aim);
    while (pool->busy) {
        uint32_t at_nodes = ~SP_WIDE(flights_at)(pool, SP_DISK_BVH_LEAF) & pool->busy;
        if (batch->hits)
            SP_WIDE(step_nodes)(batch, pool, prefetcher, at_nodes, true);
        else
            SP_WIDE(step_nodes)(batch, pool, prefetcher, at_nodes, false);

        uint32_t at_leaves =
            SP_WIDE(flights_at)(pool, SP_DISK_BVH_LEAF) & ~SP_WIDE(flights_at)(pool, SP_DISK_NONE);
        candidates waiting[RAYS_IN_FLIGHT];
        const candidates *last =
            SP_WIDE(step_leaves)(batch, pool, prefetcher, at_leaves & ~pool->in_instances, waiting);
        SP_WIDE(test_triangles)(batch, pool, waiting, last);

        transfer_flights(batch, pool,
                         (SP_WIDE(flights_at)(pool, SP_DISK_NONE) & pool->busy) |
                             (at_leaves & pool->in_instances));
    }
}

#undef SP_WIDTH
