/* Turns light into its stored forms. */
#ifndef SP_LIGHT_ENCODE_H
#define SP_LIGHT_ENCODE_H

#include "tools/common/model/hdr.h"

sp_disk_harmonics sp_harmonics_encode(const sp_harmonics *light);

/* The direction of a place on a cube map, not of unit length: sp_cube_locate's inverse. */
sp_vec3 sp_cube_direction(sp_cube_point point);

/* The centre of a cube map's texel, and the solid angle that it covers. */
sp_cube_point sp_cube_texel(uint32_t side, uint32_t texel);
float sp_cube_solid_angle(uint32_t side, uint32_t texel);

#endif
