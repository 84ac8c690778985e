/* The passes of a frame, in order: solid surfaces, their outlines, the sky, and what is blended. */
#include "runtime/gl/frame.h"

sp_gl_options sp_gl_defaults(void)
{
    return (sp_gl_options){.size = sizeof(sp_gl_options),
                           .mode = SP_GL_LIT,
                           .passes = SP_GL_PASS_ALL,
                           .flags = SP_GL_TONE_MAP | SP_GL_ENCODE_SRGB,
                           .anisotropy = 1,
                           .fill = 0.5f};
}

/* Shaders give colour that is multiplied by alpha already. Overdraw adds every layer, hidden or
 * not. */
static void set_blending(const sp_gl_frame *frame, bool blended)
{
    const GladGLContext *gl = frame->gl;
    bool adding = frame->options.mode == SP_GL_OVERDRAW;
    sp_gl_set_enabled(gl, GL_BLEND, blended || adding);
    sp_gl_set_enabled(gl, GL_DEPTH_TEST, !adding);
    gl->BlendFunc(GL_ONE, adding ? GL_ONE : GL_ONE_MINUS_SRC_ALPHA);
    gl->DepthMask(!blended);
}

static sp_status draw_solid(const sp_gl_frame *frame)
{
    set_blending(frame, frame->outlining);
    sp_status status = sp_gl_draw_batches(frame, 0, frame->scene->prepared.list.first_blended);
    return status == SP_OK ? sp_gl_draw_terrain(frame) : status;
}

/* The faces are pushed back a little, so that the lines on them pass the depth test. */
static sp_status draw_outlined(const sp_gl_frame *frame)
{
    const GladGLContext *gl = frame->gl;
    float away = frame->options.flags & SP_GL_REVERSED_DEPTH ? -1 : 1;
    gl->Enable(GL_POLYGON_OFFSET_FILL);
    gl->PolygonOffset(away, 2 * away);
    sp_status status = draw_solid(frame);
    gl->Disable(GL_POLYGON_OFFSET_FILL);

    sp_gl_frame outlines = *frame;
    outlines.outlining = true;
    gl->PolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    if (status == SP_OK)
        status = draw_solid(&outlines);
    gl->PolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    return status;
}

static sp_status draw_sky(const sp_gl_frame *frame)
{
    if (frame->options.mode != SP_GL_LIT)
        return SP_OK;
    set_blending(frame, false);
    frame->gl->DepthMask(GL_FALSE);
    return sp_gl_draw_sky(frame);
}

static sp_status draw_blended(const sp_gl_frame *frame)
{
    const sp_draw_list *list = &frame->scene->prepared.list;
    if (frame->options.mode == SP_GL_DEPTH)
        return SP_OK;
    set_blending(frame, true);
    sp_status status = sp_gl_draw_batches(frame, list->first_blended, list->batch_count);
    return status == SP_OK && frame->options.mode == SP_GL_LIT ? sp_gl_draw_particles(frame)
                                                               : status;
}

static sp_status draw_passes(const sp_gl_frame *frame)
{
    const sp_gl_options *options = &frame->options;
    sp_gl_set_anisotropy(frame->scene->renderer, options->anisotropy);
    bool shows_light = options->mode == SP_GL_LIT || options->mode == SP_GL_LIGHT ||
                       options->mode == SP_GL_SPECULAR;
    sp_status status = shows_light ? sp_gl_shadows_draw(frame->scene, frame->view) : SP_OK;
    sp_gl_frame_begin(frame);
    frame->gl->DepthFunc(options->flags & SP_GL_REVERSED_DEPTH ? GL_GEQUAL : GL_LEQUAL);

    if (options->passes & SP_GL_PASS_SOLID && status == SP_OK)
        status = options->flags & SP_GL_WIREFRAME ? draw_outlined(frame) : draw_solid(frame);
    if (options->passes & SP_GL_PASS_SKY && status == SP_OK)
        status = draw_sky(frame);
    if (options->passes & SP_GL_PASS_BLENDED && status == SP_OK)
        status = draw_blended(frame);
    return status;
}

sp_status sp_gl_draw(sp_gl_scene *scene, const sp_view *view, const sp_gl_options *options)
{
    if (!scene || !view || (options && options->size < sizeof *options))
        return SP_ERR_ARGUMENT;
    const GladGLContext *gl = &scene->renderer->gl;
    sp_gl_frame frame = {
        .gl = gl, .scene = scene, .view = view, .options = options ? *options : sp_gl_defaults()};
    if (frame.options.mode > SP_GL_SPECULAR)
        return SP_ERR_ARGUMENT;

    GLint samples = 0;
    gl->GetIntegerv(GL_SAMPLES, &samples);
    frame.multisampled = samples > 1 && frame.options.mode != SP_GL_DEPTH;

    sp_gl_saved_state saved;
    sp_gl_save_state(gl, &saved);
    sp_status status = draw_passes(&frame);
    sp_gl_restore_state(gl, &saved);
    return status;
}
