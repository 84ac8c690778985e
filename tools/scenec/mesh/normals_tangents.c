/* Makes the normals and tangents that a model lacks.
 *
 * Normals are angle-weighted (Thuermer and Wuethrich 1998, "Computing Vertex Normals from Polygonal
 * Facets"), so they do not depend on how polygons were cut into triangles. A corner averages the
 * faces of its one-ring that lie within the smoothing angle of its own face. Tangents are averaged
 * in the same way over the corners that share a vertex and a handedness, as MikkTSpace does. */
#include "tools/scenec/mesh/node_mesh.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/dedupe.h"
#include "tools/common/geometry/corners.h"
#include "tools/scenec/mesh/vertex_split.h"

/* Comparing every pair of faces is quadratic, so a sharp tip with more faces is left faceted. */
enum { MAX_FACES_COMPARED = 512 };

static bool is_zero(sp_disk_direction direction)
{
    return direction.xyzw[0] == 0 && direction.xyzw[1] == 0 && direction.xyzw[2] == 0;
}

/* Scaled first, since the square of a tiny triangle's area underflows. */
static sp_vec3 face_normal(const sp_vec3 points[3])
{
    sp_vec3 cross = sp_triangle_cross(points);
    float largest = sp_v3_largest(sp_v3_abs(cross));
    return sp_v3_normalize(sp_v3(cross.x / largest, cross.y / largest, cross.z / largest));
}

/* In radians, to within 0.01, by a polynomial that gives the same bits with any libm. */
static float corner_angle(const sp_vec3 points[3], size_t k)
{
    sp_vec3 a = sp_v3_normalize(sp_v3_sub(points[(k + 1) % 3], points[k]));
    sp_vec3 b = sp_v3_normalize(sp_v3_sub(points[(k + 2) % 3], points[k]));
    float cosine = sp_clamp(sp_v3_dot(a, b), -1, 1);
    float acute = sqrtf(1 - fabsf(cosine)) * (SP_PI / 2 - 0.168f * fabsf(cosine));
    return sp_max(cosine < 0 ? SP_PI - acute : acute, FLT_EPSILON);
}

/* Gives each corner the direction in `values`, as the member at `offset` of its vertex. */
static void assign_by_corner(sp_arena *scratch, const sp_disk_direction *values, size_t offset,
                             sp_welded_mesh *mesh)
{
    size_t corner_count = 3 * (size_t)mesh->triangle_count;
    uint32_t *indices = SP_NEW(scratch, uint32_t, corner_count);
    for (size_t i = 0; i < corner_count; i++)
        indices[i] = mesh->triangles[i / 3].vertex[i % 3];
    uint32_t *firsts = NULL;
    uint32_t count =
        sp_split_vertices(scratch, indices, corner_count, values, sizeof *values, &firsts);
    sp_welded_vertex *vertices = SP_NEW(scratch, sp_welded_vertex, count);
    for (uint32_t i = 0; i < count; i++) {
        vertices[i] = *sp_welded_corner(mesh, firsts[i]);
        memcpy((char *)&vertices[i] + offset, &values[firsts[i]], sizeof *values);
    }
    for (size_t i = 0; i < corner_count; i++)
        mesh->triangles[i / 3].vertex[i % 3] = indices[i];
    mesh->vertices = vertices;
    mesh->vertex_count = count;
}

/* ---- Normals ---- */

/* The corners at position p are corners[starts[p]] up to corners[starts[p + 1]]. */
typedef struct one_rings {
    uint32_t *starts;
    uint32_t *corners;
    uint32_t count;
    sp_vec3 *face_normals;
    float *angles; /* of each corner */
} one_rings;

static one_rings gather_one_rings(sp_arena *scratch, const sp_welded_mesh *mesh)
{
    sp_deduped positions = sp_dedupe(scratch, &mesh->vertices->position, mesh->vertex_count,
                                     sizeof(sp_disk_position), sizeof *mesh->vertices);
    const uint32_t *ring_of = positions.numbers;
    size_t corner_count = 3 * (size_t)mesh->triangle_count;
    one_rings rings = {.count = positions.count};
    rings.starts = SP_NEW(scratch, uint32_t, rings.count + 2);
    rings.corners = SP_NEW(scratch, uint32_t, corner_count);
    rings.face_normals = SP_NEW(scratch, sp_vec3, mesh->triangle_count);
    rings.angles = SP_NEW(scratch, float, corner_count);

    for (size_t i = 0; i < mesh->triangle_count; i++) {
        sp_vec3 points[3];
        sp_welded_triangle_points(mesh, i, points);
        rings.face_normals[i] = face_normal(points);
        for (size_t k = 0; k < 3; k++) {
            rings.angles[3 * i + k] = corner_angle(points, k);
            rings.starts[ring_of[mesh->triangles[i].vertex[k]] + 2]++;
        }
    }
    for (uint32_t i = 0; i < rings.count; i++)
        rings.starts[i + 2] += rings.starts[i + 1];
    for (size_t i = 0; i < corner_count; i++)
        rings.corners[rings.starts[ring_of[mesh->triangles[i / 3].vertex[i % 3]] + 1]++] =
            (uint32_t)i;
    return rings;
}

/* The mean of the ring's faces whose normals make at least `cosine` with `own`. */
static sp_vec3 mean_normal(const one_rings *rings, uint32_t ring, sp_vec3 own, float cosine)
{
    sp_vec3 sum = sp_v3_splat(0);
    for (uint32_t i = rings->starts[ring]; i < rings->starts[ring + 1]; i++) {
        sp_vec3 normal = rings->face_normals[rings->corners[i] / 3];
        if (sp_v3_dot(normal, own) >= cosine)
            sum = sp_v3_add_scaled(sum, normal, rings->angles[rings->corners[i]]);
    }
    sum = sp_v3_normalize(sum);
    return sp_v3_dot(sum, sum) > 0 ? sum : own;
}

