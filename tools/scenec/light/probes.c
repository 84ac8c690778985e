/* Projects the light at each probe on to second-order spherical harmonics (Ramamoorthi and Hanrahan
 * 2001). A probe that is inside a solid, or all but touching one, first moves into the open.
 *
 * Lamps and suns are added one by one. A few trial paths then show how uneven the rest of the light
 * is beside the whole, and so how many paths it needs. The trial is thrown away, so that it adds no
 * bias. */
#include "tools/scenec/light/probes.h"

#include "runtime/core/light/layers.h"
#include "runtime/core/light/probe_set.h"
#include "tools/scenec/light/encode.h"

/* In spacings. A probe keeps this far from surfaces, and moves no further than that to do so. */
#define CLEARANCE 0.15f
#define MAX_MOVE 0.6f

/* A probe looks every way and is not denoised, so it may take more paths than a texel. */
#define MAX_PATH_FACTOR 2u
#define MIN_MAX_PATHS 96u

/* Shares of that: the trial, and the fewest paths. */
#define TRIAL_DIVISOR 16u
#define MIN_DIVISOR 8u

/* Rays to a light with a radius. */
#define SOFT_RAYS 8u

#define BATCH_SIZE 128u
#define SHADOW_CACHE_COUNT 256u

typedef struct prober {
    const sp_irradiance_cache *cache;
    const sp_tracer *tracer;
    sp_shadow_cache shadows[SHADOW_CACHE_COUNT]; /* shared by lights whose numbers differ by that */
    sp_shading_point point;
    sp_sampler sampler;
    sp_harmonics light;
} prober;

/* Finds a clear place for the probe, at or near `*position`. */
static bool find_open_air(const sp_tracer *tracer, float spacing, sp_vec3 *position)
{
    float clearance = CLEARANCE * spacing;
    bool buried = sp_is_buried(tracer, *position);
    sp_hit hit;
    if (sp_closest_point(tracer->pack, *position, buried ? MAX_MOVE * spacing : clearance,
                         &tracer->solids, &hit) != SP_OK ||
        hit.triangle == SP_NONE)
        return !buried;

    sp_vec3 corners[3];
    sp_vec3 front = sp_hit_corners(&tracer->surfaces, &hit, corners);
    sp_vec3 surface = sp_v3_blend(corners, (float[]){1 - hit.u - hit.v, hit.u, hit.v});
    float offset = sp_ray_offset(&tracer->surfaces, surface);
    bool to_front = buried || hit.distance < offset;
    sp_vec3 direction = sp_v3_normalize(to_front ? front : sp_v3_sub(*position, surface));
    sp_vec3 start = sp_v3_add_scaled(surface, direction, offset);
    sp_hit ahead = sp_find_solid(tracer, start, direction, 2 * clearance);
    sp_vec3 moved = sp_v3_add_scaled(start, direction,
                                     ahead.triangle == SP_NONE ? clearance : ahead.distance / 2);
    if (sp_is_buried(tracer, moved))
        return !buried;
    *position = moved;
    return true;
}

/* Adds a sample times `weight`, and returns its luminance. */
static float receive(sp_harmonics *sum, sp_vec3 direction, sp_vec3 irradiance, float weight)
{
    float luminance = sp_luminance(irradiance);
    if (!(luminance > 0 && luminance < FLT_MAX))
        return 0;
    sp_harmonics_receive(sum, direction, sp_v3_scale(irradiance, weight));
    return luminance;
}

static void add_light(void *context, uint32_t index, float estimate, float weight)
{
    (void)estimate;
    prober *p = context;
    const sp_baked_light *light = &p->tracer->punctual.list.items[index];
    uint32_t count = light->record->radius > 0 && weight == 1 ? SOFT_RAYS : 1;
    sp_vec2 shift = {sp_random_unit(&p->sampler.random), sp_random_unit(&p->sampler.random)};
    for (uint32_t i = 0; i < count; i++) {
        sp_light_sample sample =
            sp_punctual_sample(light, &p->point, sp_shifted_fibonacci_point(i, count, shift));
        receive(&p->light, sample.direction,
                sp_shadowed(p->tracer, &p->point, &sample, &p->shadows[index % SHADOW_CACHE_COUNT]),
                weight / (float)count);
    }
}

static void add_punctual(prober *p, uint32_t most_rays)
{
    const sp_punctual_lights *lights = &p->tracer->punctual;
    float threshold = sp_lamp_tree_total(&lights->tree, &p->point, 0) / (float)most_rays + FLT_MIN;
    sp_lamp_tree_split(&lights->tree, &p->point, 0, threshold, sp_random_unit(&p->sampler.random),
                       add_light, p);
    for (uint32_t i = lights->lamp_count; i < lights->list.count; i++) {
        if (sp_sun_importance(&lights->list.items[i], &p->point, 0) > 0)
            add_light(p, i, 0, 1);
    }
}

