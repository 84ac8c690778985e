/* Plans a download's previews: a sketch, a level of detail, its light, the real geometry with its
 * trees, and the real textures.
 *
 * With the real geometry, a preview is the pack less some stages and all that depends on them, so
 * it is sound whatever kinds the pack holds. Coarse geometry is that stage redone, so it keeps only
 * the kinds that are known to name no triangle or vertex. */
#include "tools/scenedump/download/preview.h"

#include "scenepack/material.h"
#include "tools/scenedump/download/coarse.h"

#include <string.h>

enum {
    THUMBNAIL_MIP = 3,      /* an eighth of the width, and 2% of the bytes */
    MIN_THUMBNAIL_SIDE = 8, /* smaller mips are not worth giving up */
    MIN_STEP_SIZE = 32768   /* of the pack's bytes, that must be to come after a preview */
};

#define LATE_STAGES (SP_DISK_STAGE_LOD | SP_DISK_STAGE_VISIBILITY)

static const uint32_t scene_kinds[] = {
    SP_SECTION_STRINGS,          SP_SECTION_SETTINGS,        SP_SECTION_NODES,
    SP_SECTION_NODES_BY_NAME,    SP_SECTION_PROPERTIES,      SP_SECTION_LIGHTS,
    SP_SECTION_LIGHT_RANGES,     SP_SECTION_CAMERAS,         SP_SECTION_MATERIALS,
    SP_SECTION_TRAITS,           SP_SECTION_TEXTURES,        SP_SECTION_TEXELS,
    SP_SECTION_TERRAIN,          SP_SECTION_TERRAIN_HEIGHTS, SP_SECTION_TERRAIN_NODES,
    SP_SECTION_ATMOSPHERE,       SP_SECTION_EMITTERS,        SP_SECTION_EMITTER_KEYS,
    SP_SECTION_FOG_TABLE,        SP_SECTION_FOG_VOLUMES,     SP_SECTION_FOG_TEXELS,
    SP_SECTION_MATERIAL_FINISHES};

static const uint32_t light_kinds[] = {SP_SECTION_LIGHT_ATLAS,
                                       SP_SECTION_LIGHT_REGIONS,
                                       SP_SECTION_LIGHT_PAGES,
                                       SP_SECTION_LIGHT_TEXELS,
                                       SP_SECTION_PROBE_LATTICE,
                                       SP_SECTION_PROBE_KEYS,
                                       SP_SECTION_PROBES,
                                       SP_SECTION_PACKED_PROBE_LATTICE,
                                       SP_SECTION_PACKED_PROBE_KEYS,
                                       SP_SECTION_PACKED_PROBES,
                                       SP_SECTION_SKY,
                                       SP_SECTION_SKY_TEXELS,
                                       SP_SECTION_TERRAIN_LIGHT,
                                       SP_SECTION_TERRAIN_LIGHT_NODES};

static bool is_among(uint32_t kind, const uint32_t *kinds, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (kinds[i] == kind)
            return true;
    return false;
}

static void put_kinds(sp_build *build, const sp_model *from, const uint32_t *kinds, size_t count,
                      sp_model *to)
{
    for (size_t i = 0; i < from->sections.count; i++)
        if (is_among(from->sections.items[i].entry.kind, kinds, count))
            sp_model_put_section(build, to, &from->sections.items[i]);
}

/* A required section stays, since without it there is no pack. */
static sp_model without_stages(sp_build *build, const sp_model *from, uint32_t stages)
{
    sp_model left = *from;
    left.sections.items = NULL;
    left.sections.count = left.sections.capacity = 0;
    for (size_t i = 0; i < from->sections.count; i++) {
        const sp_disk_section *entry = &from->sections.items[i].entry;
        if (!((entry->stage | entry->depends) & stages) || entry->flags & SP_DISK_SECTION_REQUIRED)
            *SP_PUSH(&build->arena, left.sections) = from->sections.items[i];
    }
    return left;
}

/* ---- Thumbnails ---- */

static bool has_only_known_texture_kinds(const sp_model *model)
{
    for (size_t i = 0; i < model->sections.count; i++) {
        const sp_disk_section *entry = &model->sections.items[i].entry;
        if (entry->stage == SP_DISK_STAGE_TEXTURES && entry->kind != SP_SECTION_TEXTURES &&
            entry->kind != SP_SECTION_TEXELS)
            return false;
    }
    return true;
}

/* Returns the mip that the thumbnail starts with. */
static uint32_t shrink_record(const sp_texture *texture, sp_disk_texture *record)
{
    enum { BLOCK_SIDE = 4 };
    uint32_t first = 0;
    while (first < THUMBNAIL_MIP && first + 1 < texture->mip_count &&
           texture->mips[first].width >= MIN_THUMBNAIL_SIDE &&
           texture->mips[first].height >= MIN_THUMBNAIL_SIDE)
        first++;
    record->width = texture->mips[first].width;
    record->height = texture->mips[first].height;
    record->mip_count -= first;
    /* WebGL and Direct3D want the largest mip to be whole blocks, so its padding is counted in. */
    if (record->format != SP_DISK_TEXTURE_RGBA8 && (record->width | record->height) % BLOCK_SIDE) {
        record->width = (record->width + BLOCK_SIDE - 1) / BLOCK_SIDE * BLOCK_SIDE;
        record->height = (record->height + BLOCK_SIDE - 1) / BLOCK_SIDE * BLOCK_SIDE;
        record->mip_count = 1;
    }
    return first;
}

