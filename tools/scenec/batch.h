/* Builds a plan's assets and sums them up. */
#ifndef SP_SCENEC_BATCH_H
#define SP_SCENEC_BATCH_H

#include "tools/scenec/plan.h"

/* Builds the assets that have not been attempted, writes the report and the depfile, and trims the
 * cache. Gives the worst result. What it fills in lasts as
 * long as `build`, which must have been used for nothing but the plan. */
sp_result sp_batch_run(const sp_session *session, sp_build *build, sp_plan *plan);

#endif
