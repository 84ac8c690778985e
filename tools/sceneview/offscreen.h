/* An OpenGL context that needs no display. */
#ifndef SP_SCENEVIEW_OFFSCREEN_H
#define SP_SCENEVIEW_OFFSCREEN_H

#include "scenepack_gl.h"

typedef struct sp_offscreen {
    void *display, *context;
} sp_offscreen;

/* Makes an OpenGL 3.3 core context current. It has no framebuffer until one is made. Returns NULL,
 * or why it cannot be done. */
const char *sp_offscreen_open(sp_offscreen *offscreen);

void sp_offscreen_close(sp_offscreen *offscreen);

/* The sp_gl_loader for that context. */
sp_gl_function sp_offscreen_function(const char *name);

#endif
