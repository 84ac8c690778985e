/* A moving box against one triangle, by the swept separating axis test (Ericson, "Real-Time
 * Collision Detection", 2005, sections 5.2.9 and 5.5).
 *
 * The two touch exactly when their projections overlap on all of thirteen axes: the triangle's
 * normal, the box's three, and the cross products of their edges. On each axis they overlap for an
 * interval of time, so the time of impact is the latest start of an interval. */
#include "runtime/core/collide/shape.h"

#define BOX_AXES 13
#define BOX_CLIPPED_CORNERS 9 /* each of six planes can add one to a triangle */

#define BOX_THINNEST 1e-9 /* metres: far below any slop */

void sp_box_prepare(sp_moving_shape *body)
{
    sp_dvec3 *axes = body->half_axes;
    for (int i = 0; i < 3; i++) {
        if (sp_dv3_dot(axes[i], axes[i]) > 0)
            continue;
        sp_dvec3 others[2] = {axes[(i + 1) % 3], axes[(i + 2) % 3]};
        sp_dvec3 across = sp_dv3_normalize(sp_dv3_cross(others[0], others[1]));
        if (sp_dv3_dot(across, across) == 0) {
            sp_vec3 along = sp_v3_from_dv3(sp_dv3_normalize(sp_dv3_add(others[0], others[1])));
            across = sp_v3_length(along) > 0 ? sp_dv3_from_v3(sp_v3_perpendicular(along))
                                             : (sp_dvec3){1, 0, 0};
        }
        axes[i] = sp_dv3_scale(across, BOX_THINNEST);
    }
    for (int i = 0; i < 3; i++)
        body->faces[i] = sp_dv3_normalize(sp_dv3_cross(axes[(i + 1) % 3], axes[(i + 2) % 3]));
}

/* The projections on one axis. The box overlaps while its centre is between `low` and `high`. */
typedef struct projection {
    sp_dvec3 axis;
    double low, high;
    double speed;
} projection;

static double box_radius_along(const sp_moving_shape *body, sp_dvec3 axis)
{
    return sp_max_double(fabs(sp_dv3_dot(body->half_axes[0], axis)) +
                             fabs(sp_dv3_dot(body->half_axes[1], axis)) +
                             fabs(sp_dv3_dot(body->half_axes[2], axis)),
                         body->radius);
}

/* Zero where edges are parallel; other axes then cover for it. */
static sp_dvec3 separating_axis(const sp_moving_shape *body, const sp_dtriangle *triangle,
                                int index)
{
    if (index < 4)
        return index == 0 ? triangle->normal : body->faces[index - 1];
    return sp_dv3_normalize(
        sp_dv3_cross(body->half_axes[(index - 4) / 3], triangle->edges[(index - 4) % 3]));
}

/* Turns the axis so that the box does not move down it. */
static projection project_onto_axis(const sp_moving_shape *body, const sp_dtriangle *triangle,
                                    sp_dvec3 axis)
{
    double speed = sp_dv3_dot(body->move, axis);
    axis = sp_dv3_scale(axis, speed < 0 ? -1 : 1);
    double a = sp_dv3_dot(triangle->corners[0], axis);
    double b = sp_dv3_dot(triangle->corners[1], axis);
    double c = sp_dv3_dot(triangle->corners[2], axis);
    double radius = box_radius_along(body, axis);
    return (projection){axis, sp_min_double(sp_min_double(a, b), c) - radius,
                        sp_max_double(sp_max_double(a, b), c) + radius, fabs(speed)};
}

static double projection_gap(const projection *on, double fraction)
{
    return sp_max_double(on->low - on->speed * fraction, on->speed * fraction - on->high);
}

/* Narrows `times` to when the projections overlap by more than `depth`. False if nothing is left.
 */
static bool overlap_times(const projection *on, double depth, double times[2])
{
    if (on->speed == 0)
        return projection_gap(on, 0) < -depth;
    times[0] = sp_max_double(times[0], (on->low + depth) / on->speed);
    times[1] = sp_min_double(times[1], (on->high - depth) / on->speed);
    return times[0] < times[1];
}

