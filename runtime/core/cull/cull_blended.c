/* Fills the blended part of the draw list from back to front: the painter's algorithm on a BSP
 * tree (Fuchs, Kedem and Naylor 1980).
 *
 * Within a mesh the order is its BSP tree's: the far side of each plane, what lies in it, then the
 * near side. Instances are sorted by the depth of their centres, and those centres are carried down
 * the merged geometry's tree, so a bottle comes between the panes behind it and those before it.
 * The coarse levels of a mesh of several chunks have runs in the same tree. */
#include "runtime/core/cull/cull.h"

#include "runtime/core/scene/billboard.h"

/* Something still to be drawn: a subtree with the layers that lie in its space, just those layers
 * if `node` is SP_NONE, or a node's own runs. */
typedef struct blend_step {
    uint32_t node;
    uint32_t first_layer, layer_count; /* in the culler's `order` */
    bool runs_only;
} blend_step;

typedef struct blend_walk {
    sp_vec3 eye;       /* in the mesh's space; for a parallel view, the direction towards it */
    float eye_w;       /* 1 for a point and 0 for a direction */
    uint32_t planes;   /* a mask of those to cull against; only the merged tree is in their space */
    sp_cull_draw draw; /* its instance, once that is listed */
    sp_cull_selection selection;
    uint32_t first_selection, end_selection; /* of its chunks, in their order */
    bool by_clusters; /* it is of mesh 0, and the culler knows which clusters are visible */
    bool has_coarse;  /* some of them may draw coarse runs */
    uint32_t nodes_left, runs_left, coarse_runs_left;
    uint32_t step_count;
    blend_step steps[2 * SP_DISK_MAX_BSP_DEPTH + 1]; /* the last is next */
} blend_walk;

static void start_blend_walk(const sp_culler *culler, blend_walk *walk, sp_cull_selection selection,
                             uint32_t mesh, const sp_transform *inverse, uint32_t layer_count)
{
    const sp_view *view = culler->view;
    const sp_disk_sorted_tree *tree = SP_AT(culler->pack, SORTED_TREES, mesh);
    walk->eye = view->orthographic ? sp_transform_vector(inverse, sp_v3_negate(view->forward))
                                   : sp_transform_point(inverse, view->eye);
    walk->selection = selection;
    walk->draw = (sp_cull_draw){0};
    walk->first_selection = walk->end_selection = 0;
    walk->by_clusters = walk->has_coarse = false;
    walk->eye_w = view->orthographic ? 0 : 1;
    walk->planes = mesh == 0 ? sp_frustum_mask(&culler->frustum) : 0;
    walk->nodes_left = SP_COUNT(culler->pack, SORTED_NODES);
    walk->runs_left = SP_COUNT(culler->pack, SORTED_RUNS);
    walk->coarse_runs_left = SP_COUNT(culler->pack, LOD_SORTED_RUNS);
    walk->steps[0] = (blend_step){.node = tree && tree->node_count ? tree->first_node : SP_NONE,
                                  .layer_count = layer_count};
    walk->step_count = 1;
}

/* Lets the walk mix the levels of an instance's chunks, whose selections start at `first`. */
static void allow_coarse_runs(const sp_culler *culler, blend_walk *walk, uint32_t first)
{
    if (SP_COUNT(culler->pack, LOD_SORTED_RUNS) == 0)
        return;
    uint32_t end = first;
    for (; end < culler->selection_count &&
           culler->selections[end].instance == walk->selection.instance &&
           culler->selections[end].placement == walk->selection.placement;
         end++)
        walk->has_coarse |= culler->selections[end].level > 0;
    walk->first_selection = first;
    walk->end_selection = end;
    if (walk->has_coarse)
        walk->planes = 0; /* the nodes' bounds are only of level 0 */
}

static bool is_in_front(const float plane[4], sp_vec3 point, float w)
{
    return sp_v3_dot(sp_v3_load(plane), point) + plane[3] * w >= 0;
}

/* Moves the step's layers that are on the far side before the others, keeping their order. Returns
 * how many those are. */
static uint32_t partition_layers(sp_culler *culler, blend_step step, const float plane[4],
                                 bool eye_in_front)
{
    sp_sort_pair *layers = culler->order + step.first_layer;
    uint32_t far_count = 0;
    uint32_t near_count = 0;
    for (uint32_t i = 0; i < step.layer_count; i++) {
        if (is_in_front(plane, culler->layers[layers[i].value].center, 1) == eye_in_front)
            culler->spare[near_count++] = layers[i];
        else
            layers[far_count++] = layers[i];
    }
    memcpy(layers + far_count, culler->spare, near_count * sizeof *layers);
    return far_count;
}

