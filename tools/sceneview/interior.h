/* Tells an interior from an object, and finds places to stand in it. */
#ifndef SP_SCENEVIEW_INTERIOR_H
#define SP_SCENEVIEW_INTERIOR_H

#include "tools/sceneview/detail.h"

typedef struct sp_standpoint {
    sp_vec3 eye, forward;
    float score; /* how good the view is */
} sp_standpoint;

/* Lists views from inside `bounds` that differ from one another, the best first. Returns their
 * number, which is 0 if what is there is better seen from outside. */
size_t sp_interior_standpoints(const sp_pack_set *set, const sp_detail *detail, sp_box bounds,
                               sp_standpoint *standpoints, size_t capacity);

#endif
