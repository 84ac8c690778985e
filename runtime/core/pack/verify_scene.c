/* Verifies the sections that every pack has. Where an accessor checks a record, it is called. */
#include "runtime/core/base/vec.h"
#include "runtime/core/pack/verify.h"
#include "scenepack/material.h"
#include "scenepack/nodes.h"

static bool verify_streams(const sp_pack *pack, sp_geometry_set set, uint32_t kind, sp_fault *fault)
{
    sp_geometry geometry;
    if (sp_geometry_get(pack, set, &geometry) != SP_OK)
        return sp_blame(fault, kind + 1, 0, "the vertex streams differ in length");
    for (size_t i = 0; i < 3 * (size_t)geometry.triangle_count; i++)
        if (geometry.indices[i] >= geometry.vertex_count)
            return sp_blame(fault, kind, i / 3, "a triangle names a vertex that is not there");
    for (size_t i = 0; i < geometry.vertex_count; i++)
        if (!sp_v3_finite(sp_v3_load(geometry.positions + 3 * i)))
            return sp_blame(fault, kind + 1, i, "a position is not finite");
    return true;
}

static bool verify_appearance(const sp_pack *pack, sp_fault *fault)
{
    for (uint32_t i = 0; i < SP_COUNT(pack, TEXTURES); i++) {
        sp_texture texture;
        SP_REQUIRE(fault, sp_texture_get(pack, i, &texture) == SP_OK, TEXTURES, i,
                   "a texture has a bad format or size");
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, MATERIALS); i++) {
        sp_material material;
        SP_REQUIRE(fault, sp_material_get(pack, i, &material) == SP_OK, MATERIALS, i,
                   "a material has a bad map or mode");
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, TRAITS); i++) {
        sp_traits traits;
        SP_REQUIRE(fault, sp_pack_traits(pack, i, &traits) == SP_OK, TRAITS, i,
                   "a material is not there");
    }
    return true;
}

static bool verify_nodes(const sp_pack *pack, sp_fault *fault)
{
    const sp_disk_node *nodes = SP_ARRAY(pack, NODES);
    uint32_t count = SP_COUNT(pack, NODES);
    uint32_t open = SP_NONE; /* the innermost node whose subtree has not ended */
    uint32_t property_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        sp_node node;
        SP_REQUIRE(fault, sp_node_get(pack, i, &node) == SP_OK, NODES, i, "a node has a bad index");
        while (open != SP_NONE && nodes[open].end <= i)
            open = nodes[open].parent;
        SP_REQUIRE(fault,
                   node.parent == open && (open == SP_NONE || nodes[i].end <= nodes[open].end),
                   NODES, i, "the nodes are not in depth-first order");
        SP_REQUIRE(fault, nodes[i].first_property == property_count, NODES, i,
                   "properties are out of order");
        property_count += node.property_count;
        open = i;
        for (uint32_t k = 0; k < node.property_count; k++) {
            sp_property property;
            SP_REQUIRE(fault, sp_property_get(pack, i, k, &property) == SP_OK, NODES, i,
                       "a property has a bad type");
        }
    }
    SP_REQUIRE(fault, SP_COUNT(pack, NODES_BY_NAME) == count, NODES_BY_NAME, 0,
               "the name index has the wrong length");
    for (uint32_t i = 0; i < count; i++)
        SP_REQUIRE(fault, sp_node_find(pack, sp_pack_string(pack, nodes[i].name), i) == i,
                   NODES_BY_NAME, i, "a node cannot be found by its name");
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHTS); i++) {
        sp_light light;
        SP_REQUIRE(fault, sp_light_get(pack, i, &light) == SP_OK, LIGHTS, i,
                   "a light has a bad node or type");
        SP_REQUIRE(fault, light.range >= 0 && light.range <= FLT_MAX, LIGHT_RANGES, i,
                   "a light's range is negative or not finite");
    }
    uint32_t range_count = SP_COUNT(pack, LIGHT_RANGES);
    SP_REQUIRE(fault, range_count == 0 || range_count == SP_COUNT(pack, LIGHTS), LIGHT_RANGES, 0,
               "there is not one range for each light");
    for (uint32_t i = 0; i < SP_COUNT(pack, CAMERAS); i++) {
        sp_camera camera;
        SP_REQUIRE(fault, sp_camera_get(pack, i, &camera) == SP_OK, CAMERAS, i,
                   "a camera has a bad node");
    }
    return true;
}

/* The next record of each kind. Meshes, chunks, spans and clusters must use them up in order. */
typedef struct mesh_cursor {
    uint32_t chunk, span, cluster, triangle, vertex;
} mesh_cursor;

static bool verify_cluster(const sp_pack *pack, const sp_disk_span *span, mesh_cursor *at,
                           sp_fault *fault)
{
    const sp_disk_chunk *chunk = &SP_ARRAY(pack, CHUNKS)[at->chunk];
    const sp_disk_cluster *cluster = SP_AT(pack, CLUSTERS, at->cluster);
    SP_REQUIRE(fault,
               cluster && cluster->first_triangle == at->triangle && cluster->chunk == at->chunk &&
                   cluster->traits == span->traits &&
                   cluster->triangle_count - 1 < SP_DISK_MAX_CLUSTER_TRIANGLES &&
                   SP_HOLDS(pack, CORNERS, at->triangle, cluster->triangle_count),
               CLUSTERS, at->cluster, "a cluster does not fit its span");
    for (uint32_t i = 0; i < cluster->triangle_count; i++, at->triangle++) {
        const sp_disk_triangle *triangle = &SP_ARRAY(pack, TRIANGLES)[at->triangle];
        SP_REQUIRE(fault,
                   triangle->cluster == at->cluster &&
                       SP_HOLDS_OR_NONE(pack, NODES, triangle->node),
                   TRIANGLES, at->triangle, "a triangle has a bad node or cluster");
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = SP_ARRAY(pack, CORNERS)[at->triangle].vertex[k];
            SP_REQUIRE(fault, vertex - chunk->first_vertex < chunk->vertex_count, CORNERS,
                       at->triangle, "a vertex is outside its chunk");
        }
    }
    at->cluster++;
    return true;
}

