/* Turns the files and folders on the command line into assets, each with the path of its pack. */
#ifndef SP_SCENEC_PLAN_H
#define SP_SCENEC_PLAN_H

#include "tools/scenec/asset.h"

typedef struct sp_plan {
    SP_LIST(sp_asset) assets;
    bool is_batch; /* there is a folder or a second input, even if they come to one asset */
} sp_plan;

/* `output` is what -o said, or NULL for the current folder. */
sp_result sp_plan_make(sp_build *build, const sp_names *inputs, const char *output, sp_plan *plan);

/* The same, but each pack goes beside its input. */
sp_result sp_plan_beside_inputs(sp_build *build, const sp_names *inputs, sp_plan *plan);

#endif
