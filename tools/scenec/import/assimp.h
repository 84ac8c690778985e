/* Between the files that turn an aiScene into the scene model. */
#ifndef SP_IMPORT_ASSIMP_H
#define SP_IMPORT_ASSIMP_H

#include "runtime/core/base/vec.h"
#include "tools/scenec/import/importer.h"

#include <assimp/scene.h>

static inline sp_vec3 sp_assimp_vector(struct aiVector3D v)
{
    return sp_v3(v.x, v.y, v.z);
}

/* A copy, in UTF-8. */
const char *sp_assimp_string(sp_importer *importer, const struct aiString *string);

/* Fills the scene's mesh `index` with the finite triangles, and counts what is left out. The nodes
 * must be in the scene already. */
sp_result sp_assimp_mesh(sp_importer *importer, sp_format_kind kind, const struct aiMesh *from,
                         uint32_t index);

/* For each of Assimp's vertices, `numbers` has 1 more than its index in the scene's mesh, or 0. The
 * caller rewinds the scratch arena. */
void sp_assimp_pose_skin(sp_importer *importer, const struct aiMesh *from, const uint32_t *numbers,
                         uint32_t index);

/* Adds the materials in Assimp's order. Only those that a mesh uses get their textures. */
sp_result sp_assimp_materials(sp_importer *importer, sp_format_kind kind,
                              const struct aiScene *from);

/* Adds the nodes, with their custom properties. The root's own transform is left out. */
sp_result sp_assimp_nodes(sp_importer *importer, const struct aiScene *from);

/* Adds the lights and cameras to the nodes that are already in the scene. */
void sp_assimp_lights_and_cameras(sp_importer *importer, sp_format_kind kind,
                                  const struct aiScene *from);

sp_matrix sp_assimp_matrix(const struct aiMatrix4x4 *from);

#endif
