/* Parts come from union-find on points. Borders come from a signed hash of each point's edges,
 * which cancels inside a surface, so only the few edges between other points are compared. */
#include "tools/lodgen/parts.h"

#include "tools/common/base/dedupe.h"
#include "tools/common/base/random.h"
#include "tools/common/base/union_find.h"
#include "tools/common/geometry/corners.h"

enum { MIN_LATTICE_HOLES = 16, MAX_FACES_PER_HOLE = 40 };

typedef struct part {
    sp_box bounds;
    float area;
    uint32_t triangle; /* the pack's index of its first, plus one */
} part;

typedef struct edge {
    uint32_t low, high; /* points */
    uint32_t corner;
} edge;

uint32_t *sp_find_parts(const sp_collapse_log *log, sp_arena *arena)
{
    uint32_t *roots = SP_NEW(arena, uint32_t, log->point_count);
    sp_union_find_init(roots, log->point_count);
    for (uint32_t corner = 0; corner < 3 * log->triangle_count; corner += 3)
        for (uint32_t k = 1; k < 3; k++)
            sp_union_find_join(roots, sp_log_point(log, corner), sp_log_point(log, corner + k));
    for (uint32_t point = 0; point < log->point_count; point++)
        roots[point] = sp_union_find_root(roots, point);
    return roots;
}

sp_part_areas sp_measure_parts(const sp_collapse_log *log, uint32_t step, sp_arena *scratch)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    const uint32_t *roots = sp_find_parts(log, scratch);
    uint32_t *counts = SP_NEW(scratch, uint32_t, log->point_count); /* of triangles left */
    for (uint32_t t = 0; t < log->triangle_count; t++)
        counts[roots[sp_log_point(log, 3 * t)]]++;
    for (uint32_t i = 0; i < log->steps.items[step].removed_count; i++)
        counts[roots[sp_log_point(log, 3 * log->removed.items[i])]]--;
    sp_part_areas areas = {0};
    for (uint32_t t = 0; t < log->triangle_count; t++) {
        sp_vec3 corners[3];
        sp_log_triangle(log, log->corners, t, corners);
        float area = sp_v3_length(sp_triangle_cross(corners)) / 2;
        areas.whole += area;
        areas.vanished += counts[roots[sp_log_point(log, 3 * t)]] == 0 ? area : 0;
    }
    sp_arena_rewind(scratch, mark);
    return areas;
}

/* For each point, a sum that is 0 unless it lies on a border. */
static uint64_t *balance_points(const sp_collapse_log *log, sp_arena *arena)
{
    uint64_t *balances = SP_NEW(arena, uint64_t, log->point_count);
    for (uint32_t corner = 0; corner < 3 * log->triangle_count; corner++) {
        uint32_t from = sp_log_point(log, corner);
        uint32_t to = sp_log_point(log, sp_corner_turn(corner, 1));
        balances[from] += sp_random_bits(&(sp_random){to});
        balances[to] -= sp_random_bits(&(sp_random){from});
    }
    return balances;
}

/* By Euler's formula, twice V - E + F is twice the inner points, plus those on borders, less the
 * faces. Each hole takes at least 2 from it. */
float *sp_find_lattice_spans(const sp_collapse_log *log, sp_arena *arena)
{
    float *spans = SP_NEW(arena, float, log->point_count);
    sp_arena_mark mark = sp_arena_save(arena);
    const uint32_t *roots = sp_find_parts(log, arena);
    const uint64_t *balances = balance_points(log, arena);
    typedef struct census {
        int64_t faces, points;
        sp_box bounds;
    } census;
    census *parts = SP_NEW(arena, census, log->point_count);
    for (uint32_t point = 0; point < log->point_count; point++)
        parts[roots[point]].points += balances[point] ? 1 : 2;
    for (uint32_t t = 0; t < log->triangle_count; t++) {
        sp_vec3 corners[3];
        sp_log_triangle(log, log->corners, t, corners);
        uint32_t root = roots[sp_log_point(log, 3 * t)];
        sp_box box = sp_triangle_box(corners);
        parts[root].bounds = parts[root].faces++ > 0 ? sp_box_union(parts[root].bounds, box) : box;
    }
    for (uint32_t point = 0; point < log->point_count; point++) {
        int64_t faces = parts[roots[point]].faces;
        int64_t holes = (faces - parts[roots[point]].points) / 2;
        if (holes >= MIN_LATTICE_HOLES && holes * MAX_FACES_PER_HOLE >= faces)
            spans[point] = sp_v3_length(sp_box_extent(parts[roots[point]].bounds));
    }
    sp_arena_rewind(arena, mark);
    return spans;
}

static void mark_borders(const sp_collapse_log *log, sp_part_triangle *triangles, sp_arena *scratch)
{
    uint32_t corner_count = 3 * log->triangle_count;
    const uint64_t *balances = balance_points(log, scratch);
    SP_LIST(edge) edges = {0};
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        uint32_t from = sp_log_point(log, corner);
        uint32_t to = balances[from] ? sp_log_point(log, sp_corner_turn(corner, 1)) : from;
        if (to != from && balances[to])
            *SP_PUSH(scratch, edges) = (edge){sp_min_u32(from, to), sp_max_u32(from, to), corner};
    }
    if (edges.count == 0)
        return;
    sp_deduped distinct =
        sp_dedupe(scratch, edges.items, edges.count, offsetof(edge, corner), sizeof(edge));
    uint32_t *counts = SP_NEW(scratch, uint32_t, distinct.count);
    for (size_t i = 0; i < edges.count; i++)
        counts[distinct.numbers[i]]++;
    for (uint32_t i = 0; i < distinct.count; i++) {
        uint32_t corner = edges.items[distinct.firsts[i]].corner;
        if (counts[i] == 1)
            triangles[log->triangles[corner / 3]].borders |= (uint8_t)(1u << corner % 3);
    }
}

void sp_describe_parts(const sp_collapse_log *log, sp_part_triangle *triangles, sp_arena *scratch)
{
    const uint32_t *roots = sp_find_parts(log, scratch);
    part *parts = SP_NEW(scratch, part, log->point_count);
    for (uint32_t t = 0; t < log->triangle_count; t++) {
        part *home = &parts[roots[sp_log_point(log, 3 * t)]];
        if (!home->triangle)
            *home = (part){sp_box_empty(), 0, log->triangles[t] + 1};
        sp_vec3 corners[3];
        sp_log_triangle(log, log->corners, t, corners);
        home->bounds = sp_box_union(home->bounds, sp_triangle_box(corners));
        home->area += sp_v3_length(sp_triangle_cross(corners)) / 2;
    }
    for (uint32_t t = 0; t < log->triangle_count; t++) {
        const part *home = &parts[roots[sp_log_point(log, 3 * t)]];
        float diagonal = sp_v3_length(sp_box_extent(home->bounds));
        triangles[log->triangles[t]] = (sp_part_triangle){
            t, home->triangle - 1, diagonal, home->area / sp_max(diagonal, FLT_MIN), 0, false};
    }
    mark_borders(log, triangles, scratch);
}
