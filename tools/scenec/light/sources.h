/* Picks a source of light for a point, the brighter ones more often.
 *
 * Lamps are the sources within the scene: point, spot and area lights and emissive triangles. Suns
 * are those beyond it: sun lights and the brightest texels of the sky. */
#ifndef SP_LIGHT_SOURCES_H
#define SP_LIGHT_SOURCES_H

#include "tools/scenec/light/lamp_tree.h"
#include "tools/scenec/light/sampling.h"
#include "tools/scenec/light/surfaces.h"

/* The pdf, per steradian, with which a path from here takes `direction`. */
static inline float sp_scatter_pdf(const sp_shading_point *point, sp_vec3 direction)
{
    return sp_point_is_probe(point) ? 1 / (4 * SP_PI)
                                    : sp_max(sp_v3_dot(point->normal, direction), 0) / SP_PI;
}

/* One sample of the light at a point. */
typedef struct sp_light_sample {
    sp_vec3 direction;  /* to where it comes from */
    sp_vec3 irradiance; /* on a surface that faces it, divided by the chance of this sample */
    float distance;
} sp_light_sample;

/* ---- Lamps ---- */

typedef struct sp_lamps {
    const sp_surfaces *surfaces;
    SP_LIST(struct sp_lamp) list;
    sp_lamp_tree tree;
    uint32_t *ranks;       /* for each triangle, its place among its mesh's lamps, or SP_NONE */
    uint32_t *first_lamps; /* for each instance, or SP_NONE */
    bool any_emission;     /* whether any material has emission */
} sp_lamps;

sp_lamps sp_lamps_make(sp_arena *arena, const sp_surfaces *surfaces);

/* The light of one lamp with nothing in the way. False if none shines here. */
bool sp_lamps_sample(const sp_lamps *lamps, const sp_shading_point *point, sp_sampler *sampler,
                     sp_light_sample *incident);

/* A path can also run into a emissive triangle by itself. This is the share of that light which the
 * path may keep; sp_lamps_sample accounts for the rest. */
float sp_lamps_hit_weight(const sp_lamps *lamps, const sp_shading_point *point, sp_vec3 direction,
                          const sp_hit *hit);

/* ---- Suns and the sky ---- */

typedef struct sp_suns {
    SP_LIST(const sp_disk_light *) lights;
    sp_sky sky;               /* without texels if it is black */
    float clamp;              /* the luminance in nits above which the sky counts as a sun */
    SP_LIST(uint32_t) peaks;  /* the texels that pass it */
    SP_LIST(double) peak_cdf; /* the sum of their excess in lux, up to and including each */
} sp_suns;

sp_suns sp_suns_make(sp_arena *arena, const sp_pack *pack);

static inline bool sp_suns_shine(const sp_suns *suns)
{
    return suns->lights.count > 0 || suns->sky.texels;
}

/* As sp_lamps_sample. */
bool sp_suns_sample(const sp_suns *suns, const sp_shading_point *point, sp_sampler *sampler,
                    sp_light_sample *incident);

/* The sky's radiance along `direction`, without the part that sp_suns_sample accounts for. */
sp_vec3 sp_suns_clamped_sky(const sp_suns *suns, sp_vec3 direction);

#endif
