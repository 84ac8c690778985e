/* Collects the work items of a final gather, and filters their light. */
#include "tools/scenec/light/traced_light.h"

#include "tools/scenec/light/denoise.h"

sp_traced_light sp_traced_light_make(sp_arena *arena, size_t count)
{
    sp_traced_light traced = {.clearances = SP_NEW(arena, float, count),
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
        traced->clearances[i] = light->clearance;
        traced->enclosed[i] = light->enclosed;
    }
}

sp_estimate *sp_traced_light_filter(sp_build *build, const sp_texel_samples *samples, bool denoise,
                                    uint32_t quality, const sp_traced_light *traced)
{
    for (int part = 0; part < SP_LIGHT_PARTS && denoise; part++)
        sp_denoise(build, samples, traced->clearances, part, quality, traced->parts[part]);
    sp_estimate *light = sp_sum_parts(traced->parts, samples->list.count);
    for (int kind = SP_OUTLIER_KINDS; kind-- > 0;) {
        if (denoise)
            sp_spread_outliers(build, samples, kind, traced->outliers[kind], light);
        for (size_t i = 0; i < samples->list.count && !denoise; i++)
            light[i].color = sp_v3_add(light[i].color, traced->outliers[kind][i]);
    }
    return light;
}
