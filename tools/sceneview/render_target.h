/* A framebuffer to draw a picture in, with a floating-point depth buffer. */
#ifndef SP_SCENEVIEW_RENDER_TARGET_H
#define SP_SCENEVIEW_RENDER_TARGET_H

#include <glad/gl.h>

#include <stdbool.h>

typedef struct sp_target_format {
    int width, height;
    int samples; /* for each pixel; above 1 only for sRGB */
    bool linear; /* floats rather than sRGB bytes */
} sp_target_format;

typedef struct sp_framebuffer {
    GLuint framebuffer, color, depth;
} sp_framebuffer;

/* Zero is an empty render target. */
typedef struct sp_render_target {
    sp_target_format format;
    sp_framebuffer drawn;
    sp_framebuffer resolved; /* only with several samples */
} sp_render_target;

/* Binds the render target, remaking it if its shape has changed. Shaders write linear colour to
 * either kind. False if the driver cannot make one so large. */
bool sp_target_begin(const GladGLContext *gl, sp_render_target *target, sp_target_format format);

/* Fetches RGBA floats or bytes, the bottom row first. */
void sp_target_read(const GladGLContext *gl, const sp_render_target *target, void *pixels);

/* Copies an sRGB render target to the window. */
void sp_target_present(const GladGLContext *gl, const sp_render_target *target);

void sp_target_free(const GladGLContext *gl, sp_render_target *target);

#endif
