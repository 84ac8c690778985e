/* Portal flow: cell-and-portal traversal with a rectangle of directions for each cell, after Luebke
 * and Georges, "Portals and Mirrors" (1995).
 *
 * The directions from the eye to a portal's box make a window on a cube face, which costs two
 * divisions. A cell passes on its own window, cut to
 * each portal's. The neighbour widens its window to hold that, and goes back on the queue if it
 * grew. Merging windows, rather than following each path, keeps the time close to linear in the
 * cells reached. Invariant: a cell's window holds the direction of every line of sight into it. */
#include "runtime/core/vis/portal_flow.h"

#include "runtime/core/base/simd.h"
#include "runtime/core/scene/state.h"

/* A flow gives up after looking at the average portal this often, all faces together. */
#define FLOW_MAX_PASSES 64

/* The axes as one face sees them. */
typedef struct flow_frame {
    int axis, u, v;
    bool upward;
} flow_frame;

static size_t flow_header_size(void)
{
    return (sizeof(sp_portal_flow) + 15) / 16 * 16;
}

size_t sp_portal_flow_size(const sp_pack *pack)
{
    size_t cells = sp_min_u32(sp_vis_cell_count(pack), SP_DISK_VIS_MAX_CELLS);
    return flow_header_size() + cells * (SP_FACE_COUNT * sizeof(sp_window) + 2 * sizeof(uint32_t)) +
           (SP_FACE_COUNT + 1) * sp_bit_words(cells) * sizeof(uint64_t);
}

sp_portal_flow *sp_portal_flow_init(const sp_pack *pack, const sp_disk_vis_grid *grid, sp_vec3 eye,
                                    void *memory)
{
    sp_portal_flow *flow = memory;
    *flow = (sp_portal_flow){.eye = eye,
                             .limit = {sp_v3_splat(-FLT_MAX), sp_v3_splat(FLT_MAX)},
                             .work_left = FLOW_MAX_PASSES * ((int64_t)sp_vis_portal_count(pack) +
                                                             sp_vis_content_count(pack)),
                             .pack = pack,
                             .grid = grid,
                             .cell_count = sp_vis_cell_count(pack)};
    size_t words = sp_bit_words(flow->cell_count);
    flow->windows = (sp_window *)((char *)memory + flow_header_size());
    flow->reached = (uint64_t *)(flow->windows + (size_t)SP_FACE_COUNT * flow->cell_count);
    flow->queued = flow->reached + SP_FACE_COUNT * words;
    flow->queue = (uint32_t *)(flow->queued + words);
    flow->order = flow->queue + flow->cell_count;
    memset(flow->reached, 0, (SP_FACE_COUNT + 1) * words * sizeof(uint64_t));
    return flow;
}

/* ---- Windows ---- */

static flow_frame frame_of_face(uint32_t face)
{
    int axis = (int)(face / 2);
    return (flow_frame){axis, (axis + 1) % 3, (axis + 2) % 3, face % 2};
}

/* `within`, cut to the directions of the offsets that reach `spans[i][0]` down each axis and
 * `spans[i][1]` up it. */
static inline sp_window window_cut(const flow_frame *frame, float spans[3][2], sp_window within)
{
    float farthest = spans[frame->axis][frame->upward];
    float nearest = -spans[frame->axis][!frame->upward];
    if (!(farthest > 0))
        return (sp_window){{-1, -1, -1, -1}};
    float far_scale = 1 / farthest;
    float near_scale = 1 / sp_max(nearest, SP_FLOW_MIN_DEPTH);
    const float sides[4] = {spans[frame->u][0], spans[frame->v][0], spans[frame->u][1],
                            spans[frame->v][1]};
    for (int i = 0; i < 4; i++)
        within.sides[i] =
            sp_min(sp_max(sides[i] * near_scale, sides[i] * far_scale), within.sides[i]);
    return within;
}

/* Where the eye is among the coordinates of one cell's boxes. */
typedef struct flow_origin {
    float eye[3];
    float steps; /* to a unit of those coordinates */
} flow_origin;

/* Slopes do not depend on the unit, so a packed cell's boxes are used as they are. */
static inline flow_origin origin_in_cell(const sp_portal_flow *flow, const sp_vis_cell *cell)
{
    flow_origin origin = {{flow->eye.x, flow->eye.y, flow->eye.z}, (float)(1u << cell->shift)};
    float scale = 1 / origin.steps;
    for (int i = 0; i < 3 && sp_vis_is_packed(flow->pack); i++)
        origin.eye[i] =
            (origin.eye[i] - (float)cell->bounds.low[i]) * scale + SP_DISK_VIS_FRAME_BIAS;
    return origin;
}

/* `record` is an sp_disk_vis_entry, or in the wide form a record that starts with its box. */
SP_INLINE void spans_to_box(const flow_origin *origin, bool is_packed, const void *record,
                            float spans[3][2])
{
    const sp_disk_vis_entry *packed = record;
    const sp_disk_vis_box *wide = record;
    SP_UNROLL
    for (int i = 0; i < 3; i++) {
        spans[i][0] = origin->eye[i] - (float)(is_packed ? packed->low[i] : wide->low[i]);
        spans[i][1] = (float)(is_packed ? packed->high[i] : wide->high[i]) - origin->eye[i];
    }
}

