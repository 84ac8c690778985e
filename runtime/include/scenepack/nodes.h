/* The scene graph as compiled: nodes, custom properties, lights and cameras. */
#ifndef SCENEPACK_NODES_H
#define SCENEPACK_NODES_H

#include "scenepack/pack.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sp_node_kind {
    SP_NODE_GROUP = 0,
    SP_NODE_TRANSFORM = 1,
    SP_NODE_GEOMETRY = 2,
    SP_NODE_SWITCH = 3,
    SP_NODE_LOD = 4,
    SP_NODE_LIGHT = 5,
    SP_NODE_CAMERA = 6
} sp_node_kind;

#define SP_NODE_MOVABLE 1u
#define SP_NODE_MERGED 2u /* its triangles are part of instance 0 */
#define SP_NODE_DOOR 4u
#define SP_NODE_BILLBOARD 8u       /* turns its +Z to the eye */
#define SP_NODE_BILLBOARD_AXIS 16u /* the same, but only about its own +Y */

/* A node as compiled. Parents come before their children. */
typedef struct sp_node {
    const char *name;
    sp_transform local;
    sp_transform world;
    uint32_t kind;  /* an sp_node_kind */
    uint32_t flags; /* SP_NODE_MOVABLE and so on */
    uint32_t parent;
    uint32_t first_child;
    uint32_t next_sibling;
    uint32_t instance; /* 0 if merged; SP_NONE without triangles */
    uint32_t property_count;
    uint32_t reserved[7];
} sp_node;

SP_API sp_status sp_node_get(const sp_pack *pack, uint32_t index, sp_node *node);

/* The first node called `name` whose index is `start` or more, or SP_NONE. Names need not be
 * unique: start at 0, then just after each answer. Takes logarithmic time. */
SP_API uint32_t sp_node_find(const sp_pack *pack, const char *name, uint32_t start);

typedef enum sp_property_type {
    SP_PROPERTY_BOOLEAN = 0,
    SP_PROPERTY_NUMBER = 1,
    SP_PROPERTY_STRING = 2,
    SP_PROPERTY_JSON = 3 /* an array, an object or null, as JSON text */
} sp_property_type;

/* A custom property that the artist put on a node. */
typedef struct sp_property {
    double number; /* of a number or a boolean */
    const char *name;
    const char *text; /* of a string or JSON; otherwise "" */
    uint32_t type;    /* an sp_property_type */
    uint32_t reserved[3];
} sp_property;

/* `index` runs up to the node's property_count. */
SP_API sp_status sp_property_get(const sp_pack *pack, uint32_t node, uint32_t index,
                                 sp_property *property);

/* SP_ERR_MISSING if the node has no property of that name. */
SP_API sp_status sp_property_find(const sp_pack *pack, uint32_t node, const char *name,
                                  sp_property *property);

typedef enum sp_light_type {
    SP_LIGHT_POINT = 0,
    SP_LIGHT_SPOT = 1,
    SP_LIGHT_SUN = 2,
    SP_LIGHT_AREA = 3
} sp_light_type;

/* How much of a light is in the lightmaps and probes. The rest is the renderer's to add. */
typedef enum sp_bake { SP_BAKE_ALL = 0, SP_BAKE_INDIRECT = 1, SP_BAKE_NONE = 2 } sp_bake;

/* In world space, as compiled. */
typedef struct sp_light {
    const char *name;
    uint32_t node; /* SP_NONE for a light from the scene file */
    uint32_t type; /* an sp_light_type */
    uint32_t bake; /* an sp_bake; it counts only in a pack with baked light */
    sp_vec3 position;
    sp_vec3 direction;  /* the way it shines */
    sp_vec3 right;      /* along an area light's width */
    float color[3];     /* the largest part is 1 */
    float intensity;    /* lux for a sun, else candela along `direction` */
    float inner, outer; /* a spot's angles from its axis */
    float radius;       /* of the source: metres, or degrees for a sun */
    float size[2];      /* an area light's width and height */
    float range; /* where its light ends, fading by 1 - (distance / range)^4; 0 for nowhere */
    uint32_t reserved[6];
} sp_light;

/* In world space, as compiled. */
typedef struct sp_camera {
    const char *name;
    uint32_t node;
    sp_vec3 position, direction, up;
    float fov;    /* vertical; 0 for an orthographic camera */
    float height; /* of an orthographic camera's view */
    float aspect; /* width over height; 0 if the file leaves it open */
    float near_distance;
    float far_distance; /* 0 if there is no limit */
    uint32_t reserved[7];
} sp_camera;

SP_API sp_status sp_light_get(const sp_pack *pack, uint32_t index, sp_light *light);
SP_API sp_status sp_camera_get(const sp_pack *pack, uint32_t index, sp_camera *camera);

#ifdef __cplusplus
}
#endif

#endif
