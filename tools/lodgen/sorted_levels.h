/* Putting the blended triangles of coarse levels in order. */
#ifndef SP_LODGEN_SORTED_LEVELS_H
#define SP_LODGEN_SORTED_LEVELS_H

#include "tools/common/model/model.h"

/* Adds LOD_SORTED_CLUSTERS and LOD_SORTED_RUNS to a model that has just been given its levels.
 * `corners` and `nodes` are its LOD_CORNERS and LOD_NODES, in which blended spans are reordered. */
void sp_sort_blended_levels(sp_build *build, sp_disk_corners *corners, uint32_t *nodes,
                            sp_model *model);

#endif
