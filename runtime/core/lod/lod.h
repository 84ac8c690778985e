/* Levels of detail as culling and the tools reach them. Not part of the public API. */
#ifndef SP_CORE_LOD_H
#define SP_CORE_LOD_H

#include "runtime/core/pack/pack.h"
#include "scenepack/lod.h"

/* The chain that a chunk of an instance uses, with its levels in range; or NULL if it has none. */
const sp_disk_lod_chain *sp_lod_chain(const sp_pack *pack, uint32_t instance, uint32_t chunk);

/* A caller's view with every field in range. NULL gives full detail. */
sp_lod_view sp_lod_view_resolve(const sp_lod_view *view);

/* sp_lod_select for a resolved view. A bad index gives level 0. Every level that it names above 0
 * has spans of its own. */
void sp_lod_choose(const sp_pack *pack, const sp_lod_view *view, uint32_t instance, uint32_t chunk,
                   const sp_transform *transform, sp_lod_choice *choice);

/* The spans of a level above 0, or of the coarsest if `level` is beyond it. Their triangles are in
 * LOD_CORNERS and all drawn; their own fields are unchecked. NULL if the level's triangles are
 * those of level 0. An artist's level may have no spans, and yet not be NULL. */
const sp_disk_lod_span *sp_lod_spans(const sp_pack *pack, uint32_t instance, uint32_t chunk,
                                     uint32_t level, uint32_t *count);

#endif
