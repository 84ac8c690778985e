/* What the renderer keeps for a context: its functions, programs and samplers. */
#ifndef SP_GL_RENDERER_H
#define SP_GL_RENDERER_H

#include "runtime/gl/program.h"
#include "runtime/gl/saved_state.h"

enum { SP_GL_WRAP_COUNT = 3 };

/* A texture of any number of scenes whose packs give the same texels, as a world's tiles do. */
typedef struct sp_gl_shared_texture {
    const void *texels;
    uint32_t flags;
    GLuint name;
    uint32_t user_count;
} sp_gl_shared_texture;

struct sp_gl_renderer {
    GladGLContext gl;
    sp_gl_program *programs;
    uint32_t program_count, program_capacity;
    GLuint samplers[SP_GL_WRAP_COUNT][SP_GL_WRAP_COUNT][2]; /* by wrap along u, along v, nearest */
    float anisotropy;                                       /* that the samplers are set to */
    GLuint frame_buffer;                                    /* holds the Frame block */
    GLuint empty_vertex_array; /* a vertex array for shaders that need only gl_VertexID */
    GLint max_texture_side, max_buffer_texels, block_alignment;
    sp_gl_shared_texture *textures;
    uint32_t texture_count, texture_capacity;
    sp_gl_scene *newest_scene; /* which leads to the others */
    uint64_t scene_changes;    /* counts those that have been made or destroyed */
    char problem[SP_GL_LOG_SIZE];
};

/* Records the problem and returns SP_ERR_GRAPHICS. */
sp_status sp_gl_fail(sp_gl_renderer *renderer, const char *problem);

/* Zeroed memory, to be freed with free(). NULL, with the problem recorded, if there is none. */
void *sp_gl_allocate(sp_gl_renderer *renderer, size_t count, size_t size);

/* Grows the array `items` to hold `count` at least. If memory runs out it is false, with the array
 * as it was and the problem recorded. */
#define SP_GL_RESERVE(renderer, items, capacity, count)                                            \
    ((items) = sp_gl_grow(renderer, items, &(capacity), count, sizeof *(items)),                   \
     (capacity) >= (count))
void *sp_gl_grow(sp_gl_renderer *renderer, void *items, uint32_t *capacity, uint64_t count,
                 size_t size);

/* A new buffer with these bytes, left bound to `target`. */
GLuint sp_gl_make_buffer(const GladGLContext *gl, GLenum target, const void *data, size_t size);

/* Enables an attribute of the bound vertex array, and points it into the bound buffer. */
void sp_gl_describe_attribute(const GladGLContext *gl, GLuint attribute, GLint parts, GLenum type,
                              bool normalised, size_t stride, size_t offset);

/* Replaces a buffer's bytes, leaving the bindings as they were. */
void sp_gl_stream(const GladGLContext *gl, GLuint buffer, const void *data, size_t size);

typedef struct sp_gl_texel {
    float parts[4];
} sp_gl_texel;

/* An array of texels that a vertex shader can index. */
typedef struct sp_gl_texel_buffer {
    GLuint buffer, texture;
} sp_gl_texel_buffer;

void sp_gl_texel_buffer_init(const GladGLContext *gl, sp_gl_texel_buffer *texels);
void sp_gl_texel_buffer_free(const GladGLContext *gl, const sp_gl_texel_buffer *texels);
sp_status sp_gl_texel_buffer_fill(sp_gl_renderer *renderer, const sp_gl_texel_buffer *texels,
                                  const void *data, size_t size);

/* A new texture, left bound to `unit`, that is filtered without mips and clamped. */
GLuint sp_gl_make_texture(const GladGLContext *gl, GLuint unit);

/* OpenGL takes an offset into a buffer in the guise of a pointer. */
static inline const void *sp_gl_offset(size_t offset)
{
    return (const void *)offset; /* NOLINT(performance-no-int-to-ptr): OpenGL's convention */
}

void sp_gl_set_anisotropy(sp_gl_renderer *renderer, float anisotropy);

#endif
