/* Overlap tests for trees of oriented boxes (Gottschalk, Lin and Manocha, "OBBTree", 1996) and of
 * k-DOPs (Klosowski et al., "Efficient Collision Detection Using Bounding Volume Hierarchies of
 * k-DOPs", 1998).
 *
 * A volume is compared with one of its own kind, or else with the other's oriented or plain box.
 * Transforms may stretch, shear and mirror, so a box that is carried over is a parallelepiped: a
 * transform of the cube from -1 to 1. Only a gap wider than the clearance counts, and a NaN shows
 * none. */
#include "runtime/core/collide/volume_trees.h"

/* As sp_transform_multiply, in a form that compilers do a row at a time. */
static SP_NO_INLINE void carry_shape(const sp_transform *restrict by,
                                     const sp_transform *restrict shape,
                                     sp_transform *restrict carried)
{
    for (int row = 0; row < 3; row++) {
        const float *weights = by->m[row];
        for (int i = 0; i < 4; i++)
            carried->m[row][i] = weights[0] * shape->m[0][i] + weights[1] * shape->m[1][i] +
                                 weights[2] * shape->m[2][i];
        carried->m[row][3] += weights[3];
    }
}

/* The other's tightest box, in the space of `pair[own]`. */
static SP_NO_INLINE void carry_other_box(const sp_relative_pose *pose, const sp_enclosure pair[2],
                                         int own, sp_transform *carried)
{
    const sp_enclosure *other = &pair[!own];
    const sp_disk_box box = sp_box_pack(other->box);
    sp_transform shape = {0};
    for (int row = 0; row < 3; row++) {
        if (other->kind == SP_DISK_VOLUME_OBB) {
            for (int i = 0; i < 3; i++)
                shape.m[row][i] =
                    other->volume[SP_OBB_AXES + 3 * i + row] * other->volume[SP_OBB_HALVES + i];
            shape.m[row][3] = other->volume[SP_OBB_CENTER + row];
        } else {
            shape.m[row][row] = (box.high[row] - box.low[row]) / 2;
            shape.m[row][3] = (box.high[row] + box.low[row]) / 2;
        }
    }
    carry_shape(&pose->into_other[!own], &shape, carried);
}

/* Gives half of a parallelepiped's length along an axis, and where its middle is. */
SP_INLINE float project_shape(const sp_transform *shape, sp_vec3 axis, float *middle)
{
    float along[4];
    for (int i = 0; i < 4; i++)
        along[i] = axis.x * shape->m[0][i] + axis.y * shape->m[1][i] + axis.z * shape->m[2][i];
    *middle = along[3];
    return fabsf(along[0]) + fabsf(along[1]) + fabsf(along[2]);
}

/* In the box's own frame, where its edges are the unit vectors. */
static bool obb_is_apart(const sp_relative_pose *pose, const sp_enclosure pair[2], int own)
{
    /* The pairs of edges whose cross products are tried: first those that span a face. */
    static const uint8_t crossed[15][2] = {{0, 1}, {0, 2}, {1, 2}, {3, 4}, {3, 5},
                                           {4, 5}, {0, 3}, {0, 4}, {0, 5}, {1, 3},
                                           {1, 4}, {1, 5}, {2, 3}, {2, 4}, {2, 5}};
    const float *volume = pair[own].volume;
    sp_transform carried;
    sp_transform turn = {0};
    sp_transform other;
    carry_other_box(pose, pair, own, &carried);
    for (int i = 0; i < 3; i++) {
        carried.m[i][3] -= volume[SP_OBB_CENTER + i];
        memcpy(turn.m[i], &volume[SP_OBB_AXES + 3 * i], 3 * sizeof(float));
    }
    carry_shape(&turn, &carried, &other);

    sp_vec3 halves =
        sp_v3_add(sp_v3_load(volume + SP_OBB_HALVES), sp_v3_splat(pose->clearances[own]));
    sp_vec3 edges[6] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 3; i++)
        edges[3 + i] = sp_transform_column(&other, i);
    for (int i = 0; i < 15; i++) {
        sp_vec3 axis = sp_v3_cross(edges[crossed[i][0]], edges[crossed[i][1]]);
        float middle;
        float reach = project_shape(&other, axis, &middle) + sp_v3_dot(halves, sp_v3_abs(axis));
        if (fabsf(middle) > reach + FLT_MIN) /* an axis may be so short that products underflow */
            return true;
    }
    return false;
}

static bool kdop_is_apart(const sp_relative_pose *pose, const sp_enclosure pair[2], int own)
{
    const float *slab = pair[own].volume;
    const float *theirs = pair[!own].kind == SP_DISK_VOLUME_KDOP ? pair[!own].volume : NULL;
    const float clearance = 3 * pose->clearances[own]; /* no axis is longer than that */
    sp_transform other = pose->into_other[!own];
    if (!theirs)
        carry_other_box(pose, pair, own, &other);
    for (int i = 0; i < SP_DISK_KDOP_AXIS_COUNT; i++, slab += 2) {
        float middle;
        float high = project_shape(&other, sp_kdop_axis(i), &middle);
        float low = -high;
        if (theirs) {
            low = high = 0;
            for (const struct sp_kdop_term *term = pose->terms[i]; term < pose->terms[i] + 3;
                 term++) {
                low += term->weight * theirs[term->most ^ 1];
                high += term->weight * theirs[term->most];
            }
        }
        if (middle + low > slab[1] + clearance || middle + high < slab[0] - clearance)
            return true;
    }
    return false;
}

bool sp_enclosures_are_apart(const sp_relative_pose *pose, const sp_enclosure pair[2], int own)
{
    switch (pair[own].kind) {
    case SP_DISK_VOLUME_SPHERE:
        return sp_sphere_is_apart(pose, pair, own);
    case SP_DISK_VOLUME_OBB:
        return obb_is_apart(pose, pair, own);
    default:
        return kdop_is_apart(pose, pair, own);
    }
}
