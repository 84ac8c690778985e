/* A mesh as the unwrapper sees it: triangles in metres, joined where light is continuous. */
#ifndef SP_UNWRAP_FACE_ADJACENCY_H
#define SP_UNWRAP_FACE_ADJACENCY_H

#include "runtime/core/base/vec.h"
#include "tools/common/base/arena.h"
#include "tools/common/geometry/corners.h"
#include "tools/scenec/unwrap/density.h"

typedef struct sp_unwrap_face {
    sp_vec3 corners[3];
    sp_vec3 normal;
    float area;
    float scale;            /* of the texel density; 0 if it wants no lightmap */
    uint32_t neighbours[3]; /* beyond the edge from each corner to the next, or SP_NONE */
    bool two_sided;
    bool unmapped;   /* it is drawn and lit, but wants no lightmap */
    bool at_footing; /* a wall stands on one of its edges */
} sp_unwrap_face;

/* Face i is triangle i of `mesh`. */
typedef struct sp_face_adjacency {
    const sp_welded_mesh *mesh;
    sp_unwrap_face *items;
    uint32_t count;
    double area;          /* in texels at one texel a metre, with both sides of a two-sided face */
    double uniform_area;  /* the same, if every face's `density_scale` were 1 */
    double unmapped_area; /* square metres */
    float max_density_scale;
} sp_face_adjacency;

/* `transform` gives the mesh its size in metres. */
sp_face_adjacency sp_face_adjacency_make(sp_arena *arena, sp_arena *scratch,
                                         const sp_welded_mesh *mesh, const sp_disk_traits *traits,
                                         const sp_transform *transform);

/* Removes neighbours so that no chart can hold both sides of a wall. `density` is in texels a
 * metre. */
void sp_part_faces_at_footings(sp_arena *scratch, sp_face_adjacency *faces, float density);

#endif
