/* Between the files of the glTF reader.
 *
 * A fault in the document is sticky: the first is reported and kept in `result`, and the function
 * that met it gives a harmless value. So the readers follow the format without a test at each
 * step. Every function takes NULL for a JSON value that is absent. */
#ifndef SP_IMPORT_GLTF_H
#define SP_IMPORT_GLTF_H

#include "tools/scenec/import/files.h"
#include "tools/scenec/import/scan.h"

#include <cjson/cJSON.h>

/* The document's arrays. */
typedef enum sp_gltf_kind {
    SP_GLTF_ACCESSORS,
    SP_GLTF_BUFFERS,
    SP_GLTF_VIEWS,
    SP_GLTF_CAMERAS,
    SP_GLTF_IMAGES,
    SP_GLTF_LIGHTS,
    SP_GLTF_MATERIALS,
    SP_GLTF_MESHES,
    SP_GLTF_NODES,
    SP_GLTF_SAMPLERS,
    SP_GLTF_SCENES,
    SP_GLTF_SKINS,
    SP_GLTF_TEXTURES,
    SP_GLTF_KIND_COUNT
} sp_gltf_kind;

/* An element of one of them. Each is converted when it is first needed, and only once. */
typedef struct sp_gltf_item {
    const cJSON *json;
    uint32_t index;
    bool done;
    uint32_t result;    /* the index in the scene of a material, or of a mesh's first primitive */
    uint32_t count;     /* of a mesh's primitives that were kept, or an accessor's elements */
    const void *values; /* of an accessor */
    sp_found data;      /* of a buffer, a view or an image */
} sp_gltf_item;

typedef struct sp_gltf {
    sp_importer *importer;
    sp_arena *arena, *scratch; /* the build's */
    sp_result result;
    const cJSON *root;
    sp_bytes binary; /* a GLB's own buffer */
    SP_LIST(sp_gltf_item) arrays[SP_GLTF_KIND_COUNT];
    sp_gltf_item default_material;
    struct sp_gltf_node *nodes; /* beside those in `arrays` */
} sp_gltf;

/* ---- JSON (gltf_json.c) ---- */

SP_PRINTF(3, 4) void sp_gltf_fail(sp_gltf *gltf, const char *code, const char *format, ...);

/* Fills `arrays` from `root`. */
void sp_gltf_index_arrays(sp_gltf *gltf);

const cJSON *sp_gltf_member(const cJSON *object, const char *key);
const cJSON *sp_gltf_extension(const cJSON *object, const char *name);

/* The first element of the array `key`; the others follow by `next`. */
const cJSON *sp_gltf_first(const cJSON *object, const char *key);

/* The item that `reference` is the index of. NULL if it is absent or bad. */
sp_gltf_item *sp_gltf_follow(sp_gltf *gltf, const cJSON *reference, sp_gltf_kind kind);
sp_gltf_item *sp_gltf_link(sp_gltf *gltf, const cJSON *object, const char *key, sp_gltf_kind kind);

/* These give `otherwise`, or leave `values` alone, if the member is absent. */
const char *sp_gltf_string(const cJSON *object, const char *key, const char *otherwise);
float sp_gltf_float(sp_gltf *gltf, const cJSON *object, const char *key, float otherwise);
uint32_t sp_gltf_uint(sp_gltf *gltf, const cJSON *object, const char *key, uint32_t otherwise);
void sp_gltf_doubles(sp_gltf *gltf, const cJSON *object, const char *key, double *values,
                     int count);
void sp_gltf_floats(sp_gltf *gltf, const cJSON *object, const char *key, float *values, int count);

/* A copy of the item's name, or else `noun` and its index. */
const char *sp_gltf_name(sp_gltf *gltf, const sp_gltf_item *item, const char *noun);

/* The members of an object's `extras`. */
sp_source_property *sp_gltf_properties(sp_gltf *gltf, const cJSON *object, uint32_t *count);

/* ---- Binary data (gltf_data.c, gltf_meshopt.c) ---- */

/* False if `uri` names a file instead of holding the data. */
bool sp_gltf_data_uri(sp_gltf *gltf, const char *uri, sp_bytes *bytes);

/* What a buffer view holds, decompressed. */
sp_bytes sp_gltf_view(sp_gltf *gltf, sp_gltf_item *view);

/* Decodes `count` elements of `stride` bytes as a view's meshopt extension says. False if they are
 * damaged. */
bool sp_gltf_decode_meshopt(const cJSON *extension, sp_bytes from, uint8_t *to, size_t count,
                            size_t stride);

/* The numbers in each of an accessor's elements: 1 to 4, 16 for a MAT4, and otherwise 0. */
uint32_t sp_gltf_width(const sp_gltf_item *accessor);

/* An accessor's elements, packed. These set its `count`, which is 0 after a fault. */
const float *sp_gltf_read_floats(sp_gltf *gltf, sp_gltf_item *accessor, uint32_t width);
const uint32_t *sp_gltf_read_indices(sp_gltf *gltf, sp_gltf_item *accessor);

/* ---- The scene ---- */

/* The index in the scene of a material, or of the default one for NULL. */
uint32_t sp_gltf_material(sp_gltf *gltf, sp_gltf_item *material);

/* For each joint of a skin, the transform from the stored vertices to the space of their node. */
typedef SP_LIST(sp_matrix) sp_gltf_joints;

/* In scratch memory. `node_world` is the transform of the skinned node, and has an inverse. */
sp_gltf_joints sp_gltf_pose_joints(sp_gltf *gltf, const cJSON *skin, const sp_matrix *node_world);

/* What a node does to its mesh. Zero is nothing. */
typedef struct sp_gltf_pose {
    const cJSON *weights; /* the first of those that replace the mesh's morph weights */
    sp_gltf_joints joints;
} sp_gltf_pose;

/* Adds a mesh's primitives to the scene, and sets its `result` and `count`. */
void sp_gltf_mesh(sp_gltf *gltf, sp_gltf_item *mesh, const sp_gltf_pose *pose);

/* A node's transform to the scene's space. The node need not be in the scene. */
sp_matrix sp_gltf_world(sp_gltf *gltf, const sp_gltf_item *node);

/* Adds the default scene's nodes, and everything that they use. */
void sp_gltf_scene(sp_gltf *gltf);

#endif
