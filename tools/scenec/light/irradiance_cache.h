/* A quick, rough bake. The real one ends its paths there, and learns from it where to spend them.
 */
#ifndef SP_LIGHT_IRRADIANCE_CACHE_H
#define SP_LIGHT_IRRADIANCE_CACHE_H

#include "tools/scenec/light/effort.h"
#include "tools/scenec/light/estimate.h"
#include "tools/scenec/light/path.h"
#include "tools/scenec/light/sills.h"

typedef struct sp_cache_entry {
    sp_vec3 irradiance; /* with one bounce fewer than the bake */
    bool beside_a_wall; /* part of its texel may be out of the sample's sight */
} sp_cache_entry;

typedef struct sp_irradiance_cache {
    const sp_texel_samples *samples; /* that are being baked */
    const sp_texel_samples *surface; /* that paths end at: those, or more */
    sp_path_rules rules;             /* for the bake's paths */
    sp_cache_entry *entries;         /* for each sample of `surface` */
    sp_effort *efforts;              /* for each of `samples` */
    uint32_t quality;
    const sp_sills *sills; /* or NULL */
    /* Gives an entry's irradiance for a path that has crossed doors. */
    sp_vec3 (*past_doors)(const void *context, uint32_t entry, const sp_door_set *crossed);
    const void *context;
} sp_irradiance_cache;

/* `quality` is from sp_quality_of. */
void sp_irradiance_cache_build(sp_build *build, sp_arena *arena, const sp_texel_samples *samples,
                               uint32_t quality, uint32_t bounces, sp_irradiance_cache *cache);

/* Whether part of its texel may be out of its sight; and then, whether the end of a ray is not. */
bool sp_is_beside_a_wall(const sp_texel_sample *sample);
bool sp_sees_end_of_ray(const sp_texel_samples *samples, uint32_t index, const sp_ray *ray,
                        float distance);

/* For each ray and its hit, finds the entry that holds the light there, or SP_NONE. An entry
 * beside a wall is checked by a ray, unless it has no more lux than the ray's `harmless`, which may
 * be NULL. */
void sp_cache_find(const sp_irradiance_cache *cache, const sp_ray *rays, const sp_hit *hits,
                   const float *harmless, uint32_t count, uint32_t *entries);

/* What a path brought, but for the emission that its first ray met. */
static inline sp_vec3 sp_cached_radiance(const sp_irradiance_cache *cache, const sp_path_end *end)
{
    if (end->entry == SP_NONE)
        return end->radiance;
    return sp_v3_mul(end->reflectance,
                     end->crossed.terms[0] == 0
                         ? cache->entries[end->entry].irradiance
                         : cache->past_doors(cache->context, end->entry, &end->crossed));
}

#endif
