/* Straightens the edges of sunlight indoors. */
#ifndef SP_LIGHT_SUN_EDGES_H
#define SP_LIGHT_SUN_EDGES_H

#include "tools/scenec/light/texel_samples.h"

/* `sunlight` has an entry for each sample, in any unit. The result depends on no other light, so a
 * lightmap and its shadow masks stay in step, and light groups still add up. */
void sp_smooth_sun_edges(sp_build *build, const sp_texel_samples *samples, sp_vec3 *sunlight);

/* In links: how far that can spread the light. */
#define SP_SUN_EDGE_REACH 3

#endif
