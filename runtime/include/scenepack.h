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
 *   SP_ERR_ARGUMENT. Fields called `reserved`, and flags without a name, are zero and are not
 *   checked. Later releases may give them meanings, in which zero stands for today's behaviour.
 * - Pointers that a call returns lead into the pack and live as long as its bytes do. */
#ifndef SCENEPACK_H
#define SCENEPACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SP_VERSION "1.1.0"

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
    SP_ERR_ARGUMENT = 1,    /* an index or a number out of range, or unsuitable memory */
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

/* Reads the whole pack, checking every checksum, and every index that could lead a query or a draw
 * out of range. A name that is out of range reads as empty. `fault` may be NULL. */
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

/* ---- Moving nodes, switches and doors ----
 * A pack never changes. What a game changes lives in a state, which belongs to one pack. Set what
 * you like, call sp_state_update once, and culling and collision see the result. Any number of
 * threads may read a state while none is changing it. */

/* Takes time in proportion to the number of nodes. */
SP_API size_t sp_state_size(const sp_pack *pack);

/* Makes a state in `memory` that matches the scene as compiled. It holds no pointers, so a copy of
 * its bytes is a snapshot. `*state` is NULL after a failure. */
SP_API sp_status sp_state_init(const sp_pack *pack, void *memory, size_t size, sp_state **state);

/* Places a node relative to its parent. SP_ERR_ARGUMENT unless the node is SP_NODE_MOVABLE and
 * `local` is finite. Whatever a transform flattens to nothing is neither drawn nor solid. */
SP_API sp_status sp_state_set_transform(const sp_pack *pack, sp_state *state, uint32_t node,
                                        const sp_transform *local);

/* Turns on one child of a switch, counted from 0, and the others off; SP_NONE turns all off. */
SP_API sp_status sp_state_set_switch(const sp_pack *pack, sp_state *state, uint32_t node,
                                     uint32_t child);

/* Nothing at or under a disabled node is drawn or solid. The node must be SP_NODE_MOVABLE. */
SP_API sp_status sp_state_set_enabled(const sp_pack *pack, sp_state *state, uint32_t node,
                                      bool enabled);

/* Lets sight through the doorway of an SP_NODE_DOOR. Doors start closed. This neither moves nor
 * hides the door: open it as it starts to swing, and close it once it is back in place. */
SP_API sp_status sp_state_set_door(const sp_pack *pack, sp_state *state, uint32_t node, bool open);

/* Carries the changes since the last update down to the changed nodes' descendants, and their
 * bounds up to the roots. The rest of the scene is not visited. */
SP_API sp_status sp_state_update(const sp_pack *pack, sp_state *state);

#define SP_POSE_ON 1u      /* it and its ancestors are enabled, and picked by their switches */
#define SP_POSE_ENABLED 2u /* as set on the node itself */
#define SP_POSE_OPEN 4u    /* an open door */
#define SP_POSE_MOVED 8u   /* it is not where it was compiled */

/* A node as of the last update, though `local` and SP_POSE_ENABLED change as soon as they are set.
 */
typedef struct sp_pose {
    sp_transform local;
    sp_transform world;
    sp_box bounds;  /* in world space, of the meshes that are on at or under it; may be empty */
    uint32_t flags; /* SP_POSE_* */
    uint32_t child; /* that a switch has picked; otherwise SP_NONE */
    uint32_t reserved[8];
} sp_pose;

/* `state` may be NULL. */
SP_API sp_status sp_state_get_pose(const sp_pack *pack, const sp_state *state, uint32_t node,
                                   sp_pose *pose);

/* Scales, then turns by `degrees` counter-clockwise about `axis`, then moves to `position`. */
SP_API sp_transform sp_transform_make(sp_vec3 position, sp_vec3 axis, float degrees, float scale);

/* ---- What a query sees, and what it finds ---- */

/* A point on a level-0 triangle, in world space. Nothing was found if `triangle` is SP_NONE. */
typedef struct sp_hit {
    float distance;
    uint32_t triangle; /* in SP_GEOMETRY_BASE, or in the terrain */
    uint32_t instance; /* or SP_TERRAIN */
    uint32_t traits;   /* SP_TRAIT_* */
    float u, v;        /* the weights of its second and third corners; the first has 1 - u - v */
    bool back;         /* the query met it from behind */
    uint8_t reserved_bytes[3];
    /* SP_QUERY_BRIEF leaves the rest unset. */
    uint32_t node; /* the one it came from, merged or not */
    uint32_t material;
    uint32_t layers;
    const char *surface; /* the surface type, such as "gravel"; "" if it has none */
    sp_vec3 position;
    sp_vec3 normal; /* of the triangle's front, whichever side was met; of unit length */
    uint32_t reserved[6];
} sp_hit;

/* Returns false to let the query pass through a triangle, say at a hole in a cut-out. It is asked
 * about a triangle at most once a query, in no fixed order, and may start queries of its own. */
typedef bool sp_hit_filter(void *context, const sp_hit *hit);

#define SP_QUERY_SKIP_BACKS 1u
#define SP_QUERY_SKIP_FRONTS 2u
#define SP_QUERY_AS_DRAWN 4u /* skip a back unless its triangle has SP_TRAIT_TWO_SIDED */
#define SP_QUERY_BRIEF 8u    /* hits, the filter's too, get only their first fields */

/* The defaults see both sides of whatever collides, in every layer, as compiled. */
typedef struct sp_query_options {
    uint32_t size;
    uint32_t flags;         /* SP_QUERY_* */
    uint32_t traits;        /* a triangle needs all of these SP_TRAIT_*; 0 lets every one in */
    uint32_t skip_traits;   /* and none of these */
    uint32_t layers;        /* and one of these layers; with every bit set, layers are ignored */
    uint32_t skip_instance; /* such as the asker's own body; or SP_NONE */
    const sp_state *state;  /* which nodes have moved or are off; may be NULL */
    sp_hit_filter *filter;  /* may be NULL */
    void *filter_context;
    uint32_t reserved[8];
} sp_query_options;

SP_API sp_query_options sp_query_defaults(void);

