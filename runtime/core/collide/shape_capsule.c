/* A moving capsule against one triangle, by conservative advancement (Mirtich, "Impulse-based
 * Dynamic Simulation of Rigid Body Systems", 1996).
 *
 * Under translation, the gap between two convex shapes is a convex function of time. So Newton's
 * method, started before the impact, never overshoots it, and nothing tunnels at any speed. A face
 * takes one step, and an edge or a corner a few. */
#include "runtime/core/collide/shape.h"

/* A graze halves its distance each step, and every other contact converges far faster. */
#define CAPSULE_MAX_STEPS 40

/* In slops. Tight, so that a floor's face comes before the inner edge next to it. */
#define CAPSULE_TOLERANCE 1e-3

/* The gap to the triangle's plane on one side, which is never more than the gap to the triangle. */
typedef struct plane_gap {
    sp_dvec3 normal; /* towards the capsule's centre */
    double gap;
} plane_gap;

static plane_gap capsule_over_plane(const sp_moving_shape *body, const sp_dtriangle *triangle,
                                    double fraction)
{
    sp_dvec3 center = sp_dv3_scale(body->move, fraction);
    double height = sp_dv3_dot(sp_dv3_sub(center, triangle->corners[0]), triangle->normal);
    double reach = fabs(sp_dv3_dot(body->half_axes[0], triangle->normal)) + body->radius;
    return (plane_gap){sp_dv3_scale(triangle->normal, height < 0 ? -1 : 1), fabs(height) - reach};
}

/* Whether only one end of the axis from `*start` can be closest, as is so for any sphere. `*start`
 * then becomes that end. */
static bool is_beyond_an_end(const sp_moving_shape *body, const sp_dtriangle *triangle,
                             sp_dvec3 *start)
{
    const sp_dvec3 half = body->half_axes[0];
    double a = sp_dv3_dot(triangle->corners[0], half);
    double b = sp_dv3_dot(triangle->corners[1], half);
    double c = sp_dv3_dot(triangle->corners[2], half);
    if (sp_max_double(sp_max_double(a, b), c) <= sp_dv3_dot(*start, half))
        return true;
    sp_dvec3 end = sp_dv3_add_scaled(*start, half, 2);
    if (sp_min_double(sp_min_double(a, b), c) < sp_dv3_dot(end, half))
        return false;
    *start = end;
    return true;
}

static sp_impact capsule_at(const sp_moving_shape *body, const sp_dtriangle *triangle,
                            double fraction)
{
    sp_dvec3 start = sp_dv3_sub(sp_dv3_scale(body->move, fraction), body->half_axes[0]);
    sp_closest_pair pair =
        is_beyond_an_end(body, triangle, &start)
            ? sp_dtriangle_closest_point(triangle, start)
            : sp_dtriangle_closest_pair(triangle, start, sp_dv3_scale(body->half_axes[0], 2));
    double distance = sqrt(sp_dv3_dot(pair.separation, pair.separation));
    sp_impact impact = {.fraction = fraction, .gap = distance - body->radius, .point = pair.point};
    if (distance > CAPSULE_TOLERANCE * body->slop) {
        impact.normal = sp_dv3_scale(pair.separation, 1 / distance);
    } else {
        /* The axis passes through the triangle. Its edges may be inner ones, so leave by its face.
         */
        plane_gap plane = capsule_over_plane(body, triangle, fraction);
        impact.normal = plane.normal;
        impact.gap = plane.gap;
    }
    return impact;
}

/* Moves `impact` on until its gap is down to `gap`. False if that is not before `limit`. */
static bool close_gap(const sp_moving_shape *body, const sp_dtriangle *triangle, double gap,
                      double limit, sp_impact *impact)
{
    for (int step = 0; step < CAPSULE_MAX_STEPS; step++) {
        double excess = impact->gap - gap;
        if (excess <= CAPSULE_TOLERANCE * body->slop)
            break;
        double closing = -sp_dv3_dot(body->move, impact->normal);
        if (!(excess <= closing * (limit - impact->fraction)))
            return false;
        *impact = capsule_at(body, triangle, impact->fraction + excess / closing);
    }
    return true;
}

/* Whether the rest of the move would take the gap down to `gap`. */
static bool sinks_to(const sp_moving_shape *body, const sp_dtriangle *triangle, double gap,
                     sp_impact impact)
{
    /* Usually the point that is nearest now gets that near by itself. */
    sp_dvec3 separation = sp_dv3_scale(impact.normal, impact.gap + body->radius);
    double closing = -sp_dv3_dot(body->move, separation);
    if (!(closing > 0))
        return false;
    double time = sp_min_double(closing / sp_dv3_dot(body->move, body->move), 1 - impact.fraction);
    sp_dvec3 nearest = sp_dv3_add_scaled(separation, body->move, time);
    return sqrt(sp_dv3_dot(nearest, nearest)) - body->radius < gap ||
           close_gap(body, triangle, gap, 1, &impact);
}

bool sp_capsule_impact(const sp_moving_shape *body, const sp_dtriangle *triangle, double limit,
                       sp_impact *impact)
{
    /* The plane is met first: that dismisses most triangles, and is a head start on the rest. */
    plane_gap plane = capsule_over_plane(body, triangle, 0);
    double closing = -sp_dv3_dot(body->move, plane.normal);
    if (plane.gap - sp_max_double(closing, 0) > sp_stopping_gap(body, plane.gap) ||
        plane.gap - sp_max_double(closing, 0) * limit > body->slop)
        return false;
    *impact =
        capsule_at(body, triangle, plane.gap > body->slop ? (plane.gap - body->slop) / closing : 0);

    if (!sp_impact_overlaps(body, impact)) {
        double sunk = sp_stopping_gap(body, impact->gap);
        if (!close_gap(body, triangle, body->slop, limit, impact) ||
            !sinks_to(body, triangle, sunk, *impact))
            return false;
    }

    /* An edge that the capsule meets no sooner than its plane is, as likely as not, an inner one.
     */
    plane = capsule_over_plane(body, triangle, impact->fraction);
    bool approaches = -sp_dv3_dot(body->move, plane.normal) >= SP_MIN_APPROACH * body->slop;
    impact->on_face = impact->gap - plane.gap <= 2 * body->slop &&
                      (approaches || sp_impact_overlaps(body, impact));
    if (impact->on_face)
        impact->normal = plane.normal;
    return true;
}

bool sp_capsule_overlap(const sp_moving_shape *body, const sp_dtriangle *triangle,
                        sp_impact *impact)
{
    plane_gap plane = capsule_over_plane(body, triangle, 0);
    if (!(plane.gap < -2 * body->slop))
        return false;
    *impact = capsule_at(body, triangle, 0);
    impact->on_face = impact->gap - plane.gap <= 2 * body->slop;
    if (impact->on_face)
        impact->normal = plane.normal;
    return sp_impact_overlaps(body, impact);
}
