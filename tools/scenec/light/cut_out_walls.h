/* Cut-outs that are walls with a few holes, as against leaves, nets and railings. */
#ifndef SP_LIGHT_CUT_OUT_WALLS_H
#define SP_LIGHT_CUT_OUT_WALLS_H

#include "tools/scenec/light/sources.h"

/* Makes `solids`, which skips all cut-outs, meet such walls outside their holes. It then points to
 * `surfaces`. */
void sp_admit_cut_out_walls(sp_arena *arena, const sp_surfaces *surfaces, sp_query_options *solids);

#endif
