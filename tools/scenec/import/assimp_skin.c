/* Poses a skinned COLLADA mesh as its joints are stored.
 *
 * The joints alone place the mesh. It is then taken back into its node's space, so that it stays
 * with that node. Assimp ties a bone to its joint only by name, so the mesh is left as it was bound
 * unless each name belongs to exactly one node. */
#include "tools/common/model/affine.h"
#include "tools/scenec/import/assimp.h"
#include "tools/scenec/import/skinning.h"

static sp_matrix world_of(const sp_source *scene, uint32_t node)
{
    sp_matrix world = sp_matrix_identity();
    for (; node != SP_NONE; node = scene->nodes.items[node].parent)
        world = sp_matrix_multiply(&scene->nodes.items[node].local, &world);
    return world;
}

static uint32_t first_node_with(const sp_source *scene, uint32_t mesh)
{
    for (uint32_t i = 0; i < scene->nodes.count; i++)
        for (uint32_t part = 0; part < scene->nodes.items[i].part_count; part++)
            if (scene->nodes.items[i].parts[part].mesh == mesh)
                return i;
    return SP_NONE;
}

static uint32_t only_node_named(const sp_source *scene, const char *name)
{
    uint32_t found = SP_NONE;
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        if (strcmp(scene->nodes.items[i].name, name) != 0)
            continue;
        if (found != SP_NONE)
            return SP_NONE;
        found = i;
    }
    return found;
}

void sp_assimp_pose_skin(sp_importer *importer, const struct aiMesh *from, const uint32_t *numbers,
                         uint32_t index)
{
    const sp_source *scene = &importer->scene;
    sp_source_mesh *mesh = &scene->meshes.items[index];
    sp_matrix node_world = world_of(scene, first_node_with(scene, index));
    sp_matrix to_node;
    if (!sp_matrix_invert(&node_world, &to_node))
        return;
    sp_skin_blend *blends = SP_NEW(&importer->build->scratch, sp_skin_blend, mesh->vertex_count);
    for (unsigned i = 0; i < from->mNumBones; i++) {
        const struct aiBone *bone = from->mBones[i];
        uint32_t joint = only_node_named(scene, sp_assimp_string(importer, &bone->mName));
        sp_matrix bind = sp_assimp_matrix(&bone->mOffsetMatrix);
        sp_matrix pose = world_of(scene, joint);
        pose = sp_matrix_multiply(&pose, &bind);
        pose = sp_matrix_multiply(&to_node, &pose);
        for (int row = 0; row < 3; row++)
            if (joint == SP_NONE || !sp_within_reach(pose.m[row], 4))
                return;
        for (unsigned j = 0; j < bone->mNumWeights; j++) {
            struct aiVertexWeight influence = bone->mWeights[j];
            uint32_t number =
                influence.mVertexId < from->mNumVertices ? numbers[influence.mVertexId] : 0;
            if (number > 0 && influence.mWeight > 0 && isfinite(influence.mWeight))
                sp_skin_add_joint(&blends[number - 1], &pose, influence.mWeight);
        }
    }
    sp_skin_mesh(blends, mesh);
}
