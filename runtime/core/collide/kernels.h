/* The vector tests that traversals make, in every width that the compiler has. */
#ifndef SP_CORE_KERNELS_H
#define SP_CORE_KERNELS_H

#include "runtime/core/collide/traversal.h"

/* NOLINTBEGIN(readability-duplicate-include): a template */
#define SP_WIDTH 1
#include "runtime/core/collide/kernels.inc"
#ifdef SP_HAS_SIMD4
#define SP_WIDTH 4
#include "runtime/core/collide/kernels.inc"
#endif
#ifdef SP_HAS_SIMD8
#define SP_WIDTH 8
#include "runtime/core/collide/kernels.inc"
#endif
/* NOLINTEND(readability-duplicate-include) */

#endif
