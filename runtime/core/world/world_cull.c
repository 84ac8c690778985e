/* Culls a world with a pack's culler, which it points at each visible placement in turn.
 *
 * The tree of placements is culled first, against the frustum and the sights. What is left is
 * grouped by pack. Copies select whole instances and are batched together. A placement that has a
 * sight, or is the only one of its pack in view, is culled by clusters as a lone pack is. The one
 * with glass that fills most of the view comes last, and its BSP tree orders all that is blended.
 */
#include "runtime/core/base/argument_checks.h"
#include "runtime/core/scene/lbvh.h"
#include "runtime/core/world/world_sight.h"

enum { PREFETCH_DISTANCE = 8, TOO_SMALL = SP_CULL_ALL + 1 };

/* A placement that may be seen. Those of one pack form a list. */
typedef struct visible_placement {
    uint32_t index;
    uint32_t planes; /* of the frustum, that cut it */
    uint32_t next;   /* or SP_NONE */
    bool is_listed;  /* after another */
} visible_placement;

typedef struct world_culler {
    sp_culler culler;
    sp_cull_scope scope;
    const sp_world *world;
    const sp_world_sight *sight;
    sp_frustum frustum; /* in world space */
    sp_view local_view;
    uint32_t localized; /* the placement that the culler's view and frustum are for */
    bool uses_histories;
    visible_placement *visible;
    uint32_t visible_count;
    uint32_t *list_ends; /* a hash table, from a pack to the last of its visible placements */
    uint32_t glazed;     /* which of `visible` comes last, or SP_NONE */
    float glazed_remoteness;
} world_culler;

/* It hides nothing. */
static const sp_sight clear_sight = {0};

/* ---- The culler's placement ---- */

static void enter_culled_placement(sp_culler *culler, uint32_t index, bool localize)
{
    world_culler *state = (world_culler *)culler;
    const sp_world_entry *entry = &state->world->entries[index];
    culler->pack = entry->pack;
    culler->state = entry->state;
    culler->placement = (sp_placement_id){index, entry->generation};
    culler->to_world = entry->is_identity ? NULL : &entry->to_world;
    culler->to_pack = entry->is_identity ? NULL : &entry->to_pack;
    culler->is_mirrored = entry->is_mirrored;
    if (!localize || state->localized == index)
        return;
    state->localized = index;
    sp_world_localize_view(entry, culler->world_view, &state->local_view);
    culler->frustum.eye = state->local_view.eye;
    for (uint32_t i = 0; i < state->frustum.plane_count; i++)
        culler->frustum.planes[i].normal =
            sp_transform_normal(&entry->to_world, state->frustum.planes[i].normal);
}

/* Only by their depth buffers, which take constant time. */
static bool others_hide(const sp_culler *culler, sp_box box)
{
    const sp_world_sight *sight = ((const world_culler *)culler)->sight;
    if (culler->to_world)
        box = sp_transform_box(culler->to_world, box);
    for (uint32_t i = 0; i < sight->count; i++) {
        const sp_sight *other = sight->sights[i];
        if (other != culler->sight && other->occlusion &&
            sp_occlusion_hides(other->occlusion,
                               sp_transform_box(&sight->entries[i]->to_pack, box)))
            return true;
    }
    return false;
}

static const sp_sight *sight_of(const world_culler *state, const sp_world_entry *entry)
{
    for (uint32_t i = 0; i < state->sight->count; i++)
        if (state->sight->entries[i] == entry)
            return state->sight->sights[i];
    return &clear_sight;
}

/* ---- The tree of placements ---- */

static bool is_too_small(const sp_lod_view *lod, sp_box bounds)
{
    if (!(lod->hide_pixels > 0 && lod->pixel_error > 0))
        return false;
    float distance = lod->orthographic ? 1 : sp_box_distance(bounds, lod->eye);
    return sp_v3_length(sp_box_extent(bounds)) * lod->pixel_scale < lod->hide_pixels * distance;
}

