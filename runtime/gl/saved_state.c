/* Saves and restores the OpenGL state that the renderer touches, from tables. */
#include "runtime/gl/saved_state.h"

/* Something that is bound to a target, and the name by which to ask what it is. */
typedef struct binding {
    GLenum target, query;
} binding;

static const GLenum switches[SP_GL_SAVED_SWITCHES] = {
    GL_BLEND,
    GL_CULL_FACE,
    GL_DEPTH_TEST,
    GL_DEPTH_CLAMP,
    GL_PRIMITIVE_RESTART,
    GL_POLYGON_OFFSET_FILL,
    GL_SAMPLE_ALPHA_TO_COVERAGE,
    GL_TEXTURE_CUBE_MAP_SEAMLESS,
};

/* GL_TEXTURE_BUFFER is the 3.3 name for the query too. */
static const binding buffers[SP_GL_SAVED_BUFFERS] = {
    {GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING},
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING},
    {GL_TEXTURE_BUFFER, GL_TEXTURE_BUFFER},
    {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING},
};

static const GLenum unpacking[SP_GL_SAVED_UNPACKING] = {
    GL_UNPACK_ALIGNMENT,   GL_UNPACK_ROW_LENGTH,  GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SKIP_ROWS,
    GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_IMAGES, GL_UNPACK_SWAP_BYTES,
};

static const GLenum blend_factors[4] = {GL_BLEND_SRC_RGB, GL_BLEND_DST_RGB, GL_BLEND_SRC_ALPHA,
                                        GL_BLEND_DST_ALPHA};

static binding unit_binding(GLuint unit)
{
    if (unit >= SP_GL_UNIT_INSTANCES)
        return (binding){GL_TEXTURE_BUFFER, GL_TEXTURE_BINDING_BUFFER};
    if (unit >= SP_GL_UNIT_FOG_TEXELS)
        return (binding){GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D};
    if (unit >= SP_GL_UNIT_SKY && unit <= SP_GL_UNIT_SKY_REFLECTION)
        return (binding){GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP};
    if (unit >= SP_GL_UNIT_LIGHTMAP)
        return (binding){GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY};
    return (binding){GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D};
}

GLenum sp_gl_bind_texture(const GladGLContext *gl, GLuint unit, GLuint texture)
{
    GLenum target = unit_binding(unit).target;
    gl->ActiveTexture(GL_TEXTURE0 + unit);
    gl->BindTexture(target, texture);
    return target;
}

void sp_gl_set_enabled(const GladGLContext *gl, GLenum capability, bool on)
{
    if (on)
        gl->Enable(capability);
    else
        gl->Disable(capability);
}

static void save_bindings(const GladGLContext *gl, sp_gl_saved_state *saved)
{
    gl->GetIntegerv(GL_CURRENT_PROGRAM, &saved->program);
    gl->GetIntegerv(GL_VERTEX_ARRAY_BINDING, &saved->vertex_array);
    gl->GetIntegerv(GL_ACTIVE_TEXTURE, &saved->active_texture);
    for (int i = 0; i < SP_GL_SAVED_BUFFERS; i++)
        gl->GetIntegerv(buffers[i].query, &saved->buffers[i]);
    for (GLuint unit = 0; unit < SP_GL_UNIT_COUNT; unit++) {
        gl->ActiveTexture(GL_TEXTURE0 + unit);
        gl->GetIntegerv(unit_binding(unit).query, &saved->textures[unit]);
        gl->GetIntegerv(GL_SAMPLER_BINDING, &saved->samplers[unit]);
    }
    for (GLuint block = 0; block < SP_GL_BLOCK_COUNT; block++) {
        gl->GetInteger64i_v(GL_UNIFORM_BUFFER_BINDING, block, &saved->blocks[block].buffer);
        gl->GetInteger64i_v(GL_UNIFORM_BUFFER_START, block, &saved->blocks[block].start);
        gl->GetInteger64i_v(GL_UNIFORM_BUFFER_SIZE, block, &saved->blocks[block].size);
    }
}

static void restore_bindings(const GladGLContext *gl, const sp_gl_saved_state *saved)
{
    /* Binding a block also binds the plain target, so the blocks go first. */
    for (GLuint block = 0; block < SP_GL_BLOCK_COUNT; block++) {
        GLuint buffer = (GLuint)saved->blocks[block].buffer;
        if (buffer && saved->blocks[block].size > 0)
            gl->BindBufferRange(GL_UNIFORM_BUFFER, block, buffer, saved->blocks[block].start,
                                saved->blocks[block].size);
        else
            gl->BindBufferBase(GL_UNIFORM_BUFFER, block, buffer);
    }
    for (int i = 0; i < SP_GL_SAVED_BUFFERS; i++)
        gl->BindBuffer(buffers[i].target, (GLuint)saved->buffers[i]);
    for (GLuint unit = 0; unit < SP_GL_UNIT_COUNT; unit++) {
        sp_gl_bind_texture(gl, unit, (GLuint)saved->textures[unit]);
        gl->BindSampler(unit, (GLuint)saved->samplers[unit]);
    }
    gl->ActiveTexture((GLenum)saved->active_texture);
    gl->BindVertexArray((GLuint)saved->vertex_array);
    gl->UseProgram((GLuint)saved->program);
}

