/* Scenepack's runtime: maps a pack, then culls, lights and collides straight from the mapping.
 *
 * What holds for every function:
 * - Nothing allocates, prints or keeps hidden state. What changes lives in memory that you
 *   provide, sized by a `*_size` call and aligned to 8, as malloc's is. Memory that is NULL, too
 *   small or misaligned is SP_ERR_ARGUMENT. There is nothing to release but the memory itself.
 * - Results come last, through pointers. A list is an array, its `capacity` and a `count`; after
 *   SP_ERR_FULL, `count` is the capacity that is needed.
 * - A pointer may be NULL only where a comment says so, and a state or options always may.
 * - Any number of threads may share a pack, and any number of packs may be open.
 * - No bytes make a call read out of range or hang. In a damaged pack a query gives a wrong answer
 *   or SP_ERR_CORRUPT; sp_pack_verify finds damage beforehand.
 * - Lengths are metres, Y is up, angles are degrees and colours are linear. Positions are relative
 *   to sp_pack_info.origin, which is zero unless the scene lies far out.
 * - Start an options struct from its `*_defaults` call, which sets its `size`; a smaller `size` is
 *   SP_ERR_ARGUMENT. Fields called `reserved` are zero. Later releases may give them meanings, in
 *   which zero stands for today's behaviour.
 * - Pointers that a call returns lead into the pack and live as long as its bytes do. */
#ifndef SCENEPACK_H
#define SCENEPACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SP_VERSION "1.0.0"

#ifndef SP_API
#if defined(__GNUC__) && !defined(_WIN32)
#define SP_API __attribute__((visibility("default")))
#else
#define SP_API
#endif
#endif

/* ---- Basics ---- */

/* The index of nothing. */
#define SP_NONE 0xFFFFFFFFu

typedef enum sp_status {
    SP_OK = 0,
    SP_ERR_ARGUMENT = 1,    /* an index out of range, a NaN, or unsuitable memory */
    SP_ERR_IO = 2,          /* the file cannot be opened or mapped */
    SP_ERR_NOT_A_PACK = 3,  /* the signature is wrong */
    SP_ERR_TEXT_MODE = 4,   /* a pack whose line ends were converted in a copy */
    SP_ERR_TRUNCATED = 5,   /* shorter than its header says */
    SP_ERR_CORRUPT = 6,     /* a checksum, an index or a size is wrong */
    SP_ERR_UNSUPPORTED = 7, /* a sound pack that needs a newer runtime */
    SP_ERR_FULL = 8,        /* your array is too short for the list of results */
    SP_ERR_MISSING = 9,     /* the pack does not have what this call asks for */
    SP_ERR_GRAPHICS = 10    /* the OpenGL context cannot do what the renderer needs */
} sp_status;

/* A sentence for a person. Never NULL. */
SP_API const char *sp_status_text(sp_status status);

/* The SP_VERSION of the library that is running. */
SP_API const char *sp_version(void);

typedef struct sp_vec3 {
    float x, y, z;
} sp_vec3;

/* Empty when `low` is above `high`. */
typedef struct sp_box {
    sp_vec3 low, high;
} sp_box;

/* Three rows that multiply a column (x, y, z, 1). */
typedef struct sp_transform {
    float m[3][4];
} sp_transform;

/* ---- Opening a pack ---- */

/* An open pack. Put it anywhere, and leave its fields alone. */
typedef struct sp_pack {
    const void *private_data[192];
    uint64_t private_count[192];
    const void *private_bytes;
    uint64_t private_size;
    double private_origin[3];
    uint32_t private_mapped;
    uint32_t private_features;
    uint64_t private_reserved[26];
} sp_pack;

/* What a game has changed in a pack's scene; see sp_state_init. Wherever one is asked for, NULL
 * stands for the scene as it was compiled. */
typedef struct sp_state sp_state;

