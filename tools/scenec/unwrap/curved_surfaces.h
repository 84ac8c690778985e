/* Finer texels for small, smoothly curved things. Light follows the normal, so a texel over which
 * that turns far shows as a blotch, and no stitching can make two such charts agree. */
#ifndef SP_UNWRAP_CURVED_SURFACES_H
#define SP_UNWRAP_CURVED_SURFACES_H

#include "tools/scenec/unwrap/face_adjacency.h"

typedef struct sp_curved_mesh {
    sp_face_adjacency *faces;
    double copies; /* how many times its texels are spent; 0 to leave it out */
    float density; /* in texels a metre */
} sp_curved_mesh;

/* Raises the `scale` of their faces, which adds about `allowance` texels at most. */
void sp_refine_curved_surfaces(sp_arena *scratch, const sp_curved_mesh *meshes, size_t count,
                               double allowance);

#endif
