/* Closest points between a triangle and a point or a segment (Ericson, "Real-Time Collision
 * Detection", 2005, section 5.1).
 *
 * Take the point of the segment that is nearest to the triangle's plane. If it lies over the
 * triangle, that is the answer. Otherwise the triangle's closest point is on one of its edges. */
#include "runtime/core/base/triangle.h"

void sp_dtriangle_make(const sp_vec3 corners[3], sp_vec3 origin, sp_dtriangle *triangle)
{
    const sp_dvec3 a = sp_dv3_from_v3(corners[0]);
    const sp_dvec3 b = sp_dv3_from_v3(corners[1]);
    const sp_dvec3 c = sp_dv3_from_v3(corners[2]);
    const sp_dvec3 from = sp_dv3_from_v3(origin);
    *triangle = (sp_dtriangle){
        .corners = {sp_dv3_sub(a, from), sp_dv3_sub(b, from), sp_dv3_sub(c, from)},
        .edges = {sp_dv3_sub(b, a), sp_dv3_sub(c, b), sp_dv3_sub(a, c)},
        .normal = sp_dv3_normalize(sp_dv3_cross(sp_dv3_sub(b, a), sp_dv3_sub(c, a)))};
}

/* Twice the area between `point` and an edge, seen along the normal; negative outside. */
static inline double area_within_edge(const sp_dtriangle *triangle, int edge, sp_dvec3 point)
{
    sp_dvec3 offset = sp_dv3_sub(point, triangle->corners[edge]);
    return sp_dv3_dot(sp_dv3_cross(triangle->edges[edge], offset), triangle->normal);
}

static inline bool lies_over(const sp_dtriangle *triangle, sp_dvec3 point)
{
    return sp_min_double(sp_min_double(area_within_edge(triangle, 0, point),
                                       area_within_edge(triangle, 1, point)),
                         area_within_edge(triangle, 2, point)) > 0;
}

static inline sp_closest_pair closest_of_three(const sp_closest_pair pairs[3])
{
    double squares[3];
    for (int i = 0; i < 3; i++)
        squares[i] = sp_dv3_dot(pairs[i].separation, pairs[i].separation);
    int shortest = squares[1] < squares[0];
    return pairs[squares[2] < squares[shortest] ? 2 : shortest];
}

/* part / whole, kept between 0 and 1; 0 if there is no whole. */
static inline double clamped_ratio(double part, double whole)
{
    return sp_min_double(sp_max_double(part, 0), whole) / sp_max_double(whole, DBL_MIN);
}

/* Finds the nearest points of the two lines, then clamps each to its segment in turn. */
static inline sp_closest_pair closest_pair_on_edge(sp_dvec3 corner, sp_dvec3 edge, sp_dvec3 start,
                                                   sp_dvec3 span)
{
    sp_dvec3 offset = sp_dv3_sub(start, corner);
    double edge_square = sp_dv3_dot(edge, edge);
    double span_square = sp_dv3_dot(span, span);
    double both = sp_dv3_dot(edge, span);
    double on_edge = sp_dv3_dot(edge, offset);
    double on_span = sp_dv3_dot(span, offset);
    double along = clamped_ratio(on_edge * span_square - on_span * both,
                                 sp_max_double(edge_square * span_square - both * both, 0));
    double across = clamped_ratio(along * both - on_span, span_square);
    along = clamped_ratio(across * both + on_edge, edge_square);
    sp_dvec3 point = sp_dv3_add_scaled(corner, edge, along);
    return (sp_closest_pair){point, sp_dv3_sub(sp_dv3_add_scaled(start, span, across), point)};
}

sp_closest_pair sp_dtriangle_closest_pair(const sp_dtriangle *triangle, sp_dvec3 start,
                                          sp_dvec3 span)
{
    double height = sp_dv3_dot(sp_dv3_sub(start, triangle->corners[0]), triangle->normal);
    double climb = sp_dv3_dot(span, triangle->normal);
    double share = clamped_ratio(climb < 0 ? height : -height, fabs(climb));
    sp_dvec3 lowest = sp_dv3_add_scaled(start, span, share);
    if (lies_over(triangle, lowest)) {
        bool crosses = share > 0 && share < 1;
        sp_dvec3 separation = sp_dv3_scale(triangle->normal, crosses ? 0 : height + share * climb);
        return (sp_closest_pair){sp_dv3_sub(lowest, separation), separation};
    }

    sp_closest_pair pairs[3];
    for (int i = 0; i < 3; i++)
        pairs[i] = closest_pair_on_edge(triangle->corners[i], triangle->edges[i], start, span);
    return closest_of_three(pairs);
}

sp_closest_pair sp_dtriangle_closest_point(const sp_dtriangle *triangle, sp_dvec3 point)
{
    if (lies_over(triangle, point)) {
        double height = sp_dv3_dot(sp_dv3_sub(point, triangle->corners[0]), triangle->normal);
        sp_dvec3 separation = sp_dv3_scale(triangle->normal, height);
        return (sp_closest_pair){sp_dv3_sub(point, separation), separation};
    }
    sp_closest_pair pairs[3];
    for (int i = 0; i < 3; i++) {
        sp_dvec3 edge = triangle->edges[i];
        double along = clamped_ratio(sp_dv3_dot(edge, sp_dv3_sub(point, triangle->corners[i])),
                                     sp_dv3_dot(edge, edge));
        pairs[i].point = sp_dv3_add_scaled(triangle->corners[i], edge, along);
        pairs[i].separation = sp_dv3_sub(point, pairs[i].point);
    }
    return closest_of_three(pairs);
}

void sp_dtriangle_barycentrics(const sp_dtriangle *triangle, sp_dvec3 point, float weights[2])
{
    double whole = area_within_edge(triangle, 0, triangle->corners[2]);
    if (whole > 0) {
        weights[0] = (float)clamped_ratio(area_within_edge(triangle, 2, point), whole);
        weights[1] = (float)clamped_ratio(area_within_edge(triangle, 0, point), whole);
        return;
    }
    /* With no area, the longest edge holds every point. */
    double squares[3];
    for (int i = 0; i < 3; i++)
        squares[i] = sp_dv3_dot(triangle->edges[i], triangle->edges[i]);
    int longest = squares[1] > squares[0];
    longest = squares[2] > squares[longest] ? 2 : longest;
    sp_dvec3 offset = sp_dv3_sub(point, triangle->corners[longest]);
    float share =
        (float)clamped_ratio(sp_dv3_dot(offset, triangle->edges[longest]), squares[longest]);
    float shares[3] = {0};
    shares[longest] = 1 - share;
    shares[(longest + 1) % 3] = share;
    weights[0] = shares[1];
    weights[1] = shares[2];
}

sp_vec3 sp_triangle_closest(const sp_vec3 corners[3], sp_vec3 point, float weights[2])
{
    sp_dtriangle triangle;
    sp_dtriangle_make(corners, point, &triangle);
    sp_dvec3 nearest = sp_dtriangle_closest_point(&triangle, (sp_dvec3){0}).point;
    if (weights)
        sp_dtriangle_barycentrics(&triangle, nearest, weights);
    return sp_v3_from_dv3(sp_dv3_add(sp_dv3_from_v3(point), nearest));
}