void sp_gl_save_state(const GladGLContext *gl, sp_gl_saved_state *saved)
{
    *saved = (sp_gl_saved_state){0};
    save_bindings(gl, saved);
    for (int i = 0; i < 4; i++)
        gl->GetIntegerv(blend_factors[i], &saved->blend_factors[i]);
    gl->GetIntegerv(GL_BLEND_EQUATION_RGB, &saved->blend_equations[0]);
    gl->GetIntegerv(GL_BLEND_EQUATION_ALPHA, &saved->blend_equations[1]);
    gl->GetIntegerv(GL_CULL_FACE_MODE, &saved->cull_face);
    gl->GetIntegerv(GL_FRONT_FACE, &saved->front_face);
    gl->GetIntegerv(GL_POLYGON_MODE, saved->polygon_mode);
    gl->GetIntegerv(GL_DEPTH_FUNC, &saved->depth_function);
    gl->GetFloatv(GL_POLYGON_OFFSET_FACTOR, &saved->polygon_offset[0]);
    gl->GetFloatv(GL_POLYGON_OFFSET_UNITS, &saved->polygon_offset[1]);
    gl->GetBooleanv(GL_DEPTH_WRITEMASK, &saved->depth_mask);

    for (int i = 0; i < SP_GL_SAVED_SWITCHES; i++) {
        saved->switches[i] = gl->IsEnabled(switches[i]);
        gl->Disable(switches[i]);
    }
    for (int i = 0; i < SP_GL_SAVED_UNPACKING; i++) {
        gl->GetIntegerv(unpacking[i], &saved->unpacking[i]);
        gl->PixelStorei(unpacking[i], unpacking[i] == GL_UNPACK_ALIGNMENT ? 1 : 0);
    }
    for (GLuint unit = 0; unit < SP_GL_UNIT_COUNT; unit++)
        gl->BindSampler(unit, 0);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    gl->BlendEquation(GL_FUNC_ADD);
    gl->CullFace(GL_BACK);
    gl->FrontFace(GL_CCW);
    gl->PolygonMode(GL_FRONT_AND_BACK, GL_FILL);
}

void sp_gl_restore_state(const GladGLContext *gl, const sp_gl_saved_state *saved)
{
    restore_bindings(gl, saved);
    const GLint *factors = saved->blend_factors;
    gl->BlendFuncSeparate((GLenum)factors[0], (GLenum)factors[1], (GLenum)factors[2],
                          (GLenum)factors[3]);
    gl->BlendEquationSeparate((GLenum)saved->blend_equations[0], (GLenum)saved->blend_equations[1]);
    gl->CullFace((GLenum)saved->cull_face);
    gl->FrontFace((GLenum)saved->front_face);
    gl->PolygonMode(GL_FRONT_AND_BACK, (GLenum)saved->polygon_mode[0]);
    gl->PolygonOffset(saved->polygon_offset[0], saved->polygon_offset[1]);
    gl->DepthFunc((GLenum)saved->depth_function);
    gl->DepthMask(saved->depth_mask);
    for (int i = 0; i < SP_GL_SAVED_SWITCHES; i++)
        sp_gl_set_enabled(gl, switches[i], saved->switches[i]);
    for (int i = 0; i < SP_GL_SAVED_UNPACKING; i++)
        gl->PixelStorei(unpacking[i], saved->unpacking[i]);
}

void sp_gl_save_target(const GladGLContext *gl, sp_gl_saved_target *saved)
{
    *saved = (sp_gl_saved_target){.scissor_test = gl->IsEnabled(GL_SCISSOR_TEST)};
    gl->GetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &saved->draw_framebuffer);
    gl->GetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &saved->read_framebuffer);
    gl->GetIntegerv(GL_VIEWPORT, saved->viewport);
    gl->GetIntegerv(GL_SCISSOR_BOX, saved->scissor);
    gl->GetDoublev(GL_DEPTH_RANGE, saved->depth_range);
    gl->DepthRange(0, 1);
    if (!gl->ARB_clip_control)
        return;
    gl->GetIntegerv(GL_CLIP_ORIGIN, &saved->clip_origin);
    gl->GetIntegerv(GL_CLIP_DEPTH_MODE, &saved->clip_depth);
    gl->ClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
}

void sp_gl_restore_target(const GladGLContext *gl, const sp_gl_saved_target *saved)
{
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)saved->draw_framebuffer);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)saved->read_framebuffer);
    gl->Viewport(saved->viewport[0], saved->viewport[1], saved->viewport[2], saved->viewport[3]);
    gl->Scissor(saved->scissor[0], saved->scissor[1], saved->scissor[2], saved->scissor[3]);
    sp_gl_set_enabled(gl, GL_SCISSOR_TEST, saved->scissor_test);
    gl->DepthRange(saved->depth_range[0], saved->depth_range[1]);
    if (gl->ARB_clip_control)
        gl->ClipControl((GLenum)saved->clip_origin, (GLenum)saved->clip_depth);
}
