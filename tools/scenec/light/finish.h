/* The steps from denoised light to stored pages. */
#ifndef SP_LIGHT_FINISH_H
#define SP_LIGHT_FINISH_H

#include "tools/scenec/light/estimate.h"

/* Keeps light and darkness from being filtered through thin faces. Sets `changed` for each sample.
 */
void sp_stop_leaks(sp_build *build, const sp_texel_samples *samples, const bool *enclosed,
                   sp_estimate *light, bool *changed);

/* Makes the two sides of each seam in the atlas agree, without changing the samples that are
 * `fixed`.
 */
void sp_stitch(sp_build *build, const sp_texel_samples *samples, const bool *fixed,
               sp_estimate *light);

/* The geometric mean luminance of the colours that are lit, leaving out stray light in the dark. */
float sp_typical_luminance(const sp_vec3 *colors, size_t count);

/* One page, in its stored form. */
typedef struct sp_page {
    uint32_t *texels;
    sp_disk_light_direction *directions; /* may be NULL */
} sp_page;

/* Fills `page`, spreading the light a few texels beyond the samples. */
sp_disk_light_page sp_page_write(sp_arena *scratch, const sp_texel_samples *samples,
                                 uint32_t number, const sp_estimate *light, sp_page page);

#endif
