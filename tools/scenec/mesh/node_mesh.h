/* A piece is one node's triangles, all materials together, made ready for the draft. */
#ifndef SP_MESH_NODE_MESH_H
#define SP_MESH_NODE_MESH_H

#include "tools/common/model/source.h"
#include "tools/common/model/welded.h"

typedef struct sp_piece_part {
    uint32_t mesh; /* of the source */
    uint32_t traits;
} sp_piece_part;

typedef struct sp_piece_plan {
    const sp_piece_part *parts;
    uint32_t part_count;
    uint32_t node;       /* what its triangles will name */
    sp_matrix transform; /* applied to its vertices */
} sp_piece_plan;

/* What pieces have in common. */
typedef struct sp_piece_context {
    const sp_source *source;
    const sp_disk_traits *traits;
    float smooth_cosine;
} sp_piece_context;

/* Transforms, cleans and welds, and makes the normals and tangents that are missing. The result
 * is in `scratch`. */
sp_draft_mesh sp_piece_build(sp_arena *scratch, const sp_piece_context *context,
                             const sp_piece_plan *plan);

/* Gives each vertex whose normal is zero one from the faces around its position. */
void sp_piece_make_normals(sp_arena *scratch, float smooth_cosine, sp_draft_mesh *mesh);

/* Gives each normal-mapped vertex whose tangent is zero one from its UVs. */
void sp_piece_make_tangents(sp_arena *scratch, const sp_piece_context *context,
                            sp_draft_mesh *mesh);

/* The normal map of some traits' material, or NULL. */
const sp_disk_map *sp_piece_normal_map(const sp_piece_context *context, uint32_t traits);

#endif
