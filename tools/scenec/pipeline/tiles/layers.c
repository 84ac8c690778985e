/* A block that has patches is the sum of them, and any other holds its own light, which is in no
 * group. An edit scales all of a group's patches alike, so those that pass doors keep their shares.
 */
#include "tools/scenec/pipeline/tiles/layers.h"

#include "tools/scenec/light/compose.h"
#include "tools/scenec/light/encode.h"

/* A page's own light is below 2^15, which leaves this much room. */
#define MAX_TEXEL_VALUE 65000.0f

/* Of a group's brightest block: fainter blocks are not stored. */
#define MIN_BLOCK_SHARE 0x1p-12f

enum { SIDE = SP_DISK_BLOCK_SIDE, HDR_ROWS = 4, DIRECTION_ROWS = 3 };

/* ---- Reading ---- */

typedef struct block_place {
    uint32_t block, texel;
} block_place;

static block_place place_of(const sp_pack *pack, uint32_t texel)
{
    const sp_disk_light_atlas *atlas = SP_ARRAY(pack, LIGHT_ATLAS);
    uint32_t x = texel % atlas->width;
    uint32_t y = texel / atlas->width % atlas->height;
    uint32_t row =
        texel / atlas->width / atlas->height * sp_squares_over(atlas->height, SIDE) + y / SIDE;
    return (block_place){row * sp_squares_over(atlas->width, SIDE) + x / SIDE,
                         y % SIDE * SIDE + x % SIDE};
}

static float scale_of_texel(const sp_pack *pack, uint32_t texel)
{
    const sp_disk_light_atlas *atlas = SP_ARRAY(pack, LIGHT_ATLAS);
    return SP_ARRAY(pack, LIGHT_PAGES)[texel / (atlas->width * atlas->height)].scale;
}

static sp_vec3 patch_light(const sp_pack *pack, const sp_disk_layer_patch *patch, uint32_t texel)
{
    const void *rows = &SP_ARRAY(pack, PATCH_ROWS)[patch->first_row];
    float root = ((const uint8_t *)rows)[texel];
    sp_vec3 value = patch->format == SP_DISK_PATCH_HDR
                        ? sp_hdr_load(((const uint32_t *)rows)[texel])
                        : sp_v3_splat(root * root);
    return sp_v3_mul(value, sp_v3_load(patch->scale));
}

static bool counts_with_doors_open(const sp_disk_light_layer *layer)
{
    for (uint32_t i = 0; i < SP_DISK_LAYER_DOORS; i++)
        if (layer->doors[i] % 2 == 1)
            return false;
    return true;
}

sp_layered_map sp_layered_map_open(sp_arena *arena, const sp_pack *pack)
{
    uint32_t texel_count = SP_COUNT(pack, LIGHT_TEXELS);
    uint32_t block_count = texel_count > 0 ? place_of(pack, texel_count - 1).block + 1 : 0;
    sp_layered_map map = {pack, SP_NEW(arena, uint32_t, block_count),
                          SP_NEW(arena, uint32_t, SP_COUNT(pack, LAYER_PATCHES))};
    for (uint32_t i = 0; i < SP_COUNT(pack, LAYER_PATCHES); i++) {
        uint32_t *first = &map.first_patches[SP_ARRAY(pack, LAYER_PATCHES)[i].block];
        map.next_patches[i] = *first;
        *first = i + 1;
    }
    return map;
}

sp_vec3 sp_layered_map_light(const sp_layered_map *map, uint32_t group, uint32_t texel)
{
    const sp_pack *pack = map->pack;
    block_place place = place_of(pack, texel);
    if (map->first_patches[place.block] == 0 && group == SP_NONE)
        return sp_v3_scale(sp_hdr_load(SP_ARRAY(pack, LIGHT_TEXELS)[texel]),
                           scale_of_texel(pack, texel));
    sp_vec3 sum = {0};
    for (uint32_t i = map->first_patches[place.block]; i != 0; i = map->next_patches[i - 1]) {
        const sp_disk_layer_patch *patch = &SP_ARRAY(pack, LAYER_PATCHES)[i - 1];
        const sp_disk_light_layer *layer = &SP_ARRAY(pack, LIGHT_LAYERS)[patch->layer];
        if (layer->group == group && counts_with_doors_open(layer))
            sum = sp_v3_add(sum, patch_light(pack, patch, place.texel));
    }
    return sum;
}

