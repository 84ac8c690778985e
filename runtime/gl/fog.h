/* A pack's fog table and fog volumes on the GPU. */
#ifndef SP_GL_FOG_H
#define SP_GL_FOG_H

#include "runtime/gl/renderer.h"

#define SP_GL_ANY_FOG                                                                              \
    (SP_GL_HAS(FOG) | SP_GL_HAS(FOG_TABLE) | SP_GL_HAS(FOG_VOLUMES) | SP_GL_HAS(FOG_TEXELS) |      \
     SP_GL_HAS(FOG_LIGHT))

typedef struct sp_gl_fog_block sp_gl_fog_block;

typedef struct sp_gl_fog {
    sp_gl_features features;
    sp_gl_fog_block *block; /* in the pack's space; NULL without a table or volumes */
    GLuint buffer;
    GLuint texels, light;    /* 3D textures, with the volumes' parts one after another */
    uint64_t light_revision; /* of the probes that `light` was taken from */
} sp_gl_fog;

/* It comes after the sky's upload. */
sp_status sp_gl_fog_upload(sp_gl_scene *scene);
void sp_gl_fog_free(sp_gl_scene *scene);

/* Looks the volumes' light up again if the probes have changed: the scene's own or, unless `world`
 * is NULL, those of its levels. The scene then gives that world's sky. */
void sp_gl_fog_relight(sp_gl_scene *scene, const sp_gl_world *world);

#endif
