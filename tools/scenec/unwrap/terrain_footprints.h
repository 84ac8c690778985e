/* The places where other geometry changes the light on the terrain. */
#ifndef SP_UNWRAP_TERRAIN_FOOTPRINTS_H
#define SP_UNWRAP_TERRAIN_FOOTPRINTS_H

#include "scenepack/terrain.h"
#include "tools/common/base/arena.h"
#include "tools/common/model/welded.h"

/* A rectangle of ground, in metres along x and z from the terrain's corner. */
typedef struct sp_ground_footprint {
    float low[2], high[2];
    float blur;    /* metres: the light there has no finer detail */
    uint32_t cost; /* of serving its whole model: 1 for a house, more if it is larger or repeated */
} sp_ground_footprint;

typedef SP_LIST(sp_ground_footprint) sp_ground_footprints;

/* Where the still geometry stands near the ground, and where the suns' shadows of it fall. Lamps
 * play no part, so that moving one changes no layout. */
sp_ground_footprints sp_find_ground_footprints(sp_arena *arena, const sp_pack *pack,
                                               const sp_terrain *terrain, const sp_welded *welded);

#endif
