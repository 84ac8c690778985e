/* The stages of SP_PIPELINE as an array, and the time that each has taken. */
#ifndef SP_PIPELINE_STAGES_H
#define SP_PIPELINE_STAGES_H

#include "tools/scenec/pipeline/pipeline.h"

extern const sp_stage *const sp_stages[]; /* ends in NULL */

/* Where a stage is in that array. */
const sp_stage *const *sp_stage_place(const sp_stage *stage);

typedef struct sp_timing {
    const char *stage;
    double seconds;
    bool cached;
} sp_timing;

typedef SP_LIST(sp_timing) sp_timings;

/* Adds to the entry of that name, which counts as cached only if all its parts were. */
void sp_timings_add(sp_arena *arena, sp_timings *timings, sp_timing timing);

/* Runs a stage, if it is enabled, with no cache. */
sp_result sp_stage_run_plainly(const sp_stage *stage, sp_stage_call call);

#endif