/* The directions on a face from the eye to `box`. */
static sp_window window_to_box(const sp_portal_flow *flow, uint32_t face, sp_box box)
{
    flow_frame frame = frame_of_face(face);
    sp_vec3 down = sp_v3_sub(flow->eye, box.low);
    sp_vec3 up = sp_v3_sub(box.high, flow->eye);
    float spans[3][2] = {{down.x, up.x}, {down.y, up.y}, {down.z, up.z}};
    return window_cut(&frame, spans, sp_window_full());
}

/* Returns whether it grew. */
static inline bool window_widen(sp_window *window, sp_window more)
{
    int grew = 0;
    for (int i = 0; i < 4; i++) {
        grew |= more.sides[i] > window->sides[i];
        window->sides[i] = sp_max(more.sides[i], window->sides[i]);
    }
    return grew;
}

/* ---- Running ---- */

/* One face's share of a flow. */
typedef struct flow_run {
    sp_portal_flow *flow;
    flow_frame frame;
    sp_window *windows;
    uint64_t *reached;
    uint32_t head, tail, waiting; /* the queue is a ring, and holds a cell at most once */
} flow_run;

static inline void enter_cell(flow_run *run, uint32_t cell, sp_window window)
{
    sp_portal_flow *flow = run->flow;
    if (!sp_bit_test(run->reached, cell)) {
        sp_bit_set(run->reached, cell);
        run->windows[cell] = window;
        flow->order[flow->order_count++] = cell;
    } else if (!window_widen(&run->windows[cell], window) || sp_bit_test(flow->queued, cell)) {
        return;
    }
    sp_bit_set(flow->queued, cell);
    SP_PREFETCH(SP_AT(flow->pack, VIS_PACKED_CELLS, cell));
    flow->queue[run->tail] = cell;
    run->tail = run->tail + 1 == flow->cell_count ? 0 : run->tail + 1;
    run->waiting++;
}

static bool is_beyond_limit(const sp_portal_flow *flow, float spans[3][2], float steps)
{
    sp_vec3 down = sp_v3(spans[0][0], spans[1][0], spans[2][0]);
    sp_vec3 up = sp_v3(spans[0][1], spans[1][1], spans[2][1]);
    return !sp_box_overlaps(flow->limit, (sp_box){sp_v3_add_scaled(flow->eye, down, -steps),
                                                  sp_v3_add_scaled(flow->eye, up, steps)});
}

static void follow_portals(flow_run *run, const sp_vis_cell *cell, sp_window window)
{
    const sp_portal_flow *flow = run->flow;
    const sp_pack *pack = flow->pack;
    const bool is_packed = sp_vis_is_packed(pack);
    bool limited = flow->limit.high.x < FLT_MAX;
    flow_origin origin = origin_in_cell(flow, cell);
    float slack = (float)flow->grid->steps / origin.steps;
    for (uint32_t i = cell->first_portal; i < cell->first_portal + cell->portal_count; i++) {
        const sp_disk_vis_entry *packed = is_packed ? &SP_ARRAY(pack, VIS_PACKED_PORTALS)[i] : NULL;
        const sp_disk_vis_portal *wide = is_packed ? NULL : &SP_ARRAY(pack, VIS_PORTALS)[i];
        float spans[3][2];
        spans_to_box(&origin, is_packed, is_packed ? (const void *)packed : wide, spans);
        uint32_t value = is_packed ? sp_vis_entry_value(packed) : wide->target;
        if (limited && is_beyond_limit(flow, spans, origin.steps))
            continue;

        /* Without this, a window that has been widened would spread back towards the eye. The
         * slack is for a chain of lattice edges that must step back to get round something. */
        uint32_t heading = value % (1u << SP_DISK_VIS_HEADING_BITS);
        if (heading < SP_DISK_VIS_ANY_HEADING) {
            float *span = spans[heading / 2];
            if (span[heading % 2] < -slack)
                continue;
            span[1 - heading % 2] = sp_min(span[1 - heading % 2], slack);
        }

        sp_window through = window_cut(&run->frame, spans, window);
        uint32_t next = (value & ~SP_DISK_VIS_HAS_DOOR) >> SP_DISK_VIS_HEADING_BITS;
        if (sp_window_is_empty(through) || next >= flow->cell_count)
            continue;
        uint32_t door = !is_packed                     ? wide->door
                        : value & SP_DISK_VIS_HAS_DOOR ? sp_vis_door_of_portal(pack, i)
                                                       : SP_NONE;
        if (door == SP_NONE || flow->open_doors || sp_state_door_is_open(flow->state, door))
            enter_cell(run, next, through);
    }
}

