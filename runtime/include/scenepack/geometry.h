/* Vertex and index buffers, and the instances, meshes, chunks and clusters in them. */
#ifndef SCENEPACK_GEOMETRY_H
#define SCENEPACK_GEOMETRY_H

#include "scenepack/pack.h"

#ifdef __cplusplus
extern "C" {
#endif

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
#define SP_TRAIT_LIGHTMAP 256u         /* wants baked light of its own rather than probes */
#define SP_TRAIT_SIMPLIFY 512u         /* may be reduced at a distance */
#define SP_TRAIT_CONVEX 1024u          /* part of its node's convex collision stand-in */
#define SP_TRAIT_TRIGGER 2048u         /* bounds its node's trigger; see sp_sensor_update */
#define SP_TRAIT_SHADOWLESS 8192u      /* movable, and casts no shadow at run time either */
#define SP_TRAIT_NO_REFLECTIONS 16384u /* takes no reflection probes, however glossy */
#define SP_TRAIT_NOT_REFLECTED 32768u  /* reflection probes see through it */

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

#ifdef __cplusplus
}
#endif

#endif
