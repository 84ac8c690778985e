/* Builds the cell-and-portal graph from the lattice.
 *
 * A portal is a box round the lattice edges that can be followed from one cell into another, grown
 * sideways by a spacing, which is as far as a line of sight strays from the edges that shadow it.
 */
#include "tools/pvsgen/graph.h"

#include "tools/common/base/union_find.h"

/* The portals that start from one leaf's edges. */
typedef struct linker {
    const sp_cell_graph *graph;
    const sp_vis_leaf *leaf;
    sp_arena *arena;
    sp_graph_portals portals;
} linker;

typedef struct link_jobs {
    sp_cell_graph *graph;
    sp_graph_portals *portals; /* for each leaf */
} link_jobs;

static uint32_t cell_at(const sp_vis_leaf *leaf, const int point[3])
{
    return leaf->first_cell + (leaf->tile ? leaf->tile->labels[sp_tile_index(point)] : 0);
}

/* Edges along one axis that join the same two cells, and are cut in the same way. */
typedef struct bundle {
    uint32_t cells[2];
    sp_stops walls, doors;
    uint32_t door;
    sp_points starts;
} bundle;

#define MAX_BUNDLES 32u

/* The box for the edges along `axis` from some points. */
static sp_disk_vis_box box_of_edges(const linker *l, const sp_points *starts, int axis)
{
    sp_points reach = *starts;
    for (int i = 0; i < 3; i++) {
        reach.low[i] -= i != axis;
        reach.high[i]++;
    }
    return sp_steps_of_places(&l->graph->lattice.grid, sp_points_box(&reach));
}

/* Makes a portal for each way in which the edges can be followed. */
static void link_bundle(linker *l, const bundle *edges, bool is_inner, int axis)
{
    for (uint32_t up = 0; up < 2; up++) {
        uint32_t heading = 2 * (uint32_t)axis + up;
        if (edges->walls >> heading & 1)
            continue;
        sp_graph_portal portal = {.from = edges->cells[!up],
                                  .to = edges->cells[up],
                                  .heading = is_inner ? SP_DISK_VIS_ANY_HEADING : heading,
                                  .door = edges->doors >> heading & 1 ? edges->door : SP_DISK_NONE,
                                  .bounds = box_of_edges(l, &edges->starts, axis),
                                  .is_clear = !edges->walls && !edges->doors};
        sp_portals_add(&l->portals, &portal, l->arena);
    }
}

static bool are_alike(const bundle *a, const bundle *b)
{
    return a->cells[0] == b->cells[0] && a->cells[1] == b->cells[1] && a->walls == b->walls &&
           a->doors == b->doors && a->door == b->door;
}

/* The bundles between the leaf and `next`, which may be the leaf itself. */
typedef struct bundler {
    const sp_vis_leaf *next;
    int axis;
    bundle bundles[MAX_BUNDLES];
    uint32_t count;
} bundler;

static inline void add_edge(linker *l, bundler *b, int x, int y, int z)
{
    const sp_tile *tile = l->leaf->tile;
    const sp_stops both_ways = sp_stops_of_axis(b->axis);
    const int start[3] = {x, y, z};
    const int end[3] = {x + (b->axis == 0), y + (b->axis == 1), z + (b->axis == 2)};
    int index = sp_tile_index(start);
    bundle edge = {.cells = {cell_at(l->leaf, start), cell_at(b->next, end)},
                   .walls = tile ? tile->stops[index] & both_ways : 0,
                   .doors = tile && tile->doors ? tile->doors->stops[index] & both_ways : 0};
    if (edge.walls == both_ways || edge.cells[0] == edge.cells[1])
        return;
    edge.door = edge.doors ? tile->doors->nodes[index][b->axis] : SP_DISK_NONE;
    uint32_t i = 0;
    while (i < b->count && !are_alike(&b->bundles[i], &edge))
        i++;
    if (i == MAX_BUNDLES)
        link_bundle(l, &b->bundles[i = --b->count], b->next == l->leaf, b->axis);
    if (i == b->count) {
        edge.starts = (sp_points){{x, y, z}, {x, y, z}};
        b->bundles[b->count++] = edge;
    }
    sp_points_add(&b->bundles[i].starts, start);
}

/* Links along the edges from some of the leaf's points to `next`. */
static void link_each_edge(linker *l, const sp_vis_leaf *next, const sp_points *starts, int axis)
{
    const sp_tile *tile = l->leaf->tile;
    if (!tile && next->cell_count == 1) {
        link_bundle(l, &(bundle){{l->leaf->first_cell, next->first_cell}, .starts = *starts}, false,
                    axis);
        return;
    }
    bundler b;
    b.next = next;
    b.axis = axis;
    b.count = 0;
    /* Within a tile, only an edge that is cut can join two cells. */
    bool needs_cut = tile && next == l->leaf && !tile->doors;
    for (int z = starts->low[2]; z <= starts->high[2]; z++)
        for (int y = starts->low[1]; y <= starts->high[1]; y++)
            for (int x = starts->low[0]; x <= starts->high[0]; x++)
                if (!needs_cut ||
                    (tile->stops[sp_tile_index((const int[3]){x, y, z})] & sp_stops_of_axis(axis)))
                    add_edge(l, &b, x, y, z);
    for (uint32_t i = 0; i < b.count; i++)
        link_bundle(l, &b.bundles[i], next == l->leaf, axis);
}

