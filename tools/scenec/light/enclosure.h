/* Whether a point is in a room, or in a hollow that nobody sees, judged by what its rays meet. */
#ifndef SP_LIGHT_ENCLOSURE_H
#define SP_LIGHT_ENCLOSURE_H

#include "tools/scenec/light/tracer.h"

/* What the first rays have met, counted as if none were guided. Zero is no rays. */
typedef struct sp_enclosure {
    float seen[SP_HIT_CLASS_COUNT];
    float weight, clearance; /* sums over the rays */
    float behind_level;      /* backs of one-sided floors and ceilings */
} sp_enclosure;

/* `texel_size` is in metres. */
void sp_enclosure_add(sp_enclosure *found, const sp_tracer *tracer, const sp_hit *hit,
                      sp_vec3 direction, float texel_size, float weight);

bool sp_is_enclosed(const sp_enclosure *found, float path_count);

#endif
