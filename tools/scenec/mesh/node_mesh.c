/* Gathers a node's source meshes into one welded mesh without empty triangles. */
#include "tools/scenec/mesh/node_mesh.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/dedupe.h"
#include "tools/scenec/mesh/scene_graph.h"

/* A node's transform, in the forms that each attribute needs. */
typedef struct attribute_transforms {
    const sp_matrix *points;
    sp_transform tangents;
    sp_transform normals; /* the cofactors, which exist even where the transform flattens */
    bool mirrored;
} attribute_transforms;

static attribute_transforms attribute_transforms_of(const sp_matrix *matrix)
{
    attribute_transforms result = {matrix, sp_matrix_round(matrix),
                                   .mirrored = sp_matrix_determinant(matrix) < 0};
    float stretch = sp_transform_stretch(&result.tangents);
    sp_vec3 rows[3];
    for (int i = 0; i < 3; i++) /* scaled to about 1, so that the products cannot underflow */
        rows[i] =
            sp_v3_scale(sp_v3_load(result.tangents.m[i]), stretch > FLT_MIN ? 1 / stretch : 0);
    for (int i = 0; i < 3; i++) {
        sp_vec3 cofactors = sp_v3_cross(rows[(i + 1) % 3], rows[(i + 2) % 3]);
        sp_v3_store(result.normals.m[i], result.mirrored ? sp_v3_negate(cofactors) : cofactors);
    }
    return result;
}

const sp_disk_map *sp_node_mesh_normal_map(const sp_node_mesh_context *context, uint32_t traits)
{
    const sp_source_material *material =
        &context->source->materials.items[context->traits[traits].material];
    const sp_disk_map *map = &material->record.maps[SP_DISK_MAP_NORMAL];
    return map->texture != SP_NONE ? map : NULL;
}

/* Adding zero turns -0 into 0, so that equal values weld. */
static sp_welded_vertex read_vertex(const sp_source_mesh *mesh, size_t index,
                                    const attribute_transforms *transforms, bool with_tangent)
{
    sp_welded_vertex vertex = {0};
    const float *position = mesh->positions + 3 * index;
    double placed[3];
    sp_matrix_apply(transforms->points, (const double[3]){position[0], position[1], position[2]}, 1,
                    placed);
    for (int axis = 0; axis < 3; axis++)
        vertex.position.xyz[axis] = (float)placed[axis] + 0.0f;

    if (mesh->normals) {
        sp_vec3 normal =
            sp_transform_vector(&transforms->normals, sp_v3_load(mesh->normals + 3 * index));
        vertex.normal = sp_direction_pack(sp_v3_normalize(normal), 0);
    }
    if (mesh->normals && mesh->tangents && with_tangent) {
        const float *given = mesh->tangents + 4 * index;
        sp_vec3 tangent =
            sp_v3_normalize(sp_transform_vector(&transforms->tangents, sp_v3_load(given)));
        if (sp_v3_dot(tangent, tangent) > 0)
            vertex.tangent =
                sp_direction_pack(tangent, (given[3] < 0) != transforms->mirrored ? -1 : 1);
    }
    for (int set = 0; set < 2; set++)
        for (size_t i = 0; i < 2 && mesh->uvs[set]; i++)
            vertex.uvs[set].uv[i] = mesh->uvs[set][2 * index + i] + 0.0f;
    for (size_t i = 0; i < 4; i++) {
        float share = mesh->colors ? sp_clamp(mesh->colors[4 * index + i], 0, 1) : 1;
        vertex.color.rgba[i] = (uint16_t)(share * UINT16_MAX + 0.5f);
    }
    return vertex;
}

static bool has_area(const sp_welded_vertex *vertices, const uint32_t corners[3])
{
    sp_vec3 points[3];
    for (int i = 0; i < 3; i++)
        points[i] = sp_v3_load(vertices[corners[i]].position.xyz);
    return sp_v3_largest(sp_v3_abs(sp_triangle_cross(points))) > 0;
}

static void append_part(const sp_node_mesh_context *context, const sp_node_mesh_plan *plan,
                        sp_node_mesh_part part, sp_welded_mesh *node_mesh)
{
    const sp_source_mesh *mesh = &context->source->meshes.items[part.mesh];
    attribute_transforms transforms = attribute_transforms_of(&plan->transform);
    bool with_tangents = sp_node_mesh_normal_map(context, part.traits) != NULL;
    uint32_t base = node_mesh->vertex_count;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        node_mesh->vertices[node_mesh->vertex_count++] =
            read_vertex(mesh, i, &transforms, with_tangents);

    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->indices + 3 * i;
        sp_welded_triangle triangle = {
            .vertex = {base + corners[0], base + corners[transforms.mirrored ? 2 : 1],
                       base + corners[transforms.mirrored ? 1 : 2]},
            .traits = part.traits,
            .node = plan->node,
            .density_scale = 1,
            .has_uvs1 = mesh->uvs[1] != NULL,
        };
        if (has_area(node_mesh->vertices, triangle.vertex))
            node_mesh->triangles[node_mesh->triangle_count++] = triangle;
    }
}

/* In place, since no vertex's new number is above its old one. */
static void weld(sp_arena *scratch, sp_welded_mesh *node_mesh)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_deduped welded = SP_DEDUPE(scratch, node_mesh->vertices, node_mesh->vertex_count);
    node_mesh->vertex_count = welded.count;
    for (uint32_t i = 0; i < welded.count; i++)
        node_mesh->vertices[i] = node_mesh->vertices[welded.firsts[i]];
    for (uint32_t i = 0; i < node_mesh->triangle_count; i++)
        for (int k = 0; k < 3; k++)
            node_mesh->triangles[i].vertex[k] = welded.numbers[node_mesh->triangles[i].vertex[k]];
    sp_arena_rewind(scratch, mark);
}

sp_welded_mesh sp_node_mesh_build(sp_arena *scratch, const sp_node_mesh_context *context,
                                  const sp_node_mesh_plan *plan)
{
    size_t vertex_count = 0;
    size_t triangle_count = 0;
    for (uint32_t i = 0; i < plan->part_count; i++) {
        vertex_count += context->source->meshes.items[plan->parts[i].mesh].vertex_count;
        triangle_count += context->source->meshes.items[plan->parts[i].mesh].triangle_count;
    }
    sp_welded_mesh node_mesh = {
        .vertices = SP_NEW(scratch, sp_welded_vertex, vertex_count),
        .triangles = SP_NEW(scratch, sp_welded_triangle, triangle_count),
    };
    for (uint32_t i = 0; i < plan->part_count; i++)
        append_part(context, plan, plan->parts[i], &node_mesh);
    if (node_mesh.triangle_count == 0)
        return (sp_welded_mesh){0};
    weld(scratch, &node_mesh);
    sp_node_mesh_make_normals(scratch, context->smooth_cosine, &node_mesh);
    sp_node_mesh_make_tangents(scratch, context, &node_mesh);
    return node_mesh;
}