static void add_visible(world_culler *state, uint32_t index, sp_box bounds, uint32_t mask,
                        uint32_t planes)
{
    if (mask & SP_WORLD_GLAZED) {
        float remoteness = sp_world_remoteness(bounds, state->frustum.eye);
        if (state->glazed == SP_NONE || remoteness < state->glazed_remoteness) {
            state->glazed = state->visible_count;
            state->glazed_remoteness = remoteness;
        }
    }
    state->visible[state->visible_count++] = (visible_placement){index, planes, SP_NONE, false};
}

/* The SP_CULL_* that hides a box, or TOO_SMALL, or 0 if it may be seen. */
static uint32_t hidden_by(const world_culler *state, sp_box box)
{
    if (is_too_small(&state->culler.lod, box))
        return TOO_SMALL;
    return state->sight->count ? sp_world_sight_hides_box(state->sight, box) : 0;
}

/* Below a hidden node the walk goes on only to count. What it never comes to is out of view. */
static void find_visible(world_culler *state)
{
    const sp_world *world = state->world;
    const uint32_t wanted = (state->culler.options.traits & SP_WORLD_TRAITS) | SP_WORLD_LOADED;
    uint64_t out_of_view = world->triangle_count;
    struct tree_step {
        uint32_t node, planes;
        uint32_t hidden;
    } stack[SP_RTREE_MAX_HEIGHT * SP_DISK_BVH_WIDTH];
    stack[0] = (struct tree_step){world->tree.top.root, sp_frustum_mask(&state->frustum), 0};
    for (uint32_t height = 1; height > 0;) {
        const struct tree_step step = stack[--height];
        const sp_disk_bvh_node *node = &world->tree.nodes[step.node];
        for (uint32_t lane = 0; lane < world->tree.infos[step.node].child_count; lane++) {
            sp_box box = sp_node_child_box(node, lane);
            uint32_t planes = step.planes;
            if ((node->traits[lane] & wanted) != wanted ||
                (planes && sp_frustum_excludes(&state->frustum, box, &planes)))
                continue;
            uint32_t hidden = step.hidden ? step.hidden : hidden_by(state, box);
            uint32_t link = node->links[lane];
            if (!(link & SP_DISK_BVH_LEAF)) {
                stack[height++] = (struct tree_step){link, hidden ? 0 : planes, hidden};
                continue;
            }
            uint32_t triangle_count = world->triangle_counts[sp_rtree_item_of_link(link)];
            out_of_view -= triangle_count;
            if (hidden == TOO_SMALL)
                state->culler.list->counts.tiny += triangle_count;
            if (!sp_cull_count_removed(&state->culler, hidden, triangle_count))
                add_visible(state, sp_rtree_item_of_link(link), box, node->traits[lane], planes);
        }
    }
    state->culler.list->counts.frustum += out_of_view;
}

/* ---- Packs ---- */

static uint32_t hash_table_size(uint32_t count)
{
    return 2 * sp_lbvh_width(count);
}

/* Visible placements lie all over the world's arrays, and are read roughly in order. GCC drops a
 * call that does nothing but prefetch, so this must be inlined. */
SP_INLINE void prefetch_ahead_of(const world_culler *state, uint32_t visible)
{
    uint32_t ahead = sp_min_u32(visible + PREFETCH_DISTANCE, state->visible_count - 1);
    const sp_world_entry *entry = &state->world->entries[state->visible[ahead].index];
    SP_PREFETCH(&entry->pack);
    SP_PREFETCH(&entry->to_world);
}

/* Lists come in the order of their first placements, and so do not depend on any address. */
static void list_by_pack(world_culler *state)
{
    const sp_world_entry *entries = state->world->entries;
    const uint32_t size = hash_table_size(state->visible_count);
    memset(state->list_ends, 0xFF, size * sizeof *state->list_ends);
    for (uint32_t i = 0; i < state->visible_count; i++) {
        prefetch_ahead_of(state, i);
        const sp_world_entry *entry = &entries[state->visible[i].index];
        if (i == state->glazed || sight_of(state, entry) != &clear_sight)
            continue;
        uint32_t slot = (uint32_t)((uint64_t)(uintptr_t)entry->pack * 0x9E3779B97F4A7C15u >> 32);
        uint32_t *end;
        do
            end = &state->list_ends[slot++ & (size - 1)];
        while (*end != SP_NONE && entries[state->visible[*end].index].pack != entry->pack);
        state->visible[i].is_listed = *end != SP_NONE;
        if (*end != SP_NONE)
            state->visible[*end].next = i;
        *end = i;
    }
}

