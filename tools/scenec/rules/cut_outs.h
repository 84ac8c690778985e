/* Finding the blended materials that are really cut-outs, such as most foliage. */
#ifndef SP_RULES_CUT_OUTS_H
#define SP_RULES_CUT_OUTS_H

#include "tools/common/model/source.h"

/* Makes a cut-out of each blended material whose alpha is nearly all 0 or 1 on the meshes that use
 * it, and says so in a note. One that is solid all over them, blended or cut out, becomes opaque. A
 * material is left alone if `decided` is true at its index. */
void sp_find_cut_outs(sp_build *build, const bool *decided, sp_source *source);

#endif