/* Opens the pack in `bytes`, which must be aligned to 8 (64 is fastest) and outlive it. Reads the
 * header and the directory and nothing else. There is nothing to close. After a failure `pack` is
 * a valid, empty pack. */
SP_API sp_status sp_pack_open(sp_pack *pack, const void *bytes, size_t size);

/* Maps the file at `path` (UTF-8) read-only and opens it. Replace a mapped file by renaming
 * another over it, as the tools do; writing into it changes the pack under your queries. */
SP_API sp_status sp_pack_map(sp_pack *pack, const char *path);

/* Releases what sp_pack_map mapped and leaves an empty pack. Harmless on any other pack. */
SP_API void sp_pack_unmap(sp_pack *pack);

/* Where sp_pack_verify found damage. */
typedef struct sp_fault {
    const char *what; /* a static phrase */
    uint64_t record;  /* the index within the section */
    uint32_t section; /* its kind, or 0 for the container */
    uint32_t reserved[3];
} sp_fault;

/* Reads the whole pack, checking every checksum and every index. `fault` may be NULL. */
SP_API sp_status sp_pack_verify(const sp_pack *pack, sp_fault *fault);

typedef struct sp_pack_info {
    double origin[3]; /* add it to a position to get the artist's coordinates */
    uint64_t size;    /* of the file, in bytes */
    sp_box bounds;    /* of all geometry, drawn or not, as compiled */
    uint32_t version; /* of the format */
    uint32_t section_count;
    uint32_t node_count;
    uint32_t instance_count;
    uint32_t mesh_count;
    uint32_t chunk_count;
    uint32_t span_count;
    uint32_t cluster_count;
    uint32_t triangle_count; /* stored at level 0: an instanced mesh counts once */
    uint32_t material_count;
    uint32_t texture_count;
    uint32_t light_count;
    uint32_t camera_count;
    uint32_t reserved[17];
} sp_pack_info;

/* Takes time in proportion to the number of instances. */
SP_API sp_status sp_pack_get_info(const sp_pack *pack, sp_pack_info *info);

/* One array of the file, as the format's specification describes it. */
typedef struct sp_section {
    const void *data;
    const char *name; /* NULL if this runtime does not know the kind */
    uint64_t count;
    uint32_t stride;
    uint32_t kind;
    uint32_t reserved[4];
} sp_section;

SP_API sp_status sp_section_get(const sp_pack *pack, uint32_t index, sp_section *section);

/* ---- Geometry ---- */

/* A pack has up to three sets of vertex and index buffers, all laid out alike. */
typedef enum sp_geometry_set {
    SP_GEOMETRY_BASE = 0,  /* level 0, which is also what collides */
    SP_GEOMETRY_LOD = 1,   /* every coarser level */
    SP_GEOMETRY_SORTED = 2 /* translucent triangles, split so that they can be drawn in order */
} sp_geometry_set;

#define SP_LIT_BY_PROBES 0u /* no baked light of its own */
#define SP_LIT_BY_TEXEL 1u  /* interpolate `texel`, then sample the lightmap */
#define SP_LIT_BY_VERTEX 2u /* sample the lightmap at each corner, then interpolate */

/* Where a vertex finds its baked light, before its instance's region is applied. */
typedef struct sp_light_vertex {
    float texel[2];        /* (0.5, 0.5) is the centre of a page's first texel */
    int16_t back_shift[2]; /* added to `texel` for the back of a two-sided face */
    uint8_t page;
    uint8_t back_page;
    uint8_t mode; /* SP_LIT_BY_* */
    uint8_t reserved;
} sp_light_vertex;

/* Tightly packed streams, ready to upload. One that no material needs is NULL. The indices are as
 * stored: unless the pack was verified, compare them with `vertex_count` before a GPU sees them. */
