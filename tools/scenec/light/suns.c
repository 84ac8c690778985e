/* Suns and the sky. The sky is split at a few times its mean brightness. Paths find what is below
 * that well enough by themselves, and what is above, such as a photographed sun, is aimed at. The
 * two parts add up exactly, so they need no weighing against each other. */
#include "tools/scenec/light/sources.h"

#include "tools/common/base/cdf.h"
#include "tools/scenec/light/encode.h"

#define CLAMP_OVER_MEAN 4.0

/* Peaks with less than this share of the sky's light are not worth a shadow ray at each bounce. */
#define MIN_PEAK_SHARE 0.03

static sp_vec3 sky_texel(const sp_suns *suns, uint32_t texel)
{
    return sp_v3_scale(sp_hdr_load(suns->sky.texels[texel]), suns->sky.scale);
}

static void find_peaks(sp_arena *arena, sp_suns *suns)
{
    uint32_t side = suns->sky.side;
    /* The constant term of irradiance is pi times the mean radiance. */
    double mean = sp_luminance(sp_v3_load(suns->sky.light.terms[0])) / SP_PI;
    suns->clamp = (float)(CLAMP_OVER_MEAN * mean);
    double excess = 0;
    for (uint32_t i = 0; i < 6 * side * side; i++) {
        float above = sp_luminance(sky_texel(suns, i)) - suns->clamp;
        if (above > 0) {
            excess += above * sp_cube_solid_angle(side, i);
            *SP_PUSH(arena, suns->peaks) = i;
            *SP_PUSH(arena, suns->peak_cdf) = excess;
        }
    }
    if (excess <= MIN_PEAK_SHARE * 4 * SP_PI * mean) {
        suns->peaks.count = 0;
        suns->clamp = FLT_MAX;
    }
}

sp_suns sp_suns_make(sp_arena *arena, const sp_pack *pack)
{
    sp_suns suns = {0};
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHTS); i++) {
        const sp_disk_light *light = &SP_ARRAY(pack, LIGHTS)[i];
        if (light->type == SP_DISK_LIGHT_SUN && light->bake != SP_DISK_BAKE_NONE &&
            light->intensity > 0)
            *SP_PUSH(arena, suns.lights) = light;
    }
    if (sp_sky_get(pack, &suns.sky) == SP_OK)
        find_peaks(arena, &suns);
    return suns;
}

sp_vec3 sp_suns_clamped_sky(const sp_suns *suns, sp_vec3 direction)
{
    if (!suns->sky.texels)
        return sp_v3_splat(0);
    uint32_t side = suns->sky.side;
    sp_cube_point point = sp_cube_locate(direction);
    uint32_t x = (uint32_t)sp_clamp(point.s * (float)side, 0, (float)(side - 1));
    uint32_t y = (uint32_t)sp_clamp(point.t * (float)side, 0, (float)(side - 1));
    sp_vec3 radiance = sky_texel(suns, (point.face * side + y) * side + x);
    float luminance = sp_luminance(radiance);
    return luminance > suns->clamp ? sp_v3_scale(radiance, suns->clamp / luminance) : radiance;
}

static float peaks_weight(const sp_suns *suns)
{
    return suns->peaks.count > 0 ? (float)suns->peak_cdf.items[suns->peaks.count - 1] : 0;
}

/* `choice` runs from 0 to 1. Any peak stands for the luminance of them all. */
static sp_light_sample sample_peak(const sp_suns *suns, float choice, sp_vec2 within)
{
    double wanted = (double)choice * peaks_weight(suns);
    size_t peak = sp_cdf_search(suns->peak_cdf.items, suns->peaks.count, wanted);
    sp_cube_point point = sp_cube_texel(suns->sky.side, suns->peaks.items[peak]);
    point.s += (within.x - 0.5f) / (float)suns->sky.side;
    point.t += (within.y - 0.5f) / (float)suns->sky.side;
    sp_vec3 radiance = sky_texel(suns, suns->peaks.items[peak]);
    return (sp_light_sample){sp_v3_normalize(sp_cube_direction(point)),
                             sp_v3_scale(radiance, peaks_weight(suns) / sp_luminance(radiance)),
                             INFINITY};
}

static sp_light_sample sample_sun(const sp_disk_light *sun, sp_vec2 within)
{
    sp_vec3 direction = sp_v3_negate(sp_v3_load(sun->direction));
    if (sun->radius > 0) {
        sp_frame frame = sp_frame_around(direction);
        direction =
            sp_v3_add_scaled(direction, sp_on_disc(&frame, within), sp_radians(sun->radius));
    }
    return (sp_light_sample){sp_v3_normalize(direction),
                             sp_v3_scale(sp_v3_load(sun->color), sun->intensity), INFINITY};
}

static float sun_weight(const sp_disk_light *sun, const sp_shading_point *point)
{
    if (point->first && sun->bake != SP_DISK_BAKE_ALL)
        return 0;
    float facing = sp_radians(sun->radius) - sp_v3_dot(point->normal, sp_v3_load(sun->direction));
    return sun->intensity * (sp_point_is_probe(point) ? 1 : sp_clamp(facing, 0, 1));
}

bool sp_suns_sample(const sp_suns *suns, const sp_shading_point *point, sp_sampler *sampler,
                    sp_light_sample *incident)
{
    float total = peaks_weight(suns);
    for (size_t i = 0; i < suns->lights.count; i++)
        total += sun_weight(suns->lights.items[i], point);
    if (total <= 0)
        return false;

    float choice = sp_sampler_1d(sampler, SP_DIM_SUN) * total;
    sp_vec2 within = sp_sampler_2d(sampler, SP_DIM_ON_SUN);
    const sp_disk_light *sun = NULL;
    float weight = peaks_weight(suns);
    for (size_t i = 0; i < suns->lights.count && choice >= weight; i++) {
        float next = sun_weight(suns->lights.items[i], point);
        if (next > 0) {
            choice -= weight;
            weight = next;
            sun = suns->lights.items[i];
        }
    }
    *incident = sun ? sample_sun(sun, within) : sample_peak(suns, choice / weight, within);
    incident->irradiance = sp_v3_scale(incident->irradiance, total / weight);
    return true;
}