/* ---- Rays ----
 * Rays are watertight: none slips between triangles of one instance that share corners. Every
 * processor gives the same hits. A miss is SP_OK. A ray that is not finite, or has no direction, is
 * SP_ERR_ARGUMENT. */

/* Distances count lengths of `direction`, so they are metres if it is of unit length. */
typedef struct sp_ray {
    sp_vec3 origin;
    sp_vec3 direction;
    float max_distance; /* may be INFINITY */
    float min_distance; /* 0 or more */
} sp_ray;

/* The segment between two points, as a ray whose distances are metres. */
SP_API sp_ray sp_ray_between(sp_vec3 from, sp_vec3 to);

/* Finds the nearest triangle along `ray`. Of several equally near, the lowest-numbered wins. */
SP_API sp_status sp_raycast(const sp_pack *pack, const sp_ray *ray, const sp_query_options *options,
                            sp_hit *hit);

/* Finds whether anything lies along `ray`, stopping at the first triangle it comes across. */
SP_API sp_status sp_raycast_any(const sp_pack *pack, const sp_ray *ray,
                                const sp_query_options *options, bool *blocked);

/* These give each of `count` rays the answer that the call for one ray would, and are quicker from
 * a few dozen rays up. The rays need have nothing in common. A ray that fails gets a miss, the rest
 * are still cast, and the status is that of the first to fail. The filter is not told which ray it
 * is asked for, and may be asked twice about one triangle. They use about 40 KB of stack. */
SP_API sp_status sp_raycast_batch(const sp_pack *pack, const sp_ray *rays, uint32_t count,
                                  const sp_query_options *options, sp_hit *hits);
SP_API sp_status sp_raycast_any_batch(const sp_pack *pack, const sp_ray *rays, uint32_t count,
                                      const sp_query_options *options, bool *blocked);

/* Lists every triangle along `ray`, the nearest first; a ray exactly through an edge meets each
 * triangle there. With SP_ERR_FULL, `hits` has the nearest ones and `count` the number needed. */
SP_API sp_status sp_raycast_all(const sp_pack *pack, const sp_ray *ray,
                                const sp_query_options *options, sp_hit *hits, uint32_t capacity,
                                uint32_t *count);

/* Finds the point of any triangle that is nearest to `point`, within `max_distance`, which may be
 * INFINITY. */
SP_API sp_status sp_closest_point(const sp_pack *pack, sp_vec3 point, float max_distance,
                                  const sp_query_options *options, sp_hit *hit);

/* ---- Sweeps and overlaps ----
 * Shapes meet surfaces, not volumes: one wholly within a closed mesh touches nothing. */

typedef enum sp_shape_kind {
    SP_SHAPE_SPHERE = 0,
    SP_SHAPE_CAPSULE = 1,
    SP_SHAPE_BOX = 2
} sp_shape_kind;

/* Make one with the calls below, and move it by changing `center`. */
typedef struct sp_shape {
    uint32_t kind; /* an sp_shape_kind */
    float radius;  /* of a sphere or a capsule */
    sp_vec3 center;
    sp_vec3 half_axes[3]; /* from the centre to a box's faces; the first, to a capsule's end */
    uint32_t reserved[2];
} sp_shape;

SP_API sp_shape sp_shape_sphere(sp_vec3 center, float radius);

/* `a` and `b` are the centres of its round ends. */
SP_API sp_shape sp_shape_capsule(sp_vec3 a, sp_vec3 b, float radius);

/* `box`, turned, scaled and moved by `transform`, which may be NULL. */
SP_API sp_shape sp_shape_box(sp_box box, const sp_transform *transform);

/* Where a shape touches a triangle. It touches none if hit.triangle is SP_NONE. */
typedef struct sp_contact {
    sp_hit hit;     /* the point of contact; its distance is how far a sweep went, in metres */
    sp_vec3 normal; /* the way to push the shape off; unlike hit.normal it rounds edges */
    float fraction; /* of a sweep's move; 1 if nothing was met */
    float depth;    /* how far along `normal` the shape must go to leave this triangle */
    uint32_t reserved[5];
} sp_contact;

/* Moves `shape` by `move`, however far, and finds the first triangle in its way. A shape that
 * starts in overlap gets fraction 0 and the deepest contact. One that only rests on a surface, to
 * within rounding, slides along it or leaves it freely, across seams and inner edges. */
SP_API sp_status sp_sweep(const sp_pack *pack, const sp_shape *shape, sp_vec3 move,
                          const sp_query_options *options, sp_contact *contact);

/* Lists the triangles that `shape` overlaps, the deepest first. With SP_ERR_FULL, `contacts` has
 * the deepest ones and `count` the number needed. */
SP_API sp_status sp_overlap(const sp_pack *pack, const sp_shape *shape,
                            const sp_query_options *options, sp_contact *contacts,
                            uint32_t capacity, uint32_t *count);

/* ---- Triangles for your own physics ---- */

typedef struct sp_triangle {
    sp_vec3 corners[3]; /* in world space, counter-clockwise from the front even when mirrored */
    uint32_t triangle;
    uint32_t instance;
    uint32_t node;
    uint32_t material;
    uint32_t traits; /* SP_TRAIT_* */
    uint32_t layers;
    uint32_t mirrored; /* 1 if the last two corners are swapped: a hit's u then weighs the last */
    uint32_t reserved[2];
    const char *surface;
} sp_triangle;

/* Lists, once each, the triangles that touch `box`, and perhaps others whose bounds do. Sides and
 * the filter do not apply. With SP_ERR_FULL, `count` is the number needed. */
SP_API sp_status sp_collect_triangles(const sp_pack *pack, sp_box box,
                                      const sp_query_options *options, sp_triangle *triangles,
                                      uint32_t capacity, uint32_t *count);

/* ---- The character ---- */

/* An upright capsule. The defaults are 0.35, 1.8, 0.3, 46 and 9.81. */
typedef struct sp_character_options {
    uint32_t size;
    float radius;
    float height;                  /* from the feet to the crown; at least twice the radius */
    float step_height;             /* the tallest ledge that it walks up, and follows down */
    float max_slope;               /* the steepest ground that it stands on, in degrees */
    float gravity;                 /* metres a second squared, downward */
    const sp_query_options *query; /* what is solid; NULL for the defaults */
    uint32_t reserved[8];
} sp_character_options;

