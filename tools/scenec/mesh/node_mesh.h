/* A node mesh is one node's triangles, all materials together, cleaned and welded. */
#ifndef SP_MESH_NODE_MESH_H
#define SP_MESH_NODE_MESH_H

#include "tools/common/model/source.h"
#include "tools/common/model/welded.h"

typedef struct sp_node_mesh_part {
    uint32_t mesh; /* of the source */
    uint32_t traits;
} sp_node_mesh_part;

typedef struct sp_node_mesh_plan {
    const sp_node_mesh_part *parts;
    uint32_t part_count;
    uint32_t node;       /* what its triangles will name */
    sp_matrix transform; /* applied to its vertices */
} sp_node_mesh_plan;

/* What all node meshes have in common. */
typedef struct sp_node_mesh_context {
    const sp_source *source;
    const sp_disk_traits *traits;
    float smooth_cosine;
} sp_node_mesh_context;

/* Transforms, cleans and welds, and makes the normals and tangents that are missing. The result
 * is in `scratch`. */
sp_welded_mesh sp_node_mesh_build(sp_arena *scratch, const sp_node_mesh_context *context,
                                  const sp_node_mesh_plan *plan);

/* Gives each vertex whose normal is zero one from the faces around its position. */
void sp_node_mesh_make_normals(sp_arena *scratch, float smooth_cosine, sp_welded_mesh *mesh);

/* Gives each normal-mapped vertex whose tangent is zero one from its UVs. */
void sp_node_mesh_make_tangents(sp_arena *scratch, const sp_node_mesh_context *context,
                                sp_welded_mesh *mesh);

/* The normal map of some traits' material, or NULL. */
const sp_disk_map *sp_node_mesh_normal_map(const sp_node_mesh_context *context, uint32_t traits);

#endif
