/* Measures the light at a site. The samples are taken in a few batches, and the batches' spread
 * gives the variance. That credits the evenness of the samples, which a variance of single samples
 * would not, so the denoiser leaves a well-sampled shadow sharp. */
#include "tools/scenec/light/estimate.h"

#define BATCH_COUNT 4u

/* A site is given up as buried after this many paths that find no light and only insides. */
#define BURIED_SAMPLES 24u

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
    return (sp_gatherer){
        .position = sp_v3_add(start, aside), .normal = site->normal, .first = true};
}

/* A site with few neighbours gets little from the denoiser, so it takes more samples itself. */
static uint32_t samples_for(const sp_sites *sites, uint32_t index, uint32_t samples)
{
    uint32_t link_count = 0;
    for (int way = 0; way < 4; way++)
        link_count += sites->links[index].next[way] / 4 != index;
    return link_count <= 2 ? 2 * samples : samples;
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

/* Adds a sample to the parts that it belongs to. False if it brought no light. */
static bool add_sample(sp_estimate sums[SP_LIGHT_PARTS], const sp_light_sample *sample,
                       sp_vec3 normal)
{
    bool lit = false;
    for (int i = 0; i < SP_ARRIVAL_COUNT; i++) {
        const sp_arrival *arrival = &sample->arrivals[i];
        float luminance = sp_luminance(arrival->irradiance);
        if (!(luminance > 0 && luminance < FLT_MAX))
            continue;
        sp_estimate *sum = &sums[i == SP_FROM_AROUND ? SP_LIGHT_SOFT : SP_LIGHT_SHARP];
        float cosine = sp_v3_dot(arrival->direction, normal);
        sum->color = sp_v3_add_scaled(sum->color, arrival->irradiance, cosine);
        sum->direction = sp_v3_add_scaled(sum->direction, arrival->direction, luminance);
        lit = true;
    }
    return lit;
}

/* A room shows itself in a fair share of a site's paths, even from its corners. */
static bool is_cramped(const uint32_t seen[SP_OUTLOOK_COUNT], uint32_t samples)
{
    /* Behind one-sided faces the void is the outside of a level. Elsewhere it is the night sky. */
    bool behind = 8 * seen[SP_SEES_BACK] > samples;
    uint32_t open = seen[SP_SEES_OPEN] + (behind ? 0 : seen[SP_SEES_VOID]);
    return 10 * open < samples || (behind && seen[SP_SEES_BACK] + seen[SP_SEES_VOID] > 3 * open / 2);
}

sp_site_light sp_site_trace(const sp_sites *sites, uint32_t index, uint32_t samples)
{
    const sp_site *site = &sites->list.items[index];
    samples = samples_for(sites, index, samples);
    uint32_t batch_count = sp_min_u32(samples, BATCH_COUNT);
    sp_vec3 batches[SP_LIGHT_PARTS][BATCH_COUNT];
    uint32_t seen[SP_OUTLOOK_COUNT] = {0};
    bool lit = false;
    sp_site_light light = {0};
    sp_sampler sampler = sp_sampler_seeded(index);
    for (uint32_t batch = 0; batch < batch_count; batch++) {
        uint32_t end = samples * (batch + 1) / batch_count;
        float per_sample = 1 / (float)(end - sampler.index);
        sp_estimate sums[SP_LIGHT_PARTS] = {0};
        for (; sampler.index < end; sampler.index++) {
            if (sampler.index == BURIED_SAMPLES && !lit &&
                seen[SP_SEES_OPEN] + seen[SP_SEES_NEAR] == 0 &&
                seen[SP_SEES_VOID] < BURIED_SAMPLES / 2)
                return (sp_site_light){.cramped = true};
            sp_gatherer gatherer = start_of(sites, site, &sampler);
            sp_light_sample sample = sp_trace(sites->tracer, &gatherer, &sampler);
            lit |= add_sample(sums, &sample, gatherer.normal);
            seen[sample.outlook]++;
        }
        for (int part = 0; part < SP_LIGHT_PARTS; part++) {
            sp_estimate *mean = &light.parts[part];
            batches[part][batch] = sp_v3_scale(sums[part].color, per_sample);
            mean->color = sp_v3_add_scaled(mean->color, sums[part].color, 1 / (float)samples);
            mean->direction =
                sp_v3_add_scaled(mean->direction, sums[part].direction, 1 / (float)samples);
        }
    }
    light.cramped = is_cramped(seen, samples);
    for (int part = 0; part < SP_LIGHT_PARTS; part++)
        light.parts[part].variance =
            variance_of_mean(batches[part], batch_count, light.parts[part].color);
    return light;
}
