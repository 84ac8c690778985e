/* Boxes of fog. Not part of the public API. */
#ifndef SP_CORE_FOG_VOLUME_H
#define SP_CORE_FOG_VOLUME_H

#include "scenepack/effects.h"

/* The integral of a volume's density from `eye` to `point`. */
float sp_fog_optical_depth(const sp_fog_volume *volume, sp_vec3 eye, sp_vec3 point);

#endif
