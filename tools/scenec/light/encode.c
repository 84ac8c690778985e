/* Harmonics, scaled to their brightest term. */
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
