/* Morph targets and linear blend skinning, as the glTF 2.0 specification defines them, applied
 * once: a pack holds the pose that the file stores, and no way to change it.
 *
 * Skinning gives positions in the scene's space, whatever the transform of the mesh's node. They
 * are then taken back into that node's space, so that the mesh stays with its node. */
#include "tools/common/model/affine.h"
#include "tools/scenec/import/gltf_primitive.h"
#include "tools/scenec/import/skinning.h"

/* ---- Morph targets ---- */

/* The deltas have `width` numbers a vertex, of which a tangent's last stays as it is. */
static void add_deltas(sp_gltf *gltf, const sp_gltf_primitive *primitive, const cJSON *target,
                       const char *name, float weight, float *values, uint32_t width)
{
    const float *deltas =
        values ? sp_gltf_attribute(gltf, gltf->scratch, primitive, target, name, width, 0) : NULL;
    for (size_t i = 0; deltas && i < (size_t)width * primitive->mesh.vertex_count; i++)
        values[i] += weight * deltas[i];
}

void sp_gltf_morph(sp_gltf *gltf, const cJSON *weights, sp_gltf_primitive *primitive)
{
    sp_source_mesh *mesh = &primitive->mesh;
    const cJSON *target = sp_gltf_first(primitive->json, "targets");
    for (const cJSON *next = weights; next && target; next = next->next, target = target->next) {
        float weight = cJSON_IsNumber(next) ? (float)next->valuedouble : 0;
        if (weight == 0)
            continue;
        sp_arena_mark mark = sp_arena_save(gltf->scratch);
        add_deltas(gltf, primitive, target, "POSITION", weight, mesh->positions, 3);
        add_deltas(gltf, primitive, target, "NORMAL", weight, mesh->normals, 3);
        add_deltas(gltf, primitive, target, "TANGENT", weight, mesh->tangents, 4);
        add_deltas(gltf, primitive, target, "TEXCOORD_0", weight, mesh->uvs[0], 2);
        add_deltas(gltf, primitive, target, "TEXCOORD_1", weight, mesh->uvs[1], 2);
        add_deltas(gltf, primitive, target, "COLOR_0", weight, mesh->colors, 4);
        sp_arena_rewind(gltf->scratch, mark);
    }
}

/* ---- Skins ---- */

sp_gltf_joints sp_gltf_pose_joints(sp_gltf *gltf, const cJSON *skin, const sp_matrix *node_world)
{
    sp_gltf_item *accessor = sp_gltf_link(gltf, skin, "inverseBindMatrices", SP_GLTF_ACCESSORS);
    const float *binds = accessor ? sp_gltf_read_floats(gltf, accessor, 16) : NULL;
    sp_matrix to_node;
    sp_matrix_invert(node_world, &to_node);
    sp_gltf_joints joints = {0};
    for (const cJSON *link = sp_gltf_first(skin, "joints"); link; link = link->next) {
        sp_gltf_item *joint = sp_gltf_follow(gltf, link, SP_GLTF_NODES);
        if (accessor && joints.count >= accessor->count)
            sp_gltf_fail(gltf, "bad-model",
                         "a skin has more joints than the %u matrices of accessors[%u]; export the "
                         "model again",
                         accessor->count, accessor->index);
        if (gltf->result != SP_DONE)
            break;
        sp_matrix bind = sp_matrix_identity();
        for (size_t i = 0; binds && i < 12; i++)
            bind.m[i / 4][i % 4] = binds[16 * joints.count + 4 * (i % 4) + i / 4];
        sp_matrix world = sp_gltf_world(gltf, joint);
        world = sp_matrix_multiply(&world, &bind);
        *SP_PUSH(gltf->scratch, joints) = sp_matrix_multiply(&to_node, &world);
    }
    return joints;
}

/* Adds the four influences of JOINTS_`set`. False if there is no such set. */
static bool add_influences(sp_gltf *gltf, const sp_gltf_joints *joints,
                           const sp_gltf_primitive *primitive, uint32_t set, sp_skin_blend *blends)
{
    const cJSON *list = sp_gltf_member(primitive->json, "attributes");
    sp_arena *scratch = gltf->scratch;
    const float *numbers = sp_gltf_attribute(gltf, scratch, primitive, list,
                                             sp_arena_format(scratch, "JOINTS_%u", set), 4, 0);
    const float *weights = sp_gltf_attribute(gltf, scratch, primitive, list,
                                             sp_arena_format(scratch, "WEIGHTS_%u", set), 4, 0);
    if (!numbers || !weights)
        return false;
    for (size_t i = 0; i < (size_t)4 * primitive->mesh.vertex_count; i++) {
        if (weights[i] == 0)
            continue;
        if (!(numbers[i] >= 0 && numbers[i] < (float)joints->count)) {
            sp_gltf_fail(gltf, "bad-index",
                         "mesh '%s' uses joint %g, but its skin has %zu; export the model again",
                         primitive->mesh_name, (double)numbers[i], joints->count);
            return false;
        }
        sp_skin_add_joint(&blends[i / 4], &joints->items[(size_t)numbers[i]], weights[i]);
    }
    return true;
}

void sp_gltf_skin(sp_gltf *gltf, const sp_gltf_joints *joints, sp_gltf_primitive *primitive)
{
    sp_source_mesh *mesh = &primitive->mesh;
    sp_skin_blend *blends = SP_NEW(gltf->scratch, sp_skin_blend, mesh->vertex_count);
    uint32_t set = 0;
    while (add_influences(gltf, joints, primitive, set, blends))
        set++;
    sp_skin_mesh(blends, mesh);
}
