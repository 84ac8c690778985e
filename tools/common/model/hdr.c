/* Chooses a scale for some colours, and stores them in RGB9E5. */
#include "tools/common/model/hdr.h"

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
