/* Chooses the clusters that the runtime draws into its depth buffer. */
#ifndef SP_PVSGEN_OCCLUDERS_H
#define SP_PVSGEN_OCCLUDERS_H

#include "tools/pvsgen/viewpoints.h"

/* Adds OCCLUDERS to a model that already has whatever cells it will get. */
void sp_occluders_choose(sp_build *build, const sp_vis_settings *settings,
                         const sp_vis_faces *faces, sp_arena *scratch, sp_model *model);

#endif