bool sp_pack_has_layer_of(const sp_pack *pack, uint32_t group)
{
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_LAYERS); i++)
        if (SP_ARRAY(pack, LIGHT_LAYERS)[i].group == group)
            return true;
    return false;
}

/* ---- Writing ---- */

/* Adds the colour rows of an HDR patch, and fills in all of `patch` but its block and layer. */
static void add_hdr_rows(sp_layer_writer *writer, const sp_vec3 *light, sp_disk_layer_patch *patch)
{
    patch->first_row = (uint32_t)writer->rows.count;
    patch->format = SP_DISK_PATCH_HDR;
    uint32_t texels[SP_BLOCK_TEXELS];
    sp_v3_store(patch->scale, sp_v3_splat(sp_hdr_encode(light, SP_BLOCK_TEXELS, texels)));
    memcpy(SP_EXTEND(writer->arena, writer->rows, HDR_ROWS), texels, sizeof texels);
}

/* `edited` has, for each patch, NULL or all its texels. */
static void rewrite_patches(sp_build *build, const sp_pack *pack, sp_vec3 *const *edited,
                            sp_model *model)
{
    sp_layer_writer writer = {.arena = &build->arena};
    uint32_t direction_rows = SP_COUNT(pack, LIGHT_DIRECTIONS) > 0 ? DIRECTION_ROWS : 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, LAYER_PATCHES); i++) {
        const sp_disk_layer_patch *old = &SP_ARRAY(pack, LAYER_PATCHES)[i];
        sp_disk_layer_patch patch = *old;
        patch.first_row = (uint32_t)writer.rows.count;
        uint32_t skipped = edited[i] ? sp_patch_color_rows(old->format) : 0;
        uint32_t copied = sp_patch_color_rows(old->format) + direction_rows - skipped;
        if (edited[i])
            add_hdr_rows(&writer, edited[i], &patch);
        memcpy(SP_EXTEND(writer.arena, writer.rows, copied),
               SP_ARRAY(pack, PATCH_ROWS) + old->first_row + skipped,
               copied * sizeof(sp_disk_patch_row));
        *SP_PUSH(writer.arena, writer.patches) = patch;
    }
    SP_PUT(build, model, LAYER_PATCHES, writer.patches.items, writer.patches.count);
    SP_PUT(build, model, PATCH_ROWS, writer.rows.items, writer.rows.count);
}

static void edit_patches(sp_arena *arena, const sp_layered_map *map, const sp_light_edit *edit,
                         sp_vec3 **edited)
{
    const sp_pack *pack = map->pack;
    block_place place = place_of(pack, edit->texel);
    sp_vec3 old = sp_layered_map_light(map, edit->group, edit->texel);
    float gain[3];
    for (int k = 0; k < 3; k++)
        gain[k] =
            sp_v3_axis(old, k) > FLT_MIN ? sp_v3_axis(edit->light, k) / sp_v3_axis(old, k) : 1;
    for (uint32_t i = map->first_patches[place.block]; i != 0; i = map->next_patches[i - 1]) {
        const sp_disk_layer_patch *patch = &SP_ARRAY(pack, LAYER_PATCHES)[i - 1];
        const sp_disk_light_layer *layer = &SP_ARRAY(pack, LIGHT_LAYERS)[patch->layer];
        if (layer->group != edit->group || !counts_with_doors_open(layer))
            continue;
        if (!edited[i - 1]) {
            edited[i - 1] = SP_NEW(arena, sp_vec3, SP_BLOCK_TEXELS);
            for (uint32_t k = 0; k < SP_BLOCK_TEXELS; k++)
                edited[i - 1][k] = patch_light(pack, patch, k);
        }
        edited[i - 1][place.texel] = sp_v3_mul(edited[i - 1][place.texel], sp_v3_load(gain));
    }
}

