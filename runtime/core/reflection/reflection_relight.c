/* Brings a probe's texels into line with the light groups and doors.
 *
 * Coarse layers say how the probe's light divides among the groups. Their new sum is exact, but
 * blurred. The probe's own detail is added back to it, scaled as the groups that made that detail
 * have been, the brightest counting most:
 *
 *     now = sum(f L) + (stored - sum(c L)) * sum(f L c L) / sum(c L c L)
 *
 * for layers L with factors c as compiled and f now. With f = c this is the stored texel. */
#include "runtime/core/light/layers.h"
#include "runtime/core/reflection/reflection.h"

enum { LAYER_SIDE = SP_DISK_REFLECTION_LAYER_SIDE };

/* At each texel of one level of the layers, now = offset + stored * gain. */
typedef struct relighting {
    sp_vec3 offsets[LAYER_SIDE * LAYER_SIDE], gains[LAYER_SIDE * LAYER_SIDE];
} relighting;

/* The probe's layers are from `first` up to `end`. Colours are in units of the probe's scale. */
typedef struct probe_layers {
    const sp_pack *pack;
    uint32_t first, end;
    float scale;
} probe_layers;

static probe_layers find_probe_layers(const sp_pack *pack, uint32_t probe)
{
    probe_layers found = {pack, 0, 0, SP_ARRAY(pack, REFLECTION_PROBES)[probe].scale};
    const sp_disk_reflection_layer *layers = SP_ARRAY(pack, REFLECTION_LAYERS);
    uint32_t count =
        sp_min_u32(SP_COUNT(pack, REFLECTION_LAYERS),
                   SP_COUNT(pack, REFLECTION_LAYER_TEXELS) / sp_reflection_texel_count(LAYER_SIDE));
    while (found.first < count && layers[found.first].probe < probe)
        found.first++;
    for (found.end = found.first; found.end < count && layers[found.end].probe == probe;)
        found.end++;
    return found;
}

/* A group's factor now, or a door's openness. */
static sp_vec3 reflection_layer_factor(const sp_pack *pack, const sp_disk_reflection_layer *layer)
{
    return layer->door == SP_DISK_NONE ? sp_group_factor(pack, layer->group)
                                       : sp_v3_splat(sp_door_openness(pack, layer->door));
}

/* 0 where `b` is. */
static sp_vec3 quotient_or_zero(sp_vec3 a, sp_vec3 b)
{
    return sp_v3(b.x > 0 ? a.x / b.x : 0, b.y > 0 ? a.y / b.y : 0, b.z > 0 ? a.z / b.z : 0);
}

static void relight_coarse_texel(const probe_layers *of, uint32_t texel, sp_vec3 *offset,
                                 sp_vec3 *gain)
{
    sp_vec3 was = {0}, now = {0}, was_squared = {0}, now_by_was = {0}, shut_out = {0};
    for (size_t i = of->first; i < of->end; i++) {
        const sp_disk_reflection_layer *layer = &SP_ARRAY(of->pack, REFLECTION_LAYERS)[i];
        uint32_t stored = SP_ARRAY(
            of->pack, REFLECTION_LAYER_TEXELS)[i * sp_reflection_texel_count(LAYER_SIDE) + texel];
        sp_vec3 light = sp_v3_scale(sp_hdr_load(stored), layer->scale / of->scale);
        sp_vec3 before = sp_v3_mul(light, sp_v3_load(layer->factor));
        sp_vec3 after = sp_v3_mul(light, reflection_layer_factor(of->pack, layer));
        if (layer->door != SP_DISK_NONE) {
            shut_out = sp_v3_add(shut_out, sp_v3_sub(before, after));
            continue;
        }
        was = sp_v3_add(was, before);
        now = sp_v3_add(now, after);
        was_squared = sp_v3_add(was_squared, sp_v3_mul(before, before));
        now_by_was = sp_v3_add(now_by_was, sp_v3_mul(before, after));
    }
    sp_vec3 left =
        sp_v3_max(sp_v3_sub(sp_v3_splat(1), quotient_or_zero(shut_out, was)), sp_v3_splat(0));
    sp_vec3 detail = quotient_or_zero(now_by_was, was_squared);
    *gain = sp_v3_mul(detail, left);
    *offset = sp_v3_mul(sp_v3_sub(now, sp_v3_mul(was, detail)), left);
}

