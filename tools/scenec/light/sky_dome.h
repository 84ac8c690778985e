/* Finds the painted dome or box that an artist has put round a scene for a sky. */
#ifndef SP_LIGHT_SKY_DOME_H
#define SP_LIGHT_SKY_DOME_H

#include "tools/common/model/source.h"

/* Lets sunlight through it, and says so. The rules must have been applied to `source`. */
void sp_open_sky_dome(sp_build *build, sp_source *source);

#endif
