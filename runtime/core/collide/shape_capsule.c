/* A moving capsule against one triangle.
 *
 * The gap between two convex shapes is a convex function of the time, so Newton's method, started
 * before the contact, closes in on it and never overshoots: there is no tunnelling at any speed. A
 * face takes one step, and an edge or a corner a few. */
#include "runtime/core/collide/shape.h"

/* A graze halves its distance each step, and every other contact converges far faster. */
#define CAPSULE_MAX_STEPS 40

/* In slops. Tight, so that a floor's face comes before the inner edge next to it. */
#define CAPSULE_TOLERANCE 1e-3

/* The gap to the facet's plane on one side, which is never more than the gap to the facet. */
typedef struct plane_gap {
    sp_dvec3 normal; /* towards the capsule's centre */
    double gap;
} plane_gap;

static plane_gap capsule_over_plane(const sp_body *body, const sp_facet *facet, double fraction)
{
    sp_dvec3 center = sp_dv3_scale(body->move, fraction);
    double height = sp_dv3_dot(sp_dv3_sub(center, facet->corners[0]), facet->normal);
    double reach = fabs(sp_dv3_dot(body->half_axes[0], facet->normal)) + body->radius;
    return (plane_gap){sp_dv3_scale(facet->normal, height < 0 ? -1 : 1), fabs(height) - reach};
}

static sp_touch capsule_at(const sp_body *body, const sp_facet *facet, double fraction)
{
    sp_dvec3 start = sp_dv3_sub(sp_dv3_scale(body->move, fraction), body->half_axes[0]);
    sp_bridge bridge = sp_facet_bridge(facet, start, sp_dv3_scale(body->half_axes[0], 2));
    double distance = sqrt(sp_dv3_dot(bridge.separation, bridge.separation));
    sp_touch touch = {.fraction = fraction, .gap = distance - body->radius, .point = bridge.point};
    if (distance > CAPSULE_TOLERANCE * body->slop) {
        touch.normal = sp_dv3_scale(bridge.separation, 1 / distance);
    } else {
        /* The axis passes through the facet. Its edges may be inner ones, so leave by its face. */
        plane_gap plane = capsule_over_plane(body, facet, fraction);
        touch.normal = plane.normal;
        touch.gap = plane.gap;
    }
    return touch;
}

/* Moves `touch` on until its gap is down to `gap`. False if that is not before `limit`. */
static bool close_gap(const sp_body *body, const sp_facet *facet, double gap, double limit,
                      sp_touch *touch)
{
    for (int step = 0; step < CAPSULE_MAX_STEPS; step++) {
        double excess = touch->gap - gap;
        if (excess <= CAPSULE_TOLERANCE * body->slop)
            break;
        double closing = -sp_dv3_dot(body->move, touch->normal);
        if (!(excess <= closing * (limit - touch->fraction)))
            return false;
        *touch = capsule_at(body, facet, touch->fraction + excess / closing);
    }
    return true;
}

/* Whether the rest of the move would take the gap down to `gap`. */
static bool sinks_to(const sp_body *body, const sp_facet *facet, double gap, sp_touch touch)
{
    /* Usually the point that is nearest now gets that near by itself. */
    sp_dvec3 separation = sp_dv3_scale(touch.normal, touch.gap + body->radius);
    double closing = -sp_dv3_dot(body->move, separation);
    if (!(closing > 0))
        return false;
    double time = sp_min_double(closing / sp_dv3_dot(body->move, body->move), 1 - touch.fraction);
    sp_dvec3 nearest = sp_dv3_add_scaled(separation, body->move, time);
    return sqrt(sp_dv3_dot(nearest, nearest)) - body->radius < gap ||
           close_gap(body, facet, gap, 1, &touch);
}

bool sp_capsule_touch(const sp_body *body, const sp_facet *facet, double limit, sp_touch *touch)
{
    /* The plane is met first: that dismisses most triangles, and is a head start on the rest. */
    plane_gap plane = capsule_over_plane(body, facet, 0);
    double closing = -sp_dv3_dot(body->move, plane.normal);
    if (plane.gap - sp_max_double(closing, 0) > sp_stopping_gap(body, plane.gap) ||
        plane.gap - sp_max_double(closing, 0) * limit > body->slop)
        return false;
    *touch =
        capsule_at(body, facet, plane.gap > body->slop ? (plane.gap - body->slop) / closing : 0);

    if (!sp_touch_overlaps(body, touch)) {
        double sunk = sp_stopping_gap(body, touch->gap);
        if (!close_gap(body, facet, body->slop, limit, touch) ||
            !sinks_to(body, facet, sunk, *touch))
            return false;
    }

    /* An edge that the capsule meets no sooner than its plane is, as likely as not, an inner one.
     */
    plane = capsule_over_plane(body, facet, touch->fraction);
    bool approaches = -sp_dv3_dot(body->move, plane.normal) >= SP_MIN_APPROACH * body->slop;
    touch->on_face =
        touch->gap - plane.gap <= 2 * body->slop && (approaches || sp_touch_overlaps(body, touch));
    if (touch->on_face)
        touch->normal = plane.normal;
    return true;
}
