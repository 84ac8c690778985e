/* The polygons of an FBX mesh, and the layers of values over them. */
#ifndef SP_IMPORT_FBX_GEOMETRY_H
#define SP_IMPORT_FBX_GEOMETRY_H

#include "tools/common/model/affine.h"
#include "tools/scenec/import/fbx/fbx.h"

typedef struct sp_fbx_geometry {
    const sp_fbx_object *object;
    sp_arena *arena; /* freed once the meshes are made */
    uint32_t vertex_count, corner_count, face_count;
    uint32_t *corner_vertices;
    uint32_t *face_starts; /* each face's first corner, and then `corner_count` */
    sp_dvec3 *positions;
    sp_dvec3 *normal_offsets; /* for each vertex, from blend shapes; or NULL */
    sp_matrix transform;      /* into the node's space */
    sp_matrix *skin;          /* for each vertex, in place of `transform`; or NULL */
} sp_fbx_geometry;

/* Fills the counts, the faces and the positions. `object` and `arena` are set. */
sp_result sp_fbx_read_faces(sp_fbx *fbx, const sp_fbx_object *model, sp_fbx_geometry *geometry);

/* ---- Layers ---- */

typedef enum sp_fbx_mapping {
    SP_FBX_UNMAPPED,
    SP_FBX_BY_CORNER,
    SP_FBX_BY_VERTEX,
    SP_FBX_BY_FACE,
    SP_FBX_BY_EDGE,
    SP_FBX_ALL_SAME
} sp_fbx_mapping;

/* Zero has no values. */
typedef struct sp_fbx_layer {
    sp_fbx_mapping mapping;
    const double *values;
    size_t value_count;
    sp_fbx_array indices; /* into the values; empty if they are in order */
} sp_fbx_layer;

/* `element` is a record such as LayerElementUV, or NULL. Each value has `width` numbers. */
sp_fbx_layer sp_fbx_read_layer(const sp_fbx_geometry *geometry, const sp_fbx_record *element,
                               const char *values, const char *indices, size_t width);

/* Which value a corner of a face has, or SP_NONE. */
uint32_t sp_fbx_layer_index(const sp_fbx_geometry *geometry, const sp_fbx_layer *layer,
                            uint32_t face, uint32_t corner);

typedef struct sp_fbx_elements {
    const sp_fbx_record **items;
    size_t count;
} sp_fbx_elements;

/* The layer elements of that name, in the order of their numbers. */
sp_fbx_elements sp_fbx_list_elements(const sp_fbx_geometry *geometry, const char *name);

/* ---- Smoothing ---- */

/* For each corner, the first corner that must have the same normal. NULL if the file does not say
 * which edges are smooth. */
uint32_t *sp_fbx_smooth_corners(const sp_fbx_geometry *geometry);

/* ---- Deformers ---- */

/* Adds the blend shapes at their stored weights to the positions and `normal_offsets`. */
void sp_fbx_apply_blend_shapes(sp_fbx *fbx, const sp_fbx_object *model, sp_fbx_geometry *geometry);

/* Sets `skin` from the stored pose of the bones, if the geometry has any. */
void sp_fbx_pose_skin(sp_fbx *fbx, const sp_fbx_node *node, sp_fbx_geometry *geometry);

#endif
