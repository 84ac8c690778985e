/* A two-level traversal: the tree of placements, and then each one's pack.
 *
 * The query stays in the world's space throughout. A placement only adds its transform to those of
 * its pack's instances, so shapes meet stretched placements exactly, and contacts on the seam
 * between two packs are ranked and levelled as they are within one. */
#include "runtime/core/world/world_scope.h"

#include "runtime/core/scene/state.h"
#include "scenepack/terrain.h"

/* Up to this many nodes are searched one by one. A larger subtree goes through its pack's trees. */
#define MAX_LISTED_NODES 16u

/* ---- One placement ---- */

static bool place_frame(sp_traversal *traversal)
{
    sp_world_scope *scope = (sp_world_scope *)traversal->scope;
    const sp_world_entry *entry = scope->entry;
    sp_mesh_frame *frame = &traversal->frame;
    frame->mirrored ^= entry->is_mirrored;
    if (!frame->inverse) {
        frame->transform = (const float *)&entry->to_world;
        frame->inverse = (const float *)&entry->to_pack;
        return sp_world_entry_is_whole(entry);
    }
    if (!sp_world_entry_has_node(entry, frame->node))
        return false;
    sp_transform transform = sp_transform_load(frame->transform);
    sp_transform inverse = sp_transform_load(frame->inverse);
    scope->transform = sp_transform_multiply(&entry->to_world, &transform);
    scope->inverse = sp_transform_multiply(&inverse, &entry->to_pack);
    frame->transform = (const float *)&scope->transform;
    frame->inverse = (const float *)&scope->inverse;
    return true;
}

bool sp_world_scope_select(sp_world_scope *scope, uint32_t index)
{
    const sp_world_entry *entry = scope->entry = &scope->world->entries[index];
    const sp_query_options *given = scope->given;
    bool is_skipped = index == given->skip_placement.index && given->skip_placement.generation;
    scope->options.state = entry->state;
    scope->options.skip_instance = is_skipped ? given->skip_instance : SP_NONE;
    scope->scope.place = entry->is_identity && sp_world_entry_is_whole(entry) ? NULL : place_frame;
    return !is_skipped || given->skip_instance != SP_NONE;
}

static bool enter_placement(sp_world_scope *scope, sp_traversal *traversal, uint32_t index)
{
    bool is_seen = sp_world_scope_select(scope, index);
    traversal->pack = scope->entry->pack;
    traversal->options = &scope->options;
    traversal->placement = (sp_placement_id){index, scope->entry->generation};
    return is_seen;
}

static bool search_entry(const sp_world_scope *scope, sp_traversal *traversal)
{
    const sp_world_entry *entry = scope->entry;
    if (sp_world_entry_is_whole(entry) || entry->end_node - entry->first_node > MAX_LISTED_NODES)
        return scope->search->pack(traversal);
    for (uint32_t node = entry->first_node, instance; node < entry->end_node; node++) {
        const sp_disk_instance *record = sp_world_node_instance(entry, node, &instance);
        if (!scope->search->instance(traversal, record, instance))
            return false;
    }
    return true;
}

/* Such as a stand-in for tiles, which is there only to be drawn. */
static bool is_only_a_picture(const sp_world_scope *scope, uint32_t index)
{
    return !(scope->world->records[index].mask & SP_TRAIT_COLLIDE) && scope->entry->pack &&
           sp_bvh_of(scope->entry->pack).tree_count == 0;
}

static bool visit_placement(sp_traversal *traversal, uint32_t index)
{
    sp_world_scope *scope = (sp_world_scope *)traversal->scope;
    const sp_query_options *tree_options = traversal->options;
    bool going = true;
    if (enter_placement(scope, traversal, index) && !is_only_a_picture(scope, index)) {
        if (!traversal->pack)
            traversal->status = SP_ERR_NOT_LOADED;
        else if (scope->options.state) /* a single node's search would not check it */
            traversal->status = sp_state_check(traversal->pack, scope->options.state);
        going = traversal->status == SP_OK && search_entry(scope, traversal);
    }
    traversal->options = tree_options;
    if (traversal->status == SP_OK)
        return going;
    scope->culprit = traversal->placement;
    return false;
}

static bool visit_tree_leaf(sp_traversal *traversal, uint32_t link)
{
    return visit_placement(traversal, sp_rtree_item_of_link(link));
}

void sp_world_scope_revisit(sp_world_scope *scope, sp_traversal *traversal, uint32_t index,
                            uint32_t instance)
{
    enter_placement(scope, traversal, index);
    if (instance == 0 || instance == SP_TERRAIN) {
        sp_traversal_enter_pack(traversal);
        return;
    }
    const sp_disk_instance *record =
        sp_state_instance(traversal->pack, scope->entry->state, instance);
    if (record)
        sp_traversal_enter(traversal, sp_frame_of_instance(record, instance));
}

/* ---- The world ---- */

/* Searches the placements that have `kind` in their masks. */
static bool search_placements(sp_traversal *traversal, uint32_t kind)
{
    const sp_world_scope *scope = (const sp_world_scope *)traversal->scope;
    sp_query_options tree_options; /* a tree reads nothing else of them */
    tree_options.traits = (scope->given->traits & SP_WORLD_TRAITS) | kind;
    traversal->pack = &scope->world->tree_pack;
    traversal->options = &tree_options;
    bool going = scope->search->tree(traversal, visit_tree_leaf);
    traversal->options = scope->given;
    return going;
}

/* What is not loaded comes last, when the query's reach has shrunk to its answer. */
static sp_status traverse_world(sp_traversal *traversal)
{
    sp_world_scope *scope = (sp_world_scope *)traversal->scope;
    uint32_t lone = scope->world->lone;
    if (lone != SP_NONE && !(scope->given->traits & ~scope->world->records[lone].mask))
        visit_placement(traversal, lone);
    else if (search_placements(traversal, SP_WORLD_LOADED) && scope->world->unloaded_count)
        search_placements(traversal, SP_WORLD_UNLOADED);
    return traversal->status;
}

sp_status sp_world_scope_begin(sp_world_scope *scope, const sp_world *world,
                               const sp_query_options *options, const sp_search *search)
{
    scope->culprit = (sp_placement_id){0};
    options = sp_query_resolve(options);
    if (!options || options->state)
        return SP_ERR_OPTIONS;
    if (options->skip_placement.generation == 0 && options->skip_instance != SP_NONE)
        return SP_ERR_OPTIONS;
    if (options->skip_placement.generation && !sp_world_look_up(world, options->skip_placement))
        return SP_ERR_PLACEMENT;
    scope->scope = (sp_scope){.traverse = traverse_world};
    scope->world = world;
    scope->search = search;
    scope->given = options;
    scope->options = *options;
    return SP_OK;
}
