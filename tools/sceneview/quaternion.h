/* Unit quaternions, for the camera's rotation. */
#ifndef SP_SCENEVIEW_QUATERNION_H
#define SP_SCENEVIEW_QUATERNION_H

#include "runtime/core/base/vec.h"

typedef struct sp_quaternion {
    sp_vec3 vector;
    float scalar;
} sp_quaternion;

/* Counter-clockwise about the unit vector `axis`, by `angle` radians. */
static inline sp_quaternion sp_quaternion_about(sp_vec3 axis, float angle)
{
    return (sp_quaternion){sp_v3_scale(axis, sinf(angle / 2)), cosf(angle / 2)};
}

/* The rotation `b`, followed by `a`. */
static inline sp_quaternion sp_quaternion_multiply(sp_quaternion a, sp_quaternion b)
{
    sp_vec3 vector = sp_v3_add_scaled(sp_v3_cross(a.vector, b.vector), b.vector, a.scalar);
    return (sp_quaternion){sp_v3_add_scaled(vector, a.vector, b.scalar),
                           a.scalar * b.scalar - sp_v3_dot(a.vector, b.vector)};
}

static inline sp_vec3 sp_quaternion_rotate(sp_quaternion q, sp_vec3 v)
{
    sp_vec3 twice = sp_v3_scale(sp_v3_cross(q.vector, v), 2);
    return sp_v3_add(sp_v3_add_scaled(v, twice, q.scalar), sp_v3_cross(q.vector, twice));
}

static inline sp_quaternion sp_quaternion_normalize(sp_quaternion q)
{
    float length = sqrtf(sp_v3_dot(q.vector, q.vector) + q.scalar * q.scalar);
    return (sp_quaternion){sp_v3_scale(q.vector, 1 / length), q.scalar / length};
}

/* Normalised linear interpolation, along the shorter arc. */
static inline sp_quaternion sp_quaternion_nlerp(sp_quaternion a, sp_quaternion b, float t)
{
    float share = sp_v3_dot(a.vector, b.vector) + a.scalar * b.scalar < 0 ? -t : t;
    return sp_quaternion_normalize(
        (sp_quaternion){sp_v3_add_scaled(sp_v3_scale(a.vector, 1 - t), b.vector, share),
                        a.scalar * (1 - t) + b.scalar * share});
}

/* Yaw about Y, after pitch about X. */
static inline sp_quaternion sp_quaternion_yaw_pitch(float yaw, float pitch)
{
    return sp_quaternion_multiply(sp_quaternion_about(sp_v3(0, 1, 0), yaw),
                                  sp_quaternion_about(sp_v3(1, 0, 0), pitch));
}

/* Takes -Z to `forward` and +Y to `up`, which are perpendicular unit vectors. Looking straight up
 * or down leaves the yaw open, and the roll then makes up for whichever is chosen. */
static inline sp_quaternion sp_quaternion_look(sp_vec3 forward, sp_vec3 up)
{
    sp_quaternion upright = sp_quaternion_yaw_pitch(
        atan2f(-forward.x, -forward.z), atan2f(forward.y, hypotf(forward.x, forward.z)));
    float roll = atan2f(-sp_v3_dot(up, sp_quaternion_rotate(upright, sp_v3(1, 0, 0))),
                        sp_v3_dot(up, sp_quaternion_rotate(upright, sp_v3(0, 1, 0))));
    return sp_quaternion_multiply(upright, sp_quaternion_about(sp_v3(0, 0, 1), roll));
}

#endif