/* To each leaf that holds the ends of the edges that leave this one up `axis`. */
static void link_neighbours(linker *l, int axis)
{
    const sp_lattice *lattice = &l->graph->lattice;
    sp_points ends = l->leaf->cube->points;
    ends.low[axis] = ++ends.high[axis];
    uint32_t stack[7 * SP_DISK_VIS_MAX_DEPTH + 1] = {0};
    for (uint32_t height = 1; height > 0;) {
        const sp_cube *cube = &lattice->cubes.items[stack[--height]];
        sp_points starts;
        if (!sp_points_common(&ends, &cube->points, &starts))
            continue;
        for (int i = 0; i < 8; i++)
            if (cube->children[i] != 0)
                stack[height++] = cube->children[i];
        starts.low[axis] = --starts.high[axis];
        if (!cube->is_split)
            link_each_edge(l, &l->graph->leaves[cube->leaf], &starts, axis);
    }
}

/* From each cell with points on a side of the lattice. Nothing can be in the way there. */
static void link_outside(linker *l)
{
    const sp_disk_vis_grid *grid = &l->graph->lattice.grid;
    for (uint32_t i = 0; i < l->leaf->cell_count; i++) {
        sp_box bounds = l->leaf->cells[i].bounds;
        for (uint32_t heading = 0; heading < SP_DISK_VIS_ANY_HEADING; heading++) {
            int axis = (int)heading / 2;
            uint32_t side = heading % 2 ? grid->points[axis] - 1 : 0;
            if (sp_v3_axis(heading % 2 ? bounds.high : bounds.low, axis) != (float)side)
                continue;
            sp_graph_portal portal = {l->leaf->first_cell + i,
                                      SP_DISK_VIS_OUTSIDE,
                                      heading,
                                      SP_DISK_NONE,
                                      sp_steps_of_places(grid, sp_box_grow(bounds, 1)),
                                      false};
            portal.bounds.low[axis] = portal.bounds.high[axis] = (uint16_t)(side * grid->steps);
            sp_portals_add(&l->portals, &portal, l->arena);
        }
    }
}

static void link_leaf(void *context, size_t index, sp_worker *worker)
{
    const link_jobs *jobs = context;
    linker l = {jobs->graph, &jobs->graph->leaves[index], &worker->scratch, {0}};
    for (int axis = 0; axis < 3; axis++) {
        sp_points inner = l.leaf->cube->points;
        if (l.leaf->cell_count > 1 && --inner.high[axis] >= inner.low[axis])
            link_each_edge(&l, l.leaf, &inner, axis);
        link_neighbours(&l, axis);
    }
    link_outside(&l);
    jobs->portals[index].count = l.portals.count;
    jobs->portals[index].items =
        sp_arena_copy(&worker->results, l.portals.items, l.portals.count, sizeof(sp_graph_portal));
}

static void divide_leaf(void *context, size_t index, sp_worker *worker)
{
    sp_cell_graph *graph = context;
    const sp_lattice *lattice = &graph->lattice;
    sp_vis_leaf_build(lattice, &lattice->cubes.items[lattice->leaves.items[index]], worker,
                      &graph->leaves[index]);
}

static void number_cells(sp_cell_graph *graph)
{
    size_t leaf_count = graph->lattice.leaves.count;
    graph->cell_count = SP_DISK_VIS_FIRST_CELL;
    for (size_t i = 0; i < leaf_count; i++) {
        graph->leaves[i].first_cell = graph->cell_count;
        graph->cell_count += graph->leaves[i].cell_count;
    }
    graph->cells = SP_NEW(graph->arena, sp_graph_cell, graph->cell_count);
    for (uint32_t i = 0; i < SP_DISK_VIS_FIRST_CELL; i++)
        graph->cells[i] = (sp_graph_cell){.surroundings = SP_FACING_BACKS, .is_kept = true};
    graph->owners = SP_NEW(graph->arena, uint32_t, graph->cell_count);
    sp_union_find_init(graph->owners, graph->cell_count);

    for (const sp_vis_leaf *leaf = graph->leaves; leaf < graph->leaves + leaf_count; leaf++) {
        for (uint32_t i = 0; i < leaf->cell_count; i++)
            graph->cells[leaf->first_cell + i] = (sp_graph_cell){.leaf = leaf, .is_kept = true};
        for (uint32_t i = 0; i < leaf->content_count; i++)
            *SP_PUSH(graph->arena, graph->contents) =
                (sp_content){leaf->first_cell + leaf->contents[i].cell, leaf->contents[i].record};
    }
}

void sp_cell_graph_build(sp_build *build, sp_cell_graph *graph)
{
    size_t leaf_count = graph->lattice.leaves.count;
    graph->leaves = SP_NEW(graph->arena, sp_vis_leaf, leaf_count);
    sp_jobs_run(build, "cells", leaf_count, divide_leaf, graph, graph->arena);
    number_cells(graph);

    sp_arena components = {.policy = graph->arena->policy};
    link_jobs jobs = {graph, SP_NEW(&components, sp_graph_portals, leaf_count)};
    sp_jobs_run(build, "portals", leaf_count, link_leaf, &jobs, &components);
    for (size_t i = 0; i < leaf_count; i++)
        for (size_t k = 0; k < jobs.portals[i].count; k++)
            *SP_PUSH(graph->arena, graph->portals) = jobs.portals[i].items[k];
    sp_arena_free(&components);
    sp_cell_graph_dedupe(graph);
}
