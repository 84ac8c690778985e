/* A glTF document on its way to a .glb. */
#ifndef SP_SCENEDUMP_GLTF_H
#define SP_SCENEDUMP_GLTF_H

#include "tools/scenedump/export.h"

typedef struct sp_gltf_out {
    const sp_export *export;
    sp_arena *arena;
    cJSON *root;
    SP_LIST(sp_bytes) views; /* the binary chunk, in pieces */
    size_t binary_size;
    cJSON *counts;        /* of each top-level array, which cJSON would count by walking it */
    sp_lightmap lightmap; /* no pages if there is none */
} sp_gltf_out;

/* Adds an object to a top-level array such as "nodes". `index` may be NULL. */
cJSON *sp_gltf_out_add(sp_gltf_out *gltf, const char *array, uint32_t *index);

/* Adds a buffer view of `bytes`, which must last. A `stride` or `target` of 0 is left out. */
uint32_t sp_gltf_out_view(sp_gltf_out *gltf, sp_bytes bytes, uint32_t stride, uint32_t target);

/* The object for extension `name` on `parent`, which the document then lists as used. */
cJSON *sp_gltf_out_extension(sp_gltf_out *gltf, cJSON *parent, const char *name);

/* Adds every material and texture, under the pack's own material indices. */
void sp_gltf_out_materials(sp_gltf_out *gltf);

/* Adds a mesh of `count` triangles, sorted by material, and returns its index. `undo` is NULL, or
 * the world transform that merging applied and that its node will apply again. */
uint32_t sp_gltf_out_mesh(sp_gltf_out *gltf, sp_export_triangle *triangles, size_t count,
                          const sp_transform *undo);

#endif
