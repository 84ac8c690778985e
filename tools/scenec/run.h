/* One run over a plan: its assets, then the cache's trimming, the report and the depfile. */
#ifndef SP_SCENEC_RUN_H
#define SP_SCENEC_RUN_H

#include "tools/scenec/plan.h"

typedef struct sp_run {
    sp_command *command;
    sp_run_options options;
    uint64_t cache_size; /* in bytes; 0 for no limit */
} sp_run;

/* Builds the assets that have not been attempted, and gives the worst result. What it fills in
 * lasts as long as `build`, which must have been used for nothing but the plan. */
sp_result sp_run_plan(const sp_run *run, sp_build *build, sp_plan *plan);

#endif
