/* Debug drawing: flat-coloured lines and triangles over the scene. */
#ifndef SP_SCENEVIEW_DEBUG_DRAW_H
#define SP_SCENEVIEW_DEBUG_DRAW_H

#include "scenepack/base.h"
#include "tools/common/base/arena.h"

#include <glad/gl.h>

/* Linear, and not multiplied by alpha. */
typedef struct sp_color {
    float r, g, b, a;
} sp_color;

typedef struct sp_debug_vertex {
    sp_vec3 position;
    float uv[2]; /* a texel of the texture on unit 0, which scales alpha; negative for none */
    sp_color color;
} sp_debug_vertex;

/* Vertices that are being gathered for one draw. */
typedef struct sp_debug_list {
    sp_arena *arena;
    SP_LIST(sp_debug_vertex) vertices;
} sp_debug_list;

void sp_debug_point(sp_debug_list *list, sp_vec3 position, sp_color color);
void sp_debug_line(sp_debug_list *list, sp_vec3 from, sp_vec3 to, sp_color color);

/* The twelve edges between corners that are numbered with a bit for each axis. */
void sp_debug_corners(sp_debug_list *list, const sp_vec3 corners[8], sp_color color);
void sp_debug_box(sp_debug_list *list, sp_box box, sp_color color);

/* Two triangles. `uv` is that of the corner at x, y, and a texel covers a unit. */
void sp_debug_rectangle(sp_debug_list *list, float x, float y, float width, float height,
                        const float *uv, sp_color color);

/* What draws debug lists. Zero is valid: it sets itself up when it is first used. */
typedef struct sp_debug_renderer {
    GLuint program, vertex_array, buffer;
} sp_debug_renderer;

/* Blends the list in as GL_LINES or GL_TRIANGLES, under whatever depth test is set. */
void sp_debug_draw(const GladGLContext *gl, sp_debug_renderer *debug, const sp_debug_list *list,
                   GLenum primitive, const float matrix[16], float opacity);

void sp_debug_renderer_free(const GladGLContext *gl, sp_debug_renderer *debug);

#endif