/* Keeps the part of a polygon with dot(point, normal) at most `offset`; returns its corner count.
 */
static int clip_to_plane(sp_dvec3 corners[BOX_CLIPPED_CORNERS], int count, sp_dvec3 normal,
                         double offset)
{
    sp_dvec3 kept[BOX_CLIPPED_CORNERS];
    int kept_count = 0;
    for (int i = 0; i < count; i++) {
        sp_dvec3 next = corners[(i + 1) % count];
        double here = sp_dv3_dot(corners[i], normal) - offset;
        double there = sp_dv3_dot(next, normal) - offset;
        if (here <= 0 && kept_count < BOX_CLIPPED_CORNERS)
            kept[kept_count++] = corners[i];
        if ((here <= 0) != (there <= 0) && kept_count < BOX_CLIPPED_CORNERS)
            kept[kept_count++] =
                sp_dv3_add_scaled(corners[i], sp_dv3_sub(next, corners[i]), here / (here - there));
    }
    memcpy(corners, kept, (size_t)kept_count * sizeof *kept);
    return kept_count;
}

sp_dvec3 sp_box_contact_point(const sp_moving_shape *body, const sp_dtriangle *triangle,
                              double fraction)
{
    sp_dvec3 center = sp_dv3_scale(body->move, fraction);
    sp_dvec3 corners[BOX_CLIPPED_CORNERS] = {triangle->corners[0], triangle->corners[1],
                                             triangle->corners[2]};
    int count = 3;
    for (int side = 0; side < 6; side++) {
        sp_dvec3 normal = sp_dv3_scale(body->faces[side / 2], side % 2 ? -1 : 1);
        double offset = sp_dv3_dot(center, normal) + box_radius_along(body, normal);
        count = clip_to_plane(corners, count, normal, offset + 4 * body->slop);
    }
    if (count == 0)
        return center;
    sp_dvec3 sum = {0};
    for (int i = 0; i < count; i++)
        sum = sp_dv3_add(sum, corners[i]);
    return sp_dv3_scale(sum, 1.0 / count);
}

/* The axis with the widest gap, or the triangle's own if that is within rounding of it: the others
 * might come from an inner edge. A sweep's normal opposes the move. */
static void choose_box_normal(const sp_moving_shape *body, const projection *projections, int count,
                              bool swept, sp_impact *impact)
{
    double widest = -INFINITY;
    for (int i = 0; i < count; i++) {
        const projection *on = &projections[i];
        double ahead = on->low - on->speed * impact->fraction;
        double gap = swept ? ahead : projection_gap(on, 0);
        double preference = i == 0 ? 2 * body->slop : 0;
        if (gap + preference > widest &&
            (!swept || on->speed >= SP_MIN_APPROACH * body->slop / 2)) {
            widest = gap + preference;
            impact->normal = sp_dv3_scale(on->axis, gap == ahead ? -1 : 1);
            impact->gap = gap;
            impact->on_face = i == 0;
        }
    }
}

bool sp_box_impact(const sp_moving_shape *body, const sp_dtriangle *triangle, double limit,
                   sp_impact *impact)
{
    projection projections[BOX_AXES];
    int count = 0;
    double near_times[2] = {0, 1};
    double sunk_times[2] = {0, 1};
    double gap = -INFINITY;
    for (int i = 0; i < BOX_AXES; i++) {
        sp_dvec3 axis = separating_axis(body, triangle, i);
        if (i > 0 && sp_dv3_dot(axis, axis) == 0)
            continue;
        projection *on = &projections[count++];
        *on = project_onto_axis(body, triangle, axis);
        double start_gap = projection_gap(on, 0);
        if (!overlap_times(on, -sp_stopping_gap(body, start_gap), sunk_times) ||
            !overlap_times(on, -body->slop, near_times) || near_times[0] > limit)
            return false;
        gap = sp_max_double(gap, start_gap);
    }

    *impact = (sp_impact){.fraction = near_times[0], .gap = gap};
    bool swept = !sp_impact_overlaps(body, impact);
    choose_box_normal(body, projections, count, swept, impact);
    if (swept)
        impact->gap = sp_max_double(impact->gap, -2 * body->slop);
    return true;
}
