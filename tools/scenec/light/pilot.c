/* The later bounces of a path cost most of its time and bring most of its noise, yet the light that
 * they carry varies slowly. So whole paths are traced only a few times for each site, with one
 * bounce fewer, and smoothed. The real bake gathers from that, and each of its sites averages the
 * pilot's errors over everything that it sees. The pilot is a small part of the work, so each
 * machine that shares a bake makes its own, and one round of them is still enough. */
#include "tools/scenec/light/pilot.h"

#include "tools/common/base/jobs.h"
#include "tools/scenec/light/atlas.h"

/* However few the sites, the pilot traces about this many paths, so that its total is right. */
#define MIN_PATHS 150000u

typedef struct pilot {
    const sp_sites *sites;
    sp_pass pass;
    sp_estimate *parts[SP_LIGHT_PARTS]; /* for each site, while it is made */
    sp_vec3 *irradiance;                /* for each site */
} pilot;

static void trace_block(void *context, size_t block, sp_worker *worker)
{
    const pilot *p = context;
    sp_site_light *light = SP_NEW(&worker->scratch, sp_site_light, SP_SITE_BLOCK);
    sp_sites_trace(p->sites, block, &p->pass, light);
    sp_interval range = sp_sites_block(p->sites, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        for (int part = 0; part < SP_LIGHT_PARTS; part++)
            p->parts[part][i] = light[i - range.first].parts[part];
        /* So few paths cannot tell an edge in the bounced light from noise. */
        p->parts[SP_LIGHT_SOFT][i].variance = INFINITY;
    }
}

static bool recall(const void *context, const sp_hit *hit, sp_vec3 *irradiance)
{
    const pilot *p = context;
    uint32_t site = sp_atlas_site_of_hit(p->sites, hit);
    if (site != SP_NONE)
        *irradiance = p->irradiance[site];
    return site != SP_NONE;
}

/* It grows with the root of `samples`: the bake still converges, and the pilot's share shrinks. */
static uint32_t pilot_samples(size_t site_count, uint32_t samples)
{
    uint32_t wanted = (uint32_t)ceilf(sqrtf((float)samples) / 3);
    return sp_min_u32(sp_max_u32(wanted, (uint32_t)(MIN_PATHS / site_count)), samples);
}

void sp_pilot_run(sp_build *build, sp_arena *arena, const sp_sites *sites, uint32_t samples,
                  sp_tracer *tracer)
{
    size_t count = sites->list.count;
    if (tracer->bounces == 0 || count == 0)
        return;
    pilot *p = SP_NEW(arena, pilot, 1);
    *p = (pilot){.sites = sites,
                 .pass = {.samples = pilot_samples(count, samples), .pilot = true},
                 .irradiance = SP_NEW(arena, sp_vec3, count)};
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    for (int part = 0; part < SP_LIGHT_PARTS; part++)
        p->parts[part] = SP_NEW(&build->scratch, sp_estimate, count);
    tracer->bounces--;
    sp_jobs_run(build, "scouting light", sp_sites_block_count(sites), trace_block, p, NULL);
    tracer->bounces++;

    sp_denoise(build, sites, p->parts);
    sp_estimate *light = sp_sum_parts(p->parts, count);
    /* So few paths cannot tell a hollow from a room, and the safe guess is that none is hidden. */
    const bool *cramped = SP_NEW(&build->scratch, bool, count);
    sp_stop_leaks(build, sites, cramped, light, SP_NEW(&build->scratch, bool, count));
    for (size_t i = 0; i < count; i++)
        p->irradiance[i] = light[i].color;
    sp_arena_rewind(&build->scratch, mark);
    tracer->recall = recall;
    tracer->recall_context = p;
}
