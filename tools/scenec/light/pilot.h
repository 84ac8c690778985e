/* A quick, rough bake, which the real one then reads in place of tracing its paths to the end. */
#ifndef SP_LIGHT_PILOT_H
#define SP_LIGHT_PILOT_H

#include "tools/scenec/light/estimate.h"

/* `tracer` is the sites' own. Afterwards its paths end at the first lightmapped face they meet.
 * `samples` is the number that the real bake will take. */
void sp_pilot_run(sp_build *build, sp_arena *arena, const sp_sites *sites, uint32_t samples,
                  sp_tracer *tracer);

#endif
