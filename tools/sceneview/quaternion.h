/* The camera's rotations, in radians. */
#ifndef SP_SCENEVIEW_QUATERNION_H
#define SP_SCENEVIEW_QUATERNION_H

#include "runtime/core/base/vec.h"

/* Counter-clockwise about `axis`, by `angle` radians. */
static inline sp_quaternion sp_quaternion_about(sp_vec3 axis, float angle)
{
    return sp_quaternion_make(axis, sp_degrees(angle));
}

static inline sp_vec3 sp_quaternion_rotate(sp_quaternion q, sp_vec3 v)
{
    sp_transform turn = sp_transform_compose(sp_v3_splat(0), q, sp_v3_splat(1));
    return sp_transform_vector(&turn, v);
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
