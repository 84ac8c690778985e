/* A tile among its surroundings, for the stages that must see beyond it. */
#ifndef SP_TILES_AMONG_H
#define SP_TILES_AMONG_H

#include "tools/scenec/pipeline/tiles/surroundings.h"

typedef struct sp_tile_baker {
    const sp_tiling *world;
    const sp_tiling_tile *tile;
    sp_build *build;
    sp_settings settings;
    sp_excerpt own;
    sp_welded welded;
    sp_model model;
    sp_welded around;               /* about the model's origin; no meshes if there is nothing */
    sp_model_section light_corners; /* LIGHT_VERTICES as the unwrapper left them */
    sp_model overlay; /* the sections that differ with the surroundings, once needed */
} sp_tile_baker;

static inline sp_stage_call sp_tile_baker_call(sp_tile_baker *self, sp_welded *welded,
                                               sp_model *model)
{
    return (sp_stage_call){self->build, &self->settings, &self->own.source, welded, model, NULL};
}

/* Fills in `around`, once the tile itself is welded. */
sp_result sp_among_weld(sp_tile_baker *self, sp_excerpt *around);

/* Runs a stage that writes only light, and gives the tile's model what it wrote. */
sp_result sp_among_run(sp_tile_baker *self, const sp_stage *stage);

/* A neighbour picks its own level of detail, so what touches it must never move. */
sp_result sp_among_pin_vertices(sp_tile_baker *self);

#endif
