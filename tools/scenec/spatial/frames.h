/* Measures sets of points, and fits boxes with axes of their own to them. */
#ifndef SP_SCENEC_FRAMES_H
#define SP_SCENEC_FRAMES_H

#include "runtime/core/base/vec.h"

/* It has at least one point. */
typedef struct sp_point_set {
    sp_vec3 *points;
    uint32_t count;
} sp_point_set;

typedef struct sp_projection {
    float low, high;
    uint32_t lowest, highest; /* the points that give them */
} sp_projection;

sp_projection sp_project_points(sp_point_set of, sp_vec3 axis);

/* The farthest point from `origin`, not counting distance along `ignored`: a unit vector or 0. */
sp_vec3 sp_farthest_point(sp_point_set of, sp_vec3 origin, sp_vec3 ignored);

float sp_radius_about(sp_point_set of, sp_vec3 center);

/* A box with axes of its own. */
typedef struct sp_frame {
    sp_vec3 center;
    sp_vec3 axes[3];
    float half[3];
} sp_frame;

/* The tightest box whose first axis runs along `edge` and whose third is across it and `other`. */
sp_frame sp_fit_frame(sp_point_set of, sp_vec3 edge, sp_vec3 other);

/* The same, along two points that are far apart and through the farthest from their line. */
sp_frame sp_fit_frame_to_diameter(sp_point_set of);

/* In proportion to its area. Volume would not tell flat boxes apart. */
float sp_frame_area(const sp_frame *box);

#endif
