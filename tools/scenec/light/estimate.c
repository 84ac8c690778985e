/* Measures the light at sites. The samples are taken in a few batches, and the batches' spread
 * gives the variance. That credits the evenness of the samples, which a variance of single samples
 * would not, so the denoiser leaves a well-sampled shadow sharp. */
#include "tools/scenec/light/estimate.h"

#include "tools/scenec/light/guide.h"

#define BATCH_COUNT 4u
#define MIN_COUNTRY_SAMPLES 16u

/* A site is given up as buried after this many paths that find no light and only insides. */
#define BURIED_SAMPLES 24u

/* It takes this many paths to tell whether a site is cramped. */
#define OUTLOOK_SAMPLES 16u

/* The sites of a block may belong to several surfaces, and each wants its own guide. A site takes
 * up one that last served within this many texels and this cosine of it. */
#define GUIDE_COUNT 6u
#define GUIDE_REACH 24.0f
#define GUIDE_COSINE 0.95f

/* Where a path starts: anywhere in a diamond around the site, which smooths shadows' edges. */
static sp_gatherer start_of(const sp_sites *sites, const sp_site *site, sp_sampler *sampler)
{
    sp_vec2 choice = sp_choose_pair(sampler, SP_CHOOSE_START);
    sp_vec2 offset = {choice.x + choice.y - 1, choice.x - choice.y};
    sp_vec3 aside = sp_v3_add_scaled(sp_v3_scale(site->steps[0], offset.x * site->spread),
                                     site->steps[1], offset.y * site->spread);
    if (site->flags & SP_SITE_GROUND)
        return sp_ground_start(&sites->tracer->surfaces.terrain, site, aside);

    /* A concave surface climbs beside the site, though no faster than the survey's rays allow. */
    float climb = (fabsf(offset.x) + fabsf(offset.y)) * site->lookout *
                  (site->flags & SP_SITE_CLEAR ? site->spread / SP_SITE_REACH : 1);
    sp_vec3 start = sp_v3_add_scaled(site->position, site->face, sp_max(site->rise, climb));
    return (sp_gatherer){.position = sp_v3_add(start, aside), .normal = site->normal};
}

