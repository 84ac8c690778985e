/* Harmonics, and the geometry of a cube map. */
#include "tools/scenec/light/encode.h"

sp_disk_harmonics sp_harmonics_encode(const sp_harmonics *light)
{
    float peak = 0;
    for (int i = 0; i < SP_HARMONIC_TERMS; i++)
        peak = sp_max(sp_v3_largest(sp_v3_abs(sp_v3_load(light->terms[i]))), peak);
    sp_disk_harmonics stored = {0};
    if (!isnormal(peak / INT16_MAX))
        return stored;
    stored.scale = peak / INT16_MAX;
    for (int i = 0; i < SP_HARMONIC_TERMS; i++) {
        for (int k = 0; k < 3; k++)
            stored.coefficients[i][k] =
                (int16_t)roundf(sp_clamp(light->terms[i][k] / peak, -1, 1) * INT16_MAX);
    }
    return stored;
}

sp_vec3 sp_cube_direction(sp_cube_point point)
{
    float sign = point.face % 2 ? -1 : 1;
    float right = 2 * point.s - 1;
    float down = 2 * point.t - 1;
    if (point.face / 2 == 0)
        return sp_v3(sign, -down, -sign * right);
    if (point.face / 2 == 1)
        return sp_v3(right, sign, sign * down);
    return sp_v3(sign * right, -down, sign);
}

sp_cube_point sp_cube_texel(uint32_t side, uint32_t texel)
{
    uint32_t row = texel / side;
    return (sp_cube_point){row / side, ((float)(texel % side) + 0.5f) / (float)side,
                           ((float)(row % side) + 0.5f) / (float)side};
}

float sp_cube_solid_angle(uint32_t side, uint32_t texel)
{
    if (side == 1)
        return 4 * SP_PI / 6;
    float reach = sp_v3_length(sp_cube_direction(sp_cube_texel(side, texel)));
    return 4 / ((float)(side * side) * reach * reach * reach);
}
