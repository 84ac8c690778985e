/* The irradiance cache: a rough lightmap, solved by stochastic Jacobi iteration over stored rays.
 *
 * The later bounces of a path cost most of its time and bring most of its noise, yet the light that
 * they carry varies slowly. So each texel casts a few rays once, and notes the texels that they
 * meet. Each further bounce is a sweep over those notes, with no more rays. A ray that meets no
 * texel is followed as a whole path.
 *
 * The spread of those rays, pooled over their neighbours, says how many paths each texel of the
 * real bake needs. They are not that bake's own paths, so choosing by them adds no bias. Every
 * machine that shares a bake builds the same cache for itself. */
#include "tools/scenec/light/irradiance_cache.h"

#include "tools/common/base/jobs.h"
#include "tools/scenec/light/atlas.h"
#include "tools/scenec/light/denoise.h"
#include "tools/scenec/light/direct.h"

/* Rays for each texel. However few the texels, there are about MIN_TOTAL_RAYS in all. */
#define MAX_RAYS 6u
#define MIN_TOTAL_RAYS 150000.0f

/* In steps. A sample whose jitter was cut below this has something standing within its texel. */
#define UNHINDERED_JITTER 0.69f

/* The rays' statistics are pooled over about a hundred samples. */
#define POOL_LEVELS 2u

/* One stored ray. */
typedef struct transfer {
    uint32_t entry;
    sp_vec3 factor; /* of that entry's irradiance; without an entry, the irradiance itself */
} transfer;

/* The channels that are pooled. */
enum { PATH_VARIANCE, EMITTER_SQUARE, OPENNESS, ROUGHNESS };

typedef struct builder {
    sp_irradiance_cache *cache;
    sp_path_rules rules;
    uint32_t ray_count;  /* even */
    transfer *transfers; /* that many for each sample */
    sp_estimate *parts[SP_LIGHT_PARTS];
    sp_estimate *faint; /* the lamps among the indirect part */
    sp_channels *statistics;
} builder;

bool sp_is_beside_a_wall(const sp_texel_sample *sample)
{
    return !(sample->flags & (SP_SAMPLE_CLEAR | SP_SAMPLE_VERTEX)) &&
           ((sample->flags & SP_SAMPLE_TIGHT) || sample->jitter < UNHINDERED_JITTER);
}

bool sp_sees_end_of_ray(const sp_texel_samples *samples, uint32_t index, const sp_ray *ray,
                        float distance)
{
    const sp_texel_sample *sample = &samples->list.items[index];
    /* Back along the ray is certainly on the side that the ray came from. */
    float back = sp_min(sample->eye_height, distance / 2);
    sp_vec3 end = sp_v3_add_scaled(ray->origin, ray->direction, distance - back);
    return sp_is_in_sight(samples->tracer, end, sp_sample_eye(sample));
}

/* Nearly every look-up misses the processor's cache, so each step is taken for all the rays before
 * the next, and their waits overlap. */
void sp_cache_find(const sp_irradiance_cache *cache, const sp_ray *rays, const sp_hit *hits,
                   const float *harmless, uint32_t count, uint32_t *entries)
{
    const sp_texel_samples *samples = cache->surface;
    if (cache->rules.bounces > 0)
        sp_atlas_samples_of_hits(samples, hits, count, entries);
    else
        memset(entries, 0xFF, count * sizeof *entries);
    for (uint32_t i = 0; cache->sills && i < count; i++)
        entries[i] = sp_sills_resolve(cache->sills, entries[i], &rays[i], hits[i].distance);
    for (uint32_t i = 0; i < count; i++) {
        if (entries[i] != SP_NONE)
            __builtin_prefetch(&cache->entries[entries[i]]);
    }
    for (uint32_t i = 0; i < count; i++) {
        const sp_cache_entry *entry = entries[i] == SP_NONE ? NULL : &cache->entries[entries[i]];
        if (entry && entry->beside_a_wall &&
            (!harmless || sp_luminance(entry->irradiance) > harmless[i]) &&
            !sp_sees_end_of_ray(samples, entries[i], &rays[i], hits[i].distance))
            entries[i] = SP_NONE;
    }
}

/* ---- Casting ---- */

