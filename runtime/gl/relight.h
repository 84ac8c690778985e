/* Keeps a scene's light on the GPU in step with its groups and doors. */
#ifndef SP_GL_RELIGHT_H
#define SP_GL_RELIGHT_H

#include "runtime/gl/renderer.h"
#include "scenepack/lighting.h"

/* A set of geometry's probe light at each vertex, and what it was made from. */
typedef struct sp_gl_vertex_light {
    float (*values)[2][3]; /* for each vertex, the irradiance in front and behind; or NULL */
    struct sp_gl_vertex_side *sides;
    uint32_t side_count, side_capacity;
} sp_gl_vertex_light;

typedef struct sp_gl_relighting {
    void *memory;
    sp_lighting *lighting;
    uint64_t uploaded; /* the revision that the GPU has */
    sp_light_rectangle *rectangles;
    uint32_t rectangle_capacity;
    sp_gl_vertex_light vertex_lights[SP_GEOMETRY_SORTED]; /* of the sets before that one */
    sp_vec3 *probe_means;                                 /* that those were made from; or NULL */
} sp_gl_relighting;

/* Makes the lighting, and points scene->pack at its pack. It comes before every upload. */
sp_status sp_gl_relighting_init(sp_gl_scene *scene);
void sp_gl_relighting_free(sp_gl_scene *scene);

/* Updates the lighting for `state`, and uploads what that or the host has changed. It saves and
 * restores OpenGL's state, which it does not touch if nothing has changed. */
sp_status sp_gl_relight(sp_gl_scene *scene, const sp_state *state);

/* Its steps, each in the file that made the first upload. */
void sp_gl_sky_relight(sp_gl_scene *scene);
void sp_gl_materials_relight(sp_gl_scene *scene);
void sp_gl_vertex_light_relight(sp_gl_scene *scene);

#endif
