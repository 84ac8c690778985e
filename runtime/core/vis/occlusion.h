/* A small, conservative, hierarchical depth buffer. Not part of the public API.
 *
 * Begin it, draw into it, finish it, and then test boxes against it. */
#ifndef SP_CORE_OCCLUSION_H
#define SP_CORE_OCCLUSION_H

#include "runtime/core/base/vec.h"
#include "scenepack/cull.h"

#define SP_OCCLUSION_WIDTH 128
#define SP_OCCLUSION_HEIGHT 64
#define SP_OCCLUSION_PIXELS (SP_OCCLUSION_WIDTH * SP_OCCLUSION_HEIGHT)

/* Triangles that have each covered a part of one pixel. */
typedef struct sp_occlusion_layer {
    uint32_t edge_sum;
    float nearness; /* the least of any of them */
} sp_occlusion_layer;

/* Nearness is 1 / depth, so 0 hides nothing. */
typedef struct sp_occlusion {
    sp_vec3 eye;
    sp_transform projection; /* an offset from the eye to (column * depth, row * depth, depth) */
    float near_distance;
    bool is_empty;
    float nearness[SP_OCCLUSION_PIXELS * 4 / 3]; /* each level after the one twice its size */
    sp_occlusion_layer layers[SP_OCCLUSION_PIXELS];
    uint32_t row_sums[SP_OCCLUSION_WIDTH + 2]; /* for the row that is being drawn */
} sp_occlusion;

/* `view` must be a perspective one. */
void sp_occlusion_begin(sp_occlusion *occlusion, const sp_view *view);

/* Draws an opaque triangle, given in world space. Triangles whose shared corners are equal to the
 * bit leave no crack. Draw neighbours close together in time, and near ones first. */
void sp_occlusion_draw(sp_occlusion *occlusion, const sp_vec3 corners[3], bool two_sided);

/* The area, in pixels, of a rectangle round the part of `box` that is in view. */
float sp_occlusion_area(const sp_occlusion *occlusion, sp_box box);

void sp_occlusion_finish(sp_occlusion *occlusion);

/* Whether what was drawn hides all of `box` that is in view. Takes constant time. */
bool sp_occlusion_hides(const sp_occlusion *occlusion, sp_box box);

#endif
