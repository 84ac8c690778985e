/* Gathers the triangles that an export writes. */
#include "tools/scenedump/export.h"

#include "runtime/core/vec.h"

#include <stdlib.h>

/* Its light is given as instance 0 would need it, since that is where the terrain is exported. */
static sp_geometry make_terrain_vertices(sp_arena *arena, const sp_pack *pack,
                                         const sp_terrain *terrain)
{
    size_t count = (size_t)terrain->columns * terrain->rows;
    float *positions = SP_NEW(arena, float, 3 * count);
    sp_disk_direction *normals = SP_NEW(arena, sp_disk_direction, count);
    float *uvs = SP_NEW(arena, float, 2 * count);
    sp_light_region region;
    bool lit = sp_light_region_get(pack, SP_TERRAIN, &region) == SP_OK && region.page != SP_NONE;
    sp_light_vertex *light = lit ? SP_NEW(arena, sp_light_vertex, count) : NULL;
    for (size_t i = 0; i < count; i++) {
        size_t row = i / terrain->columns;
        sp_vec3 sample = sp_v3((float)(i % terrain->columns), terrain->heights[i], (float)row);
        sp_vec3 offset = sp_v3_mul(sample, terrain->scale);
        sp_vec3 normal;
        sp_v3_store(positions + 3 * i, sp_v3_add(terrain->corner, offset));
        sp_terrain_ground(terrain, sp_v3_add(terrain->corner, offset), &normal);
        normals[i] = sp_direction_pack(normal, 0);
        uvs[2 * i] = sample.x / (float)(terrain->columns - 1);
        uvs[2 * i + 1] = sample.z / (float)(terrain->rows - 1);
        if (lit)
            light[i] = (sp_light_vertex){.texel = {offset.x * region.scale + region.offset[0],
                                                   offset.z * region.scale + region.offset[1]},
                                         .page = (uint8_t)region.page,
                                         .mode = SP_LIT_BY_TEXEL};
    }
    return (sp_geometry){.positions = positions,
                         .normals = (const int16_t *)normals,
                         .uvs = {uvs},
                         .light = light,
                         .vertex_count = (uint32_t)count};
}

void sp_export_prepare(sp_export *export)
{
    const sp_pack *pack = export->dump->pack;
    sp_geometry_get(pack, SP_GEOMETRY_BASE, &export->sets[SP_GEOMETRY_BASE]);
    sp_geometry_get(pack, SP_GEOMETRY_LOD, &export->sets[SP_GEOMETRY_LOD]);
    sp_terrain terrain;
    if (sp_terrain_get(pack, &terrain) == SP_OK && (terrain.traits.flags & SP_TRAIT_DRAW))
        export->sets[SP_EXPORT_TERRAIN] =
            make_terrain_vertices(&export->dump->build->arena, pack, &terrain);
}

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

static void add_terrain(gatherer *all)
{
    sp_terrain terrain;
    sp_terrain_get(all->pack, &terrain);
    for (uint32_t row = 0; row + 1 < terrain.rows; row++) {
        for (uint32_t first = row * terrain.columns; first + 1 < (row + 1) * terrain.columns;
             first++) {
            uint32_t last = first + terrain.columns + 1;
            uint32_t order = (uint32_t)all->triangles.count;
            sp_export_triangle *pair = SP_EXTEND(all->arena, all->triangles, 2);
            pair[0] = (sp_export_triangle){{first, last - 1, last},
                                           SP_EXPORT_TERRAIN,
                                           terrain.node,
                                           terrain.traits.material,
                                           order};
            pair[1] = (sp_export_triangle){{first, last, first + 1},
                                           SP_EXPORT_TERRAIN,
                                           terrain.node,
                                           terrain.traits.material,
                                           order + 1};
        }
    }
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
    if (instance == 0 && export->sets[SP_EXPORT_TERRAIN].vertex_count > 0)
        add_terrain(&all);
    if (all.triangles.count > 0)
        qsort(all.triangles.items, all.triangles.count, sizeof *all.triangles.items,
              compare_triangles);
    return all.triangles;
}
