/* Creates the objects that all of a context's scenes share, and gives the others their memory. */
#include "runtime/gl/renderer.h"

#include "runtime/core/base/vec.h"

#include <stdio.h>
#include <stdlib.h>

enum { SAMPLER_COUNT = SP_GL_WRAP_COUNT * SP_GL_WRAP_COUNT * 2 };

/* Texels refer to one another by floats, which count exactly up to this. */
#define MAX_TEXELS (1u << 24)

sp_status sp_gl_fail(sp_gl_renderer *renderer, const char *problem)
{
    snprintf(renderer->problem, sizeof renderer->problem, "%s", problem);
    return SP_ERR_GRAPHICS;
}

const char *sp_gl_renderer_problem(const sp_gl_renderer *renderer)
{
    return renderer ? renderer->problem : "the context is not OpenGL 3.3 or later";
}

void *sp_gl_allocate(sp_gl_renderer *renderer, size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        sp_gl_fail(renderer, "out of memory");
    return memory;
}

void *sp_gl_grow(sp_gl_renderer *renderer, void *items, uint32_t *capacity, uint64_t count,
                 size_t size)
{
    if (count <= *capacity)
        return items;
    uint64_t new_capacity = count + count / 2;
    bool countable = new_capacity <= UINT32_MAX && new_capacity <= SIZE_MAX / size;
    void *grown = countable ? realloc(items, (size_t)new_capacity * size) : NULL;
    if (!grown) {
        sp_gl_fail(renderer, "out of memory");
        return items;
    }
    *capacity = (uint32_t)new_capacity;
    return grown;
}

GLuint sp_gl_make_buffer(const GladGLContext *gl, GLenum target, const void *data, size_t size)
{
    GLuint buffer;
    gl->GenBuffers(1, &buffer);
    gl->BindBuffer(target, buffer);
    gl->BufferData(target, (GLsizeiptr)size, data, GL_STATIC_DRAW);
    return buffer;
}

void sp_gl_describe_attribute(const GladGLContext *gl, GLuint attribute, GLint parts, GLenum type,
                              bool normalised, size_t stride, size_t offset)
{
    gl->EnableVertexAttribArray(attribute);
    gl->VertexAttribPointer(attribute, parts, type, normalised, (GLsizei)stride,
                            sp_gl_offset(offset));
}

void sp_gl_stream(const GladGLContext *gl, GLuint buffer, const void *data, size_t size)
{
    GLint bound;
    gl->GetIntegerv(GL_ARRAY_BUFFER_BINDING, &bound);
    gl->BindBuffer(GL_ARRAY_BUFFER, buffer);
    gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)size, data, GL_STREAM_DRAW);
    gl->BindBuffer(GL_ARRAY_BUFFER, (GLuint)bound);
}

void sp_gl_texel_buffer_init(const GladGLContext *gl, sp_gl_texel_buffer *texels)
{
    texels->buffer = sp_gl_make_buffer(gl, GL_TEXTURE_BUFFER, NULL, sizeof(sp_gl_texel));
    gl->GenTextures(1, &texels->texture);
    sp_gl_bind_texture(gl, SP_GL_UNIT_INSTANCES, texels->texture);
    gl->TexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, texels->buffer);
}

void sp_gl_texel_buffer_free(const GladGLContext *gl, const sp_gl_texel_buffer *texels)
{
    gl->DeleteTextures(1, &texels->texture);
    gl->DeleteBuffers(1, &texels->buffer);
}

sp_status sp_gl_texel_buffer_fill(sp_gl_renderer *renderer, const sp_gl_texel_buffer *texels,
                                  const void *data, size_t size)
{
    if (size / sizeof(sp_gl_texel) > sp_min_u32((uint32_t)renderer->max_buffer_texels, MAX_TEXELS))
        return sp_gl_fail(renderer,
                          "the view holds more instances or particles than the driver can");
    sp_gl_stream(&renderer->gl, texels->buffer, data, size);
    return SP_OK;
}

GLuint sp_gl_make_texture(const GladGLContext *gl, GLuint unit)
{
    GLuint texture;
    gl->GenTextures(1, &texture);
    GLenum target = sp_gl_bind_texture(gl, unit, texture);
    gl->TexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    gl->TexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    gl->TexParameteri(target, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl->TexParameteri(target, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

static void make_samplers(sp_gl_renderer *renderer)
{
    static const GLint wraps[SP_GL_WRAP_COUNT] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    const GladGLContext *gl = &renderer->gl;
    for (int u = 0; u < SP_GL_WRAP_COUNT; u++)
        for (int v = 0; v < SP_GL_WRAP_COUNT; v++)
            for (int nearest = 0; nearest < 2; nearest++) {
                GLuint sampler;
                gl->GenSamplers(1, &sampler);
                gl->SamplerParameteri(sampler, GL_TEXTURE_WRAP_S, wraps[u]);
                gl->SamplerParameteri(sampler, GL_TEXTURE_WRAP_T, wraps[v]);
                gl->SamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
                gl->SamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER,
                                      nearest ? GL_NEAREST : GL_LINEAR);
                renderer->samplers[u][v][nearest] = sampler;
            }
    renderer->anisotropy = 1;
}

void sp_gl_set_anisotropy(sp_gl_renderer *renderer, float anisotropy)
{
    const GladGLContext *gl = &renderer->gl;
    anisotropy = sp_max(anisotropy, 1);
    if (anisotropy == renderer->anisotropy || !gl->EXT_texture_filter_anisotropic)
        return;
    renderer->anisotropy = anisotropy;
    for (int u = 0; u < SP_GL_WRAP_COUNT; u++)
        for (int v = 0; v < SP_GL_WRAP_COUNT; v++)
            gl->SamplerParameterf(renderer->samplers[u][v][0], GL_TEXTURE_MAX_ANISOTROPY_EXT,
                                  anisotropy);
}

sp_status sp_gl_renderer_create(sp_gl_loader *loader, sp_gl_renderer **renderer)
{
    if (!renderer)
        return SP_ERR_ARGUMENT;
    *renderer = NULL;
    if (!loader)
        return SP_ERR_ARGUMENT;
    sp_gl_renderer *made = calloc(1, sizeof *made);
    if (!made || !sp_gl_load(&made->gl, loader) || !made->gl.VERSION_3_3) {
        free(made);
        return SP_ERR_GRAPHICS;
    }

    const GladGLContext *gl = &made->gl;
    gl->GetIntegerv(GL_MAX_TEXTURE_SIZE, &made->max_texture_side);
    gl->GetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &made->max_buffer_texels);
    gl->GetIntegerv(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT, &made->block_alignment);
    gl->GenBuffers(1, &made->frame_buffer);
    gl->GenVertexArrays(1, &made->empty_vertex_array);
    make_samplers(made);
    *renderer = made;
    return SP_OK;
}

void sp_gl_renderer_destroy(sp_gl_renderer *renderer)
{
    if (!renderer)
        return;
    const GladGLContext *gl = &renderer->gl;
    for (uint32_t i = 0; i < renderer->program_count; i++)
        gl->DeleteProgram(renderer->programs[i].name);
    gl->DeleteSamplers(SAMPLER_COUNT, &renderer->samplers[0][0][0]);
    gl->DeleteBuffers(1, &renderer->frame_buffer);
    gl->DeleteVertexArrays(1, &renderer->empty_vertex_array);
    free(renderer->programs);
    free(renderer->textures);
    free(renderer);
}
