/* Cuts a welded mesh into chunks, and a chunk into clusters. */
#ifndef SP_MESH_CHUNK_H
#define SP_MESH_CHUNK_H

#include "tools/common/geometry/corners.h"
#include "tools/scenec/mesh/partition.h"

/* Appends one run for each chunk. A centre's id is a triangle of `mesh`. */
void sp_cut_chunks(sp_arena *arena, const sp_welded_mesh *mesh, sp_center_runs *chunks);

/* A chunk in its final order. Triangles and vertices count from its own start. */
typedef struct sp_cut_chunk {
    uint32_t *indices;
    uint32_t *corners;         /* for each vertex, a corner of the welded mesh */
    sp_disk_cluster *clusters; /* those of the same traits together; `chunk` is unset */
    uint32_t triangle_count;
    uint32_t vertex_count;
    uint32_t cluster_count;
} sp_cut_chunk;

typedef struct sp_cluster_input {
    const sp_welded_mesh *mesh;
    const sp_disk_light_vertex *light; /* for each corner of the mesh, or NULL */
    sp_center_run triangles;           /* the chunk; its centres are reordered */
    float longest_side;                /* that a cluster should have */
} sp_cluster_input;

sp_cut_chunk sp_cut_clusters(sp_arena *scratch, sp_arena *results, const sp_cluster_input *input);

#endif
