/* Boxes of fog, by the Beer-Lambert law. A density texture is integrated by the midpoint rule, with
 * the same steps as the renderer's shaders/fog.glsl, so that the two agree. */
#include "runtime/core/effects/fog_volume.h"

#include "runtime/core/base/vec.h"
#include "runtime/core/pack/pack.h"

uint32_t sp_fog_volume_count(const sp_pack *pack)
{
    return sp_min_u32(SP_COUNT(pack, FOG_VOLUMES), SP_DISK_MAX_FOG_VOLUMES);
}

sp_status sp_fog_volume_get(const sp_pack *pack, uint32_t index, sp_fog_volume *volume)
{
    *volume = (sp_fog_volume){0};
    if (index >= sp_fog_volume_count(pack))
        return SP_ERR_ARGUMENT;
    const sp_disk_fog_volume *record = &SP_ARRAY(pack, FOG_VOLUMES)[index];
    const uint32_t *size = record->size;
    uint32_t texel_count = size[0] * size[1] * size[2];
    bool sound = record->density >= 0 && record->density <= FLT_MAX &&
                 (uint64_t)record->first_texel + texel_count <= SP_COUNT(pack, FOG_TEXELS);
    for (int axis = 0; axis < 3; axis++) {
        float extent = record->bounds.high[axis] - record->bounds.low[axis];
        sound &= extent > 0 && extent <= FLT_MAX && size[axis] <= SP_DISK_MAX_FOG_SIDE &&
                 (texel_count > 0 || size[axis] == 0);
    }
    if (!sound)
        return SP_ERR_CORRUPT;
    if (texel_count > 0)
        volume->texels = &SP_ARRAY(pack, FOG_TEXELS)[record->first_texel];
    memcpy(volume->counts, size, sizeof volume->counts);
    volume->bounds = sp_box_load(&record->bounds);
    volume->density = record->density;
    volume->flags = record->flags;
    memcpy(volume->color, record->color, sizeof volume->color);
    return SP_OK;
}

/* The texture at `start + t * step`, where the box runs from 0 to 1. */
static float sample_fog_texture(const sp_fog_volume *volume, const float start[3],
                                const float step[3], float t)
{
    static const uint8_t slowest_first[3] = {1, 2, 0};
    float sum = 0;
    for (uint32_t corner = 0; corner < 8; corner++) {
        uint32_t index = 0;
        float weight = 1;
        for (uint32_t i = 0; i < 3; i++) {
            uint32_t axis = slowest_first[i];
            uint32_t size = volume->counts[axis];
            float place = (start[axis] + t * step[axis]) * (float)size - 0.5f;
            place = sp_clamp(place, 0, (float)(size - 1));
            uint32_t below = (uint32_t)place;
            uint32_t is_upper = corner >> i & 1;
            index = index * size + sp_min_u32(below + is_upper, size - 1);
            weight *= is_upper ? place - (float)below : 1 - (place - (float)below);
        }
        sum += weight * (float)volume->texels[index];
    }
    return sum / UINT8_MAX;
}

float sp_fog_optical_depth(const sp_fog_volume *volume, sp_vec3 eye, sp_vec3 point)
{
    float start[3];
    float step[3];
    float enter = 0;
    float leave = 1;
    for (int axis = 0; axis < 3; axis++) {
        float low = sp_v3_axis(volume->bounds.low, axis);
        float extent = sp_v3_axis(volume->bounds.high, axis) - low;
        start[axis] = (sp_v3_axis(eye, axis) - low) / extent;
        step[axis] = (sp_v3_axis(point, axis) - low) / extent - start[axis];
        if (step[axis] != 0) {
            float at_low = -start[axis] / step[axis];
            float at_high = (1 - start[axis]) / step[axis];
            enter = sp_max(enter, sp_min(at_low, at_high));
            leave = sp_min(leave, sp_max(at_low, at_high));
        } else if (start[axis] < 0 || start[axis] > 1) {
            return 0;
        }
    }
    if (!(leave > enter))
        return 0;
    float piece = (leave - enter) / SP_FOG_STEPS;
    float sum = volume->texels ? 0 : SP_FOG_STEPS;
    for (int i = 0; volume->texels && i < SP_FOG_STEPS; i++)
        sum += sample_fog_texture(volume, start, step, enter + ((float)i + 0.5f) * piece);
    return volume->density * sp_v3_distance(eye, point) * piece * sum;
}
