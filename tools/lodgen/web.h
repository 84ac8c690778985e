/* The connectivity of a patch while it is being collapsed: for each point, the corners that lie on
 * it and the planes that it stands for. It need not be a manifold. */
#ifndef SP_LODGEN_WEB_H
#define SP_LODGEN_WEB_H

#include "tools/common/geometry/corners.h"
#include "tools/lodgen/fan.h"
#include "tools/lodgen/quadric.h"

typedef struct sp_web_point {
    sp_vec3 position;      /* relative to a point of the patch, to keep the quadrics' digits */
    uint32_t first_corner; /* or SP_NONE */
    uint32_t corner_count;
    uint32_t mark; /* for whoever is searching */
    float carried; /* error that the quadrics know nothing of, from earlier collapses onto it */
    float floor;   /* no collapse of it was cheaper than this when it was last looked at */
    bool on_line;  /* its quadric of lines is not empty */
} sp_web_point;

typedef struct sp_web_corner {
    uint32_t point;
    uint32_t next; /* on the same point, or SP_NONE */
    uint32_t vertex;
} sp_web_corner;

typedef struct sp_web {
    sp_patch *patch;
    sp_web_corner *corners;
    sp_web_point *points;
    sp_quadric *faces; /* for each point, the planes of its triangles */
    sp_quadric *lines; /* and planes that stand upright on its borders and seams */
    sp_vec3 *fronts;   /* each triangle's unit normal at level 0; zero for a sliver */
} sp_web;

/* Of the triangles for which `left_out` is false. */
sp_web sp_web_new(sp_patch *patch, const bool *left_out, sp_arena *arena);

/* Twice the area of a triangle over its longest edge squared, below which rounding decides which
 * way it faces. */
#define SP_SLIVER 1e-4f

/* The point must have at most SP_MAX_BLADES corners. */
void sp_web_gather(const sp_web *web, uint32_t point, sp_fan *fan);

/* Collapses the fan's point onto `target`, for which its attributes must have been carried, and
 * adds the edits and removals to the patch. */
void sp_web_collapse(sp_web *web, const sp_fan *fan, uint32_t target);

#endif