/* One path, and one sample of the emitters and the sky's peaks. Returns their luminance. */
static float add_path(prober *p, const sp_ray *ray, sp_hit *hit, uint32_t entry, float weight,
                      sp_harmonics *sum)
{
    sp_path_end end =
        sp_path_follow(&p->cache->rules, &p->point, 1, ray->direction, hit, entry, &p->sampler);
    sp_vec3 radiance = sp_v3_add(end.emission, sp_cached_radiance(p->cache, &end));
    float luminance = receive(sum, ray->direction, sp_v3_scale(radiance, 4 * SP_PI), weight);
    const sp_light_sample found[2] = {
        sp_emitters_sample(&p->tracer->emitters, &p->point, 1, &p->sampler),
        sp_sky_sample_peak(&p->tracer->sky, &p->point, &p->sampler)};
    for (int i = 0; i < 2; i++)
        luminance += receive(sum, found[i].direction,
                             sp_shadowed(p->tracer, &p->point, &found[i], NULL), weight);
    p->sampler.index++;
    return luminance;
}

/* Adds `count` paths to `sum`. Returns the root mean square of what each would add to its mean. */
static float add_paths(prober *p, uint32_t count, sp_harmonics *sum)
{
    sp_vec2 shift = {sp_random_unit(&p->sampler.random), sp_random_unit(&p->sampler.random)};
    double squares = 0;
    for (uint32_t first = 0; first < count; first += BATCH_SIZE) {
        uint32_t size = sp_min_u32(count - first, BATCH_SIZE);
        sp_ray rays[BATCH_SIZE];
        sp_hit hits[BATCH_SIZE];
        for (uint32_t i = 0; i < size; i++)
            rays[i] = (sp_ray){p->point.position,
                               sp_on_sphere(sp_shifted_fibonacci_point(first + i, count, shift)),
                               INFINITY, 0};
        sp_paths_cast(p->tracer, rays, size, hits);
        uint32_t entries[BATCH_SIZE];
        sp_cache_find(p->cache, rays, hits, NULL, size, entries);
        for (uint32_t i = 0; i < size; i++) {
            /* Over all normals, light gives a quarter of what it gives the one that faces it. */
            double mean = add_path(p, &rays[i], &hits[i], entries[i], 1 / (float)count, sum) / 4;
            squares += mean * mean;
        }
    }
    return (float)sqrt(squares / count);
}

bool sp_probe_settle(const sp_tracer *tracer, const sp_disk_probe_lattice *lattice, uint64_t key,
                     int16_t offset[3])
{
    float spacing = sp_probe_spacing(lattice, sp_probe_level(key));
    offset[0] = offset[1] = offset[2] = 0;
    sp_vec3 start = sp_probe_position(lattice, key, offset);
    sp_vec3 position = start;
    if (!find_open_air(tracer, spacing, &position)) {
        offset[0] = SP_DISK_PROBE_NOWHERE;
        return false;
    }
    for (int axis = 0; axis < 3; axis++) {
        float steps =
            sp_v3_axis(sp_v3_sub(position, start), axis) / spacing * SP_DISK_PROBE_OFFSET_STEPS;
        offset[axis] = (int16_t)roundf(sp_clamp(steps, -INT16_MAX, INT16_MAX));
    }
    return true;
}

/* A probe stands for its whole cell, so a lamp that happens to be beside it must not swamp it. */
sp_shading_point sp_probe_point(const sp_disk_probe_lattice *lattice, uint64_t key,
                                const int16_t offset[3])
{
    return (sp_shading_point){.position = sp_probe_position(lattice, key, offset),
                              .size = sp_probe_spacing(lattice, sp_probe_level(key)) / 2,
                              .first = true};
}

static sp_disk_packed_probe trace_probe(prober *p, const sp_disk_probe_lattice *lattice,
                                        uint64_t key)
{
    sp_disk_packed_probe probe = {0};
    if (!sp_probe_settle(p->tracer, lattice, key, probe.offset))
        return probe;
    p->point = sp_probe_point(lattice, key, probe.offset);
    p->light = (sp_harmonics){0};
    uint32_t most = sp_max_u32(MAX_PATH_FACTOR * p->cache->quality, MIN_MAX_PATHS);
    add_punctual(p, most);

    sp_harmonics trial = p->light;
    float spread = add_paths(p, most / TRIAL_DIVISOR, &trial);
    float share = sp_min(spread / (sp_luminance(sp_v3_load(trial.terms[0])) + FLT_MIN), 1);
    add_paths(p, sp_max_u32((uint32_t)(share * (float)most), most / MIN_DIVISOR), &p->light);
    sp_probe_store(&p->light, &probe);
    return probe;
}

void sp_probes_trace(const sp_irradiance_cache *cache, const sp_probe_plan *plan, sp_interval range,
                     sp_arena *scratch, sp_disk_packed_probe *probes)
{
    prober *p = SP_NEW(scratch, prober, 1);
    p->cache = cache;
    p->tracer = cache->samples->tracer;
    for (uint32_t i = range.first; i < range.end; i++) {
        p->sampler = sp_sampler_seeded(sp_seed(SP_SEED_PROBES, i, 0));
        probes[i - range.first] = trace_probe(p, &plan->lattice, plan->keys[i]);
    }
}

void sp_probes_put(sp_build *build, const sp_probe_plan *plan, const sp_disk_packed_probe *probes,
                   sp_model *model)
{
    const sp_disk_probe_lattice *lattice =
        sp_arena_copy(&build->arena, &plan->lattice, 1, sizeof plan->lattice);
    SP_PUT(build, model, PACKED_PROBE_LATTICE, lattice, plan->count > 0);
    SP_PUT(build, model, PACKED_PROBE_KEYS, plan->keys, plan->count);
    SP_PUT(build, model, PACKED_PROBES, probes, plan->count);
}