/* Drops each texture's largest mips, unless that saves too little. */
static void shrink_textures(sp_build *build, const sp_pack *pack, sp_model *model)
{
    uint32_t count = SP_COUNT(pack, TEXTURES);
    if (count == 0 || !has_only_known_texture_kinds(model))
        return;
    sp_disk_texture *records =
        sp_arena_copy(&build->arena, SP_ARRAY(pack, TEXTURES), count, sizeof *records);
    SP_LIST(uint8_t) texels = {0};
    for (uint32_t i = 0; i < count; i++) {
        sp_texture texture;
        if (sp_texture_get(pack, i, &texture) != SP_OK || texture.mip_count == 0)
            continue;
        const sp_mip *mip = texture.mips + shrink_record(&texture, &records[i]);
        records[i].offset = texels.count;
        for (uint32_t k = 0; k < records[i].mip_count; k++, mip++)
            memcpy(SP_EXTEND(&build->arena, texels, mip->size), mip->data, mip->size);
    }
    if (4 * texels.count + MIN_STEP_SIZE > SP_BYTE_COUNT(pack, TEXELS))
        return;
    SP_PUT(build, model, TEXTURES, records, count);
    SP_PUT(build, model, TEXELS, texels.items, texels.count);
}

/* ---- The series ---- */

/* The bytes of `model` that `earlier` does not have. */
static uint64_t size_beyond(const sp_model *model, const sp_model *earlier)
{
    uint64_t size = 0;
    for (size_t i = 0; i < model->sections.count; i++) {
        const sp_model_section *section = &model->sections.items[i];
        const sp_model_section *had = sp_model_find(earlier, section->entry.kind);
        if (!had || had->data != section->data)
            size += section->entry.count * section->entry.stride;
    }
    return size;
}

static void offer(sp_build *build, const sp_model *whole, sp_model preview, sp_previews *previews)
{
    const sp_model *last = previews->count > 0 ? &previews->items[previews->count - 1] : NULL;
    sp_pack view;
    sp_model_view(&preview, &view);
    if (size_beyond(whole, &preview) >= MIN_STEP_SIZE &&
        (!last || size_beyond(&preview, last) > 0) && sp_pack_verify(&view, NULL) == SP_OK)
        *SP_PUSH(&build->arena, *previews) = preview;
}

static sp_model without_light_vertices(sp_build *build, const sp_model *lit)
{
    sp_model unlit = without_stages(build, lit, 0);
    sp_model_put(build, &unlit, SP_SECTION_LIGHT_VERTICES, NULL, 0);
    sp_model_put(build, &unlit, SP_SECTION_SORTED_LIGHT_VERTICES, NULL, 0);
    return unlit;
}

/* Each step must at least halve the triangles of the next. True if the baked light was offered. */
static bool offer_coarse(sp_build *build, const sp_model *whole, const sp_model *thumbnailed,
                         sp_previews *previews)
{
    sp_pack pack;
    sp_model_view(whole, &pack);
    sp_model sketch = {0};
    memcpy(sketch.origin, whole->origin, sizeof sketch.origin);
    put_kinds(build, thumbnailed, scene_kinds, SP_LENGTH(scene_kinds), &sketch);
    sp_model level = without_stages(build, &sketch, 0);

    sp_coarseness how = sp_choose_coarseness(&build->arena, &pack);
    how.is_sketch = true;
    size_t count = sp_put_coarse_geometry(build, &pack, &how, &sketch);
    if (count > 0 && count <= how.triangle_count / 2)
        offer(build, whole, without_light_vertices(build, &sketch), previews);

    how.is_sketch = false;
    if (how.triangle_count > SP_COUNT(&pack, CORNERS) / 2 ||
        sp_put_coarse_geometry(build, &pack, &how, &level) == 0)
        return false;
    offer(build, whole, without_light_vertices(build, &level), previews);
    put_kinds(build, whole, light_kinds, SP_LENGTH(light_kinds), &level);
    offer(build, whole, level, previews);
    return true;
}

sp_previews sp_plan_previews(sp_build *build, const sp_model *whole)
{
    sp_pack pack;
    sp_model_view(whole, &pack);
    sp_model thumbnailed = without_stages(build, whole, LATE_STAGES);
    shrink_textures(build, &pack, &thumbnailed);

    sp_previews previews = {0};
    if (!offer_coarse(build, whole, &thumbnailed, &previews))
        offer(build, whole, without_stages(build, &thumbnailed, SP_DISK_STAGE_LIGHT), &previews);
    offer(build, whole, thumbnailed, &previews);
    offer(build, whole, without_stages(build, whole, LATE_STAGES), &previews);
    return previews;
}
