/* Finds the gaps that fall between the lattice's lines, with gap rays.
 *
 * This is a visibility graph (Lozano-Perez and Wesley, 1979) whose nodes are the lattice's points
 * and points beside the rims: a shortest way through free space bends only at convex edges. Each
 * exposed stretch of each rim gives a passage, and the portals are made to follow it. A cavity that
 * holds no lattice point is crossed by joining a passage that ends in it to one that starts there.
 *
 * The work follows the rims' length in spacings, and not the width of the gaps. */
#include "runtime/core/base/top_k.h"
#include "tools/common/base/sort.h"
#include "tools/pvsgen/repair.h"

#include <stdlib.h>

#define RIMS_PER_JOB 256u
#define OPENINGS_PER_JOB 256u

/* In spacings: the length of rim that is worth following, for each tile and for each face. Only
 * heaps of large triangles have more. */
#define MAX_LENGTH_PER_TILE 400.0
#define MAX_LENGTH_PER_FACE 100.0

/* In spacings: how far a way into a cavity may be from a way out. The nearest few are tried. */
#define CAVITY_REACH 4
#define MAX_EXITS_TRIED 6

/* In spacings: the least size of a slot that is also crossed at a slant, which is the last figure.
 */
#define MIN_SLOT_WIDTH 1.0f
#define MIN_SLOT_DEPTH 3u
#define SLOT_SLANT 1.0f

/* A rim that has lattice points on one side, and a cavity on the other. */
typedef struct opening {
    sp_waypoint outer; /* the nearest with an anchor */
    sp_vec3 inner;     /* in world space: the point beside the rim that is in the cavity */
    sp_vec3 stretch;
    uint32_t cell; /* the anchor's */
    uint32_t door;
    uint32_t order;
    float clearance;
    int key[3]; /* `inner`, in half spacings */
} opening;

typedef SP_LIST(opening) opening_list;

typedef struct findings {
    sp_repairs repairs;
    opening_list entrances, exits;
} findings;

typedef struct gap_finder {
    sp_pack pack;
    const sp_cell_graph *graph;
    const sp_disk_vis_grid *grid;
    const sp_state *without_doors;
    sp_rims rims;
    findings *found; /* for each job */
    opening_list entrances, exits;
} gap_finder;

/* ---- Along the rims ---- */

/* `side` is the one that may be a cavity: the far one for an entrance, the near one for an exit. */
static void note_opening(findings *found, const sp_gap_tracer *tracer, const sp_passage *passage,
                         const sp_rim_side sides[2], int side)
{
    int inward = side ? 1 : -1;
    const sp_waypoint *inner = &passage->waypoints[passage->rim + (uint32_t)side - 1];
    uint32_t inner_count = side ? passage->count - passage->rim : passage->rim;
    if (inner[0].has_anchor || (inner_count > 1 && inner[inward].has_anchor))
        return;
    for (uint32_t i = 1; i <= passage->count - inner_count; i++) {
        const sp_waypoint *outer = inner - inward * (int)i;
        if (!outer->has_anchor)
            continue;
        sp_repairs *r = &found->repairs;
        opening *added =
            side ? SP_PUSH(r->arena, found->entrances) : SP_PUSH(r->arena, found->exits);
        *added = (opening){.outer = *outer,
                           .inner = sides[side].point,
                           .stretch = r->stretch,
                           .cell = sp_lattice_read(&r->reader, outer->anchor).cell,
                           .door = r->door,
                           .clearance = tracer->clearance};
        sp_cube_of_place(sp_v3_scale(inner->place, 2), added->key);
        return;
    }
}

/* Whether a passage leads from a lattice point into a slot that is both deep and wide. */
static bool enters_slot(const sp_passage *passage, sp_vec3 stretch)
{
    const sp_waypoint *far = passage->waypoints + passage->rim;
    if (sp_v3_largest(stretch) < MIN_SLOT_WIDTH / 2 ||
        passage->count < passage->rim + MIN_SLOT_DEPTH ||
        !(far[-1].has_anchor || (passage->rim > 1 && far[-2].has_anchor)))
        return false;
    for (uint32_t i = 1; i < MIN_SLOT_DEPTH; i++)
        if (far[i].has_anchor)
            return false;
    return true;
}

