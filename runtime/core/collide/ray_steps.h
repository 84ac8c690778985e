/* The steps of a ray through the split BVH, for lone rays and for batches.
 *
 * A scattered ray meets only a few nodes, and a processor cannot predict how many children of each.
 * So a step does not branch on that. The children that are met go onto the stack by one permute,
 * all but the one that comes next. Nothing is checked as it comes off, since each hit prunes the
 * whole stack. A link of none lies beneath each tree. */
#ifndef SP_CORE_RAY_STEPS_H
#define SP_CORE_RAY_STEPS_H

#include "runtime/core/collide/kernels.h"
#include "runtime/core/collide/ray.h"

/* For each set of eight lanes, their indices in three bits each, and their count in the top byte.
 */
extern const uint32_t sp_lane_lists[256];

/* Where a ray's stack is. Each array has a multiple of eight places, and a step needs eight free.
 */
typedef struct sp_ray_stack {
    uint32_t *links;
    float *entries; /* the t at which each is entered; only for closest hits */
    size_t height;
} sp_ray_stack;

/* Sets the slabs, and the traversal's shear, for a ray through `tree`. */
typedef void sp_ray_aimer(sp_traversal *traversal, const sp_disk_bvh_tree *tree,
                          const sp_swept_box *path, sp_slabs *slabs);
sp_ray_aimer sp_ray_aim4, sp_ray_aim8;

/* Descends one tree, for a plain ray. False if the traversal has ended. */
typedef bool sp_ray_descent(sp_traversal *traversal, const sp_disk_bvh_tree *tree,
                            const sp_swept_box *path);
sp_ray_descent sp_ray_descend4, sp_ray_descend8;

/* NULL if the processor is better served by the common traversal. */
SP_INLINE sp_ray_descent *sp_ray_descent_for(const sp_pack *pack)
{
#ifdef SP_HAS_SIMD8
    if (pack->private_features & SP_FEATURE_AVX2)
        return sp_ray_descend8;
#endif
#ifdef SP_RAYS_BY_FOURS
    if (pack->private_features & SP_FEATURE_SIMD4)
        return sp_ray_descend4;
#endif
    (void)pack;
    return NULL;
}

/* NOLINTBEGIN(readability-duplicate-include): a template */
#ifdef SP_RAYS_BY_FOURS
#define SP_WIDTH 4
#include "runtime/core/collide/ray_steps.inc"
#endif
#ifdef SP_HAS_SIMD8
#define SP_WIDTH 8
#include "runtime/core/collide/ray_steps.inc"
#endif
/* NOLINTEND(readability-duplicate-include) */

#endif
