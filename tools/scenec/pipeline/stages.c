/* Lists the stages, for the compile of one pack and for that of tiles. */
#include "tools/scenec/pipeline/stages.h"

#include <string.h>

#define POINT_AT_STAGE(name) &sp_stage_##name,
const sp_stage *const sp_stages[] = {SP_PIPELINE(POINT_AT_STAGE) NULL};

const sp_stage *const *sp_stage_place(const sp_stage *stage)
{
    const sp_stage *const *place = sp_stages;
    while (*place && *place != stage)
        place++;
    return place;
}

void sp_timings_add(sp_arena *arena, sp_timings *timings, sp_timing timing)
{
    for (sp_timing *old = timings->items; old && old < timings->items + timings->count; old++) {
        if (strcmp(old->stage, timing.stage) == 0) {
            old->seconds += timing.seconds;
            old->cached &= timing.cached;
            return;
        }
    }
    *SP_PUSH(arena, *timings) = timing;
}

sp_result sp_stage_run_plainly(const sp_stage *stage, sp_stage_call call)
{
    bool cached;
    return sp_stage_is_enabled(stage, call.settings)
               ? sp_stage_run(stage, call, &(sp_stage_cache){0}, &cached)
               : SP_DONE;
}
