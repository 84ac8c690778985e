/* Measures the light at a site. The samples are taken in a few batches, and the batches' spread
 * gives the variance. That credits the evenness of the samples, which a variance of single samples
 * would not, so the denoiser leaves a well-sampled shadow sharp. */
#include "tools/scenec/light/estimate.h"

#define BATCH_COUNT 4u

/* A site is given up as buried after this many paths that find no light and no way out. */
#define BURIED_SAMPLES 16u

/* Where a path starts: anywhere in a diamond around the site, which smooths shadows' edges. */
static sp_gatherer start_of(const sp_site *site, sp_sampler *sampler)
{
    sp_vec2 choice = sp_choose_pair(sampler, SP_CHOOSE_START);
    sp_vec3 start = sp_v3_add_scaled(site->position, site->face, site->rise);
    start = sp_v3_add_scaled(start, site->steps[0], (choice.x + choice.y - 1) * site->spread);
    start = sp_v3_add_scaled(start, site->steps[1], (choice.x - choice.y) * site->spread);
    return (sp_gatherer){.position = start, .normal = site->normal, .first = true};
}

/* A site with few neighbours gets little from the denoiser, so it takes more samples itself. */
static uint32_t samples_for(const sp_sites *sites, uint32_t index, uint32_t samples)
{
    uint32_t link_count = 0;
    for (int way = 0; way < 4; way++)
        link_count += sites->links[index].next[way] != SP_NONE;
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

sp_site_light sp_site_trace(const sp_sites *sites, uint32_t index, uint32_t samples)
{
    const sp_site *site = &sites->list.items[index];
    samples = samples_for(sites, index, samples);
    uint32_t batch_count = sp_min_u32(samples, BATCH_COUNT);
    sp_vec3 batches[SP_LIGHT_PARTS][BATCH_COUNT] = {0};
    sp_site_light light = {.buried = 1};
    sp_sampler sampler = sp_sampler_seeded(index);
    for (uint32_t batch = 0; batch < batch_count; batch++) {
        uint32_t end = samples * (batch + 1) / batch_count;
        float per_sample = 1 / (float)(end - sampler.index);
        for (; sampler.index < end; sampler.index++) {
            if (light.buried && sampler.index == BURIED_SAMPLES)
                return light;
            sp_gatherer gatherer = start_of(site, &sampler);
            sp_light_sample sample = sp_trace(sites->tracer, &gatherer, &sampler);
            light.buried &= sample.inside;
            for (int i = 0; i < SP_ARRIVAL_COUNT; i++) {
                const sp_arrival *arrival = &sample.arrivals[i];
                float luminance = sp_luminance(arrival->irradiance);
                if (!(luminance > 0 && luminance < FLT_MAX))
                    continue;
                int part = i == SP_FROM_AROUND ? SP_LIGHT_SOFT : SP_LIGHT_SHARP;
                sp_estimate *sum = &light.parts[part];
                sp_vec3 color =
                    sp_v3_scale(arrival->irradiance, sp_v3_dot(arrival->direction, site->normal));
                batches[part][batch] = sp_v3_add_scaled(batches[part][batch], color, per_sample);
                sum->color = sp_v3_add_scaled(sum->color, color, 1 / (float)samples);
                sum->direction = sp_v3_add_scaled(sum->direction, arrival->direction,
                                                  luminance / (float)samples);
                light.buried = 0;
            }
        }
    }
    for (int part = 0; part < SP_LIGHT_PARTS; part++)
        light.parts[part].variance =
            variance_of_mean(batches[part], batch_count, light.parts[part].color);
    return light;
}
