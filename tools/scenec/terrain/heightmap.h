/* Reads heightmaps. */
#ifndef SP_TERRAIN_HEIGHTMAP_H
#define SP_TERRAIN_HEIGHTMAP_H

#include "tools/common/settings/settings.h"

/* Row by row. The file's largest possible value is 65535 here, whatever its depth. */
typedef struct sp_heightmap {
    uint16_t *values;
    uint32_t columns, rows;
} sp_heightmap;

/* The values are in build->arena. */
sp_result sp_heightmap_read(sp_build *build, const sp_terrain_settings *settings,
                            sp_heightmap *map);

#endif
