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
    cJSON **nodes;        /* the pack's, under the same indices */
    const char **names;   /* theirs, with a number added to each repeat */
    cJSON *roots;
} sp_gltf_out;

/* The node that some triangles hang from. */
typedef struct sp_gltf_holder {
    cJSON *node;
    const char *name;     /* no other holder's */
    sp_transform merged;  /* what merging applied to them, and the node will apply again */
    sp_transform inverse; /* of that */
    bool mirrored;        /* by that */
} sp_gltf_holder;

/* A vertex attribute of `width` floats. */
typedef struct sp_gltf_attribute {
    const char *name;
    uint32_t width;
} sp_gltf_attribute;

/* ---- The document (gltf.c) ---- */

/* The member `key` of `parent`, made by `create` if it is not there yet. */
cJSON *sp_gltf_out_member(cJSON *parent, const char *key, cJSON *(*create)(void));

/* Adds an object to a top-level array such as "nodes". `index` may be NULL. */
cJSON *sp_gltf_out_add(sp_gltf_out *gltf, const char *array, uint32_t *index);

/* Adds a buffer view of `bytes`, which must last. A `stride` or `target` of 0 is left out. */
uint32_t sp_gltf_out_view(sp_gltf_out *gltf, sp_bytes bytes, uint32_t stride, uint32_t target);

/* The object for extension `name` on `parent`, which the document then lists as used. */
cJSON *sp_gltf_out_extension(sp_gltf_out *gltf, cJSON *parent, const char *name);

/* Adds a node with no transform of its own. */
cJSON *sp_gltf_out_child(sp_gltf_out *gltf, cJSON *parent, const char *name);

/* For an instance, and in instance 0 for the triangles that came from the node `source`. */
sp_gltf_holder sp_gltf_out_holder(sp_gltf_out *gltf, uint32_t instance, uint32_t source);

/* Gives `node` a mesh that is drawn, and says where its instance's light lies. */
void sp_gltf_out_attach(sp_gltf_out *gltf, cJSON *node, uint32_t mesh, uint32_t instance);

/* ---- Materials (gltf_material.c) ---- */

/* Adds every material and texture, under the pack's own material indices. */
void sp_gltf_out_materials(sp_gltf_out *gltf);

/* Adds a texture of the image map->texture, and returns its info object under `key`; or NULL if
 * the map is empty. */
cJSON *sp_gltf_out_map(sp_gltf_out *gltf, cJSON *parent, const char *key, const sp_map *map,
                       bool mipmapped);

/* ---- Meshes (gltf_mesh.c) ---- */

/* Adds a mesh with no primitives yet, and returns their array. */
cJSON *sp_gltf_out_begin_mesh(sp_gltf_out *gltf, const char *name, uint32_t *index);

/* Adds an accessor of `count` elements, whose index goes under `key` in `user`. A `width` of 1
 * means 32-bit indices, and any other that many floats. */
cJSON *sp_gltf_out_accessor(sp_gltf_out *gltf, cJSON *user, const char *key, uint32_t view,
                            uint32_t width, size_t count);

/* Welds `count` corners, three to a triangle, and adds them as a primitive. Each corner is the
 * floats of `attributes` in turn, which begin with the position and end with a NULL name. */
cJSON *sp_gltf_out_primitive(sp_gltf_out *gltf, cJSON *primitives, const float *corners,
                             size_t count, const sp_gltf_attribute *attributes, uint32_t material);

/* Adds a mesh of triangles that are sorted by material, and returns its index. */
uint32_t sp_gltf_out_mesh(sp_gltf_out *gltf, const char *name, sp_export_triangles triangles,
                          const sp_gltf_holder *holder);

/* The corner of a stored triangle that comes at `place` when its winding may be reversed. */
static inline int sp_gltf_corner(size_t place, bool reversed)
{
    return (int)(reversed ? (3 - place % 3) % 3 : place % 3);
}

/* ---- What only some exports have ---- */

/* Lists the probes, and the light of each instance that they light, in the document's extras. */
void sp_gltf_out_probes(sp_gltf_out *gltf);

/* Adds everything that is drawn, with unlit materials and images of its own. */
sp_result sp_gltf_out_flat(sp_gltf_out *gltf);

/* Adds collision meshes and triggers, and unless the export is flat, every level of detail. */
void sp_gltf_out_for_engine(sp_gltf_out *gltf);

#endif
