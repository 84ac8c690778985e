/* The sources of light, and samples of them with nothing in the way.
 *
 * A *punctual* light is a point lamp, a spot or a sun, whose light at a point has a closed form. An
 * *emitter* is an area light or an emissive triangle, which must be integrated. So must the *peaks*
 * of the sky, its brightest texels. */
#ifndef SP_LIGHT_SOURCES_H
#define SP_LIGHT_SOURCES_H

#include "tools/scenec/light/lamp_tree.h"
#include "tools/scenec/light/mount.h"
#include "tools/scenec/light/sampling.h"

/* The pdf, per steradian, with which a path from here takes `direction`. */
static inline float sp_scatter_pdf(const sp_shading_point *point, sp_vec3 direction)
{
    return sp_point_is_probe(point) ? 1 / (4 * SP_PI)
                                    : sp_max(sp_v3_dot(point->normal, direction), 0) / SP_PI;
}

/* One sample of one source. Zero is no light. */
typedef struct sp_light_sample {
    sp_vec3 direction;  /* to where it comes from */
    sp_vec3 irradiance; /* on a surface that faces it, divided by the probability of this sample */
    sp_ray shadow;      /* must be clear for it to arrive */
} sp_light_sample;

/* A record of LIGHTS, with what is worked out from it once. */
typedef struct sp_baked_light {
    const sp_disk_light *record;
    float inner, outer; /* a spot's, as cosines */
    float range;        /* 0 for no limit */
    sp_mount mount;
} sp_baked_light;

/* ---- Punctual lights ---- */

typedef struct sp_punctual_lights {
    SP_LIST(sp_baked_light) list; /* the lamps, and then the suns */
    uint32_t lamp_count;
    sp_lamp_tree tree; /* of the lamps */
} sp_punctual_lights;

/* Leaves out the lights that are not baked or give nothing. */
sp_punctual_lights sp_punctual_make(sp_arena *arena, const sp_surfaces *surfaces);

/* The unit vector from `position` to the light's centre. */
sp_vec3 sp_punctual_direction(const sp_baked_light *light, sp_vec3 position);

/* A light with a radius is seen as a disc, which softens its shadows and does not change its
 * strength. `aside` is the point of that disc, in radii from its centre. */
sp_light_sample sp_punctual_shine(const sp_baked_light *light, const sp_shading_point *point,
                                  sp_vec3 aside);

/* The same, from a uniform `choice` in the unit square. */
sp_light_sample sp_punctual_sample(const sp_baked_light *light, const sp_shading_point *point,
                                   sp_vec2 choice);

/* About the lux that a sun gives here unshadowed, on a normal that may lean `slack` radians. */
float sp_sun_importance(const sp_baked_light *sun, const sp_shading_point *point, float slack);

/* Each samples one light of many, a brighter one more often. */
sp_light_sample sp_lamps_sample(const sp_punctual_lights *lights, const sp_shading_point *point,
                                sp_sampler *sampler);
sp_light_sample sp_suns_sample(const sp_punctual_lights *lights, const sp_shading_point *point,
                               sp_sampler *sampler);

/* These three serve area lights too. The last gives the light from `offset` beside the position,
 * with its strength taken from `strength_offset`. */
sp_baked_light sp_baked_light_make(const sp_surfaces *surfaces, uint32_t index);
sp_lamp_bounds sp_baked_light_bounds(const sp_baked_light *light);
sp_light_sample sp_lamp_shine(const sp_baked_light *light, const sp_shading_point *point,
                              sp_vec3 offset, sp_vec3 strength_offset);

static inline bool sp_light_is_baked(const sp_disk_light *light)
{
    return light->bake != SP_DISK_BAKE_NONE && light->intensity > 0;
}

/* ---- Emitters ---- */

typedef struct sp_emitters {
    const sp_surfaces *surfaces;
    SP_LIST(sp_baked_light) area_lights;
    SP_LIST(struct sp_emissive_triangle) triangles;
    sp_lamp_tree tree;         /* of the area lights, and then the triangles */
    uint32_t *ranks;           /* for each triangle, its place among its mesh's, or SP_NONE */
    uint32_t *first_triangles; /* for each instance, or SP_NONE */
    bool any_emission;         /* whether any material has emission; else those two are NULL */
} sp_emitters;

sp_emitters sp_emitters_make(sp_arena *arena, const sp_surfaces *surfaces);

/* For each material, the candela of its triangles, as a mean over all directions. */
const float *sp_emitters_by_material(sp_arena *arena, const sp_emitters *emitters);

/* A path can also run into an emissive triangle, so both strategies carry MIS weights. `ratio` is
 * how many emitter samples the point takes for each path. */
sp_light_sample sp_emitters_sample(const sp_emitters *emitters, const sp_shading_point *point,
                                   float ratio, sp_sampler *sampler);
float sp_emitters_hit_weight(const sp_emitters *emitters, const sp_shading_point *point,
                             float ratio, sp_vec3 direction, const sp_hit *hit);

/* ---- The sky ---- */

typedef struct sp_sky_light {
    sp_sky map;               /* without texels if it is black */
    float clamp;              /* the luminance in nits above which a texel is a peak */
    SP_LIST(uint32_t) peaks;  /* the texels that pass it */
    SP_LIST(double) peak_cdf; /* the sum of their excess in lux, up to and including each */
} sp_sky_light;

sp_sky_light sp_sky_light_make(sp_arena *arena, const sp_pack *pack);

/* Samples the light above the clamp. */
sp_light_sample sp_sky_sample_peak(const sp_sky_light *sky, const sp_shading_point *point,
                                   sp_sampler *sampler);

/* The radiance along `direction`, up to the clamp. */
sp_vec3 sp_sky_clamped(const sp_sky_light *sky, sp_vec3 direction);

#endif
