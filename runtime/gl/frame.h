/* One call of sp_gl_draw, as the things that it draws see it.
 *
 * Shaders work relative to the eye, so that a level far from the origin does not shake. */
#ifndef SP_GL_FRAME_H
#define SP_GL_FRAME_H

#include "runtime/gl/scene.h"

typedef struct sp_gl_frame {
    const GladGLContext *gl;
    sp_gl_scene *scene;  /* gives the geometry, the materials and the lightmap */
    sp_gl_scene *host;   /* gives the lamps, shadows and reflections; see sp_gl_prepared */
    sp_gl_scene *sky;    /* gives the sky, the fog and the exposure */
    const sp_view *view; /* in the host's space, in which all shading is done */
    const sp_view *world_view;
    sp_transform to_world; /* from the host's space */
    sp_transform to_sky;   /* from the world's space to that of `sky` */
    sp_gl_options options;
    bool multisampled;
    bool outlining; /* this is the wireframe's pass */
} sp_gl_frame;

/* Checks the options, which may be NULL, and fills in what is the same for every scene. */
sp_status sp_gl_frame_init(sp_gl_renderer *renderer, const sp_view *view,
                           const sp_gl_options *options, sp_gl_frame *frame);

/* Draws whatever the host's light needs, such as shadow maps, and binds it. That serves the host
 * and its props until the next call, which comes before sp_gl_frame_begin. */
sp_status sp_gl_host_begin(const sp_gl_frame *frame);

/* Blended surfaces write no depth, so where a view has any, the particles behind them are drawn
 * first and the rest afterwards. */
typedef enum sp_gl_particle_layer {
    SP_GL_ALL_PARTICLES,
    SP_GL_PARTICLES_BEHIND_GLASS,
    SP_GL_PARTICLES_IN_THE_OPEN
} sp_gl_particle_layer;

/* The passes. Each needs sp_gl_frame_begin first. */
sp_status sp_gl_pass_solid(const sp_gl_frame *frame);
sp_status sp_gl_pass_sky(const sp_gl_frame *frame);
sp_status sp_gl_pass_blended(const sp_gl_frame *frame, uint32_t first_batch, uint32_t end_batch);
sp_status sp_gl_pass_particles(const sp_gl_frame *frame, sp_gl_particle_layer layer,
                               const sp_gl_placed *prop, const sp_transform *to_host);

/* Uploads and binds the Frame block of shaders/common.glsl, and binds the scene's own textures. */
void sp_gl_frame_begin(const sp_gl_frame *frame);

/* Uploads and binds the Fog block of shaders/fog.glsl and its textures, if the fog has them. */
void sp_gl_bind_fog(const sp_gl_frame *frame);

/* The features that the frame gives to whatever shows radiance: fog, tone mapping and the like. */
sp_gl_features sp_gl_radiance_features(const sp_gl_frame *frame);

/* Draws two-sided triangles whose shader computes its vertices from gl_VertexID. */
void sp_gl_draw_attributeless(const sp_gl_frame *frame, uint32_t first, uint32_t count);

/* Triangles that are shaded by shaders/surface.frag. */
typedef struct sp_gl_surface {
    const char *vertex; /* a shader that sets the varyings of shaders/common.glsl */
    uint32_t material;
    uint32_t traits; /* SP_TRAIT_* */
    /* Those that its vertices serve: light, colour, fading, and tangents as NORMAL_MAP. */
    sp_gl_features features;
    uint32_t level; /* of detail */
    bool mirrored;
    bool out_of_reach; /* of every shadow that a mover casts from a baked lamp */
} sp_gl_surface;

/* Sets the program, the material and the culling of faces that the frame's mode calls for. NULL if
 * the program does not compile. */
const sp_gl_program *sp_gl_use_surface(const sp_gl_frame *frame, const sp_gl_surface *surface);

/* Draws the prepared batches from `first` up to `end`. */
sp_status sp_gl_draw_batches(const sp_gl_frame *frame, uint32_t first, uint32_t end);

/* sp_gl_use_surface for the prepared terrain, which also binds its textures. */
const sp_gl_program *sp_gl_use_terrain(const sp_gl_frame *frame, const char *vertex,
                                       uint32_t level);

sp_status sp_gl_draw_terrain(const sp_gl_frame *frame);
sp_status sp_gl_draw_terrain_rays(const sp_gl_frame *frame);
sp_status sp_gl_draw_sky(const sp_gl_frame *frame);

/* Draws the host's own particles or, unless `prop` is NULL, those of a prop that stands at
 * `to_host`. It takes over the unit of the instances, until the next sp_gl_frame_begin. */
sp_status sp_gl_draw_particles(const sp_gl_frame *frame, sp_gl_particle_layer layer,
                               const sp_gl_placed *prop, const sp_transform *to_host);

#endif
