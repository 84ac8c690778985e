/* The final gather: paths that end at the irradiance cache, with path guiding.
 *
 * A texel's directions are a Fibonacci lattice, which is even on the hemisphere at any count. Its
 * shift comes from a low-discrepancy sequence that runs on from texel to texel, so neighbours fill
 * each other's gaps and their errors cancel when the denoiser blends them. */
#include "tools/scenec/light/integrate.h"

#include "tools/scenec/light/direct.h"
#include "tools/scenec/light/enclosure.h"
#include "tools/scenec/light/guide_pool.h"

/* Keeps a grazing path from swamping the stored direction. The irradiance does not depend on it. */
#define MIN_COSINE 0.05f

/* Paths whose first rays are cast together. */
#define BATCH_SIZE 128u

/* Light from the wrong side of a wall cannot show if it is at most this many times a texel's own,
 * since so few of its paths end beside walls. */
#define HARMLESS_FACTOR 2.0f

/* One path that gives more than this share of a texel's light is an outlier. */
#define OUTLIER_SHARE 0.25f

typedef struct pending_path {
    uint32_t local; /* its sample's place in the block */
    sp_vec3 normal;
    sp_vec2 choice;
    float weight; /* makes up for the guiding */
    float half;
    sp_path_guide *guide;
} pending_path;

typedef struct integrator {
    const sp_irradiance_cache *cache;
    const sp_effort *efforts; /* these five have an entry for each sample of the block */
    sp_sample_light *light;
    float sizes[SP_SAMPLE_BLOCK];
    sp_enclosure tallies[SP_SAMPLE_BLOCK];
    sp_estimate brightest[SP_SAMPLE_BLOCK]; /* the path that gave the most */
    sp_guide_pool guides;
    sp_sampler sampler; /* counts paths */
    sp_sampler shifts;  /* counts samples */
    uint32_t pending_count;
    pending_path pending[BATCH_SIZE];
    sp_ray rays[BATCH_SIZE];
    sp_hit hits[BATCH_SIZE];
} integrator;

static void finish_path(integrator *in, const pending_path *path, const sp_ray *ray, sp_hit *hit,
                        uint32_t entry)
{
    const sp_tracer *tracer = in->cache->samples->tracer;
    sp_effort effort = in->efforts[path->local];
    sp_shading_point point = {.position = ray->origin, .normal = path->normal, .first = true};
    sp_path_end end = sp_path_follow(&in->cache->rules, &point, sp_effort_ratio(effort),
                                     ray->direction, hit, entry, &in->sampler);
    sp_vec3 radiance = sp_cached_radiance(in->cache, &end);
    sp_path_guide_record(path->guide, path->choice, sp_luminance(radiance) * path->weight);

    /* Dividing by the pdf, which is the cosine over pi. */
    float cosine = sp_max(sp_v3_dot(ray->direction, path->normal), MIN_COSINE);
    float weight = path->weight * SP_PI / (cosine * (float)effort.path_count);
    sp_estimate *parts = in->light[path->local].parts;
    sp_estimate_receive(&parts[SP_LIGHT_DIRECT], ray->direction, sp_v3_scale(end.emission, weight),
                        cosine, path->half);
    sp_estimate given = {0};
    sp_estimate_receive(&given, ray->direction,
                        sp_v3_scale(radiance, weight * (1 - effort.coarse_share)), cosine,
                        path->half);
    sp_estimate_add(&parts[SP_LIGHT_INDIRECT], &given, 1);
    if (sp_luminance(given.color) > sp_luminance(in->brightest[path->local].color))
        in->brightest[path->local] = given;

    sp_enclosure_add(&in->tallies[path->local], tracer, hit, ray->direction, in->sizes[path->local],
                     path->weight);
}

static void flush(integrator *in)
{
    sp_paths_cast(in->cache->samples->tracer, in->rays, in->pending_count, in->hits);
    uint32_t entries[BATCH_SIZE];
    float harmless[BATCH_SIZE];
    for (uint32_t i = 0; i < in->pending_count; i++)
        harmless[i] = HARMLESS_FACTOR * in->efforts[in->pending[i].local].brightness;
    sp_cache_find(in->cache, in->rays, in->hits, harmless, in->pending_count, entries);
    for (uint32_t i = 0; i < in->pending_count; i++)
        finish_path(in, &in->pending[i], &in->rays[i], &in->hits[i], entries[i]);
    in->pending_count = 0;
}