static bool verify_span(const sp_pack *pack, mesh_cursor *at, sp_fault *fault)
{
    const sp_disk_span *span = SP_AT(pack, SPANS, at->span);
    SP_REQUIRE(fault,
               span && span->first_cluster == at->cluster && span->first_triangle == at->triangle &&
                   span->traits < SP_COUNT(pack, TRAITS),
               SPANS, at->span, "a span does not fit its chunk");
    for (uint32_t i = 0; i < span->cluster_count; i++)
        if (!verify_cluster(pack, span, at, fault))
            return false;
    SP_REQUIRE(fault, at->triangle - span->first_triangle == span->triangle_count, SPANS, at->span,
               "a span's counts are wrong");
    at->span++;
    return true;
}

static bool verify_chunk(const sp_pack *pack, uint32_t mesh, mesh_cursor *at, sp_fault *fault)
{
    const sp_disk_chunk *chunk = SP_AT(pack, CHUNKS, at->chunk);
    SP_REQUIRE(fault,
               chunk && chunk->mesh == mesh && chunk->first_span == at->span &&
                   chunk->first_cluster == at->cluster && chunk->first_triangle == at->triangle &&
                   chunk->first_vertex == at->vertex &&
                   SP_HOLDS(pack, POSITIONS, at->vertex, chunk->vertex_count),
               CHUNKS, at->chunk, "a chunk does not fit its mesh");
    for (uint32_t i = 0; i < chunk->span_count; i++)
        if (!verify_span(pack, at, fault))
            return false;
    SP_REQUIRE(fault,
               at->cluster - chunk->first_cluster == chunk->cluster_count &&
                   at->triangle - chunk->first_triangle == chunk->triangle_count,
               CHUNKS, at->chunk, "a chunk's counts are wrong");
    at->vertex += chunk->vertex_count;
    at->chunk++;
    return true;
}

static bool verify_meshes(const sp_pack *pack, sp_fault *fault)
{
    SP_REQUIRE(fault, SP_COUNT(pack, TRIANGLES) == SP_COUNT(pack, CORNERS), TRIANGLES, 0,
               "there is not one record for each triangle");
    mesh_cursor at = {0};
    for (uint32_t i = 0; i < SP_COUNT(pack, MESHES); i++) {
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[i];
        SP_REQUIRE(fault,
                   mesh->first_chunk == at.chunk && mesh->first_cluster == at.cluster &&
                       mesh->first_triangle == at.triangle,
                   MESHES, i, "a mesh does not follow the one before");
        for (uint32_t k = 0; k < mesh->chunk_count; k++)
            if (!verify_chunk(pack, i, &at, fault))
                return false;
        SP_REQUIRE(fault,
                   at.cluster - mesh->first_cluster == mesh->cluster_count &&
                       at.triangle - mesh->first_triangle == mesh->triangle_count,
                   MESHES, i, "a mesh's counts are wrong");
    }
    SP_REQUIRE(fault,
               at.chunk == SP_COUNT(pack, CHUNKS) && at.span == SP_COUNT(pack, SPANS) &&
                   at.cluster == SP_COUNT(pack, CLUSTERS) && at.triangle == SP_COUNT(pack, CORNERS),
               MESHES, 0, "some geometry belongs to no mesh");
    return true;
}

static bool verify_instances(const sp_pack *pack, sp_fault *fault)
{
    uint64_t item_count = 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[i];
        const sp_disk_mesh *mesh = SP_AT(pack, MESHES, instance->mesh);
        const sp_disk_node *node = SP_AT(pack, NODES, instance->node);
        bool placed =
            i == 0 ? instance->mesh == 0 && instance->node == SP_NONE : node && node->instance == i;
        SP_REQUIRE(fault,
                   mesh && placed && instance->first_item == item_count &&
                       SP_HOLDS_OR_NONE(pack, NODES, instance->door) &&
                       SP_HOLDS_OR_NONE(pack, NODES, instance->lod_group),
                   INSTANCES, i, "an instance has a bad index");
        item_count += i == 0 ? mesh->cluster_count : mesh->chunk_count;
    }
    SP_REQUIRE(fault, item_count <= SP_DISK_MAX_ITEMS, INSTANCES, 0, "there are too many items");
    return true;
}

bool sp_verify_scene(const sp_pack *pack, sp_fault *fault)
{
    uint64_t size = SP_BYTE_COUNT(pack, STRINGS);
    SP_REQUIRE(fault, size == 0 || SP_ARRAY(pack, STRINGS)[size - 1] == '\0', STRINGS, size - 1,
               "the last string has no end");
    return verify_streams(pack, SP_GEOMETRY_BASE, SP_SECTION_CORNERS, fault) &&
           verify_streams(pack, SP_GEOMETRY_LOD, SP_SECTION_LOD_CORNERS, fault) &&
           verify_streams(pack, SP_GEOMETRY_SORTED, SP_SECTION_SORTED_CORNERS, fault) &&
           verify_appearance(pack, fault) && verify_nodes(pack, fault) &&
           verify_meshes(pack, fault) && verify_instances(pack, fault);
}
