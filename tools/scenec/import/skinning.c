/* Linear blend skinning: a vertex is moved by the weighted mean of its joints' matrices. One that
 * has no weight stays where it is. */
#include "tools/scenec/import/skinning.h"

#include "runtime/core/base/vec.h"
#include "tools/common/model/affine.h"

void sp_skin_add_joint(sp_skin_blend *blend, const sp_matrix *joint, double weight)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            blend->matrix.m[row][column] += weight * joint->m[row][column];
    blend->weight += weight;
}

static sp_dvec3 load(const float *xyz)
{
    return sp_dv3_from_v3(sp_v3_load(xyz));
}

static void store(float *xyz, sp_dvec3 v)
{
    sp_v3_store(xyz, sp_v3_from_dv3(v));
}

void sp_skin_mesh(const sp_skin_blend *blends, sp_source_mesh *mesh)
{
    size_t mirrored_count = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        if (!(blends[i].weight > 0))
            continue;
        const sp_matrix *matrix = &blends[i].matrix;
        double determinant = sp_matrix_determinant(matrix);
        mirrored_count += determinant < 0;
        /* Quantised weights do not quite sum to 1. */
        sp_dvec3 sum = sp_matrix_point(matrix, load(mesh->positions + 3 * i));
        store(mesh->positions + 3 * i, sp_dv3_scale(sum, 1 / blends[i].weight));
        if (mesh->normals)
            store(mesh->normals + 3 * i,
                  sp_dv3_normalize(sp_matrix_normal(matrix, load(mesh->normals + 3 * i))));
        if (mesh->tangents) {
            store(mesh->tangents + 4 * i, sp_matrix_vector(matrix, load(mesh->tangents + 4 * i)));
            mesh->tangents[4 * i + 3] *= determinant < 0 ? -1.0f : 1.0f;
        }
    }
    /* As for a mirrored node, the winding is reversed so that the front stays outside. */
    for (size_t i = 0; 2 * mirrored_count > mesh->vertex_count && i < mesh->triangle_count; i++) {
        uint32_t second = mesh->indices[3 * i + 1];
        mesh->indices[3 * i + 1] = mesh->indices[3 * i + 2];
        mesh->indices[3 * i + 2] = second;
    }
}