static const sp_world_entry *begin_placement(world_culler *state, const visible_placement *visible,
                                             bool localize)
{
    const sp_world_entry *entry = &state->world->entries[visible->index];
    enter_culled_placement(&state->culler, visible->index, localize);
    state->culler.lod.history = state->uses_histories && entry->has_history
                                    ? state->world->records[visible->index].placement.history
                                    : NULL;
    if (entry->state && state->culler.status == SP_OK)
        state->culler.status = sp_state_check(entry->pack, entry->state);
    return entry;
}

static void select_copy(world_culler *state, const visible_placement *visible)
{
    sp_culler *culler = &state->culler;
    const sp_pack *pack = culler->pack;
    /* One chunk has the bounds that have been tested already, and is no billboard. */
    bool has_parts = SP_COUNT(pack, INSTANCES) > 1 || culler->merged->chunk_count > 1;
    const sp_world_entry *entry = begin_placement(state, visible, has_parts);
    bool is_whole = sp_world_entry_is_whole(entry);
    uint32_t end = is_whole ? SP_COUNT(pack, INSTANCES) : entry->end_node;
    for (uint32_t i = entry->first_node; i < end && culler->status == SP_OK; i++) {
        uint32_t index = is_whole ? i : SP_ARRAY(pack, NODES)[i].instance;
        const sp_disk_instance *instance = sp_state_instance(pack, entry->state, index);
        if (instance && sp_instance_is_on(instance))
            sp_cull_select_instance(culler, index, instance, has_parts ? visible->planes : 0);
    }
}

/* Selects and batches a list of placements. */
static void cull_list(world_culler *state, uint32_t first)
{
    sp_culler *culler = &state->culler;
    const visible_placement *visible = &state->visible[first];
    const sp_world_entry *entry = begin_placement(state, visible, true);
    culler->by_clusters = false;
    if (!sp_cull_begin_pack(culler))
        return;
    culler->sight = sight_of(state, entry);
    state->scope.hides = NULL;
    if (visible->next == SP_NONE && sp_world_entry_is_whole(entry)) {
        if (state->sight->count > (culler->sight != &clear_sight))
            state->scope.hides = others_hide;
        sp_cull_select_pack(culler, visible->planes);
        if (first != state->glazed)
            sp_cull_add_merged_layer(culler);
    } else {
        const uint64_t steps = culler->steps_left;
        for (uint32_t i = first; i != SP_NONE; i = state->visible[i].next) {
            prefetch_ahead_of(state, i);
            culler->steps_left = steps;
            select_copy(state, &state->visible[i]);
        }
    }
    sp_cull_add_opaque(culler);
}

/* ---- The call ---- */

/* The sight comes first. Returns the size of it all. */
static uint64_t lay_out_world_culler(world_culler *state, char *memory)
{
    const sp_world *world = state->world;
    uint64_t visible = ((uint64_t)sp_world_sight_size(world) / 8 + 1) * 8;
    uint64_t ends = visible + (uint64_t)world->placement_count * sizeof *state->visible;
    uint64_t rest = ends + (uint64_t)hash_table_size(world->placement_count) * sizeof(uint32_t);
    if (memory) {
        state->visible = (visible_placement *)(memory + visible);
        state->list_ends = (uint32_t *)(memory + ends);
    }
    return sp_cull_lay_out(&state->culler, world->cull_limits, memory, rest);
}

size_t sp_world_cull_scratch_size(const sp_world *world)
{
    uint64_t size = lay_out_world_culler(&(world_culler){.world = world}, NULL);
    return size < SIZE_MAX ? (size_t)size : SIZE_MAX;
}

