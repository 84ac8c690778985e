/* Splits vertices whose corners disagree about some attribute. */
#ifndef SP_MESH_VERTEX_SPLIT_H
#define SP_MESH_VERTEX_SPLIT_H

#include "tools/common/base/arena.h"

#include <stdint.h>

/* Renumbers `indices` in the order of first use, so that corners share a vertex only if they did
 * before and their `values`, of `value_size` bytes each, are the same. Returns the number of
 * vertices now in use, and in `first_corners` a corner of each. `values` may be NULL. */
uint32_t sp_split_vertices(sp_arena *arena, uint32_t *indices, size_t corner_count,
                           const void *values, size_t value_size, uint32_t **first_corners);

#endif
