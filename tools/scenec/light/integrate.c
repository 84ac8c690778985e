/* Measures the light at samples. The samples are taken in a few batches, and the batches' spread
 * gives the variance. That credits the evenness of the samples, which a variance of single samples
 * would not, so the denoiser leaves a well-sampled shadow sharp. */
#include "tools/scenec/light/estimate.h"

#include "tools/scenec/light/path_guide.h"

#define BATCH_COUNT 4u
#define MIN_TERRAIN_PATHS 16u

/* A sample is given up as buried after this many paths that find no light and only insides. */
#define BURIED_PATHS 24u

/* It takes this many paths to tell whether a sample is enclosed. */
#define ENCLOSURE_PATHS 16u

/* The samples of a block may belong to several surfaces, and each wants its own guide. A sample
 * takes up one that last served within this many texels and this cosine of it. */
#define GUIDE_COUNT 6u
#define GUIDE_REACH 24.0f
#define GUIDE_COSINE 0.95f

/* A sample with few neighbours gets little from the denoiser, so it takes more samples itself. */
static uint32_t paths_for(const sp_texel_samples *samples, uint32_t index, const sp_pass *pass)
{
    if (pass->for_cache)
        return pass->path_count;
    /* Wide country sees nothing but sky and hills, which settle quickly. */
    const sp_texel_sample *sample = &samples->list.items[index];
    if ((sample->flags & SP_SAMPLE_TERRAIN) && sp_is_wider_than_rooms(samples->tracer, sample))
        return sp_min_u32(pass->path_count, sp_max_u32(pass->path_count / 4, MIN_TERRAIN_PATHS));
    uint32_t link_count = 0;
    for (int side = 0; side < 4; side++)
        link_count += samples->links[index].next[side] / 4 != index;
    uint32_t path_count = link_count <= 2 ? 2 * pass->path_count : pass->path_count;
    return sample->flags & SP_SAMPLE_CLEAR ? path_count : sp_max_u32(path_count, ENCLOSURE_PATHS);
}

static float variance_of_mean(const sp_vec3 *batches, uint32_t count, sp_vec3 mean)
{
    if (count == 1)
        return sp_luminance(sp_v3_mul(mean, mean));
    float sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sp_vec3 off = sp_v3_sub(batches[i], mean);
        sum += sp_luminance(sp_v3_mul(off, off));
    }
    return sum / (float)(count * (count - 1));
}

/* What a sample's paths have found so far. */
typedef struct tally {
    sp_estimate sums[SP_LIGHT_PARTS]; /* of this batch */
    float seen[SP_HIT_CLASS_COUNT];   /* how many paths, as if none were guided */
    float behind_level;
    bool lit;
} tally;

static void trace_path(const sp_texel_samples *samples, const sp_texel_sample *sample,
                       const sp_pass *pass, sp_path_guide *guide, sp_sampler *sampler, tally *found)
{
    sp_shading_point point =
        sp_sample_start(samples, sample, sp_sampler_2d(sampler, SP_DIM_JITTER));
    point.first = !pass->for_cache;
    sp_vec2 choice = sp_sampler_2d(sampler, SP_DIM_DIRECTION);
    float weight = guide ? sp_path_guide_warp(guide, &choice) : 1;
    sp_path_sample path = sp_trace(samples->tracer, &point, choice, sampler);
    found->seen[path.hit_class] += weight;
    found->behind_level += path.behind_level ? weight : 0;
    for (int i = 0; i < SP_FROM_COUNT; i++) {
        sp_light_sample incident = path.lights[i];
        if (i == SP_FROM_EMISSION || i == SP_FROM_INDIRECT)
            incident.irradiance = sp_v3_scale(incident.irradiance, weight);
        float luminance = sp_luminance(incident.irradiance);
        if (!(luminance > 0 && luminance < FLT_MAX))
            continue;
        sp_estimate *sum =
            &found->sums[i == SP_FROM_INDIRECT ? SP_LIGHT_INDIRECT : SP_LIGHT_DIRECT];
        float cosine = sp_v3_dot(incident.direction, point.normal);
        sum->color = sp_v3_add_scaled(sum->color, incident.irradiance, cosine);
        sum->direction = sp_v3_add_scaled(sum->direction, incident.direction, luminance);
        found->lit = true;
        if (guide && i == SP_FROM_INDIRECT)
            sp_path_guide_record(guide, choice, luminance * cosine);
    }
}

