/* Hierarchical view-frustum culling with plane masking (Assarsson and Moller, "Optimized View
 * Frustum Culling Algorithms for Bounding Boxes", 2000).
 *
 * The octree is walked from its root with a mask of the planes that still cut the branch, so a
 * branch that is wholly in view costs no more plane tests. What passes is put to the sight, and
 * what is left picks its levels and becomes selections. Moved instances skip the octree. */
#include "runtime/core/cull/cull.h"

#include "runtime/core/base/argument_checks.h"
#include "runtime/core/scene/billboard.h"

sp_cull_options sp_cull_defaults(void)
{
    return (sp_cull_options){
        .size = sizeof(sp_cull_options), .methods = SP_CULL_ALL, .traits = SP_TRAIT_DRAW};
}

/* ---- Testing ---- */

bool sp_cull_count_removed(sp_culler *culler, uint32_t method, uint64_t triangle_count)
{
    sp_cull_counts *counts = &culler->list->counts;
    if (method == SP_CULL_FRUSTUM)
        counts->frustum += triangle_count;
    else if (method == SP_CULL_PVS)
        counts->pvs += triangle_count;
    else if (method == SP_CULL_PORTALS)
        counts->portals += triangle_count;
    else if (method == SP_CULL_OCCLUSION)
        counts->occlusion += triangle_count;
    return method != 0;
}

static uint32_t occlusion_test(const sp_culler *culler, sp_box box)
{
    const sp_occlusion *occlusion = culler->sight->occlusion;
    const sp_cull_scope *scope = culler->scope;
    bool is_hidden = (occlusion && sp_occlusion_hides(occlusion, box)) ||
                     (scope && scope->hides && scope->hides(culler, box));
    return is_hidden ? SP_CULL_OCCLUSION : 0;
}

/* The method that removes something, or 0. `item` is SP_NONE for what can move. */
static uint32_t cull_test(const sp_culler *culler, sp_box box, uint32_t item, uint32_t mask)
{
    if (mask && sp_frustum_excludes(&culler->frustum, box, &mask))
        return SP_CULL_FRUSTUM;
    if (item == SP_NONE)
        return sp_sight_hides_box(culler->sight, box);
    uint32_t method = sp_sight_hides_item(culler->sight, item);
    return method ? method : occlusion_test(culler, box);
}

/* ---- Selections ---- */

/* Takes a selection whose `group` says only whether it is mirrored. */
static void add_selection(sp_culler *culler, sp_cull_selection selection)
{
    const sp_pack *pack = culler->pack;
    uint32_t span_count;
    const sp_disk_lod_span *spans =
        sp_lod_spans(pack, selection.instance, selection.chain, selection.level, &span_count);
    if (!spans) {
        selection.level = 0;
        selection.group += 2 * selection.chunk;
    } else if (span_count) {
        selection.group +=
            2 * (SP_COUNT(pack, CHUNKS) + (uint32_t)(spans - SP_ARRAY(pack, LOD_SPANS)));
    } else {
        return;
    }
    if (sp_cull_spend(culler, culler->selection_count < culler->selection_limit, 0))
        culler->selections[culler->selection_count++] = selection;
}

/* Adds the levels that a visible chunk picks, and says whether any of it is drawn. `transform` is
 * NULL for instance 0.
 *
 * Its parents choose first, from the root down, and each is selected for the first of its chunks
 * that is seen. A parent's level 0 passes its share of the pixels on down. All its chunks get the
 * same answer from it, so they change together. */
static bool select_levels(sp_culler *culler, uint32_t instance, uint32_t chunk,
                          const sp_transform *transform, bool mirrored)
{
    const sp_pack *pack = culler->pack;
    sp_transform placed;
    if (culler->to_world && instance != 0) {
        placed = sp_transform_multiply(culler->to_world, transform);
        transform = &placed;
    } else if (culler->to_world) {
        transform = culler->to_world;
    }
    uint32_t path[SP_DISK_MAX_LOD_PARENT_DEPTH + 1];
    uint32_t depth = 0;
    for (uint32_t at = chunk; at != SP_NONE && depth <= SP_DISK_MAX_LOD_PARENT_DEPTH;
         at = sp_lod_parent(pack, at))
        path[depth++] = at;

    uint32_t before = culler->selection_count;
    bool has_parent = false; /* one that is drawn */
    float share = 1;
    for (uint32_t *latest = culler->parents; depth-- > 0 && share != 0; latest++) {
        sp_lod_choice choice;
        sp_lod_choose(pack, &culler->lod, instance, path[depth], transform, &choice);
        if (share != 1) {
            choice.draw_count = 1;
            choice.draws[0].fade = share;
        }
        bool is_new = depth == 0 || *latest != path[depth];
        if (depth > 0)
            *latest = path[depth];
        share = 0;
        for (const sp_lod_draw *draw = choice.draws; draw < choice.draws + choice.draw_count;
             draw++) {
            if (depth > 0 && draw->level == 0)
                share = draw->fade;
            else if (!is_new)
                has_parent = true;
            else
                add_selection(culler,
                              (sp_cull_selection){instance, chunk, path[depth], draw->level,
                                                  draw->fade, mirrored != culler->is_mirrored,
                                                  culler->placement.index});
        }
    }
    return has_parent || culler->selection_count > before;
}

