/* The irradiance cache: a rough lightmap at which the bake's paths end (a final gather).
 *
 * The later bounces of a path cost most of its time and bring most of its noise, yet the light that
 * they carry varies slowly. So whole paths are traced only a few times for each texel, with one
 * bounce fewer, and smoothed. Each texel of the bake then averages the cache's errors over all that
 * it sees. Every machine that shares a bake builds the same cache for itself. */
#include "tools/scenec/light/irradiance_cache.h"

#include "tools/common/base/jobs.h"
#include "tools/scenec/light/atlas.h"
#include "tools/scenec/light/finish.h"

/* However few the samples, the cache takes about this many paths, so that its total is right. */
#define MIN_PATHS 150000u

typedef struct irradiance_cache {
    const sp_texel_samples *samples;
    sp_pass pass;
    sp_estimate *parts[SP_LIGHT_PARTS]; /* for each sample, while it is made */
    sp_vec3 *irradiance;                /* for each sample */
} irradiance_cache;

static void trace_block(void *context, size_t block, sp_worker *worker)
{
    const irradiance_cache *p = context;
    sp_sample_light *light = SP_NEW(&worker->scratch, sp_sample_light, SP_SAMPLE_BLOCK);
    sp_integrate_block(p->samples, block, &p->pass, light);
    sp_interval range = sp_samples_block(p->samples, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        for (int part = 0; part < SP_LIGHT_PARTS; part++)
            p->parts[part][i] = light[i - range.first].parts[part];
        /* So few paths cannot tell an edge in the bounced light from noise. */
        p->parts[SP_LIGHT_INDIRECT][i].variance = INFINITY;
    }
}

static bool look_up(const void *context, const sp_hit *hit, sp_vec3 *irradiance)
{
    const irradiance_cache *p = context;
    uint32_t sample = sp_atlas_sample_of_hit(p->samples, hit);
    if (sample != SP_NONE)
        *irradiance = p->irradiance[sample];
    return sample != SP_NONE;
}

/* It grows with the root of `path_count`: the bake still converges, and the cache's share shrinks.
 */
static uint32_t cache_path_count(size_t sample_count, uint32_t path_count)
{
    uint32_t wanted = (uint32_t)ceilf(sqrtf((float)path_count) / 3);
    return sp_min_u32(sp_max_u32(wanted, (uint32_t)(MIN_PATHS / sample_count)), path_count);
}

void sp_irradiance_cache_build(sp_build *build, sp_arena *arena, const sp_texel_samples *samples,
                               uint32_t path_count, sp_tracer *tracer)
{
    size_t count = samples->list.count;
    if (tracer->bounces == 0 || count == 0)
        return;
    irradiance_cache *p = SP_NEW(arena, irradiance_cache, 1);
    *p = (irradiance_cache){
        .samples = samples,
        .pass = {.path_count = cache_path_count(count, path_count), .for_cache = true},
        .irradiance = SP_NEW(arena, sp_vec3, count)};
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    for (int part = 0; part < SP_LIGHT_PARTS; part++)
        p->parts[part] = SP_NEW(&build->scratch, sp_estimate, count);
    tracer->bounces--;
    sp_jobs_run(build, "caching irradiance", sp_samples_block_count(samples), trace_block, p, NULL);
    tracer->bounces++;

    sp_denoise(build, samples, p->parts);
    sp_estimate *light = sp_sum_parts(p->parts, count);
    /* So few paths cannot tell a hollow from a room, and the safe guess is that none is hidden. */
    const bool *enclosed = SP_NEW(&build->scratch, bool, count);
    sp_stop_leaks(build, samples, enclosed, light, SP_NEW(&build->scratch, bool, count));
    for (size_t i = 0; i < count; i++)
        p->irradiance[i] = light[i].color;
    sp_arena_rewind(&build->scratch, mark);
    tracer->look_up = look_up;
    tracer->cache = p;
}
