/* Reading the chains of levels. Level 0 is described by the chunk itself, and the rest by records
 * of their own; these calls hide the difference. */
#include "runtime/core/lod/lod.h"

#include "runtime/core/base/vec.h"

const sp_disk_lod_chain *sp_lod_chain(const sp_pack *pack, uint32_t instance, uint32_t chunk)
{
    const uint32_t *authored = SP_AT(pack, LOD_INSTANCE_CHAINS, instance);
    uint32_t index = authored && *authored != SP_NONE ? *authored : chunk;
    const sp_disk_lod_chain *chain = SP_AT(pack, LOD_CHAINS, index);
    if (!chain || chain->level_count >= SP_DISK_MAX_LEVELS ||
        !SP_HOLDS(pack, LOD_LEVELS, chain->first_level, chain->level_count))
        return NULL;
    return chain;
}

/* The record of a level, or of the coarsest. NULL if its triangles are level 0's. */
static const sp_disk_lod_level *coarse_level(const sp_pack *pack, uint32_t instance, uint32_t chunk,
                                             uint32_t level)
{
    const sp_disk_lod_chain *chain = sp_lod_chain(pack, instance, chunk);
    level = chain ? sp_min_u32(level, chain->level_count) : 0;
    if (level == 0)
        return NULL;
    const sp_disk_lod_level *record = SP_ARRAY(pack, LOD_LEVELS) + chain->first_level + level - 1;
    bool sound = SP_HOLDS(pack, LOD_SPANS, record->first_span, record->span_count);
    return sound && record->same_as != 0 ? record : NULL;
}

const sp_disk_lod_span *sp_lod_spans(const sp_pack *pack, uint32_t instance, uint32_t chunk,
                                     uint32_t level, uint32_t *count)
{
    static const sp_disk_lod_span nothing = {0};
    const sp_disk_lod_level *record = coarse_level(pack, instance, chunk, level);
    *count = record ? record->span_count : 0;
    if (!record)
        return NULL;
    return record->span_count ? SP_ARRAY(pack, LOD_SPANS) + record->first_span : &nothing;
}

uint32_t sp_lod_parent(const sp_pack *pack, uint32_t chunk)
{
    const uint32_t *parent = SP_AT(pack, LOD_PARENTS, chunk);
    return parent && *parent > chunk && *parent >= SP_COUNT(pack, CHUNKS) ? *parent : SP_NONE;
}

/* NULL unless the chunk is one of the instance's. A parent has no triangles at level 0. */
static const sp_disk_chunk *placed_chunk(const sp_pack *pack, uint32_t instance, uint32_t chunk)
{
    const sp_disk_instance *placed = SP_AT(pack, INSTANCES, instance);
    const sp_disk_chunk *record = SP_AT(pack, CHUNKS, chunk);
    static const sp_disk_chunk parent = {0};
    if (!record && chunk < SP_COUNT(pack, LOD_PARENTS))
        return &parent;
    return placed && record && placed->mesh == record->mesh ? record : NULL;
}

uint32_t sp_lod_level_count(const sp_pack *pack, uint32_t instance, uint32_t chunk)
{
    if (!placed_chunk(pack, instance, chunk))
        return 0;
    const sp_disk_lod_chain *chain = sp_lod_chain(pack, instance, chunk);
    return chain ? chain->level_count + 1 : 1;
}

sp_status sp_lod_level_get(const sp_pack *pack, uint32_t instance, uint32_t chunk, uint32_t level,
                           sp_lod_level *info)
{
    *info = (sp_lod_level){0};
    const sp_disk_chunk *base = placed_chunk(pack, instance, chunk);
    if (!base)
        return SP_ERR_ARGUMENT;

    const sp_disk_lod_level *coarse = coarse_level(pack, instance, chunk, level);
    if (coarse) {
        info->surface_error = coarse->surface_error;
        info->visible_error = coarse->visible_error;
        info->triangle_count = coarse->triangle_count;
        info->span_count = coarse->span_count;
        return SP_OK;
    }

    if (!SP_HOLDS(pack, SPANS, base->first_span, base->span_count))
        return SP_ERR_CORRUPT;
    info->span_count = base->span_count;
    for (uint32_t i = 0; i < base->span_count; i++) {
        const sp_disk_span *span = SP_ARRAY(pack, SPANS) + base->first_span + i;
        const sp_disk_traits *traits = SP_AT(pack, TRAITS, span->traits);
        if (traits && (traits->flags & SP_DISK_TRAIT_DRAW))
            info->triangle_count += span->triangle_count;
    }
    return SP_OK;
}

sp_status sp_lod_span_get(const sp_pack *pack, uint32_t instance, uint32_t chunk, uint32_t level,
                          uint32_t index, sp_lod_span *span)
{
    *span = (sp_lod_span){0};
    const sp_disk_chunk *base = placed_chunk(pack, instance, chunk);
    uint32_t count;
    const sp_disk_lod_span *coarse = sp_lod_spans(pack, instance, chunk, level, &count);
    if (!base || index >= (coarse ? count : base->span_count))
        return SP_ERR_ARGUMENT;

    sp_disk_lod_span found;
    if (coarse) {
        found = coarse[index];
    } else {
        const sp_disk_span *fine = SP_AT(pack, SPANS, (uint64_t)base->first_span + index);
        if (!fine)
            return SP_ERR_CORRUPT;
        found = (sp_disk_lod_span){fine->first_triangle, fine->triangle_count, fine->traits};
    }
    uint32_t stored = coarse ? SP_COUNT(pack, LOD_CORNERS) : SP_COUNT(pack, CORNERS);
    if (!sp_range_within(found.first_triangle, found.triangle_count, stored))
        return SP_ERR_CORRUPT;
    span->geometry = coarse ? SP_GEOMETRY_LOD : SP_GEOMETRY_BASE;
    span->first_triangle = found.first_triangle;
    span->triangle_count = found.triangle_count;
    return sp_pack_traits(pack, found.traits, &span->traits);
}
