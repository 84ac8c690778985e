/* The triangles around a point that is about to collapse onto a neighbour, and what that would do
 * to their attributes. */
#ifndef SP_LODGEN_FAN_H
#define SP_LODGEN_FAN_H

#include "tools/lodgen/patch.h"

/* A point with more triangles waits until its neighbours have gone, which bounds a step's work. */
#define SP_MAX_BLADES 48u

/* One triangle, turned so that the collapsing point comes first. */
typedef struct sp_blade {
    uint32_t corner; /* the collapsing one */
    uint32_t traits;
    uint32_t vertices[3];
    uint32_t points[3];
    sp_vec3 positions[3];

    /* These depend on the target. */
    uint32_t target_at; /* 1 or 2 if the triangle has the target and so goes; 0 if it stays */
    float weights[3];   /* of the old point in the plane of the moved triangle */
    sp_attribute_sources moved; /* what the first corner has after the move */
} sp_blade;

typedef struct sp_fan {
    uint32_t count;
    sp_blade blades[SP_MAX_BLADES];
} sp_fan;

/* Sets `moved` for each triangle that stays, given its `weights` and the length of the edge that
 * collapses. Returns how far the surface's look slides, as a length. */
float sp_fan_carry_attributes(const sp_patch *patch, sp_fan *fan, float length);

#endif
