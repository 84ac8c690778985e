/* Compares a passage with the lattice, one pair of anchors at a time.
 *
 * If lattice edges near the passage lead from one anchor to the next, the portals along them only
 * need to be wide enough to hold it. If none do, the cells at one end get a portal to those at the
 * other. Invariant: this only adds portals and contents, or grows their boxes. */
#include "tools/pvsgen/repair.h"

/* A portal's box holds this many waypoints from the start of a passage. That is enough for any line
 * of sight that enters it, and a longer box would let much else through. */
#define MOUTH_WAYPOINTS 3u

#define MAX_NEAR_CELLS 8u

typedef struct near_cells {
    uint32_t cells[MAX_NEAR_CELLS];
    uint32_t count;
} near_cells;

/* In places, round some waypoints and the passages that they stand for. */
static sp_box box_of_waypoints(const sp_repairs *r, const sp_waypoint *waypoints, uint32_t count)
{
    sp_box box = sp_box_empty();
    for (uint32_t i = 0; i < count; i++)
        box = sp_box_add_point(box, waypoints[i].place);
    return (sp_box){sp_v3_sub(box.low, r->stretch), sp_v3_add(box.high, r->stretch)};
}

void sp_repair_portal(sp_repairs *repairs, uint32_t from, uint32_t to, sp_box box)
{
    const sp_cell_graph *graph = repairs->reader.graph;
    if (from == to || from == SP_DISK_VIS_OUTSIDE || to == SP_DISK_VIS_OUTSIDE)
        return;
    const sp_graph_portal *known = sp_cell_graph_find_portal(graph, from, to, repairs->door);
    sp_graph_portal portal =
        known ? *known
              : (sp_graph_portal){from, to, SP_DISK_VIS_ANY_HEADING, .door = repairs->door};
    portal.bounds = sp_steps_of_places(&graph->lattice.grid, box);
    if (!known || !sp_steps_hold(&known->bounds, &portal.bounds))
        sp_portals_add(&repairs->portals, &portal, repairs->arena);
}

/* ---- Where the lattice gets through ---- */

/* False if there is no path of edges between the anchors at the two ends. */
static bool widen_portals_on_path(sp_repairs *r, const sp_waypoint *waypoints, uint32_t count)
{
    sp_points cubes = {{INT32_MAX, INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN, INT32_MIN}};
    for (uint32_t i = 0; i < count; i++) {
        int low[3];
        sp_cube_of_place(waypoints[i].place, low);
        for (int k = 0; k < 3; k++) {
            cubes.low[k] = low[k] < cubes.low[k] ? low[k] : cubes.low[k];
            cubes.high[k] = low[k] >= cubes.high[k] ? low[k] + 1 : cubes.high[k];
        }
    }
    sp_lattice_search search;
    if (!sp_lattice_find_path(&r->reader, &cubes, waypoints[0].anchor, waypoints[count - 1].anchor,
                              &search))
        return false;

    sp_box passage = box_of_waypoints(r, waypoints, count);
    for (uint32_t i = search.count - 1; i > 0; i = search.steps[i].previous) {
        const struct sp_search_step *step = &search.steps[i];
        sp_point_facts from = sp_lattice_read(&r->reader, search.steps[step->previous].point);
        sp_point_facts to = sp_lattice_read(&r->reader, step->point);
        if (from.cell == to.cell)
            continue;
        /* Only sideways: sight crosses from cell to cell where the edge does. */
        float low[3], high[3];
        sp_v3_store(low, passage.low);
        sp_v3_store(high, passage.high);
        int axis = step->heading / 2;
        low[axis] = high[axis] = (float)step->point[axis];
        sp_repair_portal(r, from.cell, to.cell, (sp_box){sp_v3_load(low), sp_v3_load(high)});
    }
    return true;
}

/* ---- Where it does not ---- */

static bool holds_cell(const near_cells *near, uint32_t cell)
{
    for (uint32_t i = 0; i < near->count; i++)
        if (near->cells[i] == cell)
            return true;
    return false;
}

/* The anchor's cell, and those that it runs into at nearby borders between tiles. */
static near_cells cells_near(sp_repairs *r, const int anchor[3])
{
    sp_points box;
    for (int i = 0; i < 3; i++) {
        box.low[i] = anchor[i] - 1;
        box.high[i] = anchor[i] + 1;
    }
    sp_lattice_search search;
    sp_lattice_flood(&r->reader, &box, anchor, &search);
    near_cells near = {.count = 0};
    for (uint32_t i = 0; i < search.count && near.count < MAX_NEAR_CELLS; i++) {
        uint32_t cell = sp_lattice_read(&r->reader, search.steps[i].point).cell;
        if (cell != SP_DISK_VIS_OUTSIDE && !holds_cell(&near, cell))
            near.cells[near.count++] = cell;
    }
    return near;
}

