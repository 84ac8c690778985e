/* Ear clipping (Meisters 1975, "Polygons have ears"), in the coordinate plane where the polygon's
 * projection is largest.
 *
 * A corner is an ear if it is convex and its triangle touches no other corner. Only a corner that
 * is not convex can be in the way, and clipping never makes one, so they are listed once. A polygon
 * that crosses itself runs out of ears, and the rest of it becomes a fan. */
#include "tools/scenec/import/triangulate.h"

#include <math.h>
#include <stdbool.h>

typedef struct corner {
    double u, v;
    uint32_t previous, next;
    bool clipped;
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
static void project(const double *points, uint32_t count, corner *corners)
{
    double normal[3] = {0};
    for (size_t i = 1; i + 1 < count; i++) {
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
        corners[i] = (corner){point[u], point[v], (i + count - 1) % count, (i + 1) % count, false};
    }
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

uint32_t *sp_triangulate(sp_arena *arena, const double *points, uint32_t count)
{
    polygon shape = {SP_NEW(arena, corner, count), SP_NEW(arena, uint32_t, count), 0};
    corner *corners = shape.corners;
    project(points, count, corners);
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
        *out++ = tip->previous;
        *out++ = at;
        *out++ = tip->next;
        corners[tip->previous].next = tip->next;
        corners[tip->next].previous = tip->previous;
        tip->clipped = true;
        misses = 0;
        left--;
    }
    return indices;
}
