/* The minimum-area bounding rectangle of a chart. One of its sides lies along an edge of the convex
 * hull (Freeman and Shapira 1975), which the monotone chain finds (Andrew 1979). The edges of walls
 * and floors therefore run along rows of texels. */
#include "tools/common/base/sort.h"
#include "tools/scenec/unwrap/charts.h"

#include <stdlib.h>

/* Of a hull with more edges than this, only an evenly spaced choice is tried. */
#define MAX_DIRECTIONS 64u

/* A right triangle fits equally well along a leg and along its long side, but only the first has
 * straight borders. So a slightly smaller perimeter beats a slightly smaller area. */
#define PERIMETER_WEIGHT 0.02f

static int compare_points(const void *left, const void *right)
{
    const sp_vec2 *a = left;
    const sp_vec2 *b = right;
    return a->x != b->x ? SP_COMPARE(a->x, b->x) : SP_COMPARE(a->y, b->y);
}

/* Sorts `points`, and returns how many corners it wrote to `hull`, which has room for 2 * count. */
static size_t convex_hull(sp_vec2 *points, size_t count, sp_vec2 *hull)
{
    sp_sort(points, count, sizeof *points, compare_points);
    size_t size = 0;
    for (int upper = 0; upper < 2; upper++) {
        size_t start = size;
        for (size_t i = 0; i < count; i++) {
            sp_vec2 point = points[upper ? count - 1 - i : i];
            while (size >= start + 2 && sp_flat_cross(hull[size - 2], hull[size - 1], point) <= 0)
                size--;
            hull[size++] = point;
        }
        size--;
    }
    return size;
}

static sp_vec2 turned(sp_vec2 point, sp_vec2 axis)
{
    return (sp_vec2){point.x * axis.x + point.y * axis.y, point.y * axis.x - point.x * axis.y};
}

typedef struct frame {
    sp_vec2 axis, low, size;
} frame;

static frame frame_along(const sp_vec2 *hull, size_t count, sp_vec2 axis)
{
    sp_vec2 low = {FLT_MAX, FLT_MAX};
    sp_vec2 high = {-FLT_MAX, -FLT_MAX};
    for (size_t i = 0; i < count; i++) {
        sp_vec2 point = turned(hull[i], axis);
        low = (sp_vec2){sp_min(low.x, point.x), sp_min(low.y, point.y)};
        high = (sp_vec2){sp_max(high.x, point.x), sp_max(high.y, point.y)};
    }
    return (frame){axis, low, {high.x - low.x, high.y - low.y}};
}

static float frame_cost(frame f)
{
    float half_perimeter = f.size.x + f.size.y;
    return f.size.x * f.size.y + PERIMETER_WEIGHT * half_perimeter * half_perimeter;
}

void sp_chart_fit_rectangle(sp_arena *scratch, sp_chart *chart, sp_vec2 *flat)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    size_t count = 3 * (size_t)chart->face_count;
    sp_vec2 *points = SP_NEW(scratch, sp_vec2, count);
    sp_vec2 *hull = SP_NEW(scratch, sp_vec2, 2 * count);
    for (size_t i = 0; i < count; i++)
        points[i] = flat[3 * (size_t)chart->faces[i / 3] + i % 3];
    size_t hull_count = convex_hull(points, count, hull);

    frame best = frame_along(hull, hull_count, (sp_vec2){1, 0});
    for (size_t i = 0; i < hull_count; i += 1 + hull_count / MAX_DIRECTIONS) {
        sp_vec2 next = hull[(i + 1) % hull_count];
        sp_vec3 axis = sp_v3_normalize(sp_v3(next.x - hull[i].x, next.y - hull[i].y, 0));
        if (axis.x == 0 && axis.y == 0)
            continue;
        frame candidate = frame_along(hull, hull_count, (sp_vec2){axis.x, axis.y});
        if (frame_cost(candidate) < frame_cost(best))
            best = candidate;
    }

    for (size_t i = 0; i < count; i++) {
        sp_vec2 *corner = &flat[3 * (size_t)chart->faces[i / 3] + i % 3];
        sp_vec2 point = turned(*corner, best.axis);
        *corner = (sp_vec2){sp_clamp(point.x - best.low.x, 0, best.size.x),
                            sp_clamp(point.y - best.low.y, 0, best.size.y)};
    }
    chart->size = best.size;
    sp_arena_rewind(scratch, mark);
}
