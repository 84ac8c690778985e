/* The objects of a model: each source node's triangles, with their volumes and, if they close, the
 * tree that tells inside from outside. */
#ifndef SP_SCENEC_OBJECTS_H
#define SP_SCENEC_OBJECTS_H

#include "tools/common/model/model.h"

/* Adds OBJECTS, OBJECT_POINTS and SOLID_NODES, and sets each node's `object` in `subtrees`. `pack`
 * is a view of `model`, with its BVH. */
void sp_objects_build(sp_build *build, const sp_pack *pack, uint32_t node_limit,
                      sp_disk_subtree *subtrees, sp_model *model);

#endif
