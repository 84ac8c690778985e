/* Shader programs, specialised by feature and compiled when they are first asked for.
 *
 * A program is two sources and a set of features. Each source is compiled after a #define for
 * every feature, shaders/common.glsl, and the helpers for its kind of shader. */
#ifndef SP_GL_PROGRAM_H
#define SP_GL_PROGRAM_H

#include "scenepack_gl.h"

#include <glad/gl.h>

/* X(name): SP_GL_HAS(name) in C, and `#ifdef name` in a shader. */
#define SP_GL_FEATURES(X)                                                                          \
    /* What is shown; with none of these, radiance. */                                             \
    X(SHOW_ALBEDO)                                                                                 \
    X(SHOW_LIGHT)                                                                                  \
    X(SHOW_SPECULAR)                                                                               \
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
    X(METALLIC_ROUGHNESS_MAP)                                                                      \
    X(OCCLUSION_MAP)                                                                               \
    X(SPECULAR) /* it is not matte */                                                              \
    X(GLOSSY)   /* it is smooth or metal enough for reflections and baked lamps' highlights */     \
    X(CLEARCOAT)                                                                                   \
    X(GLASS) /* alpha does not weaken what it reflects */                                          \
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
    X(LIGHT_GRID)      /* probe light at several points of it, blended at each pixel */            \
    X(VERTEX_PROBES)   /* probe light, looked up for each vertex */                                \
    X(LAMPS)           /* lights that were not baked */                                            \
    X(ONE_LAMP)        /* only one of them, such as a sun, so no loop */                           \
    X(FILL)            /* a light at the eye, for a scene that has no ambient light */             \
    X(REFLECTION_PROBES)                                                                           \
    X(REFLECTION_SETS) /* the lightmap's texels say which of them to take */                       \
    X(SKY_REFLECTION)  /* in place of reflection probes */                                         \
    X(VERTEX_CHOICES)  /* each vertex says what it reflects; see reflection.h */                   \
    X(SKY_MAP)                                                                                     \
    /* Shadows. */                                                                                 \
    X(MASKS)       /* the lightmap's shadow masks */                                               \
    X(MASK_SETS)   /* whose channels hold other lamps in other places */                           \
    X(MASK_TINTS)  /* some of whose light has come through coloured glass */                       \
    X(UNMASKED)    /* some of the surface has none */                                              \
    X(BAKED_SUNS)  /* movers cast shadows from baked suns, */                                      \
    X(BAKED_CUBES) /* and from other baked lamps */                                                \
    X(ADDED_SUNS)  /* there are shadow maps, and suns that were not baked, */                      \
    X(ADDED_CUBES) /* and other such lamps */                                                      \
    X(ONE_SUN)     /* at most one sun of each sort, so no loop */                                  \
    X(PATCHES)     /* a caster is the terrain */                                                   \
    /* What is drawn. */                                                                           \
    X(TERRAIN)                                                                                     \
    X(TERRAIN_RAYS) /* by a ray for each pixel */                                                  \
    /* The rest of the frame. */                                                                   \
    X(FADE)                                                                                        \
    X(CLIP)                                                                                        \
    X(FOG)                                                                                         \
    X(FOG_TABLE)                                                                                   \
    X(FOG_VOLUMES)                                                                                 \
    X(FOG_TEXELS) /* some volume has a density texture */                                          \
    X(FOG_LIGHT)  /* some volume is lit */                                                         \
    X(HAZE_MAP)                                                                                    \
    X(TONE_MAP)                                                                                    \
    X(ENCODE_SRGB)

#define SP_GL_FEATURE_INDEX(name) SP_GL_INDEX_OF_##name,
enum { SP_GL_FEATURES(SP_GL_FEATURE_INDEX) SP_GL_FEATURE_COUNT };

/* A bit for each. */
typedef uint64_t sp_gl_features;
#define SP_GL_HAS(name) ((sp_gl_features)1 << SP_GL_INDEX_OF_##name)
_Static_assert(SP_GL_FEATURE_COUNT <= 64, "a feature is a bit");

typedef struct sp_gl_program {
    const char *vertex, *fragment; /* static text, compared by address */
    sp_gl_features features;
    GLuint name;
    GLint first_instance, tint; /* the locations of the uniforms that change between draws */
} sp_gl_program;

/* Makes the program current. NULL if it does not compile, with the driver's log as the renderer's
 * problem. The pointer holds until the next call. */
const sp_gl_program *sp_gl_use_program(sp_gl_renderer *renderer, const char *vertex,
                                       const char *fragment, sp_gl_features features);

enum { SP_GL_LOG_SIZE = 1024 };

/* Compiles and links two shaders, each a list of texts that ends in NULL. 0 on failure, with `log`
 * set. */
GLuint sp_gl_link(const GladGLContext *gl, const char *const *vertex, const char *const *fragment,
                  char log[SP_GL_LOG_SIZE]);

#endif
