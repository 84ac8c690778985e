/* Typed access to the pack's totals, buffers, instances and meshes. An accessor checks the ranges
 * in what it returns, so that a caller may loop over them without checks of its own. */
#include "runtime/core/base/vec.h"
#include "runtime/core/pack/pack.h"
#include "scenepack/terrain.h"

_Static_assert(sizeof(sp_light_vertex) == sizeof(sp_disk_light_vertex),
               "it is handed out as stored");
_Static_assert(SP_TRAIT_CONVEX == SP_DISK_TRAIT_CONVEX && SP_INSTANCE_OFF == SP_DISK_INSTANCE_OFF &&
                   SP_LIT_BY_VERTEX == SP_DISK_LIT_BY_VERTEX,
               "flags are handed out as stored");

sp_status sp_pack_get_info(const sp_pack *pack, sp_pack_info *info)
{
    const sp_disk_header *header = sp_pack_header(pack);
    *info = (sp_pack_info){
        .size = header ? header->file_size : 0,
        .bounds = sp_box_empty(),
        .version = header ? header->version : SP_DISK_VERSION,
        .section_count = header ? header->section_count : 0,
        .node_count = SP_COUNT(pack, NODES),
        .instance_count = SP_COUNT(pack, INSTANCES),
        .mesh_count = SP_COUNT(pack, MESHES),
        .chunk_count = SP_COUNT(pack, CHUNKS),
        .span_count = SP_COUNT(pack, SPANS),
        .cluster_count = SP_COUNT(pack, CLUSTERS),
        .triangle_count = SP_COUNT(pack, CORNERS),
        .material_count = SP_COUNT(pack, MATERIALS),
        .texture_count = SP_COUNT(pack, TEXTURES),
        .light_count = SP_COUNT(pack, LIGHTS),
        .camera_count = SP_COUNT(pack, CAMERAS),
    };
    memcpy(info->origin, pack->private_origin, sizeof info->origin);
    sp_terrain terrain;
    if (sp_terrain_get(pack, &terrain) == SP_OK)
        info->bounds = terrain.bounds;
    for (uint32_t i = 0; i < info->instance_count; i++)
        info->bounds =
            sp_box_union(info->bounds, sp_box_load(&SP_ARRAY(pack, INSTANCES)[i].bounds));
    return SP_OK;
}

uint32_t sp_pack_item_count(const sp_pack *pack)
{
    uint32_t last = SP_COUNT(pack, INSTANCES) - 1;
    const sp_disk_instance *instance = SP_AT(pack, INSTANCES, last);
    const sp_disk_mesh *mesh = instance ? SP_AT(pack, MESHES, instance->mesh) : NULL;
    if (!mesh)
        return 0;
    uint64_t count =
        (uint64_t)instance->first_item + (last == 0 ? mesh->cluster_count : mesh->chunk_count);
    uint64_t most = SP_COUNT(pack, CLUSTERS) + (uint64_t)last * SP_COUNT(pack, CHUNKS);
    return count <= most && count <= SP_DISK_MAX_ITEMS ? (uint32_t)count : 0;
}

sp_status sp_geometry_get(const sp_pack *pack, sp_geometry_set set, sp_geometry *geometry)
{
    static const uint32_t first_kinds[] = {SP_SECTION_CORNERS, SP_SECTION_LOD_CORNERS,
                                           SP_SECTION_SORTED_CORNERS};
    enum { CORNERS, POSITIONS, NORMALS, TANGENTS, UVS0, UVS1, COLORS, LIGHT, STREAM_COUNT };
    *geometry = (sp_geometry){0};
    if ((uint32_t)set > SP_GEOMETRY_SORTED)
        return SP_ERR_ARGUMENT;
    const uint64_t *counts = pack->private_count + first_kinds[set];
    const void *streams[STREAM_COUNT];
    for (uint32_t i = 0; i < STREAM_COUNT; i++) {
        if (i >= NORMALS && counts[i] != counts[POSITIONS] && (counts[i] != 0 || i == NORMALS))
            return SP_ERR_CORRUPT;
        streams[i] = counts[i] > 0 ? pack->private_data[first_kinds[set] + i] : NULL;
    }
    *geometry = (sp_geometry){
        .indices = streams[CORNERS],
        .positions = streams[POSITIONS],
        .normals = streams[NORMALS],
        .tangents = streams[TANGENTS],
        .uvs = {streams[UVS0], streams[UVS1]},
        .colors = streams[COLORS],
        .light = streams[LIGHT],
        .triangle_count = (uint32_t)counts[CORNERS],
        .vertex_count = (uint32_t)counts[POSITIONS],
    };
    return SP_OK;
}