static bool is_buried(const tally *found)
{
    const float *seen = found->seen;
    return !found->lit && seen[SP_SEES_OPEN] + seen[SP_SEES_NEAR] == 0 &&
           seen[SP_SEES_VOID] < seen[SP_SEES_BACK] + seen[SP_SEES_NEAR_BACK];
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

static sp_sample_light integrate_sample(const sp_texel_samples *samples, uint32_t index,
                                        const sp_pass *pass, sp_path_guide *guide)
{
    uint32_t path_count = paths_for(samples, index, pass);
    uint32_t batch_count = sp_min_u32(path_count, BATCH_COUNT);
    sp_vec3 batches[SP_LIGHT_PARTS][BATCH_COUNT];
    tally found = {0};
    sp_sample_light light = {0};
    sp_sampler sampler = sp_sampler_seeded(2 * index + pass->for_cache);
    if (guide)
        sp_path_guide_update(guide, path_count);
    for (uint32_t batch = 0; batch < batch_count; batch++) {
        uint32_t end = path_count * (batch + 1) / batch_count;
        float per_path = 1 / (float)(end - sampler.index);
        for (; sampler.index < end; sampler.index++) {
            if (sampler.index == BURIED_PATHS && is_buried(&found))
                return (sp_sample_light){.enclosed = true};
            trace_path(samples, &samples->list.items[index], pass, guide, &sampler, &found);
        }
        for (int part = 0; part < SP_LIGHT_PARTS; part++) {
            batches[part][batch] = sp_v3_scale(found.sums[part].color, per_path);
            sp_estimate_add(&light.parts[part], &found.sums[part], 1 / (float)path_count);
            found.sums[part] = (sp_estimate){0};
        }
    }
    for (int part = 0; part < SP_LIGHT_PARTS; part++)
        light.parts[part].variance =
            variance_of_mean(batches[part], batch_count, light.parts[part].color);
    light.enclosed = path_count >= ENCLOSURE_PATHS && is_enclosed(&found, (float)path_count);
    return light;
}

typedef struct guide_pool {
    sp_path_guide guides[GUIDE_COUNT];
    const sp_texel_sample *last_served[GUIDE_COUNT];
} guide_pool;

/* The guide that served nearest to the sample, or else the stalest one, wiped. */
static sp_path_guide *guide_for(guide_pool *pool, const sp_texel_sample *sample)
{
    float nearest = GUIDE_REACH * sp_sample_size(sample);
    uint32_t best = SP_NONE;
    uint32_t stalest = 0;
    for (uint32_t i = 0; i < GUIDE_COUNT; i++) {
        const sp_texel_sample *last = pool->last_served[i];
        if (!last) {
            stalest = i;
            break;
        }
        if (last < pool->last_served[stalest])
            stalest = i;
        float distance = sp_v3_distance(last->position, sample->position);
        if (distance < nearest && sp_v3_dot(last->normal, sample->normal) > GUIDE_COSINE) {
            nearest = distance;
            best = i;
        }
    }
    if (best == SP_NONE) {
        best = stalest;
        pool->guides[best] = (sp_path_guide){0};
    }
    pool->last_served[best] = sample;
    return &pool->guides[best];
}

void sp_integrate_block(const sp_texel_samples *samples, size_t block, const sp_pass *pass,
                        sp_sample_light *light)
{
    guide_pool pool = {0};
    sp_interval range = sp_samples_block(samples, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        sp_path_guide *guide = pass->for_cache ? NULL : guide_for(&pool, &samples->list.items[i]);
        light[i - range.first] = integrate_sample(samples, i, pass, guide);
    }
}
