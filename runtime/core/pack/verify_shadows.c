/* Verifies the shadow masks. */
#include "runtime/core/pack/verify.h"

#include "runtime/core/light/shadow_masks.h"

bool sp_verify_shadows(const sp_pack *pack, sp_fault *fault)
{
    sp_shadow_masks masks;
    SP_REQUIRE(fault, sp_shadow_masks_get(pack, &masks) != SP_ERR_CORRUPT, SHADOW_MASKS, 0,
               "the masks, channels, tints or indices do not match the atlas");
    for (uint32_t i = 0; i < SP_COUNT(pack, SHADOW_CHANNELS); i++) {
        const sp_disk_shadow_channel *channel = &SP_ARRAY(pack, SHADOW_CHANNELS)[i];
        bool sound = SP_HOLDS_OR_NONE(pack, LIGHTS, channel->light);
        for (int k = 0; k < SP_MAX_SHADOW_DOORS; k++)
            sound &= SP_HOLDS_OR_NONE(pack, NODES, channel->doors[k]);
        SP_REQUIRE(fault, sound, SHADOW_CHANNELS, i, "its light or a door does not exist");
    }
    for (uint32_t i = 0; masks.set_indices && i < SP_COUNT(pack, LIGHT_TEXELS); i++)
        SP_REQUIRE(fault, sp_shadow_set_at(&masks, i) < masks.set_count, SHADOW_SET_INDICES,
                   (uint64_t)i * masks.index_size, "its set does not exist");
    return true;
}