sp_status sp_pack_traits(const sp_pack *pack, uint32_t index, sp_traits *traits)
{
    const sp_disk_traits *record = SP_AT(pack, TRAITS, index);
    *traits = (sp_traits){.surface = "", .material = SP_NONE};
    if (!record || record->material >= SP_COUNT(pack, MATERIALS))
        return SP_ERR_CORRUPT;
    traits->surface = sp_pack_string(pack, record->surface);
    traits->material = record->material;
    traits->flags = record->flags;
    traits->layers = record->layers;
    return SP_OK;
}

sp_status sp_instance_get(const sp_pack *pack, uint32_t index, sp_instance *instance)
{
    const sp_disk_instance *record = SP_AT(pack, INSTANCES, index);
    *instance = (sp_instance){0};
    if (!record)
        return SP_ERR_ARGUMENT;
    if (record->mesh >= SP_COUNT(pack, MESHES) || !SP_HOLDS_OR_NONE(pack, NODES, record->node))
        return SP_ERR_CORRUPT;
    *instance = (sp_instance){
        .transform = sp_transform_load(record->transform),
        .bounds = sp_box_load(&record->bounds),
        .mesh = record->mesh,
        .node = record->node,
        .flags = record->flags,
        .lod_level = record->lod_level,
    };
    return SP_OK;
}

sp_status sp_mesh_get(const sp_pack *pack, uint32_t index, sp_mesh *mesh)
{
    const sp_disk_mesh *record = SP_AT(pack, MESHES, index);
    *mesh = (sp_mesh){0};
    if (!record)
        return SP_ERR_ARGUMENT;
    if (!SP_HOLDS(pack, CHUNKS, record->first_chunk, record->chunk_count) ||
        !SP_HOLDS(pack, CORNERS, record->first_triangle, record->triangle_count))
        return SP_ERR_CORRUPT;
    *mesh = (sp_mesh){
        .bounds = sp_box_load(&record->bounds),
        .first_chunk = record->first_chunk,
        .chunk_count = record->chunk_count,
        .first_triangle = record->first_triangle,
        .triangle_count = record->triangle_count,
        .traits = record->flags,
    };
    return SP_OK;
}

sp_status sp_chunk_get(const sp_pack *pack, uint32_t index, sp_chunk *chunk)
{
    const sp_disk_chunk *record = SP_AT(pack, CHUNKS, index);
    *chunk = (sp_chunk){0};
    if (!record)
        return SP_ERR_ARGUMENT;
    if (!SP_HOLDS(pack, SPANS, record->first_span, record->span_count) ||
        !SP_HOLDS(pack, CORNERS, record->first_triangle, record->triangle_count) ||
        !SP_HOLDS(pack, POSITIONS, record->first_vertex, record->vertex_count))
        return SP_ERR_CORRUPT;
    *chunk = (sp_chunk){
        .bounds = sp_box_load(&record->bounds),
        .first_span = record->first_span,
        .span_count = record->span_count,
        .first_triangle = record->first_triangle,
        .triangle_count = record->triangle_count,
        .first_vertex = record->first_vertex,
        .vertex_count = record->vertex_count,
    };
    return SP_OK;
}

sp_status sp_span_get(const sp_pack *pack, uint32_t index, sp_span *span)
{
    const sp_disk_span *record = SP_AT(pack, SPANS, index);
    *span = (sp_span){.traits.surface = ""};
    if (!record)
        return SP_ERR_ARGUMENT;
    if (!SP_HOLDS(pack, CLUSTERS, record->first_cluster, record->cluster_count) ||
        !SP_HOLDS(pack, CORNERS, record->first_triangle, record->triangle_count))
        return SP_ERR_CORRUPT;
    span->first_cluster = record->first_cluster;
    span->cluster_count = record->cluster_count;
    span->first_triangle = record->first_triangle;
    span->triangle_count = record->triangle_count;
    return sp_pack_traits(pack, record->traits, &span->traits);
}

sp_status sp_cluster_get(const sp_pack *pack, uint32_t index, sp_cluster *cluster)
{
    const sp_disk_cluster *record = SP_AT(pack, CLUSTERS, index);
    *cluster = (sp_cluster){0};
    if (!record)
        return SP_ERR_ARGUMENT;
    if (!SP_HOLDS(pack, CORNERS, record->first_triangle, record->triangle_count))
        return SP_ERR_CORRUPT;
    *cluster = (sp_cluster){
        .bounds = sp_box_load(&record->bounds),
        .cone_axis = sp_v3_load(record->cone_axis),
        .cone_sine = record->cone_sine,
        .first_triangle = record->first_triangle,
        .triangle_count = record->triangle_count,
    };
    return SP_OK;
}