static void open_blend_node(sp_culler *culler, blend_walk *walk, blend_step step,
                            const sp_disk_sorted_node *node)
{
    uint32_t mask = walk->planes;
    if (mask && sp_frustum_excludes(&culler->frustum, sp_box_load(&node->bounds), &mask)) {
        step.node = SP_NONE;
        walk->steps[walk->step_count++] = step;
        return;
    }
    bool near_side = is_in_front(node->plane, walk->eye, walk->eye_w);
    uint32_t far_count = partition_layers(culler, step, node->plane, near_side);
    walk->steps[walk->step_count++] = (blend_step){
        node->child[near_side], step.first_layer + far_count, step.layer_count - far_count, false};
    walk->steps[walk->step_count++] = (blend_step){.node = step.node, .runs_only = true};
    walk->steps[walk->step_count++] =
        (blend_step){node->child[!near_side], step.first_layer, far_count, false};
}

static void list_on_first_use(sp_culler *culler, const sp_cull_selection *selection,
                              sp_cull_draw *draw)
{
    if (draw->instance_count)
        return;
    draw->first_instance = culler->list->instance_count;
    draw->instance_count = 1;
    draw->mirrored = selection->group & 1;
    sp_cull_add_instance(culler, selection);
}

/* The level that a chunk of the walk's instance shows, or SP_NONE if it was culled. During a fade
 * it is the new one. */
