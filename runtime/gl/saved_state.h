/* Saves a host's OpenGL state, and restores it as it was found.
 *
 * The renderer may change only the state that is listed here. */
#ifndef SP_GL_SAVED_STATE_H
#define SP_GL_SAVED_STATE_H

#include <glad/gl.h>

#include <stdbool.h>

/* The renderer's texture units. Each is used with one target.
 *
 * OpenGL 3.3 promises a shader 16 samplers, and the richest fragment shader has just that many. It
 * is a lit, lightmapped mesh's, which leaves out the sky's two maps, the terrain's three and the
 * instances. A mover or a prop reads the instances, but no directions, masks or reflection sets.
 * Terrain has only one of the material's maps. So a new sampler must take the place of another. */
enum {
    SP_GL_UNIT_COLOR,              /* 2D */
    SP_GL_UNIT_NORMAL,             /* 2D */
    SP_GL_UNIT_EMISSION,           /* 2D */
    SP_GL_UNIT_METALLIC_ROUGHNESS, /* 2D */
    SP_GL_UNIT_OCCLUSION,          /* 2D */
    SP_GL_UNIT_HEIGHTS,            /* 2D */
    SP_GL_UNIT_HEIGHT_BOUNDS,      /* 2D */
    SP_GL_UNIT_SKY,                /* cube map */
    SP_GL_UNIT_HAZE,               /* cube map */
    SP_GL_UNIT_SKY_REFLECTION,     /* cube map */
    SP_GL_UNIT_LIGHTMAP,           /* 2D array */
    SP_GL_UNIT_DIRECTIONS,         /* 2D array */
    SP_GL_UNIT_MASKS,              /* 2D array */
    SP_GL_UNIT_MASK_SETS,          /* 2D array */
    SP_GL_UNIT_SHADOW_MAPS,        /* 2D array */
    SP_GL_UNIT_REFLECTION_PROBES,  /* 2D array */
    SP_GL_UNIT_REFLECTION_SETS,    /* 2D array */
    SP_GL_UNIT_FOG_TEXELS,         /* 3D */
    SP_GL_UNIT_FOG_LIGHT,          /* 3D */
    SP_GL_UNIT_INSTANCES,          /* buffer */
    SP_GL_UNIT_LIGHT_TILES,        /* buffer */
    SP_GL_UNIT_MASK_TABLE,         /* buffer */
    SP_GL_UNIT_COUNT
};

/* The renderer's uniform buffer binding points. */
enum {
    SP_GL_BLOCK_FRAME,
    SP_GL_BLOCK_MATERIAL,
    SP_GL_BLOCK_REFLECTIONS,
    SP_GL_BLOCK_SHADOWS,
    SP_GL_BLOCK_FOG,
    SP_GL_BLOCK_COUNT
};

enum { SP_GL_SAVED_SWITCHES = 8, SP_GL_SAVED_BUFFERS = 4, SP_GL_SAVED_UNPACKING = 7 };

typedef struct sp_gl_saved_state {
    GLint program, vertex_array, active_texture;
    GLint buffers[SP_GL_SAVED_BUFFERS];
    GLint textures[SP_GL_UNIT_COUNT], samplers[SP_GL_UNIT_COUNT];
    struct {
        GLint64 buffer, start, size;
    } blocks[SP_GL_BLOCK_COUNT];
    GLint unpacking[SP_GL_SAVED_UNPACKING];
    GLint blend_factors[4], blend_equations[2];
    GLint cull_face, front_face, polygon_mode[2], depth_function;
    GLfloat polygon_offset[2];
    GLboolean depth_mask;
    GLboolean switches[SP_GL_SAVED_SWITCHES];
} sp_gl_saved_state;

/* Records the host's state, then sets what the renderer assumes: tight unpacking from memory, no
 * sampler objects, filled polygons, counter-clockwise fronts, and every saved switch off. */
void sp_gl_save_state(const GladGLContext *gl, sp_gl_saved_state *saved);

void sp_gl_restore_state(const GladGLContext *gl, const sp_gl_saved_state *saved);

/* Where the host draws, which the renderer leaves alone except to draw shadow maps. */
typedef struct sp_gl_saved_target {
    GLint draw_framebuffer, read_framebuffer;
    GLint viewport[4], scissor[4];
    GLint clip_origin, clip_depth;
    GLdouble depth_range[2];
    GLboolean scissor_test;
} sp_gl_saved_target;

/* Records it, then sets the default depth range and clip control. */
void sp_gl_save_target(const GladGLContext *gl, sp_gl_saved_target *saved);

void sp_gl_restore_target(const GladGLContext *gl, const sp_gl_saved_target *saved);

/* Makes `unit` active, binds `texture` there, and returns the unit's target. */
GLenum sp_gl_bind_texture(const GladGLContext *gl, GLuint unit, GLuint texture);

void sp_gl_set_enabled(const GladGLContext *gl, GLenum capability, bool on);

#endif
