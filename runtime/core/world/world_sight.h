/* Views and sights of a world, as culling reads them. Not part of the public API. */
#ifndef SP_CORE_WORLD_SIGHT_H
#define SP_CORE_WORLD_SIGHT_H

#include "runtime/core/world/world.h"

/* Enough for the tiles round a corner. Each costs about as much as culling a small level. */
#define SP_WORLD_SIGHTS 4u

/* The sights, each in its own pack's space, of the placements that hide most. */
struct sp_world_sight {
    _Alignas(uint64_t) uint32_t count; /* as the sights, which follow it, must be */
    const sp_world_entry *entries[SP_WORLD_SIGHTS];
    const sp_sight *sights[SP_WORLD_SIGHTS];
};

/* Orders placements by how much of an eye's view they fill, the most first. Below 0 if the eye is
 * within the bounds, and below 1 if it is no further off than they are wide. */
float sp_world_remoteness(sp_box bounds, sp_vec3 eye);

/* The view in the entry's pack. Returns false if the entry stretches or shears, so that no view
 * there has the same edges; its eye and its direction are still right. */
bool sp_world_localize_view(const sp_world_entry *entry, const sp_view *view, sp_view *local);

/* `view` and `frustum` are NULL for an eye that looks in every direction. Only placements that have
 * all of `traits` count. The memory has been checked. */
sp_world_sight *sp_world_sight_make(const sp_world *world, sp_vec3 eye, const sp_view *view,
                                    const sp_frustum *frustum, uint32_t methods, uint32_t traits,
                                    void *memory);

/* As sp_sight_hides_box. */
uint32_t sp_world_sight_hides_box(const sp_world_sight *sight, sp_box box);

#endif
