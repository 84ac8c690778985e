/* All that a layered bake knows before it looks at any light. Every light group shares it. */
#ifndef SP_LIGHT_SITE_H
#define SP_LIGHT_SITE_H

#include "tools/scenec/light/finish.h"
#include "tools/scenec/light/layer_store.h"
#include "tools/scenec/light/radiosity.h"
#include "tools/scenec/light/sills.h"

typedef struct sp_site {
    sp_build *build;
    const sp_light_settings *settings;
    uint32_t quality;
    const sp_texel_samples *samples;
    sp_texel_samples parted; /* the same, with no link through a door */
    sp_doors doors;
    sp_sills sills;
    sp_elements elements;
    sp_transport transport;
    bool *enclosed; /* for each sample */
    sp_leaks leaks;
    sp_seams seams;
    sp_patch_layout layout;
} sp_site;

/* Bakes the layers of one group into `stored`, which is allocated from `arena`. False if this
 * process is a shard, and has only stored its share. `store` may be NULL. */
bool sp_bake_layers(const sp_site *site, const sp_group_light *group, const sp_work_store *store,
                    sp_arena *arena, sp_stored_layers *stored);

#endif