static void smooth_one_ring(const one_rings *rings, uint32_t ring, float cosine,
                            sp_disk_direction *normals)
{
    uint32_t first = rings->starts[ring];
    uint32_t end = rings->starts[ring + 1];
    /* Faces within half the angle of their mean are within the angle of each other. */
    sp_vec3 mean = mean_normal(rings, ring, sp_v3_splat(0), 0);
    float half_cosine = sqrtf((1 + cosine) / 2);
    bool smooth = sp_v3_dot(mean, mean) > 0;
    for (uint32_t i = first; i < end && smooth; i++)
        smooth = sp_v3_dot(rings->face_normals[rings->corners[i] / 3], mean) >= half_cosine;

    sp_disk_direction shared = sp_direction_pack(mean, 0);
    for (uint32_t i = first; i < end; i++) {
        uint32_t corner = rings->corners[i];
        sp_vec3 own = rings->face_normals[corner / 3];
        if (!is_zero(normals[corner]))
            continue;
        if (smooth)
            normals[corner] = shared;
        else if (end - first > MAX_FACES_COMPARED)
            normals[corner] = sp_direction_pack(own, 0);
        else
            normals[corner] = sp_direction_pack(mean_normal(rings, ring, own, cosine), 0);
    }
}

void sp_node_mesh_make_normals(sp_arena *scratch, float smooth_cosine, sp_welded_mesh *mesh)
{
    bool missing = false;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        missing = missing || is_zero(mesh->vertices[i].normal);
    if (!missing)
        return;
    size_t corner_count = 3 * (size_t)mesh->triangle_count;
    sp_disk_direction *normals = SP_NEW(scratch, sp_disk_direction, corner_count);
    for (size_t i = 0; i < corner_count; i++)
        normals[i] = sp_welded_corner(mesh, i)->normal;

    sp_arena_mark mark = sp_arena_save(scratch);
    one_rings rings = gather_one_rings(scratch, mesh);
    for (uint32_t ring = 0; ring < rings.count; ring++)
        smooth_one_ring(&rings, ring, smooth_cosine, normals);
    sp_arena_rewind(scratch, mark);
    assign_by_corner(scratch, normals, offsetof(sp_welded_vertex, normal), mesh);
}

/* ---- Tangents ---- */

/* The way that u grows across a triangle; zero if its UVs have no area. `flipped` says that the
 * image is seen mirrored from the front. */
static sp_vec3 face_tangent(const sp_welded_mesh *mesh, size_t triangle, const sp_vec3 points[3],
                            uint8_t uv_set, bool *flipped)
{
    const float *a = sp_welded_corner(mesh, 3 * triangle)->uvs[uv_set].uv;
    const float *b = sp_welded_corner(mesh, 3 * triangle + 1)->uvs[uv_set].uv;
    const float *c = sp_welded_corner(mesh, 3 * triangle + 2)->uvs[uv_set].uv;
    float area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
    sp_vec3 along = sp_v3_sub(sp_v3_scale(sp_v3_sub(points[1], points[0]), c[1] - a[1]),
                              sp_v3_scale(sp_v3_sub(points[2], points[0]), b[1] - a[1]));
    *flipped = area > 0; /* v grows downward, so an upright image winds clockwise */
    return area == 0 ? sp_v3_splat(0) : sp_v3_normalize(*flipped ? along : sp_v3_negate(along));
}

static sp_disk_direction finish_tangent(sp_vec3 sum, const sp_welded_vertex *vertex, bool flipped)
{
    sp_vec3 normal = sp_direction_load(&vertex->normal);
    sp_vec3 tangent = sp_v3_normalize(sp_v3_add_scaled(sum, normal, -sp_v3_dot(sum, normal)));
    if (sp_v3_dot(tangent, tangent) == 0)
        tangent = sp_v3_perpendicular(normal);
    return sp_direction_pack(tangent, flipped ? -1 : 1);
}

void sp_node_mesh_make_tangents(sp_arena *scratch, const sp_node_mesh_context *context,
                                sp_welded_mesh *mesh)
{
    sp_vec3(*sums)[2] = NULL; /* for each vertex and handedness */
    bool *flipped = SP_NEW(scratch, bool, mesh->triangle_count);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const sp_disk_map *map = sp_node_mesh_normal_map(context, mesh->triangles[i].traits);
        if (!map)
            continue;
        if (!sums)
            sums = sp_arena_alloc(scratch, mesh->vertex_count, sizeof *sums);
        sp_vec3 points[3];
        sp_welded_triangle_points(mesh, i, points);
        sp_vec3 tangent = face_tangent(mesh, i, points, map->uv_set, &flipped[i]);
        for (size_t k = 0; k < 3; k++) {
            sp_vec3 *sum = &sums[mesh->triangles[i].vertex[k]][flipped[i]];
            *sum = sp_v3_add_scaled(*sum, tangent, corner_angle(points, k));
        }
    }
    if (!sums)
        return;

    sp_disk_direction *tangents =
        SP_NEW(scratch, sp_disk_direction, 3 * (size_t)mesh->triangle_count);
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
        const sp_welded_triangle *triangle = &mesh->triangles[i / 3];
        uint32_t vertex = triangle->vertex[i % 3];
        tangents[i] = mesh->vertices[vertex].tangent;
        if (is_zero(tangents[i]) && sp_node_mesh_normal_map(context, triangle->traits))
            tangents[i] = finish_tangent(sums[vertex][flipped[i / 3]], &mesh->vertices[vertex],
                                         flipped[i / 3]);
    }
    assign_by_corner(scratch, tangents, offsetof(sp_welded_vertex, tangent), mesh);
}
