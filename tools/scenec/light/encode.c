/* RGB9E5 texels, harmonics, and the geometry of a cube map. */
#include "tools/scenec/light/encode.h"

uint32_t sp_hdr_texel(sp_vec3 color)
{
    /* The least exponent at which the largest part still rounds to nine bits. */
    int exponent = 0;
    frexpf(sp_v3_largest(color) * (512 / 511.5f), &exponent);
    exponent = sp_v3_largest(color) > 0 && exponent > -15 ? exponent + 15 : 0;
    float per_unit = ldexpf(1, 24 - exponent);
    uint32_t texel = (uint32_t)exponent << 27;
    for (int i = 0; i < 3; i++)
        texel |= (uint32_t)sp_clamp(sp_v3_axis(color, i) * per_unit + 0.5f, 0, 511) << 9 * i;
    return texel;
}

static sp_vec3 storable(sp_vec3 color)
{
    const float brightest = 1e30f;
    return sp_v3_min(sp_v3_max(color, sp_v3_splat(0)), sp_v3_splat(brightest));
}

float sp_hdr_encode(const sp_vec3 *colors, size_t count, uint32_t *texels)
{
    const float darkest = 1e-20f;
    float peak = darkest;
    for (size_t i = 0; i < count; i++)
        peak = sp_max(peak, sp_v3_largest(storable(colors[i])));
    /* A power of two that brings the peak just under 2^15, which a half float can hold too. */
    int exponent = 0;
    frexpf(peak, &exponent);
    float scale = ldexpf(1, exponent - 15);
    for (size_t i = 0; i < count; i++)
        texels[i] = sp_hdr_texel(sp_v3_scale(storable(colors[i]), 1 / scale));
    return scale;
}

void sp_harmonics_receive(sp_harmonics *sum, sp_vec3 direction, sp_vec3 irradiance)
{
    /* To second order max(t, 0) is 1/4 + t/2 + 5/16 P2(t). These factors spell that out in the
     * polynomial's terms, with t the cosine between the normal and the light. */
    static const float factors[SP_HARMONIC_TERMS] = {1 / 4.0f,   1 / 2.0f,   1 / 2.0f,
                                                     1 / 2.0f,   15 / 16.0f, 15 / 16.0f,
                                                     15 / 16.0f, 15 / 64.0f, 5 / 64.0f};
    float basis[SP_HARMONIC_TERMS];
    sp_harmonics_basis(direction, basis);
    for (int i = 0; i < SP_HARMONIC_TERMS; i++)
        sp_v3_store(sum->terms[i],
                    sp_v3_add_scaled(sp_v3_load(sum->terms[i]), irradiance, basis[i] * factors[i]));
}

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
