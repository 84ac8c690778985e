/* Where movers' shadows can fall, so that everything else is drawn with a shorter shader.
 *
 * A GPU skips the lookups by itself, but a software rasteriser runs both sides of a branch, and has
 * time to spare for a test of each triangle. The picture is the same either way. */
#ifndef SP_GL_SHADOW_REACH_H
#define SP_GL_SHADOW_REACH_H

#include "runtime/gl/renderer.h"

enum { SP_GL_MAX_SHADOW_VOLUMES = 64, SP_GL_VOLUME_PLANES = 5 };

/* Holds one mover's shadow from one lamp. */
typedef struct sp_gl_shadow_volume {
    sp_plane planes[SP_GL_VOLUME_PLANES];
} sp_gl_shadow_volume;

typedef struct sp_gl_range_list {
    sp_draw_range *items;
    uint32_t count, capacity;
} sp_gl_range_list;

typedef struct sp_gl_shadow_reach {
    bool wanted;  /* the driver is a software one */
    bool bounded; /* the volumes hold every shadow; otherwise one may fall anywhere */
    uint32_t count;
    sp_gl_shadow_volume volumes[SP_GL_MAX_SHADOW_VOLUMES];
    sp_gl_range_list parts[2]; /* of the last batch that was split: out of reach, and within it */
    /* Set the first before a split: the frame's matrix, from the lamps' space. The split then gives
     * the part of the picture in which those triangles may be shaded, from -1 to 1 in x and y. */
    sp_transform clip_rows; /* for x, y and w */
    sp_box shaded;
} sp_gl_shadow_reach;

bool sp_gl_is_software(const GladGLContext *gl);

/* Adds the volume behind `box` from `lamp`, which for a sun is the direction to it. The volume has
 * room for the filter of a map whose texels are `texel` of a layer wide, as seen from `eye`. */
void sp_gl_reach_add(sp_gl_shadow_reach *reach, sp_vec3 lamp, bool is_sun, sp_box box, sp_vec3 eye,
                     float texel);

bool sp_gl_reach_meets_box(const sp_gl_shadow_reach *reach, sp_box box);

/* Sorts the triangles of a batch of one instance into `reach->parts`. The indices of `geometry`
 * must be sound. False if memory runs out. */
bool sp_gl_reach_split(sp_gl_renderer *renderer, sp_gl_shadow_reach *reach,
                       const sp_geometry *geometry, const sp_draw_list *list,
                       const sp_batch *batch);

/* Rectangles of pixels, as glScissor takes them. */
typedef struct sp_gl_scissors {
    GLint host[4];
    bool host_enabled;
    GLint inner[4];
    GLint outer[4][4]; /* the rest of what the host lets through; any may be empty */
} sp_gl_scissors;

/* Cuts the picture round `reach->shaded`. False if that would not pay for drawing the triangles
 * within reach five times. */
bool sp_gl_reach_scissors(const GladGLContext *gl, const sp_gl_shadow_reach *reach,
                          sp_gl_scissors *scissors);

#endif
