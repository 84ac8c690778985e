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
    uint32_t buried; /* 1 if it saw only the inside of a solid */
} sp_site_light;

/* Traces the paths of one site. The result depends on nothing but the scene and `index`. */
sp_site_light sp_site_trace(const sp_sites *sites, uint32_t index, uint32_t samples);

/* Smooths `light`, which has an entry for each site, as far as its variance warrants. */
void sp_denoise(sp_build *build, const sp_sites *sites, sp_estimate *light, uint32_t level_count);

/* Darkens the texels that a lookup on the far side of a thin wall would touch. */
void sp_stop_leaks(sp_build *build, const sp_sites *sites, const bool *buried, sp_estimate *light);

/* Makes the two sides of each seam in the atlas agree. */
void sp_stitch(sp_build *build, const sp_sites *sites, const bool *buried, sp_estimate *light);

/* One page of a receiver, in its stored form. */
typedef struct sp_page {
    uint32_t *texels;
    sp_disk_light_direction *directions; /* may be NULL */
} sp_page;

/* Fills `page`, spreading the light a few texels beyond the sites. */
sp_disk_light_page sp_page_write(sp_arena *scratch, const sp_sites *sites,
                                 const sp_receiver *receiver, uint32_t number, const bool *buried,
                                 const sp_estimate *light, sp_page page);

#endif
