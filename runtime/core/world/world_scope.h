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

/* The placement of a world that has only one, if the options see all of it and it stands as it was
 * compiled; scope->options are then set for it. Otherwise SP_NONE. */
uint32_t sp_world_scope_lone(sp_world_scope *scope);

#endif
