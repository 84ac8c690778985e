/* The transform operations that are too long to inline. */
#include "runtime/core/base/simd.h"

sp_transform sp_transform_multiply(const sp_transform *a, const sp_transform *b)
{
    sp_transform product;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            product.m[row][column] =
                sp_v3_dot(sp_v3_load(a->m[row]), sp_transform_column(b, column));
        product.m[row][3] += a->m[row][3];
    }
    return product;
}

/* By cofactors, in doubles, so that only the result is rounded. */
bool sp_transform_invert(const sp_transform *transform, sp_transform *inverse)
{
    double cofactors[3][3];
    double determinant = 0;
    for (int row = 0; row < 3; row++) {
        const float *next = transform->m[(row + 1) % 3];
        const float *last = transform->m[(row + 2) % 3];
        for (int column = 0; column < 3; column++) {
            int a = (column + 1) % 3;
            int b = (column + 2) % 3;
            cofactors[row][column] = (double)next[a] * last[b] - (double)next[b] * last[a];
        }
        determinant += transform->m[row][0] * cofactors[row][0];
    }

    sp_transform result;
    bool invertible = determinant != 0;
    for (int row = 0; row < 3 && invertible; row++) {
        double values[4] = {0};
        for (int column = 0; column < 3; column++) {
            values[column] = cofactors[column][row] / determinant;
            values[3] -= values[column] * transform->m[column][3];
        }
        for (int column = 0; column < 4 && invertible; column++) {
            invertible = fabs(values[column]) <= FLT_MAX;
            result.m[row][column] = invertible ? (float)values[column] : 0;
        }
    }
    *inverse = invertible ? result : sp_transform_identity();
    return invertible;
}

sp_box sp_transform_box(const sp_transform *transform, sp_box box)
{
    /* Covers the rounding of three products and three sums, both here and in sp_transform_point,
     * as a share of the terms' sizes. */
    const float rounding = 4 * FLT_EPSILON;
    if (sp_box_is_empty(box))
        return sp_box_empty();
    sp_vec3 position = sp_transform_column(transform, 3);
    sp_box result = {position, position};
    sp_vec3 size = sp_v3_abs(position);
    SP_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        sp_vec3 a = sp_v3_scale(sp_transform_column(transform, axis), sp_v3_axis(box.low, axis));
        sp_vec3 b = sp_v3_scale(sp_transform_column(transform, axis), sp_v3_axis(box.high, axis));
        result.low = sp_v3_add(result.low, sp_v3_min(a, b));
        result.high = sp_v3_add(result.high, sp_v3_max(a, b));
        size = sp_v3_add(size, sp_v3_max(sp_v3_abs(a), sp_v3_abs(b)));
    }
    return (sp_box){sp_v3_add_scaled(result.low, size, -rounding),
                    sp_v3_add_scaled(result.high, size, rounding)};
}

/* The largest row sum of the axes' dot products bounds their largest eigenvalue (Gershgorin). */
float sp_transform_stretch(const sp_transform *t)
{
    float largest = 0;
    SP_UNROLL
    for (int a = 0; a < 3; a++) {
        float sum = 0;
        SP_UNROLL
        for (int b = 0; b < 3; b++)
            sum += fabsf(sp_v3_dot(sp_transform_column(t, a), sp_transform_column(t, b)));
        largest = sp_max(largest, sum);
    }
    return sqrtf(largest);
}
