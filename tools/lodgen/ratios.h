/* Allocating each level's triangles among chunks.
 *
 * A ratio is met by a *pool* of meshes together. All static meshes are one pool, whether they were
 * merged or instanced; a mesh that can move, or is placed alone, is a pool of its own. */
#ifndef SP_LODGEN_RATIOS_H
#define SP_LODGEN_RATIOS_H

#include "tools/common/settings/settings.h"
#include "tools/lodgen/collapse_log.h"

/* How the instances without an artist's levels use a mesh. */
typedef struct sp_mesh_use {
    uint32_t count;
    uint32_t instance; /* one of them */
    float stretch;     /* the most that any enlarges it */
    bool movable;
    bool is_alone; /* it is simplified as if the scene held nothing else */
} sp_mesh_use;

/* One for each mesh. `authored` has an entry for each instance, as LOD_INSTANCE_CHAINS does, or is
 * NULL. */
sp_mesh_use *sp_find_mesh_uses(const sp_pack *pack, const uint32_t *authored, sp_arena *arena);

/* For each chunk, given the collapse logs of all, the step at which to cut each level. */
uint32_t *sp_allocate_ratios(const sp_pack *pack, const sp_mesh_use *uses,
                             const sp_collapse_log *logs, const double *ratios,
                             uint32_t ratio_count, sp_arena *arena);

#endif
