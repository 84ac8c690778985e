/* Shadow masks: which fully baked lamps reach each texel of the lightmap, and how much of each.
 *
 * A texel has up to four channels, and each holds the visibility of one lamp. With them a renderer
 * can draw a baked lamp's highlight, and take that lamp's direct light away where something that
 * moves casts a shadow. The manual's page on shadows gives the shader. */
#ifndef SCENEPACK_SHADOWS_H
#define SCENEPACK_SHADOWS_H

#include "scenepack/light.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SP_MAX_SHADOW_CHANNELS 4
#define SP_MAX_SHADOW_DOORS 3

/* Two array textures that are laid out as the lightmap is, and looked up at the same place. */
typedef struct sp_shadow_masks {
    const uint8_t *texels; /* `channel_count` a texel, unsigned normalised; filter them linearly */
    /* For each texel, the set that says what its channels hold: an unsigned integer of `index_size`
     * bytes. Take the nearest. NULL if every texel has set 0. Unless the pack was verified, compare
     * an index with `set_count`. */
    const void *set_indices;
    uint32_t channel_count; /* from 1 to 4 */
    uint32_t index_size;    /* 0, 1, 2 or 4 */
    uint32_t set_count;
    uint32_t has_tints; /* 0 if every channel's tint is white */
    uint32_t reserved[6];
} sp_shadow_masks;

/* SP_ERR_MISSING if the pack has none. */
SP_API sp_status sp_shadow_masks_get(const sp_pack *pack, sp_shadow_masks *masks);

/* The direct light of one lamp, by way of some doorways. It was baked with those doors open. */
typedef struct sp_shadow_channel {
    uint32_t light;                      /* for sp_light_get; SP_NONE if the channel is unused */
    uint32_t doors[SP_MAX_SHADOW_DOORS]; /* nodes, and then SP_NONE */
    float tint[3]; /* the colour that glass on the way gives it; the largest part is 1 */
    uint32_t reserved;
} sp_shadow_channel;

/* Gives all four channels of a set. Those beyond `channel_count` are unused. */
SP_API sp_status sp_shadow_set_get(const sp_pack *pack, uint32_t set,
                                   sp_shadow_channel channels[SP_MAX_SHADOW_CHANNELS]);

/* The masks where a query met a surface: what each channel holds there, and the share of that lamp
 * that arrives, from 0 to 1. A surface that is lit by vertex gives its nearest corner's. Without
 * masks, or on a surface that is lit by probes, every channel is unused. */
SP_API sp_status sp_shadow_on_surface(const sp_pack *pack, const sp_hit *hit,
                                      sp_shadow_channel channels[SP_MAX_SHADOW_CHANNELS],
                                      float visibilities[SP_MAX_SHADOW_CHANNELS]);

/* The parts of sp_light_at_point's result that come straight from `count` of the pack's lights, one
 * for each. Subtract them from a moving object's light, and add those lamps at each pixel with a
 * shadow map. A light that is not fully baked gives zero. Casts about eight rays for each. */
SP_API sp_status sp_direct_light_at_point(const sp_pack *pack, sp_vec3 point,
                                          uint32_t skip_instance, const uint32_t *lights,
                                          uint32_t count, sp_harmonics *direct);

#ifdef __cplusplus
}
#endif

#endif
