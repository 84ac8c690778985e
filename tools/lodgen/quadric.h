/* Error quadrics (Garland and Heckbert 1997, "Surface Simplification Using Quadric Error Metrics"):
 * a weighted sum of squared distances to planes, kept in constant space. They are in doubles,
 * because the terms cancel to many digits on a flat surface. */
#ifndef SP_LODGEN_QUADRIC_H
#define SP_LODGEN_QUADRIC_H

#include "runtime/core/base/vec.h"

/* The upper triangle of a symmetric matrix that (x, y, z, 1) multiplies from both sides. */
typedef struct sp_quadric {
    double xx, xy, xz, xw, yy, yz, yw, zz, zw, ww;
    double weight;
} sp_quadric;

/* Distances are multiplied by the length of `normal`. */
static inline sp_quadric sp_quadric_plane(sp_vec3 normal, sp_vec3 point, double weight)
{
    double x = normal.x;
    double y = normal.y;
    double z = normal.z;
    double w = -(x * point.x + y * point.y + z * point.z);
    return (sp_quadric){weight * x * x, weight * x * y, weight * x * z, weight * x * w,
                        weight * y * y, weight * y * z, weight * y * w, weight * z * z,
                        weight * z * w, weight * w * w, weight};
}

static inline void sp_quadric_add(sp_quadric *sum, const sp_quadric *q)
{
    *sum = (sp_quadric){sum->xx + q->xx, sum->xy + q->xy, sum->xz + q->xz,        sum->xw + q->xw,
                        sum->yy + q->yy, sum->yz + q->yz, sum->yw + q->yw,        sum->zz + q->zz,
                        sum->zw + q->zw, sum->ww + q->ww, sum->weight + q->weight};
}

/* The weighted mean of the squared distances from `point`; 0 if there are no planes. */
static inline float sp_quadric_mean(const sp_quadric *q, sp_vec3 point)
{
    if (q->weight == 0)
        return 0;
    double x = point.x;
    double y = point.y;
    double z = point.z;
    double sum = x * (q->xx * x + 2 * (q->xy * y + q->xz * z + q->xw)) +
                 y * (q->yy * y + 2 * (q->yz * z + q->yw)) + z * (q->zz * z + 2 * q->zw) + q->ww;
    return (float)fabs(sum / q->weight);
}

#endif
