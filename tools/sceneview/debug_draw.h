/* Flat-coloured lines and triangles, for whatever the viewer draws over the scene. */
#ifndef SP_SCENEVIEW_DEBUG_DRAW_H
#define SP_SCENEVIEW_DEBUG_DRAW_H

#include "scenepack.h"
#include "tools/common/base/arena.h"

#include <glad/gl.h>

/* Linear, and not multiplied by alpha. */
typedef struct sp_color {
    float r, g, b, a;
} sp_color;

typedef struct sp_sketch_vertex {
    sp_vec3 position;
    float uv[2]; /* a texel of the texture on unit 0, which scales alpha; negative for none */
    sp_color color;
} sp_sketch_vertex;

/* Vertices that are being gathered for one draw. */
typedef struct sp_sketch {
    sp_arena *arena;
    SP_LIST(sp_sketch_vertex) vertices;
} sp_sketch;

void sp_sketch_point(sp_sketch *sketch, sp_vec3 position, sp_color color);
void sp_sketch_line(sp_sketch *sketch, sp_vec3 from, sp_vec3 to, sp_color color);

/* The twelve edges between corners that are numbered with a bit for each axis. */
void sp_sketch_corners(sp_sketch *sketch, const sp_vec3 corners[8], sp_color color);
void sp_sketch_box(sp_sketch *sketch, sp_box box, sp_color color);

/* Two triangles. `uv` is that of the corner at x, y, and a texel covers a unit. */
void sp_sketch_rectangle(sp_sketch *sketch, float x, float y, float width, float height,
                         const float *uv, sp_color color);

/* What draws sketches. Zero is valid: it sets itself up when it is first used. */
typedef struct sp_pen {
    GLuint program, vertex_array, buffer;
} sp_pen;

/* Blends the sketch in as GL_LINES or GL_TRIANGLES, under whatever depth test is set. */
void sp_pen_draw(const GladGLContext *gl, sp_pen *pen, const sp_sketch *sketch, GLenum primitive,
                 const float matrix[16], float opacity);

void sp_pen_free(const GladGLContext *gl, sp_pen *pen);

#endif
