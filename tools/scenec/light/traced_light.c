/* Collects the work items of a final gather, and filters their light. */
#include "tools/scenec/light/traced_light.h"

#include "tools/scenec/light/denoise.h"
#include "tools/scenec/light/sun_edges.h"
#include "tools/scenec/light/terminators.h"

sp_traced_light sp_traced_light_make(sp_arena *arena, size_t count)
{
    sp_traced_light traced = {.sunlight = SP_NEW(arena, sp_vec3, count),
                              .clearances = SP_NEW(arena, float, count),
                              .enclosed = SP_NEW(arena, bool, count)};
    for (int part = 0; part < SP_LIGHT_PARTS; part++)
        traced.parts[part] = SP_NEW(arena, sp_estimate, count);
    for (int kind = 0; kind < SP_OUTLIER_KINDS; kind++)
        traced.outliers[kind] = SP_NEW(arena, sp_vec3, count);
    return traced;
}

void sp_traced_light_put(const sp_traced_light *traced, sp_interval range,
                         const sp_sample_light *light)
{
    for (uint32_t i = range.first; i < range.end; i++, light++) {
        for (int part = 0; part < SP_LIGHT_PARTS; part++)
            traced->parts[part][i] = light->parts[part];
        for (int kind = 0; kind < SP_OUTLIER_KINDS; kind++)
            traced->outliers[kind][i] = light->outliers[kind];
        traced->sunlight[i] = light->sunlight;
        traced->clearances[i] = light->clearance;
        traced->enclosed[i] = light->enclosed;
    }
}

static void smooth_sun_edges(sp_build *build, const sp_texel_samples *samples, sp_vec3 *sunlight,
                             sp_estimate *direct)
{
    for (size_t i = 0; i < samples->list.count; i++)
        direct[i].color = sp_v3_sub(direct[i].color, sunlight[i]);
    sp_smooth_sun_edges(build, samples, sunlight);
    for (size_t i = 0; i < samples->list.count; i++)
        direct[i].color = sp_v3_max(sp_v3_add(direct[i].color, sunlight[i]), sp_v3_splat(0));
}

sp_estimate *sp_traced_light_filter(sp_build *build, const sp_texel_samples *samples, bool denoise,
                                    uint32_t quality, const sp_traced_light *traced)
{
    const sp_punctual_lights *lights = &samples->tracer->punctual;
    if (denoise && lights->list.count > lights->lamp_count)
        smooth_sun_edges(build, samples, traced->sunlight, traced->parts[SP_LIGHT_DIRECT]);
    for (int part = 0; part < SP_LIGHT_PARTS && denoise; part++)
        sp_denoise(build, samples, traced->clearances, part, quality, traced->parts[part]);
    if (denoise)
        sp_soften_terminators(build, samples, traced->parts[SP_LIGHT_DIRECT]);
    sp_estimate *light = sp_sum_parts(traced->parts, samples->list.count);
    for (int kind = SP_OUTLIER_KINDS; kind-- > 0;) {
        if (denoise)
            sp_spread_outliers(build, samples, kind, traced->outliers[kind], light);
        for (size_t i = 0; i < samples->list.count && !denoise; i++)
            light[i].color = sp_v3_add(light[i].color, traced->outliers[kind][i]);
    }
    return light;
}
