/* The final gather: paths that end at the irradiance cache, with path guiding.
 *
 * A texel's directions are a Fibonacci lattice, which is even on the hemisphere at any count. Its
 * shift comes from a low-discrepancy sequence that runs on from texel to texel, so neighbours fill
 * each other's gaps and their errors cancel when the denoiser blends them. */
#include "tools/scenec/light/integrate.h"

#include "tools/scenec/light/direct.h"
#include "tools/scenec/light/path_guide.h"

/* Keeps a grazing path from swamping the stored direction. The irradiance does not depend on it. */
#define MIN_COSINE 0.05f

/* Paths whose first rays are cast together. */
#define BATCH_SIZE 128u

/* The samples of a block may belong to several surfaces, and each wants its own guide. A sample
 * takes up one that last served within this many texels and this cosine of it. */
#define GUIDE_COUNT 6u
#define GUIDE_REACH 24.0f
#define GUIDE_COSINE 0.95f

/* A guide's pdf is brought up to date after this many paths. */
#define GUIDE_PERIOD 128u

/* ---- Enclosure ---- */

/* What a sample's first rays have met, counted as if none were guided. */
typedef struct tally {
    float seen[SP_HIT_CLASS_COUNT];
    float behind_level; /* backs of one-sided floors and ceilings */
} tally;

static bool is_level(const sp_tracer *tracer, const sp_hit *hit)
{
    const float steepest_cosine = 0.7f;
    sp_vec3 corners[3];
    return fabsf(sp_v3_normalize(sp_hit_corners(&tracer->surfaces, hit, corners)).y) >
           steepest_cosine;
}

/* A room shows itself in a fair share of a sample's paths, even from its corners. */
static bool is_enclosed(const tally *found, float path_count)
{
    /* However roomy it is under a floor or over a ceiling, nobody is meant to be there. */
    if (found->behind_level > path_count / 4)
        return true;
    const float *seen = found->seen;
    /* Behind one-sided faces the void is the outside of a level. Elsewhere it is the night sky. */
    bool behind = seen[SP_SEES_BACK] > path_count / 8;
    float open = seen[SP_SEES_OPEN] + (behind ? 0 : seen[SP_SEES_VOID]);
    return open < path_count / 10 ||
           (behind && seen[SP_SEES_BACK] + seen[SP_SEES_VOID] > 1.5f * open);
}

/* ---- Guides ---- */

typedef struct pooled_guide {
    sp_path_guide guide;
    const sp_texel_sample *last_served;
    uint32_t path_count; /* since its last update */
} pooled_guide;

/* The guide that served nearest to the sample, or else the stalest one, wiped. */
static pooled_guide *guide_for(pooled_guide pool[GUIDE_COUNT], const sp_texel_sample *sample)
{
    float nearest = GUIDE_REACH * sp_sample_size(sample);
    pooled_guide *best = NULL;
    pooled_guide *stalest = pool;
    for (pooled_guide *each = pool; each < pool + GUIDE_COUNT; each++) {
        const sp_texel_sample *last = each->last_served;
        if (!last) {
            stalest = each;
            break;
        }
        if (last < stalest->last_served)
            stalest = each;
        float distance = sp_v3_distance(last->position, sample->position);
        if (distance < nearest && sp_v3_dot(last->normal, sample->normal) > GUIDE_COSINE) {
            nearest = distance;
            best = each;
        }
    }
    if (!best) {
        best = stalest;
        *best = (pooled_guide){0};
    }
    if (best->path_count >= GUIDE_PERIOD) {
        sp_path_guide_update(&best->guide, best->path_count);
        best->path_count = 0;
    }
    best->last_served = sample;
    return best;
}

/* ---- Paths ---- */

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
    const sp_effort *efforts; /* these three have an entry for each sample of the block */
    sp_sample_light *light;
    tally tallies[SP_SAMPLE_BLOCK];
    pooled_guide guides[GUIDE_COUNT];
    sp_sampler sampler; /* counts paths */
    sp_sampler shifts;  /* counts samples */
    uint32_t pending_count;
    pending_path pending[BATCH_SIZE];
    sp_ray rays[BATCH_SIZE];
    sp_hit hits[BATCH_SIZE];
} integrator;

