/* Copies an aiMesh: only its finite faces, as triangles, and only the vertices that they use. */
#include "tools/scenec/import/assimp.h"

#include "tools/common/model/image.h"
#include "tools/scenec/import/triangulate.h"

static bool in_reach(struct aiVector3D position)
{
    sp_vec3 v = sp_assimp_vector(position);
    return sp_v3_finite(v) && sp_v3_largest(sp_v3_abs(v)) <= (float)SP_IMPORT_MAX_COORDINATE;
}

static float finite_or_zero(float value)
{
    return isfinite(value) ? value : 0;
}

/* `numbers` has 1 more than each of Assimp's vertices became, and `origins` the way back. */
typedef struct renumbering {
    uint32_t *numbers, *origins;
} renumbering;

static void add_face(sp_arena *scratch, sp_format_kind kind, const struct aiMesh *from,
                     const struct aiFace *face, const renumbering *vertices, sp_source_mesh *mesh)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    const uint32_t *order = (const uint32_t[]){0, 1, 2};
    if (face->mNumIndices > 3) {
        double *points = SP_NEW(scratch, double, (size_t)3 * face->mNumIndices);
        for (size_t i = 0; i < face->mNumIndices; i++) {
            struct aiVector3D point = from->mVertices[face->mIndices[i]];
            memcpy(points + 3 * i, (const double[]){point.x, point.y, point.z}, 3 * sizeof *points);
        }
        order = kind == SP_FORMAT_DAE
                    ? sp_triangulate_with_holes(scratch, points, face->mNumIndices)
                    : sp_triangulate(scratch, points, face->mNumIndices);
    }
    uint32_t *out = mesh->indices + (size_t)3 * mesh->triangle_count;
    for (size_t i = 0; i < (size_t)3 * (face->mNumIndices - 2); i++) {
        unsigned vertex = face->mIndices[order[i]];
        if (vertices->numbers[vertex] == 0) {
            vertices->origins[mesh->vertex_count] = vertex;
            vertices->numbers[vertex] = ++mesh->vertex_count;
        }
        out[i] = vertices->numbers[vertex] - 1;
    }
    mesh->triangle_count += face->mNumIndices - 2;
    sp_arena_rewind(scratch, mark);
}

/* Numbers the vertices in the order of their first use. */
static sp_result copy_faces(sp_importer *importer, sp_format_kind kind, const struct aiMesh *from,
                            const renumbering *vertices, sp_source_mesh *mesh)
{
    sp_build *build = importer->build;
    size_t triangle_count = 0;
    for (unsigned i = 0; i < from->mNumFaces; i++)
        triangle_count += sp_max_u32(from->mFaces[i].mNumIndices, 2) - 2;
    mesh->indices = SP_NEW(&build->arena, uint32_t, 3 * triangle_count);
    for (unsigned i = 0; i < from->mNumFaces; i++) {
        const struct aiFace *face = &from->mFaces[i];
        bool finite = true;
        for (unsigned corner = 0; corner < face->mNumIndices; corner++) {
            unsigned vertex = face->mIndices[corner];
            if (vertex >= from->mNumVertices)
                return sp_fail(build, SP_BAD_INPUT, "bad-index",
                               "face %u of mesh '%s' uses vertex %u of %u; export the model again",
                               i, from->mName.data, vertex, from->mNumVertices);
            finite &= in_reach(from->mVertices[vertex]);
        }
        if (face->mNumIndices < 3)
            importer->losses.lines_and_points++;
        else if (!finite)
            importer->losses.not_finite += face->mNumIndices - 2;
        else
            add_face(&build->scratch, kind, from, face, vertices, mesh);
    }
    return SP_DONE;
}

static float *copy_vectors(sp_arena *arena, const struct aiVector3D *from, const uint32_t *origins,
                           size_t count)
{
    float *vectors = SP_NEW(arena, float, 3 * count);
    for (size_t i = 0; i < count; i++)
        if (in_reach(from[origins[i]]))
            sp_v3_store(vectors + 3 * i, sp_assimp_vector(from[origins[i]]));
    return vectors;
}

/* Assimp's V runs up the image, in every format. */
static float *copy_uvs(sp_arena *arena, const struct aiVector3D *from, const uint32_t *origins,
                       size_t count)
{
    float *uvs = SP_NEW(arena, float, 2 * count);
    for (size_t i = 0; i < count; i++) {
        uvs[2 * i] = finite_or_zero(from[origins[i]].x);
        uvs[2 * i + 1] = finite_or_zero(1 - from[origins[i]].y);
    }
    return uvs;
}