SP_API sp_character_options sp_character_defaults(void);

/* Start from zero with a position. Set `position` to teleport and `vertical_speed` to jump. */
typedef struct sp_character {
    sp_vec3 position;     /* the feet: the capsule's lowest point */
    float vertical_speed; /* upward; 0 on the ground */
    bool grounded;
    uint8_t reserved_bytes[3];
    sp_vec3 ground_normal; /* the way the ground pushes; it leans on a step's nose */
    sp_hit ground;         /* what it stands on, if it is grounded */
    uint32_t reserved[8];
} sp_character;

/* Advances `character` by `seconds` at the horizontal part of `velocity`, with no inertia sideways.
 * It slides along walls, climbs steps, follows the ground down, and falls where there is none. It
 * first steps out of anything that has moved into it. */
SP_API sp_status sp_character_move(const sp_pack *pack, sp_character *character, sp_vec3 velocity,
                                   float seconds, const sp_character_options *options);

/* ---- Ranges ----
 * These list triangles through the octree, each once, in no fixed order. Of the options they heed
 * the state, the traits, the layers and `skip_instance`. With SP_ERR_FULL, `found` has as many as
 * fit and `count` is the number needed, so a capacity of 0 just counts. */

typedef struct sp_triangle_id {
    uint32_t instance; /* or SP_TERRAIN */
    uint32_t triangle; /* as in sp_hit */
} sp_triangle_id;

/* A triangle that a range, a hit or a pair has named, where `state` has it, on or off. */
SP_API sp_status sp_triangle_get(const sp_pack *pack, const sp_state *state, sp_triangle_id id,
                                 sp_triangle *triangle);

/* The triangles whose bounds hold `point`. */
SP_API sp_status sp_range_point(const sp_pack *pack, sp_vec3 point, const sp_query_options *options,
                                sp_triangle_id *found, uint32_t capacity, uint32_t *count);

/* The triangles that touch the ball. */
SP_API sp_status sp_range_sphere(const sp_pack *pack, sp_vec3 center, float radius,
                                 const sp_query_options *options, sp_triangle_id *found,
                                 uint32_t capacity, uint32_t *count);

/* The triangles that touch the box. */
SP_API sp_status sp_range_box(const sp_pack *pack, sp_box box, const sp_query_options *options,
                              sp_triangle_id *found, uint32_t capacity, uint32_t *count);

/* For debug views. Nodes are in depth-first order, so a subtree runs from a node up to its `end`.
 */
typedef struct sp_octree_node {
    sp_box bounds;
    uint32_t end;
    uint32_t entry_count; /* clusters and instances in this node itself */
    uint32_t reserved[4];
} sp_octree_node;

/* The root is node 0, and its `end` is the number of nodes. */
SP_API sp_status sp_octree_node_get(const sp_pack *pack, uint32_t index, sp_octree_node *node);

/* ---- Bounding volumes ---- */

/* From the cheapest test to the tightest. */
typedef enum sp_volume {
    SP_VOLUME_NONE = 0,
    SP_VOLUME_SPHERE = 1,
    SP_VOLUME_BOX = 2,
    SP_VOLUME_ORIENTED_BOX = 3,
    SP_VOLUME_DOP = 4,
    SP_VOLUME_HULL = 5
} sp_volume;

#define SP_DOP_AXIS_COUNT 13

/* What encloses one node's own triangles, in their mesh's space. */
typedef struct sp_volumes {
    sp_transform transform; /* from that space to the world; change it to try another pose */
    sp_vec3 center;
    float radius;
    sp_box box;
    sp_transform oriented_box; /* takes the cube from -1 to 1 to it */
    /* The least and the most of x, y, z, x + y, x - y, x + z, x - z, y + z, y - z, x + y + z,
     * x + y - z, x - y + z and x - y - z. */
    float dop[SP_DOP_AXIS_COUNT][2];
    /* 3 a corner, and at most 256 corners; a detailed hull is eased out. */
    const float *hull_points;
    uint32_t hull_point_count;
    uint32_t is_solid; /* 1 if its colliding triangles are closed around some volume */
    uint32_t reserved[8];
} sp_volumes;

/* SP_ERR_ARGUMENT for a node without a mesh, such as the terrain. `state` may be NULL. */
SP_API sp_status sp_volumes_get(const sp_pack *pack, const sp_state *state, uint32_t node,
                                sp_volumes *volumes);

/* The first kind of volume that shows the two to be apart; SP_VOLUME_NONE if they may touch. They
 * need not be of the same pack. */
SP_API sp_volume sp_volumes_separate(const sp_volumes *a, const sp_volumes *b);

/* The same against a sphere, a capsule or a box in world space. */
SP_API sp_volume sp_volumes_separate_shape(const sp_volumes *volumes, const sp_shape *shape);

/* ---- Mesh against mesh ---- */

/* Two indices: of triangles in SP_GEOMETRY_BASE, or of boxes. */
typedef struct sp_pair {
    uint32_t a, b;
} sp_pair;

/* Lists, once each, the triangles of node `a` and of node `b` that touch. Of the options it
 * heeds the state, the traits and the layers. `b` may be SP_NONE for all the merged static
 * geometry, or SP_TERRAIN. A node that is off touches nothing. With SP_ERR_FULL, `count` is the
 * number needed. */
SP_API sp_status sp_mesh_pairs(const sp_pack *pack, uint32_t a, uint32_t b,
                               const sp_query_options *options, sp_pair *pairs, uint32_t capacity,
                               uint32_t *count);

/* Finds whether there is any such pair, stopping at the first. */
SP_API sp_status sp_mesh_touches(const sp_pack *pack, uint32_t a, uint32_t b,
                                 const sp_query_options *options, bool *touching);

/* ---- Solids ----
 * A node is a solid if its colliding triangles leave no hole and face outward. They may be in
 * several pieces, pass through each other, and have cavities. A point that is on the surface, to
 * within rounding, may be given to either side. */

