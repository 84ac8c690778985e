/* Light pools: a few texels that all the vertices of an instance share out among them. They light
 * the shared meshes that have no charts. A probe could not, as it would lie in their own shadow. */
#ifndef SP_UNWRAP_LIGHT_POOLS_H
#define SP_UNWRAP_LIGHT_POOLS_H

#include "tools/scenec/unwrap/face_adjacency.h"

/* A two-sided vertex that faces down is pooled as if it were turned over, so that it can share with
 * those that face up. */
static inline bool sp_is_pooled_by_its_back(const sp_face_adjacency *faces, uint32_t corner)
{
    return faces->items[corner / 3].two_sided &&
           sp_direction_load(&sp_welded_corner(faces->mesh, corner)->normal).y < 0;
}

/* The vertices that are to be pooled. They depend on no density. */
typedef struct sp_pool_vertices {
    SP_LIST(struct sp_pool_vertex) list;
    uint32_t *of_corner; /* an index into the list, or SP_NONE */
} sp_pool_vertices;

/* Zero is none. */
typedef struct sp_light_pools {
    const sp_pool_vertices *vertices;
    uint32_t *texels; /* for each of those; its other side, if it has one, has the next */
    uint32_t texel_count;
} sp_light_pools;

/* Of the faces that are marked `unmapped`, or with `all` of every face that is lit. */
sp_pool_vertices sp_pool_vertices_make(sp_arena *arena, sp_arena *scratch,
                                       const sp_face_adjacency *faces, bool all);

/* `max_texels` is at least 3. */
sp_light_pools sp_light_pools_make(sp_arena *arena, sp_arena *scratch,
                                   const sp_pool_vertices *vertices, uint32_t max_texels);

#endif