static void use_passage(findings *found, sp_gap_tracer *tracer, const sp_passage *passage,
                        const sp_rim_side sides[2])
{
    sp_repairs *repairs = &found->repairs;
    sp_repair_passage(repairs, passage->waypoints, passage->count);
    for (int side = 0; side < 2; side++)
        note_opening(found, tracer, passage, sides, side);
    if (!enters_slot(passage, repairs->stretch))
        return;

    /* Sight that crosses a slot at a slant may leave it by one of its ends. */
    sp_passage slanted;
    slanted.rim = passage->rim;
    memcpy(slanted.waypoints, passage->waypoints, passage->rim * sizeof *passage->waypoints);
    for (int sign = -1; sign <= 1; sign += 2) {
        sp_passage_slant(tracer, &repairs->reader, &sides[1], (float)sign * SLOT_SLANT, &slanted);
        sp_repair_passage(repairs, slanted.waypoints, slanted.count);
    }
}

/* Traces sight round a rim both ways, if it has two. The second is mostly the first in reverse. */
static void trace_gap(sp_gap_tracer *tracer, sp_rim rim, float share, findings *found)
{
    for (int way = 0; way <= rim.is_two_way; way++) {
        sp_rim_side sides[2];
        tracer->met_back = false;
        if (sp_rim_go_round(tracer, &rim, share, sides)) {
            sp_passage passage;
            sp_passage_trace(tracer, &found->repairs.reader, sides, &passage);
            bool is_reversible = way == 0 && rim.is_two_way && !tracer->met_back;
            use_passage(found, tracer, &passage, sides);
            if (is_reversible) {
                sp_passage_reverse(&passage);
                use_passage(found, tracer, &passage, (const sp_rim_side[2]){sides[1], sides[0]});
                return;
            }
        }
        if (rim.is_two_way)
            rim = sp_rim_reversed(rim);
        share = 1 - share;
    }
}

/* First with the doors closed. If one was in the way, again without them. */
static void trace_gap_at_doors(const gap_finder *g, sp_gap_tracer tracer, const sp_rim *rim,
                               float share, findings *found)
{
    trace_gap(&tracer, *rim, share, found);
    if (tracer.door == SP_NONE || rim->is_door)
        return;
    tracer.state = g->without_doors;
    found->repairs.door = tracer.door;
    found->repairs.reader.open_doors = true;
    trace_gap(&tracer, *rim, share, found);
    found->repairs.door = SP_NONE;
    found->repairs.reader.open_doors = false;
}

/* Whether any edge of the cubes round some places is cut. If none is, there is nothing to mend. */
static bool has_stops(sp_lattice_reader *reader, sp_vec3 from, sp_vec3 to)
{
    sp_points points;
    sp_cube_of_place(sp_v3_min(from, to), points.low);
    sp_cube_of_place(sp_v3_add(sp_v3_max(from, to), sp_v3_splat(1)), points.high);
    int point[3] = {points.low[0], points.low[1], points.low[2]};
    do {
        sp_stops stops = sp_lattice_read(reader, point).stops;
        for (int axis = 0; axis < 3; axis++)
            if (point[axis] < points.high[axis] && (stops & sp_stops_of_axis(axis)))
                return true;
    } while (sp_points_next(&points, point));
    return false;
}

/* Where a stretch of a rim must end: at the cubes between two tiles, since the cells change there,
 * and twice within each tile. Both ends of the rim are places. */
static float end_of_stretch(sp_vec3 start, sp_vec3 end, float share)
{
    static const float planes[] = {-1, 0, 2.25f, 4.75f, 7, 8, 10.25f};
    const float least_step = 1.0f / 16;
    float next = 1;
    for (int axis = 0; axis < 3; axis++) {
        float span = sp_v3_axis(end, axis) - sp_v3_axis(start, axis);
        float at = sp_v3_axis(start, axis) + share * span;
        at -= (float)((int)at - (int)at % SP_TILE_SIDE);
        for (size_t i = 0; i < SP_LENGTH(planes); i++) {
            float step = span > 0 ? planes[i] - at : at - planes[i];
            if (step > least_step && step < fabsf(span))
                next = sp_min(next, share + step / fabsf(span));
        }
    }
    return next;
}

