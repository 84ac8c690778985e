/* What the broad phase's two methods share. Not part of the public API. */
#ifndef SP_CORE_BROAD_PHASE_H
#define SP_CORE_BROAD_PHASE_H

#include "runtime/core/base/simd.h"
#include "scenepack/spatial.h"

/* `count` goes on past `capacity`. */
typedef struct sp_pair_list {
    sp_pair *pairs;
    uint32_t capacity, count;
} sp_pair_list;

static inline void sp_pair_list_add(sp_pair_list *list, uint32_t a, uint32_t b)
{
    if (list->count < list->capacity)
        list->pairs[list->count] = (sp_pair){sp_min_u32(a, b), sp_max_u32(a, b)};
    list->count += list->count < UINT32_MAX;
}

/* Lists the pairs through a uniform grid. False, with none listed, unless the boxes suit one.
 * `scratch` has 64 bytes for each box. */
bool sp_pair_in_grid(const sp_box *boxes, uint32_t box_count, void *scratch, sp_pair_list *list);

#endif