static void forget_parents(sp_culler *culler)
{
    memset(culler->parents, 0, sizeof culler->parents);
}

/* If an instance whose selections start at `first_selection` has blended triangles, lists it as a
 * layer. A mesh's tree spans its chunks, so only a mesh of one chunk, other than mesh 0, is listed
 * for each of its levels. */
static void add_layers(sp_culler *culler, const sp_disk_instance *instance,
                       const sp_disk_mesh *mesh, uint32_t first_selection, sp_box bounds)
{
    bool is_blended = mesh->flags & SP_DISK_TRAIT_BLENDED;
    if (!is_blended && instance->lod_group == SP_NONE) /* an artist's level may be, even so */
        return;
    uint32_t end = mesh->chunk_count == 1 && mesh != culler->merged
                       ? culler->selection_count
                       : sp_min_u32(first_selection + 1, culler->selection_count);
    sp_vec3 center = sp_box_center(bounds);
    if (culler->to_world)
        center = sp_transform_point(culler->to_world, center);
    for (uint32_t selection = first_selection; selection < end; selection++)
        if (is_blended || culler->selections[selection].level)
            culler->layers[culler->layer_count++] = (sp_cull_layer){center, selection};
}

void sp_cull_select_instance(sp_culler *culler, uint32_t index, const sp_disk_instance *instance,
                             uint32_t mask)
{
    const sp_pack *pack = culler->pack;
    const sp_disk_mesh *mesh = SP_AT(pack, MESHES, instance->mesh);
    if (!mesh ||
        !sp_cull_spend(culler, SP_HOLDS(pack, CHUNKS, mesh->first_chunk, mesh->chunk_count),
                       mesh->chunk_count))
        return;
    sp_transform transform = sp_transform_load(instance->transform);
    sp_box bounds = sp_box_load(&instance->bounds);
    bool movable = instance->flags & SP_DISK_INSTANCE_MOVABLE;
    if (movable && sp_billboard_turn(pack, culler->state, instance, culler->view, &transform))
        bounds = sp_transform_box(&transform, sp_box_load(&mesh->bounds));

    uint32_t first_selection = culler->selection_count;
    forget_parents(culler);
    for (uint32_t i = 0; i < mesh->chunk_count; i++) {
        const sp_disk_chunk *chunk = &SP_ARRAY(pack, CHUNKS)[mesh->first_chunk + i];
        sp_box box = mesh->chunk_count == 1
                         ? bounds
                         : sp_transform_box(&transform, sp_box_load(&chunk->bounds));
        uint32_t item = movable ? SP_NONE : instance->first_item + i;
        if (sp_cull_count_removed(culler, cull_test(culler, box, item, mask),
                                  chunk->triangle_count))
            continue;
        bool is_drawn = select_levels(culler, index, mesh->first_chunk + i, &transform,
                                      instance->flags & SP_DISK_INSTANCE_MIRRORED);
        sp_cull_counts *counts = &culler->list->counts;
        *(is_drawn ? &counts->kept : &counts->tiny) += chunk->triangle_count;
    }
    add_layers(culler, instance, mesh, first_selection, bounds);
}

static void cull_entry(sp_culler *culler, const sp_disk_octree_entry *entry, uint32_t mask)
{
    sp_box bounds = sp_box_load(&entry->bounds);
    if (entry->instance == 0) {
        uint32_t method = cull_test(culler, bounds, entry->first, mask);
        if (!sp_cull_count_removed(culler, method, entry->triangle_count) &&
            entry->first < culler->merged->cluster_count) {
            sp_bit_set(culler->visible_clusters, entry->first);
            culler->list->counts.kept += entry->triangle_count;
        }
        return;
    }
    /* Most instances of a large scene end here, before their records are fetched. */
    if (!(entry->flags & SP_DISK_ENTRY_MOVABLE)) {
        uint32_t method = entry->flags & SP_DISK_ENTRY_MANY_ITEMS
                              ? 0
                              : sp_sight_hides_item(culler->sight, entry->first);
        if (mask && sp_frustum_excludes(&culler->frustum, bounds, &mask))
            method = SP_CULL_FRUSTUM;
        if (sp_cull_count_removed(culler, method, entry->triangle_count))
            return;
    }
    const sp_disk_instance *instance =
        sp_state_resting(culler->pack, culler->state, entry->instance);
    if (instance)
        sp_cull_select_instance(culler, entry->instance, instance, mask);
}

