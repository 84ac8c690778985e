/* From-region visibility by portal flow: the method of runtime/core/vis/portal_flow.c, with a box
 * in place of the eye. The directions from anywhere in a source S to anywhere in a portal P are
 * those of the box P - S.
 *
 * Neighbouring sources reach nearly the same cells, so they share one walk, with a lane of each
 * vector for each.  Invariant: a
 * lane's windows depend only on its own source, and not on the order in which cells are visited. */
#include "tools/pvsgen/box_flow.h"

#include "runtime/core/base/simd.h"
#include "runtime/core/vis/portal_flow.h"

/* In work: most contents are already seen, and are passed over. */
#define CONTENTS_PER_PORTAL 4

#define SLAB_COUNT 512u

/* Less than any side of a window that is not empty. */
#define CLOSED (-2.0f)

/* An sp_window in each lane. */
typedef struct windows {
    float sides[4][SP_FLOW_LANES];
} windows;

typedef struct visit {
    windows windows;
    uint32_t cell;
    uint32_t slab, next; /* while it is queued */
    uint32_t open;       /* a bit for each lane that has come here */
    uint32_t grown;      /* and for each whose window has grown since the portals were followed */
} visit;

struct sp_box_flow {
    const sp_flat_graph *graph;
    void (*follow_portals)(sp_box_flow *flow, visit *from);
    void (*mark_contents)(sp_box_flow *flow, const visit *in, uint32_t *seen);
    uint32_t *visit_of_cell; /* plus one; 0 if the present face has not reached it */
    visit *visits;
    uint32_t visit_count;
    /* The cells to visit, in a queue for each slab of depth. Sight only goes deeper, so a slab that
     * is finished is seldom entered again. */
    struct {
        uint32_t first, last; /* visits, plus one */
    } slabs[SLAB_COUNT];
    uint32_t slab, slab_count; /* those before `slab` are empty */
    uint32_t slab_shift;
    int reach_low[3], reach_high[3]; /* a spacing beyond them all */
    int64_t work_left;

    /* The present face. Its frame has the axes u, v and depth, and looks up the last. */
    int axes[3];
    bool is_mirrored;
    float low[3][SP_FLOW_LANES], high[3][SP_FLOW_LANES];
    float limits[SP_DISK_VIS_ANY_HEADING + 1][2]
                [3]; /* by heading: a target's max_down and max_up */
};

/* A box in the face's frame, and how far an offset from a source to it may reach down and up each
 * axis. */
typedef struct target {
    float low[3], high[3];
    float max_down[3], max_up[3];
} target;

SP_INLINE void target_of_box(const sp_box_flow *flow, const sp_disk_vis_box *box, target *t)
{
    SP_UNROLL
    for (int i = 0; i < 3; i++) {
        int low = box->low[flow->axes[i]];
        int high = box->high[flow->axes[i]];
        bool flips = i == 2 && flow->is_mirrored;
        t->low[i] = (float)(flips ? -high : low);
        t->high[i] = (float)(flips ? -low : high);
        t->max_down[i] = flow->limits[SP_DISK_VIS_ANY_HEADING][0][i];
        t->max_up[i] = flow->limits[SP_DISK_VIS_ANY_HEADING][1][i];
    }
}

/* False if the portal heads towards all the sources, as half of them do. */
SP_INLINE bool target_of_portal(const sp_box_flow *flow, const sp_disk_vis_portal *portal,
                                target *t)
{
    uint32_t heading = portal->target % (1u << SP_DISK_VIS_HEADING_BITS);
    uint32_t axis = heading / 2;
    if (axis < 3 && (heading % 2 ? portal->bounds.high[axis] < flow->reach_low[axis]
                                 : portal->bounds.low[axis] > flow->reach_high[axis]))
        return false;
    target_of_box(flow, &portal->bounds, t);
    memcpy(t->max_down, flow->limits[heading][0], sizeof t->max_down);
    memcpy(t->max_up, flow->limits[heading][1], sizeof t->max_up);
    return true;
}

SP_INLINE visit *visit_cell(sp_box_flow *flow, uint32_t cell)
{
    uint32_t *number = &flow->visit_of_cell[cell];
    if (*number == 0) {
        visit *added = &flow->visits[flow->visit_count];
        *number = ++flow->visit_count;
        for (int i = 0; i < 4; i++)
            for (int k = 0; k < SP_FLOW_LANES; k++)
                added->windows.sides[i][k] = CLOSED;
        const sp_disk_vis_box *bounds = &flow->graph->cells[cell].bounds;
        uint32_t middle = ((uint32_t)bounds->low[flow->axes[2]] + bounds->high[flow->axes[2]]) / 2;
        uint32_t slab = sp_min_u32(middle >> flow->slab_shift, flow->slab_count - 1);
        added->slab = cell < SP_DISK_VIS_FIRST_CELL ? flow->slab_count - 1
                      : flow->is_mirrored           ? flow->slab_count - 1 - slab
                                                    : slab;
        added->cell = cell;
        added->open = added->grown = 0;
    }
    return &flow->visits[*number - 1];
}