static uint32_t selected_level(const sp_culler *culler, const blend_walk *walk, uint32_t chunk)
{
    uint32_t low = walk->first_selection;
    for (uint32_t high = walk->end_selection; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (culler->selections[middle].chunk < chunk)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < walk->end_selection && culler->selections[low].chunk == chunk;
    return found ? culler->selections[low].level : SP_NONE;
}

/* Takes a draw that has its range, its geometry and its level. */
static void add_blend_run(sp_culler *culler, blend_walk *walk, uint32_t traits, sp_cull_draw draw)
{
    draw.traits = sp_cull_traits(culler, traits, true);
    if (!draw.traits)
        return;
    list_on_first_use(culler, &walk->selection, &walk->draw);
    draw.first_instance = walk->draw.first_instance;
    draw.instance_count = 1;
    draw.mirrored = walk->draw.mirrored;
    sp_cull_add_range(culler, &draw);
}

static bool is_replaced(const sp_culler *culler, const blend_walk *walk, uint32_t cluster,
                        uint32_t chunk)
{
    const uint8_t *from = SP_AT(culler->pack, LOD_SORTED_CLUSTERS, cluster);
    return walk->has_coarse && from && *from && selected_level(culler, walk, chunk) >= *from;
}

static void add_blend_runs(sp_culler *culler, blend_walk *walk, const sp_disk_sorted_node *node)
{
    const sp_pack *pack = culler->pack;
    bool sound = node->run_count <= walk->runs_left &&
                 SP_HOLDS(pack, SORTED_RUNS, node->first_run, node->run_count);
    if (!sp_cull_spend(culler, sound, 0))
        return;
    walk->runs_left -= node->run_count;
    for (uint32_t i = 0; i < node->run_count; i++) {
        const sp_disk_sorted_run *run = &SP_ARRAY(pack, SORTED_RUNS)[node->first_run + i];
        if (walk->by_clusters && !sp_cull_sees_cluster(culler, run->cluster))
            continue;
        const sp_disk_cluster *cluster = SP_AT(pack, CLUSTERS, run->cluster);
        if (cluster && is_replaced(culler, walk, run->cluster, cluster->chunk))
            continue;
        add_blend_run(culler, walk, cluster ? cluster->traits : SP_NONE,
                      (sp_cull_draw){.geometry = SP_GEOMETRY_SORTED,
                                     .first_triangle = run->first_triangle,
                                     .triangle_count = run->triangle_count});
    }
}

static void add_coarse_runs(sp_culler *culler, blend_walk *walk, uint32_t node)
{
    const sp_disk_lod_sorted_run *runs = SP_ARRAY(culler->pack, LOD_SORTED_RUNS);
    uint32_t count = SP_COUNT(culler->pack, LOD_SORTED_RUNS);
    uint32_t index = 0;
    for (uint32_t high = count; index < high;) {
        uint32_t middle = index + (high - index) / 2;
        if (runs[middle].node < node)
            index = middle + 1;
        else
            high = middle;
    }
    for (; index < count && runs[index].node == node; index++) {
        const sp_disk_lod_sorted_run *run = &runs[index];
        if (!sp_cull_spend(culler, walk->coarse_runs_left-- > 0, 0))
            return;
        if (run->level == selected_level(culler, walk, run->chunk))
            add_blend_run(culler, walk, run->traits,
                          (sp_cull_draw){.geometry = SP_GEOMETRY_LOD,
                                         .level = (uint16_t)run->level,
                                         .first_triangle = run->first_triangle,
                                         .triangle_count = run->triangle_count});
    }
}

/* Adds the tree's triangles until some layers are due, and gives those. False at the end. */
static bool walk_to_layers(sp_culler *culler, blend_walk *walk, blend_step *layers)
{
    while (walk->step_count && culler->status == SP_OK) {
        blend_step step = walk->steps[--walk->step_count];
        const sp_disk_sorted_node *node = SP_AT(culler->pack, SORTED_NODES, step.node);
        if (!node) {
            *layers = step;
            if (step.layer_count)
                return true;
        } else if (step.runs_only) {
            add_blend_runs(culler, walk, node);
            if (walk->has_coarse)
                add_coarse_runs(culler, walk, step.node);
        } else if (walk->nodes_left && walk->step_count < 2 * SP_DISK_MAX_BSP_DEPTH - 1) {
            walk->nodes_left--;
            open_blend_node(culler, walk, step, node);
        } else {
            culler->status = SP_ERR_CORRUPT;
        }
    }
    return false;
}

/* ---- Instances ---- */

/* A coarse level of a mesh of one chunk is drawn whole, so that its copies can share a batch. */
static void add_coarse_layer(sp_culler *culler, const sp_cull_selection *selection)
{
    uint32_t count = 0;
    const sp_disk_lod_span *spans =
        sp_lod_spans(culler->pack, selection->instance, selection->chunk, selection->level, &count);
    sp_cull_draw draw = {.geometry = SP_GEOMETRY_LOD, .level = (uint16_t)selection->level};
    for (uint32_t i = 0; i < count; i++) {
        draw.traits = sp_cull_traits(culler, spans[i].traits, true);
        draw.first_triangle = spans[i].first_triangle;
        draw.triangle_count = spans[i].triangle_count;
        if (!draw.traits)
            continue;
        list_on_first_use(culler, selection, &draw);
        sp_cull_add_range(culler, &draw);
    }
}

/* Copies of one card, such as a tuft of grass, follow each other as one instanced batch. */
static void join_last_batches(sp_culler *culler)
{
    sp_draw_list *list = culler->list;
    if (list->batch_count < list->first_blended + 2 || list->batch_count > list->batch_capacity ||
        list->range_count > list->range_capacity ||
        culler->batch_packs[0] != culler->batch_packs[1])
        return;
    sp_batch *last = &list->batches[list->batch_count - 1];
    sp_batch *before = last - 1;
    const sp_draw_range *range = &list->ranges[last->first_range];
    if (last->range_count != 1 || before->range_count != 1 || last->geometry != before->geometry ||
        last->mirrored != before->mirrored || memcmp(range, range - 1, sizeof *range) != 0 ||
        last->first_instance != before->first_instance + before->instance_count)
        return;
    before->instance_count++;
    list->batch_count--;
    list->range_count--;
    culler->open.traits = NULL;
}

static void add_layer(sp_culler *culler, const sp_cull_layer *layer)
{
    sp_cull_selection selection = culler->selections[layer->selection];
    sp_cull_enter(culler, selection.placement, true);
    const sp_disk_instance *instance =
        sp_state_instance(culler->pack, culler->state, selection.instance);
    bool mixes_levels =
        selection.instance == 0 || SP_ARRAY(culler->pack, MESHES)[instance->mesh].chunk_count > 1;
    if (mixes_levels) {
        selection.level = 0;
        selection.fade = 1;
    }
    if (selection.level) {
        add_coarse_layer(culler, &selection);
    } else {
        sp_transform transform;
        sp_transform inverse = sp_transform_load(instance->inverse);
        if (sp_billboard_turn(culler->pack, culler->state, instance, culler->view, &transform))
            sp_transform_invert(&transform, &inverse);
        blend_walk walk;
        blend_step no_layers;
        start_blend_walk(culler, &walk, selection, instance->mesh, &inverse, 0);
        if (mixes_levels)
            allow_coarse_runs(culler, &walk, layer->selection);
        walk_to_layers(culler, &walk, &no_layers);
    }
    join_last_batches(culler);
}

void sp_cull_add_blended(sp_culler *culler)
{
    const sp_view *view = culler->world_view;
    culler->list->first_blended = culler->list->batch_count;
    for (uint32_t i = 0; i < culler->layer_count; i++) {
        sp_vec3 *center = &culler->layers[i].center;
        sp_vec3 offset = sp_v3_sub(*center, view->eye);
        if (culler->to_pack)
            *center = sp_transform_point(culler->to_pack, *center);
        float depth = sp_v3_dot(offset, view->orthographic ? view->forward : offset);
        culler->order[i] = (sp_sort_pair){sp_sort_key(-depth), i};
    }
    sp_sort_pairs(culler->order, culler->spare, culler->layer_count);

    sp_transform identity = sp_transform_identity();
    blend_walk walk;
    sp_cull_selection merged = {
        .fade = 1, .group = culler->is_mirrored, .placement = culler->placement.index};
    start_blend_walk(culler, &walk, merged, culler->by_clusters ? 0 : SP_NONE, &identity,
                     culler->layer_count);
    walk.by_clusters = true;
    allow_coarse_runs(culler, &walk, culler->first_merged);
    for (blend_step due; walk_to_layers(culler, &walk, &due);) {
        for (uint32_t i = 0; i < due.layer_count; i++)
            add_layer(culler, &culler->layers[culler->order[due.first_layer + i].value]);
        sp_cull_enter(culler, merged.placement, true);
    }
}
