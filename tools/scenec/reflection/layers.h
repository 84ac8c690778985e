/* The coarse layers by which probes follow light groups and doors. */
#ifndef SP_REFLECTION_LAYERS_H
#define SP_REFLECTION_LAYERS_H

#include "tools/scenec/reflection/view.h"

/* Adds the layers that matter most, up to `max_size` bytes, and returns the bytes that they take. A
 * pack whose light cannot change gets none. */
size_t sp_capture_layers(sp_build *build, const sp_surfaces *surfaces, size_t max_size,
                         sp_model *model);

#endif
