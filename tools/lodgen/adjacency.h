/* A chunk's adjacency while it is being simplified: each point's corners and quadrics. */
#ifndef SP_LODGEN_ADJACENCY_H
#define SP_LODGEN_ADJACENCY_H

#include "tools/common/geometry/corners.h"
#include "tools/lodgen/one_ring.h"
#include "tools/lodgen/quadric.h"

typedef struct sp_adjacency_point {
    sp_vec3 position;      /* relative to a point of the chunk, to keep the quadrics' digits */
    uint32_t first_corner; /* or SP_NONE */
    uint32_t corner_count;
    uint32_t mark;   /* scratch for searches */
    float carried;   /* error that the quadrics know nothing of, from earlier collapses onto it */
    float min_cost;  /* no collapse of it was cheaper than this when it was last looked at */
    float area;      /* at level 0, of the surface that it stands for */
    float lost_area; /* how much of that the collapses onto it have taken */
    bool on_line;    /* its quadric of lines is not empty */
} sp_adjacency_point;

typedef struct sp_adjacency_corner {
    uint32_t point;
    uint32_t next; /* on the same point, or SP_NONE */
    uint32_t vertex;
} sp_adjacency_corner;

typedef struct sp_adjacency {
    sp_collapse_log *log;
    sp_adjacency_corner *corners;
    sp_adjacency_point *points;
    sp_quadric *faces; /* for each point, the planes of its triangles */
    sp_quadric *lines; /* and planes that stand upright on its borders and seams */
    sp_vec3 *normals;  /* each triangle's unit normal at level 0; zero for a sliver */
} sp_adjacency;

/* Covers the triangles for which `left_out` is false. */
sp_adjacency sp_adjacency_new(sp_collapse_log *log, const bool *left_out, sp_arena *arena);

/* Twice the area of a triangle over its longest edge squared, below which rounding decides which
 * way it faces. */
#define SP_SLIVER 1e-4f

/* The point must have at most SP_MAX_VALENCE corners. */
void sp_adjacency_one_ring(const sp_adjacency *adjacency, uint32_t point, sp_one_ring *ring);

/* Collapses the ring's point onto `target`, for which its attributes must have been moved, and
 * adds the edits and removals to the log. */
void sp_adjacency_collapse(sp_adjacency *adjacency, const sp_one_ring *ring, uint32_t target);

#endif
