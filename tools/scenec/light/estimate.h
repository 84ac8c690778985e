/* The light at each site, from the first paths to the finished pages. */
#ifndef SP_LIGHT_ESTIMATE_H
#define SP_LIGHT_ESTIMATE_H

#include "tools/scenec/light/sites.h"

/* A measure of irradiance. */
typedef struct sp_estimate {
    sp_vec3 color;
    float variance;    /* of `color`, weighed as luminance is */
    sp_vec3 direction; /* the sum of the ways to the light, each times its luminance */
} sp_estimate;

/* Direct light is kept apart from the rest, so that the noise of one does not blur the other. */
enum { SP_LIGHT_SHARP, SP_LIGHT_SOFT, SP_LIGHT_PARTS };

typedef struct sp_site_light {
    sp_estimate parts[SP_LIGHT_PARTS];
    uint32_t cramped; /* 1 if it sees no room around it: if it is dark too, it is likely hidden */
} sp_site_light;

/* Traces the paths of one site. The result depends on nothing but the scene and `index`. */
sp_site_light sp_site_trace(const sp_sites *sites, uint32_t index, uint32_t samples);

/* Smooths each part, which has an entry for each site, as far as its variance warrants. */
void sp_denoise(sp_build *build, const sp_sites *sites, sp_estimate *const parts[SP_LIGHT_PARTS]);

/* Keeps light and darkness from being filtered through thin faces. Sets `changed` for each site. */
void sp_stop_leaks(sp_build *build, const sp_sites *sites, const bool *cramped, sp_estimate *light,
                   bool *changed);

/* Makes the two sides of each seam in the atlas agree, except around the sites that are `fixed`. */
void sp_stitch(sp_build *build, const sp_sites *sites, const bool *fixed, sp_estimate *light);

/* One page, in its stored form. */
typedef struct sp_page {
    uint32_t *texels;
    sp_disk_light_direction *directions; /* may be NULL */
} sp_page;

/* Fills `page`, spreading the light a few texels beyond the sites. */
sp_disk_light_page sp_page_write(sp_arena *scratch, const sp_sites *sites, uint32_t number,
                                 const sp_estimate *light, sp_page page);

#endif
