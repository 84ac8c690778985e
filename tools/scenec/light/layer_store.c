/* A layer is stored only in the blocks that it lights. Where one colour describes a block well
 * enough, which is usual for faint light, a texel takes one byte in place of four. */
#include "tools/scenec/light/layer_store.h"

#include "tools/common/base/serialise.h"
#include "tools/scenec/light/compose.h"
#include "tools/scenec/light/encode.h"
#include "tools/scenec/light/finish.h"

/* The largest values of the two formats, before a patch's scale. */
#define HDR_PEAK 32768.0f
#define TINTED_PEAK (255.0f * 255.0f)

/* ---- The layout ---- */

/* Gives each empty texel that borders on a filled one that texel's sample. */
static void dilate_page(const sp_texel_samples *samples, const uint32_t *from, uint32_t *to)
{
    static const int steps[8][2] = {{1, 0}, {0, 1},  {-1, 0}, {0, -1},
                                    {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};
    for (uint32_t y = 0, i = 0; y < samples->height; y++) {
        for (uint32_t x = 0; x < samples->width; x++, i++) {
            to[i] = from[i];
            for (int k = 0; k < 8 && to[i] == SP_NONE; k++) {
                uint32_t column = x + (uint32_t)steps[k][0];
                uint32_t row = y + (uint32_t)steps[k][1];
                if (column < samples->width && row < samples->height)
                    to[i] = from[row * samples->width + column] | SP_DILATED;
            }
        }
    }
}

sp_patch_layout sp_patch_layout_make(sp_arena *arena, const sp_texel_samples *samples,
                                     bool has_directions)
{
    const uint32_t side = SP_DISK_BLOCK_SIDE;
    uint32_t columns = sp_squares_over(samples->width, side);
    uint32_t rows = sp_squares_over(samples->height, side);
    sp_patch_layout layout = {samples, has_directions, columns * rows * samples->page_count, NULL};
    layout.shown = sp_arena_alloc(arena, layout.block_count, sizeof *layout.shown);
    memset(layout.shown, 0xFF, layout.block_count * sizeof *layout.shown);

    sp_arena_mark mark = sp_arena_save(arena);
    size_t count = (size_t)samples->width * samples->height;
    uint32_t *rings[2] = {SP_NEW(arena, uint32_t, count), SP_NEW(arena, uint32_t, count)};
    for (uint32_t page = 0; page < samples->page_count; page++) {
        const uint32_t *filled = samples->texels + page * count;
        for (int ring = 0; ring < SP_DILATION_RINGS; ring++) {
            dilate_page(samples, filled, rings[ring % 2]);
            filled = rings[ring % 2];
        }
        for (uint32_t y = 0; y < samples->height; y++) {
            for (uint32_t x = 0; x < samples->width; x++)
                layout.shown[(page * rows + y / side) * columns + x / side]
                            [y % side * side + x % side] = filled[y * samples->width + x];
        }
    }
    sp_arena_rewind(arena, mark);
    return layout;
}

/* ---- One layer ---- */

void sp_store_layer_begin(sp_arena *arena, const sp_door_set *doors, sp_stored_layers *stored)
{
    sp_disk_light_layer *layer = SP_PUSH(arena, stored->layers);
    *layer = (sp_disk_light_layer){.first_patch = (uint32_t)stored->patches.count,
                                   .first_probe = (uint32_t)stored->probes.count};
    memcpy(layer->doors, doors->terms, sizeof layer->doors);
}

void sp_store_layer_end(sp_stored_layers *stored)
{
    sp_disk_light_layer *layer = &stored->layers.items[stored->layers.count - 1];
    layer->patch_count = (uint32_t)stored->patches.count - layer->first_patch;
    layer->probe_count = (uint32_t)stored->probes.count - layer->first_probe;
    stored->layers.count -= layer->patch_count == 0 && layer->probe_count == 0;
}

typedef struct block {
    sp_vec3 colors[SP_BLOCK_TEXELS];
    float tolerances[SP_BLOCK_TEXELS];
} block;

/* False if that would leave a texel further off than it may be. */
static bool encode_tinted(const block *b, uint8_t roots[SP_BLOCK_TEXELS], float scale[3])
{
    sp_vec3 tint = {0};
    float peak = 0;
    for (uint32_t i = 0; i < SP_BLOCK_TEXELS; i++) {
        tint = sp_v3_add(tint, b->colors[i]);
        peak = sp_max(peak, sp_luminance(b->colors[i]));
    }
    tint = sp_v3_scale(tint, peak / sp_luminance(tint) / TINTED_PEAK);
    if (!sp_v3_finite(tint))
        return false;
    sp_v3_store(scale, tint);
    for (uint32_t i = 0; i < SP_BLOCK_TEXELS; i++) {
        roots[i] = (uint8_t)(sqrtf(sp_luminance(b->colors[i]) / peak) * UINT8_MAX + 0.5f);
        sp_vec3 error = sp_v3_add_scaled(b->colors[i], tint, -(float)(roots[i] * roots[i]));
        if (sp_v3_largest(sp_v3_abs(error)) > b->tolerances[i])
            return false;
    }
    return true;
}

static void encode_directions(const uint32_t *shown, const sp_estimate *light, int8_t *steps)
{
    for (uint32_t i = 0; i < SP_BLOCK_TEXELS; i++) {
        const sp_estimate *own = shown[i] == SP_NONE ? NULL : &light[shown[i] & ~SP_DILATED];
        if (!own || !(sp_luminance(own->color) > 0))
            continue;
        float length = sp_min(SP_PATCH_DIRECTION_STEPS * sp_v3_length(own->direction) /
                                  sp_luminance(own->color),
                              INT8_MAX);
        sp_vec3 direction = sp_v3_scale(sp_v3_normalize(own->direction), length);
        for (int axis = 0; axis < 3; axis++)
            steps[(uint32_t)axis * SP_BLOCK_TEXELS + i] =
                (int8_t)roundf(sp_clamp(sp_v3_axis(direction, axis), -INT8_MAX, INT8_MAX));
    }
}

static bool has_light(const uint32_t *shown, const sp_estimate *light)
{
    for (uint32_t i = 0; i < SP_BLOCK_TEXELS; i++) {
        if (shown[i] != SP_NONE && sp_v3_largest(light[shown[i] & ~SP_DILATED].color) > 0)
            return true;
    }
    return false;
}

void sp_store_layer_patches(sp_arena *arena, const sp_patch_layout *layout,
                            const sp_estimate *light, const float *tolerances,
                            sp_stored_layers *stored)
{
    for (uint32_t number = 0; number < layout->block_count; number++) {
        const uint32_t *shown = layout->shown[number];
        if (!has_light(shown, light))
            continue;
        block b = {0};
        for (uint32_t i = 0; i < SP_BLOCK_TEXELS; i++) {
            if (shown[i] != SP_NONE)
                b.colors[i] = sp_v3_max(light[shown[i] & ~SP_DILATED].color, sp_v3_splat(0));
            b.tolerances[i] = shown[i] & SP_DILATED ? FLT_MAX : tolerances[shown[i]];
        }
        sp_disk_layer_patch patch = {.block = number,
                                     .first_row = (uint32_t)stored->rows.count,
                                     .layer = (uint16_t)(stored->layers.count - 1),
                                     .format = SP_DISK_PATCH_TINTED};
        uint32_t values[SP_BLOCK_TEXELS];
        if (!encode_tinted(&b, (uint8_t *)values, patch.scale)) {
            patch.format = SP_DISK_PATCH_HDR;
            sp_v3_store(patch.scale, sp_v3_splat(sp_hdr_encode(b.colors, SP_BLOCK_TEXELS, values)));
        }
        uint32_t row_count = sp_patch_color_rows(patch.format);
        memcpy(SP_EXTEND(arena, stored->rows, row_count), values,
               row_count * sizeof(sp_disk_patch_row));
        if (layout->has_directions)
            encode_directions(shown, light, (int8_t *)SP_EXTEND(arena, stored->rows, 3));
        *SP_PUSH(arena, stored->patches) = patch;
    }
}

void sp_store_layer_probe(sp_arena *arena, uint32_t probe, const sp_harmonics *light, float gain,
                          sp_stored_layers *stored)
{
    sp_harmonics scaled = {0};
    for (int i = 0; i < SP_HARMONIC_TERMS; i++)
        sp_v3_store(scaled.terms[i], sp_v3_scale(sp_v3_load(light->terms[i]), gain));
    sp_disk_packed_probe packed;
    sp_probe_store(&scaled, &packed);
    sp_disk_layer_probe *record = SP_PUSH(arena, stored->probes);
    *record = (sp_disk_layer_probe){.probe = probe, .layer = (uint16_t)(stored->layers.count - 1)};
    memcpy(record->mean, packed.mean, sizeof record->mean);
    memcpy(record->ratios, packed.ratios, sizeof record->ratios);
}

/* ---- Groups ---- */

#define SERIALISE_LIST(writer, list)                                                               \
    sp_serialise(writer, (list).items, (list).count * sizeof *(list).items)

sp_bytes sp_stored_layers_serialise(sp_arena *arena, const sp_stored_layers *stored)
{
    sp_serialiser writer = {.arena = arena};
    SERIALISE_LIST(&writer, stored->layers);
    SERIALISE_LIST(&writer, stored->patches);
    SERIALISE_LIST(&writer, stored->rows);
    SERIALISE_LIST(&writer, stored->probes);
    return sp_serialised_bytes(&writer);
}

#define APPEND_LIST(arena, reader, list)                                                           \
    do {                                                                                           \
        sp_bytes more = sp_deserialise(reader);                                                    \
        if (more.size > 0)                                                                         \
            memcpy(SP_EXTEND(arena, list, more.size / sizeof *(list).items), more.data,            \
                   more.size);                                                                     \
    } while (0)

void sp_stored_layers_add(sp_arena *arena, sp_bytes serialised, uint32_t group, uint32_t node,
                          sp_stored_layers *all)
{
    const sp_stored_layers before = *all;
    sp_deserialiser reader = {.rest = serialised};
    APPEND_LIST(arena, &reader, all->layers);
    APPEND_LIST(arena, &reader, all->patches);
    APPEND_LIST(arena, &reader, all->rows);
    APPEND_LIST(arena, &reader, all->probes);
    for (size_t i = before.layers.count; i < all->layers.count; i++) {
        all->layers.items[i].group = group;
        all->layers.items[i].node = node;
        all->layers.items[i].first_patch += (uint32_t)before.patches.count;
        all->layers.items[i].first_probe += (uint32_t)before.probes.count;
    }
    for (size_t i = before.patches.count; i < all->patches.count; i++) {
        all->patches.items[i].layer += (uint16_t)before.layers.count;
        all->patches.items[i].first_row += (uint32_t)before.rows.count;
    }
    for (size_t i = before.probes.count; i < all->probes.count; i++)
        all->probes.items[i].layer += (uint16_t)before.layers.count;
}

/* ---- The whole scene ---- */

static void put_layers(sp_build *build, const sp_stored_layers *all, sp_model *model)
{
    SP_PUT(build, model, LIGHT_LAYERS, all->layers.items, all->layers.count);
    SP_PUT(build, model, LAYER_PATCHES, all->patches.items, all->patches.count);
    SP_PUT(build, model, PATCH_ROWS, all->rows.items, all->rows.count);
    SP_PUT(build, model, LAYER_PROBES, all->probes.items, all->probes.count);
}

/* Each page's scale holds the sum of all its layers, at any factors up to the headroom. */
static void put_black_pages(sp_build *build, const sp_patch_layout *layout,
                            const sp_stored_layers *all, sp_model *model)
{
    const float darkest = 1e-20f;
    const sp_texel_samples *samples = layout->samples;
    float *peaks = SP_NEW(&build->scratch, float, layout->block_count);
    for (size_t i = 0; i < all->patches.count; i++) {
        const sp_disk_layer_patch *patch = &all->patches.items[i];
        peaks[patch->block] += sp_v3_largest(sp_v3_load(patch->scale)) *
                               (patch->format == SP_DISK_PATCH_HDR ? HDR_PEAK : TINTED_PEAK);
    }
    sp_disk_light_page *pages = SP_NEW(&build->arena, sp_disk_light_page, samples->page_count);
    for (uint32_t page = 0; page < samples->page_count; page++) {
        uint32_t count = layout->block_count / samples->page_count;
        float peak = darkest;
        for (uint32_t i = page * count; i < (page + 1) * count; i++)
            peak = sp_max(peak, peaks[i]);
        int exponent = 0;
        frexpf(peak * SP_FACTOR_HEADROOM, &exponent);
        pages[page].scale = ldexpf(1, exponent) / HDR_PEAK;
    }
    size_t count = sp_samples_row_count(samples) * samples->width;
    size_t direction_count = layout->has_directions ? count : 0;
    SP_PUT(build, model, LIGHT_PAGES, pages, samples->page_count);
    SP_PUT(build, model, LIGHT_TEXELS, SP_NEW(&build->arena, uint32_t, count), count);
    SP_PUT(build, model, LIGHT_DIRECTIONS,
           SP_NEW(&build->arena, sp_disk_light_direction, direction_count), direction_count);
}

/* The light that never changes need not be stored twice where there is no other. It can only be
 * the first layer. */
static sp_stored_layers without_lone_light(sp_build *build, const sp_patch_layout *layout,
                                           uint32_t probe_count, const sp_stored_layers *all)
{
    const sp_disk_light_layer *first = all->layers.items;
    if (first->group != SP_NONE || first->node != SP_NONE || first->doors[0] != 0)
        return *all;
    bool *block_changes = SP_NEW(&build->scratch, bool, layout->block_count);
    bool *probe_changes = SP_NEW(&build->scratch, bool, probe_count);
    for (size_t i = first->patch_count; i < all->patches.count; i++)
        block_changes[all->patches.items[i].block] = true;
    for (size_t i = first->probe_count; i < all->probes.count; i++)
        probe_changes[all->probes.items[i].probe] = true;

    sp_stored_layers kept = *all;
    kept.patches.count = kept.rows.count = kept.probes.count = 0;
    for (size_t i = 0; i < all->patches.count; i++) {
        sp_disk_layer_patch patch = all->patches.items[i];
        size_t row_count = sp_patch_color_rows(patch.format) + 3 * layout->has_directions;
        if (!block_changes[patch.block])
            continue;
        memmove(kept.rows.items + kept.rows.count, all->rows.items + patch.first_row,
                row_count * sizeof *all->rows.items);
        patch.first_row = (uint32_t)kept.rows.count;
        kept.rows.count += row_count;
        kept.patches.items[kept.patches.count++] = patch;
    }
    for (size_t i = 0; i < all->probes.count; i++) {
        if (probe_changes[all->probes.items[i].probe])
            kept.probes.items[kept.probes.count++] = all->probes.items[i];
    }
    uint32_t fewer_patches = (uint32_t)(all->patches.count - kept.patches.count);
    uint32_t fewer_probes = (uint32_t)(all->probes.count - kept.probes.count);
    kept.layers.items[0].patch_count -= fewer_patches;
    kept.layers.items[0].probe_count -= fewer_probes;
    for (size_t i = 1; i < kept.layers.count; i++) {
        kept.layers.items[i].first_patch -= fewer_patches;
        kept.layers.items[i].first_probe -= fewer_probes;
    }
    return kept;
}

void sp_stored_layers_put(sp_build *build, const sp_patch_layout *layout,
                          const sp_stored_layers *all, sp_model *model)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    put_black_pages(build, layout, all, model);
    put_layers(build, all, model);
    sp_compose_model_layers(build, model);
    if (all->layers.count > 0) {
        const sp_model_section *probes = sp_model_find(model, SP_SECTION_PACKED_PROBES);
        sp_stored_layers kept =
            without_lone_light(build, layout, probes ? (uint32_t)probes->entry.count : 0, all);
        put_layers(build, &kept, model);
    }
    sp_arena_rewind(&build->scratch, mark);
}
