/* Tests all of a node's children, or all of a leaf's triangles, at once. A template on SP_WIDTH;
 * see simd.h. Every width does the same arithmetic in the same order.
 *
 * A test of triangles only culls: it may pass one that is not touched, but never drops one that is.
 * It gives a bit for each lane, and those beyond the leaf's count mean nothing. */

/* An sp_slabs in every lane, with the range of t. */
typedef struct SP_WIDE(sp_wide_slabs) {
    SP_LANES leading[3], trailing[3], minus_inverse[3];
    SP_LANES t_min, t_max;
    uint32_t near_offsets[3], far_offsets[3];
} SP_WIDE(sp_wide_slabs);

SP_TARGET SP_INLINE void SP_WIDE(sp_widen_slabs)(const sp_slabs *slabs, float t_min, float t_max,
                                                 SP_WIDE(sp_wide_slabs) * wide)
{
    SP_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        wide->leading[axis] = SP_OP(splat)(slabs->leading[axis]);
        wide->trailing[axis] = SP_OP(splat)(slabs->trailing[axis]);
        wide->minus_inverse[axis] = SP_OP(splat)(slabs->minus_inverse[axis]);
        wide->near_offsets[axis] = slabs->near_offsets[axis];
        wide->far_offsets[axis] = slabs->far_offsets[axis];
    }
    wide->t_min = SP_OP(splat)(t_min);
    wide->t_max = SP_OP(splat)(t_max);
}

/* The slab test, given the boxes' near and far sides on each axis. A box is met if its `entry` is
 * at most the t at which it is left, which is returned. */
SP_TARGET SP_INLINE SP_LANES SP_WIDE(sp_clip_to_boxes)(const SP_WIDE(sp_wide_slabs) * slabs,
                                                       const SP_LANES nearer[3],
                                                       const SP_LANES farther[3], SP_LANES *entry)
{
    SP_LANES in_x = (slabs->leading[0] - nearer[0]) * slabs->minus_inverse[0];
    SP_LANES in_y = (slabs->leading[1] - nearer[1]) * slabs->minus_inverse[1];
    SP_LANES in_z = (slabs->leading[2] - nearer[2]) * slabs->minus_inverse[2];
    SP_LANES out_x = (slabs->trailing[0] - farther[0]) * slabs->minus_inverse[0];
    SP_LANES out_y = (slabs->trailing[1] - farther[1]) * slabs->minus_inverse[1];
    SP_LANES out_z = (slabs->trailing[2] - farther[2]) * slabs->minus_inverse[2];
    *entry = SP_OP(max)(SP_OP(max)(in_x, in_y), SP_OP(max)(in_z, slabs->t_min));
    return SP_OP(min)(SP_OP(min)(out_x, out_y), SP_OP(min)(out_z, slabs->t_max));
}

SP_TARGET SP_INLINE uint32_t SP_WIDE(sp_test_boxes)(const SP_WIDE(sp_wide_slabs) * slabs,
                                                    const SP_LANES nearer[3],
                                                    const SP_LANES farther[3], SP_LANES *entry)
{
    SP_LANES exit = SP_WIDE(sp_clip_to_boxes)(slabs, nearer, farther, entry);
    return SP_OP(at_most)(*entry, exit);
}

/* The same for a node's children from `lane` on. */
SP_TARGET SP_INLINE SP_LANES SP_WIDE(sp_clip_to_children)(const SP_WIDE(sp_wide_slabs) * slabs,
                                                          const sp_disk_bvh_node *node,
                                                          uint32_t lane, SP_LANES *entry)
{
    const char *rows = (const char *)node + lane * sizeof(float);
    SP_LANES nearer[3];
    SP_LANES farther[3];
    SP_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        nearer[axis] = SP_OP(load)(rows + slabs->near_offsets[axis]);
        farther[axis] = SP_OP(load)(rows + slabs->far_offsets[axis]);
    }
    return SP_WIDE(sp_clip_to_boxes)(slabs, nearer, farther, entry);
}

/* The children that are met and have all of `traits`. `entries` gets each one's t. */
SP_TARGET SP_INLINE uint32_t SP_WIDE(sp_test_children)(const SP_WIDE(sp_wide_slabs) * slabs,
                                                       uint32_t traits,
                                                       const sp_disk_bvh_node *node, float *entries)
{
    uint32_t met = 0;
#if SP_WIDTH == 4
    SP_UNROLL
#endif
    for (uint32_t lane = 0; lane < SP_DISK_BVH_WIDTH; lane += SP_WIDTH) {
        SP_LANES entry;
        SP_LANES exit = SP_WIDE(sp_clip_to_children)(slabs, node, lane, &entry);
        met |= (SP_OP(at_most)(entry, exit) & SP_OP(has_bits)(node->traits + lane, traits)) << lane;
        SP_OP(store)(entries + lane, entry);
    }
    return met;
}