/* Finds a solid that holds `point`, and gives its node or SP_NONE. Of the options it heeds the
 * state, the layers and `skip_instance`. */
SP_API sp_status sp_solid_at(const sp_pack *pack, sp_vec3 point, const sp_query_options *options,
                             uint32_t *node);

typedef enum sp_solid_relation {
    SP_SOLIDS_APART = 0,
    SP_SOLIDS_OVERLAP = 1, /* they touch or share some space, and neither holds the other whole */
    SP_SOLIDS_A_IN_B = 2,
    SP_SOLIDS_B_IN_A = 3
} sp_solid_relation;

/* SP_ERR_ARGUMENT unless both nodes are solids. `state` may be NULL. */
SP_API sp_status sp_solids_compare(const sp_pack *pack, const sp_state *state, uint32_t a,
                                   uint32_t b, sp_solid_relation *relation);

/* ---- The broad phase ---- */

SP_API size_t sp_broad_phase_scratch_size(uint32_t box_count);

/* Lists the pairs of boxes that touch, each once and with `a` below `b`. An empty box touches none.
 * Nothing is kept between calls, so boxes may move as far and as fast as they like. With
 * SP_ERR_FULL, `count` is the number needed. */
SP_API sp_status sp_broad_phase(const sp_box *boxes, uint32_t box_count, void *scratch,
                                size_t scratch_size, sp_pair *pairs, uint32_t capacity,
                                uint32_t *count);

/* ---- Baked light and the sky ----
 * Irradiance is in lux and radiance in nits: a surface shows albedo * irradiance / pi + emission.
 * HDR texels are RGB9E5, as GL_RGB9_E5, DXGI_FORMAT_R9G9B9E5_SHAREDEXP and Vulkan's
 * E5B9G9R9_UFLOAT_PACK32 take them. */

/* Pages of one size, one after another: an array texture, to be filtered without mips. */
typedef struct sp_lightmap {
    const uint32_t *texels;   /* HDR texels; times their page's scale they are irradiance */
    const int8_t *directions; /* 4 a texel, signed normalised: whence the light comes; or NULL */
    uint32_t width, height;
    uint32_t page_count;
    uint32_t chart_count;
    float texels_per_metre;
    float coverage; /* the area of the triangles over that of the pages */
    float typical;  /* lux: each page's geometric mean luminance, averaged; a first exposure */
    uint32_t reserved[9];
} sp_lightmap;

/* SP_ERR_MISSING if the pack has no lightmap. */
SP_API sp_status sp_lightmap_get(const sp_pack *pack, sp_lightmap *lightmap);

/* Lux for a texel value of 1 on that page; 0 if there is no such page. */
SP_API float sp_lightmap_scale(const sp_pack *pack, uint32_t page);

/* Where an instance's light lies: at `texel * scale + offset`, on the vertex's page plus `page`. */
typedef struct sp_light_region {
    float scale;
    float offset[2];
    uint32_t page; /* SP_NONE if the whole instance is lit by probes, whatever its vertices say */
    uint32_t reserved[4];
} sp_light_region;

/* `instance` may be SP_TERRAIN. In a pack without a lightmap every page is SP_NONE. */
SP_API sp_status sp_light_region_get(const sp_pack *pack, uint32_t instance,
                                     sp_light_region *region);

/* The light at one place, for any unit normal (x, y, z): second-order spherical harmonics,
 * multiplied out. Irradiance is the sum of each RGB term times, in order,
 * 1, x, y, z, xy, yz, zx, xx - zz and 3yy - 1, and at least 0. Such values blend linearly. */
typedef struct sp_harmonics {
    float terms[9][3];
    uint32_t reserved[5];
} sp_harmonics;

SP_API void sp_harmonics_irradiance(const sp_harmonics *light, sp_vec3 normal, float irradiance[3]);

/* The baked light for a moving object at `point`: a blend of the probes around it that are in its
 * sight. The instance `skip_instance`, which is the object itself or SP_NONE, hides none of them.
 * Casts about eight short rays. A pack without probes gives the light of the open sky. */
SP_API sp_status sp_light_at_point(const sp_pack *pack, sp_vec3 point, uint32_t skip_instance,
                                   sp_harmonics *light);

/* The baked irradiance where a query without SP_QUERY_BRIEF met a surface, filtered as it is drawn.
 * A surface that is lit by probes gets what sp_light_at_point gives there. */
SP_API sp_status sp_light_on_surface(const sp_pack *pack, const sp_hit *hit, float irradiance[3]);

/* What one light sends straight to a point. */
typedef struct sp_incident {
    sp_vec3 direction;   /* to the light */
    float distance;      /* FLT_MAX for a sun */
    float irradiance[3]; /* on a surface that faces it, with nothing in the way */
    uint32_t reserved;
} sp_incident;

/* For the lights that are the renderer's to add. An area light is taken as its centre. */
SP_API sp_incident sp_light_incident(const sp_light *light, sp_vec3 point);

/* One probe, for debugging views. */
typedef struct sp_probe {
    sp_harmonics light;
    sp_vec3 position;
    float spacing;   /* of its lattice, which is wider in open air */
    uint32_t buried; /* 1 if it is inside a solid, and so never used */
    uint32_t reserved[3];
} sp_probe;

SP_API uint32_t sp_probe_count(const sp_pack *pack);
SP_API sp_status sp_probe_get(const sp_pack *pack, uint32_t index, sp_probe *probe);

/* The sky as a cube map, whatever it was made from. Faces are +X -X +Y -Y +Z -Z, laid out as
 * OpenGL, Direct3D and Vulkan expect, to be looked up with a world direction as it is. */
typedef struct sp_sky {
    const uint32_t *texels; /* 6 * side * side HDR texels; times `scale` they are radiance */
    uint32_t side;          /* 1 for a plain colour */
    float scale;
    sp_harmonics light; /* what it gives with nothing in the way */
    uint32_t reserved[4];
} sp_sky;

/* SP_ERR_MISSING if the sky is black. */
SP_API sp_status sp_sky_get(const sp_pack *pack, sp_sky *sky);

