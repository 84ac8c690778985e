/* Light as it leaves its sources: the lamps that a renderer adds, and the sky. */
#include "runtime/core/base/elementary.h"
#include "runtime/core/light/light.h"

sp_incident sp_light_incident(const sp_light *light, sp_vec3 point)
{
    sp_incident incident = {.direction = sp_v3_negate(light->direction), .distance = FLT_MAX};
    float strength = light->intensity;
    if (light->type != SP_LIGHT_SUN) {
        incident.direction = sp_v3_normalize(sp_v3_sub(light->position, point));
        incident.distance = sp_v3_distance(light->position, point);
        float reach = sp_max(incident.distance, sp_max(light->radius, SP_LIGHT_CORE));
        strength /= reach * reach;
        strength *= sp_range_falloff(incident.distance, light->range);
    }
    float cosine = -sp_v3_dot(incident.direction, light->direction);
    if (light->type == SP_LIGHT_SPOT)
        strength *= sp_spot_falloff(cosine, sp_cosf(sp_radians(light->inner)),
                                    sp_cosf(sp_radians(light->outer)));
    if (light->type == SP_LIGHT_AREA)
        strength *= sp_max(cosine, 0);
    sp_v3_store(incident.irradiance, sp_v3_scale(sp_v3_load(light->color), strength));
    return incident;
}

sp_cube_point sp_cube_locate(sp_vec3 direction)
{
    int axis = sp_v3_largest_axis(sp_v3_abs(direction));
    float major = sp_v3_axis(direction, axis);
    float sign = major < 0 ? -1 : 1;
    float right = axis == 0 ? -sign * direction.z : axis == 1 ? direction.x : sign * direction.x;
    float down = axis == 1 ? sign * direction.z : -direction.y;
    float half = 0.5f / sp_max(fabsf(major), FLT_MIN);
    return (sp_cube_point){2 * (uint32_t)axis + (major < 0), right * half + 0.5f,
                           down * half + 0.5f};
}

static sp_status find_sky(const sp_pack *pack, const sp_disk_sky **found)
{
    const sp_disk_sky *sky = SP_AT(pack, SKY, 0);
    if (!sky)
        return SP_ERR_MISSING;
    if (sky->side == 0 || sky->side > SP_DISK_MAX_SKY_SIDE ||
        6 * sky->side * sky->side != SP_COUNT(pack, SKY_TEXELS))
        return SP_ERR_CORRUPT;
    *found = sky;
    return SP_OK;
}

sp_status sp_sky_get(const sp_pack *pack, sp_sky *sky)
{
    *sky = (sp_sky){0};
    const sp_disk_sky *record = NULL;
    sp_status status = find_sky(pack, &record);
    if (status != SP_OK)
        return status;
    sky->texels = SP_ARRAY(pack, SKY_TEXELS);
    sky->side = record->side;
    sky->scale = record->scale;
    sp_harmonics_add(&sky->light, &record->light, 1);
    return SP_OK;
}

void sp_sky_radiance(const sp_pack *pack, sp_vec3 direction, float radiance[3])
{
    sp_v3_store(radiance, sp_v3_splat(0));
    const sp_disk_sky *sky = NULL;
    if (find_sky(pack, &sky) != SP_OK)
        return;
    sp_cube_point point = sp_cube_locate(direction);
    const uint32_t *face = SP_ARRAY(pack, SKY_TEXELS) + point.face * sky->side * sky->side;
    float side = (float)sky->side;
    sp_vec3 value = sp_hdr_filter(face, sky->side, sky->side, point.s * side, point.t * side);
    sp_v3_store(radiance, sp_v3_scale(value, sky->scale));
}
