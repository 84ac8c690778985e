/* One shape against one triangle: the narrow phase of sweeps and overlaps.
 *
 * Everything is relative to the shape's centre at the start. `slop` is the rounding that its float
 * position may carry. So that a shape can rest and slide on what stopped it:
 * - a sweep stops one slop short of the surface;
 * - only a move that would sink the shape more than a slop deep is stopped at all;
 * - only a shape that starts more than two slops deep is in overlap. */
#ifndef SP_CORE_SHAPE_H
#define SP_CORE_SHAPE_H

#include "runtime/core/base/triangle.h"

/* In slops: the least that a move must go against a normal to be stopped by it. Rounding leaves
 * less in a move that was turned to run along a surface, so that surface never stops it again. */
#define SP_MIN_APPROACH 0.125

typedef struct sp_moving_shape {
    sp_dvec3 half_axes[3];
    sp_dvec3 faces[3]; /* a box's unit normals */
    sp_dvec3 move;
    double radius; /* at least three slops, so that the thinnest shape cannot pass through */
    double slop;
} sp_moving_shape;

typedef struct sp_impact {
    double fraction;
    double gap; /* between the shape and the triangle then; negative in overlap */
    sp_dvec3 normal;
    sp_dvec3 point; /* a capsule's only: a box's takes long to find, and most touches lose */
    bool on_face;   /* `normal` is the triangle's, one way or the other */
} sp_impact;

static inline bool sp_impact_overlaps(const sp_moving_shape *body, const sp_impact *impact)
{
    return impact->gap < -2 * body->slop;
}

/* The gap that a move must close to, to be stopped, along a direction where it starts at `gap`. */
static inline double sp_stopping_gap(const sp_moving_shape *body, double gap)
{
    if (gap < -2 * body->slop)
        return -body->slop;
    return sp_min_double(-body->slop, gap - SP_MIN_APPROACH * body->slop);
}

/* Whether the body overlaps the triangle at the start, or is stopped by it at a fraction of no more
 * than `limit`. A sphere is a capsule with no length. */
bool sp_capsule_impact(const sp_moving_shape *body, const sp_dtriangle *triangle, double limit,
                       sp_impact *impact);
bool sp_box_impact(const sp_moving_shape *body, const sp_dtriangle *triangle, double limit,
                   sp_impact *impact);

/* What sp_capsule_impact gives for a capsule that does not move. */
bool sp_capsule_overlap(const sp_moving_shape *body, const sp_dtriangle *triangle,
                        sp_impact *impact);

/* The middle of the part of the triangle that lies in the box, when that is grown a little. */
sp_dvec3 sp_box_contact_point(const sp_moving_shape *body, const sp_dtriangle *triangle,
                              double fraction);

/* Fills in a box's faces from its half axes, first giving a direction to any that is zero. */
void sp_box_prepare(sp_moving_shape *body);

#endif
