/* Gathers a chunk's triangles from level 0, a coarse level or its progressive mesh. */
#include "tools/scenedump/detail.h"

#include "runtime/core/lod/lod.h"

static void add(sp_detail_triangles *out, const uint32_t vertex[3], uint32_t traits, uint32_t node)
{
    out->items[out->count++] =
        (sp_detail_triangle){{vertex[0], vertex[1], vertex[2]}, traits, node};
}

static sp_detail_triangles gather_finest(const sp_pack *pack, uint32_t index, sp_arena *arena)
{
    const sp_disk_chunk *chunk = SP_ARRAY(pack, CHUNKS) + index;
    sp_detail_triangles out = {SP_GEOMETRY_BASE,
                               SP_NEW(arena, sp_detail_triangle, chunk->triangle_count), 0};
    for (uint32_t i = 0; i < chunk->triangle_count; i++) {
        const sp_disk_triangle *triangle = SP_ARRAY(pack, TRIANGLES) + chunk->first_triangle + i;
        uint32_t traits = SP_ARRAY(pack, CLUSTERS)[triangle->cluster].traits;
        if (SP_ARRAY(pack, TRAITS)[traits].flags & SP_DISK_TRAIT_DRAW)
            add(&out, SP_ARRAY(pack, CORNERS)[chunk->first_triangle + i].vertex, traits,
                triangle->node);
    }
    return out;
}

static sp_detail_triangles gather_spans(const sp_pack *pack, const sp_disk_lod_span *spans,
                                        uint32_t span_count, sp_arena *arena)
{
    size_t count = 0;
    for (uint32_t i = 0; i < span_count; i++)
        count += spans[i].triangle_count;
    sp_detail_triangles out = {SP_GEOMETRY_LOD, SP_NEW(arena, sp_detail_triangle, count), 0};
    for (const sp_disk_lod_span *span = spans; span < spans + span_count; span++)
        for (uint32_t t = span->first_triangle; t < span->first_triangle + span->triangle_count;
             t++)
            add(&out, SP_ARRAY(pack, LOD_CORNERS)[t].vertex, span->traits,
                SP_ARRAY(pack, LOD_NODES)[t]);
    return out;
}

/* The runtime gives the indices; which node a slot belongs to is in the records. */
static sp_detail_triangles gather_progressive(const sp_pack *pack, uint32_t chunk, double fraction,
                                              sp_arena *arena)
{
    size_t size = sp_progressive_size(pack, chunk);
    sp_progressive *mesh;
    if (sp_progressive_init(pack, chunk, sp_arena_alloc(arena, size, 1), size, &mesh) != SP_OK)
        return gather_finest(pack, chunk, arena);
    sp_progressive_info info;
    sp_progressive_get_info(mesh, &info);
    sp_progressive_set_triangles(mesh, (uint32_t)(fraction * info.max_triangles + 0.5));
    sp_progressive_get_info(mesh, &info);

    const sp_disk_progressive_mesh *record =
        SP_ARRAY(pack, PROGRESSIVE_MESHES) + SP_ARRAY(pack, LOD_CHAINS)[chunk].progressive;
    const sp_disk_progressive_triangle *triangles =
        SP_ARRAY(pack, PROGRESSIVE_TRIANGLES) + record->first_triangle;
    sp_detail_triangles out = {SP_GEOMETRY_LOD,
                               SP_NEW(arena, sp_detail_triangle, info.triangle_count), 0};
    for (uint32_t i = 0; i < info.span_count; i++) {
        const sp_disk_lod_span *span = SP_ARRAY(pack, LOD_SPANS) + record->first_span + i;
        uint32_t slot = span->first_triangle;
        for (uint32_t t = 0; t < info.triangle_count && slot < info.max_triangles; t++)
            if (triangles[t].span == i)
                add(&out, info.indices + 3 * slot++, span->traits, triangles[t].node);
    }
    return out;
}

sp_detail_triangles sp_detail_gather(const sp_pack *pack, uint32_t instance, uint32_t chunk,
                                     sp_detail detail, sp_arena *arena)
{
    if (detail.progressive)
        return gather_progressive(pack, chunk, detail.fraction, arena);
    uint32_t span_count;
    const sp_disk_lod_span *spans = sp_lod_spans(pack, instance, chunk, detail.level, &span_count);
    return spans ? gather_spans(pack, spans, span_count, arena) : gather_finest(pack, chunk, arena);
}
