/* The part of the API walk for volume trees and work budgets. It says nothing of a pack that has no
 * volume trees, and nothing that depends on how work is counted. */
#include "tests/golden/api_walk.h"

#include <stdlib.h>
#include <string.h>

static bool has_volume_trees(const api_walk *t)
{
    sp_section section;
    for (uint32_t i = 0; sp_section_get(t->pack, i, &section) == SP_OK; i++)
        if (section.name && strcmp(section.name, "VOLUME_TREES") == 0)
            return true;
    return false;
}

static void compare_on_a_budget(api_walk *t, const sp_query_options *options, uint32_t a,
                                uint32_t b)
{
    uint32_t count, budget = UINT32_MAX, small_budget = api_walk_below(t, 200);
    sp_touching touching, hurried;
    if (DID(t, sp_mesh_pairs, t->pack, a, b, options, NULL, 0, &count) &&
        DID(t, sp_mesh_touches_on_budget, t->pack, a, b, options, &budget, &touching) &&
        DID(t, sp_mesh_touches_on_budget, t->pack, a, b, options, &small_budget, &hurried))
        EXACT(t, "pairs in volume trees", a, b, count, touching,
              hurried == touching || hurried == SP_TOUCHING_PERHAPS);
}

void api_walk_trees(api_walk *t)
{
    if (!has_volume_trees(t))
        return;
    sp_state *state;
    size_t size = sp_state_size(t->pack);
    void *memory = api_walk_memory(size);
    if (memory && DID(t, sp_state_init, t->pack, memory, size, &state)) {
        sp_query_options options = sp_query_defaults();
        options.state = state;
        for (uint32_t round = 0; round < t->rounds; round++) {
            uint32_t a = api_walk_index(t, t->info.node_count);
            uint32_t b = api_walk_index(t, t->info.node_count);
            compare_on_a_budget(t, &options, a, b);
            sp_transform pose = api_walk_transform(t);
            if (DID(t, sp_state_set_transform, t->pack, state, a, &pose) &&
                DID(t, sp_state_update, t->pack, state))
                compare_on_a_budget(t, &options, a, b);
        }
    }
    free(memory);
}
