/* The mesh stage: from the artist's scene to level 0, in two halves with unwrapping between. */
#ifndef SP_MESH_MESH_H
#define SP_MESH_MESH_H

#include "tools/common/model/model.h"
#include "tools/common/model/welded.h"
#include "tools/common/settings/settings.h"

/* Chooses the origin, adds the scene graph, the lights, the cameras and the materials to `model`,
 * and merges, cleans and welds the geometry into `welded`. Textures get only their names. */
sp_result sp_mesh_weld(sp_build *build, const sp_mesh_settings *settings, const sp_source *source,
                       sp_welded *welded, sp_model *model);

/* Cuts the welded geometry into chunks and clusters and adds level 0 to `model`. If the model has
 * LIGHT_VERTICES they are one for each corner of the welded geometry, and become one for each
 * vertex. */
sp_result sp_mesh_finish(sp_build *build, const sp_welded *welded, sp_model *model);

#endif
