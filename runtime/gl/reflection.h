/* What a scene's glossy surfaces reflect: its reflection probes or, without any, its sky.
 *
 * Each surface has a *choice*, which is two 16-bit numbers. With probes they are the halves of an
 * sp_reflection_set. With the sky they say how much of it is in sight above the horizon, and below.
 * A lightmap's texels have their sets in a texture; other surfaces have a choice for each vertex if
 * they are merged, and otherwise one for the instance. */
#ifndef SP_GL_REFLECTION_H
#define SP_GL_REFLECTION_H

#include "runtime/gl/renderer.h"

typedef struct sp_gl_choice {
    uint16_t halves[2];
} sp_gl_choice;

/* An instance's, kept for as long as it stays in one place. Zero is one that is not known yet. */
typedef struct sp_gl_kept_choice {
    sp_gl_choice choice;
    sp_vec3 point;
    const sp_gl_scene *host;
} sp_gl_kept_choice;

typedef struct sp_gl_reflections {
    sp_reflections source;
    GLuint probes, sets, block, sky;
    uint32_t revisions[SP_MAX_REFLECTION_PROBES]; /* of the texels that were uploaded */
    uint32_t *texels;                             /* room to relight one probe */
    sp_sky blurred;                               /* the sky as it was when `sky` was made */
    bool *glossy_meshes;
    sp_gl_kept_choice *choices; /* for each instance */
} sp_gl_reflections;

sp_status sp_gl_reflections_upload(sp_gl_scene *scene);
void sp_gl_reflections_free(sp_gl_scene *scene);

/* Each brings the scene's probes or its blurred sky up to date with its light, and binds them. */
void sp_gl_bind_reflection_probes(sp_gl_scene *scene);
void sp_gl_bind_sky_reflection(sp_gl_scene *scene);

/* Whether triangles with these traits reflect probes or the sky. */
bool sp_gl_reflects(const sp_gl_scene *scene, const sp_traits *traits);

/* The choice for a point of the scene's pack. `normal` may be zero, for all sides of an object. */
sp_gl_choice sp_gl_choose_reflections(const sp_gl_scene *scene, sp_vec3 point, sp_vec3 normal,
                                      uint32_t skip_instance);

/* The choice for a drawn instance as a whole, among what its host has. */
sp_gl_choice sp_gl_instance_reflections(sp_gl_scene *scene, const sp_draw_instance *drawn);

/* Adds the stream of choices to a set, whose vertex array is bound, if it needs one. */
sp_status sp_gl_upload_vertex_reflections(sp_gl_scene *scene, sp_geometry_set set,
                                          const sp_geometry *source);

#endif
