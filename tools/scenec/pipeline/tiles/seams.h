/* The places where one tile's lightmapped surface goes on in another's. */
#ifndef SP_TILES_SEAMS_H
#define SP_TILES_SEAMS_H

#include "runtime/core/light/light.h"
#include "scenepack/collide.h"
#include "tools/common/base/arena.h"

/* How many texels in from a seam its correction fades out over. */
#define SP_SEAM_FEATHER 3

typedef struct sp_seam_point {
    /* On the seam, and then a texel further in each time. The page is SP_NONE past the surface. */
    sp_atlas_point own[SP_SEAM_FEATHER + 1];
    sp_atlas_point other;
    const sp_pack *neighbour;
} sp_seam_point;

typedef SP_LIST(sp_seam_point) sp_seam_points;

/* Adds points, about half a texel apart, along the seams between two baked tiles. */
void sp_border_points_find(sp_arena *arena, const sp_pack *own, const sp_pack *neighbour,
                           sp_seam_points *points);

/* Where the light of a hit lies in the atlas. False unless it is lit by texel. */
bool sp_locate_hit(const sp_pack *pack, const sp_hit *hit, sp_atlas_point *point);

#endif