/* A site with few neighbours gets little from the denoiser, so it takes more samples itself. */
static uint32_t samples_for(const sp_sites *sites, uint32_t index, const sp_pass *pass)
{
    if (pass->pilot)
        return pass->samples;
    /* Wide country sees nothing but sky and hills, which settle quickly. */
    const sp_site *site = &sites->list.items[index];
    if ((site->flags & SP_SITE_GROUND) && sp_is_wider_than_rooms(sites->tracer, site))
        return sp_min_u32(pass->samples, sp_max_u32(pass->samples / 4, MIN_COUNTRY_SAMPLES));
    uint32_t link_count = 0;
    for (int way = 0; way < 4; way++)
        link_count += sites->links[index].next[way] / 4 != index;
    uint32_t samples = link_count <= 2 ? 2 * pass->samples : pass->samples;
    return site->flags & SP_SITE_CLEAR ? samples : sp_max_u32(samples, OUTLOOK_SAMPLES);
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

/* What a site's paths have found so far. */
typedef struct tally {
    sp_estimate sums[SP_LIGHT_PARTS]; /* of this batch */
    float seen[SP_OUTLOOK_COUNT];     /* how many paths, as if none were guided */
    float behind_level;
    bool lit;
} tally;

static void take_sample(const sp_sites *sites, const sp_site *site, const sp_pass *pass,
                        sp_guide *guide, sp_sampler *sampler, tally *found)
{
    sp_gatherer gatherer = start_of(sites, site, sampler);
    gatherer.first = !pass->pilot;
    sp_vec2 way = sp_choose_pair(sampler, SP_CHOOSE_WAY);
    float weight = guide ? sp_guide_steer(guide, &way) : 1;
    sp_light_sample sample = sp_trace(sites->tracer, &gatherer, way, sampler);
    found->seen[sample.outlook] += weight;
    found->behind_level += sample.behind_level ? weight : 0;
    for (int i = 0; i < SP_ARRIVAL_COUNT; i++) {
        sp_arrival arrival = sample.arrivals[i];
        if (i == SP_FROM_GLOW || i == SP_FROM_AROUND)
            arrival.irradiance = sp_v3_scale(arrival.irradiance, weight);
        float luminance = sp_luminance(arrival.irradiance);
        if (!(luminance > 0 && luminance < FLT_MAX))
            continue;
        sp_estimate *sum = &found->sums[i == SP_FROM_AROUND ? SP_LIGHT_SOFT : SP_LIGHT_SHARP];
        float cosine = sp_v3_dot(arrival.direction, gatherer.normal);
        sum->color = sp_v3_add_scaled(sum->color, arrival.irradiance, cosine);
        sum->direction = sp_v3_add_scaled(sum->direction, arrival.direction, luminance);
        found->lit = true;
        if (guide && i == SP_FROM_AROUND)
            sp_guide_learn(guide, way, luminance * cosine);
    }
}

static bool is_buried(const tally *found)
{
    const float *seen = found->seen;
    return !found->lit && seen[SP_SEES_OPEN] + seen[SP_SEES_NEAR] == 0 &&
           seen[SP_SEES_VOID] < seen[SP_SEES_BACK] + seen[SP_SEES_NEAR_BACK];
}

/* A room shows itself in a fair share of a site's paths, even from its corners. */
static bool is_cramped(const tally *found, float samples)
{
    /* However roomy it is under a floor or over a ceiling, nobody is meant to be there. */
    if (found->behind_level > samples / 4)
        return true;
    const float *seen = found->seen;
    /* Behind one-sided faces the void is the outside of a level. Elsewhere it is the night sky. */
    bool behind = seen[SP_SEES_BACK] > samples / 8;
    float open = seen[SP_SEES_OPEN] + (behind ? 0 : seen[SP_SEES_VOID]);
    return open < samples / 10 || (behind && seen[SP_SEES_BACK] + seen[SP_SEES_VOID] > 1.5f * open);
}

static sp_site_light trace_site(const sp_sites *sites, uint32_t index, const sp_pass *pass,
                                sp_guide *guide)
{
    uint32_t samples = samples_for(sites, index, pass);
    uint32_t batch_count = sp_min_u32(samples, BATCH_COUNT);
    sp_vec3 batches[SP_LIGHT_PARTS][BATCH_COUNT];
    tally found = {0};
    sp_site_light light = {0};
    sp_sampler sampler = sp_sampler_seeded(2 * index + pass->pilot);
    if (guide)
        sp_guide_prepare(guide, samples);
    for (uint32_t batch = 0; batch < batch_count; batch++) {
        uint32_t end = samples * (batch + 1) / batch_count;
        float per_sample = 1 / (float)(end - sampler.index);
        for (; sampler.index < end; sampler.index++) {
            if (sampler.index == BURIED_SAMPLES && is_buried(&found))
                return (sp_site_light){.cramped = true};
            take_sample(sites, &sites->list.items[index], pass, guide, &sampler, &found);
        }
        for (int part = 0; part < SP_LIGHT_PARTS; part++) {
            batches[part][batch] = sp_v3_scale(found.sums[part].color, per_sample);
            sp_estimate_add(&light.parts[part], &found.sums[part], 1 / (float)samples);
            found.sums[part] = (sp_estimate){0};
        }
    }
    for (int part = 0; part < SP_LIGHT_PARTS; part++)
        light.parts[part].variance =
            variance_of_mean(batches[part], batch_count, light.parts[part].color);
    light.cramped = samples >= OUTLOOK_SAMPLES && is_cramped(&found, (float)samples);
    return light;
}

typedef struct guide_shelf {
    sp_guide guides[GUIDE_COUNT];
    const sp_site *last_served[GUIDE_COUNT];
} guide_shelf;

/* The guide that served nearest to the site, or else the stalest one, wiped. */
static sp_guide *guide_for(guide_shelf *shelf, const sp_site *site)
{
    float nearest = GUIDE_REACH * sp_site_size(site);
    uint32_t best = SP_NONE;
    uint32_t stalest = 0;
    for (uint32_t i = 0; i < GUIDE_COUNT; i++) {
        const sp_site *last = shelf->last_served[i];
        if (!last) {
            stalest = i;
            break;
        }
        if (last < shelf->last_served[stalest])
            stalest = i;
        float distance = sp_v3_distance(last->position, site->position);
        if (distance < nearest && sp_v3_dot(last->normal, site->normal) > GUIDE_COSINE) {
            nearest = distance;
            best = i;
        }
    }
    if (best == SP_NONE) {
        best = stalest;
        shelf->guides[best] = (sp_guide){0};
    }
    shelf->last_served[best] = site;
    return &shelf->guides[best];
}

void sp_sites_trace(const sp_sites *sites, size_t block, const sp_pass *pass, sp_site_light *light)
{
    guide_shelf shelf = {0};
    sp_interval range = sp_sites_block(sites, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        sp_guide *guide = pass->pilot ? NULL : guide_for(&shelf, &sites->list.items[i]);
        light[i - range.first] = trace_site(sites, i, pass, guide);
    }
}