static void search_rim(const gap_finder *g, const sp_rim *rim, sp_worker *worker, findings *found)
{
    sp_vec3 start = sp_lattice_place(g->grid, rim->start);
    sp_vec3 end = sp_lattice_place(g->grid, rim->end);
    sp_vec3 span = sp_v3_abs(sp_v3_sub(end, start));
    if (sp_v3_largest(span) < 2 && !has_stops(&found->repairs.reader, start, end))
        return;
    sp_gap_tracer tracer = sp_gap_tracer_make(&g->pack, rim, g->graph->gap);
    sp_rim_breaks breaks = sp_rim_find_breaks(&tracer, rim, &worker->scratch);
    float shortest = sp_min(tracer.clearance / (4 * sp_v3_distance(rim->start, rim->end)), 0.25f);

    for (size_t i = 0; i + 1 < breaks.count; i++) {
        float to = breaks.items[i];
        while (breaks.items[i + 1] - to > shortest) {
            float from = to;
            to = sp_min(end_of_stretch(start, end, from), breaks.items[i + 1]);
            if (!has_stops(&found->repairs.reader, sp_v3_lerp(start, end, from),
                           sp_v3_lerp(start, end, to)))
                continue;
            found->repairs.stretch = sp_v3_scale(span, (to - from) / 2);
            trace_gap_at_doors(g, tracer, rim, (from + to) / 2, found);
        }
    }
}

static findings *start_job(const gap_finder *g, size_t index, sp_worker *worker)
{
    g->found[index].repairs =
        (sp_repairs){.reader.graph = g->graph, .arena = &worker->results, .door = SP_NONE};
    return &g->found[index];
}

static void search_rims(void *context, size_t index, sp_worker *worker)
{
    const gap_finder *g = context;
    findings *found = start_job(g, index, worker);
    for (size_t i = index * RIMS_PER_JOB; i < (index + 1) * RIMS_PER_JOB && i < g->rims.list.count;
         i++) {
        sp_rim rim = sp_rims_get(&g->rims, i);
        search_rim(g, &rim, worker, found);
    }
}

/* ---- Across cavities ---- */

static int compare_keys(const int a[3], const int b[3])
{
    int axis = a[0] != b[0] ? 0 : a[1] != b[1] ? 1 : 2;
    return SP_COMPARE(a[axis], b[axis]);
}

static int compare_openings(const void *left, const void *right)
{
    const opening *a = left;
    const opening *b = right;
    int order = compare_keys(a->key, b->key);
    order = order ? order : SP_COMPARE(a->cell, b->cell);
    order = order ? order : SP_COMPARE(a->door, b->door);
    return order ? order : SP_COMPARE(a->order, b->order);
}

/* Sorts them by key, and keeps one for each key and cell, which bounds their density. */
static void thin_openings(opening_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        list->items[i].order = (uint32_t)i;
    sp_sort(list->items, list->count, sizeof *list->items, compare_openings);
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        list->items[i].order = 0;
        if (count == 0 || compare_openings(&list->items[count - 1], &list->items[i]) != 0)
            list->items[count++] = list->items[i];
    }
    list->count = count;
}

typedef struct exit_pick {
    float distance;
    uint32_t index;
} exit_pick;

static bool is_nearer(const void *left, const void *right)
{
    return ((const exit_pick *)left)->distance < ((const exit_pick *)right)->distance;
}

