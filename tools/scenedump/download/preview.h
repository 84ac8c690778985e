/* Decides what a download shows while it arrives. */
#ifndef SP_SCENEDUMP_DOWNLOAD_PREVIEW_H
#define SP_SCENEDUMP_DOWNLOAD_PREVIEW_H

#include "tools/common/model/model.h"

typedef SP_LIST(sp_model) sp_previews;

/* Sound packs, from coarse to fine, short of the whole. A section is either the whole pack's own,
 * with the same `data`, or new and in build->arena. */
sp_previews sp_plan_previews(sp_build *build, const sp_model *whole);

/* Puts into `coarse` the pack's meshes at a coarse level, as their level 0, with the instances and
 * an octree to draw them by. False, with nothing put, if that saves too little. */
bool sp_put_coarse_geometry(sp_build *build, const sp_pack *pack, sp_model *coarse);

#endif
