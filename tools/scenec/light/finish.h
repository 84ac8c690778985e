/* The steps from denoised light to stored pages. */
#ifndef SP_LIGHT_FINISH_H
#define SP_LIGHT_FINISH_H

#include "tools/scenec/light/estimate.h"

/* Where a face passes between texels that a lookup blends. It depends on no light. */
typedef struct sp_leaks {
    const sp_texel_samples *samples;
    const bool *enclosed; /* for each sample */
    SP_LIST(struct sp_split) splits;
    /* For each sample, room for sp_stop_leaks: */
    uint32_t *donors;
    float *shares;
    uint8_t *spaces; /* an sp_space, once it has been asked for */
} sp_leaks;

sp_leaks sp_leaks_find(sp_arena *arena, const sp_texel_samples *samples, const bool *enclosed);

/* Keeps light and darkness from being filtered through thin faces. Sets `changed` for each sample
 * that it changes. */
void sp_stop_leaks(sp_build *build, const sp_leaks *leaks, sp_estimate *light, bool *changed);

/* Where one surface goes on in another chart. It depends on no light. */
typedef struct sp_seams {
    const sp_texel_samples *samples;
    SP_LIST(struct sp_border_job) jobs;
} sp_seams;

sp_seams sp_seams_find(sp_build *build, sp_arena *arena, const sp_texel_samples *samples);

/* Makes the two sides of each seam agree, without changing the samples that are `fixed`. */
void sp_stitch(sp_build *build, const sp_seams *seams, const bool *fixed, sp_estimate *light);

/* Light spreads this many texels beyond the samples. */
#define SP_DILATION_RINGS 4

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
