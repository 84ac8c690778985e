/* A chunk's drawn triangles at a chosen detail, for exports. The pack must have been verified. */
#ifndef SP_SCENEDUMP_DETAIL_H
#define SP_SCENEDUMP_DETAIL_H

#include "runtime/core/pack/pack.h"
#include "tools/common/base/arena.h"

/* Zero is level 0. */
typedef struct sp_detail {
    uint32_t level;   /* or the chunk's coarsest */
    bool progressive; /* use `fraction` instead; a chunk with no progressive mesh stays whole */
    double fraction;  /* of the chunk's triangles, or its base mesh if that has more */
} sp_detail;

typedef struct sp_detail_triangle {
    uint32_t vertex[3];
    uint32_t traits;
    uint32_t node; /* as in sp_disk_triangle */
} sp_detail_triangle;

typedef struct sp_detail_triangles {
    sp_geometry_set geometry; /* that the vertices are in */
    sp_detail_triangle *items;
    uint32_t count;
} sp_detail_triangles;

/* In the mesh's own space. Triangles with equal traits are consecutive. `chunk` may be a parent, at
 * a level that has triangles. */
sp_detail_triangles sp_detail_gather(const sp_pack *pack, uint32_t instance, uint32_t chunk,
                                     sp_detail detail, sp_arena *arena);

#endif
