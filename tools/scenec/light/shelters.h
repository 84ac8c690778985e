/* Tells a room from a mere shelter, such as a tent or the space behind a plank. People stand in a
 * room with their eyes set for its light. A shelter they see from outside. */
#ifndef SP_LIGHT_SHELTERS_H
#define SP_LIGHT_SHELTERS_H

#include "tools/scenec/light/texel_samples.h"

typedef enum sp_space {
    SP_SPACE_UNKNOWN,
    SP_SPACE_SHELTER, /* it is small every way */
    SP_SPACE_SKYLIT,  /* it is large, and much of the sky shows */
    SP_SPACE_ROOM
} sp_space;

sp_space sp_space_around(const sp_tracer *tracer, const sp_texel_sample *sample);

/* Whether what stands between two neighbours also parts them above a person's head. */
bool sp_is_parted_by_a_tall_wall(const sp_tracer *tracer, const sp_texel_sample *from,
                                 const sp_texel_sample *to);

#endif
