/* Applies and inverts affine transforms, in doubles. */
#ifndef SP_COMMON_AFFINE_H
#define SP_COMMON_AFFINE_H

#include "runtime/core/base/dvec3.h"
#include "tools/common/model/source.h"

static inline sp_dvec3 sp_dv3_load(const double parts[3])
{
    return (sp_dvec3){parts[0], parts[1], parts[2]};
}

static inline double sp_dv3_length(sp_dvec3 v)
{
    return sqrt(sp_dv3_dot(v, v));
}

/* Column 3 is the translation. */
static inline sp_dvec3 sp_matrix_column(const sp_matrix *matrix, int column)
{
    return (sp_dvec3){matrix->m[0][column], matrix->m[1][column], matrix->m[2][column]};
}

static inline sp_dvec3 sp_matrix_vector(const sp_matrix *matrix, sp_dvec3 v)
{
    return (sp_dvec3){sp_dv3_dot(sp_dv3_load(matrix->m[0]), v),
                      sp_dv3_dot(sp_dv3_load(matrix->m[1]), v),
                      sp_dv3_dot(sp_dv3_load(matrix->m[2]), v)};
}

static inline sp_dvec3 sp_matrix_point(const sp_matrix *matrix, sp_dvec3 point)
{
    return sp_dv3_add(sp_matrix_vector(matrix, point), sp_matrix_column(matrix, 3));
}

/* The inverse transpose applied to `normal`, times a positive number. */
static inline sp_dvec3 sp_matrix_normal(const sp_matrix *matrix, sp_dvec3 normal)
{
    sp_dvec3 x = sp_matrix_column(matrix, 0);
    sp_dvec3 y = sp_matrix_column(matrix, 1);
    sp_dvec3 z = sp_matrix_column(matrix, 2);
    sp_dvec3 sum = sp_dv3_scale(sp_dv3_cross(y, z), normal.x);
    sum = sp_dv3_add_scaled(sum, sp_dv3_cross(z, x), normal.y);
    sum = sp_dv3_add_scaled(sum, sp_dv3_cross(x, y), normal.z);
    return sp_dv3_dot(x, sp_dv3_cross(y, z)) < 0 ? sp_dv3_scale(sum, -1) : sum;
}

/* False if it has no inverse. */
static inline bool sp_matrix_invert(const sp_matrix *matrix, sp_matrix *inverse)
{
    double reciprocal = 1 / sp_matrix_determinant(matrix);
    for (int row = 0; row < 3; row++) {
        sp_dvec3 v = sp_dv3_scale(sp_dv3_cross(sp_matrix_column(matrix, (row + 1) % 3),
                                               sp_matrix_column(matrix, (row + 2) % 3)),
                                  reciprocal);
        inverse->m[row][0] = v.x;
        inverse->m[row][1] = v.y;
        inverse->m[row][2] = v.z;
        inverse->m[row][3] = -sp_dv3_dot(v, sp_matrix_column(matrix, 3));
    }
    return isfinite(reciprocal);
}

#endif
