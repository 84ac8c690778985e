/* Explains a bake that has come out dark. */
#ifndef SP_LIGHT_DARKNESS_H
#define SP_LIGHT_DARKNESS_H

#include "tools/scenec/light/estimate.h"

/* Warns of lamps that are shut in, and of a scene that is almost black. */
void sp_explain_darkness(sp_build *build, const sp_texel_samples *samples, const bool *enclosed,
                         const sp_estimate *light);

#endif
