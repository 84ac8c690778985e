/* Turns light into its stored forms. */
#ifndef SP_LIGHT_ENCODE_H
#define SP_LIGHT_ENCODE_H

#include "runtime/core/light/light.h"

/* One HDR texel at a scale of 1. No part may be negative, or reach 2^16. */
uint32_t sp_hdr_texel(sp_vec3 color);

/* Writes `count` HDR texels, and returns the scale that they are stored at. */
float sp_hdr_encode(const sp_vec3 *colors, size_t count, uint32_t *texels);

/* Adds light from `direction` that gives `irradiance` to a surface facing it. */
void sp_harmonics_receive(sp_harmonics *sum, sp_vec3 direction, sp_vec3 irradiance);

sp_disk_harmonics sp_harmonics_encode(const sp_harmonics *light);

/* The direction of a place on a cube map, not of unit length: sp_cube_locate's inverse. */
sp_vec3 sp_cube_direction(sp_cube_point point);

/* The centre of a cube map's texel, and the solid angle that it covers. */
sp_cube_point sp_cube_texel(uint32_t side, uint32_t texel);
float sp_cube_solid_angle(uint32_t side, uint32_t texel);

#endif
