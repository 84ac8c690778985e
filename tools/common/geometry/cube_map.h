/* The geometry of a cube map's texels. */
#ifndef SP_COMMON_CUBE_MAP_H
#define SP_COMMON_CUBE_MAP_H

#include "runtime/core/light/light.h"

/* The direction of a place on a cube map, not of unit length: sp_cube_locate's inverse. */
sp_vec3 sp_cube_direction(sp_cube_point point);

/* The centre of a cube map's texel, and the solid angle that it covers. */
sp_cube_point sp_cube_texel(uint32_t side, uint32_t texel);
float sp_cube_solid_angle(uint32_t side, uint32_t texel);

#endif
