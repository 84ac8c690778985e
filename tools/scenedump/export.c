/* Gathers the triangles that an export writes. */
#include "tools/scenedump/export.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct gatherer {
    const sp_pack *pack;
    sp_arena *arena;
    sp_export_triangles triangles;
    uint32_t chunk_node; /* the node of the chunk in hand, if it has only one */
} gatherer;

static uint32_t only_node(const sp_pack *pack, const sp_disk_chunk *chunk)
{
    const sp_disk_triangle *triangles = SP_ARRAY(pack, TRIANGLES) + chunk->first_triangle;
    for (uint32_t i = 1; i < chunk->triangle_count; i++)
        if (triangles[i].node != triangles[0].node)
            return SP_NONE;
    return chunk->triangle_count > 0 ? triangles[0].node : SP_NONE;
}

static void add_span(gatherer *all, const sp_lod_span *span, const uint32_t *indices)
{
    for (uint32_t i = 0; i < span->triangle_count && (span->traits.flags & SP_TRAIT_DRAW); i++) {
        uint32_t index = span->first_triangle + i;
        sp_export_triangle triangle = {
            .set = span->geometry,
            .node = span->geometry == SP_GEOMETRY_BASE ? SP_ARRAY(all->pack, TRIANGLES)[index].node
                                                       : all->chunk_node,
            .material = span->traits.material,
            .order = (uint32_t)all->triangles.count,
        };
        memcpy(triangle.vertex, indices + 3 * (size_t)index, sizeof triangle.vertex);
        *SP_PUSH(all->arena, all->triangles) = triangle;
    }
}

/* False if the chunk has no progressive mesh. */
static bool add_progressive(gatherer *all, uint32_t chunk, double fraction)
{
    size_t size = sp_progressive_size(all->pack, chunk);
    sp_progressive *mesh =
        sp_progressive_init(all->pack, chunk, sp_arena_alloc(all->arena, size, 1), size);
    sp_progressive_info info;
    if (!mesh || sp_progressive_get_info(mesh, &info) != SP_OK)
        return false;
    sp_progressive_set_triangles(mesh, (uint32_t)round(fraction * info.most_triangles));
    sp_lod_span span;
    for (uint32_t i = 0; sp_progressive_span_get(mesh, i, &span) == SP_OK; i++)
        add_span(all, &span, info.indices);
    return true;
}

static int compare_triangles(const void *left, const void *right)
{
    const sp_export_triangle *a = left;
    const sp_export_triangle *b = right;
    if (a->node != b->node)
        return SP_COMPARE(a->node, b->node);
    return a->material != b->material ? SP_COMPARE(a->material, b->material)
                                      : SP_COMPARE(a->order, b->order);
}

sp_export_triangles sp_export_collect(const sp_export *export, sp_arena *arena, uint32_t instance)
{
    const sp_pack *pack = export->dump->pack;
    const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[SP_ARRAY(pack, INSTANCES)[instance].mesh];
    gatherer all = {.pack = pack, .arena = arena};
    for (uint32_t chunk = mesh->first_chunk; chunk < mesh->first_chunk + mesh->chunk_count;
         chunk++) {
        all.chunk_node = only_node(pack, &SP_ARRAY(pack, CHUNKS)[chunk]);
        if (export->progressive && add_progressive(&all, chunk, export->fraction))
            continue;
        sp_lod_span span;
        for (uint32_t i = 0;
             sp_lod_span_get(pack, instance, chunk, export->level, i, &span) == SP_OK; i++)
            add_span(&all, &span, export->sets[span.geometry].indices);
    }
    if (all.triangles.count > 0)
        qsort(all.triangles.items, all.triangles.count, sizeof *all.triangles.items,
              compare_triangles);
    return all.triangles;
}