/* The radiance seen when looking along `direction`, filtered; 0 if the sky is black. */
SP_API void sp_sky_radiance(const sp_pack *pack, sp_vec3 direction, float radiance[3]);

/* ---- Levels of detail ----
 * Each chunk of each instance picks its own level, and any mix of levels fits together. Culling
 * makes these choices for you; the calls here are for engines that walk the chunks themselves.
 * `chunk` is an index into the pack's chunks, and must be one of the instance's mesh. */

/* One level of a chunk. Lengths are in the mesh's own space. */
typedef struct sp_lod_level {
    float surface_error; /* the largest distance between it and level 0 */
    float visible_error; /* what selection goes by: it also counts sliding colour and light */
    uint32_t triangle_count;
    uint32_t span_count;
    uint32_t reserved[4];
} sp_lod_level;

/* Triangles that share their traits. At level 0 some may lack SP_TRAIT_DRAW. */
typedef struct sp_lod_span {
    sp_traits traits;
    uint32_t geometry; /* the sp_geometry_set that they are in */
    uint32_t first_triangle, triangle_count;
    uint32_t reserved[5];
} sp_lod_span;

/* Level 0 included, so 1 in a pack without levels. 0 if an index is bad. */
SP_API uint32_t sp_lod_level_count(const sp_pack *pack, uint32_t instance, uint32_t chunk);

/* A `level` beyond the coarsest stands for the coarsest. */
SP_API sp_status sp_lod_level_get(const sp_pack *pack, uint32_t instance, uint32_t chunk,
                                  uint32_t level, sp_lod_level *info);
SP_API sp_status sp_lod_span_get(const sp_pack *pack, uint32_t instance, uint32_t chunk,
                                 uint32_t level, uint32_t index, sp_lod_span *span);

/* What one view chose before, which hysteresis and cross-fades need. Give each view its own. */
typedef struct sp_lod_history sp_lod_history;

SP_API size_t sp_lod_history_size(const sp_pack *pack);

/* Starts a history in `memory`; call it again after a cut of the camera. `*history` is NULL after a
 * failure. */
SP_API sp_status sp_lod_history_init(const sp_pack *pack, void *memory, size_t size,
                                     sp_lod_history **history);

/* Call it once before each frame, with the time since the last. Returns true if the last frame
 * showed a cross-fade, so a program that draws on demand should draw again. */
SP_API bool sp_lod_history_advance(sp_lod_history *history, float seconds);

/* Who is looking, and how much error they accept. A shadow or mirror view should use the main
 * view's, so that it draws the same triangles. Culling writes to the history, so views that share
 * one must be culled one at a time. */
typedef struct sp_lod_view {
    uint32_t size;
    sp_vec3 eye;
    float pixel_scale;       /* pixels that one metre covers at one metre; see sp_view_lod */
    uint32_t orthographic;   /* 1 if it covers as many at any distance */
    float pixel_error;       /* default 1; 0 is full detail, with nothing hidden */
    float hysteresis;        /* coarsen only once the error is this share below that; default 0.2 */
    float fade_seconds;      /* the length of a cross-fade; default 0.3, and 0 switches at once */
    float hide_pixels;       /* an instance that is narrower than this is not drawn; default 0 */
    float show_pixels;       /* it fades in from there up to this width; default 0 */
    uint32_t forced_level;   /* every chunk takes this level or its coarsest; default SP_NONE */
    sp_lod_history *history; /* NULL, the default, for no hysteresis and no cross-fades */
    uint32_t reserved[8];
} sp_lod_view;

/* The eye is at the origin, with 60 degrees on 1080 pixels. */
SP_API sp_lod_view sp_lod_view_defaults(void);

typedef struct sp_lod_draw {
    uint32_t level;
    float fade; /* 1 unless it is fading; see sp_draw_instance */
} sp_lod_draw;

typedef struct sp_lod_choice {
    uint32_t draw_count;  /* 0 if it is too small to see, and 2 in a cross-fade */
    float allowed_error;  /* in the mesh's space, as sp_progressive_set_error takes it */
    sp_lod_draw draws[2]; /* the level that it is going to comes first */
    uint32_t reserved[6];
} sp_lod_choice;

/* Picks the coarsest level whose visible error covers at most `pixel_error`. `transform` is where
 * the instance is now, or NULL for where it was compiled. Asking twice in a frame gives the same
 * answer. It writes to the history, so threads that share one must ask about different chunks. */
SP_API sp_status sp_lod_select(const sp_pack *pack, const sp_lod_view *view, uint32_t instance,
                               uint32_t chunk, const sp_transform *transform,
                               sp_lod_choice *choice);

/* Steers `pixel_error` so that a cost, such as triangles or milliseconds, stays within a target. */
typedef struct sp_lod_budget {
    float target;    /* in the unit of the costs that you report */
    float min_error; /* pixels: it refines no further, however cheap the frame; default 1 */
    float max_error; /* pixels: it coarsens no further, however dear; default 64 */
    uint32_t reserved[5];
    float private_state[8];
} sp_lod_budget;

SP_API sp_lod_budget sp_lod_budget_defaults(void);

/* Takes what the last frame cost, and returns the `pixel_error` for the next. */
SP_API float sp_lod_budget_update(sp_lod_budget *budget, float cost);

/* ---- Progressive meshes ----
 * A pack built with `lod.progressive` can give a chunk at any triangle count. The vertices stay
 * where they are, in SP_GEOMETRY_LOD; only an index buffer in your memory changes. */

typedef struct sp_progressive sp_progressive;

/* 0 if the chunk has no progressive mesh: draw its levels instead. */
SP_API size_t sp_progressive_size(const sp_pack *pack, uint32_t chunk);

/* Starts at the base mesh. The result lives in `memory` and points to `pack`. SP_ERR_MISSING if
 * the chunk has no progressive mesh. `*mesh` is NULL after a failure. */
SP_API sp_status sp_progressive_init(const sp_pack *pack, uint32_t chunk, void *memory, size_t size,
                                     sp_progressive **mesh);

/* These refine or coarsen, in time proportional to the change: to the finest mesh with at most
 * `count` triangles (or the base mesh), and to the coarsest within `error` (0 is level 0). */
