/* A stand-in: one simplified mesh, with one texture and a lightmap, for a district of tiles. */
#ifndef SP_TILES_STAND_IN_H
#define SP_TILES_STAND_IN_H

#include "scenepack/lighting.h"
#include "tools/common/geometry/surfaces.h"
#include "tools/scenec/pipeline/tiles/tiling.h"

/* A node of the quadtree. At level 0 it is a tile. */
typedef struct sp_district {
    uint32_t level;
    uint32_t first_tile, end_tile;
    struct sp_district *children;
    uint32_t child_count;
    uint32_t record_count; /* of the index, for it and all under it */
    sp_dbox bounds;
    double origin[3];
    float texel_size; /* metres; 0 without a lightmap */
    float error;
    sp_tile_file file;
} sp_district;

/* Makes a district's file, error and texel size from its children's, or takes them from the cache.
 */
sp_result sp_stand_in_make(const sp_tiling *world, sp_build *build, sp_district *district,
                           bool *was_cached);

/* ---- Its parts ---- */

/* A child, ready for rays. */
typedef struct sp_original {
    sp_pack pack;
    sp_vec3 shift; /* from the stand-in's coordinates to this pack's */
    sp_box bounds; /* in the stand-in's */
    sp_surfaces surfaces;
    sp_lighting *lighting; /* whose pack it is, once light groups are switched; else NULL */
    sp_welded welded;      /* a tile's, before its faces were cut for light; else no meshes */
    sp_source_mesh terrain;
} sp_original;

typedef struct sp_stand_in_job {
    const sp_tiling *world;
    sp_build *build;
    sp_district *district;
    sp_original originals[4];
    sp_indices outside; /* the tiles around it */
} sp_stand_in_job;

/* A triangle's kind is any of these bits. */
enum { SP_STAND_IN_TWO_SIDED = 1, SP_STAND_IN_CUT_OUT = 2, SP_STAND_IN_KINDS = 4 };

/* Its parts share their positions. */
typedef struct sp_stand_in_mesh {
    sp_source_mesh parts[SP_STAND_IN_KINDS];
    float area; /* square metres, with both sides of what has two */
} sp_stand_in_mesh;

/* stand_in_mesh.c: merges the originals, and drops the detail below `*detail` metres. If that
 * leaves too many triangles it drops more, and raises `*detail`. */
sp_result sp_stand_in_simplify(const sp_stand_in_job *job, float *detail, sp_stand_in_mesh *mesh);

/* For each texel of the stand-in's lightmap. */
typedef struct sp_stand_in_paint {
    sp_vec3 *albedos;
    sp_vec3 *exitances; /* pi times the radiance that is seen, emission included */
    bool *holes;        /* where a cut-out lets sight through */
} sp_stand_in_paint;

/* stand_in_paint.c: looks up the originals, up to `reach` metres from the stand-in's surface. */
sp_stand_in_paint sp_stand_in_look_up(const sp_stand_in_job *job, sp_arena *arena,
                                      const sp_pack *pack, float reach);

/* stand_in_light.c: adds the lightmap, if the world has light, to the model that `pack` is a view
 * of. Returns its paint, without the exitances. */
sp_stand_in_paint sp_stand_in_light(sp_stand_in_job *job, const sp_pack *pack, float reach,
                                    sp_model *model);

#endif
