/* Shader programs, specialised by feature and compiled when they are first asked for.
 *
 * A program is two sources and a set of features. Each source is compiled after a #define for
 * every feature, shaders/common.glsl, and shaders/vertex.glsl or shaders/fragment.glsl. */
#ifndef SP_GL_PROGRAM_H
#define SP_GL_PROGRAM_H

#include "scenepack_gl.h"

#include <glad/gl.h>

/* X(name): SP_GL_HAS_name in C, and `#ifdef name` in a shader. */
#define SP_GL_FEATURES(X)                                                                          \
    /* What is shown; with none of these, radiance. */                                             \
    X(SHOW_ALBEDO)                                                                                 \
    X(SHOW_LIGHT)                                                                                  \
    X(SHOW_DEPTH)                                                                                  \
    X(SHOW_NORMALS)                                                                                \
    X(SHOW_TEXELS)                                                                                 \
    X(SHOW_TINT)                                                                                   \
    X(SHOW_SKY)                                                                                    \
    /* The material. */                                                                            \
    X(VERTEX_COLOR)                                                                                \
    X(COLOR_MAP)                                                                                   \
    X(NORMAL_MAP)                                                                                  \
    X(EMISSION_MAP)                                                                                \
    X(TWO_SIDED)                                                                                   \
    X(CUT_OUT)                                                                                     \
    X(COVERAGE) /* a cut-out's edge is anti-aliased through alpha to coverage */                   \
    X(BLENDED)                                                                                     \
    /* Where light comes from. */                                                                  \
    X(LIGHTMAP)        /* the lightmap, at each pixel */                                           \
    X(LIGHT_TILES)     /* the terrain's finer parts of it */                                       \
    X(DIRECTIONS)      /* the lightmap's directions */                                             \
    X(VERTEX_LIGHTMAP) /* the lightmap, at each vertex */                                          \
    X(HARMONICS)       /* the instance's probe light */                                            \
    X(VERTEX_PROBES)   /* probe light, looked up for each vertex */                                \
    X(LAMPS)           /* lights that were not baked */                                            \
    X(ONE_LAMP)        /* only one of them, such as a sun, so no loop */                           \
    X(FILL)            /* a light at the eye, for a scene that has no ambient light */             \
    X(SKY_MAP)                                                                                     \
    /* The rest of the frame. */                                                                   \
    X(FADE)                                                                                        \
    X(CLIP)                                                                                        \
    X(FOG)                                                                                         \
    X(HAZE_MAP)                                                                                    \
    X(TONE_MAP)                                                                                    \
    X(ENCODE_SRGB)

#define SP_GL_FEATURE_INDEX(name) SP_GL_INDEX_OF_##name,
enum { SP_GL_FEATURES(SP_GL_FEATURE_INDEX) SP_GL_FEATURE_COUNT };
#define SP_GL_FEATURE_BIT(name) SP_GL_HAS_##name = 1 << SP_GL_INDEX_OF_##name,
enum { SP_GL_FEATURES(SP_GL_FEATURE_BIT) };
_Static_assert(SP_GL_FEATURE_COUNT <= 31, "a feature is a bit of an int");

typedef struct sp_gl_program {
    const char *vertex, *fragment; /* static text, compared by address */
    uint32_t features;
    GLuint name;
    GLint first_instance, tint; /* the locations of the uniforms that change between draws */
} sp_gl_program;

/* Makes the program current. NULL if it does not compile, with the driver's log as the renderer's
 * problem. The pointer holds until the next call. */
const sp_gl_program *sp_gl_use_program(sp_gl_renderer *renderer, const char *vertex,
                                       const char *fragment, uint32_t features);

enum { SP_GL_LOG_SIZE = 1024 };

/* Compiles and links two shaders, each made of `part_count` texts. 0 on failure, with `log` set. */
GLuint sp_gl_link(const GladGLContext *gl, const char *const *vertex, const char *const *fragment,
                  GLsizei part_count, char log[SP_GL_LOG_SIZE]);

#endif
