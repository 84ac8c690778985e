/* The part of the API walk for shadow masks. It says nothing of a pack that has none. */
#include "tests/golden/api_walk.h"

static void say_channel(api_walk *t, const char *label, const sp_shadow_channel *channel)
{
    EXACT(t, label, channel->light, channel->doors[0], channel->doors[1], channel->doors[2]);
    if (channel->tint[0] * channel->tint[1] * channel->tint[2] < 1)
        CLOSE(t, "shadow tint", RGB(channel->tint));
}

static void look_up_masks(api_walk *t)
{
    sp_query_options drawn = sp_query_defaults();
    drawn.traits = SP_TRAIT_DRAW;
    sp_hit hit;
    sp_shadow_channel channels[SP_MAX_SHADOW_CHANNELS];
    float visibilities[SP_MAX_SHADOW_CHANNELS];
    if (!DID(t, sp_closest_point, t->pack, api_walk_point(t), 1000, &drawn, &hit) ||
        !DID(t, sp_shadow_on_surface, t->pack, &hit, channels, visibilities))
        return;
    CLOSE(t, "shadow masks on a surface", RGB(visibilities), visibilities[3]);
    for (int i = 0; i < SP_MAX_SHADOW_CHANNELS; i++)
        if (visibilities[i] > 0)
            say_channel(t, "shadow channel on a surface", &channels[i]);
}

static void take_out_lamps(api_walk *t)
{
    uint32_t lights[2];
    sp_harmonics direct[2];
    for (int i = 0; i < 2; i++)
        lights[i] = api_walk_index(t, t->info.light_count);
    if (DID(t, sp_direct_light_at_point, t->pack, api_walk_point(t), SP_NONE, lights, 2, direct))
        CLOSE(t, "direct light", RGB(direct[0].terms[0]), RGB(direct[1].terms[0]));
}

void api_walk_shadows(api_walk *t)
{
    sp_shadow_masks masks;
    sp_lightmap map;
    sp_status status = sp_shadow_masks_get(t->pack, &masks);
    if (status == SP_ERR_MISSING || !api_walk_did(t, "sp_shadow_masks_get", status) ||
        !DID(t, sp_lightmap_get, t->pack, &map))
        return;
    size_t texel_count = (size_t)map.width * map.height * map.page_count;
    EXACT(t, "shadow masks", masks.channel_count, masks.index_size, masks.set_count,
          api_walk_bytes(t, masks.texels, texel_count * masks.channel_count),
          api_walk_bytes(t, masks.set_indices, texel_count * masks.index_size));
    for (uint32_t round = 0; round < t->rounds; round++) {
        sp_shadow_channel channels[SP_MAX_SHADOW_CHANNELS];
        if (DID(t, sp_shadow_set_get, t->pack, api_walk_index(t, masks.set_count), channels))
            for (int i = 0; i < SP_MAX_SHADOW_CHANNELS; i++)
                say_channel(t, "shadow channel", &channels[i]);
        look_up_masks(t);
        take_out_lamps(t);
    }
}
