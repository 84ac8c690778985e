/* Distances to one triangle, from a point or a segment.
 *
 * Take the point of the segment that is nearest to the triangle's plane. If it lies over the
 * triangle it is the answer; otherwise the shortest bridge starts on one of the three edges. */
#include "runtime/core/base/triangle.h"

void sp_facet_make(const sp_vec3 corners[3], sp_vec3 origin, sp_facet *facet)
{
    const sp_wide a = sp_widen(corners[0]);
    const sp_wide b = sp_widen(corners[1]);
    const sp_wide c = sp_widen(corners[2]);
    const sp_wide from = sp_widen(origin);
    *facet = (sp_facet){
        .corners = {sp_wide_sub(a, from), sp_wide_sub(b, from), sp_wide_sub(c, from)},
        .edges = {sp_wide_sub(b, a), sp_wide_sub(c, b), sp_wide_sub(a, c)},
        .normal = sp_wide_normalize(sp_wide_cross(sp_wide_sub(b, a), sp_wide_sub(c, a)))};
}

/* Twice the area between `point` and an edge, seen along the normal; negative outside. */
static inline double area_within_edge(const sp_facet *facet, int edge, sp_wide point)
{
    sp_wide offset = sp_wide_sub(point, facet->corners[edge]);
    return sp_wide_dot(sp_wide_cross(facet->edges[edge], offset), facet->normal);
}

/* part / whole, kept between 0 and 1; 0 if there is no whole. */
static inline double bounded_share(double part, double whole)
{
    return sp_min_wide(sp_max_wide(part, 0), whole) / sp_max_wide(whole, DBL_MIN);
}

/* Finds the nearest points of the two lines, then clamps each to its segment in turn. */
static inline sp_bridge bridge_to_edge(sp_wide corner, sp_wide edge, sp_wide start, sp_wide span)
{
    sp_wide offset = sp_wide_sub(start, corner);
    double edge_square = sp_wide_dot(edge, edge);
    double span_square = sp_wide_dot(span, span);
    double both = sp_wide_dot(edge, span);
    double on_edge = sp_wide_dot(edge, offset);
    double on_span = sp_wide_dot(span, offset);
    double along = bounded_share(on_edge * span_square - on_span * both,
                                 sp_max_wide(edge_square * span_square - both * both, 0));
    double across = bounded_share(along * both - on_span, span_square);
    along = bounded_share(across * both + on_edge, edge_square);
    sp_wide point = sp_wide_add_scaled(corner, edge, along);
    return (sp_bridge){point, sp_wide_sub(sp_wide_add_scaled(start, span, across), point)};
}

sp_bridge sp_facet_bridge(const sp_facet *facet, sp_wide start, sp_wide span)
{
    double height = sp_wide_dot(sp_wide_sub(start, facet->corners[0]), facet->normal);
    double climb = sp_wide_dot(span, facet->normal);
    double share = bounded_share(climb < 0 ? height : -height, fabs(climb));
    sp_wide lowest = sp_wide_add_scaled(start, span, share);
    double least_area = sp_min_wide(
        sp_min_wide(area_within_edge(facet, 0, lowest), area_within_edge(facet, 1, lowest)),
        area_within_edge(facet, 2, lowest));
    if (least_area > 0) {
        bool crosses = share > 0 && share < 1;
        sp_wide separation = sp_wide_scale(facet->normal, crosses ? 0 : height + share * climb);
        return (sp_bridge){sp_wide_sub(lowest, separation), separation};
    }

    sp_bridge bridges[3];
    double squares[3];
    for (int i = 0; i < 3; i++) {
        bridges[i] = bridge_to_edge(facet->corners[i], facet->edges[i], start, span);
        squares[i] = sp_wide_dot(bridges[i].separation, bridges[i].separation);
    }
    int shortest = squares[1] < squares[0];
    return bridges[squares[2] < squares[shortest] ? 2 : shortest];
}

/* The shares of the second and third corners in a point of the facet. */
static void weigh_point(const sp_facet *facet, sp_wide point, float weights[2])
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
        squares[i] = sp_wide_dot(facet->edges[i], facet->edges[i]);
    int longest = squares[1] > squares[0];
    longest = squares[2] > squares[longest] ? 2 : longest;
    sp_wide offset = sp_wide_sub(point, facet->corners[longest]);
    float share =
        (float)bounded_share(sp_wide_dot(offset, facet->edges[longest]), squares[longest]);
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
    sp_wide nearest = sp_facet_bridge(&facet, (sp_wide){0}, (sp_wide){0}).point;
    if (weights)
        weigh_point(&facet, nearest, weights);
    return sp_narrow(sp_wide_add(sp_widen(point), nearest));
}
