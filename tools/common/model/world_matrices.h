/* Where the source's nodes are. */
#ifndef SP_COMMON_WORLD_MATRICES_H
#define SP_COMMON_WORLD_MATRICES_H

#include "tools/common/model/source.h"

/* For each node, its transform into the artist's world. */
static inline sp_matrix *sp_source_world_matrices(sp_arena *arena, const sp_source *source)
{
    sp_matrix *worlds = SP_NEW(arena, sp_matrix, source->nodes.count);
    for (size_t i = 0; i < source->nodes.count; i++) {
        const sp_source_node *node = &source->nodes.items[i];
        worlds[i] = node->parent == SP_NONE
                        ? node->local
                        : sp_matrix_multiply(&worlds[node->parent], &node->local);
    }
    return worlds;
}

#endif
