/* Shadow masks: their arrays, their sets of channels, and one lookup. */
#include "runtime/core/light/shadow_masks.h"

#include "runtime/core/light/terrain_light.h"

_Static_assert(SP_MAX_SHADOW_CHANNELS == SP_DISK_MAX_SHADOW_CHANNELS &&
                   SP_MAX_SHADOW_DOORS == SP_DISK_MAX_SHADOW_DOORS,
               "the API's limits are the format's");

sp_status sp_shadow_masks_get(const sp_pack *pack, sp_shadow_masks *masks)
{
    *masks = (sp_shadow_masks){0};
    uint64_t mask_size = SP_BYTE_COUNT(pack, SHADOW_MASKS);
    uint64_t indices_size = SP_BYTE_COUNT(pack, SHADOW_SET_INDICES);
    uint32_t record_count = SP_COUNT(pack, SHADOW_CHANNELS);
    uint32_t tint_count = SP_COUNT(pack, SHADOW_TINTS);
    if ((mask_size | indices_size | record_count | tint_count) == 0)
        return SP_ERR_MISSING;
    sp_lightmap lightmap;
    if (sp_lightmap_get(pack, &lightmap) != SP_OK)
        return SP_ERR_CORRUPT;
    uint64_t texel_count = SP_COUNT(pack, LIGHT_TEXELS);
    uint64_t channel_count = mask_size / texel_count;
    uint64_t index_size = indices_size / texel_count;
    if (mask_size % texel_count != 0 || indices_size % texel_count != 0 || channel_count == 0 ||
        channel_count > SP_MAX_SHADOW_CHANNELS || index_size == 3 || index_size > 4 ||
        record_count == 0 || record_count % channel_count != 0 ||
        (tint_count != 0 && tint_count != record_count))
        return SP_ERR_CORRUPT;
    masks->texels = SP_ARRAY(pack, SHADOW_MASKS);
    masks->set_indices = SP_AT(pack, SHADOW_SET_INDICES, 0);
    masks->channel_count = (uint32_t)channel_count;
    masks->index_size = (uint32_t)index_size;
    masks->has_tints = tint_count > 0;
    masks->set_count = record_count / masks->channel_count;
    return SP_OK;
}

sp_status sp_shadow_set_get(const sp_pack *pack, uint32_t set,
                            sp_shadow_channel channels[SP_MAX_SHADOW_CHANNELS])
{
    for (int i = 0; i < SP_MAX_SHADOW_CHANNELS; i++)
        channels[i] = (sp_shadow_channel){
            .light = SP_NONE, .doors = {SP_NONE, SP_NONE, SP_NONE}, .tint = {1, 1, 1}};
    sp_shadow_masks masks;
    sp_status status = sp_shadow_masks_get(pack, &masks);
    if (status != SP_OK)
        return status;
    if (set >= masks.set_count)
        return SP_ERR_ARGUMENT;
    for (uint32_t i = 0; i < masks.channel_count; i++) {
        const sp_disk_shadow_channel *record =
            &SP_ARRAY(pack, SHADOW_CHANNELS)[set * masks.channel_count + i];
        if (!SP_HOLDS_OR_NONE(pack, LIGHTS, record->light))
            return SP_ERR_CORRUPT;
        channels[i].light = record->light;
        memcpy(channels[i].doors, record->doors, sizeof record->doors);
        const sp_disk_shadow_tint *tint = SP_AT(pack, SHADOW_TINTS, set * masks.channel_count + i);
        for (int k = 0; tint && k < 3; k++)
            channels[i].tint[k] = (float)tint->rgb[k] / UINT8_MAX;
    }
    return SP_OK;
}

/* Its page is SP_NONE if the surface has no texels. */
static sp_atlas_point masked_point_of(const sp_pack *pack, const sp_hit *hit)
{
    const sp_atlas_point nowhere = {.page = SP_NONE};
    const sp_disk_light_region *region = sp_light_region_of(pack, hit->instance);
    if (region && hit->instance == SP_TERRAIN && SP_COUNT(pack, TERRAIN) > 0)
        return sp_terrain_light_locate(pack, region, hit->position);
    const sp_disk_corners *corners = SP_AT(pack, CORNERS, hit->triangle);
    if (!region || !corners)
        return nowhere;
    const float weights[3] = {1 - hit->u - hit->v, hit->u, hit->v};
    int nearest = sp_v3_largest_axis(sp_v3_load(weights));
    sp_atlas_point blend = {0};
    for (int i = 0; i < 3; i++) {
        const sp_disk_light_vertex *vertex = SP_AT(pack, LIGHT_VERTICES, corners->vertex[i]);
        if (!vertex || vertex->mode == SP_DISK_LIT_BY_PROBES)
            return nowhere;
        sp_atlas_point point = sp_atlas_locate(region, vertex, hit->back);
        if (vertex->mode == SP_DISK_LIT_BY_VERTEX && i == nearest)
            return point;
        blend = (sp_atlas_point){blend.x + point.x * weights[i], blend.y + point.y * weights[i],
                                 point.page};
    }
    return blend;
}

sp_status sp_shadow_on_surface(const sp_pack *pack, const sp_hit *hit,
                               sp_shadow_channel channels[SP_MAX_SHADOW_CHANNELS],
                               float visibilities[SP_MAX_SHADOW_CHANNELS])
{
    memset(visibilities, 0, SP_MAX_SHADOW_CHANNELS * sizeof *visibilities);
    sp_shadow_set_get(pack, SP_NONE, channels); /* which leaves them all unused */
    if (hit->triangle == SP_NONE)
        return SP_ERR_ARGUMENT;
    sp_shadow_masks masks;
    sp_status status = sp_shadow_masks_get(pack, &masks);
    if (status != SP_OK)
        return status == SP_ERR_MISSING ? SP_OK : status;
    const sp_disk_light_atlas *atlas = SP_ARRAY(pack, LIGHT_ATLAS);
    sp_atlas_point point = masked_point_of(pack, hit);
    if (point.page >= atlas->page_count)
        return SP_OK;

    size_t first = (size_t)point.page * atlas->width * atlas->height;
    sp_bilinear taps = sp_bilinear_at(atlas->width, atlas->height, point.x, point.y);
    int nearest = 0;
    for (int tap = 0; tap < 4; tap++) {
        const uint8_t *texel = &masks.texels[(first + taps.texels[tap]) * masks.channel_count];
        for (uint32_t i = 0; i < masks.channel_count; i++)
            visibilities[i] += taps.weights[tap] * (float)texel[i] / UINT8_MAX;
        nearest = taps.weights[tap] > taps.weights[nearest] ? tap : nearest;
    }
    uint32_t set = sp_shadow_set_at(&masks, first + taps.texels[nearest]);
    return sp_shadow_set_get(pack, set, channels) == SP_OK ? SP_OK : SP_ERR_CORRUPT;
}