typedef struct sp_geometry {
    const uint32_t *indices; /* 3 a triangle, counter-clockwise from the front */
    const float *positions;  /* 3 a vertex */
    const int16_t *normals;  /* 4 a vertex, signed normalised */
    const int16_t *tangents; /* 4 a vertex, signed normalised; w is the bitangent's sign */
    const float *uvs[2];     /* 2 a vertex; (0, 0) is an image's top left corner */
    const uint16_t *colors;  /* 4 a vertex, unsigned normalised, linear */
    const sp_light_vertex *light;
    const void *reserved[4];
    uint32_t triangle_count;
    uint32_t vertex_count;
} sp_geometry;

SP_API sp_status sp_geometry_get(const sp_pack *pack, sp_geometry_set set, sp_geometry *geometry);

#define SP_TRAIT_DRAW 1u
#define SP_TRAIT_COLLIDE 2u
#define SP_TRAIT_SHADOW 4u  /* stops or tints baked light */
#define SP_TRAIT_OCCLUDE 8u /* hides what is behind it */
#define SP_TRAIT_SKY 16u
#define SP_TRAIT_TWO_SIDED 32u
#define SP_TRAIT_CUT_OUT 64u
#define SP_TRAIT_BLENDED 128u
#define SP_TRAIT_LIGHTMAP 256u /* wants baked light of its own rather than probes */
#define SP_TRAIT_SIMPLIFY 512u /* may be reduced at a distance */
#define SP_TRAIT_CONVEX 1024u  /* part of its node's convex collision stand-in */

/* What the material, the name tags, the properties and the rules say about some triangles. */
typedef struct sp_traits {
    const char *surface; /* the surface type, such as "gravel"; "" if it has none */
    uint32_t material;
    uint32_t flags;  /* SP_TRAIT_* */
    uint32_t layers; /* collision layers, a bit each */
    uint32_t reserved[3];
} sp_traits;

#define SP_INSTANCE_MIRRORED 1u /* the transform turns the winding round */
#define SP_INSTANCE_MOVABLE 2u  /* under a dynamic, door, switch or billboard node */
#define SP_INSTANCE_OFF 4u      /* under a switch's child that is not picked at the start */

/* A placed mesh, as compiled. Instance 0 is all the merged static geometry, in world space. */
typedef struct sp_instance {
    sp_transform transform;
    sp_box bounds;
    uint32_t mesh;
    uint32_t node;      /* SP_NONE for instance 0 */
    uint32_t flags;     /* SP_INSTANCE_* */
    uint32_t lod_level; /* above 0, an artist's coarse level, which no query reports */
    uint32_t reserved[6];
} sp_instance;

/* A mesh is a run of chunks, a chunk a run of spans, and a span a run of clusters. Their bounds
 * are in the mesh's own space and their triangles in SP_GEOMETRY_BASE. */
typedef struct sp_mesh {
    sp_box bounds;
    uint32_t first_chunk, chunk_count;
    uint32_t first_triangle, triangle_count;
    uint32_t traits; /* every SP_TRAIT_* that any of its triangles has */
    uint32_t reserved[5];
} sp_mesh;

/* A compact piece of a mesh that owns its vertices and picks its own level of detail. */
typedef struct sp_chunk {
    sp_box bounds;
    uint32_t first_span, span_count;
    uint32_t first_triangle, triangle_count;
    uint32_t first_vertex, vertex_count;
    uint32_t reserved[4];
} sp_chunk;

/* The triangles of one chunk that share their traits. */
typedef struct sp_span {
    sp_traits traits;
    uint32_t first_cluster, cluster_count;
    uint32_t first_triangle, triangle_count;
    uint32_t reserved[4];
} sp_span;

/* At most 128 neighbouring triangles. */
typedef struct sp_cluster {
    sp_box bounds;
    sp_vec3 cone_axis;
    float cone_sine; /* of the widest angle from the axis to a face normal; 1 if 90 or more */
    uint32_t first_triangle, triangle_count;
    uint32_t reserved[4];
} sp_cluster;

