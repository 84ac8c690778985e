/* Unit quaternions (Shoemake, "Animating Rotation with Quaternion Curves", 1985), and transforms
 * made of them. A matrix becomes a quaternion by its largest component, so that nothing is divided
 * by a small number (Shepperd, "Quaternion from Rotation Matrix", 1978). */
#include "runtime/core/base/elementary.h"
#include "runtime/core/base/vec.h"

/* Relative to an axis's length. Axes that were rounded through a deep hierarchy stay within it. */
#define MAX_SHEAR 1e-4f

/* Radians. Over a shorter arc the sines lose more to rounding than a straight line does. */
#define MIN_SLERP_ARC 1e-3f

static float quaternion_dot(sp_quaternion a, sp_quaternion b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

/* A NaN is passed on, so that whatever takes the transform can refuse it. */
static sp_quaternion unit_quaternion(sp_quaternion q)
{
    float length = sqrtf(quaternion_dot(q, q));
    if (length == 0)
        return (sp_quaternion){0, 0, 0, 1};
    return (sp_quaternion){q.x / length, q.y / length, q.z / length, q.w / length};
}

sp_quaternion sp_quaternion_make(sp_vec3 axis, float degrees)
{
    float half = sp_radians(degrees) / 2;
    sp_vec3 unit = sp_v3_normalize(axis);
    float sine = sp_sinf(half);
    float cosine = sp_v3_dot(unit, unit) > 0 ? sp_cosf(half) : 1;
    return (sp_quaternion){unit.x * sine, unit.y * sine, unit.z * sine, cosine};
}

sp_quaternion sp_quaternion_multiply(sp_quaternion a, sp_quaternion b)
{
    a = unit_quaternion(a);
    b = unit_quaternion(b);
    return (sp_quaternion){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                           a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
                           a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x,
                           a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

sp_quaternion sp_quaternion_invert(sp_quaternion rotation)
{
    return unit_quaternion((sp_quaternion){-rotation.x, -rotation.y, -rotation.z, rotation.w});
}

sp_quaternion sp_quaternion_slerp(sp_quaternion a, sp_quaternion b, float fraction)
{
    a = unit_quaternion(a);
    b = unit_quaternion(b);
    float cosine = quaternion_dot(a, b);
    float arc = sp_acosf(sp_min(fabsf(cosine), 1));
    float of_a = arc < MIN_SLERP_ARC ? 1 - fraction : sp_sinf((1 - fraction) * arc);
    float of_b =
        (arc < MIN_SLERP_ARC ? fraction : sp_sinf(fraction * arc)) * (cosine < 0 ? -1.0f : 1.0f);
    return unit_quaternion((sp_quaternion){a.x * of_a + b.x * of_b, a.y * of_a + b.y * of_b,
                                           a.z * of_a + b.z * of_b, a.w * of_a + b.w * of_b});
}

sp_transform sp_transform_compose(sp_vec3 position, sp_quaternion rotation, sp_vec3 scale)
{
    rotation = unit_quaternion(rotation);
    const float v[3] = {rotation.x, rotation.y, rotation.z};
    const float scales[3] = {scale.x, scale.y, scale.z};
    sp_transform made;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        int k = (i + 2) % 3;
        made.m[i][i] = scales[i] * (1 - 2 * (v[j] * v[j] + v[k] * v[k]));
        made.m[j][i] = scales[i] * 2 * (v[i] * v[j] + v[k] * rotation.w);
        made.m[k][i] = scales[i] * 2 * (v[i] * v[k] - v[j] * rotation.w);
        made.m[i][3] = sp_v3_axis(position, i);
    }
    return made;
}

/* `axes` are the columns of a rotation. Each row of `products` is the quaternion times four times
 * one of its own components. */
static sp_quaternion quaternion_of_axes(float axes[3][3])
{
    float products[4][4];
    float trace = axes[0][0] + axes[1][1] + axes[2][2];
    products[3][3] = 1 + trace;
    int largest = 3;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        int k = (i + 2) % 3;
        products[i][i] = 1 + 2 * axes[i][i] - trace;
        products[i][j] = products[j][i] = axes[i][j] + axes[j][i];
        products[i][3] = products[3][i] = axes[j][k] - axes[k][j];
        if (products[i][i] > products[largest][largest])
            largest = i;
    }
    const float *row = products[largest];
    return unit_quaternion((sp_quaternion){row[0], row[1], row[2], row[3]});
}

bool sp_transform_decompose(const sp_transform *transform, sp_vec3 *position,
                            sp_quaternion *rotation, sp_vec3 *scale)
{
    float scales[3];
    float axes[3][3];
    bool exact = true;
    for (int i = 0; i < 3; i++) {
        sp_vec3 axis = sp_transform_column(transform, i);
        float sign = i == 0 && sp_transform_determinant(transform) < 0 ? -1 : 1;
        scales[i] = sign * sp_v3_length(axis);
        axis = sp_v3_scale(sp_v3_normalize(axis), sign);
        sp_v3_store(axes[i], axis);
        exact = exact && sp_v3_dot(axis, axis) > 0;
        for (int earlier = 0; earlier < i; earlier++)
            exact = exact && fabsf(sp_v3_dot(axis, sp_v3_load(axes[earlier]))) <= MAX_SHEAR;
    }
    *position = sp_transform_column(transform, 3);
    *rotation = quaternion_of_axes(axes);
    *scale = sp_v3_load(scales);
    return exact;
}

sp_vec3 sp_transform_apply(const sp_transform *transform, sp_vec3 point)
{
    return sp_transform_point(transform, point);
}

sp_vec3 sp_transform_apply_vector(const sp_transform *transform, sp_vec3 vector)
{
    return sp_transform_vector(transform, vector);
}
