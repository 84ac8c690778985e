/* Rotations and transforms: making them, taking them apart, joining them and undoing them. */
#ifndef SCENEPACK_TRANSFORM_H
#define SCENEPACK_TRANSFORM_H

#include "scenepack/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A rotation, in glTF's order: {0, 0, 0, 1} is none. The calls here take one of any length, and
 * take all zeros for no rotation. Those that they return are of unit length. */
typedef struct sp_quaternion {
    float x, y, z, w;
} sp_quaternion;

/* A turn of `degrees` counter-clockwise about `axis`. None if the axis is zero. */
SP_API sp_quaternion sp_quaternion_make(sp_vec3 axis, float degrees);

/* `b` first, then `a`. */
SP_API sp_quaternion sp_quaternion_multiply(sp_quaternion a, sp_quaternion b);

SP_API sp_quaternion sp_quaternion_invert(sp_quaternion rotation);

/* From `a` at 0 to `b` at 1, by the shorter way and at a steady rate. */
SP_API sp_quaternion sp_quaternion_slerp(sp_quaternion a, sp_quaternion b, float fraction);

/* Scales, then turns, then moves to `position`, as a glTF node does. */
SP_API sp_transform sp_transform_compose(sp_vec3 position, sp_quaternion rotation, sp_vec3 scale);

/* The reverse. A mirror comes out as a negative scale along x. False if the parts do not give
 * `transform` back, because it shears or flattens space. */
SP_API bool sp_transform_decompose(const sp_transform *transform, sp_vec3 *position,
                                   sp_quaternion *rotation, sp_vec3 *scale);

/* `b` first, then `a`. To move a node in its own axes, multiply its `local` by the motion. */
SP_API sp_transform sp_transform_multiply(const sp_transform *a, const sp_transform *b);

/* False, giving the identity, if `transform` flattens space or is not finite. The two may be the
 * same. */
SP_API bool sp_transform_invert(const sp_transform *transform, sp_transform *inverse);

/* Where a point goes; and a vector, which is turned and scaled but not moved. */
SP_API sp_vec3 sp_transform_apply(const sp_transform *transform, sp_vec3 point);
SP_API sp_vec3 sp_transform_apply_vector(const sp_transform *transform, sp_vec3 vector);

/* A box around the transformed box, rounded outward. An empty box stays empty. */
SP_API sp_box sp_transform_box(const sp_transform *transform, sp_box box);

#ifdef __cplusplus
}
#endif

#endif