/* The first exit whose key is not below `key`. */
static uint32_t find_exit(const opening_list *exits, const int key[3])
{
    size_t low = 0;
    for (size_t high = exits->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_keys(exits->items[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

static bool are_neighbours(const sp_cell_graph *graph, uint32_t from, uint32_t to)
{
    const sp_graph_portal *portal = sp_cell_graph_find_portal(graph, from, to, SP_NONE);
    return portal && portal->is_clear;
}

/* The nearest exits that lead somewhere new. Returns how many there are. */
static uint32_t pick_exits(const gap_finder *g, const opening *entrance,
                           exit_pick picks[MAX_EXITS_TRIED])
{
    sp_top_k nearest = {picks, sizeof *picks, is_nearer, MAX_EXITS_TRIED, 0};
    const int reach = 2 * CAVITY_REACH;
    const int *key = entrance->key;
    for (int x = key[0] - reach; x <= key[0] + reach; x++) {
        const int last[3] = {x, key[1] + reach, INT32_MAX};
        for (uint32_t i = find_exit(&g->exits, (const int[3]){x, key[1] - reach, 0});
             i < g->exits.count && compare_keys(g->exits.items[i].key, last) < 0; i++) {
            const opening *exit = &g->exits.items[i];
            if (abs(exit->key[2] - key[2]) <= reach && exit->cell != entrance->cell &&
                !are_neighbours(g->graph, entrance->cell, exit->cell))
                sp_top_k_offer(&nearest,
                               &(exit_pick){sp_v3_distance(entrance->inner, exit->inner), i});
        }
    }
    return sp_top_k_sort(&nearest);
}

static void cross_cavity(const gap_finder *g, const opening *entrance, sp_repairs *repairs)
{
    exit_pick picks[MAX_EXITS_TRIED];
    uint32_t count = pick_exits(g, entrance, picks);
    for (uint32_t i = 0; i < count; i++) {
        const opening *exit = &g->exits.items[picks[i].index];
        repairs->door = entrance->door != SP_NONE ? entrance->door : exit->door;
        sp_gap_tracer tracer = {&g->pack, repairs->door == SP_NONE ? NULL : g->without_doors,
                                entrance->clearance, SP_NONE, false};
        sp_hit hit;
        if (sp_gap_trace(&tracer, sp_ray_between(entrance->inner, exit->inner),
                         SP_QUERY_AS_DRAWN | SP_QUERY_BRIEF, &hit))
            continue;
        const sp_waypoint waypoints[4] = {entrance->outer,
                                          {.place = sp_lattice_place(g->grid, entrance->inner)},
                                          {.place = sp_lattice_place(g->grid, exit->inner)},
                                          exit->outer};
        repairs->stretch = entrance->stretch;
        repairs->reader.open_doors = tracer.state != NULL;
        sp_repair_passage(repairs, waypoints, 4);
    }
}

static void cross_cavities(void *context, size_t index, sp_worker *worker)
{
    const gap_finder *g = context;
    findings *found = start_job(g, index, worker);
    for (size_t i = index * OPENINGS_PER_JOB;
         i < (index + 1) * OPENINGS_PER_JOB && i < g->entrances.count; i++)
        cross_cavity(g, &g->entrances.items[i], &found->repairs);
}

/* ---- The step ---- */

#define APPEND(arena, list, more)                                                                  \
    for (size_t each = 0; each < (more).count; each++)                                             \
    *SP_PUSH(arena, list) = (more).items[each]

/* Runs the jobs, and gathers what they found into `all`. */
static void run_jobs(sp_build *build, gap_finder *g, size_t count, sp_job *job, sp_repairs *all)
{
    sp_arena arena = {.policy = all->arena->policy};
    g->found = SP_NEW(&arena, findings, count);
    sp_jobs_run(build, "narrow gaps", count, job, g, &arena);
    for (const findings *found = g->found; found < g->found + count; found++) {
        APPEND(all->arena, all->portals, found->repairs.portals);
        APPEND(all->arena, all->annexes, found->repairs.annexes);
        APPEND(all->arena, g->entrances, found->entrances);
        APPEND(all->arena, g->exits, found->exits);
    }
    sp_arena_free(&arena);
}

bool sp_cell_graph_find_gaps(sp_build *build, const sp_model *model, sp_cell_graph *graph)
{
    sp_arena arena = {.policy = graph->arena->policy};
    const sp_lattice *lattice = &graph->lattice;
    gap_finder g = {.graph = graph, .grid = &lattice->grid};
    g.rims = *lattice->rims;
    if (g.rims.length / g.grid->spacing > MAX_LENGTH_PER_TILE * lattice->tile_count +
                                              MAX_LENGTH_PER_FACE * lattice->faces->blocker_count +
                                              1e6)
        return false;
    sp_model_view(model, &g.pack);
    g.without_doors = sp_state_without_doors(&g.pack, &arena);

    sp_repairs all = {.arena = &arena};
    run_jobs(build, &g, (g.rims.list.count + RIMS_PER_JOB - 1) / RIMS_PER_JOB, search_rims, &all);
    thin_openings(&g.entrances);
    thin_openings(&g.exits);
    run_jobs(build, &g, (g.entrances.count + OPENINGS_PER_JOB - 1) / OPENINGS_PER_JOB,
             cross_cavities, &all);

    size_t before = graph->portals.count;
    APPEND(graph->arena, graph->portals, all.portals);
    sp_repair_contents(graph, &all.annexes);
    sp_arena_free(&arena);
    sp_cell_graph_dedupe(graph);
    graph->gap_count = (uint32_t)(graph->portals.count - before);
    return true;
}
