/* Distances to one triangle, from a point or a segment.
 *
 * Take the point of the segment that is nearest to the triangle's plane. If it lies over the
 * triangle it is the answer; otherwise the shortest bridge starts on one of the three edges. */
#include "runtime/core/base/triangle.h"

void sp_facet_make(const sp_vec3 corners[3], sp_vec3 origin, sp_facet *facet)
{
    const sp_dvec3 a = sp_dv3_from_v3(corners[0]);
    const sp_dvec3 b = sp_dv3_from_v3(corners[1]);
    const sp_dvec3 c = sp_dv3_from_v3(corners[2]);
    const sp_dvec3 from = sp_dv3_from_v3(origin);
    *facet =
        (sp_facet){.corners = {sp_dv3_sub(a, from), sp_dv3_sub(b, from), sp_dv3_sub(c, from)},
                   .edges = {sp_dv3_sub(b, a), sp_dv3_sub(c, b), sp_dv3_sub(a, c)},
                   .normal = sp_dv3_normalize(sp_dv3_cross(sp_dv3_sub(b, a), sp_dv3_sub(c, a)))};
}

/* Twice the area between `point` and an edge, seen along the normal; negative outside. */
static inline double area_within_edge(const sp_facet *facet, int edge, sp_dvec3 point)
{
    sp_dvec3 offset = sp_dv3_sub(point, facet->corners[edge]);
    return sp_dv3_dot(sp_dv3_cross(facet->edges[edge], offset), facet->normal);
}

/* part / whole, kept between 0 and 1; 0 if there is no whole. */
static inline double bounded_share(double part, double whole)
{
    return sp_min_double(sp_max_double(part, 0), whole) / sp_max_double(whole, DBL_MIN);
}

/* Finds the nearest points of the two lines, then clamps each to its segment in turn. */
static inline sp_bridge bridge_to_edge(sp_dvec3 corner, sp_dvec3 edge, sp_dvec3 start,
                                       sp_dvec3 span)
{
    sp_dvec3 offset = sp_dv3_sub(start, corner);
    double edge_square = sp_dv3_dot(edge, edge);
    double span_square = sp_dv3_dot(span, span);
    double both = sp_dv3_dot(edge, span);
    double on_edge = sp_dv3_dot(edge, offset);
    double on_span = sp_dv3_dot(span, offset);
    double along = bounded_share(on_edge * span_square - on_span * both,
                                 sp_max_double(edge_square * span_square - both * both, 0));
    double across = bounded_share(along * both - on_span, span_square);
    along = bounded_share(across * both + on_edge, edge_square);
    sp_dvec3 point = sp_dv3_add_scaled(corner, edge, along);
    return (sp_bridge){point, sp_dv3_sub(sp_dv3_add_scaled(start, span, across), point)};
}

sp_bridge sp_facet_bridge(const sp_facet *facet, sp_dvec3 start, sp_dvec3 span)
{
    double height = sp_dv3_dot(sp_dv3_sub(start, facet->corners[0]), facet->normal);
    double climb = sp_dv3_dot(span, facet->normal);
    double share = bounded_share(climb < 0 ? height : -height, fabs(climb));
    sp_dvec3 lowest = sp_dv3_add_scaled(start, span, share);
    double least_area = sp_min_double(
        sp_min_double(area_within_edge(facet, 0, lowest), area_within_edge(facet, 1, lowest)),
        area_within_edge(facet, 2, lowest));
    if (least_area > 0) {
        bool crosses = share > 0 && share < 1;
        sp_dvec3 separation = sp_dv3_scale(facet->normal, crosses ? 0 : height + share * climb);
        return (sp_bridge){sp_dv3_sub(lowest, separation), separation};
    }

    sp_bridge bridges[3];
    double squares[3];
    for (int i = 0; i < 3; i++) {
        bridges[i] = bridge_to_edge(facet->corners[i], facet->edges[i], start, span);
        squares[i] = sp_dv3_dot(bridges[i].separation, bridges[i].separation);
    }
    int shortest = squares[1] < squares[0];
    return bridges[squares[2] < squares[shortest] ? 2 : shortest];
}

/* The shares of the second and third corners in a point of the facet. */
static void weigh_point(const sp_facet *facet, sp_dvec3 point, float weights[2])
{
    double whole = area_within_edge(facet, 0, facet->corners[2]);
    if (whole > 0) {
        weights[0] = (float)bounded_share(area_within_edge(facet, 2, point), whole);
        weights[1] = (float)bounded_share(area_within_edge(facet, 0, point), whole);
        return;
    }
    /* With no area, the longest edge holds every point. */
    double squares[3];
    for (int i = 0; i < 3; i++)
        squares[i] = sp_dv3_dot(facet->edges[i], facet->edges[i]);
    int longest = squares[1] > squares[0];
    longest = squares[2] > squares[longest] ? 2 : longest;
    sp_dvec3 offset = sp_dv3_sub(point, facet->corners[longest]);
    float share = (float)bounded_share(sp_dv3_dot(offset, facet->edges[longest]), squares[longest]);
    float shares[3] = {0};
    shares[longest] = 1 - share;
    shares[(longest + 1) % 3] = share;
    weights[0] = shares[1];
    weights[1] = shares[2];
}

sp_vec3 sp_triangle_closest(const sp_vec3 corners[3], sp_vec3 point, float weights[2])
{
    sp_facet facet;
    sp_facet_make(corners, point, &facet);
    sp_dvec3 nearest = sp_facet_bridge(&facet, (sp_dvec3){0}, (sp_dvec3){0}).point;
    if (weights)
        weigh_point(&facet, nearest, weights);
    return sp_v3_from_dv3(sp_dv3_add(sp_dv3_from_v3(point), nearest));
}
