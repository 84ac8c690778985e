/* The records of a pack (.spk). This is their only definition; spk.md is the normative text.
 *
 * Everything is little-endian, with no implicit padding, and reserved fields are zero. A record
 * never changes once released: new data is a new section. Lengths are metres, Y is up, space is
 * right-handed, fronts are counter-clockwise, and positions are relative to the header's origin.
 * A field called `name` is a byte offset into the STRINGS section. A transform is three rows of
 * four floats that multiply a column (x, y, z, 1). */
#ifndef SP_FORMATS_SPK_H
#define SP_FORMATS_SPK_H

#include <stdint.h>

#define SP_DISK_SIZE(record, size) _Static_assert(sizeof(record) == (size), "the layout is frozen")

/* ---- The container ---- */

/* The high byte, the line ends and the ^Z show a copy made in text mode. */
#define SP_DISK_SIGNATURE "\x89SPK\r\n\x1a\n"
#define SP_DISK_VERSION 1u
#define SP_DISK_ALIGNMENT 64u
#define SP_DISK_MAX_SECTIONS 1024u
#define SP_DISK_NONE 0xFFFFFFFFu

typedef struct sp_disk_header {
    uint8_t signature[8];
    uint32_t version;
    uint32_t checksum; /* XXH32 of the bytes from `file_size` to the end of the directory */
    uint64_t file_size;
    double origin[3]; /* where the pack's (0, 0, 0) lies in the artist's world */
    uint32_t section_count;
    uint32_t reserved[3];
} sp_disk_header;
SP_DISK_SIZE(sp_disk_header, 64);

#define SP_DISK_SECTION_REQUIRED                                                                   \
    1u /* a reader that does not know the kind must refuse the pack                                \
        */

/* The compiler's stages, as bits. A tool that redoes one drops the sections that depend on it. */
#define SP_DISK_STAGE_GEOMETRY 1u
#define SP_DISK_STAGE_TEXTURES 2u
#define SP_DISK_STAGE_TREES 4u
#define SP_DISK_STAGE_LIGHT 8u
#define SP_DISK_STAGE_LOD 16u
#define SP_DISK_STAGE_VISIBILITY 32u
#define SP_DISK_STAGE_TERRAIN 64u
#define SP_DISK_STAGE_EFFECTS 128u

/* One entry of the directory, which follows the header in ascending order of kind. */
typedef struct sp_disk_section {
    uint32_t kind;   /* SP_SECTION_* */
    uint32_t flags;  /* SP_DISK_SECTION_* */
    uint64_t offset; /* from the start of the file; a multiple of 64 */
    uint64_t count;
    uint32_t stride;
    uint32_t checksum; /* XXH32 of the count * stride bytes */
    uint32_t stage;    /* the SP_DISK_STAGE_* that made it */
    uint32_t depends;  /* the SP_DISK_STAGE_* bits it was made from */
} sp_disk_section;
SP_DISK_SIZE(sp_disk_section, 40);

typedef struct sp_disk_box {
    float low[3]; /* an empty box has low above high */
    float high[3];
} sp_disk_box;
SP_DISK_SIZE(sp_disk_box, 24);

/* ---- Vertices and triangles ---- */

typedef struct sp_disk_position {
    float xyz[3];
} sp_disk_position;
SP_DISK_SIZE(sp_disk_position, 12);

/* A normal or a tangent, in 32767ths. A tangent's w is the sign of its bitangent, as in glTF. */
typedef struct sp_disk_direction {
    int16_t xyzw[4];
} sp_disk_direction;
SP_DISK_SIZE(sp_disk_direction, 8);

/* (0, 0) is the top left corner of an image, as in glTF. */
typedef struct sp_disk_uv {
    float uv[2];
} sp_disk_uv;
SP_DISK_SIZE(sp_disk_uv, 8);

/* Linear RGBA, in 65535ths. */
typedef struct sp_disk_color {
    uint16_t rgba[4];
} sp_disk_color;
SP_DISK_SIZE(sp_disk_color, 8);