/* The lanes that a loop over a leaf must cover. One vector of eight always does. */
#define SP_LEAF_LANES(leaf) (SP_WIDTH == SP_DISK_BVH_WIDTH ? 1 : (leaf).count)

/* One coordinate of one corner, of the triangles from `lane` on. */
SP_TARGET SP_INLINE SP_LANES SP_WIDE(sp_load_coordinate)(sp_leaf leaf, uint32_t lane,
                                                         uint32_t corner, uint32_t axis)
{
    if (!leaf.vertex_count)
        return SP_OP(load)(sp_leaf_slot_row(leaf, 3 * corner + axis) + lane);
    return SP_OP(look_up)(sp_leaf_vertex_row(leaf, axis), sp_leaf_triangles(leaf) + lane,
                          4 * corner);
}

/* ---- Rays ---- */

/* Points as seen along the ray, whose z is returned. `point` is in the order of the shear's axes.
 * ray.c repeats this arithmetic exactly. */
SP_TARGET SP_INLINE SP_LANES SP_WIDE(sp_shear_points)(const sp_shear *shear,
                                                      const SP_LANES point[3], SP_LANES *x,
                                                      SP_LANES *y)
{
    SP_LANES z = point[2] - shear->origin[2];
    *x = (point[0] - shear->origin[0]) - z * shear->slopes[0];
    *y = (point[1] - shear->origin[1]) - z * shear->slopes[1];
    return z;
}

/* The triangles whose edge functions agree in sign at (0, 0). Rounding can turn a sign into zero
 * but never into the opposite, and zero passes, so none is lost. */
SP_TARGET SP_INLINE uint32_t SP_WIDE(sp_test_edges)(const SP_LANES x[3], const SP_LANES y[3])
{
    SP_LANES a = x[1] * y[2] - y[1] * x[2];
    SP_LANES b = x[2] * y[0] - y[2] * x[0];
    SP_LANES c = x[0] * y[1] - y[0] * x[1];
    return SP_OP(at_most)(SP_OP(splat)(0), SP_OP(min)(SP_OP(min)(a, b), c)) |
           SP_OP(at_most)(SP_OP(max)(SP_OP(max)(a, b), c), SP_OP(splat)(0));
}

#if SP_WIDTH > 1
/* Shears each vertex once, into `sheared`, and then hands the results out to the corners. */
SP_TARGET SP_INLINE uint32_t SP_WIDE(sp_cull_indexed_for_ray)(const sp_shear *shear, sp_leaf leaf,
                                                              sp_sheared_vertices *sheared)
{
    const uint32_t *rows[3] = {sp_leaf_vertex_row(leaf, shear->axes[0]),
                               sp_leaf_vertex_row(leaf, shear->axes[1]),
                               sp_leaf_vertex_row(leaf, shear->axes[2])};
    SP_LANES xs[SP_DISK_SBVH_MAX_VERTICES / SP_WIDTH];
    SP_LANES ys[SP_DISK_SBVH_MAX_VERTICES / SP_WIDTH];
    SP_LANES zs[SP_DISK_SBVH_MAX_VERTICES / SP_WIDTH];
    SP_UNROLL
    for (size_t i = 0; i < SP_DISK_SBVH_MAX_VERTICES / SP_WIDTH; i++) {
        const SP_LANES point[3] = {SP_OP(load)(rows[0] + i * SP_WIDTH),
                                   SP_OP(load)(rows[1] + i * SP_WIDTH),
                                   SP_OP(load)(rows[2] + i * SP_WIDTH)};
        zs[i] = SP_WIDE(sp_shear_points)(shear, point, &xs[i], &ys[i]);
    }
    uint32_t passed = 0;
    for (uint32_t lane = 0; lane < SP_LEAF_LANES(leaf); lane += SP_WIDTH) {
        SP_LANES x[3];
        SP_LANES y[3];
        SP_UNROLL
        for (uint32_t corner = 0; corner < 3; corner++) {
            x[corner] = SP_OP(look_up)(xs, sp_leaf_triangles(leaf) + lane, 4 * corner);
            y[corner] = SP_OP(look_up)(ys, sp_leaf_triangles(leaf) + lane, 4 * corner);
        }
        passed |= SP_WIDE(sp_test_edges)(x, y) << lane;
    }
    SP_UNROLL
    for (size_t i = 0; i < SP_DISK_SBVH_MAX_VERTICES / SP_WIDTH; i++) {
        SP_OP(store)(sheared->x + i * SP_WIDTH, xs[i]);
        SP_OP(store)(sheared->y + i * SP_WIDTH, ys[i]);
        SP_OP(store)(sheared->z + i * SP_WIDTH, zs[i]);
    }
    return passed;
}
#endif

