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
#define SP_DISK_TRAIT_LIGHTMAP 256u         /* wants baked light of its own rather than probes */
#define SP_DISK_TRAIT_SIMPLIFY 512u         /* may be reduced at a distance */
#define SP_DISK_TRAIT_CONVEX 1024u          /* part of its node's convex collision stand-in */
#define SP_DISK_TRAIT_TRIGGER 2048u         /* bounds its node's trigger; never in mesh 0 */
#define SP_DISK_TRAIT_NO_REFLECTIONS 16384u /* takes no reflection probes, however glossy */
#define SP_DISK_TRAIT_NOT_REFLECTED 32768u  /* reflection probes see through it */
#define SP_DISK_TRAIT_SHADOWLESS 8192u      /* movable, and casts no shadow at run time either */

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

/* ---- The BVH ----
 * Kinds 32 to 35. Each mesh has an eight-wide tree over its level-0 triangles, in its own space,
 * and one more tree holds the instances other than 0. */

#define SP_DISK_BVH_WIDTH 8u          /* children of a node, and the most triangles in a leaf */
#define SP_DISK_BVH_MAX_DEPTH 64u     /* nodes on the way from a root to a leaf */
#define SP_DISK_BVH_LEAF 0x80000000u  /* set in a link to a leaf; otherwise it is a node's index */
#define SP_DISK_BVH_COUNT_SHIFT 28u   /* a leaf's link has its count less one in three bits here */
#define SP_DISK_BVH_FIRST 0x0FFFFFFFu /* and here its first slot, or else its one instance */

/* An unused child has an empty box, no traits and a link of none. */
typedef struct sp_disk_bvh_node {
    float bounds[3][2][SP_DISK_BVH_WIDTH]; /* by axis, then low and high, then child */
    uint32_t links[SP_DISK_BVH_WIDTH];
    uint32_t traits[SP_DISK_BVH_WIDTH]; /* every SP_DISK_TRAIT_* found below the child */
} sp_disk_bvh_node;
SP_DISK_SIZE(sp_disk_bvh_node, 256);

#define SP_DISK_BVH_ROW_TRIANGLE 9u
#define SP_DISK_BVH_ROW_PART 10u
#define SP_DISK_BVH_ROWS 11u

/* Room for one triangle. A leaf of n triangles fills n slots with 11 rows of n words, so that one
 * load fetches the same value of them all. Row 3 * corner + axis holds floats; then come the
 * triangles' indices, and their parts'. One spare slot ends the section, for loads that overrun. */
typedef struct sp_disk_bvh_slot {
    uint32_t words[SP_DISK_BVH_ROWS];
} sp_disk_bvh_slot;
SP_DISK_SIZE(sp_disk_bvh_slot, 44);

/* What some triangles share, so that a hit finds it without touching the drawn geometry. */
typedef struct sp_disk_bvh_part {
    uint32_t node; /* as in sp_disk_triangle */
    uint32_t traits;
} sp_disk_bvh_part;
SP_DISK_SIZE(sp_disk_bvh_part, 8);

/* One for each mesh, in order, and last the tree of instances. */
typedef struct sp_disk_bvh_tree {
    sp_disk_box bounds;
    uint32_t root; /* a node, or none if the tree is empty */
    uint32_t node_count;
} sp_disk_bvh_tree;
SP_DISK_SIZE(sp_disk_bvh_tree, 32);

/* ---- The split BVH ----
 * Kinds 31 and 36 to 39. It takes the place of the BVH above, and has the same trees and nodes. Its
 * leaves share their vertices, and a large triangle may be in several of them. A link to a leaf has
 * the index of the leaf's first word below SP_DISK_BVH_LEAF.
 *
 * A leaf is a header word, a word for each triangle, and then its vertices as three rows of floats:
 * x, y and z. A triangle's key is the header's base plus its own word's offset. */

#define SP_DISK_SBVH_MAX_VERTICES 16u /* in a leaf */
#define SP_DISK_SBVH_LEAF_WORDS 57u   /* the most; the section has so many from any leaf's start */
#define SP_DISK_SBVH_MAX_PIECES 1024u /* leaves that hold one triangle */

/* A header has the leaf's triangle count less one in three bits, its vertex count less one in the
 * next four, and is otherwise the base. */
#define SP_DISK_SBVH_VERTICES_SHIFT 3u
#define SP_DISK_SBVH_BASE 0xFFFFFF80u

/* A triangle's word has its three corners in four bits each, then this flag, then its offset. */
#define SP_DISK_SBVH_SPLIT 0x1000u /* other leaves hold it too */
#define SP_DISK_SBVH_OFFSET_SHIFT 13u

/* A key is a part's index times this, plus the triangle's place in that part. */
#define SP_DISK_SBVH_PART_TRIANGLES 128u

/* Consecutive triangles with the same node and traits. */
typedef struct sp_disk_sbvh_part {
    uint32_t first_triangle;
    uint32_t node; /* as in sp_disk_triangle */
    uint32_t traits;
} sp_disk_sbvh_part;
SP_DISK_SIZE(sp_disk_sbvh_part, 12);

/* One of the leaves that hold a split triangle. In ascending order of key, and then of leaf. */
typedef struct sp_disk_sbvh_piece {
    uint32_t key;
    uint32_t leaf; /* its parent's index times SP_DISK_BVH_WIDTH, plus which child it is */
} sp_disk_sbvh_piece;
SP_DISK_SIZE(sp_disk_sbvh_piece, 8);

/* ---- Volume trees ----
 * Kinds 172 and 173. For mesh against mesh, a mesh's tree in the split BVH may have a second volume
 * for each child of each node. It holds the whole of every triangle below that child. */

#define SP_DISK_VOLUME_BOX 0u    /* no second volume */
#define SP_DISK_VOLUME_SPHERE 1u /* its centre, then its radius */
#define SP_DISK_VOLUME_OBB 2u    /* its centre, three unit axes, then its half side along each */
#define SP_DISK_VOLUME_KDOP 3u   /* the least and the most along each of 13 axes */
#define SP_DISK_VOLUME_KINDS 4u

/* The floats in one volume of each kind. */
/* clang-format off */
#define SP_DISK_VOLUME_FLOATS {0, 4, 15, 26}
/* clang-format on */

/* A k-DOP's axis (x, y, z) has parts of -1, 0 or 1, and is the one numbered 9x + 3y + z - 1. */
#define SP_DISK_KDOP_AXIS_COUNT 13

/* One for each mesh, or none at all. */
typedef struct sp_disk_volume_tree {
    uint32_t kind;  /* SP_DISK_VOLUME_* */
    uint32_t first; /* in TREE_VOLUMES, which has eight volumes for each node of the mesh's tree */
} sp_disk_volume_tree;
SP_DISK_SIZE(sp_disk_volume_tree, 8);

/* ---- Bounding volumes, the octree and the BSP ----
 * Kinds 40 to 63. */

/* One for each node. */
typedef struct sp_disk_subtree {
    sp_disk_box bounds; /* in world space, of the triangles that are on at or under the node */
    uint32_t object;    /* of the node's own triangles, or none */
    uint32_t billboard; /* the nearest billboard node at or above it, or none */
    uint32_t off;       /* 1 under a switch's child that is not picked at the start */
} sp_disk_subtree;
SP_DISK_SIZE(sp_disk_subtree, 36);

