/* The descent of one tree by a lone ray that has no filter, in the steps of ray_steps.h. */
#include "runtime/core/collide/ray_steps.h"

#define LANE_COUNT(set)                                                                            \
    (((set)&1u) + ((set) >> 1 & 1u) + ((set) >> 2 & 1u) + ((set) >> 3 & 1u) + ((set) >> 4 & 1u) +  \
     ((set) >> 5 & 1u) + ((set) >> 6 & 1u) + ((set) >> 7 & 1u))
#define LANE_AT(set, i) (((set) >> (i)&1u) * (i) << 3 * LANE_COUNT((set) % (1u << (i))))
#define LANE_LIST(set)                                                                             \
    (LANE_AT(set, 1) | LANE_AT(set, 2) | LANE_AT(set, 3) | LANE_AT(set, 4) | LANE_AT(set, 5) |     \
     LANE_AT(set, 6) | LANE_AT(set, 7) | LANE_COUNT(set) << 24)
#define LANE_LISTS_4(at)                                                                           \
    LANE_LIST(at), LANE_LIST((at) + 1), LANE_LIST((at) + 2), LANE_LIST((at) + 3)
#define LANE_LISTS_16(at)                                                                          \
    LANE_LISTS_4(at), LANE_LISTS_4((at) + 4), LANE_LISTS_4((at) + 8), LANE_LISTS_4((at) + 12)
#define LANE_LISTS_64(at)                                                                          \
    LANE_LISTS_16(at), LANE_LISTS_16((at) + 16), LANE_LISTS_16((at) + 32), LANE_LISTS_16((at) + 48)
const uint32_t sp_lane_lists[256] = {LANE_LISTS_64(0u), LANE_LISTS_64(64u), LANE_LISTS_64(128u),
                                     LANE_LISTS_64(192u)};

_Static_assert(SP_BVH_STACK % 8 == 0, "pruning reads the stack by eights");

typedef struct lone_ray {
    const sp_slabs *slabs;
    const sp_bvh_prefetcher *prefetcher;
    sp_ray_stack stack;
    int64_t visits_left; /* to nodes; any more, and the links go round in a circle */
} lone_ray;

/* NOLINTBEGIN(readability-duplicate-include): a template */
#ifdef SP_RAYS_BY_FOURS
#define SP_WIDTH 4
#include "runtime/core/collide/ray_descent.inc"
#endif
#ifdef SP_HAS_SIMD8
#define SP_WIDTH 8
#include "runtime/core/collide/ray_descent.inc"
#endif
/* NOLINTEND(readability-duplicate-include) */
