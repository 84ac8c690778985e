/* Takes a pack's queries through a world. Not part of the public API. */
#ifndef SP_CORE_WORLD_SCOPE_H
#define SP_CORE_WORLD_SCOPE_H

#include "runtime/core/collide/traversal.h"
#include "runtime/core/world/world.h"

typedef struct sp_world_scope {
    sp_scope scope;
    const sp_world *world;
    const sp_search *search;
    const sp_query_options *given;   /* resolved */
    sp_query_options options;        /* those, for the placement that is being searched */
    const sp_world_entry *entry;     /* that placement */
    sp_placement_id culprit;         /* of a failure */
    sp_transform transform, inverse; /* of the instance that is being searched */
} sp_world_scope;

/* Checks the options, which may be NULL. */
sp_status sp_world_scope_begin(sp_world_scope *scope, const sp_world *world,
                               const sp_query_options *options, const sp_search *search);

/* Makes scope->options those for a placement. False if they skip it. */
bool sp_world_scope_select(sp_world_scope *scope, uint32_t index);

/* Puts a traversal that has ended back on one instance of a placement. */
void sp_world_scope_revisit(sp_world_scope *scope, sp_traversal *traversal, uint32_t index,
                            uint32_t instance);

/* A world that is just one pack, where it was compiled, leaves most queries to that pack. This
 * gives the options for that, using `room` if it must, or else NULL. The caller then names the
 * placement in the result, and after a failure asks the long way round, which says why. */
static inline const sp_query_options *sp_world_lone_options(const sp_world *world,
                                                            const sp_query_options *options,
                                                            sp_query_options *room)
{
    options = world->lone == SP_NONE ? NULL : sp_query_resolve(options);
    if (!options || options->state || options->filter || options->skip_placement.generation ||
        options->skip_instance != SP_NONE ||
        options->traits & SP_WORLD_TRAITS & ~world->records[world->lone].mask)
        return NULL;
    if (!world->entries[world->lone].state)
        return options;
    *room = *options;
    room->state = world->entries[world->lone].state;
    return room;
}

static inline void sp_world_name_lone(const sp_world *world, sp_hit *hit)
{
    if (hit->triangle != SP_NONE)
        hit->placement = sp_world_id(world, world->lone);
}

#endif
