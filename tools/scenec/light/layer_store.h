/* Layers of light in their stored form. */
#ifndef SP_LIGHT_LAYER_STORE_H
#define SP_LIGHT_LAYER_STORE_H

#include "tools/common/model/model.h"
#include "tools/scenec/light/estimate.h"

/* Which sample each texel of the lightmap shows. */
typedef struct sp_patch_layout {
    const sp_texel_samples *samples;
    bool has_directions;
    uint32_t block_count;
    /* For each block, row by row: a sample, with SP_DILATED set if it is another texel's; or
     * SP_NONE. */
    uint32_t (*shown)[SP_BLOCK_TEXELS];
} sp_patch_layout;

#define SP_DILATED 0x80000000u

sp_patch_layout sp_patch_layout_make(sp_arena *arena, const sp_texel_samples *samples,
                                     bool has_directions);

/* The four sections, of one group or of several. Zero is empty. */
typedef struct sp_stored_layers {
    SP_LIST(sp_disk_light_layer) layers;
    SP_LIST(sp_disk_layer_patch) patches;
    SP_LIST(sp_disk_patch_row) rows;
    SP_LIST(sp_disk_layer_probe) probes;
} sp_stored_layers;

/* A layer is begun, given its patches and probes, and ended. One that got none is dropped. Its
 * group and node are left for sp_stored_layers_add. */
void sp_store_layer_begin(sp_arena *arena, const sp_door_set *doors, sp_stored_layers *stored);
void sp_store_layer_end(sp_stored_layers *stored);

/* `light` and `tolerances`, which are in lux, have an entry for each sample. */
void sp_store_layer_patches(sp_arena *arena, const sp_patch_layout *layout,
                            const sp_estimate *light, const float *tolerances,
                            sp_stored_layers *stored);

void sp_store_layer_probe(sp_arena *arena, uint32_t probe, const sp_harmonics *light, float gain,
                          sp_stored_layers *stored);

sp_bytes sp_stored_layers_serialise(sp_arena *arena, const sp_stored_layers *stored);

/* Adds one group's serialised layers to those of the whole scene. */
void sp_stored_layers_add(sp_arena *arena, sp_bytes serialised, uint32_t group, uint32_t node,
                          sp_stored_layers *all);

/* Adds the layers, and the lightmap that is their sum, to a model that has its probes' places.
 * `all` is in build->arena. */
void sp_stored_layers_put(sp_build *build, const sp_patch_layout *layout,
                          const sp_stored_layers *all, sp_model *model);

#endif
