/* Sills: the texel samples so near to a door that a lookup on its other side reaches them. */
#ifndef SP_LIGHT_SILLS_H
#define SP_LIGHT_SILLS_H

#include "tools/scenec/light/estimate.h"

typedef struct sp_sill {
    uint32_t sample;
    uint32_t door;
    uint32_t beyond[2]; /* the nearest samples behind and before the door that are clear of it */
} sp_sill;

typedef struct sp_sills {
    const sp_doors *doors;
    const sp_texel_samples *samples;
    SP_LIST(sp_sill) list;
    uint32_t *of_samples; /* for each, its place in `list` plus 1, or 0; NULL without doors */
    sp_links *links;      /* the samples' own, but for those that pass through a door */
} sp_sills;

/* Also cuts their jitter, so that all the paths of one start on one side of its door. */
sp_sills sp_sills_find(sp_arena *arena, sp_texel_samples *samples, const sp_doors *doors);

/* For a ray that ended in the texel of `sample`: a sample on the same side of any door as that end,
 * or SP_NONE. `sills` may be NULL. */
uint32_t sp_sills_resolve(const sp_sills *sills, uint32_t sample, const sp_ray *ray,
                          float distance);

/* Light that was taken from a sill of one layer, and belongs to that of `doors`. */
typedef struct sp_sill_light {
    sp_door_set doors;
    uint32_t sample;
    sp_estimate light;
} sp_sill_light;

typedef SP_LIST(sp_sill_light) sp_sill_lights;

/* `light` is the layer of `doors`. Keeps it from showing under any other door that is closed, and
 * adds to `taken` what must come back when that opens. */
void sp_sills_darken(sp_arena *arena, const sp_sills *sills, const sp_door_set *doors,
                     sp_estimate *light, sp_sill_lights *taken);

#endif