/* The triangles that the ray's line may pass through. */
SP_TARGET SP_INLINE uint32_t SP_WIDE(sp_cull_for_ray)(const sp_shear *shear, sp_leaf leaf)
{
#if SP_WIDTH > 1
    sp_sheared_vertices unused;
    if (leaf.vertex_count)
        return SP_WIDE(sp_cull_indexed_for_ray)(shear, leaf, &unused);
#endif
    uint32_t passed = 0;
    for (uint32_t lane = 0; lane < SP_LEAF_LANES(leaf); lane += SP_WIDTH) {
        SP_LANES x[3];
        SP_LANES y[3];
        SP_UNROLL
        for (uint32_t corner = 0; corner < 3; corner++) {
            const SP_LANES point[3] = {
                SP_WIDE(sp_load_coordinate)(leaf, lane, corner, shear->axes[0]),
                SP_WIDE(sp_load_coordinate)(leaf, lane, corner, shear->axes[1]),
                SP_WIDE(sp_load_coordinate)(leaf, lane, corner, shear->axes[2])};
            SP_WIDE(sp_shear_points)(shear, point, &x[corner], &y[corner]);
        }
        passed |= SP_WIDE(sp_test_edges)(x, y) << lane;
    }
    return passed;
}

/* ---- Shapes ---- */

typedef struct SP_WIDE(sp_wide_vec3) {
    SP_LANES xyz[3];
} SP_WIDE(sp_wide_vec3);
#define SP_POINTS SP_WIDE(sp_wide_vec3)

SP_TARGET SP_INLINE SP_LANES SP_WIDE(sp_wide_dot)(SP_POINTS a, SP_POINTS b)
{
    return a.xyz[0] * b.xyz[0] + a.xyz[1] * b.xyz[1] + a.xyz[2] * b.xyz[2];
}

SP_TARGET SP_INLINE SP_LANES SP_WIDE(sp_wide_along)(SP_POINTS a, sp_vec3 v)
{
    return a.xyz[0] * v.x + a.xyz[1] * v.y + a.xyz[2] * v.z;
}

/* a - v * times */
SP_TARGET SP_INLINE SP_POINTS SP_WIDE(sp_wide_less)(SP_POINTS a, sp_vec3 v, SP_LANES times)
{
    return (SP_POINTS){{a.xyz[0] - times * v.x, a.xyz[1] - times * v.y, a.xyz[2] - times * v.z}};
}

SP_TARGET SP_INLINE SP_LANES SP_WIDE(sp_wide_clamp)(SP_LANES x, float low, float high)
{
    return SP_OP(min)(SP_OP(max)(x, SP_OP(splat)(low)), SP_OP(splat)(high));
}

SP_TARGET SP_INLINE SP_LANES SP_WIDE(sp_wide_abs)(SP_LANES x)
{
    return SP_OP(max)(x, -x);
}

/* The triangles whose bounds the swept box meets. */
SP_TARGET SP_INLINE uint32_t SP_WIDE(sp_test_bounds)(const SP_WIDE(sp_wide_slabs) * slabs,
                                                     const SP_POINTS corners[3])
{
    SP_LANES nearer[3];
    SP_LANES farther[3];
    SP_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        SP_LANES a = corners[0].xyz[axis];
        SP_LANES low = SP_OP(min)(SP_OP(min)(a, corners[1].xyz[axis]), corners[2].xyz[axis]);
        SP_LANES high = SP_OP(max)(SP_OP(max)(a, corners[1].xyz[axis]), corners[2].xyz[axis]);
        bool falls = slabs->near_offsets[axis] > slabs->far_offsets[axis];
        nearer[axis] = falls ? high : low;
        farther[axis] = falls ? low : high;
    }
    SP_LANES entry;
    return SP_WIDE(sp_test_boxes)(slabs, nearer, farther, &entry);
}

/* Carries corners into world space, as sp_transform_point would, and then to the path's origin. */
SP_TARGET SP_INLINE void SP_WIDE(sp_center_corners)(const sp_traversal *traversal,
                                                    SP_POINTS corners[3])
{
    const float *rows = traversal->frame.transform;
    for (int i = 0; i < 3 && rows; i++) {
        SP_POINTS local = corners[i];
        SP_UNROLL
        for (size_t axis = 0; axis < 3; axis++)
            corners[i].xyz[axis] =
                SP_WIDE(sp_wide_along)(local, sp_v3_load(rows + 4 * axis)) + rows[4 * axis + 3];
    }
    SP_UNROLL
    for (int i = 0; i < 3; i++)
        corners[i] = SP_WIDE(sp_wide_less)(corners[i], traversal->path.origin, SP_OP(splat)(1));
}

