/* Scenepack's renderer: draws packs with OpenGL 3.3, in a context and a framebuffer of yours.
 *
 * What holds for every function:
 * - The context that the renderer was created in must be current. One thread uses it at a time.
 * - OpenGL's state is as you left it when a call returns.
 * - Drawing obeys your framebuffer, viewport, scissor, stencil, colour mask, depth range, clip
 *   control and GL_FRAMEBUFFER_SRGB. It clears nothing.
 * - Unlike the core it allocates, with malloc. It needs no OpenGL header or library of its own. */
#ifndef SCENEPACK_GL_H
#define SCENEPACK_GL_H

#include "scenepack.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The renderer: one for each context ---- */

typedef struct sp_gl_renderer sp_gl_renderer;

/* Finds an OpenGL function, as glfwGetProcAddress and eglGetProcAddress do. */
typedef void (*sp_gl_function)(void);
typedef sp_gl_function sp_gl_loader(const char *name);

/* SP_ERR_GRAPHICS if the context is not OpenGL 3.3 or later. `*renderer` is NULL after a failure.
 */
SP_API sp_status sp_gl_renderer_create(sp_gl_loader *loader, sp_gl_renderer **renderer);

/* Destroy its scenes first. NULL is harmless. */
SP_API void sp_gl_renderer_destroy(sp_gl_renderer *renderer);

/* Why the last SP_ERR_GRAPHICS came about, for a person; "" if there was none. */
SP_API const char *sp_gl_renderer_problem(const sp_gl_renderer *renderer);

/* ---- Scenes: one for each pack ---- */

typedef struct sp_gl_scene sp_gl_scene;

/* Uploads `pack`, which must outlive the scene. Indices are checked before the GPU sees them, so
 * the pack need not be verified: a bad one is SP_ERR_CORRUPT. Running out of memory is
 * SP_ERR_GRAPHICS. `*scene` is NULL after a failure. */
SP_API sp_status sp_gl_scene_create(sp_gl_renderer *renderer, const sp_pack *pack,
                                    sp_gl_scene **scene);

/* NULL is harmless. */
SP_API void sp_gl_scene_destroy(sp_gl_scene *scene);

/* ---- Light that changes. These take effect at the next sp_gl_prepare ---- */

/* The scene's own lighting, which lasts as long as it does. Set groups, doors and the hour on it;
 * each prepare updates it for the state that it is given, and uploads what has changed. */
SP_API sp_lighting *sp_gl_scene_lighting(sp_gl_scene *scene);

/* A white point light of 100 candela at the origin, on no node. */
SP_API sp_light sp_gl_light_defaults(void);

/* Gives the scene lights of your own, in place of the last ones that you gave; they are copied, so
 * call it again to move or dim one. A light with a `node` follows it from where it was compiled.
 * `name` and `bake` are ignored. A negative or non-finite value is SP_ERR_ARGUMENT, and changes
 * nothing. */
SP_API sp_status sp_gl_scene_set_lights(sp_gl_scene *scene, const sp_light *lights, uint32_t count);

/* Sets an RGB factor on what the renderer adds of the pack's light number `light`. What was baked
 * of it follows only its light group. A negative or non-finite factor is SP_ERR_ARGUMENT. */
SP_API sp_status sp_gl_scene_set_light_factor(sp_gl_scene *scene, uint32_t light,
                                              const float factor[3]);

/* ---- Shadows. They are on unless you turn them off ---- */

typedef struct sp_gl_shadow_options {
    uint32_t size;
    /* Texels across a sun's cascade, and two faces of a lamp's cube: a power of two from 64 up, or
     * 0 for no shadow maps; 1024. A lamp then takes 6 MB, and a sun up to 24. */
    uint32_t side;
    uint32_t max_lights;       /* of those added at run time, that cast shadows; 32, the most */
    uint32_t max_baked_lights; /* from which movers cast them; 4, the most */
    uint32_t reserved[12];
} sp_gl_shadow_options;

SP_API sp_gl_shadow_options sp_gl_shadow_defaults(void);

/* Takes effect at the next sp_gl_prepare. NULL gives the defaults. A value out of range is
 * SP_ERR_ARGUMENT, and changes nothing. */
SP_API sp_status sp_gl_scene_set_shadows(sp_gl_scene *scene, const sp_gl_shadow_options *options);

/* ---- Terrain ---- */

typedef enum sp_gl_terrain_method {
    SP_GL_TERRAIN_PATCHES = 0, /* triangles, as sp_terrain_select chooses them; the default */
    /* A ray for each pixel, always at full detail. It writes depth, counts as one triangle, and is
     * neither multisampled nor outlined. */
    SP_GL_TERRAIN_RAYS = 1
} sp_gl_terrain_method;

/* Takes effect at the next sp_gl_prepare. The first use of rays uploads half a byte for each
 * sample. A scene without terrain takes no notice. */
SP_API sp_status sp_gl_scene_set_terrain_method(sp_gl_scene *scene, sp_gl_terrain_method method);

/* ---- Drawing: prepare once for each view, then draw ---- */

/* Culls the scene for `view`, picks levels of detail and lights, and keeps the result for
 * sp_gl_draw. `state` and `options` are sp_cull's, and may be NULL. The state must last until
 * the drawing is done. */
SP_API sp_status sp_gl_prepare(sp_gl_scene *scene, const sp_state *state, const sp_view *view,
                               const sp_cull_options *options);

/* The same, but each chunk whose entry in `meshes` is not NULL is drawn from that progressive mesh
 * as it stands. There is an entry for every chunk of the pack. Leave `options->lod` NULL, and do
 * not cull by cones, which are level 0's. */
