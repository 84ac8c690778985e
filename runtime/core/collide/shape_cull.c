/* Culls a leaf's triangles for a box or a capsule. A traversal reaches this through a pointer, so a
 * program that only casts rays does not hold it. */
#include "runtime/core/collide/kernels.h"

#ifdef SP_HAS_SIMD8
SP_AVX2 static uint32_t cull_by_eights(const sp_traversal *traversal, const sp_slabs *slabs,
                                       sp_leaf leaf)
{
    return sp_cull_for_shape8(traversal, slabs, leaf);
}
#endif

uint32_t sp_cull_leaf_for_shape(const sp_traversal *traversal, const sp_slabs *slabs, sp_leaf leaf)
{
#ifdef SP_HAS_SIMD8
    if (slabs && (traversal->pack->private_features & SP_FEATURE_AVX2))
        return cull_by_eights(traversal, slabs, leaf);
#endif
#ifndef SP_HAS_SIMD4
    return sp_cull_for_shape1(traversal, slabs, leaf);
#else
#ifdef SP_TRAVERSES_BY_ONES
    if (!(traversal->pack->private_features & SP_FEATURE_SIMD4))
        return sp_cull_for_shape1(traversal, slabs, leaf);
#endif
    /* A cell of the terrain has room for loads of four, but not of eight. */
    return sp_cull_for_shape4(traversal, slabs, leaf);
#endif
}