#define SP_DISK_LIT_BY_PROBES 0u /* no baked light of its own */
#define SP_DISK_LIT_BY_TEXEL 1u  /* interpolate `texel`, then sample the lightmap */
#define SP_DISK_LIT_BY_VERTEX 2u /* sample the lightmap at each corner, then interpolate */

/* Where a vertex finds its baked light. A triangle's three corners share a mode, and when lit by
 * texel also their pages and `back_shift`. An instance's region moves the result. */
typedef struct sp_disk_light_vertex {
    float texel[2];        /* (0.5, 0.5) is the centre of a page's first texel */
    int16_t back_shift[2]; /* added to `texel` for the back of a two-sided face */
    uint8_t page;
    uint8_t back_page;
    uint8_t mode; /* SP_DISK_LIT_BY_* */
    uint8_t reserved;
} sp_disk_light_vertex;
SP_DISK_SIZE(sp_disk_light_vertex, 16);

/* Three entries of a 32-bit index buffer. They count from the start of the vertex sections. */
typedef struct sp_disk_corners {
    uint32_t vertex[3];
} sp_disk_corners;
SP_DISK_SIZE(sp_disk_corners, 12);

/* Where a level-0 triangle belongs. */
typedef struct sp_disk_triangle {
    uint32_t node; /* its source in merged geometry; elsewhere none, and the instance's applies */
    uint32_t cluster;
} sp_disk_triangle;
SP_DISK_SIZE(sp_disk_triangle, 8);

#define SP_DISK_TRAIT_DRAW 1u
#define SP_DISK_TRAIT_COLLIDE 2u
#define SP_DISK_TRAIT_SHADOW 4u  /* stops or tints baked light */
#define SP_DISK_TRAIT_OCCLUDE 8u /* hides what is behind it: drawn, opaque, and still or a door */
#define SP_DISK_TRAIT_SKY 16u
#define SP_DISK_TRAIT_TWO_SIDED 32u
#define SP_DISK_TRAIT_CUT_OUT 64u
#define SP_DISK_TRAIT_BLENDED 128u
#define SP_DISK_TRAIT_LIGHTMAP 256u /* wants baked light of its own rather than probes */
#define SP_DISK_TRAIT_SIMPLIFY 512u /* may be reduced at a distance */
#define SP_DISK_TRAIT_CONVEX 1024u  /* part of its node's convex collision stand-in */

/* A material together with what tags, properties and rules decided about the triangles. */
typedef struct sp_disk_traits {
    uint32_t material;
    uint32_t flags;   /* SP_DISK_TRAIT_* */
    uint32_t layers;  /* collision layers, a bit each */
    uint32_t surface; /* offset of the surface type's name; the empty string if it has none */
    float lightmap_scale;
    uint32_t reserved;
} sp_disk_traits;
SP_DISK_SIZE(sp_disk_traits, 24);

/* ---- Meshes ----
 * A mesh is a run of chunks, a chunk a run of spans, a span a run of clusters, and a cluster a run
 * of triangles. Bounds are in the mesh's own space. */

#define SP_DISK_MAX_CLUSTER_TRIANGLES 128u

typedef struct sp_disk_cluster {
    sp_disk_box bounds;
    float cone_axis[3];
    float cone_sine; /* of the widest angle from the axis to a face normal; 1 if 90 or more */
    uint32_t first_triangle;
    uint32_t triangle_count;
    uint32_t traits;
    uint32_t chunk;
} sp_disk_cluster;
SP_DISK_SIZE(sp_disk_cluster, 56);

/* The triangles of one chunk that share their traits. */
typedef struct sp_disk_span {
    uint32_t first_triangle;
    uint32_t triangle_count;
    uint32_t first_cluster;
    uint32_t cluster_count;
    uint32_t traits;
} sp_disk_span;
SP_DISK_SIZE(sp_disk_span, 20);

/* A compact piece of a mesh that owns its vertices and picks its own level of detail. */
typedef struct sp_disk_chunk {
    sp_disk_box bounds;
    uint32_t first_span;
    uint32_t span_count;
    uint32_t first_cluster;
    uint32_t cluster_count;
    uint32_t first_triangle;
    uint32_t triangle_count;
    uint32_t first_vertex;
    uint32_t vertex_count;
    uint32_t mesh;
} sp_disk_chunk;
SP_DISK_SIZE(sp_disk_chunk, 60);