SP_API sp_status sp_progressive_set_triangles(sp_progressive *mesh, uint32_t count);
SP_API sp_status sp_progressive_set_error(sp_progressive *mesh, float error);

typedef struct sp_progressive_info {
    const uint32_t *indices; /* 3 * max_triangles of them; the spans say which are in use */
    float error;             /* visible error, in the mesh's space */
    uint32_t triangle_count, min_triangles, max_triangles;
    uint32_t span_count;
    uint32_t first_vertex, vertex_count;   /* the indices in use lie in this range */
    uint32_t first_changed, changed_count; /* the indices that the last call may have written */
    uint32_t split_count;                  /* how many are applied */
    uint32_t reserved[4];
} sp_progressive_info;

SP_API sp_status sp_progressive_get_info(const sp_progressive *mesh, sp_progressive_info *info);

/* The span's triangles are in sp_progressive_info.indices, and its vertices in SP_GEOMETRY_LOD. */
SP_API sp_status sp_progressive_span_get(const sp_progressive *mesh, uint32_t index,
                                         sp_lod_span *span);

/* Geomorph targets: `targets[i]` is the vertex that vertex `first_vertex + i` turns into when the
 * mesh is coarsened to `triangle_count`. Blend each vertex towards its target, then coarsen, and
 * nothing jumps. `count` is the mesh's `vertex_count`; with SP_ERR_FULL no target is written. */
SP_API sp_status sp_progressive_morph_targets(const sp_progressive *mesh, uint32_t triangle_count,
                                              uint32_t *targets, uint32_t capacity,
                                              uint32_t *count);

/* ---- Culling ----
 * sp_cull turns a view into a draw list that any renderer can consume. Views share nothing but the
 * pack and the state, so each may be culled on a thread of its own. */

/* A camera. Fill it in, or start from sp_view_perspective or sp_view_orthographic. */
typedef struct sp_view {
    sp_vec3 eye;
    sp_vec3 forward; /* a unit vector */
    sp_vec3 up;      /* a unit vector at right angles to it; right is forward x up */
    /* The picture's edges along right and up: at a distance of 1 from the eye, or in metres if the
     * view is orthographic. They need not be symmetric. */
    float left, right, bottom, top;
    float near_distance;
    float far_distance; /* 0 for no limit */
    float pixel_height; /* of the picture, which level of detail needs */
    uint32_t orthographic;
    uint32_t reserved[7];
} sp_view;

/* A picture of `width` by `height` pixels. `fov` is vertical; `up` need only be roughly up. The
 * near distance is 5 cm, and there is no far limit. */
SP_API sp_view sp_view_perspective(sp_vec3 eye, sp_vec3 target, sp_vec3 up, float fov, float width,
                                   float height);

/* The same for a parallel view that is `metres` high. It starts at the eye. */
SP_API sp_view sp_view_orthographic(sp_vec3 eye, sp_vec3 target, sp_vec3 up, float metres,
                                    float width, float height);

/* The default level of detail, for this view's eye and pixels. */
SP_API sp_lod_view sp_view_lod(const sp_view *view);

/* Keeps the points where dot(normal, point) + offset is 0 or more. */
typedef struct sp_plane {
    sp_vec3 normal;
    float offset;
} sp_plane;

/* A method that the pack has no data for removes nothing. A shadow view wants only the frustum; a
 * mirror's view, whose eye is behind the wall, wants the frustum, cones and a clip plane. */
#define SP_CULL_FRUSTUM 1u
#define SP_CULL_PVS 2u
#define SP_CULL_PORTALS 4u
#define SP_CULL_OCCLUSION 8u
#define SP_CULL_CONES 16u /* clusters of one-sided triangles that all face away */
#define SP_CULL_ALL 31u

#define SP_MAX_CLIP_PLANES 8

typedef struct sp_cull_options {
    uint32_t size;
    uint32_t methods;          /* SP_CULL_*; by default all */
    uint32_t traits;           /* SP_TRAIT_* that a triangle must all have; SP_TRAIT_DRAW */
    uint32_t clip_plane_count; /* with any, the PVS, portals and occlusion are not used */
    sp_plane clip_planes[SP_MAX_CLIP_PLANES];
    const sp_lod_view *lod; /* see sp_view_lod; NULL, the default, is full detail */
    uint32_t reserved[8];
} sp_cull_options;

SP_API sp_cull_options sp_cull_defaults(void);

/* Consecutive triangles of a geometry set: indices from 3 * first_triangle on. */
typedef struct sp_draw_range {
    uint32_t first_triangle, triangle_count;
} sp_draw_range;

/* Sixty-four bytes that can go into a vertex buffer as they are. */
typedef struct sp_draw_instance {
    sp_transform transform; /* to world space, as the state has it; a billboard is turned */
    uint32_t instance;
    /* 1 draws it whole. Given a dither value d in [0, 1) for each pixel, keep the pixel if d < fade
     * when fade is positive, and if d >= -fade when it is negative: two levels that are crossing
     * get f and -f, and so share the pixels. */
    float fade;
    uint32_t reserved[2];
} sp_draw_instance;

/* One render state. Draw each of its ranges for each of its instances. */
typedef struct sp_batch {
    uint32_t geometry; /* an sp_geometry_set */
    uint32_t material;
    uint32_t traits;   /* SP_TRAIT_* */
    uint32_t mirrored; /* 1 if the instances turn the winding round */
    uint32_t level;    /* of detail; 0 is the finest */
    uint32_t first_range, range_count;
    uint32_t first_instance, instance_count; /* batches may share instances */
    uint32_t reserved[3];
} sp_batch;

/* In triangles, with instances expanded. All but `drawn` are at level 0 and whatever their traits.
 * A branch of the octree that is removed whole is counted as it was compiled. */
typedef struct sp_cull_counts {
    uint64_t frustum; /* clip planes included */
    uint64_t pvs;
    uint64_t portals;
    uint64_t occlusion;
    uint64_t cones;
    uint64_t tiny; /* too small on screen */
    uint64_t kept;
    uint64_t drawn; /* what the batches hold, at their levels */
    uint64_t reserved[4];
} sp_cull_counts;