/* The triangles that a capsule passes by. The one separating axis tried runs from the nearest part
 * of its path to a triangle's centre, which settles most triangles that are smaller than it. */
SP_TARGET SP_INLINE uint32_t SP_WIDE(sp_capsule_misses)(const sp_traversal *traversal,
                                                        SP_POINTS corners[3])
{
    const sp_capsule_cull *capsule = traversal->capsule;
    const sp_vec3 move = traversal->path.direction;
    SP_WIDE(sp_center_corners)(traversal, corners);
    SP_POINTS away;
    SP_LANES size = SP_OP(splat)(0);
    SP_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        SP_LANES a = corners[0].xyz[axis];
        SP_LANES b = corners[1].xyz[axis];
        SP_LANES c = corners[2].xyz[axis];
        away.xyz[axis] = (a + b + c) * (1.0f / 3);
        size = SP_OP(max)(
            size, SP_OP(max)(SP_OP(max)(SP_OP(max)(a, b), c), -SP_OP(min)(SP_OP(min)(a, b), c)));
    }
    SP_LANES own_reach = SP_OP(splat)(0); /* of the axis and the move, along `away` */
    if (!capsule->is_still_sphere) {
        SP_LANES along =
            SP_WIDE(sp_wide_clamp)(SP_WIDE(sp_wide_along)(away, capsule->per_axis), -1, 1);
        SP_LANES time = SP_WIDE(sp_wide_along)(SP_WIDE(sp_wide_less)(away, capsule->axis, along),
                                               capsule->per_move);
        away = SP_WIDE(sp_wide_less)(away, move, SP_WIDE(sp_wide_clamp)(time, 0, traversal->t_max));
        along = SP_WIDE(sp_wide_clamp)(SP_WIDE(sp_wide_along)(away, capsule->per_axis), -1, 1);
        away = SP_WIDE(sp_wide_less)(away, capsule->axis, along);
        own_reach =
            SP_WIDE(sp_wide_abs)(SP_WIDE(sp_wide_along)(away, capsule->axis)) +
            SP_OP(max)(SP_WIDE(sp_wide_along)(away, move), SP_OP(splat)(0)) * traversal->t_max;
    }
    SP_LANES gap = SP_OP(min)(SP_WIDE(sp_wide_dot)(corners[0], away),
                              SP_OP(min)(SP_WIDE(sp_wide_dot)(corners[1], away),
                                         SP_WIDE(sp_wide_dot)(corners[2], away))) -
                   own_reach;
    SP_LANES needed = size * SP_CAPSULE_CULL_ROUNDING + capsule->clearance;
    return SP_OP(below)(needed * needed * SP_WIDE(sp_wide_dot)(away, away),
                        gap * SP_WIDE(sp_wide_abs)(gap));
}

/* The triangles that a box, or the capsule within it, may touch. `slabs` may be NULL. */
SP_TARGET SP_INLINE uint32_t SP_WIDE(sp_cull_for_shape)(const sp_traversal *traversal,
                                                        const sp_slabs *slabs, sp_leaf leaf)
{
    uint32_t passed = 0;
    for (uint32_t lane = 0; lane < SP_LEAF_LANES(leaf); lane += SP_WIDTH) {
        SP_POINTS corners[3];
        SP_UNROLL
        for (uint32_t corner = 0; corner < 3; corner++)
            corners[corner] = (SP_POINTS){{SP_WIDE(sp_load_coordinate)(leaf, lane, corner, 0),
                                           SP_WIDE(sp_load_coordinate)(leaf, lane, corner, 1),
                                           SP_WIDE(sp_load_coordinate)(leaf, lane, corner, 2)}};
        uint32_t met = (1u << SP_WIDTH) - 1;
        if (slabs) {
            SP_WIDE(sp_wide_slabs) wide;
            SP_WIDE(sp_widen_slabs)(slabs, traversal->t_min, traversal->t_max, &wide);
            met = SP_WIDE(sp_test_bounds)(&wide, corners);
        }
        if (met && traversal->capsule)
            met &= ~SP_WIDE(sp_capsule_misses)(traversal, corners);
        passed |= met << lane;
    }
    return passed;
}

#undef SP_POINTS
#undef SP_LEAF_LANES
#undef SP_WIDTH