static void cull_octree(sp_culler *culler, uint32_t all_planes)
{
    const sp_pack *pack = culler->pack;
    struct {
        uint32_t end, mask;
    } path[SP_DISK_MAX_OCTREE_DEPTH + 1] = {{SP_NONE, all_planes}};
    uint32_t depth = 0;
    for (uint32_t index = 0; index < SP_COUNT(pack, OCTREE);) {
        const sp_disk_octree_node *node = &SP_ARRAY(pack, OCTREE)[index];
        while (index >= path[depth].end)
            depth--;
        uint32_t mask = path[depth].mask;
        sp_box bounds = sp_box_load(&node->bounds);
        uint32_t method = mask && sp_frustum_excludes(&culler->frustum, bounds, &mask)
                              ? SP_CULL_FRUSTUM
                              : occlusion_test(culler, bounds);
        if (sp_cull_count_removed(culler, method, node->triangle_count)) {
            index = sp_max_u32(node->end, index + 1);
            continue;
        }
        bool sound = depth < SP_DISK_MAX_OCTREE_DEPTH &&
                     SP_HOLDS(pack, OCTREE_ENTRIES, node->first_entry, node->entry_count);
        if (!sp_cull_spend(culler, sound, node->entry_count))
            return;
        for (uint32_t i = 0; i < node->entry_count; i++)
            cull_entry(culler, &SP_ARRAY(pack, OCTREE_ENTRIES)[node->first_entry + i], mask);
        depth++;
        path[depth].end = node->end;
        path[depth].mask = mask;
        index++;
    }
}

static void cull_moved(sp_culler *culler, uint32_t all_planes)
{
    sp_box everywhere = {sp_v3_splat(-INFINITY), sp_v3_splat(INFINITY)};
    uint32_t cursor = 0;
    for (uint32_t i; (i = sp_state_next_in_box(culler->state, everywhere, &cursor)) != SP_NONE;) {
        const sp_disk_instance *instance = sp_state_instance(culler->pack, culler->state, i);
        if (instance)
            sp_cull_select_instance(culler, i, instance, all_planes);
    }
}

/* A chunk of mesh 0 is drawn if any of its clusters is visible. */
static void select_merged_chunks(sp_culler *culler)
{
    const sp_disk_mesh *merged = culler->merged;
    culler->first_merged = culler->selection_count;
    forget_parents(culler);
    for (uint32_t index = 0; index < merged->chunk_count; index++) {
        const sp_disk_chunk *chunk = &SP_ARRAY(culler->pack, CHUNKS)[index];
        if (!sp_cull_spend(culler, true, chunk->cluster_count))
            return;
        uint32_t i = 0;
        while (i < chunk->cluster_count && !sp_cull_sees_cluster(culler, chunk->first_cluster + i))
            i++;
        if (i < chunk->cluster_count)
            select_levels(culler, 0, index, NULL, false);
    }
}

void sp_cull_select_pack(sp_culler *culler, uint32_t mask)
{
    culler->by_clusters = true;
    memset(culler->visible_clusters, 0,
           sp_bit_words(culler->merged->cluster_count) * sizeof(uint64_t));
    cull_octree(culler, mask);
    cull_moved(culler, mask);
    select_merged_chunks(culler);
}

void sp_cull_add_merged_layer(sp_culler *culler)
{
    add_layers(culler, SP_ARRAY(culler->pack, INSTANCES), culler->merged, culler->first_merged,
               sp_box_load(&culler->merged->bounds));
}

/* ---- The call ---- */

/* Takes the next array from `memory`, or with NULL only measures it. */
static void *take_cull_array(char *memory, uint64_t *size, uint64_t count, size_t stride)
{
    uint64_t offset = *size;
    *size += (count * stride + 15) / 16 * 16;
    return memory ? memory + offset : NULL;
}

sp_cull_limits sp_cull_limits_of(const sp_pack *pack)
{
    const sp_disk_mesh *merged = SP_AT(pack, MESHES, 0);
    uint64_t clusters = merged ? sp_min_u32(merged->cluster_count, SP_COUNT(pack, CLUSTERS)) : 0;
    uint64_t items = sp_pack_item_count(pack);
    /* A chunk can be between two levels, and a span can be drawn both mirrored and not. */
    return (sp_cull_limits){
        .selections = 2 * ((items > clusters ? items - clusters : 0) + SP_COUNT(pack, CHUNKS)),
        .draws = 2 * ((uint64_t)SP_COUNT(pack, SPANS) + SP_COUNT(pack, LOD_SPANS)),
        .clusters = clusters};
}

