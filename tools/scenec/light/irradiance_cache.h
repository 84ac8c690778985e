/* A quick, rough bake. The real one ends its paths there, and learns from it where to spend them.
 */
#ifndef SP_LIGHT_IRRADIANCE_CACHE_H
#define SP_LIGHT_IRRADIANCE_CACHE_H

#include "tools/scenec/light/effort.h"
#include "tools/scenec/light/estimate.h"
#include "tools/scenec/light/path.h"

typedef struct sp_cache_entry {
    sp_vec3 irradiance; /* with one bounce fewer than the bake */
    bool beside_a_wall; /* part of its texel may be out of the sample's sight */
} sp_cache_entry;

typedef struct sp_irradiance_cache {
    const sp_texel_samples *samples;
    sp_path_rules rules;     /* for the bake's paths */
    sp_cache_entry *entries; /* for each sample */
    sp_effort *efforts;      /* for each sample */
    uint32_t quality;
} sp_irradiance_cache;

/* `quality` is from sp_quality_of. */
void sp_irradiance_cache_build(sp_build *build, sp_arena *arena, const sp_texel_samples *samples,
                               uint32_t quality, uint32_t bounces, sp_irradiance_cache *cache);

/* For each ray and its hit, finds the entry that holds the light there, or SP_NONE. An entry
 * beside a wall is checked by a ray, unless it has no more lux than the ray's `harmless`, which may
 * be NULL. */
void sp_cache_find(const sp_irradiance_cache *cache, const sp_ray *rays, const sp_hit *hits,
                   const float *harmless, uint32_t count, uint32_t *entries);

/* What a path brought, but for the emission that its first ray met. */
static inline sp_vec3 sp_cached_radiance(const sp_irradiance_cache *cache, const sp_path_end *end)
{
    return end->entry == SP_NONE
               ? end->radiance
               : sp_v3_mul(end->reflectance, cache->entries[end->entry].irradiance);
}

#endif
