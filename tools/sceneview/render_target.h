/* A framebuffer to draw a picture in, with a floating-point depth buffer. */
#ifndef SP_SCENEVIEW_RENDER_TARGET_H
#define SP_SCENEVIEW_RENDER_TARGET_H

#include <glad/gl.h>

#include <stdbool.h>

typedef struct sp_canvas_shape {
    int width, height;
    int samples; /* for each pixel; above 1 only for sRGB */
    bool linear; /* floats rather than sRGB bytes */
} sp_canvas_shape;

typedef struct sp_canvas_layer {
    GLuint framebuffer, color, depth;
} sp_canvas_layer;

/* Zero is an empty canvas. */
typedef struct sp_canvas {
    sp_canvas_shape shape;
    sp_canvas_layer drawn;
    sp_canvas_layer resolved; /* only with several samples */
} sp_canvas;

/* Binds the canvas, remaking it if its shape has changed. Shaders write linear colour to either
 * kind. False if the driver cannot make one so large. */
bool sp_canvas_begin(const GladGLContext *gl, sp_canvas *canvas, sp_canvas_shape shape);

/* Fetches RGBA floats or bytes, the bottom row first. */
void sp_canvas_read(const GladGLContext *gl, const sp_canvas *canvas, void *pixels);

/* Copies an sRGB canvas to the window. */
void sp_canvas_show(const GladGLContext *gl, const sp_canvas *canvas);

void sp_canvas_free(const GladGLContext *gl, sp_canvas *canvas);

#endif
