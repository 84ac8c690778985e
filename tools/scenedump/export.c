/* Gathers the triangles that an export writes. */
#include "tools/scenedump/export.h"

#include "runtime/core/base/vec.h"
#include "runtime/core/lod/lod.h"
#include "tools/common/base/sort.h"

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
    if (sp_dump_drawn_terrain(pack, &terrain) > 0)
        export->sets[SP_EXPORT_TERRAIN] =
            make_terrain_vertices(&export->dump->build->arena, pack, &terrain);
}

static void add_triangle(sp_arena *arena, sp_export_triangles *all, uint32_t set,
                         const uint32_t vertex[3], uint32_t node, uint32_t material, uint32_t flags)
{
    sp_export_triangle triangle = {
        {vertex[0], vertex[1], vertex[2]}, set, node, material, flags, (uint32_t)all->count};
    *SP_PUSH(arena, *all) = triangle;
}

static void add_terrain(sp_arena *arena, const sp_pack *pack, sp_export_triangles *all)
{
    sp_terrain terrain;
    sp_terrain_get(pack, &terrain);
    for (uint32_t row = 0; row + 1 < terrain.rows; row++) {
        for (uint32_t column = 0; column + 1 < terrain.columns; column++) {
            uint32_t first = row * terrain.columns + column;
            uint32_t last = first + terrain.columns + 1;
            const uint32_t halves[2][3] = {{first, last - 1, last}, {first, last, first + 1}};
            for (int i = 0; i < 2; i++)
                add_triangle(arena, all, SP_EXPORT_TERRAIN, halves[i], terrain.node,
                             terrain.traits.material, terrain.traits.flags);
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
    sp_export_triangles all = {0};
    sp_detail detail = export->detail;
    sp_lod_walk walk = {.instance = instance, .level = detail.progressive ? 0 : detail.level};
    while (sp_lod_walk_next(pack, &walk)) {
        detail.level = walk.level;
        sp_detail_triangles chunk = sp_detail_gather(pack, instance, walk.chunk, detail, arena);
        for (const sp_detail_triangle *one = chunk.items; one < chunk.items + chunk.count; one++)
            add_triangle(arena, &all, chunk.geometry, one->vertex, one->node,
                         SP_ARRAY(pack, TRAITS)[one->traits].material,
                         SP_ARRAY(pack, TRAITS)[one->traits].flags);
    }
    if (instance == 0 && export->sets[SP_EXPORT_TERRAIN].vertex_count > 0)
        add_terrain(arena, pack, &all);
    sp_sort(all.items, all.count, sizeof *all.items, compare_triangles);
    return all;
}

sp_export_triangles sp_export_collect_trait(const sp_export *export, sp_arena *arena,
                                            uint32_t instance, uint32_t trait)
{
    const sp_pack *pack = export->dump->pack;
    const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[SP_ARRAY(pack, INSTANCES)[instance].mesh];
    sp_export_triangles all = {0};
    for (uint32_t i = mesh->first_triangle; i < mesh->first_triangle + mesh->triangle_count; i++) {
        const sp_disk_triangle *triangle = &SP_ARRAY(pack, TRIANGLES)[i];
        const sp_disk_traits *traits =
            &SP_ARRAY(pack, TRAITS)[SP_ARRAY(pack, CLUSTERS)[triangle->cluster].traits];
        if (traits->flags & trait)
            add_triangle(arena, &all, SP_GEOMETRY_BASE, SP_ARRAY(pack, CORNERS)[i].vertex,
                         triangle->node, traits->material, traits->flags);
    }
    sp_terrain terrain;
    if (instance == 0 && sp_dump_drawn_terrain(pack, &terrain) > 0 &&
        (terrain.traits.flags & trait))
        add_terrain(arena, pack, &all);
    sp_sort(all.items, all.count, sizeof *all.items, compare_triangles);
    return all;
}

sp_export_triangles sp_export_take_node(sp_export_triangles *rest, uint32_t node)
{
    sp_export_triangles taken = {.items = rest->items};
    while (rest->count > 0 && rest->items->node == node) {
        rest->items++;
        rest->count--;
        taken.count++;
    }
    return taken;
}

sp_vec3 sp_export_position(const sp_export *export, const sp_export_triangle *triangle, int corner)
{
    return sp_v3_load(export->sets[triangle->set].positions + 3 * (size_t)triangle->vertex[corner]);
}
