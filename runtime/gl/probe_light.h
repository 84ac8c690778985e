/* The probe light of one drawn object, kept for as long as it stays in one place. */
#ifndef SP_GL_PROBE_LIGHT_H
#define SP_GL_PROBE_LIGHT_H

#include "runtime/gl/shadows.h"
#include "scenepack/light.h"

enum { SP_GL_HARMONICS_TEXELS = 7 };

/* Zero is one that is not known yet. */
typedef struct sp_gl_probe_light {
    sp_harmonics light; /* the mean over the object */
    sp_transform transform;
    bool known;
    sp_gl_receiver receiver;
    sp_gl_baked_shadows without; /* the lamps whose direct light it lacks */
    /* A grid of several points, as shaders/light_grid.glsl reads it; otherwise the count is 0. */
    sp_gl_texel *grid;
    uint32_t grid_count, grid_capacity;
} sp_gl_probe_light;

/* The direct light of the lamps in `without`, which may be NULL, is left for the shader to add. The
 * other arguments are sp_light_grid_make's. Does nothing if the light is known for them. */
void sp_gl_probe_light_update(sp_gl_renderer *renderer, const sp_pack *pack, sp_box bounds,
                              const sp_transform *transform, uint32_t skip_instance,
                              uint32_t max_points, const sp_gl_baked_shadows *without,
                              sp_gl_probe_light *kept);

void sp_gl_probe_light_free(sp_gl_probe_light *kept);

#endif
