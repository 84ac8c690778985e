/* The overlap test for sphere trees (Hubbard, "Approximating Polyhedra with Spheres for
 * Time-Critical Collision Detection", 1996). The sphere is carried into the other mesh's space,
 * grown by the most that this stretches it, and compared with a sphere or else a box. */
#include "runtime/core/collide/volume_trees.h"

bool sp_sphere_is_apart(const sp_relative_pose *pose, const sp_enclosure pair[2], int own)
{
    const sp_enclosure *other = &pair[!own];
    sp_vec3 center = sp_transform_point(&pose->into_other[own], sp_v3_load(pair[own].volume));
    float reach = pair[own].volume[3] * pose->stretches[own] + pose->clearances[!own];
    sp_vec3 nearest = sp_v3_min(sp_v3_max(center, other->box.low), other->box.high);
    if (other->kind == SP_DISK_VOLUME_SPHERE) {
        nearest = sp_v3_load(other->volume);
        reach += other->volume[3];
    }
    return sp_v3_distance(center, nearest) > reach;
}