/* As sp_frustum_make, but it says which argument is wrong. */
static sp_status make_world_frustum(const sp_view *view, const sp_cull_options *options,
                                    sp_cull_options *resolved, sp_frustum *frustum)
{
    if (sp_frustum_make(view, options, resolved, frustum) == SP_OK)
        return resolved->lod && resolved->lod->history ? SP_ERR_OPTIONS : SP_OK;
    return sp_frustum_make(view, NULL, resolved, frustum) == SP_OK ? SP_ERR_OPTIONS : SP_ERR_VIEW;
}

sp_status sp_world_cull(const sp_world *world, const sp_view *view, const sp_cull_options *options,
                        void *scratch, size_t scratch_size, sp_draw_list *list)
{
    sp_draw_list_clear(list);
    world_culler state = {.culler = {.scope = &state.scope,
                                     .world_view = view,
                                     .list = list,
                                     .view = &state.local_view},
                          .scope.enter = enter_culled_placement,
                          .world = world,
                          .localized = SP_NONE,
                          .glazed = SP_NONE};
    sp_culler *culler = &state.culler;
    sp_status status = make_world_frustum(view, options, &culler->options, &state.frustum);
    if (status != SP_OK)
        return status;
    if (!sp_memory_suits(scratch, scratch_size, sp_world_cull_scratch_size(world)))
        return SP_ERR_MEMORY;
    lay_out_world_culler(&state, scratch);
    culler->frustum = state.frustum;
    culler->lod = sp_lod_view_resolve(culler->options.lod);
    state.uses_histories =
        culler->options.lod && (culler->lod.hysteresis > 0 || culler->lod.fade_seconds > 0);
    state.sight =
        sp_world_sight_make(world, view->eye, view, &state.frustum, sp_cull_sight_methods(culler),
                            culler->options.traits, scratch);

    find_visible(&state);
    if (state.visible_count == 0)
        return SP_OK;
    list_by_pack(&state);
    for (uint32_t i = 0; i < state.visible_count; i++)
        if (!state.visible[i].is_listed && i != state.glazed)
            cull_list(&state, i);
    culler->by_clusters = false;
    if (state.glazed != SP_NONE)
        cull_list(&state, state.glazed);
    if (culler->status == SP_OK)
        sp_cull_add_blended(culler);
    return sp_cull_finish(culler);
}

sp_status sp_world_terrain_select(const sp_world *world, sp_placement_id id, const sp_view *view,
                                  const sp_cull_options *options, sp_terrain_patch *patches,
                                  uint32_t capacity, uint32_t *count)
{
    *count = 0;
    const sp_world_entry *entry = sp_world_look_up(world, id);
    sp_cull_options local;
    sp_frustum frustum;
    sp_status status =
        entry ? make_world_frustum(view, options, &local, &frustum) : SP_ERR_PLACEMENT;
    if (status != SP_OK || !entry->pack || !sp_world_entry_is_whole(entry) ||
        (world->records[id.index].mask & local.traits) != local.traits)
        return status;

    sp_view local_view;
    if (!sp_world_localize_view(entry, view, &local_view))
        local.methods &= ~SP_CULL_FRUSTUM;
    for (sp_plane *plane = local.clip_planes; plane < local.clip_planes + local.clip_plane_count;
         plane++) {
        plane->offset += sp_v3_dot(plane->normal, sp_transform_column(&entry->to_world, 3));
        plane->normal = sp_transform_normal(&entry->to_world, plane->normal);
    }
    sp_lod_view lod;
    if (local.lod) {
        lod = *local.lod;
        lod.eye = sp_transform_point(&entry->to_pack, lod.eye);
        lod.pixel_scale *= lod.orthographic ? sp_transform_stretch(&entry->to_world) : 1;
        local.lod = &lod;
    }
    status = sp_terrain_select(entry->pack, &local_view, &local, patches, capacity, count);
    return status == SP_ERR_ARGUMENT ? SP_ERR_VIEW : status;
}
