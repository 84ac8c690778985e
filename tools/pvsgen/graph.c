/* Links neighbouring cells.
 *
 * A portal is a box round the lattice edges that can be followed from one cell into another, grown
 * sideways by a spacing, which is as far as a line of sight strays from the edges that shadow it.
 */
#include "tools/pvsgen/graph.h"

#include "tools/common/base/union_find.h"

#include <stdlib.h>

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

static int compare_numbers(const uint32_t *a, const uint32_t *b, int count)
{
    for (int i = 0; i < count; i++)
        if (a[i] != b[i])
            return SP_COMPARE(a[i], b[i]);
    return 0;
}

static int compare_portals(const void *left, const void *right)
{
    const sp_graph_portal *a = left;
    const sp_graph_portal *b = right;
    return compare_numbers((const uint32_t[]){a->from, a->heading, a->to, a->door},
                           (const uint32_t[]){b->from, b->heading, b->to, b->door}, 4);
}

static int compare_contents(const void *left, const void *right)
{
    const sp_content *a = left;
    const sp_content *b = right;
    return compare_numbers((const uint32_t[]){a->cell, a->record.item},
                           (const uint32_t[]){b->cell, b->record.item}, 2);
}

static void merge_portal(sp_graph_portal *portal, const sp_graph_portal *more)
{
    sp_steps_union(&portal->bounds, &more->bounds);
    portal->is_clear |= more->is_clear;
}

static void add_portal(linker *l, const sp_graph_portal *portal)
{
    /* Edges come in order, so a match is usually among the latest. sp_cell_graph_dedupe finds the
     * rest. */
    for (size_t back = 1; back <= 16 && back <= l->portals.count; back++) {
        sp_graph_portal *other = &l->portals.items[l->portals.count - back];
        if (compare_portals(other, portal) == 0) {
            merge_portal(other, portal);
            return;
        }
    }
    *SP_PUSH(l->arena, l->portals) = *portal;
}

static uint32_t cell_at(const sp_vis_leaf *leaf, const int point[3])
{
    return leaf->first_cell + (leaf->tile ? leaf->tile->labels[sp_tile_index(point)] : 0);
}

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

/* Links both ways along edges that all lead from one cell of the leaf to one of `next`. */
static void link_edges(linker *l, const sp_vis_leaf *next, const sp_points *starts, int axis)
{
    int end[3] = {starts->low[0], starts->low[1], starts->low[2]};
    end[axis]++;
    const uint32_t cells[2] = {cell_at(l->leaf, starts->low), cell_at(next, end)};
    if (cells[0] == cells[1])
        return;
    const sp_tile *tile = l->leaf->tile;
    int index = sp_tile_index(starts->low);
    uint32_t walls = tile ? tile->stops[index] : 0;
    uint32_t doors = tile && tile->doors ? tile->doors->stops[index] : 0;
    for (uint32_t up = 0; up < 2; up++) {
        uint32_t heading = 2 * (uint32_t)axis + up;
        if (walls >> heading & 1)
            continue;
        add_portal(
            l, &(sp_graph_portal){.from = cells[!up],
                                  .to = cells[up],
                                  .heading = next == l->leaf ? SP_DISK_VIS_ANY_HEADING : heading,
                                  .door = doors >> heading & 1 ? tile->doors->nodes[index][axis]
                                                               : SP_DISK_NONE,
                                  .bounds = box_of_edges(l, starts, axis),
                                  .is_clear = !((walls | doors) & sp_stops_of_axis(axis))});
    }
}

static void link_each_edge(linker *l, const sp_vis_leaf *next, const sp_points *starts, int axis)
{
    if (!l->leaf->tile && next->cell_count == 1) {
        link_edges(l, next, starts, axis);
        return;
    }
    int p[3] = {starts->low[0], starts->low[1], starts->low[2]};
    do {
        link_edges(l, next, &(sp_points){{p[0], p[1], p[2]}, {p[0], p[1], p[2]}}, axis);
    } while (sp_points_next(starts, p));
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
            add_portal(l, &portal);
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

void sp_cell_graph_dedupe(sp_cell_graph *graph)
{
    sp_graph_portal *portals = graph->portals.items;
    size_t count = 0;
    if (graph->portals.count > 0)
        qsort(portals, graph->portals.count, sizeof *portals, compare_portals);
    for (size_t i = 0; i < graph->portals.count; i++) {
        if (count > 0 && compare_portals(&portals[count - 1], &portals[i]) == 0)
            merge_portal(&portals[count - 1], &portals[i]);
        else
            portals[count++] = portals[i];
    }
    graph->portals.count = count;

    sp_content *contents = graph->contents.items;
    count = 0;
    if (graph->contents.count > 0)
        qsort(contents, graph->contents.count, sizeof *contents, compare_contents);
    for (size_t i = 0; i < graph->contents.count; i++) {
        if (count > 0 && compare_contents(&contents[count - 1], &contents[i]) == 0)
            sp_steps_union(&contents[count - 1].record.bounds, &contents[i].record.bounds);
        else
            contents[count++] = contents[i];
    }
    graph->contents.count = count;
}
