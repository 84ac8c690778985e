/* Explains a bake that has come out dark. */
#ifndef SP_LIGHT_DARKNESS_H
#define SP_LIGHT_DARKNESS_H

#include "tools/scenec/light/estimate.h"

/* Warns of lamps that are shut in, and of a scene that is almost black. */
void sp_explain_darkness(sp_build *build, const sp_sites *sites, const bool *cramped,
                         const sp_estimate *light);

#endif
