/* Vectors of doubles, for geometry where floats would lose a sliver's normal or a long sweep's end.
 * Differences and products of floats are exact in them, or nearly so. */
#ifndef SP_CORE_DVEC3_H
#define SP_CORE_DVEC3_H

#include "runtime/core/base/vec.h"

typedef struct sp_dvec3 {
    double x, y, z;
} sp_dvec3;

static inline double sp_min_double(double a, double b)
{
    return a < b ? a : b;
}
static inline double sp_max_double(double a, double b)
{
    return a > b ? a : b;
}
static inline sp_dvec3 sp_dv3_from_v3(sp_vec3 v)
{
    return (sp_dvec3){v.x, v.y, v.z};
}
static inline sp_vec3 sp_v3_from_dv3(sp_dvec3 v)
{
    return sp_v3((float)v.x, (float)v.y, (float)v.z);
}
static inline sp_dvec3 sp_dv3_add(sp_dvec3 a, sp_dvec3 b)
{
    return (sp_dvec3){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline sp_dvec3 sp_dv3_sub(sp_dvec3 a, sp_dvec3 b)
{
    return (sp_dvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline sp_dvec3 sp_dv3_scale(sp_dvec3 v, double s)
{
    return (sp_dvec3){v.x * s, v.y * s, v.z * s};
}
/* a + b * s */
static inline sp_dvec3 sp_dv3_add_scaled(sp_dvec3 a, sp_dvec3 b, double s)
{
    return sp_dv3_add(a, sp_dv3_scale(b, s));
}
static inline double sp_dv3_dot(sp_dvec3 a, sp_dvec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline sp_dvec3 sp_dv3_cross(sp_dvec3 a, sp_dvec3 b)
{
    return (sp_dvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* The zero vector if `v` has no direction. */
static inline sp_dvec3 sp_dv3_normalize(sp_dvec3 v)
{
    double square = sp_dv3_dot(v, v);
    return square > 0 && square <= DBL_MAX ? sp_dv3_scale(v, 1 / sqrt(square)) : (sp_dvec3){0};
}

#endif