SP_API sp_status sp_gl_prepare_progressive(sp_gl_scene *scene, const sp_state *state,
                                           const sp_view *view, const sp_cull_options *options,
                                           sp_progressive *const *meshes);

typedef enum sp_gl_mode {
    SP_GL_LIT = 0,      /* radiance: diffuse, specular and emitted */
    SP_GL_ALBEDO = 1,   /* base colour */
    SP_GL_LIGHT = 2,    /* irradiance */
    SP_GL_DEPTH = 3,    /* distance along the view's axis; nothing blended is drawn */
    SP_GL_NORMALS = 4,  /* in world space, after normal maps */
    SP_GL_TEXELS = 5,   /* a square for each lightmap texel; blue if lit by vertex or by probe */
    SP_GL_LEVELS = 6,   /* a colour for each level of detail */
    SP_GL_OVERDRAW = 7, /* brighter for each layer that is submitted */
    SP_GL_SPECULAR = 8  /* the radiance of reflections and highlights alone */
} sp_gl_mode;

/* With several scenes, or things of your own, draw everything solid, then one sky, then the rest.
 */
#define SP_GL_PASS_SOLID 1u
#define SP_GL_PASS_SKY 2u
#define SP_GL_PASS_BLENDED 4u /* particles too */
#define SP_GL_PASS_ALL 7u

#define SP_GL_TONE_MAP 1u    /* compress exposed values into 0..1 */
#define SP_GL_ENCODE_SRGB 2u /* for a framebuffer that does not encode by itself */
/* Depth falls from 1 at the near distance: clear it to 0. With a float depth buffer and
 * glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE) it is precise at any distance. */
#define SP_GL_REVERSED_DEPTH 4u
#define SP_GL_WIREFRAME 8u /* outline the solid triangles */

typedef struct sp_gl_options {
    uint32_t size;
    uint32_t mode;    /* an sp_gl_mode; SP_GL_LIT */
    uint32_t passes;  /* SP_GL_PASS_*; all */
    uint32_t flags;   /* SP_GL_TONE_MAP | SP_GL_ENCODE_SRGB, which suit a plain window */
    float exposure;   /* multiplies radiance, irradiance or depth; 0 for sp_gl_scene_exposure's */
    float anisotropy; /* of texture filtering, where the driver has it; 1 */
    /* A pack with neither baked light nor a sky gets a light at the eye, under which white shows
     * this much after exposure, or less beside lamps; 0.5. It is not physical: 0 turns it off. */
    float fill;
    uint32_t reserved[9];
    double seconds; /* the clock that particles and the sky's turning follow; 0 */
} sp_gl_options;

SP_API sp_gl_options sp_gl_defaults(void);

/* An exposure that suits the scene's typical light. */
SP_API float sp_gl_scene_exposure(const sp_gl_scene *scene);

/* Draws what was prepared. `view` is usually the same; give another to look at the culling from
 * outside. `options` may be NULL. Shaders are compiled when they are first needed. */
SP_API sp_status sp_gl_draw(sp_gl_scene *scene, const sp_view *view, const sp_gl_options *options);

typedef struct sp_gl_stats {
    sp_cull_counts culled;
    uint64_t triangles; /* that were prepared, terrain included */
    uint32_t batches;
    uint32_t draws;        /* OpenGL draw calls since then */
    uint32_t shadow_views; /* faces and cascades of shadow maps drawn since then */
    uint32_t shadow_draws; /* the draw calls for those, which `draws` leaves out */
    uint32_t reserved[6];
} sp_gl_stats;

/* About the last sp_gl_prepare. */
SP_API sp_gl_stats sp_gl_scene_stats(const sp_gl_scene *scene);

/* The column-major matrix from world to clip space with which your own drawing meets the scene's.
 * Of `flags` only SP_GL_REVERSED_DEPTH matters; without it, depth is glFrustum's or glOrtho's. An
 * orthographic view with no far limit ends at 10 km. */
SP_API void sp_gl_view_matrix(const sp_view *view, uint32_t flags, float matrix[16]);

/* ---- Worlds ----
 * Make a scene for each pack, as ever; a world finds them by their packs, so they may come and go
 * between frames. Copies of a pack are drawn as instances. A prop takes the probes, lamps, shadows
 * and reflections of the level that it stands in, and brings its own lamps but no sun. The sky, the
 * fog and the default exposure are those of the first level that has a sky. */

typedef struct sp_gl_world sp_gl_world;

/* `world` and the renderer must outlive it. `*made` is NULL after a failure. */
SP_API sp_status sp_gl_world_create(sp_gl_renderer *renderer, const sp_world *world,
                                    sp_gl_world **made);

/* NULL is harmless. */
SP_API void sp_gl_world_destroy(sp_gl_world *world);

/* As sp_gl_prepare, with sp_world_cull's options. SP_ERR_MISSING if a placement is to be drawn and
 * its pack has no scene. Leave the world and its states alone until the drawing is done. */
SP_API sp_status sp_gl_world_prepare(sp_gl_world *world, const sp_view *view,
                                     const sp_cull_options *options);

/* As sp_gl_draw. SP_ERR_NOT_UPDATED if a scene has been made or destroyed since it was prepared. */
SP_API sp_status sp_gl_world_draw(sp_gl_world *world, const sp_view *view,
                                  const sp_gl_options *options);

/* About the last sp_gl_world_prepare, over all its scenes. */
SP_API sp_gl_stats sp_gl_world_stats(const sp_gl_world *world);

/* Has worlds draw the scene from `meshes`, as sp_gl_prepare_progressive does, until it is called
 * with NULL. The array is not copied. */
SP_API void sp_gl_scene_set_progressive(sp_gl_scene *scene, sp_progressive *const *meshes);

#ifdef __cplusplus
}
#endif

#endif
