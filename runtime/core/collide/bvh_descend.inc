/* The descent of one tree, written once for every width of vector. bvh.c includes it with
 *   WIDTH    the number of lanes,
 *   TARGET   the attribute that allows their instructions,
 * and gets descend1, descend4 or descend8. Each does the same arithmetic in the same order. */

#define JOIN_NOW(a, b, c) a##b##c
#define JOIN(a, b, c) JOIN_NOW(a, b, c)
#define WIDE(name) JOIN(name, WIDTH, )
#define LANES WIDE(sp_simd)
#define OP(name) JOIN(sp_simd, WIDTH, _##name)

/* A `slabs` in every lane. */
typedef struct WIDE(wide_slabs) {
    LANES entry[3], exit[3], inverse[3];
    LANES start, reach;
} WIDE(wide_slabs);

/* Which boxes the line meets, given the planes that it crosses first and last on each axis. */
TARGET SP_INLINE uint32_t WIDE(cross_boxes)(const WIDE(wide_slabs) * line, const LANES first[3],
                                            const LANES last[3], LANES *distance)
{
    LANES in_x = (first[0] - line->entry[0]) * line->inverse[0];
    LANES in_y = (first[1] - line->entry[1]) * line->inverse[1];
    LANES in_z = (first[2] - line->entry[2]) * line->inverse[2];
    LANES out_x = (last[0] - line->exit[0]) * line->inverse[0];
    LANES out_y = (last[1] - line->exit[1]) * line->inverse[1];
    LANES out_z = (last[2] - line->exit[2]) * line->inverse[2];
    *distance = OP(max)(OP(max)(in_x, in_y), OP(max)(in_z, line->start));
    return OP(at_most)(*distance, OP(min)(OP(min)(out_x, out_y), OP(min)(out_z, line->reach)));
}

TARGET SP_INLINE uint32_t WIDE(cross_children)(const WIDE(wide_slabs) * line,
                                               const uint32_t falling[3], uint32_t traits,
                                               const sp_disk_bvh_node *node, float *distances)
{
    uint32_t met = 0;
#if WIDTH == 4
    SP_UNROLL
#endif
    for (uint32_t lane = 0; lane < SP_DISK_BVH_WIDTH; lane += WIDTH) {
        const LANES first[3] = {OP(load)(node->bounds[0][falling[0]] + lane),
                                OP(load)(node->bounds[1][falling[1]] + lane),
                                OP(load)(node->bounds[2][falling[2]] + lane)};
        const LANES last[3] = {OP(load)(node->bounds[0][falling[0] ^ 1] + lane),
                               OP(load)(node->bounds[1][falling[1] ^ 1] + lane),
                               OP(load)(node->bounds[2][falling[2] ^ 1] + lane)};
        LANES distance;
        uint32_t crossed = WIDE(cross_boxes)(line, first, last, &distance);
        met |= (crossed & OP(having)(node->traits + lane, traits)) << lane;
        OP(store)(distances + lane, distance);
    }
    return met;
}

/* The triangles whose bounds the line meets. */
TARGET SP_INLINE uint32_t WIDE(cross_triangles)(const WIDE(wide_slabs) * line,
                                                const uint32_t falling[3], sp_leaf leaf)
{
    uint32_t met = 0;
    for (uint32_t lane = 0; lane < leaf.count; lane += WIDTH) {
        LANES first[3];
        LANES last[3];
        SP_UNROLL
        for (uint32_t axis = 0; axis < 3; axis++) {
            LANES a = OP(load)(sp_leaf_row(leaf, axis) + lane);
            LANES b = OP(load)(sp_leaf_row(leaf, axis + 3) + lane);
            LANES c = OP(load)(sp_leaf_row(leaf, axis + 6) + lane);
            LANES low = OP(min)(OP(min)(a, b), c);
            LANES high = OP(max)(OP(max)(a, b), c);
            first[axis] = falling[axis] ? high : low;
            last[axis] = falling[axis] ? low : high;
        }
        LANES distance;
        met |= WIDE(cross_boxes)(line, first, last, &distance) << lane;
    }
    return met;
}

/* One corner of each triangle, as seen along the ray. ray.c repeats this arithmetic exactly. */
TARGET SP_INLINE void WIDE(shear_corners)(const sp_shear *shear, sp_leaf leaf, uint32_t corner,
                                          uint32_t lane, LANES *x, LANES *y)
{
    const uint32_t *rows = sp_leaf_row(leaf, 3 * corner) + lane;
    LANES z = OP(load)(rows + shear->axes[2] * leaf.count) - shear->origin[2];
    *x = (OP(load)(rows + shear->axes[0] * leaf.count) - shear->origin[0]) - z * shear->slopes[0];
    *y = (OP(load)(rows + shear->axes[1] * leaf.count) - shear->origin[1]) - z * shear->slopes[1];
}

