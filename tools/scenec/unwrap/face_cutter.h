/* Cuts one instance's faces where its charts must part. */
#ifndef SP_UNWRAP_FACE_CUTTER_H
#define SP_UNWRAP_FACE_CUTTER_H

#include "tools/scenec/unwrap/footings.h"

/* Whether the instance has faces that are too large for a page, or that differ in grade. */
bool sp_needs_grid_cuts(const sp_static_scene *scene, const sp_sizing_field *field,
                        const sp_static_instance *instance);

/* The same surface in the mesh's own space, with `density_scale` and `footing_edges` set. */
sp_welded_mesh sp_cut_instance(sp_arena *arena, sp_arena *scratch, const sp_static_scene *scene,
                               const sp_sizing_field *field, const sp_static_instance *instance,
                               const sp_footings *footings);

#endif