SP_INLINE void note_growth(sp_box_flow *flow, visit *to, uint32_t lanes)
{
    if (lanes && !to->grown) {
        uint32_t number = (uint32_t)(to - flow->visits) + 1;
        uint32_t *first = &flow->slabs[to->slab].first;
        *(*first ? &flow->visits[flow->slabs[to->slab].last - 1].next : first) = number;
        flow->slabs[to->slab].last = number;
        to->next = 0;
        flow->slab = sp_min_u32(flow->slab, to->slab);
    }
    to->grown |= lanes;
    to->open |= lanes;
}

#ifdef SP_HAS_SIMD4
#define NARROW_WIDTH 4
#else
#define NARROW_WIDTH 1
#endif
#define WIDTH NARROW_WIDTH
#define TARGET
#define NARROW(name) JOIN(name, _, NARROW_WIDTH)
#include "tools/pvsgen/box_flow_lanes.inc"

#ifdef SP_HAS_SIMD8
#define WIDTH 8
#define TARGET SP_AVX2
#include "tools/pvsgen/box_flow_lanes.inc" /* NOLINT(readability-duplicate-include): a template */
#endif

sp_box_flow *sp_box_flow_new(const sp_flat_graph *graph, uint32_t features, sp_arena *arena)
{
    sp_box_flow *flow = SP_NEW(arena, sp_box_flow, 1);
    flow->graph = graph;
    flow->visit_of_cell = SP_NEW(arena, uint32_t, graph->cell_count);
    flow->visits = SP_NEW(arena, visit, graph->cell_count);
    const uint32_t *points = graph->grid.points;
    uint32_t width = sp_max_u32(sp_max_u32(points[0], points[1]), points[2]) * graph->grid.steps;
    while (1u << flow->slab_shift < SP_DISK_VIS_TILE_SIDE * graph->grid.steps ||
           width >> flow->slab_shift >= SLAB_COUNT)
        flow->slab_shift++;
    flow->slab_count = (width >> flow->slab_shift) + 1;
    flow->follow_portals = NARROW(follow_portals);
    flow->mark_contents = NARROW(mark_contents);
#ifdef SP_HAS_SIMD8
    if (features & SP_FEATURE_AVX2) {
        flow->follow_portals = follow_portals_8;
        flow->mark_contents = mark_contents_8;
    }
#endif
    (void)features;
    return flow;
}

/* Lanes past the last source repeat the first, and stay closed. */
static void turn_to_face(sp_box_flow *flow, const sp_flow_source *sources, uint32_t count, int face)
{
    flow->is_mirrored = face % 2 == 0;
    for (int i = 0; i < 3; i++) {
        int axis = flow->axes[i] = (face / 2 + 1 + i) % 3;
        bool flips = i == 2 && flow->is_mirrored;
        for (int heading = 0; heading <= (int)SP_DISK_VIS_ANY_HEADING; heading++) {
            flow->limits[heading][0][i] = flow->limits[heading][1][i] = FLT_MAX;
            if (heading / 2 == axis)
                flow->limits[heading][heading % 2 == flips][i] = (float)flow->graph->grid.steps;
        }
        for (int k = 0; k < SP_FLOW_LANES; k++) {
            sp_box box = sources[(uint32_t)k < count ? k : 0].bounds;
            flow->low[i][k] = flips ? -sp_v3_axis(box.high, axis) : sp_v3_axis(box.low, axis);
            flow->high[i][k] = flips ? -sp_v3_axis(box.low, axis) : sp_v3_axis(box.high, axis);
        }
    }
}

static void run_face(sp_box_flow *flow, const sp_flow_source *sources, uint32_t count,
                     uint32_t *seen)
{
    for (uint32_t lane = 0; lane < count; lane++) {
        for (uint32_t i = 0; i < sources[lane].cell_count; i++) {
            visit *start = visit_cell(flow, sources[lane].cells[i]);
            for (int k = 0; k < 4; k++)
                start->windows.sides[k][lane] = 1;
            note_growth(flow, start, 1u << lane);
        }
    }
    while (flow->slab < flow->slab_count) {
        uint32_t number = flow->slabs[flow->slab].first;
        if (number == 0) {
            flow->slab++;
            continue;
        }
        flow->slabs[flow->slab].first = flow->visits[number - 1].next;
        if (flow->work_left >= 0)
            flow->follow_portals(flow, &flow->visits[number - 1]);
    }
    for (uint32_t i = 0; i < flow->visit_count; i++) {
        if (flow->work_left >= 0)
            flow->mark_contents(flow, &flow->visits[i], seen);
        flow->visit_of_cell[flow->visits[i].cell] = 0;
    }
    flow->visit_count = 0;
}

bool sp_box_flow_run(sp_box_flow *flow, const sp_flow_source *sources, uint32_t count, int64_t work,
                     uint32_t *seen)
{
    flow->work_left = work;
    sp_box all = sp_box_empty();
    for (uint32_t i = 0; i < count; i++)
        all = sp_box_union(all, sources[i].bounds);

    for (int i = 0; i < 3; i++) {
        flow->reach_low[i] = (int)sp_v3_axis(all.low, i) - (int)flow->graph->grid.steps;
        flow->reach_high[i] = (int)sp_v3_axis(all.high, i) + (int)flow->graph->grid.steps;
    }
    for (int face = 0; face < (int)SP_FACE_COUNT && flow->work_left >= 0; face++) {
        turn_to_face(flow, sources, count, face);

        run_face(flow, sources, count, seen);
    }
    return flow->work_left >= 0;
}
