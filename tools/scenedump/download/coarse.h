/* The geometry of a download's first previews. */
#ifndef SP_SCENEDUMP_DOWNLOAD_COARSE_H
#define SP_SCENEDUMP_DOWNLOAD_COARSE_H

#include "tools/common/model/model.h"
#include "tools/scenedump/detail.h"

/* What stands for a chunk. The first chunk under a parent has all its triangles. */
typedef struct sp_coarse_pick {
    uint32_t chain; /* its own, a parent's, or SP_NONE if it has no triangles */
    uint32_t level;
} sp_coarse_pick;

/* How far to take each chunk. */
typedef struct sp_coarseness {
    const sp_coarse_pick *picks; /* for each chunk */
    const float *scales;         /* for each mesh, the most that an instance enlarges it */
    float diagonal;              /* of the scene, in metres */
    uint64_t triangle_count;     /* in those levels */
    bool is_sketch;              /* the levels are simplified further, and lose their baked light */
} sp_coarseness;

/* Picks a level of detail for each chunk, or level 0 where there is none. */
sp_coarseness sp_choose_coarseness(sp_arena *arena, const sp_pack *pack);

/* A chunk's drawn triangles at that coarseness. Those with equal traits are consecutive. */
sp_detail_triangles sp_gather_coarse(const sp_pack *pack, const sp_coarseness *how, uint32_t chunk,
                                     sp_arena *arena);

/* Puts into `coarse` the pack's meshes at that coarseness, as their level 0, with the instances
 * and the trees to draw them by. Returns the count of triangles; with 0, nothing is put. */
size_t sp_put_coarse_geometry(sp_build *build, const sp_pack *pack, const sp_coarseness *how,
                              sp_model *coarse);

#endif
