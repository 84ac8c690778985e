/* Distances to one triangle.
 *
 * The nearest point is the projection onto the plane if that lies inside, and otherwise on one of
 * the edges that it lies beyond. Cross products are taken in doubles, where products of floats are
 * exact, so a sliver keeps its normal and its inside. */
#include "runtime/core/triangle.h"

typedef struct wide_vec3 {
    double x, y, z;
} wide_vec3;

static wide_vec3 wide_between(sp_vec3 from, sp_vec3 to)
{
    return (wide_vec3){(double)to.x - from.x, (double)to.y - from.y, (double)to.z - from.z};
}

static wide_vec3 wide_cross(wide_vec3 a, wide_vec3 b)
{
    return (wide_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static double wide_dot(wide_vec3 a, wide_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

sp_vec3 sp_triangle_normal(const sp_vec3 corners[3])
{
    wide_vec3 cross =
        wide_cross(wide_between(corners[0], corners[1]), wide_between(corners[0], corners[2]));
    double square = wide_dot(cross, cross);
    if (!(square > 0 && square <= DBL_MAX))
        return sp_v3_splat(0);
    double scale = 1 / sqrt(square);
    return sp_v3((float)(cross.x * scale), (float)(cross.y * scale), (float)(cross.z * scale));
}

/* The weights of the point on a triangle's outline that is nearest to `point`. */
static void weigh_on_outline(const sp_vec3 corners[3], sp_vec3 point, double weights[3])
{
    double nearest = INFINITY;
    for (int from = 0; from < 3; from++) {
        int to = (from + 1) % 3;
        wide_vec3 edge = wide_between(corners[from], corners[to]);
        wide_vec3 offset = wide_between(corners[from], point);
        double along = wide_dot(offset, edge);
        double length = wide_dot(edge, edge);
        double share = along <= 0 ? 0 : along >= length ? 1 : along / length;
        wide_vec3 gap = {offset.x - share * edge.x, offset.y - share * edge.y,
                         offset.z - share * edge.z};
        double square = wide_dot(gap, gap);
        if (from == 0 || square < nearest) {
            nearest = square;
            weights[from] = 1 - share;
            weights[to] = share;
            weights[3 - from - to] = 0;
        }
    }
}

sp_vec3 sp_triangle_closest(const sp_vec3 corners[3], sp_vec3 point, float weights[2])
{
    wide_vec3 first = wide_between(corners[0], corners[1]);
    wide_vec3 second = wide_between(corners[0], corners[2]);
    wide_vec3 offset = wide_between(corners[0], point);
    wide_vec3 cross = wide_cross(first, second);
    double whole = wide_dot(cross, cross);
    double shares[3] = {0, wide_dot(wide_cross(offset, second), cross),
                        wide_dot(wide_cross(first, offset), cross)};
    if (whole > 0 && shares[1] >= 0 && shares[2] >= 0 && shares[1] + shares[2] <= whole) {
        shares[1] /= whole;
        shares[2] /= whole;
    } else {
        weigh_on_outline(corners, point, shares);
    }
    if (weights) {
        weights[0] = (float)shares[1];
        weights[1] = (float)shares[2];
    }
    return sp_v3((float)(corners[0].x + shares[1] * first.x + shares[2] * second.x),
                 (float)(corners[0].y + shares[1] * first.y + shares[2] * second.y),
                 (float)(corners[0].z + shares[1] * first.z + shares[2] * second.z));
}
