/* Builds many assets at once, each in a worker process, and sums them up. */
#ifndef SP_SCENEC_BATCH_H
#define SP_SCENEC_BATCH_H

#include "tools/scenec/plan.h"

/* Builds the assets that have not been attempted. It fails only if no worker can be started. What
 * it fills in is in build->arena. */
sp_result sp_batch_build(sp_command *command, const sp_run_options *options, sp_build *build,
                         sp_plan *plan);

#endif
