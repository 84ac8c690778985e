/* The scene model before level 0: what the artist made, in metres with Y up.
 *
 * Import fills it, the rules annotate it, and the mesh stage turns it into sections. Where it
 * borrows a stored record, that record's `name` is unset and the name stands beside it. */
#ifndef SP_COMMON_SOURCE_H
#define SP_COMMON_SOURCE_H

#include "formats/spk.h"
#include "scenepack/base.h"
#include "tools/common/base/build.h"

/* A transform in doubles, so that a scene far from the origin keeps its detail. */
typedef struct sp_matrix {
    double m[3][4];
} sp_matrix;

sp_matrix sp_matrix_identity(void);
sp_matrix sp_matrix_multiply(const sp_matrix *a, const sp_matrix *b); /* `b` first, then `a` */
double sp_matrix_determinant(const sp_matrix *matrix);

/* Triangles of one material. Indices are in range and every value is finite; vertices need not be
 * welded, and triangles may be degenerate. Any stream but `positions` may be NULL. */
typedef struct sp_source_mesh {
    uint32_t material;
    uint32_t vertex_count;
    uint32_t triangle_count;
    uint32_t *indices; /* 3 a triangle */
    float *positions;  /* 3 a vertex */
    float *normals;    /* 3 a vertex; a zero one is generated */
    float *tangents;   /* 4 a vertex, as in glTF */
    float *uvs[2];     /* 2 a vertex; (0, 0) is an image's top left corner */
    float *colors;     /* 4 a vertex, linear */
    const sp_box
        *terrain; /* NULL, or the bounds of the heightfield that this empty mesh stands for */
} sp_source_mesh;

typedef enum sp_texture_use {
    SP_USE_COLOR,  /* sRGB */
    SP_USE_NORMAL, /* tangent space, +Y up */
    SP_USE_DATA    /* linear */
} sp_texture_use;

/* One image in one use. Texture i of the source is texture i of the pack. */
typedef struct sp_source_texture {
    const char *name; /* relative to the model, with forward slashes; never absolute */
    sp_texture_use use;
    sp_bytes file;       /* an image that sp_image_measure accepts; empty for white under a mask */
    sp_bytes alpha_file; /* if not empty, another whose alpha, or else grey, replaces the alpha */
    bool embedded;       /* in the model, so `name` is no file that a pack could refer to */
} sp_source_texture;

typedef struct sp_source_property {
    const char *name;
    uint32_t type; /* SP_DISK_PROPERTY_* */
    double number;
    const char *text; /* never NULL */
} sp_source_property;

typedef struct sp_source_material {
    const char *name;
    sp_disk_material record;
    sp_disk_finish finish; /* its flags and the figures of its map are yet to be set */
    sp_source_property *properties;
    uint32_t property_count;
    bool transmissive;       /* it is glass, whatever its alpha says */
    const char *light_group; /* of what it emits; NULL or "" for none */
} sp_source_material;

/* White, matte, opaque, one-sided and without maps, each with the identity transform. */
sp_source_material sp_source_default_material(const char *name);

typedef enum sp_billboard { SP_BILLBOARD_OFF, SP_BILLBOARD_CAMERA, SP_BILLBOARD_AXIS } sp_billboard;

/* What the rules decided about a node as a whole. Zero is an ordinary static node. */
typedef struct sp_node_rules {
    bool skip;    /* leaves out its content, and the node too unless a descendant is kept */
    bool dynamic; /* inherited by its descendants */
    bool door;    /* this and the next two are set only where they begin, not on descendants */
    bool is_switch;
    sp_billboard billboard;
    bool convex;           /* a UCX_ stand-in */
    bool reflection_probe; /* one stands at its origin */
    bool is_shared;        /* other tiles of a world have its mesh too */
    bool has_lod_level;    /* named _LODn; set only on that node */
    uint32_t lod_level;
} sp_node_rules;

/* One of a node's meshes, and what the rules decided about it there. */
typedef struct sp_source_part {
    uint32_t mesh;
    /* The SP_DISK_TRAIT_* that were asked for. The mesh stage adds CUT_OUT and BLENDED, and takes
     * away what cannot be, such as the SHADOW of something that moves. 0 skips the part. */
    uint32_t flags;
    uint32_t layers;
    float lightmap_scale;
    const char *surface; /* NULL or "" if it has none */
} sp_source_part;

#define SP_DEFAULT_TRAITS                                                                          \
    (SP_DISK_TRAIT_DRAW | SP_DISK_TRAIT_COLLIDE | SP_DISK_TRAIT_SHADOW | SP_DISK_TRAIT_OCCLUDE |   \
     SP_DISK_TRAIT_LIGHTMAP | SP_DISK_TRAIT_SIMPLIFY)

/* A part that no rule has touched. */
static inline sp_source_part sp_source_default_part(uint32_t mesh)
{
    return (sp_source_part){
        .mesh = mesh, .flags = SP_DEFAULT_TRAITS, .layers = 1, .lightmap_scale = 1};
}

typedef struct sp_source_node {
    const char *name;
    uint32_t parent; /* an earlier node, or SP_NONE */
    sp_matrix local;
    sp_source_part *parts; /* its own, though other nodes may use the same meshes */
    uint32_t part_count;
    sp_source_property *properties;
    uint32_t property_count;
    sp_node_rules rules;
} sp_source_node;

/* Positions and directions are in the space of `record.node`, or the world's if that is SP_NONE.
 * Sizes are in metres whatever the node's scale. */
typedef struct sp_source_light {
    const char *name;
    sp_disk_light record;
    double position[3]; /* in place of the record's */
    float range;        /* where its light ends; 0 for nowhere */
    const char *group;  /* its light group; NULL or "" for none */
} sp_source_light;

#define SP_SOURCE_MAX_LIGHT_GROUPS 256

typedef struct sp_source_light_group {
    const char *name;
    float factor[3];           /* on its light, as compiled */
    uint32_t quarter_hours[3]; /* as in sp_disk_light_group */
} sp_source_light_group;

/* In the space of `record.node`. */
typedef struct sp_source_camera {
    const char *name;
    sp_disk_camera record;
} sp_source_camera;

/* Zero is an empty scene. */
typedef struct sp_source {
    SP_LIST(sp_source_node) nodes;
    SP_LIST(sp_source_mesh) meshes;
    SP_LIST(sp_source_material) materials;
    SP_LIST(sp_source_texture) textures;
    SP_LIST(sp_source_light) lights;
    SP_LIST(sp_source_camera) cameras;
    SP_LIST(sp_source_light_group) light_groups; /* in order of name; the rules stage lists them */
    const uint32_t *emitter_textures; /* for each of the scene file's emitters, or SP_NONE */
} sp_source;

/* The index of the light group called `name`, which may be NULL; or else SP_NONE. */
uint32_t sp_source_find_light_group(const sp_source *source, const char *name);

/* Adds the image that a setting names as a colour texture. A failure is an error about that file.
 */
sp_result sp_source_read_texture(sp_build *build, const char *path, sp_source *source,
                                 uint32_t *index);

#endif