static void annex_cube(sp_repairs *r, uint32_t cell, const sp_waypoint *waypoint)
{
    const sp_cell_graph *graph = r->reader.graph;
    int low[3];
    sp_cube_of_place(waypoint->place, low);
    const sp_vis_leaf *leaf = sp_lattice_read(&r->reader, low).leaf;
    sp_box near = sp_box_grow(box_of_waypoints(r, waypoint, 1), 1);
    if (leaf)
        sp_contents_add(&r->annexes,
                        &(sp_content){cell,
                                      {sp_steps_of_places(&graph->lattice.grid, near),
                                       (uint32_t)(leaf - graph->leaves)}},
                        r->arena);
}

/* Makes the space round some waypoints, which see no lattice point, a part of the cells at one end.
 * They list what is in it, and sight that crosses it at a slant passes from one to the next. */
static void annex(sp_repairs *r, const near_cells *near, const sp_waypoint *waypoints,
                  uint32_t count)
{
    sp_box box = sp_box_grow(box_of_waypoints(r, waypoints, count), 1);
    for (uint32_t i = 0; i < near->count; i++) {
        for (uint32_t k = 0; k < near->count; k++)
            if (sp_cell_graph_find_portal(r->reader.graph, near->cells[i], near->cells[k], SP_NONE))
                sp_repair_portal(r, near->cells[i], near->cells[k], box);
        for (uint32_t k = 0; k < count; k++)
            annex_cube(r, near->cells[i], &waypoints[k]);
    }
}

static void bridge(sp_repairs *r, const sp_waypoint *waypoints, uint32_t count)
{
    near_cells from = cells_near(r, waypoints[0].anchor);
    near_cells to = cells_near(r, waypoints[count - 1].anchor);

    /* A gap that the lattice misses is under two spacings wide, and has a rim on each side. */
    sp_box mouth =
        sp_box_grow(box_of_waypoints(r, waypoints, sp_min_u32(count, MOUTH_WAYPOINTS)), 1);
    for (uint32_t i = 0; i < from.count; i++)
        for (uint32_t k = 0; k < to.count; k++)
            if (!(holds_cell(&from, to.cells[k]) || holds_cell(&to, from.cells[i])) ||
                sp_cell_graph_find_portal(r->reader.graph, from.cells[i], to.cells[k], SP_NONE))
                sp_repair_portal(r, from.cells[i], to.cells[k], mouth);
    if (count > MOUTH_WAYPOINTS)
        annex(r, &to, waypoints + 1, count - 2);
}

void sp_repair_passage(sp_repairs *repairs, const sp_waypoint *waypoints, uint32_t count)
{
    const sp_waypoint *last = NULL;
    const sp_waypoint *end = waypoints + count;
    for (const sp_waypoint *next = waypoints; next < end; next++) {
        if (!next->has_anchor)
            continue;
        if (last && !widen_portals_on_path(repairs, last, (uint32_t)(next - last) + 1))
            bridge(repairs, last, (uint32_t)(next - last) + 1);
        if (next->is_seen)
            last = next;
    }

    /* A cell already lists what is within SP_VIS_REACH of its points. */
    if (last && !end[-1].has_anchor &&
        sp_v3_largest(sp_v3_abs(sp_v3_sub(end[-1].place, last->place))) > 1) {
        near_cells near = cells_near(repairs, last->anchor);
        annex(repairs, &near, last + 1, (uint32_t)(end - last) - 1);
    }
}

/* Something that moves is found through the cells that the leaves round it list, so a leaf must
 * list the owner of a slot that is deep within it. */
static void note_slot(sp_cell_graph *graph, const sp_content *annex)
{
    sp_disk_vis_box reach = sp_steps_of_places(
        &graph->lattice.grid,
        sp_box_grow(sp_cell_graph_shape(graph, annex->cell)->bounds, SP_VIS_REACH));
    sp_vis_leaf *leaf = &graph->leaves[annex->record.item];
    if (leaf->tile && !sp_steps_hold(&reach, &annex->record.bounds))
        *SP_PUSH(graph->arena, leaf->slots) = *annex;
}

void sp_repair_contents(sp_cell_graph *graph, sp_content_list *annexes)
{
    sp_arena scratch = {.policy = graph->arena->policy};
    sp_contents_dedupe(annexes, &scratch);
    sp_arena_free(&scratch);
    for (size_t i = 0; i < annexes->count; i++) {
        const sp_content *annex = &annexes->items[i];
        note_slot(graph, annex);
        const sp_vis_leaf *leaf = &graph->leaves[annex->record.item];
        for (uint32_t k = 0; k < leaf->content_count; k++) {
            sp_content content = {annex->cell, leaf->contents[k].record};
            if (sp_steps_intersect(&content.record.bounds, &annex->record.bounds))
                sp_contents_add(&graph->contents, &content, graph->arena);
        }
    }
}
