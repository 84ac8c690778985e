/* Separating axis tests: triangle against triangle, and triangle against box (Akenine-Moller, "Fast
 * 3D Triangle-Box Overlap Testing", 2001).
 *
 * Two convex shapes are apart if their projections on some axis are. The arithmetic is in doubles,
 * relative to a point of the pair, so it is as precise far from the origin as near it. */
#include "runtime/core/spatial/separating_axes.h"

#include "runtime/core/base/dvec3.h"

typedef struct local_triangle {
    sp_dvec3 corners[3];
    sp_dvec3 edges[3];
    sp_dvec3 normal;
} local_triangle;

static local_triangle triangle_about(const sp_vec3 corners[3], sp_dvec3 origin)
{
    local_triangle made;
    for (int i = 0; i < 3; i++) {
        made.corners[i] = sp_dv3_sub(sp_dv3_from_v3(corners[i]), origin);
        made.edges[i] =
            sp_dv3_sub(sp_dv3_from_v3(corners[(i + 1) % 3]), sp_dv3_from_v3(corners[i]));
    }
    made.normal = sp_dv3_cross(made.edges[0], made.edges[1]);
    return made;
}

static void project_triangle(const local_triangle *triangle, sp_dvec3 axis, double *low,
                             double *high)
{
    *low = *high = sp_dv3_dot(triangle->corners[0], axis);
    for (int i = 1; i < 3; i++) {
        double along = sp_dv3_dot(triangle->corners[i], axis);
        *low = sp_min_double(*low, along);
        *high = sp_max_double(*high, along);
    }
}

static bool axis_separates_triangles(const local_triangle *a, const local_triangle *b,
                                     sp_dvec3 axis)
{
    double low[2];
    double high[2];
    project_triangle(a, axis, &low[0], &high[0]);
    project_triangle(b, axis, &low[1], &high[1]);
    return low[0] > high[1] || low[1] > high[0];
}

bool sp_triangles_touch(const sp_vec3 a[3], const sp_vec3 b[3])
{
    if (!sp_box_overlaps(sp_triangle_box(a), sp_triangle_box(b)))
        return false;
    /* A shared corner must not be left to the rounding of an axis. */
    for (int i = 0; i < 9; i++)
        if (sp_v3_equal(a[i / 3], b[i % 3]))
            return true;
    local_triangle first = triangle_about(a, sp_dv3_from_v3(a[0]));
    local_triangle second = triangle_about(b, sp_dv3_from_v3(a[0]));

    /* Each normal, then each pair of edges, then the edges' normals within a shared plane. */
    if (axis_separates_triangles(&first, &second, first.normal) ||
        axis_separates_triangles(&first, &second, second.normal))
        return false;
    for (int i = 0; i < 15; i++) {
        sp_dvec3 u = i < 9 ? first.edges[i / 3] : i < 12 ? first.normal : second.normal;
        sp_dvec3 v = i < 9 || i >= 12 ? second.edges[i % 3] : first.edges[i % 3];
        if (axis_separates_triangles(&first, &second, sp_dv3_cross(u, v)))
            return false;
    }
    return true;
}

bool sp_triangle_touches_box(const sp_vec3 corners[3], sp_box box)
{
    sp_box own = sp_triangle_box(corners);
    if (!sp_box_overlaps(own, box))
        return false;
    /* Only the part within the triangle's bounds matters, and that is finite. */
    sp_dvec3 low = sp_dv3_from_v3(sp_v3_max(box.low, own.low));
    sp_dvec3 half =
        sp_dv3_scale(sp_dv3_sub(sp_dv3_from_v3(sp_v3_min(box.high, own.high)), low), 0.5);
    local_triangle triangle = triangle_about(corners, sp_dv3_add(low, half));
    for (int i = 0; i < 10; i++) {
        sp_dvec3 side = {i % 3 == 0, i % 3 == 1, i % 3 == 2};
        sp_dvec3 axis = i == 9 ? triangle.normal : sp_dv3_cross(triangle.edges[i / 3], side);
        double radius = fabs(axis.x) * half.x + fabs(axis.y) * half.y + fabs(axis.z) * half.z;
        double lowest;
        double highest;
        project_triangle(&triangle, axis, &lowest, &highest);
        if (lowest > radius || highest < -radius)
            return false;
    }
    return true;
}