static void relight_level(const relighting *by, uint32_t coarse_side, const uint32_t *stored,
                          uint32_t side, float shrink, uint32_t *texels)
{
    float step = (float)(coarse_side - 1) / (float)(side - 1);
    for (uint32_t row = 0; row < side; row++)
        for (uint32_t column = 0; column < side; column++) {
            sp_bilinear taps = sp_bilinear_at(coarse_side, coarse_side, (float)column * step + 0.5f,
                                              (float)row * step + 0.5f);
            sp_vec3 offset = {0}, gain = {0};
            for (int i = 0; i < 4; i++) {
                offset = sp_v3_add_scaled(offset, by->offsets[taps.texels[i]], taps.weights[i]);
                gain = sp_v3_add_scaled(gain, by->gains[taps.texels[i]], taps.weights[i]);
            }
            sp_vec3 now = sp_v3_add(offset, sp_v3_mul(sp_hdr_load(*stored++), gain));
            *texels++ = sp_hdr_texel(sp_v3_scale(now, shrink));
        }
}

/* A scale at which nothing overflows, since the probe and each layer peak at about the same value.
 */
static float relit_scale(const probe_layers *of)
{
    float added = 0;
    float growth = 0;
    for (uint32_t i = of->first; i < of->end; i++) {
        const sp_disk_reflection_layer *layer = &SP_ARRAY(of->pack, REFLECTION_LAYERS)[i];
        sp_vec3 factor = reflection_layer_factor(of->pack, layer);
        added += layer->scale * sp_v3_largest(factor);
        growth = sp_max(growth, sp_v3_largest(quotient_or_zero(factor, sp_v3_load(layer->factor))));
    }
    return sp_clamp(added + of->scale * growth, 1e-30f, 1e30f);
}

uint32_t sp_reflection_probe_revision(const sp_pack *pack, uint32_t probe)
{
    if (probe >= SP_COUNT(pack, REFLECTION_PROBES))
        return 0;
    probe_layers layers = find_probe_layers(pack, probe);
    uint32_t revision = 0;
    for (uint32_t i = layers.first; i < layers.end; i++) {
        const sp_disk_reflection_layer *layer = &SP_ARRAY(pack, REFLECTION_LAYERS)[i];
        struct {
            sp_vec3 factor;
            uint32_t layer, so_far;
        } change = {reflection_layer_factor(pack, layer), i, revision};
        if (!sp_v3_equal(change.factor, sp_v3_load(layer->factor)))
            revision = sp_checksum(&change, sizeof change) | 1;
    }
    return revision;
}

sp_status sp_reflection_probe_relight(const sp_pack *pack, uint32_t probe, uint32_t *texels,
                                      size_t count, float *scale)
{
    sp_reflections all;
    sp_status status = sp_reflections_get(pack, &all);
    if (status != SP_OK)
        return status;
    if (probe >= all.probe_count || count != all.probe_texel_count)
        return SP_ERR_ARGUMENT;
    probe_layers layers = find_probe_layers(pack, probe);
    bool changed = sp_reflection_probe_revision(pack, probe) != 0;
    *scale = changed ? relit_scale(&layers) : layers.scale;

    relighting by;
    uint32_t coarse_side = 0;
    for (uint32_t level = 0, side = all.side; level < all.mip_count; level++, side /= 2) {
        const uint32_t *stored = all.mips[level] + (size_t)probe * side * side;
        if (changed && coarse_side != sp_min_u32(side, LAYER_SIDE)) {
            coarse_side = sp_min_u32(side, LAYER_SIDE);
            uint32_t first =
                sp_reflection_texel_count(LAYER_SIDE) - sp_reflection_texel_count(coarse_side);
            for (uint32_t i = 0; i < coarse_side * coarse_side; i++)
                relight_coarse_texel(&layers, first + i, &by.offsets[i], &by.gains[i]);
        }
        if (changed)
            relight_level(&by, coarse_side, stored, side, layers.scale / *scale, texels);
        else
            memcpy(texels, stored, (size_t)side * side * sizeof *texels);
        texels += (size_t)side * side;
    }
    return SP_OK;
}
