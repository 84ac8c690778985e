/* A light as the shaders take it. */
#ifndef SP_GL_LAMPS_H
#define SP_GL_LAMPS_H

#include "scenepack/nodes.h"

enum { SP_GL_MAX_LAMPS = 32, SP_GL_MAX_BAKED_SHADOWS = 4 };

/* As shaders/common.glsl has it. */
typedef struct sp_gl_lamp {
    sp_vec3 position; /* for a sun, the direction to it */
    float is_local;
    sp_vec3 color; /* times the intensity */
    float radius;  /* metres, and never 0; for a sun, radians */
    sp_vec3 direction;
    float is_spot;
    float cone_scale, cone_offset; /* from the cosine of the angle off `direction` to a share */
    float weight;                  /* by which lamps are chosen when there are too many */
    float inverse_range_squared;   /* 0 for no limit */
} sp_gl_lamp;

/* The baked lamps that movers cast shadows from. Unused entries are zero. */
typedef struct sp_gl_baked_shadows {
    uint32_t count;
    uint32_t lights[SP_GL_MAX_BAKED_SHADOWS]; /* in ascending order */
    float strengths[SP_GL_MAX_BAKED_SHADOWS]; /* below 1 while one gives way to another */
} sp_gl_baked_shadows;

/* Its weight is for an eye at `eye`. */
sp_gl_lamp sp_gl_lamp_make(const sp_light *light, sp_vec3 eye);

#endif
