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

/* It points into itself, so it stays where it was built. */
typedef struct sp_irradiance_cache {
    const sp_texel_samples *samples;
    sp_path_rules rules;     /* for the bake's paths */
    sp_cache_entry *entries; /* for each sample */
    sp_effort *efforts;      /* for each sample */
    uint32_t quality;
} sp_irradiance_cache;

/* `quality` and `bounces` are the settings `samples` and `bounces`. */
void sp_irradiance_cache_build(sp_build *build, sp_arena *arena, const sp_texel_samples *samples,
                               uint32_t quality, uint32_t bounces, sp_irradiance_cache *cache);

/* What a path brought, but for the emission that its first ray met. */
static inline sp_vec3 sp_cached_radiance(const sp_irradiance_cache *cache, const sp_path_end *end)
{
    return end->entry == SP_NONE
               ? end->radiance
               : sp_v3_mul(end->reflectance, cache->entries[end->entry].irradiance);
}

#endif
