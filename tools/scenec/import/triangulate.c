/* Ear clipping (Meisters 1975, "Polygons have ears"), in the coordinate plane where the polygon's
 * projection is largest.
 *
 * A corner is an ear if it is convex and its triangle touches no other corner. Only a corner that
 * is not convex can be in the way, and clipping never makes one, so they are listed once. A polygon
 * that crosses itself runs out of ears, and the rest of it becomes a fan.
 *
 * Holes are first joined to the outline by slits, from right to left, so that the outline is always
 * in sight (Eberly 2002, "Triangulation by Ear Clipping"). */
#include "tools/scenec/import/triangulate.h"

#include <math.h>
#include <stdbool.h>

typedef struct corner {
    double u, v;
    uint32_t point;
    uint32_t previous, next;
    bool clipped;
    bool in_hole; /* that has no slit yet */
} corner;

typedef struct polygon {
    corner *corners;
    uint32_t *reflex;
    uint32_t reflex_count;
} polygon;

/* Twice the triangle's signed area: positive if the path from `a` through `b` to `c` turns left. */
static double orientation(const corner *a, const corner *b, const corner *c)
{
    return (b->u - a->u) * (c->v - a->v) - (b->v - a->v) * (c->u - a->u);
}

static bool coincide(const corner *a, const corner *b)
{
    return a->u == b->u && a->v == b->v;
}

/* Flattens the points so that they run counter-clockwise. */
static corner *project(sp_arena *arena, const double *points, uint32_t count,
                       uint32_t outline_count)
{
    corner *corners = SP_NEW(arena, corner, count);
    double normal[3] = {0};
    for (size_t i = 1; i + 1 < outline_count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            int u = (axis + 1) % 3;
            int v = (axis + 2) % 3;
            const double *a = points + 3 * i;
            const double *b = a + 3;
            normal[axis] +=
                (a[u] - points[u]) * (b[v] - points[v]) - (a[v] - points[v]) * (b[u] - points[u]);
        }
    }
    int facing = fabs(normal[0]) > fabs(normal[1]) ? 0 : 1;
    facing = fabs(normal[facing]) > fabs(normal[2]) ? facing : 2;
    int u = (facing + (normal[facing] < 0 ? 2 : 1)) % 3;
    int v = 3 - facing - u;
    for (uint32_t i = 0; i < count; i++) {
        const double *point = points + 3 * i;
        corners[i] =
            (corner){point[u], point[v], i, (i + count - 1) % count, .next = (i + 1) % count};
    }
    return corners;
}

static bool is_ear(const polygon *shape, const corner *b)
{
    const corner *a = &shape->corners[b->previous];
    const corner *c = &shape->corners[b->next];
    if (coincide(a, b) || coincide(b, c) || coincide(c, a))
        return true; /* it has no area, so nothing changes */
    if (orientation(a, b, c) <= 0)
        return false;
    for (uint32_t i = 0; i < shape->reflex_count; i++) {
        const corner *p = &shape->corners[shape->reflex[i]];
        if (!p->clipped && orientation(a, b, p) >= 0 && orientation(b, c, p) >= 0 &&
            orientation(c, a, p) >= 0 && !coincide(p, a) && !coincide(p, b) && !coincide(p, c))
            return false;
    }
    return true;
}

static uint32_t *clip_ears(sp_arena *arena, corner *corners, uint32_t count)
{
    polygon shape = {corners, SP_NEW(arena, uint32_t, count), 0};
    for (uint32_t i = 0; i < count; i++)
        if (orientation(&corners[corners[i].previous], &corners[i], &corners[corners[i].next]) <= 0)
            shape.reflex[shape.reflex_count++] = i;

    uint32_t *indices = SP_NEW(arena, uint32_t, (size_t)3 * (count - 2));
    uint32_t *out = indices;
    uint32_t misses = 0;
    bool out_of_ears = false;
    for (uint32_t at = 1, left = count; left >= 3; at = corners[at].next) {
        corner *tip = &corners[at];
        if (left > 3 && !out_of_ears && !is_ear(&shape, tip)) {
            out_of_ears = ++misses == left;
            continue;
        }
        *out++ = corners[tip->previous].point;
        *out++ = tip->point;
        *out++ = corners[tip->next].point;
        corners[tip->previous].next = tip->next;
        corners[tip->next].previous = tip->previous;
        tip->clipped = true;
        misses = 0;
        left--;
    }
    return indices;
}