/* Mesh 0 is the merged static geometry. It is always there, though it may be empty. */
typedef struct sp_disk_mesh {
    sp_disk_box bounds;
    uint32_t first_chunk;
    uint32_t chunk_count;
    uint32_t first_cluster;
    uint32_t cluster_count;
    uint32_t first_triangle;
    uint32_t triangle_count;
    uint32_t flags; /* every SP_DISK_TRAIT_* that any of its triangles has */
} sp_disk_mesh;
SP_DISK_SIZE(sp_disk_mesh, 52);

#define SP_DISK_MAX_ITEMS (1u << 24)

#define SP_DISK_INSTANCE_MIRRORED 1u /* the transform turns the winding round */
#define SP_DISK_INSTANCE_MOVABLE 2u  /* under a dynamic, door, switch or billboard node */
#define SP_DISK_INSTANCE_OFF 4u      /* under a switch's child that is not picked at the start */

/* Instance 0 places mesh 0 with the identity, and has no node.
 *
 * Culling and visibility address *items*: first each cluster of mesh 0, then each chunk of each
 * other instance, in order. */
typedef struct sp_disk_instance {
    float transform[12];
    float inverse[12];
    sp_disk_box bounds; /* in world space, as placed here */
    uint32_t mesh;
    uint32_t node;
    uint32_t flags; /* SP_DISK_INSTANCE_* */
    uint32_t first_item;
    uint32_t door;      /* the nearest door node at or above `node`, or none */
    uint32_t lod_group; /* the LOD node that it is a level of, or none */
    uint32_t lod_level; /* above 0 it is an artist's coarse level: LOD data, otherwise ignored */
    uint32_t reserved;
} sp_disk_instance;
SP_DISK_SIZE(sp_disk_instance, 152);

/* ---- The scene graph ---- */

#define SP_DISK_NODE_GROUP 0u /* no content and no transform of its own */
#define SP_DISK_NODE_TRANSFORM 1u
#define SP_DISK_NODE_GEOMETRY 2u
#define SP_DISK_NODE_SWITCH 3u /* one child is on at a time; at the start, the first */
#define SP_DISK_NODE_LOD 4u
#define SP_DISK_NODE_LIGHT 5u
#define SP_DISK_NODE_CAMERA 6u

#define SP_DISK_NODE_MOVABLE 1u /* nothing at or under it is merged or baked in place */
#define SP_DISK_NODE_MERGED 2u  /* its triangles are part of mesh 0 */
#define SP_DISK_NODE_DOOR 4u
#define SP_DISK_NODE_BILLBOARD 8u       /* turns its +Z to the eye */
#define SP_DISK_NODE_BILLBOARD_AXIS 16u /* the same, but only about its own +Y */

/* Nodes are in depth-first order, so a subtree is the run from a node up to its `end`. */
typedef struct sp_disk_node {
    float local[12];
    float world[12];
    uint32_t name;
    uint32_t parent; /* none for a root */
    uint32_t end;
    uint16_t kind;     /* SP_DISK_NODE_GROUP and so on */
    uint16_t flags;    /* SP_DISK_NODE_MOVABLE and so on */
    uint32_t instance; /* 0 if merged; none without triangles */
    uint32_t first_property;
    uint32_t property_count;
    uint32_t reserved;
} sp_disk_node;
SP_DISK_SIZE(sp_disk_node, 128);

#define SP_DISK_PROPERTY_BOOLEAN 0u
#define SP_DISK_PROPERTY_NUMBER 1u
#define SP_DISK_PROPERTY_STRING 2u
#define SP_DISK_PROPERTY_JSON 3u /* an array, an object or null, as JSON text */

typedef struct sp_disk_property {
    double number;
    uint32_t name;
    uint32_t type; /* SP_DISK_PROPERTY_* */
    uint32_t text; /* an offset into STRINGS */
    uint32_t reserved;
} sp_disk_property;
SP_DISK_SIZE(sp_disk_property, 24);

