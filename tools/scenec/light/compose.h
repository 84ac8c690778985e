/* Sums a model's layers of light with the runtime's own code. So a game that sets the factors that
 * were compiled gets the very bytes that are stored. */
#ifndef SP_LIGHT_COMPOSE_H
#define SP_LIGHT_COMPOSE_H

#include "tools/common/model/model.h"
#include "tools/common/model/source.h"

/* Replaces every section that is a sum. `groups` has an entry for each of LIGHT_GROUPS. */
void sp_compose_model(sp_build *build, sp_model *model, const sp_source_light_group *groups);

/* These replace only the sky, or only the lightmap and the probes. They need no LIGHT_GROUPS, and
 * take every factor for 1. */
void sp_compose_model_sky(sp_build *build, sp_model *model);
void sp_compose_model_layers(sp_build *build, sp_model *model);

#endif
