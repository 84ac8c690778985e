/* The trees that put blended triangles in back-to-front order, and the geometry that they cut. */
#ifndef SP_SPATIAL_BLEND_BSP_H
#define SP_SPATIAL_BLEND_BSP_H

#include "tools/common/model/model.h"

/* Adds the SORTED_* sections. `pack` is a view of `model`; `node_limit` is for each mesh. */
void sp_blend_bsp_build(sp_build *build, const sp_pack *pack, uint32_t node_limit, sp_model *model);

#endif