#define SP_DISK_LIGHT_POINT 0u
#define SP_DISK_LIGHT_SPOT 1u
#define SP_DISK_LIGHT_SUN 2u
#define SP_DISK_LIGHT_AREA 3u

#define SP_DISK_BAKE_ALL 0u
#define SP_DISK_BAKE_INDIRECT 1u
#define SP_DISK_BAKE_NONE 2u

/* In world space. */
typedef struct sp_disk_light {
    uint32_t name;
    uint32_t node; /* none for a light from the scene file */
    uint16_t type; /* SP_DISK_LIGHT_* */
    uint16_t bake; /* SP_DISK_BAKE_* */
    float position[3];
    float direction[3]; /* the way it shines */
    float right[3];     /* along an area light's width */
    float color[3];     /* the largest part is 1 */
    float intensity;    /* lux for a sun, else candela along `direction` */
    float inner;        /* a spot's angles from its axis, in degrees */
    float outer;
    float radius;  /* of the source, for soft shadows: metres, or degrees for a sun */
    float size[2]; /* an area light's width and height */
} sp_disk_light;
SP_DISK_SIZE(sp_disk_light, 84);

/* In world space. */
typedef struct sp_disk_camera {
    uint32_t name;
    uint32_t node;
    float position[3];
    float direction[3];
    float up[3];
    float fov;    /* vertical, in degrees; 0 for an orthographic camera */
    float height; /* of an orthographic camera's view */
    float aspect; /* width over height; 0 if the file leaves it open */
    float near_distance;
    float far_distance; /* 0 if there is no limit */
} sp_disk_camera;
SP_DISK_SIZE(sp_disk_camera, 64);

/* ---- Materials and textures ---- */

#define SP_DISK_WRAP_REPEAT 0u
#define SP_DISK_WRAP_CLAMP 1u
#define SP_DISK_WRAP_MIRROR 2u

typedef struct sp_disk_map {
    uint32_t texture;   /* or none */
    uint8_t uv_set;     /* 0 or 1 */
    uint8_t wrap[2];    /* SP_DISK_WRAP_* along u and v */
    uint8_t nearest;    /* 1 if it is magnified without filtering */
    float transform[6]; /* two rows that multiply (u, v, 1) */
} sp_disk_map;
SP_DISK_SIZE(sp_disk_map, 32);

#define SP_DISK_MAP_COLOR 0u
#define SP_DISK_MAP_NORMAL 1u
#define SP_DISK_MAP_METALLIC_ROUGHNESS 2u
#define SP_DISK_MAP_EMISSION 3u
#define SP_DISK_MAP_OCCLUSION 4u
#define SP_DISK_MAP_COUNT 5u

#define SP_DISK_ALPHA_OPAQUE 0u
#define SP_DISK_ALPHA_MASK 1u
#define SP_DISK_ALPHA_BLEND 2u

#define SP_DISK_MATERIAL_TWO_SIDED 1u
#define SP_DISK_MATERIAL_UNLIT 2u

/* glTF's metallic-roughness model. */
typedef struct sp_disk_material {
    uint32_t name;
    uint16_t alpha; /* SP_DISK_ALPHA_* */
    uint16_t flags; /* SP_DISK_MATERIAL_* */
    float color[4];
    float emission[3]; /* nits */
    float alpha_cutoff;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    sp_disk_map maps[SP_DISK_MAP_COUNT];
} sp_disk_material;
SP_DISK_SIZE(sp_disk_material, 216);

#define SP_DISK_TEXTURE_REFERENCE 0u /* only the name and size are stored */
#define SP_DISK_TEXTURE_RGBA8 1u
#define SP_DISK_TEXTURE_BC1 2u
#define SP_DISK_TEXTURE_BC3 3u
#define SP_DISK_TEXTURE_BC5 4u /* a normal's x and y */

#define SP_DISK_TEXTURE_SRGB 1u
#define SP_DISK_MAX_TEXTURE_SIDE 16384u

