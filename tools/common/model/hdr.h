/* Turns colours into a pack's HDR texels. */
#ifndef SP_COMMON_HDR_H
#define SP_COMMON_HDR_H

#include "runtime/core/light/light.h"

/* Writes `count` HDR texels, and returns the scale that they are stored at. */
float sp_hdr_encode(const sp_vec3 *colors, size_t count, uint32_t *texels);

#endif