static void start_paths(integrator *in, const sp_texel_sample *sample, uint32_t local)
{
    uint32_t count = in->efforts[local].path_count;
    in->sizes[local] = sp_sample_size(sample);
    sp_pooled_guide *pooled = sp_guide_pool_serve(&in->guides, sample, count);
    sp_frame frame = sp_guide_frame(pooled, sample->normal);
    sp_vec2 shift = sp_sampler_2d(&in->shifts, SP_DIM_DIRECTION);
    in->shifts.index++;
    for (uint32_t i = 0; i < count; i++) {
        sp_shading_point point =
            sp_sample_start(in->cache->samples, sample, sp_sampler_2d(&in->sampler, SP_DIM_JITTER));
        in->sampler.index++;
        if (!sp_v3_equal(point.normal, frame.normal))
            frame = sp_guide_frame(pooled, point.normal);
        sp_vec2 choice = sp_shifted_fibonacci_point(i, count, shift);
        float weight = sp_path_guide_warp(&pooled->guide, &choice);
        in->rays[in->pending_count] =
            (sp_ray){point.position, sp_on_hemisphere(&frame, choice), INFINITY, 0};
        in->pending[in->pending_count++] =
            (pending_path){local, point.normal, choice, weight, sp_half_sign(i), &pooled->guide};
        if (in->pending_count == BATCH_SIZE)
            flush(in);
    }
}

/* Sets aside what the brightest path gave beyond its fair share. */
static void set_outlier_aside(sp_sample_light *light, const sp_estimate *brightest,
                              sp_effort effort)
{
    float given = sp_luminance(brightest->color);
    float others = sp_luminance(light->parts[SP_LIGHT_DIRECT].color) +
                   sp_luminance(light->parts[SP_LIGHT_INDIRECT].color) - given;
    float fair = OUTLIER_SHARE * sp_max(others, effort.expected);
    if (given <= fair)
        return;
    float dim = sp_clamp(OUTLIER_SHARE * effort.brightness, fair, given);
    light->outliers[SP_OUTLIER_BRIGHT] = sp_v3_scale(brightest->color, 1 - dim / given);
    light->outliers[SP_OUTLIER_DIM] = sp_v3_scale(brightest->color, (dim - fair) / given);
    sp_estimate_add(&light->parts[SP_LIGHT_INDIRECT], brightest, fair / given - 1);
}

static void integrate_block(integrator *in, sp_interval range, sp_arena *scratch,
                            sp_sample_light *light)
{
    const sp_texel_samples *samples = in->cache->samples;
    sp_add_punctual(samples, range, in->cache->efforts, in->cache->quality, scratch, light);
    in->efforts = in->cache->efforts + range.first;
    in->light = light;
    memset(in->tallies, 0, sizeof in->tallies);
    memset(in->brightest, 0, sizeof in->brightest);
    sp_sampler emitters = sp_sampler_seeded(sp_seed(SP_SEED_EMITTERS, range.first, 0));
    for (uint32_t i = 0; i < range.end - range.first; i++) {
        sp_add_emitters(samples, range.first + i, in->efforts[i], true, &emitters,
                        &light[i].parts[SP_LIGHT_DIRECT]);
        if (in->efforts[i].path_count > 0)
            start_paths(in, &samples->list.items[range.first + i], i);
    }
    flush(in);
    for (uint32_t i = 0; i < range.end - range.first; i++) {
        sp_effort effort = in->efforts[i];
        if (effort.path_count == 0)
            continue;
        set_outlier_aside(&light[i], &in->brightest[i], effort);
        light[i].clearance = in->tallies[i].clearance / in->tallies[i].weight;
        light[i].enclosed = (effort.path_count >= SP_ENCLOSURE_PATHS || effort.brightness == 0) &&
                            sp_is_enclosed(&in->tallies[i], (float)effort.path_count);
    }
}

void sp_integrate(const sp_irradiance_cache *cache, sp_interval range, sp_arena *scratch,
                  sp_sample_light *light)
{
    integrator *in = SP_NEW(scratch, integrator, 1);
    in->cache = cache;
    in->sampler = sp_sampler_seeded(sp_seed(SP_SEED_PATHS, range.first, 0));
    in->shifts = sp_sampler_seeded(sp_seed(SP_SEED_PATHS, range.first, 1));
    for (uint32_t first = range.first; first < range.end; first += SP_SAMPLE_BLOCK)
        integrate_block(in, (sp_interval){first, sp_min_u32(first + SP_SAMPLE_BLOCK, range.end)},
                        scratch, light + (first - range.first));
}
