/* Fits a box to the room around a point, by looking round from it. */
#ifndef SP_REFLECTION_BOX_FIT_H
#define SP_REFLECTION_BOX_FIT_H

#include "tools/scenec/reflection/reflection.h"

/* What rays in all directions from one point come to. */
/* Metres. A two-sided back may be a mere sheet, so only one this near is taken for a solid's. */
#define SP_TWO_SIDED_DEPTH 0.6f

typedef struct sp_surroundings {
    sp_vec3 drift; /* toward the middle of the space that is within a few metres */
    float size;    /* metres: the geometric mean of their lengths, with the sky at a fixed one */
    float buried;  /* the share that met the back of a one-sided face, or a near two-sided one */
} sp_surroundings;

sp_surroundings sp_look_around(const sp_pack *pack, sp_vec3 point);

/* How far a unit `direction` is clear from `point`, up to `limit`. */
float sp_clear_distance(const sp_pack *pack, sp_vec3 point, sp_vec3 direction, float limit);

/* A probe at `position`, complete but for its scale and flags. */
sp_disk_reflection_probe sp_fit_probe(const sp_pack *pack, sp_vec3 position);

/* Whether its box is open on all sides, as beside a lone object, and no artist placed it. Such a
 * probe shows only the sky: the object would be put at infinity, and so reflect itself. */
bool sp_probe_is_in_the_open(const sp_disk_reflection_probe *probe);

#endif
