/* One glTF primitive while it is being read. */
#ifndef SP_IMPORT_GLTF_PRIMITIVE_H
#define SP_IMPORT_GLTF_PRIMITIVE_H

#include "tools/scenec/import/gltf.h"
#include "tools/scenec/import/gltf_draco.h"

typedef struct sp_gltf_primitive {
    const cJSON *json;
    const char *mesh_name;
    const cJSON *draco_ids; /* by attribute name; NULL without Draco */
    sp_draco_mesh draco;
    uint32_t stored_count; /* of vertices in the file, used or not */
    uint32_t *origins;     /* for each vertex of `mesh`, the stored one */
    sp_source_mesh mesh;
} sp_gltf_primitive;

/* The attribute `name` for the vertices of `primitive->mesh`, `width` floats each, in `arena`. If
 * four are asked for and three are stored, the last is `fourth`. `attributes` is the primitive's
 * own list or a morph target's. NULL if the attribute is absent or bad. */
float *sp_gltf_attribute(sp_gltf *gltf, sp_arena *arena, const sp_gltf_primitive *primitive,
                         const cJSON *attributes, const char *name, uint32_t width, float fourth);

/* `weights` is the first weight, with the others after it. Morphing comes before skinning. */
void sp_gltf_morph(sp_gltf *gltf, const cJSON *weights, sp_gltf_primitive *primitive);
void sp_gltf_skin(sp_gltf *gltf, const sp_gltf_joints *joints, sp_gltf_primitive *primitive);

#endif
