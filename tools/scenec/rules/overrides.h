/* Overriding materials as the rules ask. */
#ifndef SP_RULES_OVERRIDES_H
#define SP_RULES_OVERRIDES_H

#include "tools/scenec/rules/precedence.h"

/* Applies `alpha_mode`, `emission_scale` and `light_group` to the materials of every part that is
 * kept, and finds the cut-outs among those whose mode is "auto". `precedence` must be of `source`,
 * and is of no further use: materials and meshes may have been added. */
void sp_override_materials(sp_build *build, const sp_precedence *precedence, sp_source *source);

#endif
