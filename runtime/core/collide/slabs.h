/* A swept box, prepared for the slab test against many boxes (Kay and Kajiya, "Ray Tracing Complex
 * Scenes", 1986). The slabs are padded by a bound on all rounding errors, so a ray never misses the
 * box of a triangle that it hits. */
#ifndef SP_CORE_SLABS_H
#define SP_CORE_SLABS_H

#include "runtime/core/base/simd.h"

/* Sixteen roundings of the largest coordinate in play: the slab test and the triangle test together
 * make ten. */
#define SP_SLAB_PADDING (8 * FLT_EPSILON)

/* Stands in for a direction's zero part, whose inverse would turn a zero distance into a NaN. */
#define SP_SLAB_MIN_SPEED 1e-30f

/* The box that reaches `margin` each way from origin + t * direction. */
typedef struct sp_swept_box {
    sp_vec3 origin, direction, margin;
} sp_swept_box;

/* Each array has a value for each axis, and a fourth so that a vector can fill it. */
typedef struct sp_slabs {
    float leading[4], trailing[4]; /* the swept box's sides at t = 0 */
    float minus_inverse[4]; /* -1 / direction, so that a box's side is what gets subtracted */
    /* The offsets in a node of the children's sides that it meets first, and last. */
    uint32_t near_offsets[4], far_offsets[4];
} sp_slabs;

#define SP_SLAB_ROW_SIZE ((uint32_t)sizeof(float[SP_DISK_BVH_WIDTH]))

/* Whether it meets a box's high side first. */
SP_INLINE bool sp_slabs_fall(const sp_slabs *slabs, int axis)
{
    return slabs->near_offsets[axis] > slabs->far_offsets[axis];
}

/* For boxes that lie within `bounds`. A caller that knows the margin to be zero may say so. */
SP_INLINE void sp_slabs_set(sp_slabs *slabs, const sp_swept_box *path, bool has_margin,
                            const sp_disk_box *bounds)
{
#ifdef SP_HAS_SIMD4
    const sp_simd4_ints sign_bit = {INT32_MIN, INT32_MIN, INT32_MIN, INT32_MIN};
    const sp_simd4 origin = {path->origin.x, path->origin.y, path->origin.z};
    const sp_simd4 direction = {path->direction.x, path->direction.y, path->direction.z};
    const sp_simd4 margin = {path->margin.x, path->margin.y, path->margin.z};
    const sp_simd4 high = {bounds->high[0], bounds->high[1], bounds->high[2]};
    sp_simd4 sizes = sp_simd4_max(-sp_simd4_load(bounds), high) + sp_simd4_abs(origin);
    sizes = has_margin ? sizes + margin : sizes;
    sp_simd4 padding =
        sp_simd4_splat(SP_SLAB_PADDING * sp_max(sizes[0], sp_max(sizes[1], sizes[2])));
    sp_simd4_ints signs = (sp_simd4_ints)direction & sign_bit;
    sp_simd4 lead = (sp_simd4)((sp_simd4_ints)(has_margin ? margin + padding : padding) | signs);
    sp_simd4 speed = sp_simd4_max((sp_simd4)((sp_simd4_ints)direction ^ signs),
                                  sp_simd4_splat(SP_SLAB_MIN_SPEED));
    const int32_t row = SP_SLAB_ROW_SIZE;
    sp_simd4_ints near_offsets = (sp_simd4_ints){0, 2 * row, 4 * row} | (signs >> 31 & row);
    sp_simd4_ints far_offsets = near_offsets ^ row;
    sp_simd4_store(slabs->leading, origin + lead);
    sp_simd4_store(slabs->trailing, origin - lead);
    sp_simd4_store(slabs->minus_inverse, -1 / (sp_simd4)((sp_simd4_ints)speed | signs));
    memcpy(slabs->near_offsets, &near_offsets, sizeof near_offsets);
    memcpy(slabs->far_offsets, &far_offsets, sizeof far_offsets);
#else
    (void)has_margin;
    sp_vec3 farthest = sp_v3_max(sp_v3_negate(sp_v3_load(bounds->low)), sp_v3_load(bounds->high));
    float padding =
        SP_SLAB_PADDING *
        sp_v3_largest(sp_v3_add(sp_v3_add(farthest, sp_v3_abs(path->origin)), path->margin));
    for (int axis = 0; axis < 3; axis++) {
        float direction = sp_v3_axis(path->direction, axis);
        float lead = copysignf(sp_v3_axis(path->margin, axis) + padding, direction);
        slabs->leading[axis] = sp_v3_axis(path->origin, axis) + lead;
        slabs->trailing[axis] = sp_v3_axis(path->origin, axis) - lead;
        slabs->minus_inverse[axis] =
            -1 / copysignf(sp_max(fabsf(direction), SP_SLAB_MIN_SPEED), direction);
        slabs->near_offsets[axis] =
            (2 * (uint32_t)axis + (signbit(direction) != 0)) * SP_SLAB_ROW_SIZE;
        slabs->far_offsets[axis] = slabs->near_offsets[axis] ^ SP_SLAB_ROW_SIZE;
    }
#endif
}

#endif