static void store_ray(const builder *b, uint32_t index, uint32_t number, const sp_ray *ray,
                      sp_vec3 normal, sp_hit *hit, uint32_t entry, sp_sampler *sampler)
{
    const sp_texel_samples *samples = b->cache->samples;
    sp_shading_point point = {.position = ray->origin, .normal = normal};
    sp_path_end end = sp_path_follow(&b->rules, &point, 1, ray->direction, hit, entry, sampler);
    float each = 1 / (float)b->ray_count;
    b->transfers[(size_t)index * b->ray_count + number] = (transfer){
        end.entry, sp_v3_scale(end.entry == SP_NONE ? end.radiance : end.reflectance, SP_PI)};
    sp_estimate_receive(&b->parts[SP_LIGHT_DIRECT][index], ray->direction,
                        sp_v3_scale(end.emission, SP_PI * each), 1, sp_half_sign(number));

    float *statistics = b->statistics[index].values;
    sp_hit_class seen = sp_classify_hit(samples->tracer, hit, ray->direction);
    statistics[OPENNESS] += seen == SP_SEES_OPEN ? each : 0;
    float size = sp_sample_size(&samples->list.items[index]);
    if (hit->triangle != SP_NONE)
        statistics[ROUGHNESS] += each * size / (size + hit->distance);
}

static void cast_block(void *context, size_t block, sp_worker *worker)
{
    const builder *b = context;
    const sp_texel_samples *samples = b->cache->samples;
    sp_interval range = sp_samples_block(samples, block);
    uint32_t count = (range.end - range.first) * b->ray_count;
    sp_ray *rays = SP_NEW(&worker->scratch, sp_ray, count);
    sp_vec3 *normals = SP_NEW(&worker->scratch, sp_vec3, count);
    sp_hit *hits = SP_NEW(&worker->scratch, sp_hit, count);
    sp_sampler sampler = sp_sampler_seeded(sp_seed(SP_SEED_CACHE, range.first, 0));
    for (uint32_t i = 0; i < count; i++) {

        sp_shading_point point =
            sp_sample_start(samples, &samples->list.items[range.first + i / b->ray_count],
                            sp_sampler_2d(&sampler, SP_DIM_JITTER));
        sp_frame frame = sp_frame_around(normals[i] = point.normal);
        rays[i] = (sp_ray){point.position,
                           sp_on_hemisphere(&frame, sp_sampler_2d(&sampler, SP_DIM_DIRECTION)),
                           INFINITY, 0};
        sampler.index++;
    }
    sp_paths_cast(samples->tracer, rays, count, hits);
    uint32_t *entries = SP_NEW(&worker->scratch, uint32_t, count);
    sp_cache_find(b->cache, rays, hits, NULL, count, entries);
    for (uint32_t i = 0; i < count; i++)
        store_ray(b, range.first + i / b->ray_count, i % b->ray_count, &rays[i], normals[i],
                  &hits[i], entries[i], &sampler);

    sp_sample_light *light = SP_NEW(&worker->scratch, sp_sample_light, SP_SAMPLE_BLOCK);
    sp_add_punctual_roughly(samples, range, &worker->scratch, light);

    for (uint32_t i = range.first; i < range.end; i++) {
        sp_estimate *direct = &b->parts[SP_LIGHT_DIRECT][i];
        sp_effort effort = {.path_count = b->ray_count, .emitter_count = b->ray_count};
        sp_add_emitters(samples, i, effort, false, &sampler, direct);
        float mean = sp_luminance(direct->color);
        float noise = sp_luminance(direct->noise);
        b->statistics[i].values[EMITTER_SQUARE] = mean * mean + noise * noise * (float)b->ray_count;
        b->statistics[i].values[ROUGHNESS] += sp_lone_share(samples, i);
        sp_estimate_add(direct, &light[i - range.first].parts[SP_LIGHT_DIRECT], 1);
        b->faint[i] = light[i - range.first].parts[SP_LIGHT_INDIRECT];
    }
}

/* ---- Bouncing ---- */

/* Gathers the entries' light along the stored rays, which is one bounce more than they hold. */
static void gather_block(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const builder *b = context;
    sp_interval range = sp_samples_block(b->cache->samples, block);
    float count = (float)b->ray_count;
    for (uint32_t i = range.first; i < range.end; i++) {
        const transfer *transfers = b->transfers + (size_t)i * b->ray_count;
        sp_estimate sum = {0};
        float squares = 0;
        for (uint32_t k = 0; k < b->ray_count; k++) {
            sp_vec3 light = transfers[k].factor;
            if (transfers[k].entry != SP_NONE)
                light = sp_v3_mul(light, b->cache->entries[transfers[k].entry].irradiance);
            sum.color = sp_v3_add_scaled(sum.color, light, 1 / count);
            sum.noise = sp_v3_add_scaled(sum.noise, light, sp_half_sign(k) / count);
            squares += sp_luminance(sp_v3_mul(light, light));
        }
        float mean_square = sp_luminance(sp_v3_mul(sum.color, sum.color));
        b->statistics[i].values[PATH_VARIANCE] =
            sp_max(squares - count * mean_square, 0) / (count - 1);
        sp_estimate_add(&sum, &b->faint[i], 1);
        b->parts[SP_LIGHT_INDIRECT][i] = sum;
    }
}