/* Start from zero, and set the three arrays and their capacities. sp_cull sets the rest. */
typedef struct sp_draw_list {
    sp_batch *batches;
    sp_draw_range *ranges;
    sp_draw_instance *instances;
    uint32_t batch_capacity, range_capacity, instance_capacity;
    uint32_t batch_count, range_count, instance_count;
    /* Batches before this one are sorted by render state: cut-outs last, then by material, traits,
     * geometry set and mirroring. From it on they are blended, and in back-to-front order. */
    uint32_t first_blended;
    uint32_t reserved[5];
    sp_cull_counts counts;
} sp_draw_list;

/* The scratch memory that one sp_cull at a time needs. It keeps nothing between calls. */
SP_API size_t sp_cull_scratch_size(const sp_pack *pack);

/* Finds what `view` sees, terrain aside. `state` and `options` may be NULL. After SP_ERR_FULL the
 * three counts are capacities that will do, and the arrays are not fit to draw: grow them and call
 * again. Capacities of 0 just ask. */
SP_API sp_status sp_cull(const sp_pack *pack, const sp_state *state, const sp_view *view,
                         const sp_cull_options *options, void *scratch, size_t scratch_size,
                         sp_draw_list *list);

/* ---- Visibility ----
 * sp_cull uses all this for drawing. These calls are for everything else: your own moving objects,
 * a server's network updates, a guard's eyes. "No" is a promise, for openings no narrower than
 * sp_vis_info.smallest_hole; "yes" means perhaps. From an eye that is outside the cells, or in a
 * pack that has none, the answer is always yes. A near plane more than twice sp_vis_info.spacing
 * away may cut a wall away unnoticed. */

/* What one eye may see. It refers to its pack, and any number of threads may read it. */
typedef struct sp_sight sp_sight;

/* The memory for one sight, or for one sp_can_see at a time. It needs no preparing. */
SP_API size_t sp_sight_size(const sp_pack *pack);

/* Makes a sight in `memory` for a camera. `methods` has any of SP_CULL_PVS, SP_CULL_PORTALS and
 * SP_CULL_OCCLUSION. Only portals heed doors; only the PVS ignores the camera's direction. An
 * orthographic view sees everything. `state` may be NULL. `*sight` is NULL after a failure. */
SP_API sp_status sp_sight_from_view(const sp_pack *pack, const sp_state *state, const sp_view *view,
                                    uint32_t methods, void *memory, size_t size, sp_sight **sight);

/* The same for an eye that looks in every direction, to which occlusion does not apply. */
SP_API sp_status sp_sight_from_point(const sp_pack *pack, const sp_state *state, sp_vec3 eye,
                                     uint32_t methods, void *memory, size_t size, sp_sight **sight);

/* Whether any part of something within `box` may be seen. */
SP_API bool sp_sight_sees_box(const sp_sight *sight, sp_box box);

/* Whether a cluster of an instance's mesh may be seen, by the PVS and the portals. A movable
 * instance is always seen: ask about its box. */
SP_API bool sp_sight_sees_cluster(const sp_sight *sight, uint32_t instance, uint32_t cluster);

/* Whether `eye` may see any part of `box`. It follows only the portals between the two, so for a
 * few pairs it is quicker than making a sight. */
SP_API sp_status sp_can_see(const sp_pack *pack, const sp_state *state, sp_vec3 eye, sp_box box,
                            void *scratch, size_t scratch_size, bool *seen);

typedef struct sp_vis_info {
    sp_box bounds;       /* that the cells lie in */
    float smallest_hole; /* 0 in a pack without cells */
    uint32_t cell_count;
    uint32_t portal_count;
    uint32_t zone_count; /* groups of neighbouring cells */
    uint32_t occluder_count;
    float spacing; /* of the lattice that the cells are made of */
    uint32_t reserved[4];
} sp_vis_info;

SP_API sp_status sp_vis_get_info(const sp_pack *pack, sp_vis_info *info);

/* A piece of connected space. Cells 0 and 1 have empty bounds: they stand for what lies outside the
 * rest, and behind the scenery. */
typedef struct sp_cell {
    sp_box bounds; /* they may overlap those of the cells across a wall */
    uint32_t first_portal, portal_count;
    uint32_t zone;
    uint32_t has_pvs; /* 1 if it has a row of the PVS */
    uint32_t reserved[6];
} sp_cell;

/* Sight leaves a cell through this box, and enters `cell`. */
typedef struct sp_portal {
    sp_box bounds;
    uint32_t cell;
    uint32_t door; /* the node that shuts it, or SP_NONE */
    uint32_t reserved[4];
} sp_portal;

SP_API sp_status sp_cell_get(const sp_pack *pack, uint32_t index, sp_cell *cell);
SP_API sp_status sp_portal_get(const sp_pack *pack, uint32_t index, sp_portal *portal);

/* Whether the portal query came to a cell. Always false for a sight that made no such query. */
SP_API bool sp_sight_reached_cell(const sp_sight *sight, uint32_t cell);

/* ---- Terrain ----
 * A pack has at most one heightfield. Rays, sweeps and the character meet it at full detail; it is
 * drawn in patches whose detail changes continuously with the eye. */

/* The `instance` of a hit on the terrain, and of its light region. Such a hit's `triangle` is
 * 2 * (row * (columns - 1) + column), plus 1 for the half of the cell that lies toward +X. */
#define SP_TERRAIN 0xFFFFFFFEu

/* Sample (column, row) stands at corner + (column, value, row) * scale. A cell's diagonal runs from
 * its lowest column and row to its highest. UVs run from (0, 0) at the first sample to (1, 1) at
 * the last, and the light `texel` of a point is its x and z less those of `corner`. */
typedef struct sp_terrain {
    const uint16_t *heights; /* row by row */
    uint32_t columns, rows;
    sp_vec3 corner, scale;
    sp_box bounds;
    sp_traits traits;
    uint32_t node;
    uint32_t level_count;
    uint32_t reserved[8];
} sp_terrain;

/* SP_ERR_MISSING if the pack has none. */
SP_API sp_status sp_terrain_get(const sp_pack *pack, sp_terrain *terrain);

