/* Packs rasterised charts of any outline into pages of one size. */
#ifndef SP_UNWRAP_CHART_PACKING_H
#define SP_UNWRAP_CHART_PACKING_H

#include "tools/common/base/arena.h"
#include "tools/common/geometry/footprint.h"

#include <stdbool.h>

typedef struct sp_atlas_slot {
    uint16_t x, y;
    uint32_t page;
} sp_atlas_slot;

typedef struct sp_chart_image {
    const uint8_t *mask; /* width * height, not 0 where it has a texel; NULL for a rectangle */
    uint32_t width, height;
    bool may_rotate;
    bool two_sided; /* it needs two slots, with the same rotation */

    uint32_t rotation; /* the results: quarter turns, and the low corner after turning */
    sp_atlas_slot slots[2];
} sp_chart_image;

typedef struct sp_atlas_size {
    uint32_t width, height, page_count;
} sp_atlas_size;

/* Places the images with a free texel between any two, and then `vertex_texel_count` texels for
 * vertices in what is left. No image may be longer than SP_DISK_MAX_LIGHT_SIDE, and no page will
 * be. */
sp_atlas_size sp_pack_charts(sp_arena *scratch, sp_chart_image *images, size_t count,
                             sp_atlas_slot *vertex_texels, size_t vertex_texel_count);

/* About how many texels sp_pack_charts will need, found far sooner. */
double sp_estimate_chart_packing(const sp_chart_image *images, size_t count,
                                 size_t vertex_texel_count);

/* Where a point of the image lies after that many quarter turns. */
sp_vec2 sp_chart_image_rotate(const sp_chart_image *image, uint32_t rotation, sp_vec2 point);

#endif