/* Mips follow one another in TEXELS without gaps, the largest first, each top row first. */
typedef struct sp_disk_texture {
    uint64_t offset;
    uint32_t name;   /* the source image, relative to its model */
    uint16_t format; /* SP_DISK_TEXTURE_REFERENCE and so on */
    uint16_t flags;  /* SP_DISK_TEXTURE_SRGB */
    uint32_t width;
    uint32_t height;
    uint32_t mip_count;
    uint32_t reserved;
} sp_disk_texture;
SP_DISK_SIZE(sp_disk_texture, 32);

/* ---- Section kinds ----
 * X(name, kind, record, stage). A missing section is an empty one. */

/* The eight streams of one set of geometry. All but the first three may be missing. */
#define SP_GEOMETRY_SECTIONS(X, prefix, first, stage)                                              \
    X(prefix##CORNERS, (first) + 0, sp_disk_corners, stage)                                        \
    X(prefix##POSITIONS, (first) + 1, sp_disk_position, stage)                                     \
    X(prefix##NORMALS, (first) + 2, sp_disk_direction, stage)                                      \
    X(prefix##TANGENTS, (first) + 3, sp_disk_direction, stage)                                     \
    X(prefix##UVS0, (first) + 4, sp_disk_uv, stage)                                                \
    X(prefix##UVS1, (first) + 5, sp_disk_uv, stage)                                                \
    X(prefix##COLORS, (first) + 6, sp_disk_color, stage)                                           \
    X(prefix##LIGHT_VERTICES, (first) + 7, sp_disk_light_vertex, stage)

#define SP_SCENE_SECTIONS(X)                                                                       \
    X(STRINGS, 1, char, GEOMETRY)                                                                  \
    X(SETTINGS, 2, char, GEOMETRY)                                                                 \
    X(NODES, 3, sp_disk_node, GEOMETRY)                                                            \
    X(NODES_BY_NAME, 4, uint32_t, GEOMETRY)                                                        \
    X(PROPERTIES, 5, sp_disk_property, GEOMETRY)                                                   \
    X(LIGHTS, 6, sp_disk_light, GEOMETRY)                                                          \
    X(CAMERAS, 7, sp_disk_camera, GEOMETRY)                                                        \
    X(MATERIALS, 8, sp_disk_material, GEOMETRY)                                                    \
    X(TRAITS, 9, sp_disk_traits, GEOMETRY)                                                         \
    X(INSTANCES, 10, sp_disk_instance, GEOMETRY)                                                   \
    X(MESHES, 11, sp_disk_mesh, GEOMETRY)                                                          \
    X(CHUNKS, 12, sp_disk_chunk, GEOMETRY)                                                         \
    X(SPANS, 13, sp_disk_span, GEOMETRY)                                                           \
    X(CLUSTERS, 14, sp_disk_cluster, GEOMETRY)                                                     \
    X(TRIANGLES, 15, sp_disk_triangle, GEOMETRY)                                                   \
    SP_GEOMETRY_SECTIONS(X, , 16, GEOMETRY)                                                        \
    X(TEXTURES, 24, sp_disk_texture, TEXTURES)                                                     \
    X(TEXELS, 25, uint8_t, TEXTURES)

#include "formats/spk_bvh.h"
#include "formats/spk_effects.h"
#include "formats/spk_light.h"
#include "formats/spk_lod.h"
#include "formats/spk_spatial.h"
#include "formats/spk_terrain.h"
#include "formats/spk_vis.h"

#define SP_SECTIONS(X)                                                                             \
    SP_SCENE_SECTIONS(X)                                                                           \
    SP_BVH_SECTIONS(X)                                                                             \
    SP_SPATIAL_SECTIONS(X)                                                                         \
    SP_LIGHT_SECTIONS(X)                                                                           \
    SP_LOD_SECTIONS(X)                                                                             \
    SP_VIS_SECTIONS(X)                                                                             \
    SP_TERRAIN_SECTIONS(X)                                                                         \
    SP_EFFECTS_SECTIONS(X)

/* SP_SECTION_NODES is the kind, and sp_record_NODES the type of its records. */
#define SP_DECLARE_SECTION(name, kind, record, stage)                                              \
    enum { SP_SECTION_##name = (kind) };                                                           \
    typedef record sp_record_##name;
SP_SECTIONS(SP_DECLARE_SECTION)
#undef SP_DECLARE_SECTION

#endif