uint64_t sp_cull_lay_out(sp_culler *culler, sp_cull_limits limits, char *memory, uint64_t offset)
{
    uint64_t selections = limits.selections;
    culler->selection_limit = selections < UINT32_MAX ? (uint32_t)selections : UINT32_MAX;
    culler->draw_limit = limits.draws < UINT32_MAX ? (uint32_t)limits.draws : UINT32_MAX;
    uint32_t pairs = sp_max_u32(culler->selection_limit, culler->draw_limit);

    uint64_t size = (offset + 15) / 16 * 16;
    culler->visible_clusters =
        take_cull_array(memory, &size, limits.clusters / 64 + 1, sizeof(uint64_t));
    culler->selections = take_cull_array(memory, &size, selections, sizeof(sp_cull_selection));
    culler->draws = take_cull_array(memory, &size, limits.draws, sizeof(sp_cull_draw));
    culler->layers = take_cull_array(memory, &size, selections, sizeof(sp_cull_layer));
    culler->order = take_cull_array(memory, &size, pairs, sizeof(sp_sort_pair));
    culler->spare = take_cull_array(memory, &size, pairs, sizeof(sp_sort_pair));
    return size;
}

/* The sight comes first. */
size_t sp_cull_scratch_size(const sp_pack *pack)
{
    uint64_t size =
        sp_cull_lay_out(&(sp_culler){0}, sp_cull_limits_of(pack), NULL, sp_sight_size(pack));
    return size == (size_t)size ? (size_t)size : SIZE_MAX;
}

bool sp_cull_begin_pack(sp_culler *culler)
{
    const sp_pack *pack = culler->pack;
    if (culler->status != SP_OK || SP_COUNT(pack, CORNERS) == 0)
        return false;
    culler->merged = SP_AT(pack, MESHES, 0);
    if (SP_COUNT(pack, OCTREE) == 0)
        culler->status = SP_ERR_MISSING;
    else if (!culler->merged || culler->merged->cluster_count > SP_COUNT(pack, CLUSTERS) ||
             culler->merged->chunk_count > SP_COUNT(pack, CHUNKS) || SP_COUNT(pack, INSTANCES) == 0)
        culler->status = SP_ERR_CORRUPT;
    sp_cull_limits limits = sp_cull_limits_of(pack);
    culler->steps_left =
        SP_COUNT(pack, OCTREE_ENTRIES) + 3 * limits.clusters + limits.selections + limits.draws;
    return culler->status == SP_OK;
}

sp_status sp_cull_finish(const sp_culler *culler)
{
    sp_draw_list *list = culler->list;
    if (culler->status != SP_OK) {
        list->batch_count = list->range_count = list->instance_count = list->first_blended = 0;
        return culler->status;
    }
    bool fits = list->batch_count <= list->batch_capacity &&
                list->range_count <= list->range_capacity &&
                list->instance_count <= list->instance_capacity;
    return fits ? SP_OK : SP_ERR_FULL;
}

static sp_status prepare_culler(sp_culler *culler, const sp_cull_options *options, void *scratch,
                                size_t scratch_size)
{
    const sp_pack *pack = culler->pack;
    if (sp_frustum_make(culler->view, options, &culler->options, &culler->frustum) != SP_OK ||
        !sp_memory_suits(scratch, scratch_size, sp_cull_scratch_size(culler->pack)))
        return SP_ERR_ARGUMENT;
    sp_cull_lay_out(culler, sp_cull_limits_of(pack), scratch, sp_sight_size(pack));
    culler->lod = sp_lod_view_resolve(culler->options.lod);

    sp_sight *sight;
    sp_status status =
        sp_sight_from_view(pack, culler->state, culler->view, sp_cull_sight_methods(culler),
                           scratch, sp_sight_size(pack), &sight);
    culler->sight = sight;
    return status;
}

sp_status sp_cull(const sp_pack *pack, const sp_state *state, const sp_view *view,
                  const sp_cull_options *options, void *scratch, size_t scratch_size,
                  sp_draw_list *list)
{
    sp_draw_list_clear(list);
    sp_culler culler = {
        .world_view = view, .list = list, .pack = pack, .state = state, .view = view};
    culler.status = prepare_culler(&culler, options, scratch, scratch_size);
    if (sp_cull_begin_pack(&culler)) {
        sp_cull_select_pack(&culler, sp_frustum_mask(&culler.frustum));
        sp_cull_add_opaque(&culler);
        sp_cull_add_blended(&culler);
    }
    return sp_cull_finish(&culler);
}