static void store_entries(const builder *b)
{
    for (size_t i = 0; i < b->cache->samples->list.count; i++)
        b->cache->entries[i].irradiance =
            sp_v3_add(b->parts[SP_LIGHT_DIRECT][i].color, b->parts[SP_LIGHT_INDIRECT][i].color);
}

static void gather(sp_build *build, builder *b)
{
    sp_jobs_run(build, NULL, sp_samples_block_count(b->cache->samples), gather_block, b, NULL);
}

/* The entries start black, so the first sweep brings the sky and no bounce. */
static void solve(sp_build *build, builder *b)
{
    const sp_texel_samples *samples = b->cache->samples;
    sp_denoise(build, samples, NULL, SP_LIGHT_DIRECT, b->ray_count, b->parts[SP_LIGHT_DIRECT]);
    for (uint32_t bounce = 0; bounce < b->rules.bounces; bounce++) {
        gather(build, b);
        store_entries(b);
    }
    gather(build, b);
    sp_denoise(build, samples, NULL, SP_LIGHT_INDIRECT, b->ray_count, b->parts[SP_LIGHT_INDIRECT]);
    store_entries(b);
}

/* The geometric mean of the samples that are in the open. A float's bits are its logarithm to
 * within 0.09, and unlike logf's the same on every machine. */
static float typical_brightness(const builder *b)
{
    union {
        float value;
        uint32_t bits;
    } lux;
    uint64_t sum = 0;
    uint64_t count = 0;
    for (size_t i = 0; i < b->cache->samples->list.count; i++) {
        lux.value = sp_luminance(b->cache->entries[i].irradiance);
        if (lux.value > 0 && b->statistics[i].values[OPENNESS] > 0) {
            sum += lux.bits;
            count++;
        }
    }
    lux.bits = count > 0 ? (uint32_t)(sum / count) : 0;
    return lux.value;
}

static void plan_efforts(sp_build *build, builder *b)
{
    sp_irradiance_cache *cache = b->cache;
    size_t count = cache->samples->list.count;
    if (cache->rules.bounces > 0)
        gather(build, b);
    sp_blur(build, cache->samples, POOL_LEVELS, b->statistics);
    sp_effort_scale scale = {cache->quality, typical_brightness(b), count};
    for (uint32_t i = 0; i < count; i++) {
        const float *pooled = b->statistics[i].values;
        sp_forecast forecast = {.brightness = sp_luminance(cache->entries[i].irradiance),
                                .indirect = sp_luminance(b->parts[SP_LIGHT_INDIRECT][i].color),
                                .path_variance = pooled[PATH_VARIANCE],
                                .emitter_square = pooled[EMITTER_SQUARE],
                                .openness = pooled[OPENNESS],
                                .roughness = pooled[ROUGHNESS]};
        cache->efforts[i] = sp_effort_for(&cache->samples->list.items[i], &forecast, &scale);
    }
}

/* It grows with the root of the quality: the bake still converges, and the cache's share shrinks.
 */
static uint32_t rays_for(size_t sample_count, uint32_t quality)
{
    float wanted = sp_min(sqrtf((float)quality) / 3, MAX_RAYS);
    return sp_even_count(sp_max(wanted, MIN_TOTAL_RAYS / (float)sample_count), 2, quality);
}

void sp_irradiance_cache_build(sp_build *build, sp_arena *arena, const sp_texel_samples *samples,
                               uint32_t quality, uint32_t bounces, sp_irradiance_cache *cache)
{
    size_t count = samples->list.count;
    *cache = (sp_irradiance_cache){.samples = samples,
                                   .surface = samples,
                                   .rules = {samples->tracer, bounces},
                                   .entries = SP_NEW(arena, sp_cache_entry, count),
                                   .efforts = SP_NEW(arena, sp_effort, count),
                                   .quality = quality};
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++)
        cache->entries[i].beside_a_wall = sp_is_beside_a_wall(&samples->list.items[i]);

    sp_arena *scratch = &build->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    builder b = {.cache = cache, .rules = cache->rules, .ray_count = rays_for(count, quality)};
    b.rules.bounces -= bounces > 0;
    b.transfers = SP_NEW(scratch, transfer, count * b.ray_count);
    for (int part = 0; part < SP_LIGHT_PARTS; part++)
        b.parts[part] = SP_NEW(scratch, sp_estimate, count);
    b.faint = SP_NEW(scratch, sp_estimate, count);
    b.statistics = SP_NEW(scratch, sp_channels, count);
    sp_jobs_run(build, "caching irradiance", sp_samples_block_count(samples), cast_block, &b, NULL);
    solve(build, &b);
    plan_efforts(build, &b);
    sp_arena_rewind(scratch, mark);
}
