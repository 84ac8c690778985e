/* Sums layers into texels, probes and the sky. Light is linear in its sources, so that is exact.
 *
 * Each sum starts from the stored layers and runs in their order, so nothing drifts. A block is
 * held as planes of 64 floats, in loops without branches that compilers turn into vector code. */
#include "runtime/core/light/layers.h"

#include "runtime/core/base/simd.h"
#include "runtime/core/light/probe_set.h"

#include <string.h>

typedef struct texel_planes {
    float color[3][SP_BLOCK_TEXELS];
    float direction[3][SP_BLOCK_TEXELS];
    float luminance[SP_BLOCK_TEXELS]; /* of what was added last */
} texel_planes;

typedef union float_word {
    float value;
    int32_t bits;
} float_word;

static void add_hdr_texels(texel_planes *restrict sum, const uint32_t *restrict texels,
                           sp_vec3 scale)
{
    for (uint32_t i = 0; i < SP_BLOCK_TEXELS; i++) {
        float unit = (float_word){.bits = (int32_t)((texels[i] >> 27) + 127 - 24) << 23}.value;
        sp_vec3 color = {(float)(int32_t)(texels[i] & 511) * unit * scale.x,
                         (float)(int32_t)(texels[i] >> 9 & 511) * unit * scale.y,
                         (float)(int32_t)(texels[i] >> 18 & 511) * unit * scale.z};
        sum->color[0][i] += color.x;
        sum->color[1][i] += color.y;
        sum->color[2][i] += color.z;
        sum->luminance[i] = sp_luminance(color);
    }
}

static void add_tinted_texels(texel_planes *restrict sum, const uint8_t *restrict roots,
                              sp_vec3 scale)
{
    int32_t squares[SP_BLOCK_TEXELS];
    for (uint32_t i = 0; i < SP_BLOCK_TEXELS; i++)
        squares[i] = (uint16_t)(roots[i] * roots[i]);
    float luminance = sp_luminance(scale);
    for (uint32_t i = 0; i < SP_BLOCK_TEXELS; i++) {
        float value = (float)squares[i];
        sum->color[0][i] += value * scale.x;
        sum->color[1][i] += value * scale.y;
        sum->color[2][i] += value * scale.z;
        sum->luminance[i] = value * luminance;
    }
}

static void add_patch_directions(texel_planes *restrict sum, const int8_t *restrict steps)
{
    for (uint32_t axis = 0; axis < 3; axis++)
        for (uint32_t i = 0; i < SP_BLOCK_TEXELS; i++)
            sum->direction[axis][i] += (float)steps[axis * SP_BLOCK_TEXELS + i] * sum->luminance[i];
}

/* Floats that are not negative are ordered as their bits are. Taking those also makes a number of
 * whatever a damaged pack has led to. */
static inline float_word storable_part(float value)
{
    const int32_t largest = 0x477F8000; /* 65408 */
    int32_t bits = (float_word){value}.bits & INT32_MAX;
    return (float_word){.bits = bits < largest ? bits : largest};
}

static void encode_hdr_texels(const texel_planes *restrict sum, uint32_t *restrict texels)
{
    const int32_t least = (127 - 16) << 23; /* the bits of what fills nine bits at exponent 0 */
    const int32_t half_step = 1 << 14;      /* of nine bits, which may carry into the exponent */
    for (uint32_t i = 0; i < SP_BLOCK_TEXELS; i++) {
        float_word red = storable_part(sum->color[0][i]);
        float_word green = storable_part(sum->color[1][i]);
        float_word blue = storable_part(sum->color[2][i]);
        int32_t peak = red.bits > green.bits ? red.bits : green.bits;
        peak = peak > blue.bits ? peak : blue.bits;
        peak = peak > least ? peak : least;
        int32_t exponent = (peak + half_step - least) >> 23;
        float per_unit = (float_word){.bits = (127 + 24 - exponent) << 23}.value;
        texels[i] = (uint32_t)exponent << 27 | (uint32_t)(int32_t)(red.value * per_unit + 0.5f) |
                    (uint32_t)(int32_t)(green.value * per_unit + 0.5f) << 9 |
                    (uint32_t)(int32_t)(blue.value * per_unit + 0.5f) << 18;
    }
}

/* Rounds to the nearest whole number within `limit` of 0. NaN gives the lower end. */
static int32_t nearest_step(float value, float limit)
{
    return (int32_t)(sp_clamp(value, -limit, limit) + (limit + 0.5f)) - (int32_t)limit;
}

