/* The one-ring of a point that is about to collapse: the triangles around it. */
#ifndef SP_LODGEN_ONE_RING_H
#define SP_LODGEN_ONE_RING_H

#include "tools/lodgen/collapse_log.h"

/* A point with more triangles waits until its neighbours have gone, which bounds a step's work. */
#define SP_MAX_VALENCE 48u

/* One triangle, turned so that the collapsing point comes first. */
typedef struct sp_ring_triangle {
    uint32_t corner; /* the collapsing one */
    uint32_t traits;
    uint32_t vertices[3];
    uint32_t points[3];
    sp_vec3 positions[3];
    sp_vec3 cross; /* of its edges */
    float area;

    /* These depend on the target. */
    uint32_t target_at; /* 1 or 2 if the triangle has the target and so goes; 0 if it stays */
    float moved_area;
    float weights[3];           /* of the old point in the plane of the moved triangle */
    sp_attribute_sources moved; /* what the first corner has after the move */
} sp_ring_triangle;

typedef struct sp_one_ring {
    uint32_t count;
    sp_ring_triangle triangles[SP_MAX_VALENCE];
} sp_one_ring;

/* The width of a wedge of this area that is as long as the ring's longest spoke. */
float sp_one_ring_strip_width(const sp_one_ring *ring, float area);

/* Sets `moved` for each triangle that stays, given its `weights`, the target's position and the
 * length of the edge that collapses. Returns the cost of the change in the surface's look. */
float sp_one_ring_move_attributes(const sp_collapse_log *log, sp_one_ring *ring, sp_vec3 target,
                                  float length);

/* After that: the cost of how far the moved corners' texels then are from where they were baked. It
 * is measured from level 0, so it does not add up over collapses. */
float sp_one_ring_light_drift(const sp_collapse_log *log, const sp_one_ring *ring, sp_vec3 target);

#endif
