/* Sums a model's layers of light with the runtime's own code. So a game that sets the factors that
 * were compiled gets the very bytes that are stored. */
#ifndef SP_LIGHT_COMPOSE_H
#define SP_LIGHT_COMPOSE_H

#include "tools/common/model/model.h"
#include "tools/common/model/source.h"

/* Replaces every section that is a sum. `groups` has an entry for each of LIGHT_GROUPS, or is NULL
 * to keep their factors. */
void sp_compose_model(sp_build *build, sp_model *model, const sp_source_light_group *groups);

/* Replaces only the sky, in a model that has no groups yet. Every factor is 1. */
void sp_compose_model_sky(sp_build *build, sp_model *model);

#endif
