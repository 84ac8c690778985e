/* Anti-aliases the line at which a curved surface turns from a light. */
#ifndef SP_LIGHT_TERMINATORS_H
#define SP_LIGHT_TERMINATORS_H

#include "tools/scenec/light/estimate.h"

/* `direct` has an entry for each sample. */
void sp_soften_terminators(sp_build *build, const sp_texel_samples *samples, sp_estimate *direct);

#endif