static float *copy_tangents(sp_arena *arena, const struct aiMesh *from, const uint32_t *origins,
                            size_t count)
{
    float *tangents = SP_NEW(arena, float, 4 * count);
    for (size_t i = 0; i < count; i++) {
        sp_vec3 normal = sp_assimp_vector(from->mNormals[origins[i]]);
        sp_vec3 tangent = sp_assimp_vector(from->mTangents[origins[i]]);
        sp_vec3 bitangent = sp_assimp_vector(from->mBitangents[origins[i]]);
        sp_v3_store(tangents + 4 * i, sp_v3_normalize(tangent));
        tangents[4 * i + 3] = sp_v3_dot(sp_v3_cross(normal, tangent), bitangent) < 0 ? -1 : 1;
    }
    return tangents;
}

static float *copy_colors(sp_arena *arena, const struct aiColor4D *from, const uint32_t *origins,
                          size_t count, bool srgb)
{
    /* Where a file has no alpha, Assimp may leave it 0. */
    bool has_alpha = false;
    for (size_t i = 0; i < count; i++)
        has_alpha |= from[origins[i]].a > 0;
    float *colors = SP_NEW(arena, float, 4 * count);
    for (size_t i = 0; i < count; i++) {
        struct aiColor4D color = from[origins[i]];
        const float parts[4] = {color.r, color.g, color.b, has_alpha ? color.a : 1};
        for (size_t part = 0; part < 4; part++) {
            float value = sp_clamp(parts[part], 0, 1);
            colors[4 * i + part] = srgb && part < 3 ? sp_srgb_to_linear(value) : value;
        }
    }
    return colors;
}

/* Assimp gives each facet of an STL three vertices, in the file's order. */
static float *copy_facet_colors(sp_arena *arena, const float *from, const uint32_t *origins,
                                size_t count)
{
    float *colors = SP_NEW(arena, float, 4 * count);
    for (size_t i = 0; i < 4 * count; i++)
        colors[i] = i % 4 < 3 ? from[origins[i / 4] / 3 * (size_t)3 + i % 4] : 1;
    return colors;
}

static void copy_vertices(sp_arena *arena, sp_format_kind kind, const struct aiMesh *from,
                          const uint32_t *origins, sp_source_mesh *mesh)
{
    size_t count = mesh->vertex_count;
    mesh->positions = copy_vectors(arena, from->mVertices, origins, count);
    /* STL's normals are the faces' own at best, and often wrong. */
    if (from->mNormals && kind != SP_FORMAT_STL)
        mesh->normals = copy_vectors(arena, from->mNormals, origins, count);
    if (from->mNormals && from->mTangents && from->mBitangents)
        mesh->tangents = copy_tangents(arena, from, origins, count);
    for (int set = 0; set < 2; set++)
        if (from->mTextureCoords[set])
            mesh->uvs[set] = copy_uvs(arena, from->mTextureCoords[set], origins, count);
    if (from->mColors[0] && kind != SP_FORMAT_STL)
        mesh->colors = copy_colors(arena, from->mColors[0], origins, count, kind == SP_FORMAT_DAE);
}

sp_result sp_assimp_mesh(sp_importer *importer, sp_format_kind kind, const struct aiMesh *from,
                         uint32_t index)
{
    sp_build *build = importer->build;
    sp_source_mesh *mesh = &importer->scene.meshes.items[index];
    if (from->mNumVertices > SP_IMPORT_MAX_ELEMENTS || from->mNumFaces > SP_IMPORT_MAX_ELEMENTS)
        return sp_fail(build, SP_BAD_INPUT, "import-limit",
                       "mesh '%s' has more than %u vertices or faces; split it", from->mName.data,
                       SP_IMPORT_MAX_ELEMENTS);
    if (!from->mVertices || !from->mFaces)
        return SP_DONE;
    importer->losses.skins |= from->mNumBones > 0;
    importer->losses.animation |= from->mNumAnimMeshes > 0;

    sp_arena_mark mark = sp_arena_save(&build->scratch);
    renumbering vertices = {SP_NEW(&build->scratch, uint32_t, from->mNumVertices),
                            SP_NEW(&build->scratch, uint32_t, from->mNumVertices)};
    sp_result result = copy_faces(importer, kind, from, &vertices, mesh);
    if (result == SP_DONE)
        copy_vertices(&build->arena, kind, from, vertices.origins, mesh);
    if (result == SP_DONE && importer->facet_colors)
        mesh->colors = copy_facet_colors(&build->arena, importer->facet_colors, vertices.origins,
                                         mesh->vertex_count);
    if (result == SP_DONE && kind == SP_FORMAT_DAE && from->mNumBones > 0)
        sp_assimp_pose_skin(importer, from, vertices.numbers, index);
    sp_arena_rewind(&build->scratch, mark);
    return result;
}
