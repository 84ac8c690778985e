/* Poses a skinned FBX mesh as its bones are stored, by linear blend skinning or by dual quaternions
 * (Kavan et al. 2007, "Skinning with dual quaternions"), as the skin asks.
 *
 * A skin has a cluster for each bone, with the weights of the vertices that the bone moves. A
 * vertex's weights are scaled to add up to 1, and a vertex that has none follows its node. */
#include "tools/scenec/import/fbx/geometry.h"

/* A rigid motion, after a scale along the axes. Quaternions are x, y, z, w. */
typedef struct dual_pose {
    double real[4], dual[4], scale[3];
} dual_pose;

typedef struct vertex_sum {
    double weight;
    sp_matrix linear;
    dual_pose dual;
} vertex_sum;

/* ---- Dual quaternions ---- */

/* Shepperd's method: of the four multiples of the quaternion, the largest is the most exact. */
static void quaternion_of(const sp_matrix *rotation, double quaternion[4])
{
    const double(*m)[4] = rotation->m;
    const double multiples[4][4] = {
        {1 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0], m[0][2] + m[2][0], m[2][1] - m[1][2]},
        {m[0][1] + m[1][0], 1 - m[0][0] + m[1][1] - m[2][2], m[1][2] + m[2][1], m[0][2] - m[2][0]},
        {m[0][2] + m[2][0], m[1][2] + m[2][1], 1 - m[0][0] - m[1][1] + m[2][2], m[1][0] - m[0][1]},
        {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1], 1 + m[0][0] + m[1][1] + m[2][2]}};
    int best = 0;
    for (int i = 1; i < 4; i++)
        best = multiples[i][i] > multiples[best][best] ? i : best;
    for (int i = 0; i < 4; i++)
        quaternion[i] = multiples[best][i] / (2 * sqrt(multiples[best][best]));
}

static double quaternion_dot(const double a[4], const double b[4])
{
    return sp_dv3_dot(sp_dv3_load(a), sp_dv3_load(b)) + a[3] * b[3];
}

static dual_pose dual_pose_of(const sp_matrix *matrix)
{
    dual_pose pose;
    sp_matrix rotation = {0};
    for (int axis = 0; axis < 3; axis++) {
        double sign = axis == 0 && sp_matrix_determinant(matrix) < 0 ? -1 : 1;
        pose.scale[axis] = sign * sp_dv3_length(sp_matrix_column(matrix, axis));
        for (int row = 0; row < 3 && pose.scale[axis] != 0; row++)
            rotation.m[row][axis] = matrix->m[row][axis] / pose.scale[axis];
    }
    quaternion_of(&rotation, pose.real);
    sp_dvec3 half = sp_dv3_scale(sp_matrix_column(matrix, 3), 0.5);
    sp_dvec3 axis = sp_dv3_load(pose.real);
    sp_dvec3 dual = sp_dv3_add_scaled(sp_dv3_cross(half, axis), half, pose.real[3]);
    memcpy(pose.dual, (const double[]){dual.x, dual.y, dual.z, -sp_dv3_dot(half, axis)},
           sizeof pose.dual);
    return pose;
}

static void add_dual_pose(dual_pose *sum, const dual_pose *pose, double weight)
{
    double signed_weight = quaternion_dot(sum->real, pose->real) < 0 ? -weight : weight;
    for (int i = 0; i < 4; i++) {
        sum->real[i] += signed_weight * pose->real[i];
        sum->dual[i] += signed_weight * pose->dual[i];
    }
    for (int i = 0; i < 3; i++)
        sum->scale[i] += weight * pose->scale[i];
}

static sp_matrix matrix_of_sum(const dual_pose *sum, double weight)
{
    sp_dvec3 real = sp_dv3_load(sum->real);
    sp_dvec3 dual = sp_dv3_load(sum->dual);
    sp_dvec3 move = sp_dv3_add_scaled(sp_dv3_cross(real, dual), dual, sum->real[3]);
    move = sp_dv3_scale(sp_dv3_add_scaled(move, real, -sum->dual[3]),
                        2 / quaternion_dot(sum->real, sum->real));
    const double scale[3] = {sum->scale[0] / weight, sum->scale[1] / weight,
                             sum->scale[2] / weight};
    return sp_matrix_from_pose((const double[]){move.x, move.y, move.z}, sum->real, scale);
}

/* ---- Clusters ---- */

static void add_matrix(sp_matrix *sum, const sp_matrix *matrix, double weight)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            sum->m[row][column] += weight * matrix->m[row][column];
}

static bool read_matrix(const sp_fbx_object *cluster, const char *name, sp_matrix *matrix)
{
    sp_fbx_array numbers = sp_fbx_child_numbers(cluster->record, name);
    for (int i = 0; numbers.count >= 16 && i < 12; i++)
        matrix->m[i % 3][i / 3] = numbers.items[4 * (i / 3) + i % 3];
    return numbers.count >= 16;
}

