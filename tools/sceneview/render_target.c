/* Framebuffers made of renderbuffers. A multisampled one is resolved into a second, plain one. */
#include "tools/sceneview/render_target.h"

static GLuint attach(const GladGLContext *gl, sp_target_format format, GLenum point, GLenum storage)
{
    GLuint buffer;
    gl->GenRenderbuffers(1, &buffer);
    gl->BindRenderbuffer(GL_RENDERBUFFER, buffer);
    gl->RenderbufferStorageMultisample(GL_RENDERBUFFER, format.samples > 1 ? format.samples : 0,
                                       storage, format.width, format.height);
    gl->FramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, buffer);
    return buffer;
}

static bool make_layer(const GladGLContext *gl, sp_target_format format, bool with_depth,
                       sp_framebuffer *layer)
{
    gl->GenFramebuffers(1, &layer->framebuffer);
    gl->BindFramebuffer(GL_FRAMEBUFFER, layer->framebuffer);
    layer->color =
        attach(gl, format, GL_COLOR_ATTACHMENT0, format.linear ? GL_RGBA32F : GL_SRGB8_ALPHA8);
    if (with_depth)
        layer->depth = attach(gl, format, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F);
    return gl->CheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

static bool remake(const GladGLContext *gl, sp_render_target *target, sp_target_format format)
{
    sp_target_free(gl, target);
    sp_target_format plain = format;
    plain.samples = 1;
    if (!make_layer(gl, format, true, &target->drawn) ||
        (format.samples > 1 && !make_layer(gl, plain, false, &target->resolved))) {
        sp_target_free(gl, target);
        return false;
    }
    target->format = format;
    return true;
}

bool sp_target_begin(const GladGLContext *gl, sp_render_target *target, sp_target_format format)
{
    GLint max_samples = 1;
    gl->GetIntegerv(GL_MAX_SAMPLES, &max_samples);
    if (format.samples > max_samples)
        format.samples = max_samples;

    const sp_target_format *old = &target->format;
    bool same = old->width == format.width && old->height == format.height &&
                old->samples == format.samples && old->linear == format.linear;
    if (!same && !remake(gl, target, format))
        return false;
    gl->BindFramebuffer(GL_FRAMEBUFFER, target->drawn.framebuffer);
    gl->Enable(GL_FRAMEBUFFER_SRGB);
    return true;
}

static void copy(const GladGLContext *gl, const sp_render_target *target, GLuint to)
{
    int width = target->format.width;
    int height = target->format.height;
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    gl->BlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

/* Leaves the finished picture bound for reading, with sRGB conversion off. */
static void finish(const GladGLContext *gl, const sp_render_target *target)
{
    gl->Disable(GL_SCISSOR_TEST);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, target->drawn.framebuffer);
    if (target->resolved.framebuffer) {
        copy(gl, target, target->resolved.framebuffer);
        gl->BindFramebuffer(GL_READ_FRAMEBUFFER, target->resolved.framebuffer);
    }
    gl->Disable(GL_FRAMEBUFFER_SRGB);
}

void sp_target_read(const GladGLContext *gl, const sp_render_target *target, void *pixels)
{
    finish(gl, target);
    gl->ReadPixels(0, 0, target->format.width, target->format.height, GL_RGBA,
                   target->format.linear ? GL_FLOAT : GL_UNSIGNED_BYTE, pixels);
}

void sp_target_present(const GladGLContext *gl, const sp_render_target *target)
{
    finish(gl, target);
    copy(gl, target, 0);
}

static void free_layer(const GladGLContext *gl, const sp_framebuffer *layer)
{
    gl->DeleteFramebuffers(1, &layer->framebuffer);
    gl->DeleteRenderbuffers(1, &layer->color);
    gl->DeleteRenderbuffers(1, &layer->depth);
}

void sp_target_free(const GladGLContext *gl, sp_render_target *target)
{
    free_layer(gl, &target->drawn);
    free_layer(gl, &target->resolved);
    *target = (sp_render_target){0};
}