static sp_disk_light_direction encode_summed_direction(const texel_planes *sum, uint32_t i)
{
    sp_vec3 direction = {sum->direction[0][i], sum->direction[1][i], sum->direction[2][i]};
    float length = sp_v3_length(direction);
    direction = sp_v3_scale(direction, length > 0 ? INT8_MAX / length : 0);
    return (sp_disk_light_direction){.xyz = {(int8_t)nearest_step(direction.x, INT8_MAX),
                                             (int8_t)nearest_step(direction.y, INT8_MAX),
                                             (int8_t)nearest_step(direction.z, INT8_MAX)}};
}

static void add_patches(const sp_lighting *lighting, uint32_t block, float per_lux,
                        texel_planes *sum)
{
    for (uint32_t i = lighting->part_starts[block]; i < lighting->part_starts[block + 1]; i++) {
        const sp_disk_layer_patch *patch =
            &SP_ARRAY(&lighting->pack, LAYER_PATCHES)[lighting->parts[i]];
        sp_vec3 weight = lighting->weights[patch->layer];
        if (sp_v3_largest(weight) == 0)
            continue;
        sp_vec3 scale = sp_v3_mul(sp_v3_scale(weight, per_lux), sp_v3_load(patch->scale));
        const void *rows = &SP_ARRAY(&lighting->pack, PATCH_ROWS)[patch->first_row];
        if (patch->format == SP_DISK_PATCH_HDR)
            add_hdr_texels(sum, rows, scale);
        else
            add_tinted_texels(sum, rows, scale);
        if (lighting->map.directions)
            add_patch_directions(sum,
                                 (const int8_t *)rows + sizeof(sp_disk_patch_row) *
                                                            sp_patch_color_rows(patch->format));
    }
}

static void compose_block(sp_lighting *lighting, uint32_t block)
{
    const sp_lightmap *map = &lighting->map;
    const uint32_t side = SP_DISK_BLOCK_SIDE;
    uint32_t columns = sp_squares_over(map->width, side);
    uint32_t rows = sp_squares_over(map->height, side);
    uint32_t page = block / columns / rows;
    uint32_t x = block % columns * side;
    uint32_t y = block / columns % rows * side;
    uint32_t width = sp_min_u32(map->width - x, side);
    uint32_t height = sp_min_u32(map->height - y, side);
    size_t first = ((size_t)page * map->height + y) * map->width + x;

    texel_planes sum;
    uint32_t texels[SP_BLOCK_TEXELS];
    bool has_patches = lighting->part_starts[block + 1] > lighting->part_starts[block];
    memset(&sum, 0, map->directions ? sizeof sum : sizeof sum.color);
    add_patches(lighting, block, 1 / lighting->pages[page].scale, &sum);
    if (!has_patches) { /* its light never changes, though its scale may */
        memset(texels, 0, sizeof texels);
        for (uint32_t row = 0; row < height; row++)
            memcpy(texels + row * side,
                   SP_ARRAY(&lighting->compiled, LIGHT_TEXELS) + first + (size_t)row * map->width,
                   width * sizeof *texels);
        add_hdr_texels(&sum, texels, sp_v3_splat(lighting->compiled_stretch / lighting->stretch));
    }
    encode_hdr_texels(&sum, texels);
    for (uint32_t row = 0; row < height; row++, first += map->width) {
        if (width == side) /* a copy of known size is inlined */
            memcpy(lighting->texels + first, texels + row * side, side * sizeof *texels);
        else
            memcpy(lighting->texels + first, texels + row * side, width * sizeof *texels);
        for (uint32_t i = 0; map->directions && has_patches && i < width; i++)
            lighting->directions[first + i] = encode_summed_direction(&sum, row * side + i);
    }

    size_t square_row =
        (size_t)page * sp_squares_over(map->height, SP_REVISION_SIDE) + y / SP_REVISION_SIDE;
    lighting->square_revisions[square_row * sp_squares_over(map->width, SP_REVISION_SIDE) +
                               x / SP_REVISION_SIDE] = lighting->revisions.lightmap;
}

/* Nearly every patch misses the processor's cache. Asking for them all first lets the waits
 * overlap. */
