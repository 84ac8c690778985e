/* Turns light into its stored forms. */
#ifndef SP_LIGHT_ENCODE_H
#define SP_LIGHT_ENCODE_H

#include "tools/common/geometry/cube_map.h"
#include "tools/common/model/hdr.h"

sp_disk_harmonics sp_harmonics_encode(const sp_harmonics *light);

#endif