static void mark_contents(const flow_run *run, const sp_vis_cell *cell, sp_window window)
{
    const sp_pack *pack = run->flow->pack;
    const bool is_packed = sp_vis_is_packed(pack);
    uint64_t *items = run->flow->items;
    uint32_t item_count = run->flow->item_count;
    flow_origin origin = origin_in_cell(run->flow, cell);
    for (uint32_t i = cell->first_content; i < cell->first_content + cell->content_count; i++) {
        const sp_disk_vis_entry *packed =
            is_packed ? &SP_ARRAY(pack, VIS_PACKED_CONTENTS)[i] : NULL;
        const sp_disk_vis_content *wide = is_packed ? NULL : &SP_ARRAY(pack, VIS_CONTENTS)[i];
        uint32_t item = is_packed ? sp_vis_entry_value(packed) : wide->item;
        if (item >= item_count || sp_bit_test(items, item))
            continue;
        float spans[3][2];
        spans_to_box(&origin, is_packed, is_packed ? (const void *)packed : wide, spans);
        if (!sp_window_is_empty(window_cut(&run->frame, spans, window)))
            sp_bit_set(items, item);
    }
}

/* Waiting for portals to arrive from memory would otherwise take a fifth of the time. */
static void fetch_next_portals(const flow_run *run)
{
    const sp_pack *pack = run->flow->pack;
    if (run->waiting < 2 || !sp_vis_is_packed(pack))
        return;
    uint32_t first = SP_ARRAY(pack, VIS_PACKED_CELLS)[run->flow->queue[run->head]].first_portal;
    SP_PREFETCH(SP_AT(pack, VIS_PACKED_PORTALS, first));
}

bool sp_portal_flow_run(sp_portal_flow *flow, uint32_t face, sp_window window,
                        const uint32_t *cells, uint32_t count)
{
    const sp_pack *pack = flow->pack;
    flow_run run = {.flow = flow,
                    .frame = frame_of_face(face),
                    .windows = flow->windows + (size_t)face * flow->cell_count,
                    .reached = flow->reached + face * sp_bit_words(flow->cell_count)};
    flow->order_count = 0;
    if (sp_window_is_empty(window))
        return true;
    for (uint32_t i = 0; i < count; i++)
        enter_cell(&run, cells[i], window);

    for (; run.waiting > 0; run.waiting--) {
        uint32_t index = flow->queue[run.head];
        run.head = run.head + 1 == flow->cell_count ? 0 : run.head + 1;
        fetch_next_portals(&run);
        flow->queued[index / 64] ^= (uint64_t)1 << index % 64;
        sp_vis_cell cell = sp_vis_cell_load(pack, index);
        flow->work_left -= cell.portal_count;
        if (flow->work_left < 0 || !sp_vis_cell_is_sound(pack, &cell))
            return false;
        follow_portals(&run, &cell, run.windows[index]);
    }

    for (uint32_t i = 0; flow->items && i < flow->order_count; i++) {
        sp_vis_cell cell = sp_vis_cell_load(pack, flow->order[i]);
        flow->work_left -= cell.content_count;
        if (flow->work_left < 0 || !sp_vis_cell_is_sound(pack, &cell))
            return false;
        if (cell.content_count > 0)
            mark_contents(&run, &cell, run.windows[flow->order[i]]);
    }
    return true;
}

bool sp_portal_flow_toward(sp_portal_flow *flow, sp_box target, const sp_cell_set *set)
{
    flow->limit = sp_box_add_point(target, flow->eye);
    for (uint32_t face = 0; face < SP_FACE_COUNT; face++)
        if (!sp_portal_flow_run(flow, face, window_to_box(flow, face, target), set->cells,
                                set->count))
            return false;
    return true;
}

/* ---- Asking afterwards ---- */

static bool face_reached(const sp_portal_flow *flow, uint32_t face, uint32_t cell)
{
    return sp_bit_test(flow->reached + face * sp_bit_words(flow->cell_count), cell);
}

bool sp_portal_flow_reached(const sp_portal_flow *flow, uint32_t cell)
{
    for (uint32_t face = 0; face < SP_FACE_COUNT && cell < flow->cell_count; face++)
        if (face_reached(flow, face, cell))
            return true;
    return false;
}

typedef struct flow_target {
    const sp_portal_flow *flow;
    sp_window windows[SP_FACE_COUNT];
} flow_target;

static bool cell_shows_target(const void *context, uint32_t cell)
{
    const flow_target *target = context;
    const sp_portal_flow *flow = target->flow;
    for (uint32_t face = 0; face < SP_FACE_COUNT; face++) {
        if (!face_reached(flow, face, cell))
            continue;
        sp_window both = flow->windows[(size_t)face * flow->cell_count + cell];
        for (int i = 0; i < 4; i++)
            both.sides[i] = sp_min(both.sides[i], target->windows[face].sides[i]);
        if (!sp_window_is_empty(both))
            return true;
    }
    return false;
}

bool sp_portal_flow_sees_box(const sp_portal_flow *flow, sp_box box)
{
    flow_target target = {.flow = flow};
    for (uint32_t face = 0; face < SP_FACE_COUNT; face++)
        target.windows[face] = window_to_box(flow, face, box);
    return sp_cells_any(flow->pack, flow->grid, box, cell_shows_target, &target);
}
