/* Finds cartoon outlines that are modelled as inverted hulls. */
#ifndef SP_UNWRAP_OUTLINES_H
#define SP_UNWRAP_OUTLINES_H

#include "tools/common/model/model.h"
#include "tools/scenec/unwrap/scene_index.h"

/* Returns a copy of the traits in which outlines stop no light and take few texels, and stores it
 * in `model`; or NULL if there are no outlines. */
const sp_disk_traits *sp_free_outlines(sp_build *build, const sp_scene_index *index,
                                       uint32_t traits_count, sp_model *model);

#endif