/* The triangles that the ray's line may pierce. Rounding can turn an edge's sign into zero but
 * never into the opposite, and zero passes, so none is lost. */
TARGET SP_INLINE uint32_t WIDE(pierce_triangles)(const sp_shear *shear, sp_leaf leaf)
{
    uint32_t pierced = 0;
    for (uint32_t lane = 0; lane < (WIDTH == SP_DISK_BVH_WIDTH ? 1 : leaf.count); lane += WIDTH) {
        LANES x[3];
        LANES y[3];
        WIDE(shear_corners)(shear, leaf, 0, lane, &x[0], &y[0]);
        WIDE(shear_corners)(shear, leaf, 1, lane, &x[1], &y[1]);
        WIDE(shear_corners)(shear, leaf, 2, lane, &x[2], &y[2]);
        LANES a = x[1] * y[2] - y[1] * x[2];
        LANES b = x[2] * y[0] - y[2] * x[0];
        LANES c = x[0] * y[1] - y[0] * x[1];
        pierced |= (OP(at_most)(OP(splat)(0), OP(min)(OP(min)(a, b), c)) |
                    OP(at_most)(OP(max)(OP(max)(a, b), c), OP(splat)(0)))
                   << lane;
    }
    return pierced;
}

TARGET SP_INLINE bool WIDE(visit_leaf)(sp_traversal *traversal, const WIDE(wide_slabs) * line,
                                       const uint32_t falling[3], uint32_t link)
{
    sp_leaf leaf;
    if (!sp_leaf_open(traversal->pack, link, &leaf))
        return sp_traversal_fail(traversal);
    uint32_t lanes = traversal->is_ray ? WIDE(pierce_triangles)(&traversal->shear, leaf)
                                       : WIDE(cross_triangles)(line, falling, leaf);
    lanes &= (1u << leaf.count) - 1;
    return !lanes || traversal->visit(traversal, leaf, lanes);
}

TARGET static bool WIDE(descend)(sp_traversal *traversal, const sp_disk_bvh_tree *tree,
                                 const sp_swept_box *along, instance_visitor *visit_instance)
{
    const slabs narrow = slabs_of(along, &tree->bounds);
    WIDE(wide_slabs) line;
    SP_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        line.entry[axis] = OP(splat)(narrow.entry[axis]);
        line.exit[axis] = OP(splat)(narrow.exit[axis]);
        line.inverse[axis] = OP(splat)(narrow.inverse[axis]);
    }
    line.start = OP(splat)(traversal->t_min);
    line.reach = OP(splat)(traversal->t_max);

    const sp_disk_bvh_node *nodes = SP_ARRAY(traversal->pack, BVH_NODES);
    const uint32_t node_count = SP_COUNT(traversal->pack, BVH_NODES);
    const uint32_t traits = traversal->options->traits;
    uint32_t visits_left = node_count; /* more, and the links go round in a circle */
    waiting stack[SP_BVH_STACK];
    waiting *top = stack;
    for (uint32_t link = tree->root;;) {
        if (!(link & SP_DISK_BVH_LEAF)) {
            if (link >= node_count || !visits_left--)
                return sp_traversal_fail(traversal);
            float distances[SP_DISK_BVH_WIDTH];
            const sp_disk_bvh_node *node = nodes + link;
            uint32_t met = WIDE(cross_children)(&line, narrow.falling, traits, node, distances);
            if (met) {
                if (top > stack + SP_BVH_STACK - SP_DISK_BVH_WIDTH)
                    return sp_traversal_fail(traversal);
                link = traversal->any_order
                           ? choose_last_child(traversal->pack, node, met, &top)
                           : choose_nearest_child(traversal->pack, node, met, distances, &top);
                continue;
            }
        } else {
            if (!(visit_instance ? visit_instance(traversal, link & SP_DISK_BVH_FIRST)
                                 : WIDE(visit_leaf)(traversal, &line, narrow.falling, link)))
                return false;
            line.reach = OP(splat)(traversal->t_max);
        }
        do {
            if (top == stack)
                return true;
        } while (waiting_distance(*--top) > traversal->t_max);
        link = (uint32_t)*top;
    }
}

#undef OP
#undef LANES
#undef WIDE
#undef JOIN
#undef JOIN_NOW
#undef TARGET
#undef WIDTH
