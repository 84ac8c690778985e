/* The passes of a frame, in order: solid surfaces, their outlines, the sky, and what is blended. */
#include "runtime/gl/frame.h"

#include "runtime/core/base/vec.h"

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

sp_status sp_gl_pass_solid(const sp_gl_frame *frame)
{
    return frame->options.flags & SP_GL_WIREFRAME ? draw_outlined(frame) : draw_solid(frame);
}

sp_status sp_gl_pass_sky(const sp_gl_frame *frame)
{
    if (frame->options.mode != SP_GL_LIT)
        return SP_OK;
    set_blending(frame, false);
    frame->gl->DepthMask(GL_FALSE);
    return sp_gl_draw_sky(frame);
}

sp_status sp_gl_pass_blended(const sp_gl_frame *frame, uint32_t first_batch, uint32_t end_batch)
{
    if (frame->options.mode == SP_GL_DEPTH)
        return SP_OK;
    set_blending(frame, true);
    return sp_gl_draw_batches(frame, first_batch, end_batch);
}

sp_status sp_gl_pass_particles(const sp_gl_frame *frame, sp_gl_particle_layer layer,
                               const sp_gl_placed *prop, const sp_transform *to_host)
{
    if (frame->options.mode != SP_GL_LIT)
        return SP_OK;
    set_blending(frame, true);
    return sp_gl_draw_particles(frame, layer, prop, to_host);
}

sp_status sp_gl_frame_init(sp_gl_renderer *renderer, const sp_view *view,
                           const sp_gl_options *options, sp_gl_frame *frame)
{
    if (!view || (options && (options->size < sizeof *options || options->mode > SP_GL_SPECULAR)))
        return SP_ERR_ARGUMENT;
    *frame = (sp_gl_frame){.gl = &renderer->gl,
                           .view = view,
                           .world_view = view,
                           .to_world = sp_transform_identity(),
                           .to_sky = sp_transform_identity(),
                           .options = options ? *options : sp_gl_defaults()};
    GLint samples = 0;
    frame->gl->GetIntegerv(GL_SAMPLES, &samples);
    frame->multisampled = samples > 1 && frame->options.mode != SP_GL_DEPTH;
    return SP_OK;
}

sp_status sp_gl_host_begin(const sp_gl_frame *frame)
{
    sp_gl_set_anisotropy(frame->host->renderer, frame->options.anisotropy);
    uint32_t mode = frame->options.mode;
    bool shows_light = mode == SP_GL_LIT || mode == SP_GL_LIGHT || mode == SP_GL_SPECULAR;
    return shows_light ? sp_gl_shadows_draw(frame->host, frame->view) : SP_OK;
}

static sp_status draw_translucent(const sp_gl_frame *frame)
{
    const sp_draw_list *list = &frame->scene->prepared.list;
    if (list->first_blended == list->batch_count)
        return sp_gl_pass_particles(frame, SP_GL_ALL_PARTICLES, NULL, NULL);
    sp_status status = sp_gl_pass_particles(frame, SP_GL_PARTICLES_BEHIND_GLASS, NULL, NULL);
    sp_gl_frame_begin(frame);
    if (status == SP_OK)
        status = sp_gl_pass_blended(frame, list->first_blended, list->batch_count);
    if (status == SP_OK)
        status = sp_gl_pass_particles(frame, SP_GL_PARTICLES_IN_THE_OPEN, NULL, NULL);
    return status;
}

static sp_status draw_passes(const sp_gl_frame *frame)
{
    const uint32_t passes = frame->options.passes;
    sp_status status = sp_gl_host_begin(frame);
    sp_gl_frame_begin(frame);
    if (passes & SP_GL_PASS_SOLID && status == SP_OK)
        status = sp_gl_pass_solid(frame);
    if (passes & SP_GL_PASS_SKY && status == SP_OK)
        status = sp_gl_pass_sky(frame);
    if (passes & SP_GL_PASS_BLENDED && status == SP_OK)
        status = draw_translucent(frame);
    return status;
}

sp_status sp_gl_draw(sp_gl_scene *scene, const sp_view *view, const sp_gl_options *options)
{
    sp_gl_frame frame;
    if (!scene || sp_gl_frame_init(scene->renderer, view, options, &frame) != SP_OK)
        return SP_ERR_ARGUMENT;
    frame.sky = frame.host = frame.scene = scene;

    sp_gl_saved_state saved;
    sp_gl_save_state(frame.gl, &saved);
    sp_gl_fog_relight(scene, NULL);
    sp_status status = draw_passes(&frame);
    sp_gl_restore_state(frame.gl, &saved);
    return status;
}
