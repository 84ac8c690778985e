/* The atmosphere, and how much light its fog lets through. */
#include "runtime/core/base/elementary.h"
#include "runtime/core/base/vec.h"
#include "runtime/core/effects/fog_volume.h"
#include "runtime/core/pack/pack.h"

/* exp() of this is far from overflow, and fog that dense is opaque anyway. */
#define FOG_MAX_EXPONENT 60.0f

_Static_assert(SP_MAX_FOG_ROWS == SP_DISK_MAX_FOG_ROWS &&
                   SP_MAX_FOG_VOLUMES == SP_DISK_MAX_FOG_VOLUMES,
               "the API and the format agree");

/* The address is kept in words, which leave sp_atmosphere its alignment. */
typedef union fog_source {
    uint32_t words[2];
    const sp_pack *pack;
} fog_source;

sp_status sp_fog_table_get(const sp_pack *pack, const sp_fog_row **rows, uint32_t *count)
{
    *count = sp_min_u32(SP_COUNT(pack, FOG_TABLE), SP_DISK_MAX_FOG_ROWS);
    *rows = (const sp_fog_row *)SP_ARRAY(pack, FOG_TABLE);
    return *count > 0 ? SP_OK : SP_ERR_MISSING;
}

sp_status sp_atmosphere_get(const sp_pack *pack, sp_atmosphere *atmosphere)
{
    const sp_disk_atmosphere *record = SP_AT(pack, ATMOSPHERE, 0);
    *atmosphere = (sp_atmosphere){0};
    if (!record)
        return SP_OK;
    if (record->fog > SP_DISK_FOG_HEIGHT || !(record->end > record->start) ||
        !(record->density >= 0) || !(record->falloff > 0))
        return SP_ERR_CORRUPT;
    bool has_table = SP_COUNT(pack, FOG_TABLE) > 0;
    fog_source source = {{0}};
    if (has_table || SP_COUNT(pack, FOG_VOLUMES) > 0)
        source.pack = pack;
    *atmosphere = (sp_atmosphere){
        .fog = has_table ? SP_FOG_TABLE : record->fog,
        .flags = record->flags,
        .color = {record->color[0], record->color[1], record->color[2]},
        .start = record->start,
        .end = record->end,
        .density = record->density,
        .height = record->height,
        .falloff = record->falloff,
        .sky_rotation = record->sky_rotation,
        .private_pack = {source.words[0], source.words[1]},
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

static float look_up_fog(const sp_pack *pack, float distance)
{
    const sp_fog_row *rows;
    uint32_t count;
    if (!pack || sp_fog_table_get(pack, &rows, &count) != SP_OK)
        return 1;
    float share = rows[0].transmittance;
    for (uint32_t i = 1; i < count; i++) {
        float along = (distance - rows[i - 1].distance) / (rows[i].distance - rows[i - 1].distance);
        share += (rows[i].transmittance - rows[i - 1].transmittance) * sp_clamp(along, 0, 1);
    }
    return sp_clamp(share, 0, 1);
}

static float air_transmittance(const sp_atmosphere *atmosphere, const sp_pack *pack, sp_vec3 eye,
                               sp_vec3 point)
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
    case SP_FOG_TABLE:
        return look_up_fog(pack, distance);
    default:
        return 1;
    }
}

float sp_fog_transmittance(const sp_atmosphere *atmosphere, sp_vec3 eye, sp_vec3 point)
{
    fog_source source = {{atmosphere->private_pack[0], atmosphere->private_pack[1]}};
    float share = air_transmittance(atmosphere, source.pack, eye, point);
    sp_fog_volume volume;
    for (uint32_t i = 0; source.pack && sp_fog_volume_get(source.pack, i, &volume) == SP_OK; i++)
        share *= sp_expf(-sp_fog_optical_depth(&volume, eye, point));
    return share;
}
