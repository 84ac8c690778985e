/* The planes that bound a view. */
#ifndef SP_CORE_FRUSTUM_H
#define SP_CORE_FRUSTUM_H

#include "runtime/core/base/vec.h"
#include "scenepack/cull.h"

typedef struct sp_frustum {
    sp_vec3 eye;
    sp_plane planes[6 + SP_MAX_CLIP_PLANES]; /* about the eye, where floats are finest */
    uint32_t plane_count;
} sp_frustum;

/* Fills in `resolved` from `options`, which may be NULL, and makes the planes that they and the
 * view call for. SP_ERR_ARGUMENT if either is unusable. */
sp_status sp_frustum_make(const sp_view *view, const sp_cull_options *options,
                          sp_cull_options *resolved, sp_frustum *frustum);

/* The mask of every plane. */
static inline uint32_t sp_frustum_mask(const sp_frustum *frustum)
{
    return (1u << frustum->plane_count) - 1;
}

/* Whether `box` is wholly outside one of the planes in `*mask`. If not, the planes that it is
 * wholly inside leave the mask. */
bool sp_frustum_excludes(const sp_frustum *frustum, sp_box box, uint32_t *mask);

#endif
