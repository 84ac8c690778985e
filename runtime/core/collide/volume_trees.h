/* The second volumes that a mesh's BVH may have, and the tests between them. */
#ifndef SP_CORE_VOLUME_TREES_H
#define SP_CORE_VOLUME_TREES_H

#include "runtime/core/collide/bvh.h"

/* What the steps of a query for pairs cost, in proportion to their measured times. */
#define SP_WORK_BOXES 4
#define SP_WORK_SPHERES 1
#define SP_WORK_POLYTOPES 6 /* with an oriented box or a k-DOP */
#define SP_WORK_LEAVES 24
#define SP_WORK_TRIANGLES 16

/* Pays for a step. False, leaving `*work` below zero, if there is too little. */
SP_INLINE bool sp_spend_work(int64_t *work, int cost)
{
    return (*work -= cost) >= 0;
}

/* Where each part of an oriented box begins among its floats. */
enum { SP_OBB_CENTER = 0, SP_OBB_AXES = 3, SP_OBB_HALVES = 12 };

SP_INLINE sp_vec3 sp_kdop_axis(int index)
{
    static const signed char axes[SP_DISK_KDOP_AXIS_COUNT][3] = {
        {0, 0, 1},  {0, 1, -1}, {0, 1, 0}, {0, 1, 1},  {1, -1, -1}, {1, -1, 0}, {1, -1, 1},
        {1, 0, -1}, {1, 0, 0},  {1, 0, 1}, {1, 1, -1}, {1, 1, 0},   {1, 1, 1}};
    return sp_v3(axes[index][0], axes[index][1], axes[index][2]);
}

/* One mesh's second volumes. Zero is a mesh without any. */
typedef struct sp_volume_tree {
    uint32_t kind;        /* SP_DISK_VOLUME_* */
    uint32_t float_count; /* in each */
    const float *volumes; /* eight for each node, from the root on */
} sp_volume_tree;

/* False if the mesh's record is damaged. */
static inline bool sp_volume_tree_open(const sp_pack *pack, uint32_t mesh, uint32_t node_count,
                                       sp_volume_tree *tree)
{
    static const uint8_t float_counts[SP_DISK_VOLUME_KINDS] = SP_DISK_VOLUME_FLOATS;
    const sp_disk_volume_tree *record = SP_AT(pack, VOLUME_TREES, mesh);
    *tree = (sp_volume_tree){0};
    if (!record || record->kind == SP_DISK_VOLUME_BOX)
        return true;
    if (record->kind >= SP_DISK_VOLUME_KINDS || node_count == 0 ||
        !SP_HOLDS(pack, TREE_VOLUMES, record->first,
                  (uint64_t)node_count * SP_DISK_BVH_WIDTH * float_counts[record->kind]))
        return false;
    *tree = (sp_volume_tree){record->kind, float_counts[record->kind],
                             SP_ARRAY(pack, TREE_VOLUMES) + record->first};
    return true;
}

/* What encloses one child of a node, in its own mesh's space. */
typedef struct sp_enclosure {
    sp_box box;
    uint32_t kind; /* SP_DISK_VOLUME_* */
    const float *volume;
} sp_enclosure;

/* How two meshes stand to each other. */
typedef struct sp_relative_pose {
    sp_transform into_other[2];
    float stretches[2];  /* of those */
    float clearances[2]; /* in each mesh's units: a narrower gap may be rounding */
    /* Each axis of the first mesh's k-DOPs, as a sum of three of the second's. */
    struct sp_kdop_term {
        float weight;
        uint32_t most; /* which of the second's floats bounds it above; its partner does below */
    } terms[SP_DISK_KDOP_AXIS_COUNT][3];
} sp_relative_pose;

/* Sets `terms` from the transforms. Needed only if both meshes have k-DOPs. */
void sp_realign_kdops(sp_relative_pose *pose);

/* Whether the second volume of `pair[own]`, which has one, is clear of the other. If the two are of
 * one kind, `own` must be 0. Only the other's `box` is read. */
bool sp_enclosures_are_apart(const sp_relative_pose *pose, const sp_enclosure pair[2], int own);

/* That test, where the volume is a sphere. */
bool sp_sphere_is_apart(const sp_relative_pose *pose, const sp_enclosure pair[2], int own);

#endif
