/* A baked pack's lightmap as one image for each light group, and one for the light in no group. */
#ifndef SP_TILES_LAYERS_H
#define SP_TILES_LAYERS_H

#include "runtime/core/light/layers.h"
#include "tools/common/model/model.h"

/* Finds the patches of any texel. */
typedef struct sp_layered_map {
    const sp_pack *pack;
    uint32_t *first_patches; /* for each block: a patch plus 1, or 0 */
    uint32_t *next_patches;  /* the same for each patch */
} sp_layered_map;

sp_layered_map sp_layered_map_open(sp_arena *arena, const sp_pack *pack);

/* In lux, at a factor of 1 and with every door open. `group` may be SP_NONE, and `texel` counts
 * through all the pages. */
sp_vec3 sp_layered_map_light(const sp_layered_map *map, uint32_t group, uint32_t texel);

bool sp_pack_has_layer_of(const sp_pack *pack, uint32_t group);

/* A new value for what sp_layered_map_light gives. */
typedef struct sp_light_edit {
    uint32_t group, texel;
    sp_vec3 light;
} sp_light_edit;

/* Replaces the sections that hold that light, in the model that the map's pack was opened from. */
void sp_layered_map_edit(sp_build *build, const sp_layered_map *map, const sp_light_edit *edits,
                         size_t count, sp_model *model);

/* The layers of a lightmap that is being made, with one page and no directions. */
typedef struct sp_layer_writer {
    sp_arena *arena;
    uint32_t width, height;
    SP_LIST(sp_disk_light_layer) layers;
    SP_LIST(sp_disk_layer_patch) patches;
    SP_LIST(sp_disk_patch_row) rows;
} sp_layer_writer;

/* Adds a group's light, which is given for every texel. Blocks where it is faint are left out. */
void sp_layer_writer_add(sp_layer_writer *writer, uint32_t group, const sp_vec3 *light);

/* Adds the light that is in no group, where the groups have any, and puts the sections. */
void sp_layer_writer_finish(sp_layer_writer *writer, sp_build *build, const sp_vec3 *light,
                            sp_model *model);

#endif
