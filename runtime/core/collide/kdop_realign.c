/* Dynamically aligned k-DOPs (Zachmann, "Rapid Collision Detection by Dynamically Aligned
 * DOP-Trees", 1998).
 *
 * A direction whose parts have the sizes a >= b >= c is a - b of one axis, b - c of a face's
 * diagonal and c of the cube's. So a k-DOP's reach along those three bounds its reach along it. */
#include "runtime/core/collide/volume_trees.h"

void sp_realign_kdops(sp_relative_pose *pose)
{
    static const int strides[3] = {9, 3, 1};
    for (int i = 0; i < SP_DISK_KDOP_AXIS_COUNT; i++) {
        float parts[3];
        sp_v3_store(parts, sp_transform_normal(&pose->into_other[1], sp_kdop_axis(i)));
        int order[3] = {0, 1, 2};
        for (int step = 0; step < 3; step++) {
            int *first = &order[step % 2];
            int larger = first[1];
            if (fabsf(parts[larger]) > fabsf(parts[*first])) {
                first[1] = *first;
                *first = larger;
            }
        }
        int number = 0; /* of the axis so far, plus 1; negative if it points the other way */
        for (int k = 0; k < 3; k++) {
            number += parts[order[k]] < 0 ? -strides[order[k]] : strides[order[k]];
            float weight = fabsf(parts[order[k]]) - (k < 2 ? fabsf(parts[order[k + 1]]) : 0);
            pose->terms[i][k] = number > 0
                                    ? (struct sp_kdop_term){weight, (uint32_t)(2 * number - 1)}
                                    : (struct sp_kdop_term){-weight, (uint32_t)(-2 * number - 2)};
        }
    }
}
