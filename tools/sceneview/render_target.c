/* Framebuffers made of renderbuffers. A multisampled one is resolved into a second, plain one. */
#include "tools/sceneview/render_target.h"

static GLuint attach(const GladGLContext *gl, sp_canvas_shape shape, GLenum point, GLenum format)
{
    GLuint buffer;
    gl->GenRenderbuffers(1, &buffer);
    gl->BindRenderbuffer(GL_RENDERBUFFER, buffer);
    gl->RenderbufferStorageMultisample(GL_RENDERBUFFER, shape.samples > 1 ? shape.samples : 0,
                                       format, shape.width, shape.height);
    gl->FramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, buffer);
    return buffer;
}

static bool make_layer(const GladGLContext *gl, sp_canvas_shape shape, bool with_depth,
                       sp_canvas_layer *layer)
{
    gl->GenFramebuffers(1, &layer->framebuffer);
    gl->BindFramebuffer(GL_FRAMEBUFFER, layer->framebuffer);
    layer->color =
        attach(gl, shape, GL_COLOR_ATTACHMENT0, shape.linear ? GL_RGBA32F : GL_SRGB8_ALPHA8);
    if (with_depth)
        layer->depth = attach(gl, shape, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F);
    return gl->CheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

static bool remake(const GladGLContext *gl, sp_canvas *canvas, sp_canvas_shape shape)
{
    sp_canvas_free(gl, canvas);
    sp_canvas_shape plain = shape;
    plain.samples = 1;
    if (!make_layer(gl, shape, true, &canvas->drawn) ||
        (shape.samples > 1 && !make_layer(gl, plain, false, &canvas->resolved))) {
        sp_canvas_free(gl, canvas);
        return false;
    }
    canvas->shape = shape;
    return true;
}

bool sp_canvas_begin(const GladGLContext *gl, sp_canvas *canvas, sp_canvas_shape shape)
{
    GLint most_samples = 1;
    gl->GetIntegerv(GL_MAX_SAMPLES, &most_samples);
    if (shape.samples > most_samples)
        shape.samples = most_samples;

    const sp_canvas_shape *old = &canvas->shape;
    bool same = old->width == shape.width && old->height == shape.height &&
                old->samples == shape.samples && old->linear == shape.linear;
    if (!same && !remake(gl, canvas, shape))
        return false;
    gl->BindFramebuffer(GL_FRAMEBUFFER, canvas->drawn.framebuffer);
    gl->Enable(GL_FRAMEBUFFER_SRGB);
    return true;
}

static void copy(const GladGLContext *gl, const sp_canvas *canvas, GLuint to)
{
    int width = canvas->shape.width;
    int height = canvas->shape.height;
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    gl->BlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

/* Leaves the finished picture bound for reading, with sRGB conversion off. */
static void finish(const GladGLContext *gl, const sp_canvas *canvas)
{
    gl->Disable(GL_SCISSOR_TEST);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, canvas->drawn.framebuffer);
    if (canvas->resolved.framebuffer) {
        copy(gl, canvas, canvas->resolved.framebuffer);
        gl->BindFramebuffer(GL_READ_FRAMEBUFFER, canvas->resolved.framebuffer);
    }
    gl->Disable(GL_FRAMEBUFFER_SRGB);
}

void sp_canvas_read(const GladGLContext *gl, const sp_canvas *canvas, void *pixels)
{
    finish(gl, canvas);
    gl->ReadPixels(0, 0, canvas->shape.width, canvas->shape.height, GL_RGBA,
                   canvas->shape.linear ? GL_FLOAT : GL_UNSIGNED_BYTE, pixels);
}

void sp_canvas_show(const GladGLContext *gl, const sp_canvas *canvas)
{
    finish(gl, canvas);
    copy(gl, canvas, 0);
}

static void free_layer(const GladGLContext *gl, const sp_canvas_layer *layer)
{
    gl->DeleteFramebuffers(1, &layer->framebuffer);
    gl->DeleteRenderbuffers(1, &layer->color);
    gl->DeleteRenderbuffers(1, &layer->depth);
}

void sp_canvas_free(const GladGLContext *gl, sp_canvas *canvas)
{
    free_layer(gl, &canvas->drawn);
    free_layer(gl, &canvas->resolved);
    *canvas = (sp_canvas){0};
}