uint32_t *sp_triangulate(sp_arena *arena, const double *points, uint32_t count)
{
    return clip_ears(arena, project(arena, points, count, count), count);
}

/* ---- Holes ---- */

static void join(corner *corners, uint32_t from, uint32_t to)
{
    corners[from].next = to;
    corners[to].previous = from;
}

/* The next place where the point at `first` recurs, at least a triangle later; or `count`. */
static uint32_t find_repeat(const double *points, uint32_t first, uint32_t count)
{
    const double *a = points + 3 * (size_t)first;
    for (uint32_t i = first + 3; i < count; i++) {
        const double *b = points + 3 * (size_t)i;
        if (a[0] == b[0] && a[1] == b[1] && a[2] == b[2])
            return i;
    }
    return count;
}

/* Makes a clockwise ring of the corners from `first` up to `end`. */
static void close_hole(corner *corners, uint32_t first, uint32_t end)
{
    double area = 0;
    for (uint32_t i = first + 1; i + 1 < end; i++)
        area += orientation(&corners[first], &corners[i], &corners[i + 1]);
    for (uint32_t i = first; i < end; i++) {
        uint32_t next = i + 1 < end ? i + 1 : first;
        join(corners, area > 0 ? next : i, area > 0 ? i : next);
        corners[i].in_hole = true;
    }
}

/* Whether a slit from `from` to `to` arrives on the inner side, and crosses no edge. */
static bool is_in_sight(const corner *corners, uint32_t count, const corner *from, const corner *to)
{
    const corner *previous = &corners[to->previous];
    const corner *next = &corners[to->next];
    bool left_of_first = orientation(previous, to, from) > 0;
    bool left_of_second = orientation(to, next, from) > 0;
    if (orientation(previous, to, next) > 0 ? !(left_of_first && left_of_second)
                                            : !(left_of_first || left_of_second))
        return false;
    for (const corner *a = corners; a < corners + count; a++) {
        const corner *b = &corners[a->next];
        if (!a->clipped && orientation(from, to, a) * orientation(from, to, b) < 0 &&
            orientation(a, b, from) * orientation(a, b, to) < 0)
            return false;
    }
    return true;
}

/* Joins the rightmost hole to the nearest corner in sight. The two `spares` become the far side of
 * the slit; until then they count as clipped. */
static void cut_slit(corner *corners, uint32_t count, const uint32_t spares[2])
{
    uint32_t from = 0;
    for (uint32_t i = 0; i < count; i++)
        if (corners[i].in_hole && (!corners[from].in_hole || corners[i].u > corners[from].u))
            from = i;
    uint32_t to = 0;
    double nearest = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        double u = corners[i].u - corners[from].u;
        double v = corners[i].v - corners[from].v;
        if (!corners[i].in_hole && !corners[i].clipped && u * u + v * v < nearest &&
            is_in_sight(corners, count, &corners[from], &corners[i])) {
            nearest = u * u + v * v;
            to = i;
        }
    }
    for (uint32_t i = from; corners[i].in_hole; i = corners[i].next)
        corners[i].in_hole = false;
    corners[spares[0]] = corners[from];
    corners[spares[1]] = corners[to];
    join(corners, corners[from].previous, spares[0]);
    join(corners, spares[0], spares[1]);
    join(corners, spares[1], corners[to].next);
    join(corners, to, from);
}

uint32_t *sp_triangulate_with_holes(sp_arena *arena, const double *points, uint32_t count)
{
    uint32_t outline_count = find_repeat(points, 0, count);
    SP_LIST(uint32_t) spares = {0}; /* the repeated corners, before and after each hole */
    for (uint32_t at = outline_count; at < count; at++) {
        *SP_PUSH(arena, spares) = at;
        at = find_repeat(points, at + 1, count);
        if (at == count) /* an outline that only touches itself */
            return sp_triangulate(arena, points, count);
        *SP_PUSH(arena, spares) = at;
    }
    corner *corners = project(arena, points, count, outline_count);
    join(corners, outline_count - 1, 0);
    for (size_t i = 0; i < spares.count; i += 2) {
        corners[spares.items[i]].clipped = corners[spares.items[i + 1]].clipped = true;
        close_hole(corners, spares.items[i] + 1, spares.items[i + 1]);
    }
    for (size_t i = 0; i < spares.count; i += 2)
        cut_slit(corners, count, spares.items + i);
    return clip_ears(arena, corners, count);
}
