/* Finds the gaps that fall between the lattice's lines, with gap rays.
 *
 * This is a visibility graph (Lozano-Perez and Wesley, 1979) whose nodes are the lattice's points
 * and points beside the rims: a shortest way through free space bends only at convex edges. Each
 * exposed stretch of each rim gives a passage, and the portals are made to follow it. cavities.c
 * joins the passages that end where there is no lattice point, and creases.c sees to concave edges.
 *
 * The work follows the rims' length in spacings, and not the width of the gaps. */
#include "tools/pvsgen/cavities.h"
#include "tools/pvsgen/creases.h"

#define RIMS_PER_JOB 256u
#define OPENINGS_PER_JOB 256u
#define LEAVES_PER_JOB 256u

/* In spacings: the length of rim that is worth following, for each tile and for each face. Only
 * heaps of large triangles have more. */
#define MAX_LENGTH_PER_TILE 400.0
#define MAX_LENGTH_PER_FACE 100.0

/* In spacings: the least size of a slot that is also crossed at a slant, which is the last figure.
 */
#define MIN_SLOT_WIDTH 1.0f
#define MIN_SLOT_DEPTH 3u
#define SLOT_SLANT 1.0f

typedef struct findings {
    sp_repairs repairs;
    sp_openings openings;
} findings;

typedef struct gap_finder {
    sp_pack pack;
    const sp_cell_graph *graph;
    const sp_disk_vis_grid *grid;
    const sp_state *without_doors;
    sp_rims rims;
    findings *found; /* for each job */
    sp_openings openings;
} gap_finder;

/* ---- Along the rims ---- */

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
    sp_openings_note(&found->openings, repairs, passage, sides, tracer->clearance);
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

/* ---- Across cavities and along creases ---- */

static void cross_cavities(void *context, size_t index, sp_worker *worker)
{
    const gap_finder *g = context;
    findings *found = start_job(g, index, worker);
    const sp_opening_list *entrances = &g->openings.of[SP_OPENING_ENTRANCE];
    for (size_t i = index * OPENINGS_PER_JOB;
         i < (index + 1) * OPENINGS_PER_JOB && i < entrances->count; i++)
        sp_cavity_cross(&g->openings, &entrances->items[i], &g->pack, g->without_doors,
                        &found->repairs);
}

static void follow_creases(void *context, size_t index, sp_worker *worker)
{
    const gap_finder *g = context;
    findings *found = start_job(g, index, worker);
    for (size_t i = index * LEAVES_PER_JOB;
         i < (index + 1) * LEAVES_PER_JOB && i < g->graph->lattice.leaves.count; i++)
        sp_widen_at_creases(&found->repairs, &g->graph->leaves[i]);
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
        for (int kind = 0; kind < SP_OPENING_KIND_COUNT; kind++)
            APPEND(all->arena, g->openings.of[kind], found->openings.of[kind]);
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
    sp_openings_thin(&g.openings);
    size_t entrance_count = g.openings.of[SP_OPENING_ENTRANCE].count;
    run_jobs(build, &g, (entrance_count + OPENINGS_PER_JOB - 1) / OPENINGS_PER_JOB, cross_cavities,
             &all);
    run_jobs(build, &g, (lattice->leaves.count + LEAVES_PER_JOB - 1) / LEAVES_PER_JOB,
             follow_creases, &all);

    size_t before = graph->portals.count;
    APPEND(graph->arena, graph->portals, all.portals);
    sp_repair_contents(graph, &all.annexes);
    sp_arena_free(&arena);
    sp_cell_graph_dedupe(graph);
    graph->gap_count = (uint32_t)(graph->portals.count - before);
    return true;
}
