/* Finds each triangle's neighbours. Two triangles are neighbours when they run along one edge in
 * opposite directions and are shaded alike there. Materials, nodes and texture seams do not part
 * them, so a floor of separate tiles becomes one chart. */
#include "tools/scenec/unwrap/face_adjacency.h"

#include <meshoptimizer.h>

/* Shading normals further apart than this, the cosine of 14 degrees, make a crease: light steps
 * there, and filtering must not cross it. */
#define CREASE_COSINE 0.97f

/* How many edges that leave a vertex are searched for a partner. It bounds the work at the hub of
 * a fan, whose spokes are found from their other ends. */
#define MAX_CANDIDATES 32u

static sp_unwrap_face make_face(const sp_face_adjacency *faces, uint32_t index,
                                const sp_disk_traits *traits, const sp_transform *transform)
{
    sp_unwrap_face face = {.neighbours = {SP_NONE, SP_NONE, SP_NONE}};
    for (uint32_t i = 0; i < 3; i++) {
        sp_vec3 position = sp_v3_load(sp_welded_corner(faces->mesh, 3 * index + i)->position.xyz);
        face.corners[i] = sp_transform_vector(transform, position);
    }
    sp_vec3 cross = sp_triangle_cross(face.corners);
    face.normal = sp_v3_normalize(cross);
    face.area = sp_v3_length(cross) / 2;
    face.two_sided = traits->flags & SP_DISK_TRAIT_TWO_SIDED;

    if (sp_wants_lightmap(traits) && isfinite(face.area))
        face.scale = traits->lightmap_scale * faces->mesh->triangles[index].density_scale;
    face.unmapped =
        (traits->flags & (SP_DISK_TRAIT_DRAW | SP_DISK_TRAIT_SKY)) == SP_DISK_TRAIT_DRAW &&
        !sp_wants_lightmap(traits) && isfinite(face.area);
    return face;
}

/* The cosine between the shading normals at two corners, counted through the whole mesh. */
static float agreement(const sp_face_adjacency *faces, uint32_t a, uint32_t b)
{
    return sp_v3_dot(sp_direction_load(&sp_welded_corner(faces->mesh, a)->normal),
                     sp_direction_load(&sp_welded_corner(faces->mesh, b)->normal));
}

/* An edge is named by the corner that it starts from. */
static bool may_join(const sp_face_adjacency *faces, uint32_t edge, uint32_t other)
{
    const sp_unwrap_face *a = &faces->items[edge / 3];
    const sp_unwrap_face *b = &faces->items[other / 3];
    return a != b && b->neighbours[other % 3] == SP_NONE && a->scale == b->scale &&
           a->two_sided == b->two_sided && sp_v3_dot(a->normal, b->normal) > 0 &&
           agreement(faces, edge, sp_corner_turn(other, 1)) > CREASE_COSINE &&
           agreement(faces, sp_corner_turn(edge, 1), other) > CREASE_COSINE;
}

static void find_neighbours(sp_arena *scratch, sp_face_adjacency *faces)
{
    const sp_welded_mesh *mesh = faces->mesh;
    uint32_t corner_count = faces->count * 3;
    uint32_t *places = SP_NEW(scratch, uint32_t, corner_count);
    for (uint32_t i = 0; i < corner_count; i++)
        places[i] = mesh->triangles[i / 3].vertex[i % 3];
    meshopt_generateShadowIndexBuffer(places, places, corner_count, mesh->vertices,
                                      mesh->vertex_count, sizeof(sp_disk_position),
                                      sizeof(sp_welded_vertex));

    /* For each place, a linked list of the edges that leave it, the earliest first. */
    uint32_t *heads = SP_NEW(scratch, uint32_t, mesh->vertex_count);
    uint32_t *links = SP_NEW(scratch, uint32_t, corner_count);
    memset(heads, 0xFF, mesh->vertex_count * sizeof *heads);
    for (uint32_t i = corner_count; i-- > 0;) {
        links[i] = heads[places[i]];
        heads[places[i]] = i;
    }

    for (uint32_t edge = 0; edge < corner_count; edge++) {
        sp_unwrap_face *face = &faces->items[edge / 3];
        if (face->scale <= 0 || face->neighbours[edge % 3] != SP_NONE)
            continue;
        uint32_t other = heads[places[sp_corner_turn(edge, 1)]];
        for (uint32_t i = 0; i < MAX_CANDIDATES && other != SP_NONE; i++, other = links[other]) {
            if (places[sp_corner_turn(other, 1)] == places[edge] && may_join(faces, edge, other)) {
                face->neighbours[edge % 3] = other / 3;
                faces->items[other / 3].neighbours[other % 3] = edge / 3;
                break;
            }
        }
    }
}

sp_face_adjacency sp_face_adjacency_make(sp_arena *arena, sp_arena *scratch,
                                         const sp_welded_mesh *mesh, const sp_disk_traits *traits,
                                         const sp_transform *transform)
{
    sp_face_adjacency faces = {.mesh = mesh,
                               .items = SP_NEW(arena, sp_unwrap_face, mesh->triangle_count),
                               .count = mesh->triangle_count};
    for (uint32_t i = 0; i < faces.count; i++) {
        sp_unwrap_face face = make_face(&faces, i, &traits[mesh->triangles[i].traits], transform);
        if (face.scale > 0) {
            double area = (double)face.area * face.scale * face.scale * (face.two_sided ? 2 : 1);
            float density_scale = mesh->triangles[i].density_scale;
            faces.area += area;
            faces.uniform_area += area / (density_scale * density_scale);
            faces.max_density_scale = sp_max(faces.max_density_scale, density_scale);
        }
        faces.unmapped_area += face.unmapped ? face.area : 0;
        faces.items[i] = face;
    }
    if (faces.area > 0) {
        sp_arena_mark mark = sp_arena_save(scratch);
        find_neighbours(scratch, &faces);
        sp_arena_rewind(scratch, mark);
    }
    return faces;
}
