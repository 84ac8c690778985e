/* How shadow masks are indexed. Not part of the public API. */
#ifndef SP_CORE_SHADOW_MASKS_H
#define SP_CORE_SHADOW_MASKS_H

#include "scenepack/shadows.h"

static inline uint32_t sp_shadow_set_at(const sp_shadow_masks *masks, size_t texel)
{
    const uint8_t *bytes = masks->set_indices;
    uint32_t set = 0;
    for (uint32_t i = masks->index_size; i-- > 0;)
        set = set << 8 | bytes[texel * masks->index_size + i];
    return set;
}

#endif
