/* The atmosphere, and how much light its fog lets through. */
#include "runtime/core/base/elementary.h"
#include "runtime/core/base/vec.h"
#include "runtime/core/pack/pack.h"
#include "scenepack/effects.h"

/* exp() of this is far from overflow, and fog that dense is opaque anyway. */
#define FOG_MAX_EXPONENT 60.0f

sp_status sp_atmosphere_get(const sp_pack *pack, sp_atmosphere *atmosphere)
{
    const sp_disk_atmosphere *record = SP_AT(pack, ATMOSPHERE, 0);
    *atmosphere = (sp_atmosphere){0};
    if (!record)
        return SP_OK;
    if (record->fog > SP_DISK_FOG_HEIGHT || !(record->end > record->start) ||
        !(record->density >= 0) || !(record->falloff > 0))
        return SP_ERR_CORRUPT;
    *atmosphere = (sp_atmosphere){
        .fog = record->fog,
        .flags = record->flags,
        .color = {record->color[0], record->color[1], record->color[2]},
        .start = record->start,
        .end = record->end,
        .density = record->density,
        .height = record->height,
        .falloff = record->falloff,
        .sky_rotation = record->sky_rotation,
    };
    return SP_OK;
}

/* The mean density between two heights, as a multiple of the stated one. It is worked upward from
 * the lower, so that nothing overflows; `flat` is where the quotient's limit serves better. */
static float mean_fog_density(const sp_atmosphere *atmosphere, float a, float b)
{
    const float flat = 0.001f;
    float depth = (atmosphere->height - sp_min(a, b)) / atmosphere->falloff;
    float climb = fabsf(a - b) / atmosphere->falloff;
    float thinning = climb > flat ? (1 - sp_expf(-climb)) / climb : 1 - climb / 2;
    return sp_expf(sp_min(depth, FOG_MAX_EXPONENT)) * thinning;
}

float sp_fog_transmittance(const sp_atmosphere *atmosphere, sp_vec3 eye, sp_vec3 point)
{
    float distance = sp_v3_distance(eye, point);
    switch (atmosphere->fog) {
    case SP_FOG_LINEAR:
        return sp_clamp((atmosphere->end - distance) / (atmosphere->end - atmosphere->start), 0, 1);
    case SP_FOG_EXPONENTIAL:
        return sp_expf(-atmosphere->density * distance);
    case SP_FOG_HEIGHT:
        return sp_expf(-atmosphere->density * distance *
                       mean_fog_density(atmosphere, eye.y, point.y));
    default:
        return 1;
    }
}