static void finish_path(integrator *in, const pending_path *path, const sp_ray *ray, sp_hit *hit)
{
    const sp_tracer *tracer = in->cache->samples->tracer;
    sp_effort effort = in->efforts[path->local];
    sp_shading_point point = {.position = ray->origin, .normal = path->normal, .first = true};
    sp_path_end end = sp_path_follow(&in->cache->rules, &point, sp_effort_ratio(effort),
                                     ray->direction, hit, &in->sampler);
    sp_vec3 radiance = sp_cached_radiance(in->cache, &end);
    sp_path_guide_record(path->guide, path->choice, sp_luminance(radiance) * path->weight);

    /* Dividing by the pdf, which is the cosine over pi. */
    float cosine = sp_max(sp_v3_dot(ray->direction, path->normal), MIN_COSINE);
    float weight = path->weight * SP_PI / (cosine * (float)effort.path_count);
    sp_estimate *parts = in->light[path->local].parts;
    sp_estimate_receive(&parts[SP_LIGHT_DIRECT], ray->direction, sp_v3_scale(end.emission, weight),
                        cosine, path->half);
    sp_estimate_receive(&parts[SP_LIGHT_INDIRECT], ray->direction, sp_v3_scale(radiance, weight),
                        cosine, path->half);

    tally *found = &in->tallies[path->local];
    sp_hit_class seen = sp_classify_hit(tracer, hit, ray->direction);
    found->seen[seen] += path->weight;
    if (seen == SP_SEES_BACK && is_level(tracer, hit))
        found->behind_level += path->weight;
}

static void flush(integrator *in)
{
    sp_paths_cast(in->cache->samples->tracer, in->rays, in->pending_count, in->hits);
    for (uint32_t i = 0; i < in->pending_count; i++)
        finish_path(in, &in->pending[i], &in->rays[i], &in->hits[i]);
    in->pending_count = 0;
}

static void start_paths(integrator *in, const sp_texel_sample *sample, uint32_t local)
{
    pooled_guide *pooled = guide_for(in->guides, sample);
    uint32_t count = in->efforts[local].path_count;
    pooled->path_count += count;
    sp_frame frame = sp_frame_around(sample->normal);
    sp_vec2 shift = sp_sampler_2d(&in->shifts, SP_DIM_DIRECTION);
    in->shifts.index++;
    for (uint32_t i = 0; i < count; i++) {
        sp_shading_point point =
            sp_sample_start(in->cache->samples, sample, sp_sampler_2d(&in->sampler, SP_DIM_JITTER));
        in->sampler.index++;
        if (!sp_v3_equal(point.normal, frame.normal))
            frame = sp_frame_around(point.normal);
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

void sp_integrate_block(const sp_irradiance_cache *cache, size_t block, sp_arena *scratch,
                        sp_sample_light *light)
{
    const sp_texel_samples *samples = cache->samples;
    sp_interval range = sp_samples_block(samples, block);
    sp_add_punctual(samples, range, cache->efforts, cache->quality, scratch, light);

    integrator *in = SP_NEW(scratch, integrator, 1);
    in->cache = cache;
    in->efforts = cache->efforts + range.first;
    in->light = light;
    in->sampler = sp_sampler_seeded(sp_seed(SP_SEED_PATHS, range.first, 0));
    in->shifts = sp_sampler_seeded(sp_seed(SP_SEED_PATHS, range.first, 1));
    sp_sampler emitters = sp_sampler_seeded(sp_seed(SP_SEED_EMITTERS, range.first, 0));
    for (uint32_t i = 0; i < range.end - range.first; i++) {
        sp_add_emitters(samples, range.first + i, in->efforts[i], true, &emitters,
                        &light[i].parts[SP_LIGHT_DIRECT]);
        start_paths(in, &samples->list.items[range.first + i], i);
    }
    flush(in);
    for (uint32_t i = 0; i < range.end - range.first; i++) {
        uint32_t count = in->efforts[i].path_count;
        light[i].enclosed = (count >= SP_ENCLOSURE_PATHS || in->efforts[i].brightness == 0) &&
                            is_enclosed(&in->tallies[i], (float)count);
    }
}