static void add_cluster(const sp_fbx *fbx, const sp_fbx_geometry *geometry,
                        const sp_fbx_object *cluster, vertex_sum *sums)
{
    /* "Transform" goes from the mesh's node to the bone, as they were bound. */
    const sp_fbx_object *bone = sp_fbx_linked(cluster, "Model");
    sp_matrix matrix;
    if (!bone || bone->node == SP_NONE || !read_matrix(cluster, "Transform", &matrix))
        return;
    matrix = sp_matrix_multiply(&matrix, &geometry->transform);
    matrix = sp_matrix_multiply(&fbx->nodes.items[bone->node].world, &matrix);
    dual_pose pose = dual_pose_of(&matrix);

    sp_fbx_array vertices = sp_fbx_child_numbers(cluster->record, "Indexes");
    sp_fbx_array weights = sp_fbx_child_numbers(cluster->record, "Weights");
    for (size_t i = 0; i < weights.count; i++) {
        uint32_t vertex = sp_fbx_index(vertices, i, geometry->vertex_count);
        if (vertex == SP_NONE || !(weights.items[i] > 0))
            continue;
        sums[vertex].weight += weights.items[i];
        add_matrix(&sums[vertex].linear, &matrix, weights.items[i]);
        add_dual_pose(&sums[vertex].dual, &pose, weights.items[i]);
    }
}

/* For each vertex, how far it is skinned by dual quaternions, from 0 to 1. */
static double *read_dual_shares(const sp_fbx_geometry *geometry, const sp_fbx_record *skin)
{
    double *shares = SP_NEW(geometry->arena, double, geometry->vertex_count);
    sp_scan method = sp_fbx_child_string(skin, "SkinningType");
    for (size_t i = 0; i < geometry->vertex_count; i++)
        shares[i] = sp_fbx_is(method, "DualQuaternion");
    sp_fbx_array vertices = sp_fbx_child_numbers(skin, "Indexes");
    sp_fbx_array weights = sp_fbx_child_numbers(skin, "BlendWeights");
    for (size_t i = 0; sp_fbx_is(method, "Blend") && i < weights.count; i++) {
        uint32_t vertex = sp_fbx_index(vertices, i, geometry->vertex_count);
        if (vertex != SP_NONE)
            shares[vertex] = weights.items[i];
    }
    return shares;
}

static const sp_fbx_object *skin_of(const sp_fbx_object *geometry)
{
    for (size_t i = 0; i < geometry->links.count; i++)
        if (sp_fbx_is(geometry->links.items[i].object->type, "Skin"))
            return geometry->links.items[i].object;
    return NULL;
}

/* The space that the posed mesh is kept in. Bones alone place a skin, so that is its node's. But
 * instances would then coincide: Maya poses them where the mesh was bound, and each node moves its
 * copy from there. */
static sp_matrix space_of(const sp_fbx *fbx, const sp_fbx_node *node, const sp_fbx_object *geometry,
                          const sp_fbx_object *skin)
{
    const sp_fbx_object *cluster = sp_fbx_linked(skin, "Deformer");
    sp_matrix to_bone;
    sp_matrix bone;
    if (fbx->exporter == SP_FBX_MAYA && geometry->user_count > 1 && cluster &&
        read_matrix(cluster, "Transform", &to_bone) && read_matrix(cluster, "TransformLink", &bone))
        return sp_matrix_multiply(&bone, &to_bone);
    return node->world;
}

void sp_fbx_pose_skin(sp_fbx *fbx, const sp_fbx_node *node, sp_fbx_geometry *geometry)
{
    const sp_fbx_object *skin = skin_of(geometry->object);
    if (!skin)
        return;
    sp_matrix space = space_of(fbx, node, geometry->object, skin);
    sp_matrix from_world;
    if (!sp_matrix_invert(&space, &from_world))
        return;
    fbx->importer->losses.skins = true;
    vertex_sum *sums = SP_NEW(geometry->arena, vertex_sum, geometry->vertex_count);
    for (size_t i = 0; i < skin->links.count; i++)
        add_cluster(fbx, geometry, skin->links.items[i].object, sums);

    const double *dual_shares = read_dual_shares(geometry, skin->record);
    geometry->skin = SP_NEW(geometry->arena, sp_matrix, geometry->vertex_count);
    for (size_t i = 0; i < geometry->vertex_count; i++) {
        geometry->skin[i] = geometry->transform;
        if (sums[i].weight == 0)
            continue;
        sp_matrix world = {0};
        add_matrix(&world, &sums[i].linear, (1 - dual_shares[i]) / sums[i].weight);
        if (dual_shares[i] > 0) {
            sp_matrix dual = matrix_of_sum(&sums[i].dual, sums[i].weight);
            add_matrix(&world, &dual, dual_shares[i]);
        }
        geometry->skin[i] = sp_matrix_multiply(&from_world, &world);
    }
}
