/* A texel that lights many vertices of a shared mesh cannot be sampled at one of them, which may
 * lie in a shadow or a solid that the rest do not. Its paths start from several in turn. */
#ifndef SP_LIGHT_POOLED_SAMPLES_H
#define SP_LIGHT_POOLED_SAMPLES_H

#include "tools/scenec/light/texel_samples.h"

/* The vertex texels of one mesh. */
typedef struct sp_mesh_pools {
    SP_LIST(struct sp_texel_pool) list;
    SP_LIST(uint32_t) claimants; /* triangles that between them reach all of the mesh's texels */
} sp_mesh_pools;

/* For each mesh. The merged one has no pools, and all its triangles are claimants. */
sp_mesh_pools *sp_mesh_pools_find(sp_build *build, sp_arena *arena, const sp_pack *pack);

/* Makes SP_SAMPLE_POOLED of the rasterized samples whose vertices lie far apart. */
void sp_samples_pool(sp_build *build, sp_arena *arena, const sp_mesh_pools *meshes,
                     sp_texel_samples *samples);

#endif