SP_API sp_status sp_instance_get(const sp_pack *pack, uint32_t index, sp_instance *instance);
SP_API sp_status sp_mesh_get(const sp_pack *pack, uint32_t index, sp_mesh *mesh);
SP_API sp_status sp_chunk_get(const sp_pack *pack, uint32_t index, sp_chunk *chunk);
SP_API sp_status sp_span_get(const sp_pack *pack, uint32_t index, sp_span *span);
SP_API sp_status sp_cluster_get(const sp_pack *pack, uint32_t index, sp_cluster *cluster);

/* ---- Materials and textures ---- */

typedef enum sp_alpha { SP_ALPHA_OPAQUE = 0, SP_ALPHA_MASK = 1, SP_ALPHA_BLEND = 2 } sp_alpha;
typedef enum sp_wrap { SP_WRAP_REPEAT = 0, SP_WRAP_CLAMP = 1, SP_WRAP_MIRROR = 2 } sp_wrap;

typedef enum sp_map_slot {
    SP_MAP_COLOR = 0,
    SP_MAP_NORMAL = 1,
    SP_MAP_METALLIC_ROUGHNESS = 2, /* roughness in green, metalness in blue */
    SP_MAP_EMISSION = 3,
    SP_MAP_OCCLUSION = 4 /* in red */
} sp_map_slot;
#define SP_MAP_COUNT 5

typedef struct sp_map {
    uint32_t texture;      /* or SP_NONE */
    uint32_t uv_set;       /* 0 or 1 */
    uint32_t wrap[2];      /* an sp_wrap along u and along v */
    uint32_t nearest;      /* 1 if it is magnified without filtering */
    float transform[2][3]; /* two rows that multiply (u, v, 1) */
    uint32_t reserved;
} sp_map;

#define SP_MATERIAL_TWO_SIDED 1u /* as the file had it; a rule can overrule it in sp_traits */
#define SP_MATERIAL_UNLIT 2u

/* glTF's metallic-roughness model. Maps and vertex colour multiply the factors. */
typedef struct sp_material {
    const char *name;
    float color[4];
    float emission[3]; /* nits */
    uint32_t alpha;    /* an sp_alpha */
    float alpha_cutoff;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    uint32_t flags; /* SP_MATERIAL_* */
    sp_map maps[SP_MAP_COUNT];
    uint32_t reserved[16];
} sp_material;

SP_API sp_status sp_material_get(const sp_pack *pack, uint32_t index, sp_material *material);

typedef enum sp_texture_format {
    SP_TEXTURE_REFERENCE = 0, /* no texels: load it yourself, by name */
    SP_TEXTURE_RGBA8 = 1,
    SP_TEXTURE_BC1 = 2,
    SP_TEXTURE_BC3 = 3,
    SP_TEXTURE_BC5 = 4 /* a normal's x and y; z is positive */
} sp_texture_format;

#define SP_TEXTURE_SRGB 1u
#define SP_MAX_MIPS 15

/* Texels, top row first, with no padding between rows. */
typedef struct sp_mip {
    const void *data;
    size_t size;
    uint32_t width, height;
} sp_mip;

typedef struct sp_texture {
    const char *name; /* the source image, relative to its model */
    uint32_t format;  /* an sp_texture_format */
    uint32_t flags;   /* SP_TEXTURE_SRGB */
    uint32_t width, height;
    uint32_t mip_count; /* 0 for a reference */
    uint32_t reserved[5];
    sp_mip mips[SP_MAX_MIPS];
} sp_texture;

SP_API sp_status sp_texture_get(const sp_pack *pack, uint32_t index, sp_texture *texture);

/* ---- Nodes, lights and cameras ---- */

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
    uint32_t reserved[7];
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

/* clang-format off */
#include "scenepack/state.h"
#include "scenepack/collide.h"
#include "scenepack/spatial.h"
#include "scenepack/light.h"
#include "scenepack/lod.h"
#include "scenepack/cull.h"
#include "scenepack/vis.h"
#include "scenepack/terrain.h"
#include "scenepack/effects.h"
/* clang-format on */

#ifdef __cplusplus
}
#endif

#endif
