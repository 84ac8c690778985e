/* Vectors of doubles, for geometry where floats would lose a sliver's normal or a long sweep's end.
 * Differences and products of floats are exact in them, or nearly so. */
#ifndef SP_CORE_DVEC3_H
#define SP_CORE_DVEC3_H

#include "runtime/core/base/vec.h"

typedef struct sp_wide {
    double x, y, z;
} sp_wide;

static inline double sp_min_wide(double a, double b)
{
    return a < b ? a : b;
}
static inline double sp_max_wide(double a, double b)
{
    return a > b ? a : b;
}
static inline sp_wide sp_widen(sp_vec3 v)
{
    return (sp_wide){v.x, v.y, v.z};
}
static inline sp_vec3 sp_narrow(sp_wide v)
{
    return sp_v3((float)v.x, (float)v.y, (float)v.z);
}
static inline sp_wide sp_wide_add(sp_wide a, sp_wide b)
{
    return (sp_wide){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline sp_wide sp_wide_sub(sp_wide a, sp_wide b)
{
    return (sp_wide){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline sp_wide sp_wide_scale(sp_wide v, double s)
{
    return (sp_wide){v.x * s, v.y * s, v.z * s};
}
/* a + b * s */
static inline sp_wide sp_wide_add_scaled(sp_wide a, sp_wide b, double s)
{
    return sp_wide_add(a, sp_wide_scale(b, s));
}
static inline double sp_wide_dot(sp_wide a, sp_wide b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline sp_wide sp_wide_cross(sp_wide a, sp_wide b)
{
    return (sp_wide){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* The zero vector if `v` has no direction. */
static inline sp_wide sp_wide_normalize(sp_wide v)
{
    double square = sp_wide_dot(v, v);
    return square > 0 && square <= DBL_MAX ? sp_wide_scale(v, 1 / sqrt(square)) : (sp_wide){0};
}

#endif
