/* The part of box_flow.c that works on vectors. It is included once for each width, with WIDTH and
 * TARGET defined. Every width gives the same bits. */

#define PASTE(a, b, c) a##b##c
#define JOIN(a, b, c) PASTE(a, b, c)
#define FLOATS JOIN(sp_simd, WIDTH, )
#define OP(operation) JOIN(sp_simd, WIDTH, _##operation)
#define WIDE(name) JOIN(name, _, WIDTH)
#define VECTOR_LANES ((1u << WIDTH) - 1)

/* The lowest lane of each vector that has any of `lanes`. */
SP_INLINE uint32_t WIDE(vectors_of_lanes)(uint32_t lanes)
{
    for (int i = 1; i < WIDTH; i *= 2)
        lanes |= lanes >> i;
    return lanes & UINT32_MAX / VECTOR_LANES;
}

/* Cuts the windows of the vector that starts at `lane` to the directions to a target. Returns a bit
 * for each lane that has any left. The others are CLOSED. */
TARGET SP_INLINE uint32_t WIDE(cut_windows)(const sp_box_flow *flow, uint32_t lane, const target *t,
                                            const windows *within, windows *cut)
{
    const FLOATS min_depth = OP(splat)(SP_FLOW_MIN_DEPTH);
    FLOATS down[3], up[3], sides[4];
    SP_UNROLL
    for (int i = 0; i < 3; i++) {
        down[i] = OP(min)(OP(load)(&flow->high[i][lane]) - t->low[i], OP(splat)(t->max_down[i]));
        up[i] = OP(min)(t->high[i] - OP(load)(&flow->low[i][lane]), OP(splat)(t->max_up[i]));
    }
    FLOATS far_scale = 1 / OP(max)(up[2], min_depth);
    FLOATS near_scale = 1 / OP(max)(-down[2], min_depth);
    SP_UNROLL
    for (int i = 0; i < 4; i++) {
        FLOATS reach = i < 2 ? down[i] : up[i - 2];
        sides[i] = OP(min)(OP(max)(reach * near_scale, reach * far_scale),
                           OP(load)(&within->sides[i][lane]));
    }
    FLOATS least = OP(min)(OP(min)(sides[0] + sides[2], sides[1] + sides[3]),
                           OP(min)(down[0] + up[0], down[1] + up[1]));
    least = OP(min)(least, OP(min)(down[2] + up[2], up[2] - min_depth));
    FLOATS cap = least * FLT_MAX + 1; /* at least 1, or far below CLOSED */
    SP_UNROLL
    for (int i = 0; i < 4; i++)
        OP(store)(&cut->sides[i][lane], OP(max)(OP(min)(sides[i], cap), OP(splat)(CLOSED)));
    return OP(at_most)(OP(splat)(0), least) << lane;
}

/* Returns a bit for each lane that grew. */
TARGET SP_INLINE uint32_t WIDE(widen_windows)(uint32_t lane, windows *known, const windows *more)
{
    uint32_t held = VECTOR_LANES;
    SP_UNROLL
    for (int i = 0; i < 4; i++) {
        FLOATS old = OP(load)(&known->sides[i][lane]);
        FLOATS offered = OP(load)(&more->sides[i][lane]);
        held &= OP(at_most)(offered, old);
        OP(store)(&known->sides[i][lane], OP(max)(offered, old));
    }
    return (held ^ VECTOR_LANES) << lane;
}

TARGET static void WIDE(follow_portals)(sp_box_flow *flow, visit *from)
{
    const sp_vis_cell *cell = &flow->graph->cells[from->cell];
    uint32_t vectors = WIDE(vectors_of_lanes)(from->grown);
    from->grown = 0;
    flow->work_left -= cell->portal_count;
    for (uint32_t i = 0; i < cell->portal_count; i++) {
        const sp_disk_vis_portal *portal = &flow->graph->portals[cell->first_portal + i];
        target t;
        if (!target_of_portal(flow, portal, &t))
            continue;
        windows through;
        uint32_t open = 0;
        for (uint32_t left = vectors; left; left &= left - 1)
            open |= WIDE(cut_windows)(flow, sp_lowest_bit(left), &t, &from->windows, &through);
        if (!open)
            continue;
        visit *to = visit_cell(flow, portal->target >> SP_DISK_VIS_HEADING_BITS);
        uint32_t grown = 0;
        for (uint32_t left = vectors; left; left &= left - 1)
            grown |= WIDE(widen_windows)(sp_lowest_bit(left), &to->windows, &through);
        note_growth(flow, to, grown);
    }
}

TARGET static void WIDE(mark_contents)(sp_box_flow *flow, const visit *in, uint32_t *seen)
{
    const sp_flat_graph *graph = flow->graph;
    const sp_vis_cell *cell = &graph->cells[in->cell];
    seen[graph->item_count + cell->zone] |= in->open;
    flow->work_left -= cell->content_count / CONTENTS_PER_PORTAL;
    for (uint32_t i = 0; i < cell->content_count; i++) {
        const sp_disk_vis_content *content = &graph->contents[cell->first_content + i];
        uint32_t unseen = in->open & ~seen[content->item];
        if (!unseen)
            continue;
        target t;
        target_of_box(flow, &content->bounds, &t);
        windows through;
        for (uint32_t left = WIDE(vectors_of_lanes)(unseen); left; left &= left - 1)
            seen[content->item] |=
                WIDE(cut_windows)(flow, sp_lowest_bit(left), &t, &in->windows, &through);
    }
}

#undef WIDTH
#undef TARGET
