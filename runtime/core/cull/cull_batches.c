/* Writes the draw list, and fills its opaque part.
 *
 * Selections with the same triangles are brought together, and their instances written once for all
 * their spans. Each such span is a draw; the draws are sorted by render state, and neighbours that
 * share instances as well become one batch. The counts go on rising when an array is full. */
#include "runtime/core/cull/cull.h"

#include "runtime/core/scene/billboard.h"

/* ---- The list ---- */

const sp_disk_traits *sp_cull_traits(sp_culler *culler, uint32_t index, bool blended)
{
    const sp_disk_traits *traits = SP_AT(culler->pack, TRAITS, index);
    if (!traits || traits->material >= SP_COUNT(culler->pack, MATERIALS)) {
        culler->status = SP_ERR_CORRUPT;
        return NULL;
    }
    /* Only drawn triangles are in the sorted trees. */
    bool is_sorted =
        (traits->flags & SP_DISK_TRAIT_BLENDED) && (traits->flags & SP_DISK_TRAIT_DRAW);
    bool wanted = (traits->flags & culler->options.traits) == culler->options.traits;
    return wanted && is_sorted == blended ? traits : NULL;
}

void sp_cull_add_instance(sp_culler *culler, const sp_cull_selection *selection)
{
    sp_cull_enter(culler, selection->placement, selection->instance != 0);
    sp_draw_instance added = {
        .instance = selection->instance, .fade = selection->fade, .placement = culler->placement};
    if (culler->to_world && selection->instance == 0) {
        added.transform = *culler->to_world;
    } else {
        const sp_disk_instance *instance =
            sp_state_instance(culler->pack, culler->state, selection->instance);
        sp_billboard_turn(culler->pack, culler->state, instance, culler->view, &added.transform);
        if (culler->to_world)
            added.transform = sp_transform_multiply(culler->to_world, &added.transform);
    }
    sp_draw_list *list = culler->list;
    if (list->instance_count < list->instance_capacity)
        list->instances[list->instance_count] = added;
    list->instance_count++;
}

static bool share_batch(const sp_cull_draw *a, const sp_cull_draw *b)
{
    return a->traits && a->traits->material == b->traits->material &&
           a->traits->flags == b->traits->flags && a->geometry == b->geometry &&
           a->level == b->level && a->first_instance == b->first_instance;
}

static uint32_t stored_triangle_count(const sp_pack *pack, uint32_t geometry)
{
    return geometry == SP_GEOMETRY_BASE  ? SP_COUNT(pack, CORNERS)
           : geometry == SP_GEOMETRY_LOD ? SP_COUNT(pack, LOD_CORNERS)
                                         : SP_COUNT(pack, SORTED_CORNERS);
}

void sp_cull_add_range(sp_culler *culler, const sp_cull_draw *draw)
{
    sp_draw_list *list = culler->list;
    bool sound = list->range_count < UINT32_MAX &&
                 sp_range_within(draw->first_triangle, draw->triangle_count,
                                 stored_triangle_count(culler->pack, draw->geometry));
    if (!sp_cull_spend(culler, sound, 0) || draw->triangle_count == 0)
        return;
    list->counts.drawn += (uint64_t)draw->triangle_count * draw->instance_count;

    if (!share_batch(&culler->open, draw)) {
        culler->open = *draw;
        culler->batch_packs[0] = culler->batch_packs[1];
        culler->batch_packs[1] = culler->pack;
        if (list->batch_count < list->batch_capacity)
            list->batches[list->batch_count] = (sp_batch){.geometry = draw->geometry,
                                                          .material = draw->traits->material,
                                                          .traits = draw->traits->flags,
                                                          .mirrored = draw->mirrored,
                                                          .level = draw->level,
                                                          .first_range = list->range_count,
                                                          .first_instance = draw->first_instance,
                                                          .instance_count = draw->instance_count};
        list->batch_count++;
    } else if (list->range_count <= list->range_capacity) {
        sp_draw_range *last = &list->ranges[list->range_count - 1];
        if (last->first_triangle + last->triangle_count == draw->first_triangle) {
            last->triangle_count += draw->triangle_count;
            return;
        }
    }
    if (list->range_count < list->range_capacity)
        list->ranges[list->range_count] =
            (sp_draw_range){draw->first_triangle, draw->triangle_count};
    list->range_count++;
    if (list->batch_count <= list->batch_capacity)
        list->batches[list->batch_count - 1].range_count++;
}

/* ---- Selections to draws ---- */

/* `draw` has the instances, and gets each of the selection's opaque spans in turn. */
static void add_span_draws(sp_culler *culler, const sp_cull_selection *selection, sp_cull_draw draw)
{
    const sp_pack *pack = culler->pack;
    const sp_disk_chunk *chunk = &SP_ARRAY(pack, CHUNKS)[selection->chunk];
    uint32_t count = chunk->span_count;
    const sp_disk_lod_span *coarse =
        selection->level
            ? sp_lod_spans(pack, selection->instance, selection->chain, selection->level, &count)
            : NULL;
    bool sound = count <= culler->draw_limit - culler->draw_count &&
                 (coarse || SP_HOLDS(pack, SPANS, chunk->first_span, count));
    if (!sp_cull_spend(culler, sound, count))
        return;

    draw.geometry = coarse ? SP_GEOMETRY_LOD : SP_GEOMETRY_BASE;
    draw.level = (uint16_t)selection->level;
    draw.mirrored = selection->group & 1;
    for (uint32_t i = 0; i < count; i++) {
        const sp_disk_span *fine = coarse ? NULL : &SP_ARRAY(pack, SPANS)[chunk->first_span + i];
        sp_disk_lod_span span =
            coarse ? coarse[i]
                   : (sp_disk_lod_span){fine->first_triangle, fine->triangle_count, fine->traits};
        draw.traits = sp_cull_traits(culler, span.traits, false);
        draw.first_triangle = span.first_triangle;
        draw.triangle_count = span.triangle_count;
        bool by_clusters = !coarse && selection->instance == 0 && culler->by_clusters;
        draw.merged_span = by_clusters ? chunk->first_span + i : SP_NONE;
        if (draw.traits)
            culler->draws[culler->draw_count++] = draw;
    }
}

