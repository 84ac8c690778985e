/* The sky as a source. It is split at a few times its mean brightness. Paths find what is below
 * that well enough by themselves, and what is above, such as a photographed sun, is sampled
 * directly. The two parts add up exactly, so they need no MIS weights. */
#include "tools/scenec/light/sources.h"

#include "tools/common/base/cdf.h"
#include "tools/scenec/light/encode.h"

#define CLAMP_OVER_MEAN 4.0

/* Peaks with less than this share of the sky's light are not worth a shadow ray at each bounce. */
#define MIN_PEAK_SHARE 0.03

static sp_vec3 sky_texel(const sp_sky_light *sky, uint32_t texel)
{
    return sp_v3_scale(sp_hdr_load(sky->map.texels[texel]), sky->map.scale);
}

static void find_peaks(sp_arena *arena, sp_sky_light *sky)
{
    uint32_t side = sky->map.side;
    /* The constant term of irradiance is pi times the mean radiance. */
    double mean = sp_luminance(sp_v3_load(sky->map.light.terms[0])) / SP_PI;
    sky->clamp = (float)(CLAMP_OVER_MEAN * mean);
    double excess = 0;
    for (uint32_t i = 0; i < 6 * side * side; i++) {
        float above = sp_luminance(sky_texel(sky, i)) - sky->clamp;
        if (above > 0) {
            excess += above * sp_cube_solid_angle(side, i);
            *SP_PUSH(arena, sky->peaks) = i;
            *SP_PUSH(arena, sky->peak_cdf) = excess;
        }
    }
    if (excess <= MIN_PEAK_SHARE * 4 * SP_PI * mean) {
        sky->peaks.count = 0;
        sky->clamp = FLT_MAX;
    }
}

sp_sky_light sp_sky_light_make(sp_arena *arena, const sp_pack *pack)
{
    sp_sky_light sky = {0};
    if (sp_sky_get(pack, &sky.map) == SP_OK)
        find_peaks(arena, &sky);
    return sky;
}

sp_vec3 sp_sky_clamped(const sp_sky_light *sky, sp_vec3 direction)
{
    if (!sky->map.texels)
        return sp_v3_splat(0);
    uint32_t side = sky->map.side;
    sp_cube_point point = sp_cube_locate(direction);
    uint32_t x = (uint32_t)sp_clamp(point.s * (float)side, 0, (float)(side - 1));
    uint32_t y = (uint32_t)sp_clamp(point.t * (float)side, 0, (float)(side - 1));
    sp_vec3 radiance = sky_texel(sky, (point.face * side + y) * side + x);
    float luminance = sp_luminance(radiance);
    return luminance > sky->clamp ? sp_v3_scale(radiance, sky->clamp / luminance) : radiance;
}

/* Any peak stands for the luminance of them all. */
sp_light_sample sp_sky_sample_peak(const sp_sky_light *sky, const sp_shading_point *point,
                                   sp_sampler *sampler)
{
    if (sky->peaks.count == 0)
        return (sp_light_sample){0};
    double total = sky->peak_cdf.items[sky->peaks.count - 1];
    uint32_t texel = sky->peaks.items[sp_cdf_search(sky->peak_cdf.items, sky->peaks.count,
                                                    sp_sampler_1d(sampler, SP_DIM_SUN) * total)];
    sp_vec2 within = sp_sampler_2d(sampler, SP_DIM_ON_SUN);
    sp_cube_point on_cube = sp_cube_texel(sky->map.side, texel);
    on_cube.s += (within.x - 0.5f) / (float)sky->map.side;
    on_cube.t += (within.y - 0.5f) / (float)sky->map.side;
    sp_vec3 direction = sp_v3_normalize(sp_cube_direction(on_cube));
    sp_vec3 radiance = sky_texel(sky, texel);
    return (sp_light_sample){direction,
                             sp_v3_scale(radiance, (float)total / sp_luminance(radiance)),
                             {point->position, direction, INFINITY, 0}};
}