void sp_layered_map_edit(sp_build *build, const sp_layered_map *map, const sp_light_edit *edits,
                         size_t count, sp_model *model)
{
    const sp_pack *pack = map->pack;
    uint32_t texel_count = SP_COUNT(pack, LIGHT_TEXELS);
    uint32_t *texels =
        sp_arena_copy(&build->arena, SP_ARRAY(pack, LIGHT_TEXELS), texel_count, sizeof *texels);
    sp_vec3 **edited = SP_NEW(&build->arena, sp_vec3 *, SP_COUNT(pack, LAYER_PATCHES));
    for (const sp_light_edit *edit = edits; edit < edits + count; edit++) {
        sp_vec3 value = sp_v3_scale(edit->light, 1 / scale_of_texel(pack, edit->texel));
        if (map->first_patches[place_of(pack, edit->texel).block] != 0)
            edit_patches(&build->arena, map, edit, edited);
        else if (edit->group == SP_NONE)
            texels[edit->texel] = sp_hdr_texel(sp_v3_min(value, sp_v3_splat(MAX_TEXEL_VALUE)));
    }
    sp_model before = *model;
    before.sections.items = sp_arena_copy(&build->arena, model->sections.items,
                                          model->sections.count, sizeof(sp_model_section));
    SP_PUT(build, model, LIGHT_TEXELS, texels, texel_count);
    if (SP_COUNT(pack, LAYER_PATCHES) > 0) {
        rewrite_patches(build, pack, edited, model);
        sp_source_light_group groups[SP_DISK_MAX_LIGHT_GROUPS] = {0};
        for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_GROUPS); i++)
            memcpy(groups[i].factor, SP_ARRAY(pack, LIGHT_GROUPS)[i].factor, sizeof groups->factor);
        sp_compose_model(build, model, groups);
    }
    for (size_t i = 0; i < model->sections.count; i++) { /* they still come from what they did */
        sp_disk_section *entry = &model->sections.items[i].entry;
        entry->depends = sp_model_find(&before, entry->kind)->entry.depends;
    }
}

static float load_block(const sp_layer_writer *writer, const sp_vec3 *light, uint32_t block,
                        sp_vec3 *texels)
{
    uint32_t columns = sp_squares_over(writer->width, SIDE);
    float peak = 0;
    for (uint32_t i = 0; i < SP_BLOCK_TEXELS; i++) {
        uint32_t x = block % columns * SIDE + i % SIDE;
        uint32_t y = block / columns * SIDE + i / SIDE;
        texels[i] = x < writer->width && y < writer->height ? light[(size_t)y * writer->width + x]
                                                            : sp_v3_splat(0);
        peak = sp_max(peak, sp_v3_largest(texels[i]));
    }
    return peak;
}

static uint32_t block_count_of(const sp_layer_writer *writer)
{
    return sp_squares_over(writer->width, SIDE) * sp_squares_over(writer->height, SIDE);
}

static void add_layer(sp_layer_writer *writer, uint32_t group, const sp_vec3 *light,
                      const bool *wanted)
{
    sp_disk_light_layer layer = {
        .group = group, .node = SP_NONE, .first_patch = (uint32_t)writer->patches.count};
    for (uint32_t block = 0; block < block_count_of(writer); block++) {
        sp_vec3 texels[SP_BLOCK_TEXELS];
        if (!wanted[block] || !(load_block(writer, light, block, texels) > 0))
            continue;
        sp_disk_layer_patch patch = {.block = block, .layer = (uint16_t)writer->layers.count};
        add_hdr_rows(writer, texels, &patch);
        *SP_PUSH(writer->arena, writer->patches) = patch;
        layer.patch_count++;
    }
    if (layer.patch_count > 0)
        *SP_PUSH(writer->arena, writer->layers) = layer;
}

void sp_layer_writer_add(sp_layer_writer *writer, uint32_t group, const sp_vec3 *light)
{
    float *peaks = SP_NEW(writer->arena, float, block_count_of(writer));
    bool *wanted = SP_NEW(writer->arena, bool, block_count_of(writer));
    float brightest = 0;
    for (uint32_t block = 0; block < block_count_of(writer); block++) {
        sp_vec3 texels[SP_BLOCK_TEXELS];
        peaks[block] = load_block(writer, light, block, texels);
        brightest = sp_max(brightest, peaks[block]);
    }
    for (uint32_t block = 0; block < block_count_of(writer); block++)
        wanted[block] = peaks[block] > MIN_BLOCK_SHARE * brightest;
    add_layer(writer, group, light, wanted);
}

void sp_layer_writer_finish(sp_layer_writer *writer, sp_build *build, const sp_vec3 *light,
                            sp_model *model)
{
    bool *has_patches = SP_NEW(writer->arena, bool, block_count_of(writer));
    for (size_t i = 0; i < writer->patches.count; i++)
        has_patches[writer->patches.items[i].block] = true;
    add_layer(writer, SP_NONE, light, has_patches);
    SP_PUT(build, model, LIGHT_LAYERS, writer->layers.items, writer->layers.count);
    SP_PUT(build, model, LAYER_PATCHES, writer->patches.items, writer->patches.count);
    SP_PUT(build, model, PATCH_ROWS, writer->rows.items, writer->rows.count);
}