static void group_selections(sp_culler *culler)
{
    sp_sort_pair *order = culler->order;
    uint32_t count = 0;
    for (uint32_t i = culler->first_unbatched; i < culler->selection_count; i++)
        order[count++] = (sp_sort_pair){culler->selections[i].group, i};
    sp_sort_pairs(order, culler->spare, count);
    culler->first_unbatched = culler->selection_count;
    culler->draw_count = 0;

    uint32_t whole_merged = SP_NONE; /* the one instance of every unfaded chunk of mesh 0 */
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order[end].key == order[first].key)
            end++;
        const sp_cull_selection *selection = &culler->selections[order[first].value];
        bool is_whole_merged =
            culler->by_clusters && selection->instance == 0 && selection->fade == 1;
        bool is_listed = is_whole_merged && whole_merged != SP_NONE;
        sp_cull_draw draw = {.first_instance =
                                 is_listed ? whole_merged : culler->list->instance_count,
                             .instance_count = is_listed ? 1 : end - first};
        uint32_t before = culler->draw_count;
        add_span_draws(culler, selection, draw);
        if (is_listed || culler->draw_count == before)
            continue;
        if (is_whole_merged)
            whole_merged = draw.first_instance;
        for (uint32_t i = first; i < end; i++)
            sp_cull_add_instance(culler, &culler->selections[order[i].value]);
    }
}

/* ---- Draws to batches ---- */

/* Whether every normal in the cluster's cone points away from every line of sight to its box. */
static bool faces_away(const sp_view *view, const sp_disk_cluster *cluster)
{
    sp_vec3 axis = sp_v3_load(cluster->cone_axis);
    if (cluster->cone_sine >= 1)
        return false;
    if (view->orthographic)
        return sp_v3_dot(axis, view->forward) > cluster->cone_sine;
    sp_box bounds = sp_box_load(&cluster->bounds);
    sp_vec3 half = sp_v3_scale(sp_box_extent(bounds), 0.5f);
    sp_vec3 center = sp_v3_add(sp_v3_sub(bounds.low, view->eye), half);
    float least_along = sp_v3_dot(axis, center) - sp_v3_dot(sp_v3_abs(axis), half);
    return least_along > cluster->cone_sine * sp_v3_length(sp_v3_add(sp_v3_abs(center), half));
}

static void add_visible_clusters(sp_culler *culler, sp_cull_draw draw)
{
    const sp_disk_span *span = &SP_ARRAY(culler->pack, SPANS)[draw.merged_span];
    if (!sp_cull_spend(culler, true, span->cluster_count))
        return;
    bool use_cones = (culler->options.methods & SP_CULL_CONES) &&
                     !(draw.traits->flags & SP_DISK_TRAIT_TWO_SIDED);
    for (uint32_t i = 0; i < span->cluster_count; i++) {
        uint32_t index = span->first_cluster + i;
        if (!sp_cull_sees_cluster(culler, index))
            continue;
        const sp_disk_cluster *cluster = &SP_ARRAY(culler->pack, CLUSTERS)[index];
        if (use_cones && faces_away(culler->view, cluster)) {
            culler->list->counts.cones += cluster->triangle_count;
            culler->list->counts.kept -= cluster->triangle_count;
            continue;
        }
        draw.first_triangle = cluster->first_triangle;
        draw.triangle_count = cluster->triangle_count;
        sp_cull_add_range(culler, &draw);
    }
}

void sp_cull_add_opaque(sp_culler *culler)
{
    group_selections(culler);

    /* The sort is stable, so the lesser half of the key goes first. */
    sp_sort_pair *order = culler->order;
    for (uint32_t i = 0; i < culler->draw_count; i++) {
        const sp_cull_draw *draw = &culler->draws[i];
        uint32_t key = draw->traits->flags << 10 | (uint32_t)draw->geometry << 9;
        order[i] = (sp_sort_pair){key | (uint32_t)draw->mirrored << 8 | (draw->level & 255u), i};
    }
    sp_sort_pairs(order, culler->spare, culler->draw_count);
    for (uint32_t i = 0; i < culler->draw_count; i++) {
        const sp_disk_traits *traits = culler->draws[order[i].value].traits;
        order[i].key = traits->material | (traits->flags & SP_DISK_TRAIT_CUT_OUT ? 1u << 31 : 0);
    }
    sp_sort_pairs(order, culler->spare, culler->draw_count);

    for (uint32_t i = 0; i < culler->draw_count; i++) {
        const sp_cull_draw *draw = &culler->draws[order[i].value];
        if (draw->merged_span == SP_NONE)
            sp_cull_add_range(culler, draw);
        else
            add_visible_clusters(culler, *draw);
    }
}