/* With a box's three, these make the thirteen axes of a 26-DOP. They are not of unit length. */
#define SP_DISK_DOP_AXIS_COUNT 10
/* clang-format off */
#define SP_DISK_DOP_AXES                                                                           \
    {{1, 1, 0}, {1, -1, 0}, {1, 0, 1}, {1, 0, -1}, {0, 1, 1}, {0, 1, -1},                          \
     {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {1, -1, -1}}
/* clang-format on */

#define SP_DISK_MAX_HULL_POINTS 256u

/* The triangles of one source node, in their mesh's space: a whole instanced mesh, or one node's
 * part of mesh 0. Each volume encloses them all. */
typedef struct sp_disk_object {
    sp_disk_box box;
    float sphere[4];    /* centre and radius */
    float oriented[12]; /* takes the cube from -1 to 1 to the oriented box */
    float dop[SP_DISK_DOP_AXIS_COUNT][2];
    uint32_t first_hull_point;
    uint32_t hull_point_count;
    uint32_t mesh;
    uint32_t node; /* in mesh 0; elsewhere none */
    uint32_t triangle_count;
    /* An object is a solid if its colliding triangles are closed around some volume. It then has a
     * seed, which is one corner, on each connected piece of them. */
    uint32_t first_seed;
    uint32_t seed_count;
    uint32_t layers;     /* every layer that a colliding triangle has */
    uint32_t solid_root; /* in SOLID_NODES; none if it has no tree */
    uint32_t reserved;
} sp_disk_object;
SP_DISK_SIZE(sp_disk_object, 208);

#define SP_DISK_MAX_OCTREE_DEPTH 24u

/* Nodes are in depth-first order, so a subtree is the run from a node up to its `end`. Each entry
 * is in one node, which need not be a leaf. */
typedef struct sp_disk_octree_node {
    sp_disk_box bounds; /* of the entries at or under it */
    uint32_t end;
    uint32_t first_entry;
    uint32_t entry_count;
    uint32_t reserved;
    uint64_t triangle_count; /* of the entries at or under it that are on at the start */
} sp_disk_octree_node;
SP_DISK_SIZE(sp_disk_octree_node, 48);

#define SP_DISK_ENTRY_MOVABLE 1u    /* as its instance is */
#define SP_DISK_ENTRY_MANY_ITEMS 2u /* its mesh has more than one chunk */

/* In OCTREE_ENTRIES, a cluster of instance 0 or the whole of another instance. In SOLID_ENTRIES, a
 * placed solid. */
typedef struct sp_disk_octree_entry {
    sp_disk_box bounds; /* in world space; around a billboard however it turns */
    uint32_t instance;
    uint32_t first; /* its first item; or the solid's object */
    uint32_t flags; /* SP_DISK_ENTRY_*; 0 for a solid */
    uint32_t triangle_count;
} sp_disk_octree_entry;
SP_DISK_SIZE(sp_disk_octree_entry, 40);

#define SP_DISK_MAX_BSP_DEPTH 64u

/* In place of a child of a solid's node. */
#define SP_DISK_SOLID_OUTSIDE 0xFFFFFFFFu
#define SP_DISK_SOLID_INSIDE 0xFFFFFFFEu
#define SP_DISK_SOLID_UNSURE 0xFFFFFFFDu /* too thin to label: count crossings instead */

/* A plane's front is where x * plane[0] + y * plane[1] + z * plane[2] + plane[3] is 0 or more. */
typedef struct sp_disk_solid_node {
    float plane[4];
    uint32_t child[2]; /* behind, then in front; a later node or an SP_DISK_SOLID_* */
} sp_disk_solid_node;
SP_DISK_SIZE(sp_disk_solid_node, 24);

/* A node of the tree that orders a mesh's blended triangles. Its runs lie in its plane, except in
 * a leaf where the budget ran out. */
typedef struct sp_disk_sorted_node {
    sp_disk_box bounds; /* of the runs at or under it */
    float plane[4];
    uint32_t child[2]; /* behind, then in front; a later node or none */
    uint32_t first_run;
    uint32_t run_count;
} sp_disk_sorted_node;
SP_DISK_SIZE(sp_disk_sorted_node, 56);

/* Triangles of SORTED_CORNERS that were cut from one cluster, and have its traits. */
typedef struct sp_disk_sorted_run {
    uint32_t first_triangle;
    uint32_t triangle_count;
    uint32_t cluster;
} sp_disk_sorted_run;
SP_DISK_SIZE(sp_disk_sorted_run, 12);

/* One for each mesh, if any has blended triangles. The root is the first node. */
typedef struct sp_disk_sorted_tree {
    uint32_t first_node;
    uint32_t node_count;
} sp_disk_sorted_tree;
SP_DISK_SIZE(sp_disk_sorted_tree, 8);

/* ---- Baked light and the sky ----
 * Kinds 64 to 79.
 *
 * An *HDR texel* is a uint32_t in RGB9E5: from the low end, 9 bits each of red, green and blue,
 * then 5 of exponent. A part's value is its bits times 2^(exponent - 24), times a scale that is
 * stored beside the texels. */

#define SP_DISK_MAX_LIGHT_SIDE 4096u
#define SP_DISK_MAX_LIGHT_PAGES 256u

/* The layout of the lightmap, whose pages are all one size. There is one such record. */
typedef struct sp_disk_light_atlas {
    uint32_t width;
    uint32_t height;
    uint32_t page_count;
    uint32_t chart_count;
    float texels_per_metre; /* before any triangle's lightmap_scale */
    float coverage;         /* the area of the triangles over that of the pages */
    uint32_t reserved[2];
} sp_disk_light_atlas;
SP_DISK_SIZE(sp_disk_light_atlas, 32);

/* Where an instance's light lies: at `texel * scale + offset`, on the vertex's page plus `page`.
 * The terrain's record follows the instances'; its `texel` is metres in x and z from its corner. */
typedef struct sp_disk_light_region {
    float scale;
    float offset[2];
    uint32_t page; /* none if the whole instance is lit by probes */
} sp_disk_light_region;
SP_DISK_SIZE(sp_disk_light_region, 16);

/* One for each page, once the light is baked. */
typedef struct sp_disk_light_page {
    float scale;   /* lux for a texel value of 1 */
    float typical; /* the luminance of its lit texels in lux, as a geometric mean; 0 if none */
} sp_disk_light_page;
SP_DISK_SIZE(sp_disk_light_page, 8);

/* The mean direction that a texel's light comes from, in world space and in 127ths. */
typedef struct sp_disk_light_direction {
    int8_t xyz[3]; /* of unit length, or zero */
    int8_t reserved;
} sp_disk_light_direction;
SP_DISK_SIZE(sp_disk_light_direction, 4);

#define SP_DISK_MAX_SHADOW_CHANNELS 4u
#define SP_DISK_MAX_SHADOW_DOORS 3u

/* What a channel of the shadow masks holds: a light's direct light, by way of some doorways. */
typedef struct sp_disk_shadow_channel {
    uint32_t light;                           /* none if the channel is unused */
    uint32_t doors[SP_DISK_MAX_SHADOW_DOORS]; /* nodes in ascending order, and then none */
} sp_disk_shadow_channel;
SP_DISK_SIZE(sp_disk_shadow_channel, 16);

/* The colour that glass has given to a channel's light, in 255ths. Its largest part is 255. */
typedef struct sp_disk_shadow_tint {
    uint8_t rgb[3];
    uint8_t reserved;
} sp_disk_shadow_tint;
SP_DISK_SIZE(sp_disk_shadow_tint, 4);

/* Irradiance for any normal: second-order spherical harmonics, multiplied out as a polynomial
 * with the terms 1, x, y, z, xy, yz, zx, xx - zz and 3yy - 1. */
typedef struct sp_disk_harmonics {
    float scale; /* lux for a coefficient of 1 */
    int16_t coefficients[9][3];
    int16_t reserved;
} sp_disk_harmonics;
SP_DISK_SIZE(sp_disk_harmonics, 60);

#define SP_DISK_PROBE_AXIS_BITS 19u
#define SP_DISK_MAX_PROBE_LEVELS 20u

/* Probes stand at some of the points `origin + (x, y, z) * spacing * 2^level`. PROBE_KEYS names
 * those points in ascending order, each as ((level << 19 | z) << 19 | y) << 19 | x. */
typedef struct sp_disk_probe_lattice {
    float origin[3];
    float spacing;
    uint32_t cells[3]; /* along each axis at level 0 */
    uint32_t level_count;
} sp_disk_probe_lattice;
SP_DISK_SIZE(sp_disk_probe_lattice, 32);

#define SP_DISK_PROBE_BURIED 1u /* inside a solid, and never used */

typedef struct sp_disk_probe {
    float position[3]; /* its lattice point, or a clear place near that */
    uint32_t flags;    /* SP_DISK_PROBE_* */
    sp_disk_harmonics light;
} sp_disk_probe;
SP_DISK_SIZE(sp_disk_probe, 76);

#define SP_DISK_PROBE_OFFSET_STEPS 16384.0f
#define SP_DISK_PROBE_RATIO_STEPS 63.5f
#define SP_DISK_PROBE_NOWHERE INT16_MIN /* in `offset[0]`: buried */

/* The same in less room. PACKED_PROBE_LATTICE and PACKED_PROBE_KEYS place it as the others do. */
typedef struct sp_disk_packed_probe {
    int16_t offset[3];   /* from its lattice point; that many steps make its level's spacing */
    uint16_t mean[3];    /* the first term, in lux: bits 15 to 30 of a float */
    int8_t ratios[8][3]; /* the other terms; that many steps make the mean of the same colour */
} sp_disk_packed_probe;
SP_DISK_SIZE(sp_disk_packed_probe, 36);

#define SP_DISK_MAX_SKY_SIDE 2048u

/* A cube map in SKY_TEXELS, laid out as OpenGL's. There is one such record, or none for black. */
typedef struct sp_disk_sky {
    uint32_t side; /* of a face, in texels */
    float scale;   /* nits for a texel value of 1 */
    sp_disk_harmonics light;
    uint32_t reserved;
} sp_disk_sky;
SP_DISK_SIZE(sp_disk_sky, 72);

/* ---- Light groups and layers ----
 * Kinds 131 to 137 and 184 to 185. The lightmap and the probes are a weighted sum of layers. */

#define SP_DISK_MAX_LIGHT_GROUPS 256u

typedef struct sp_disk_light_group {
    uint32_t name;
    float factor[3];           /* that the pack's other sections already have */
    uint32_t quarter_hours[3]; /* bit i % 32 of word i / 32: it is fully on at i / 4 o'clock */
} sp_disk_light_group;
SP_DISK_SIZE(sp_disk_light_group, 28);

#define SP_DISK_MEMBER_LIGHT 0u
#define SP_DISK_MEMBER_MATERIAL 1u

/* A light or an emissive material that can change, at a factor of 1. */
typedef struct sp_disk_light_member {
    uint16_t kind; /* SP_DISK_MEMBER_* */
    uint16_t bake; /* a light's, while it is in place */
    uint32_t index;
    uint32_t group; /* or none */
    uint32_t node;  /* a light's, if that is movable and the light is baked; otherwise none */
    float color[3]; /* a light's colour, or a material's emission */
    float intensity;
} sp_disk_light_member;
SP_DISK_SIZE(sp_disk_light_member, 32);

/* One of the skies that SKY is the sum of, at a factor of 1. Its side is 1, or that of SKY. */
typedef struct sp_disk_sky_layer {
    sp_disk_sky sky;
    uint32_t group;       /* or none */
    uint32_t first_texel; /* in SKY_LAYER_TEXELS */
} sp_disk_sky_layer;
SP_DISK_SIZE(sp_disk_sky_layer, 80);

#define SP_DISK_MAX_LIGHT_DOORS 32767u

/* A door that stops light, as a rectangle through its closed leaf. In ascending order of node. */
typedef struct sp_disk_light_door {
    uint32_t node;
    float openness; /* 1 */
    float center[3];
    float half_axes[2][3]; /* at right angles, from the centre to two edges */
    float half_thickness;
} sp_disk_light_door;
SP_DISK_SIZE(sp_disk_light_door, 48);

#define SP_DISK_MAX_LIGHT_LAYERS 65535u
#define SP_DISK_LAYER_DOORS 8u

/* Its weight is its group's factor, times 0 if its node has left its place, times a term for each
 * of `doors` up to the first 0: the openness of door d for 2d + 2, and 1 less that for 2d + 3. */
typedef struct sp_disk_light_layer {
    uint32_t group; /* or none, like `node` */
    uint32_t node;
    uint32_t first_patch, patch_count;
    uint32_t first_probe, probe_count; /* in LAYER_PROBES */
    uint16_t doors[SP_DISK_LAYER_DOORS];
} sp_disk_light_layer;
SP_DISK_SIZE(sp_disk_light_layer, 40);

#define SP_DISK_BLOCK_SIDE 8u /* in texels */

#define SP_DISK_PATCH_HDR 0u    /* four rows of HDR texels */
#define SP_DISK_PATCH_TINTED 1u /* one row of bytes, whose squares are the values */

/* One layer's light in one block of the lightmap. If that has directions, three more rows hold
 * their x, y and z: in 64ths, and over the luminance of the texel. */
typedef struct sp_disk_layer_patch {
    uint32_t block; /* counted along the rows of blocks, page after page */
    uint32_t first_row;
    uint16_t layer;
    uint16_t format; /* SP_DISK_PATCH_* */
    float scale[3];  /* lux of each colour for a value of 1 */
} sp_disk_layer_patch;
SP_DISK_SIZE(sp_disk_layer_patch, 24);

typedef struct sp_disk_patch_row {
    uint32_t words[16];
} sp_disk_patch_row;
SP_DISK_SIZE(sp_disk_patch_row, 64);

/* One layer's light at one of PACKED_PROBES, stored as that is. */
typedef struct sp_disk_layer_probe {
    uint32_t probe;
    uint16_t layer;
    uint16_t mean[3];
    int8_t ratios[8][3];
} sp_disk_layer_probe;
SP_DISK_SIZE(sp_disk_layer_probe, 36);

/* ---- Levels of detail ----
 * Kinds 80 to 103. Coarse levels and progressive meshes keep their vertices in the LOD_ streams. */

#define SP_DISK_MAX_LEVELS 32u          /* in one chain, level 0 included */
#define SP_DISK_MAX_LOD_PARENT_DEPTH 8u /* parents above one chunk that a reader follows */

/* What kept a chunk from being simplified further. */
#define SP_DISK_LOD_STOPPED_BY_SHAPE 0u /* it would have lost its shape */
#define SP_DISK_LOD_STOPPED_BY_BORDERS                                                             \
    1u                                   /* most of the points left are shared with other chunks   \
                                          */
#define SP_DISK_LOD_STOPPED_BY_ARTIST 2u /* its levels were given */

/* The coarse levels of a chunk. Chain i belongs to chunk i. Then come the chains of parents, which
 * stand for several chunks as LOD_PARENTS says, and then those made of artists' levels, which
 * LOD_INSTANCE_CHAINS gives to instances. */
typedef struct sp_disk_lod_chain {
    sp_disk_box bounds;   /* what the eye's distance is measured to, in the mesh's space */
    uint32_t first_level; /* the record of level 1 */
    uint32_t level_count; /* without level 0 */
    uint32_t progressive; /* an index into PROGRESSIVE_MESHES, or none */
    uint32_t stopped_by;  /* SP_DISK_LOD_STOPPED_BY_* */
} sp_disk_lod_chain;
SP_DISK_SIZE(sp_disk_lod_chain, 40);

/* Lengths are in the mesh's space. */
typedef struct sp_disk_lod_level {
    float surface_error; /* the largest distance measured between it and level 0 */
    float
        visible_error; /* what selection goes by, sliding colour and light included; never falls */
    uint32_t same_as;  /* the finest level with these triangles; if 0 it has no spans here */
    uint32_t first_span;
    uint32_t span_count;
    uint32_t triangle_count;
} sp_disk_lod_level;
SP_DISK_SIZE(sp_disk_lod_level, 24);

/* The triangles of a coarse level, or the slots of a progressive mesh, that share their traits. */
typedef struct sp_disk_lod_span {
    uint32_t first_triangle;
    uint32_t triangle_count;
    uint32_t traits;
} sp_disk_lod_span;
SP_DISK_SIZE(sp_disk_lod_span, 12);

/* Blended triangles of a coarse level, filed in a node of their mesh's sorted tree. */
typedef struct sp_disk_lod_sorted_run {
    uint32_t node; /* in SORTED_NODES; the runs are in order of this */
    uint32_t chunk;
    uint32_t level; /* its own `same_as` */
    uint32_t traits;
    uint32_t first_triangle; /* in LOD_CORNERS */
    uint32_t triangle_count;
} sp_disk_lod_sorted_run;
SP_DISK_SIZE(sp_disk_lod_sorted_run, 24);

/* A chunk as a base mesh and vertex splits. Its triangles, edits and vertices are each stored in
 * the order that refinement needs them. */
typedef struct sp_disk_progressive_mesh {
    uint32_t first_step; /* the base mesh; each later step is a split */
    uint32_t step_count;
    uint32_t first_span; /* in LOD_SPANS; they divide the reader's index buffer */
    uint32_t span_count;
    uint32_t first_triangle; /* in PROGRESSIVE_TRIANGLES */
    uint32_t first_edit;
    uint32_t first_vertex; /* in the LOD_ streams */
    uint32_t first_parent;
} sp_disk_progressive_mesh;
SP_DISK_SIZE(sp_disk_progressive_mesh, 32);

/* The mesh after a step. Counts run from the mesh's first record of each kind. */
typedef struct sp_disk_progressive_step {
    float error; /* visible error; never rises, and is 0 after the last step */
    uint32_t triangle_count;
    uint32_t edit_count;
    uint32_t vertex_count;
} sp_disk_progressive_step;
SP_DISK_SIZE(sp_disk_progressive_step, 16);

/* A triangle as it is when it appears. It takes the next free slot of its span. */
typedef struct sp_disk_progressive_triangle {
    uint32_t vertex[3];
    uint32_t span; /* among its mesh's */
    uint32_t node; /* as in sp_disk_triangle */
} sp_disk_progressive_triangle;
SP_DISK_SIZE(sp_disk_progressive_triangle, 20);

/* One entry of the index buffer that a split changes. */
typedef struct sp_disk_progressive_edit {
    uint32_t index;
    uint32_t coarse;
    uint32_t fine;
} sp_disk_progressive_edit;
SP_DISK_SIZE(sp_disk_progressive_edit, 12);

/* ---- Visibility ----
 * Kinds 104 to 119. Space is sampled at a lattice of points, which are grouped into cubic tiles and
 * labelled with cells. Sight passes from cell to cell through portals. Release 1.0 wrote the wide
 * form, which starts at VIS_GRID. The packed form starts at VIS_LATTICE. */

#define SP_DISK_VIS_TILE_SIDE 8u /* in lattice points */
#define SP_DISK_VIS_MAX_DEPTH 12u
#define SP_DISK_VIS_MAX_CELLS 0x1000000u

/* Lattice point (i, j, k) lies at origin + spacing * (i, j, k). Boxes count `steps` to a spacing.
 */
typedef struct sp_disk_vis_grid {
    float origin[3];
    float spacing;
    uint32_t points[3]; /* along each axis */
    uint32_t steps;
    uint32_t depth; /* the tree's root is a cube of 2^depth tiles a side */
    uint32_t root;  /* as a child of a node */
    uint32_t zone_count;
    uint32_t reserved;
} sp_disk_vis_grid;
SP_DISK_SIZE(sp_disk_vis_grid, 48);

/* In steps from the grid's origin. */
typedef struct sp_disk_vis_box {
    uint16_t low[3];
    uint16_t high[3];
} sp_disk_vis_box;
SP_DISK_SIZE(sp_disk_vis_box, 12);

#define SP_DISK_VIS_LEAF 0x80000000u

/* A child is a node's index, SP_DISK_VIS_LEAF plus a leaf's index, or none where no cell is stored.
 * Bits 0, 1 and 2 of its place pick the upper half in x, y and z. */
typedef struct sp_disk_vis_node {
    uint32_t children[8];
} sp_disk_vis_node;
SP_DISK_SIZE(sp_disk_vis_node, 32);

/* A point's label counts from `first_cell` in VIS_LEAF_CELLS, where none means no stored cell. */
typedef struct sp_disk_vis_leaf {
    uint32_t first_cell;
    uint32_t labels;     /* a byte offset into VIS_LABELS */
    uint16_t cell_count; /* at least 1 */
    uint16_t label_bits; /* 1, 2 or 4 in a single tile; 0 if every label is 0 */
} sp_disk_vis_leaf;
SP_DISK_SIZE(sp_disk_vis_leaf, 12);

/* Two cells have no points, and no portal leads out of them: all that lies beyond the lattice, and
 * all that lies behind the scenery, from where any item may be seen. */
#define SP_DISK_VIS_OUTSIDE 0u
#define SP_DISK_VIS_BEHIND_GEOMETRY 1u
#define SP_DISK_VIS_FIRST_CELL 2u

/* A row of the PVS has a bit for each item and then one for each zone, stored as run lengths. */
typedef struct sp_disk_vis_cell {
    sp_disk_vis_box bounds; /* of its points */
    uint32_t first_portal;
    uint32_t portal_count;
    uint32_t first_content;
    uint32_t content_count;
    uint32_t zone; /* it shares a bit in the PVS with the cells near it */
    uint32_t row;  /* a byte offset into VIS_ROWS, or none if no row was baked */
} sp_disk_vis_cell;
SP_DISK_SIZE(sp_disk_vis_cell, 36);

/* A portal's heading is 2 * axis if it is crossed towards lower coordinates, one more if towards
 * higher ones, or this if it may be crossed in any direction. */
#define SP_DISK_VIS_ANY_HEADING 6u
#define SP_DISK_VIS_HEADING_BITS 3u

/* One way only: out of the cell that lists it. */
typedef struct sp_disk_vis_portal {
    sp_disk_vis_box bounds;
    uint32_t target; /* the cell, shifted up by SP_DISK_VIS_HEADING_BITS, plus the heading */
    uint32_t door;   /* the node that shuts it, or none */
} sp_disk_vis_portal;
SP_DISK_SIZE(sp_disk_vis_portal, 20);

/* An item that can be seen from within a cell, and a box around the part of it that is near. */
typedef struct sp_disk_vis_content {
    sp_disk_vis_box bounds;
    uint32_t item;
} sp_disk_vis_content;
SP_DISK_SIZE(sp_disk_vis_content, 16);

/* The packed form's one record. */
typedef struct sp_disk_vis_lattice {
    sp_disk_vis_grid grid; /* its root is a child in VIS_TREE */
    float smallest_hole;   /* in metres: nothing that shows through a gap this wide is culled */
    uint32_t reserved[3];
} sp_disk_vis_lattice;
SP_DISK_SIZE(sp_disk_vis_lattice, 64);

/* A child in VIS_TREE is the offset of a node's eight words, SP_DISK_VIS_LEAF plus that of a
 * leaf's, this plus the one cell of all its points, or none. A leaf's first word is 16 times the
 * offset of its labels, in units of this many bytes, plus its cell count less one. Its cells
 * follow. */
#define SP_DISK_VIS_ONE_CELL 0xC0000000u
#define SP_DISK_VIS_LABEL_UNIT 64u

#define SP_DISK_VIS_ZONE_BITS 24u
#define SP_DISK_VIS_MAX_SHIFT 15u

/* Its portals and contents end where the next cell's begin. */
typedef struct sp_disk_vis_packed_cell {
    sp_disk_vis_box bounds; /* of its points */
    uint32_t first_portal;
    uint32_t first_content;
    uint32_t zone;    /* in the low SP_DISK_VIS_ZONE_BITS; the rest are its entries' shift */
    uint32_t rows[2]; /* offsets into VIS_ROWS, or none. Its row is their exclusive or */
} sp_disk_vis_packed_cell;
SP_DISK_SIZE(sp_disk_vis_packed_cell, 32);

#define SP_DISK_VIS_FRAME_BIAS 64
#define SP_DISK_VIS_HAS_DOOR 0x80000000u

/* A portal or a content. Coordinate c is (c - SP_DISK_VIS_FRAME_BIAS) << shift steps from the low
 * corner of its cell's bounds. */
typedef struct sp_disk_vis_entry {
    uint8_t low[3], high[3];
    uint16_t
        value[2]; /* the low half first: an item, or a target and perhaps SP_DISK_VIS_HAS_DOOR */
} sp_disk_vis_entry;
SP_DISK_SIZE(sp_disk_vis_entry, 10);

/* In ascending order of portal. */
typedef struct sp_disk_vis_door {
    uint32_t portal;
    uint32_t node; /* that shuts it */
} sp_disk_vis_door;
SP_DISK_SIZE(sp_disk_vis_door, 8);

/* A placed cluster that is worth drawing into the depth buffer. The most useful come first. */
typedef struct sp_disk_occluder {
    sp_disk_box bounds; /* in world space */
    uint32_t instance;
    uint32_t cluster;
    uint32_t item;
    uint32_t triangle_count;
} sp_disk_occluder;
SP_DISK_SIZE(sp_disk_occluder, 40);

/* ---- Terrain ----
 * Kinds 120 to 127. */

#define SP_DISK_MAX_TERRAIN_SIDE 32768u /* samples */
#define SP_DISK_TERRAIN_PATCH 16u       /* cells along the side of a node at level 0 */

/* A node's `error` is at least this many times that of every node one level down that touches it.
 */
#define SP_DISK_TERRAIN_ERROR_GROWTH 1.3f

/* There is one such record, or none. Sample (column, row), whose value is entry
 * row * columns + column of TERRAIN_HEIGHTS, stands at corner + (column, value, row) * scale. */
typedef struct sp_disk_terrain {
    float corner[3];
    float scale[3]; /* all above 0 */
    uint32_t columns;
    uint32_t rows;
    uint32_t node;
    uint32_t traits;
    uint32_t reserved[2];
} sp_disk_terrain;
SP_DISK_SIZE(sp_disk_terrain, 48);

/* A node at level L covers 16 * 2^L cells each way, and is drawn with every 2^Lth sample. The nodes
 * of level 0 come first, row by row, then those of each level above, up to the one that covers the
 * map. All values are in the unit of the samples. */
typedef struct sp_disk_terrain_node {
    uint16_t low, high;               /* of its samples */
    uint16_t around_low, around_high; /* of those and its eight neighbours' */
    float error; /* the most that it or a neighbour is drawn above or below a sample, or more */
} sp_disk_terrain_node;
SP_DISK_SIZE(sp_disk_terrain_node, 12);

#define SP_DISK_TERRAIN_LIGHT_CELLS 16u /* a light tile has one more texel than this each way */
#define SP_DISK_MAX_TERRAIN_LIGHT_DEPTH 10u

/* A node of TERRAIN_LIGHT_NODES is none where the coarse map serves. With this bit it is a tile,
 * whose first texel's x and y follow from bit 0. Otherwise it is the first of four children. */
#define SP_DISK_TERRAIN_LIGHT_TILE 0x80000000u
#define SP_DISK_TERRAIN_LIGHT_TEXEL_BITS 12u

/* The layout of the terrain's light: its coarse map, and the finer tiles below that. */
typedef struct sp_disk_terrain_light {
    float texels_per_metre; /* of the coarse map */
    uint32_t width, height; /* of the rectangle of the atlas that holds it all */
    uint32_t columns, rows; /* of the roots, which are the first nodes; 0 without tiles */
    uint32_t depth;         /* the level of the finest tiles */
    uint32_t tile_count;
    uint32_t reserved;
} sp_disk_terrain_light;
SP_DISK_SIZE(sp_disk_terrain_light, 32);

/* ---- Fog and particles ----
 * Kinds 128 to 130, and 178 to 180. */

#define SP_DISK_FOG_NONE 0u
#define SP_DISK_FOG_LINEAR 1u
#define SP_DISK_FOG_EXPONENTIAL 2u
#define SP_DISK_FOG_HEIGHT 3u

#define SP_DISK_FOG_OWN_COLOR 1u /* otherwise it takes the sky's */

/* There is one such record, or none for clear air under a still sky. */
typedef struct sp_disk_atmosphere {
    uint32_t fog;   /* SP_DISK_FOG_NONE and so on */
    uint32_t flags; /* SP_DISK_FOG_OWN_COLOR */
    float color[3]; /* nits */
    float start, end;
    float density; /* per metre; for height fog, at `height` */
    float height;
    float falloff;      /* metres of climb that thin height fog by a factor of e */
    float sky_rotation; /* degrees a second, counter-clockwise about +Y */
    uint32_t reserved;
} sp_disk_atmosphere;
SP_DISK_SIZE(sp_disk_atmosphere, 48);

#define SP_DISK_MAX_FOG_ROWS 64u
#define SP_DISK_MAX_FOG_VOLUMES 32u
#define SP_DISK_MAX_FOG_SIDE 256u /* texels along each axis of a density texture */

/* A table takes the place of the atmosphere's formula. Its distances ascend. */
typedef struct sp_disk_fog_row {
    float distance;
    float share; /* of the light that arrives from there */
} sp_disk_fog_row;
SP_DISK_SIZE(sp_disk_fog_row, 8);

#define SP_DISK_FOG_LIT 2u /* a volume's colour is an albedo, for the probes to light */

typedef struct sp_disk_fog_volume {
    sp_disk_box bounds;
    float density;  /* per metre, where its texture is 255 */
    uint32_t flags; /* SP_DISK_FOG_OWN_COLOR, SP_DISK_FOG_LIT, or neither for the atmosphere's */
    float color[3];
    uint32_t first_texel; /* in FOG_TEXELS, where x runs fastest, then z, then y */
    uint32_t size[3];     /* of its texture along x, y and z; all 0 for none */
    uint32_t reserved;
} sp_disk_fog_volume;
SP_DISK_SIZE(sp_disk_fog_volume, 64);

#define SP_DISK_EMITTER_ADDITIVE 1u
#define SP_DISK_MAX_PARTICLES (1u << 20) /* alive at once, for one emitter */

/* `position` and `velocity` are in the space of `node`, or the world's if that is none. */
typedef struct sp_disk_emitter {
    uint32_t node;
    uint32_t texture; /* or none, for a soft disc */
    uint32_t flags;   /* SP_DISK_EMITTER_* */
    uint32_t seed;
    float position[3];
    float radius;
    float velocity[3];
    float spread;
    float acceleration[3];
    float rate;
    float lifetime;
    uint32_t first_size, size_count;   /* in EMITTER_KEYS: a float each */
    uint32_t first_color, color_count; /* the same: four floats each */
    uint32_t reserved;
} sp_disk_emitter;
SP_DISK_SIZE(sp_disk_emitter, 88);

/* ---- Finishes and reflection probes ----
 * Kinds 138 to 145. */

#define SP_DISK_FINISH_TRANSMISSIVE 1u /* its alpha stands for glass, and not for coverage */

/* One for each material, or none if they would all be SP_DISK_DEFAULT_FINISH. */
typedef struct sp_disk_finish {
    float specular; /* scales the Fresnel term of the part that is not metal */
    float f0[3];    /* that term head on, before `specular` */
    float clearcoat;
    float clearcoat_roughness;
    float map_roughness; /* no more than the least in its metallic-roughness map */
    float map_metallic;  /* no less than the most */
    uint32_t flags;      /* SP_DISK_FINISH_* */
    uint32_t reserved;
} sp_disk_finish;
SP_DISK_SIZE(sp_disk_finish, 40);

/* clang-format off */
#define SP_DISK_DEFAULT_FINISH {.specular = 1, .f0 = {0.04f, 0.04f, 0.04f}, .map_metallic = 1}
/* clang-format on */

#define SP_DISK_MAX_REFLECTION_PROBES 192u
#define SP_DISK_MIN_REFLECTION_SIDE 8u /* that of the last level */
#define SP_DISK_MAX_REFLECTION_SIDE 1024u

/* There is one such record, or none. REFLECTION_TEXELS has level 0 of every probe, then level 1 of
 * every probe, and so on. Each is an octahedral map of HDR texels, half as wide as the last. */
typedef struct sp_disk_reflections {
    uint32_t side; /* of level 0; a power of two */
    uint32_t reserved[3];
} sp_disk_reflections;
SP_DISK_SIZE(sp_disk_reflections, 16);

#define SP_DISK_REFLECTION_PROBE_PLACED 1u /* by an artist */
#define SP_DISK_REFLECTION_OUTPOSTS 8u

typedef struct sp_disk_reflection_probe {
    float position[3];
    float scale;     /* nits for a texel value of 1 */
    float axis_x[3]; /* of its box; the third axis is axis_x x axis_y */
    float bias;      /* added to its cost in a blend */
    float axis_y[3];
    uint32_t flags; /* SP_DISK_REFLECTION_PROBE_* */
    float low[3];   /* the box, along its axes from `position` */
    uint32_t reserved;
    float high[3];
    uint32_t reserved_end;
    float outposts[SP_DISK_REFLECTION_OUTPOSTS][3]; /* points in its sight, spread over its room */
} sp_disk_reflection_probe;
SP_DISK_SIZE(sp_disk_reflection_probe, 176);

/* The probes of the lightmap's texels from `first_texel` up to the next run's. */
typedef struct sp_disk_reflection_run {
    uint32_t first_texel; /* an index into LIGHT_TEXELS */
    uint8_t probes[4];    /* ascending; 255 is none */
} sp_disk_reflection_run;
SP_DISK_SIZE(sp_disk_reflection_run, 8);

#define SP_DISK_REFLECTION_LAYER_SIDE 32u

/* The part of what a probe sees that is owed to one light group, or that comes through one door.
 * REFLECTION_LAYER_TEXELS has all the levels of each layer in turn. In ascending order of probe. */
typedef struct sp_disk_reflection_layer {
    uint32_t probe;
    uint32_t group;  /* or none, for the light that is in no group and for a door */
    uint32_t door;   /* its node, or none */
    float scale;     /* nits for a texel value of 1, at a factor of 1 */
    float factor[3]; /* as compiled */
    uint32_t reserved;
} sp_disk_reflection_layer;
SP_DISK_SIZE(sp_disk_reflection_layer, 32);

/* ---- Tiles ----
 * Kinds 158 to 171. An *index* lists the packs of a tiled world, which are named by content. */

#define SP_DISK_TILE_WHOLE 0u    /* one square of the world in full */
#define SP_DISK_TILE_STAND_IN 1u /* what is under it in the tree, merged and simplified */
#define SP_DISK_TILE_LIBRARY 2u  /* what the tiles share; only the first record */

#define SP_DISK_MAX_TILE_LEVEL 32u

/* The records are a forest in depth-first order, so a subtree is the run from one up to its `end`.
 */
typedef struct sp_disk_tile {
    double origin[3];   /* its pack's */
    sp_disk_box bounds; /* about that origin, of all that is at or under it */
    uint64_t size;      /* of its pack; 0 for a stand-in with nothing to draw, which has no file */
    uint8_t name[16];   /* its file's, in lower-case hexadecimal and followed by ".spk" */
    uint32_t checksum;  /* the one in its pack's header */
    uint32_t end;
    uint16_t kind;           /* SP_DISK_TILE_* */
    uint16_t level;          /* 0 unless it is a stand-in; above that of every record under it */
    float error;             /* a stand-in's visible error, as for a level of detail */
    uint64_t triangle_count; /* drawn at full detail, with instances expanded */
} sp_disk_tile;
SP_DISK_SIZE(sp_disk_tile, 96);

/* An index has one such record. Tile (column, row) starts at x = column * side, z = row * side. */
typedef struct sp_disk_tile_grid {
    double side;
    uint32_t reserved[6];
} sp_disk_tile_grid;
SP_DISK_SIZE(sp_disk_tile_grid, 32);

/* Some records of a mesh that several tiles have. The indices in them count from zero. */
typedef struct sp_disk_piece {
    uint64_t offset, size;           /* in PIECE_BYTES */
    uint64_t first_mark, mark_count; /* bytes of PIECE_MARKS, each for four u32 of the piece */
    uint32_t kind;                   /* for information: of the section that it is from */
    uint32_t reserved;
} sp_disk_piece;
SP_DISK_SIZE(sp_disk_piece, 40);

/* A thin tile's pack is its runs, one after another. */
typedef struct sp_disk_tile_run {
    uint64_t key;    /* of a piece in the library; 0 for bytes of the thin tile's own file */
    uint64_t offset; /* of those, from the start of that file */
    uint64_t size;
    uint32_t addends[2]; /* for the piece's words that are marked 1, and 2 */
    uint32_t padding;    /* how many zeros follow it */
    uint32_t reserved;
} sp_disk_tile_run;
SP_DISK_SIZE(sp_disk_tile_run, 40);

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
    X(TEXELS, 25, uint8_t, TEXTURES)                                                               \
    X(LIGHT_RANGES, 26, float, GEOMETRY)

#define SP_BVH_SECTIONS(X)                                                                         \
    X(SBVH_PIECES, 31, sp_disk_sbvh_piece, TREES)                                                  \
    X(BVH_TREES, 32, sp_disk_bvh_tree, TREES)                                                      \
    X(BVH_NODES, 33, sp_disk_bvh_node, TREES)                                                      \
    X(BVH_SLOTS, 34, sp_disk_bvh_slot, TREES)                                                      \
    X(BVH_PARTS, 35, sp_disk_bvh_part, TREES)                                                      \
    X(SBVH_TREES, 36, sp_disk_bvh_tree, TREES)                                                     \
    X(SBVH_NODES, 37, sp_disk_bvh_node, TREES)                                                     \
    X(SBVH_LEAVES, 38, uint32_t, TREES)                                                            \
    X(SBVH_PARTS, 39, sp_disk_sbvh_part, TREES)                                                    \
    X(VOLUME_TREES, 172, sp_disk_volume_tree, TREES)                                               \
    X(TREE_VOLUMES, 173, float, TREES)

#define SP_SPATIAL_SECTIONS(X)                                                                     \
    SP_GEOMETRY_SECTIONS(X, SORTED_, 40, TREES)                                                    \
    X(SORTED_TREES, 48, sp_disk_sorted_tree, TREES)                                                \
    X(SORTED_NODES, 49, sp_disk_sorted_node, TREES)                                                \
    X(SORTED_RUNS, 50, sp_disk_sorted_run, TREES)                                                  \
    X(SUBTREES, 51, sp_disk_subtree, TREES)                                                        \
    X(OBJECTS, 52, sp_disk_object, TREES)                                                          \
    X(OBJECT_POINTS, 53, sp_disk_position, TREES)                                                  \
    X(OCTREE, 54, sp_disk_octree_node, TREES)                                                      \
    X(OCTREE_ENTRIES, 55, sp_disk_octree_entry, TREES)                                             \
    X(SOLID_OCTREE, 56, sp_disk_octree_node, TREES)                                                \
    X(SOLID_ENTRIES, 57, sp_disk_octree_entry, TREES)                                              \
    X(SOLID_NODES, 58, sp_disk_solid_node, TREES)

#define SP_LIGHT_SECTIONS(X)                                                                       \
    X(LIGHT_ATLAS, 64, sp_disk_light_atlas, GEOMETRY)                                              \
    X(LIGHT_REGIONS, 65, sp_disk_light_region, GEOMETRY)                                           \
    X(LIGHT_PAGES, 66, sp_disk_light_page, LIGHT)                                                  \
    X(LIGHT_TEXELS, 67, uint32_t, LIGHT)                                                           \
    X(LIGHT_DIRECTIONS, 68, sp_disk_light_direction, LIGHT)                                        \
    X(PROBE_LATTICE, 69, sp_disk_probe_lattice, LIGHT)                                             \
    X(PROBE_KEYS, 70, uint64_t, LIGHT)                                                             \
    X(PROBES, 71, sp_disk_probe, LIGHT)                                                            \
    X(SKY, 72, sp_disk_sky, GEOMETRY)                                                              \
    X(SKY_TEXELS, 73, uint32_t, GEOMETRY)                                                          \
    X(PACKED_PROBE_LATTICE, 74, sp_disk_probe_lattice, LIGHT)                                      \
    X(PACKED_PROBE_KEYS, 75, uint64_t, LIGHT)                                                      \
    X(PACKED_PROBES, 76, sp_disk_packed_probe, LIGHT)

#define SP_LAYER_SECTIONS(X)                                                                       \
    X(LIGHT_GROUPS, 131, sp_disk_light_group, GEOMETRY)                                            \
    X(LIGHT_MEMBERS, 132, sp_disk_light_member, GEOMETRY)                                          \
    X(SKY_LAYERS, 133, sp_disk_sky_layer, GEOMETRY)                                                \
    X(SKY_LAYER_TEXELS, 134, uint32_t, GEOMETRY)                                                   \
    X(LIGHT_DOORS, 135, sp_disk_light_door, LIGHT)                                                 \
    X(LIGHT_LAYERS, 136, sp_disk_light_layer, LIGHT)                                               \
    X(LAYER_PATCHES, 137, sp_disk_layer_patch, LIGHT)                                              \
    X(PATCH_ROWS, 184, sp_disk_patch_row, LIGHT)                                                   \
    X(LAYER_PROBES, 185, sp_disk_layer_probe, LIGHT)

#define SP_SHADOW_SECTIONS(X)                                                                      \
    X(SHADOW_MASKS, 146, uint8_t, LIGHT)                                                           \
    X(SHADOW_CHANNELS, 147, sp_disk_shadow_channel, LIGHT)                                         \
    X(SHADOW_SET_INDICES, 148, uint8_t, LIGHT)                                                     \
    X(SHADOW_TINTS, 149, sp_disk_shadow_tint, LIGHT)

#define SP_LOD_SECTIONS(X)                                                                         \
    SP_GEOMETRY_SECTIONS(X, LOD_, 80, LOD)                                                         \
    X(LOD_NODES, 88, uint32_t, LOD)                                                                \
    X(LOD_CHAINS, 89, sp_disk_lod_chain, LOD)                                                      \
    X(LOD_LEVELS, 90, sp_disk_lod_level, LOD)                                                      \
    X(LOD_SPANS, 91, sp_disk_lod_span, LOD)                                                        \
    X(LOD_INSTANCE_CHAINS, 92, uint32_t, LOD)                                                      \
    X(PROGRESSIVE_MESHES, 93, sp_disk_progressive_mesh, LOD)                                       \
    X(PROGRESSIVE_STEPS, 94, sp_disk_progressive_step, LOD)                                        \
    X(PROGRESSIVE_TRIANGLES, 95, sp_disk_progressive_triangle, LOD)                                \
    X(PROGRESSIVE_EDITS, 96, sp_disk_progressive_edit, LOD)                                        \
    X(PROGRESSIVE_PARENTS, 97, uint32_t, LOD)                                                      \
    X(LOD_SORTED_CLUSTERS, 98, uint8_t, LOD)                                                       \
    X(LOD_SORTED_RUNS, 99, sp_disk_lod_sorted_run, LOD)                                            \
    X(LOD_PARENTS, 100, uint32_t, LOD)

#define SP_VIS_SECTIONS(X)                                                                         \
    X(VIS_GRID, 104, sp_disk_vis_grid, VISIBILITY)                                                 \
    X(VIS_NODES, 105, sp_disk_vis_node, VISIBILITY)                                                \
    X(VIS_LEAVES, 106, sp_disk_vis_leaf, VISIBILITY)                                               \
    X(VIS_LABELS, 107, uint8_t, VISIBILITY)                                                        \
    X(VIS_CELLS, 108, sp_disk_vis_cell, VISIBILITY)                                                \
    X(VIS_PORTALS, 109, sp_disk_vis_portal, VISIBILITY)                                            \
    X(VIS_CONTENTS, 110, sp_disk_vis_content, VISIBILITY)                                          \
    X(VIS_ROWS, 111, uint8_t, VISIBILITY)                                                          \
    X(VIS_LEAF_CELLS, 112, uint32_t, VISIBILITY)                                                   \
    X(OCCLUDERS, 113, sp_disk_occluder, VISIBILITY)                                                \
    X(VIS_LATTICE, 114, sp_disk_vis_lattice, VISIBILITY)                                           \
    X(VIS_TREE, 115, uint32_t, VISIBILITY)                                                         \
    X(VIS_PACKED_CELLS, 116, sp_disk_vis_packed_cell, VISIBILITY)                                  \
    X(VIS_PACKED_PORTALS, 117, sp_disk_vis_entry, VISIBILITY)                                      \
    X(VIS_PACKED_CONTENTS, 118, sp_disk_vis_entry, VISIBILITY)                                     \
    X(VIS_DOORS, 119, sp_disk_vis_door, VISIBILITY)

#define SP_TERRAIN_SECTIONS(X)                                                                     \
    X(TERRAIN, 120, sp_disk_terrain, TERRAIN)                                                      \
    X(TERRAIN_HEIGHTS, 121, uint16_t, TERRAIN)                                                     \
    X(TERRAIN_NODES, 122, sp_disk_terrain_node, TERRAIN)                                           \
    X(TERRAIN_LIGHT, 123, sp_disk_terrain_light, LIGHT)                                            \
    X(TERRAIN_LIGHT_NODES, 124, uint32_t, LIGHT)

#define SP_EFFECTS_SECTIONS(X)                                                                     \
    X(ATMOSPHERE, 128, sp_disk_atmosphere, EFFECTS)                                                \
    X(EMITTERS, 129, sp_disk_emitter, EFFECTS)                                                     \
    X(EMITTER_KEYS, 130, float, EFFECTS)                                                           \
    X(FOG_TABLE, 178, sp_disk_fog_row, EFFECTS)                                                    \
    X(FOG_VOLUMES, 179, sp_disk_fog_volume, EFFECTS)                                               \
    X(FOG_TEXELS, 180, uint8_t, EFFECTS)

#define SP_REFLECTION_SECTIONS(X)                                                                  \
    X(MATERIAL_FINISHES, 138, sp_disk_finish, GEOMETRY)                                            \
    X(REFLECTIONS, 139, sp_disk_reflections, LIGHT)                                                \
    X(REFLECTION_PROBES, 140, sp_disk_reflection_probe, LIGHT)                                     \
    X(REFLECTION_TEXELS, 141, uint32_t, LIGHT)                                                     \
    X(REFLECTION_RUNS, 142, sp_disk_reflection_run, LIGHT)                                         \
    X(REFLECTION_LAYERS, 143, sp_disk_reflection_layer, LIGHT)                                     \
    X(REFLECTION_LAYER_TEXELS, 144, uint32_t, LIGHT)

#define SP_TILE_SECTIONS(X)                                                                        \
    X(TILE_GRID, 158, sp_disk_tile_grid, GEOMETRY)                                                 \
    X(TILES, 159, sp_disk_tile, GEOMETRY)                                                          \
    X(TEXTURE_KEYS, 160, uint64_t, TEXTURES)                                                       \
    X(PINNED_VERTICES, 161, uint32_t, TREES)                                                       \
    X(SHARED_MESHES, 162, uint32_t, TREES)                                                         \
    X(TILE_FILE_SIZES, 163, uint64_t, GEOMETRY)                                                    \
    X(PIECE_KEYS, 164, uint64_t, GEOMETRY)                                                         \
    X(PIECES, 165, sp_disk_piece, GEOMETRY)                                                        \
    X(PIECE_BYTES, 166, uint8_t, GEOMETRY)                                                         \
    X(PIECE_MARKS, 167, uint8_t, GEOMETRY)                                                         \
    X(TILE_HEAD, 168, uint8_t, GEOMETRY)                                                           \
    X(TILE_RUNS, 169, sp_disk_tile_run, GEOMETRY)

#define SP_SECTIONS(X)                                                                             \
    SP_SCENE_SECTIONS(X)                                                                           \
    SP_BVH_SECTIONS(X)                                                                             \
    SP_SPATIAL_SECTIONS(X)                                                                         \
    SP_LIGHT_SECTIONS(X)                                                                           \
    SP_SHADOW_SECTIONS(X)                                                                          \
    SP_LAYER_SECTIONS(X)                                                                           \
    SP_LOD_SECTIONS(X)                                                                             \
    SP_VIS_SECTIONS(X)                                                                             \
    SP_REFLECTION_SECTIONS(X)                                                                      \
    SP_TILE_SECTIONS(X)                                                                            \
    SP_TERRAIN_SECTIONS(X)                                                                         \
    SP_EFFECTS_SECTIONS(X)

/* SP_SECTION_NODES is the kind, and sp_record_NODES the type of its records. */
#define SP_DECLARE_SECTION(name, kind, record, stage)                                              \
    enum { SP_SECTION_##name = (kind) };                                                           \
    typedef record sp_record_##name;
SP_SECTIONS(SP_DECLARE_SECTION)
#undef SP_DECLARE_SECTION

#endif