/* The ground above or below `point`, or at the map's nearest edge, and its smooth normal there, as
 * it is shaded. `terrain` is from sp_terrain_get. `normal` may be NULL. */
SP_API sp_vec3 sp_terrain_ground(const sp_terrain *terrain, sp_vec3 point, sp_vec3 *normal);

#define SP_TERRAIN_PATCH_CELLS 16

/* A grid of 16 by 16 squares, cut along the same diagonal as the cells. Thirty-two bytes that can
 * go into a vertex buffer as they are. */
typedef struct sp_terrain_patch {
    uint32_t column, row; /* of its first sample */
    uint32_t level;       /* a square is 2^level cells wide */
    uint32_t reserved;
    /* At its corners, in the samples' order: 0 if it has the shape of the level above, and 1 if it
     * has its own. */
    float detail[4];
} sp_terrain_patch;

/* Lists the patches to draw for `view`, the nearest first. Of `options`, which may be NULL, it
 * takes the frustum, the clip planes, the traits and the level of detail. The patches fit together
 * exactly. With SP_ERR_FULL, `count` is the number needed. A pack without terrain gives none. */
SP_API sp_status sp_terrain_select(const sp_pack *pack, const sp_view *view,
                                   const sp_cull_options *options, sp_terrain_patch *patches,
                                   uint32_t capacity, uint32_t *count);

/* Where vertex (i, j) of a patch stands, with i and j from 0 to 16. Call it, or do as it does in a
 * vertex shader; the manual's page on terrain gives the steps. */
SP_API sp_vec3 sp_terrain_patch_vertex(const sp_terrain *terrain, const sp_terrain_patch *patch,
                                       uint32_t i, uint32_t j);

#define SP_TERRAIN_LIGHT_CELLS 16
#define SP_TERRAIN_LIGHT_TILE 0x80000000u
#define SP_TERRAIN_LIGHT_TEXEL_BITS 12

/* The terrain's region of the lightmap is a coarse map of all of it. Near other geometry it also
 * has finer tiles, on the same page, which these quadtrees lead to. Upload the nodes to find them
 * in a shader; the manual's page on terrain gives the steps. */
typedef struct sp_terrain_light {
    const uint32_t *nodes;
    uint32_t node_count;
    uint32_t columns, rows; /* of the roots, each of which covers 16 x 16 coarse texels */
    uint32_t depth;         /* the finest tiles are 2^depth times finer than the coarse map */
    uint32_t tile_count;
    uint32_t reserved[5];
} sp_terrain_light;

/* SP_ERR_MISSING if there are no tiles. */
SP_API sp_status sp_terrain_light_get(const sp_pack *pack, sp_terrain_light *light);

/* Like sp_light_region_get for SP_TERRAIN, but gives the region of the finest light at the x and z
 * of `point`. It holds only within that point's tile. */
SP_API sp_status sp_terrain_light_region(const sp_pack *pack, sp_vec3 point,
                                         sp_light_region *region);

/* ---- Fog and particles ---- */

/* With d the distance from the eye, the share of a surface's light that arrives is: */
typedef enum sp_fog {
    SP_FOG_NONE = 0,        /* 1 */
    SP_FOG_LINEAR = 1,      /* (end - d) / (end - start), kept between 0 and 1 */
    SP_FOG_EXPONENTIAL = 2, /* exp(-density * d) */
    SP_FOG_HEIGHT = 3 /* the same for a density that falls by e with each `falloff` of climb */
} sp_fog;

#define SP_FOG_OWN_COLOR 1u /* otherwise the fog takes the colour of the sky behind it */

typedef struct sp_atmosphere {
    uint32_t fog;   /* an sp_fog */
    uint32_t flags; /* SP_FOG_OWN_COLOR */
    float color[3]; /* nits */
    float start, end;
    float density; /* per metre; for height fog, at `height` */
    float height;
    float falloff;
    float sky_rotation; /* degrees a second, counter-clockwise about +Y */
    uint32_t reserved[9];
} sp_atmosphere;

/* A pack that sets none of this has clear air and a still sky. */
SP_API sp_status sp_atmosphere_get(const sp_pack *pack, sp_atmosphere *atmosphere);

/* The share of the light from `point` that reaches `eye`. The rest is the fog's colour. */
SP_API float sp_fog_transmittance(const sp_atmosphere *atmosphere, sp_vec3 eye, sp_vec3 point);

/* Its colours are nits to add; otherwise they are albedos, for the scene to light. */
#define SP_EMITTER_ADDITIVE 1u

typedef struct sp_emitter {
    sp_box bounds;    /* of its particles at any time, in world space; empty while it is off */
    sp_vec3 position; /* in world space */
    uint32_t node;    /* that carries it, or SP_NONE */
    uint32_t texture; /* or SP_NONE, for a soft disc */
    uint32_t flags;   /* SP_EMITTER_* */
    uint32_t max_particles; /* alive at once */
    uint32_t reserved[11];
} sp_emitter;

SP_API uint32_t sp_emitter_count(const sp_pack *pack);

/* `state` may be NULL. */
SP_API sp_status sp_emitter_get(const sp_pack *pack, const sp_state *state, uint32_t index,
                                sp_emitter *emitter);

/* A square that faces the eye. Forty-eight bytes that can go into a vertex buffer as they are. */
typedef struct sp_particle {
    sp_vec3 position;
    float size;     /* its width */
    float color[4]; /* not multiplied by alpha */
    float angle;    /* about the line of sight */
    float age;      /* from 0 at birth to 1 */
    uint32_t reserved[2];
} sp_particle;

/* An emitter's particles at a moment, the oldest first. They follow from the time alone, so there
 * is no state, the same time gives the same particles, and an emitter has always been running. They
 * move with its node, and vanish while that is off. With SP_ERR_FULL, `count` is the number needed.
 */
SP_API sp_status sp_emitter_particles(const sp_pack *pack, const sp_state *state, uint32_t index,
                                      double seconds, sp_particle *particles, uint32_t capacity,
                                      uint32_t *count);

#ifdef __cplusplus
}
#endif

#endif
