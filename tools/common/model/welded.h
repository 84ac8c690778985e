/* Geometry on its way to level 0: merged, cleaned and welded, but not yet cut into chunks.
 *
 * The unwrapper works on this. Meshes and instances already have their final indices. */
#ifndef SP_COMMON_WELDED_H
#define SP_COMMON_WELDED_H

#include "formats/spk.h"

#include <stdbool.h>

/* Every attribute of a vertex. A missing one is zero, but for colour, which is white. */
typedef struct sp_welded_vertex {
    sp_disk_position position;
    sp_disk_direction normal;
    sp_disk_direction tangent;
    sp_disk_uv uvs[2];
    sp_disk_color color;
} sp_welded_vertex;

/* It has an area, though perhaps a tiny one. */
typedef struct sp_welded_triangle {
    uint32_t vertex[3]; /* within its mesh */
    uint32_t traits;
    uint32_t node;       /* its source in mesh 0; elsewhere SP_NONE */
    float density_scale; /* its share of the lightmap's density, by need; 1 if that is uniform */
    uint8_t
        footing_edges; /* bit k: a wall stands on the edge from corner k, so charts part there */
    bool has_uvs1;     /* the artist gave it a second UV set */
} sp_welded_triangle;

/* A node's triangles are consecutive, and share no vertex with another node's. */
typedef struct sp_welded_mesh {
    sp_welded_vertex *vertices;
    sp_welded_triangle *triangles;
    uint32_t vertex_count;
    uint32_t triangle_count;
    bool keep_whole; /* an artist's level of detail, which must be one chunk */
    /* Other tiles have it too, so each stage should make of it what it does there. Its triangles
     * then keep a `density_scale` of 1, and this one stands for them all. */
    bool is_shared;
    float density_scale;
} sp_welded_mesh;

typedef struct sp_welded {
    sp_welded_mesh *meshes; /* mesh 0 is the merged static geometry */
    uint32_t mesh_count;
    sp_disk_instance *instances; /* complete but for `first_item` */
    uint32_t instance_count;
    const sp_disk_traits *traits;
    uint32_t traits_count;
    uint32_t terrain_node; /* SP_DISK_NONE if there is no terrain, or a rule has left it out */
    uint32_t terrain_traits;
} sp_welded;

#endif
