/* The path guides of one work item. Its samples belong to several surfaces, and each wants its own.
 */
#ifndef SP_LIGHT_GUIDE_POOL_H
#define SP_LIGHT_GUIDE_POOL_H

#include "tools/scenec/light/path_guide.h"
#include "tools/scenec/light/texel_samples.h"

#define SP_GUIDE_COUNT 32u

typedef struct sp_pooled_guide {
    sp_path_guide guide;
    sp_frame frame; /* that its map was begun in */
    const sp_texel_sample *last_served;
    uint32_t path_count; /* since its last update */
} sp_pooled_guide;

/* Zero is an empty pool. */
typedef struct sp_guide_pool {
    uint32_t count;
    sp_pooled_guide guides[SP_GUIDE_COUNT];
} sp_guide_pool;

/* A guide for `path_count` paths from `sample`. Samples must be served in the order of their list.
 */
sp_pooled_guide *sp_guide_pool_serve(sp_guide_pool *pool, const sp_texel_sample *sample,
                                     uint32_t path_count);

/* The frame around `normal` that is nearest to the guide's own, in which its map holds. */
sp_frame sp_guide_frame(const sp_pooled_guide *pooled, sp_vec3 normal);

#endif