void sp_compose_blocks(sp_lighting *lighting, const uint32_t *blocks, uint32_t count)
{
    const sp_pack *pack = &lighting->pack;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *starts = lighting->part_starts + blocks[i];
        for (uint32_t at = starts[0]; at < starts[1]; at++) {
            const sp_disk_layer_patch *patch = &SP_ARRAY(pack, LAYER_PATCHES)[lighting->parts[at]];
            const sp_disk_patch_row *rows = &SP_ARRAY(pack, PATCH_ROWS)[patch->first_row];
            SP_PREFETCH(rows);
            SP_PREFETCH(rows + sp_patch_color_rows(patch->format) - 1);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        compose_block(lighting, blocks[i]);
}

/* ---- Probes ---- */

/* No term of light from any directions is above twice the first, so bytes can hold their ratios. */
void sp_probe_store(const sp_harmonics *light, sp_disk_packed_probe *probe)
{
    const float brightest = 1e30f;
    for (int k = 0; k < 3; k++) {
        float_word mean = {sp_clamp(light->terms[0][k], 0, brightest)};
        bool lit = mean.value >= FLT_MIN;
        probe->mean[k] = lit ? (uint16_t)((mean.bits + (1 << 14)) >> 15) : 0;
        float per_lux = lit ? 1 / mean.value : 0;
        for (int i = 1; i < SP_HARMONIC_TERMS; i++)
            probe->ratios[i - 1][k] = (int8_t)nearest_step(
                light->terms[i][k] * per_lux * SP_DISK_PROBE_RATIO_STEPS, INT8_MAX);
    }
}

void sp_compose_probe(sp_lighting *lighting, uint32_t probe)
{
    const uint32_t *starts = lighting->part_starts + lighting->block_count + probe;
    if (starts[0] == starts[1])
        return;
    sp_harmonics sum = {0};
    for (uint32_t at = starts[0]; at < starts[1]; at++) {
        uint32_t index = lighting->parts[at] - SP_COUNT(&lighting->pack, LAYER_PATCHES);
        const sp_disk_layer_probe *record = &SP_ARRAY(&lighting->pack, LAYER_PROBES)[index];
        for (int k = 0; k < 3; k++) {
            float mean = sp_probe_mean_load(record->mean[k]) *
                         sp_v3_axis(lighting->weights[record->layer], k);
            sum.terms[0][k] += mean;
            for (int i = 1; i < SP_HARMONIC_TERMS; i++)
                sum.terms[i][k] +=
                    (float)record->ratios[i - 1][k] * (mean / SP_DISK_PROBE_RATIO_STEPS);
        }
    }
    sp_probe_store(&sum, &lighting->probes[probe]);
}

/* ---- The sky ---- */

static void compose_sky_texels(sp_lighting *lighting, uint32_t first, uint32_t count)
{
    const sp_pack *pack = &lighting->pack;
    texel_planes sum = {0};
    uint32_t texels[SP_BLOCK_TEXELS] = {0};
    for (uint32_t i = 0; i < SP_COUNT(pack, SKY_LAYERS); i++) {
        const sp_disk_sky_layer *layer = &SP_ARRAY(pack, SKY_LAYERS)[i];
        const uint32_t *stored = SP_ARRAY(pack, SKY_LAYER_TEXELS) + layer->first_texel;
        sp_vec3 factor = sp_group_factor(pack, layer->group);
        if (sp_v3_largest(factor) == 0)
            continue;
        for (uint32_t k = 0; k < count; k++)
            texels[k] = stored[layer->sky.side == 1 ? 0 : first + k];
        add_hdr_texels(&sum, texels, sp_v3_scale(factor, layer->sky.scale / lighting->sky->scale));
    }
    encode_hdr_texels(&sum, texels);
    memcpy(lighting->sky_texels + first, texels, count * sizeof *texels);
}

void sp_compose_sky(sp_lighting *lighting)
{
    const sp_pack *pack = &lighting->pack;
    const float darkest = 1e-30f;
    const float brightest = 1e30f;
    sp_disk_sky *sky = lighting->sky;
    sp_harmonics light = {0};
    float scale = 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, SKY_LAYERS); i++) {
        const sp_disk_sky_layer *layer = &SP_ARRAY(pack, SKY_LAYERS)[i];
        sp_vec3 factor = sp_group_factor(pack, layer->group);
        scale += layer->sky.scale * sp_v3_largest(factor);
        for (int term = 0; term < SP_HARMONIC_TERMS; term++)
            for (int k = 0; k < 3; k++)
                light.terms[term][k] += (float)layer->sky.light.coefficients[term][k] *
                                        layer->sky.light.scale * sp_v3_axis(factor, k);
    }
    sky->scale = sp_clamp(scale, darkest, brightest);

    /* As for a probe, no term is above twice the first. */
    sky->light.scale =
        sp_clamp(sp_v3_largest(sp_v3_load(light.terms[0])) * 2 / INT16_MAX, darkest, brightest);
    for (int term = 0; term < SP_HARMONIC_TERMS; term++)
        for (int k = 0; k < 3; k++)
            sky->light.coefficients[term][k] =
                (int16_t)nearest_step(light.terms[term][k] / sky->light.scale, INT16_MAX);

    uint32_t count = SP_COUNT(pack, SKY_TEXELS);
    for (uint32_t first = 0; first < count; first += SP_BLOCK_TEXELS)
        compose_sky_texels(lighting, first, sp_min_u32(count - first, SP_BLOCK_TEXELS));
}
