/* Decides what a download shows while it arrives. */
#ifndef SP_SCENEDUMP_DOWNLOAD_PREVIEW_H
#define SP_SCENEDUMP_DOWNLOAD_PREVIEW_H

#include "tools/common/model/model.h"

typedef SP_LIST(sp_model) sp_previews;

/* Sound packs, from coarse to fine, short of the whole. A section is either the whole pack's own,
 * with the same `data`, or new and in build->arena. */
sp_previews sp_plan_previews(sp_build *build, const sp_model *whole);

#endif
