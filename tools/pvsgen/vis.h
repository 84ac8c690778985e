/* The visibility stage: cells, portals, the PVS and the occluders of a model that has its BVH. */
#ifndef SP_PVSGEN_VIS_H
#define SP_PVSGEN_VIS_H

#include "tools/common/cache/work.h"
#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"

/* The kinds of section that the stage reads, ending in 0. */
extern const uint32_t sp_vis_reads[];

/* `store` may be NULL. */
sp_result sp_vis_stage(sp_build *build, const sp_vis_settings *settings, const sp_work_store *store,
                       sp_model *model);

/* The most triangles in any row of the PVS, and in `eye` a place with that row, in the artist's
 * coordinates. 0 if the model has no PVS. */
uint64_t sp_vis_most_visible(sp_build *build, const sp_model *model, double eye[3]);

#endif
