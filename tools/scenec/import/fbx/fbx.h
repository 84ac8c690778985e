/* Between the files of the FBX reader.
 *
 *     bytes -> records (record.h) -> objects and their links -> nodes, meshes, materials, lights
 *
 * Autodesk publishes no specification of the file. What the properties mean is in the reference of
 * its SDK, and the rest is known from what exporters write. */
#ifndef SP_IMPORT_FBX_H
#define SP_IMPORT_FBX_H

#include "tools/scenec/import/fbx/record.h"
#include "tools/scenec/import/files.h"

/* ---- Objects ---- */

typedef struct sp_fbx_object sp_fbx_object;

/* An object that is connected to another: a child, a mesh, a material, a texture and so on. */
typedef struct sp_fbx_link {
    sp_fbx_object *object;
    sp_scan property; /* that it is connected to, or empty */
} sp_fbx_link;

struct sp_fbx_object {
    const sp_fbx_record *record; /* whose name is the object's class: "Model", "Material"... */
    const char *name;
    sp_scan type;                    /* within the class: "Mesh", "Light", "Cluster"... */
    const sp_fbx_record *properties; /* the record whose children they are */
    const sp_fbx_record *defaults;   /* the same, for those that the whole class shares */
    SP_LIST(sp_fbx_link) links;      /* in the file's order, which numbers a model's materials */
    sp_fbx_object *parent;           /* of a model */
    uint32_t user_count;             /* the objects that have it among their links */
    bool is_on_hidden_layer;
    uint32_t node;  /* of a model, once it is in the scene; otherwise SP_NONE */
    sp_found image; /* of a video, once its embedded content is read */
};

/* What is known of a node of the scene, which has the same index. */
typedef struct sp_fbx_node {
    const sp_fbx_object *model;
    sp_matrix world;
    double inherited_scale[3]; /* what its own scale is multiplied by, along its own axes */
    double scale[3];           /* the product */
    bool is_hidden, hides_children;
} sp_fbx_node;

typedef enum sp_fbx_exporter {
    SP_FBX_OTHER_EXPORTER,
    SP_FBX_MAYA,
    SP_FBX_OLD_BLENDER, /* before 2.8 */
    SP_FBX_BLENDER
} sp_fbx_exporter;

typedef struct sp_fbx {
    sp_importer *importer;
    sp_arena *arena;
    const sp_fbx_record *root;
    uint32_t version;
    bool is_text;
    sp_fbx_exporter exporter;
    double unit;  /* in metres */
    double up[3]; /* in the file's axes */
    SP_LIST(sp_fbx_object *) objects;
    sp_string_map ids;    /* into `objects` */
    sp_string_map videos; /* those with content, by file name, into `objects` */
    SP_LIST(sp_fbx_node) nodes;
    sp_string_map mesh_keys; /* into `meshes` */
    SP_LIST(struct sp_fbx_mesh) meshes;
    sp_string_map material_keys; /* into `materials` */
    SP_LIST(struct sp_fbx_material) materials;
} sp_fbx;

/* Before version 6, models stand at the top of the file and have no table of properties. */
static inline bool sp_fbx_is_legacy(const sp_fbx *fbx)
{
    return fbx->version > 0 && fbx->version < 6000;
}

static inline bool sp_fbx_is_from_blender(const sp_fbx *fbx)
{
    return fbx->exporter == SP_FBX_BLENDER || fbx->exporter == SP_FBX_OLD_BLENDER;
}

/* These fill `objects`, and link them. */
sp_result sp_fbx_read_objects(sp_fbx *fbx);
void sp_fbx_read_legacy_objects(sp_fbx *fbx);

sp_fbx_object *sp_fbx_add_object(sp_fbx *fbx, const sp_fbx_record *record);
void sp_fbx_connect(sp_fbx *fbx, sp_fbx_object *from, sp_fbx_object *to, sp_scan property);

/* The object of a version before 7 that is known by that string, or NULL. */
sp_fbx_object *sp_fbx_object_named(sp_fbx *fbx, sp_scan name);

bool sp_fbx_is_class(const sp_fbx_object *object, const char *name);

/* The first object of a class that is linked to `object`, or NULL. */
sp_fbx_object *sp_fbx_linked(const sp_fbx_object *object, const char *class_name);

/* What holds a model's mesh, light or camera: an object of its own, or before version 7 the model
 * itself. NULL if it has none of that `type`. */
const sp_fbx_object *sp_fbx_attribute(const sp_fbx_object *model, const char *type);

/* A copy in UTF-8, up to any NUL. */
char *sp_fbx_text(sp_fbx *fbx, sp_scan string);

/* ---- Properties. Names match in any case, and a NULL object has none. ---- */

/* The record that holds a property's values, or NULL. The first looks at the object alone. */
const sp_fbx_record *sp_fbx_own_property(const sp_fbx_object *object, const char *name);
const sp_fbx_record *sp_fbx_property(const sp_fbx_object *object, const char *name);

double sp_fbx_number(const sp_fbx_object *object, const char *name, double otherwise);

/* Gives each part `otherwise`, and returns false, unless the property has three numbers. */
bool sp_fbx_vector(const sp_fbx_object *object, const char *name, double otherwise,
                   double vector[3]);

/* The value of a property that is a string. */
sp_scan sp_fbx_property_string(const sp_fbx_record *property);

typedef SP_LIST(sp_source_property) sp_fbx_property_list;

/* Those that the artist added. */
sp_fbx_property_list sp_fbx_custom_properties(sp_fbx *fbx, const sp_fbx_object *object);

/* ---- Transforms ---- */

/* A model's transform within its parent's, which is NULL at the top. Sets the scales of `node`. */
sp_matrix sp_fbx_local_transform(const sp_fbx_node *parent, sp_fbx_node *node);

/* What places a model's mesh, light or camera within it, and does not reach its children. */
sp_matrix sp_fbx_geometric_transform(const sp_fbx_object *model);

/* What a texture does to texture coordinates, as x and y. */
sp_matrix sp_fbx_texture_transform(const sp_fbx_object *texture);

/* ---- The scene ---- */

/* Adds a node for every model, parents first. */
sp_result sp_fbx_add_nodes(sp_fbx *fbx);

/* Gives the nodes their parts. Nodes share the meshes that come out the same. */
sp_result sp_fbx_add_meshes(sp_fbx *fbx);

void sp_fbx_add_lights_and_cameras(sp_fbx *fbx);

#endif
