/* The closest point, by branch and bound: a depth-first search, nearest box first, within a sphere
 * that shrinks to each point found.
 *
 * Distances are always measured in world space. In an instance's own space, a box's distance is
 * divided by the most that the inverse transform stretches, which can only understate it. */
#include "runtime/core/collide/repeats.h"
#include "runtime/core/collide/traversal.h"
#include "runtime/core/scene/state.h"

/* A box's distance is shortened by this share of the coordinates in play, to cover rounding. */
#define NEARNESS_PADDING (8 * FLT_EPSILON)

typedef struct point_traversal {
    sp_traversal traversal; /* its t_max is the sphere's radius */
    sp_hit *nearest;
} point_traversal;

typedef struct near_child {
    float distance;
    uint32_t link;
} near_child;

/* A search of one tree, a leaf at a time. */
typedef struct near_search {
    sp_vec3 point; /* in the tree's space */
    float scale;   /* metres to one of its units, at least */
    float padding;
    sp_bvh bvh;
    uint32_t visits_left;
    uint32_t height;
    near_child stack[SP_BVH_STACK];
} near_search;

static void begin_search(sp_traversal *traversal, uint32_t index, const float *inverse,
                         near_search *search)
{
    search->point = traversal->path.origin;
    search->scale = 1;
    if (inverse) {
        sp_transform into = sp_transform_load(inverse);
        search->point = sp_transform_point(&into, search->point);
        search->scale = 1 / sp_transform_stretch(&into);
    }
    search->scale *= 1 - NEARNESS_PADDING;
    search->padding = NEARNESS_PADDING * (sp_v3_largest(sp_v3_abs(traversal->path.origin)) +
                                          sp_v3_largest(sp_v3_abs(search->point)) * search->scale);
    search->bvh = sp_bvh_of(traversal->pack);
    search->visits_left = search->bvh.node_count;
    search->height = 0;
    if (index >= search->bvh.tree_count)
        sp_traversal_fail(traversal);
    else if (search->bvh.trees[index].root != SP_DISK_NONE)
        search->stack[search->height++] = (near_child){0, search->bvh.trees[index].root};
}

/* An sp_box_metric, of a near_search. */
static float distance_to_box(const void *query, sp_box box)
{
    const near_search *search = query;
    return sp_max(0, sp_box_distance(box, search->point) * search->scale - search->padding);
}

/* Stacks a node's children that are within reach, the nearest on top. */
static void stack_near_children(const sp_traversal *traversal, const sp_disk_bvh_node *node,
                                near_search *search)
{
    const uint32_t bottom = search->height;
    for (uint32_t i = 0; i < SP_DISK_BVH_WIDTH; i++) {
        if (!sp_node_child_has(node, i, traversal->options->traits))
            continue;
        near_child child = {distance_to_box(search, sp_node_child_box(node, i)), node->links[i]};
        if (!(child.distance <= traversal->t_max))
            continue;
        uint32_t place = search->height++;
        for (; place > bottom && search->stack[place - 1].distance < child.distance; place--)
            search->stack[place] = search->stack[place - 1];
        search->stack[place] = child;
    }
}

/* The link of the next leaf within reach, or none. */
static uint32_t next_near_leaf(sp_traversal *traversal, near_search *search)
{
    while (search->height > 0 && traversal->status == SP_OK) {
        near_child next = search->stack[--search->height];
        if (next.distance > traversal->t_max)
            continue;
        if (next.link & SP_DISK_BVH_LEAF)
            return next.link;
        if (next.link < search->bvh.node_count && search->visits_left-- &&
            search->height <= SP_BVH_STACK - SP_DISK_BVH_WIDTH)
            stack_near_children(traversal, &search->bvh.nodes[next.link], search);
        else
            sp_traversal_fail(traversal);
    }
    return SP_DISK_NONE;
}

static void search_leaf(point_traversal *state, const near_search *search, sp_leaf leaf,
                        uint32_t lanes)
{
    sp_traversal *traversal = &state->traversal;
    for (; lanes; lanes &= lanes - 1) {
        uint32_t lane = sp_lowest_bit(lanes);
        sp_face face;
        sp_leaf_corners(leaf, lane, face.corners);
        if (distance_to_box(search, sp_triangle_box(face.corners)) > traversal->t_max ||
            !sp_traversal_face(traversal, leaf, lane, &face))
            continue;
        sp_hit hit = sp_hit_nearest(traversal->pack, &face, traversal->path.origin);
        bool nearer = hit.distance == traversal->t_max
                          ? sp_hit_numbered_before(&hit, state->nearest)
                          : hit.distance < traversal->t_max;
        if (nearer && sp_query_accepts(traversal->options, &hit)) {
            *state->nearest = hit;
            traversal->t_max = hit.distance;
        }
    }
}

static bool search_instance(sp_traversal *traversal, const sp_disk_instance *record,
                            uint32_t instance)
{
    if (!record || instance == traversal->options->skip_instance ||
        !(instance ? sp_traversal_enter(traversal, sp_frame_of_instance(record, instance))
                   : sp_traversal_enter_pack(traversal)))
        return true;
    near_search search;
    begin_search(traversal, record->mesh, traversal->frame.inverse, &search);
    sp_mailbox mailbox;
    sp_mailbox_begin(&mailbox, distance_to_box, &search);
    for (uint32_t link; (link = next_near_leaf(traversal, &search)) != SP_DISK_NONE;) {
        sp_leaf leaf;
        if (!sp_leaf_open(traversal->pack, link, &leaf))
            return sp_traversal_fail(traversal);
        uint32_t lanes = (1u << leaf.count) - 1;
        if (traversal->options->filter)
            lanes = sp_mailbox_drop_repeats(&mailbox, traversal->pack, link, leaf, lanes);
        search_leaf((point_traversal *)traversal, &search, leaf, lanes);
    }
    return traversal->status == SP_OK;
}

static void search_patch(point_traversal *state, const near_search *search,
                         const sp_heightfield *field, sp_quad patch)
{
    uint32_t first_column = patch.x * SP_DISK_TERRAIN_PATCH;
    uint32_t first_row = patch.z * SP_DISK_TERRAIN_PATCH;
    uint32_t end_column = sp_min_u32(first_column + SP_DISK_TERRAIN_PATCH, field->last_column);
    uint32_t end_row = sp_min_u32(first_row + SP_DISK_TERRAIN_PATCH, field->last_row);
    for (uint32_t row = first_row; row < end_row; row++) {
        for (uint32_t column = first_column; column < end_column; column++) {
            sp_terrain_cell cell = sp_heightfield_cell(field, column, row);
            sp_disk_bvh_slot slots[2];
            search_leaf(state, search, sp_leaf_of_cell(&cell, slots), 3);
        }
    }
}

/* `search` is one in the pack's space, and lends only its way of measuring. */
static void search_terrain(point_traversal *state, const near_search *search,
                           const sp_heightfield *field)
{
    sp_quad stack[3 * SP_TERRAIN_MAX_LEVELS + 1] = {{field->level_count - 1, 0, 0}};
    for (uint32_t height = 1; height > 0;) {
        sp_quad quad = stack[--height];
        sp_box box = sp_heightfield_box(field, quad);
        if (distance_to_box(search, box) > state->traversal.t_max)
            continue;
        if (quad.level == 0)
            search_patch(state, search, field, quad);
        sp_vec3 center = sp_box_center(box);
        uint32_t nearest =
            (search->point.x > center.x ? 1u : 0) | (search->point.z > center.z ? 2u : 0);
        for (uint32_t i = 4; quad.level > 0 && i-- > 0;) {
            stack[height] = sp_quad_child(quad, i ^ nearest);
            height += sp_heightfield_has(field, stack[height]);
        }
    }
}

static bool search_pack(sp_traversal *traversal)
{
    const sp_pack *pack = traversal->pack;
    const sp_state *changes = traversal->options->state;
    if (!sp_traversal_check_state(traversal))
        return false;
    if (sp_bvh_of(pack).tree_count == 0) {
        traversal->status = sp_status_without_trees(pack);
        return traversal->status == SP_OK;
    }
    search_instance(traversal, SP_AT(pack, INSTANCES, 0), 0);

    near_search search;
    sp_traversal_enter_pack(traversal);
    begin_search(traversal, sp_bvh_of(pack).tree_count - 1, traversal->frame.inverse, &search);
    for (uint32_t link; (link = next_near_leaf(traversal, &search)) != SP_DISK_NONE;) {
        uint32_t instance = link & SP_DISK_BVH_FIRST;
        search_instance(traversal, sp_state_resting(pack, changes, instance), instance);
    }

    for (uint32_t cursor = 0; changes;) {
        sp_box box = sp_box_grow((sp_box){search.point, search.point},
                                 (traversal->t_max + search.padding) / search.scale);
        uint32_t instance = sp_state_next_in_box(changes, box, &cursor);
        if (instance == SP_NONE)
            break;
        search_instance(traversal, sp_state_instance(pack, changes, instance), instance);
    }

    sp_heightfield field;
    if (sp_traversal_enter_terrain(traversal, &field))
        search_terrain((point_traversal *)traversal, &search, &field);
    return traversal->status == SP_OK;
}

static bool search_first_tree(sp_traversal *traversal, sp_index_visitor *visit)
{
    near_search search;
    begin_search(traversal, 0, NULL, &search);
    for (uint32_t link; (link = next_near_leaf(traversal, &search)) != SP_DISK_NONE;)
        if (!visit(traversal, link & SP_DISK_BVH_FIRST))
            return false;
    return true;
}

const sp_search sp_search_around_point = {search_first_tree, search_pack, search_instance};

sp_status sp_closest_point_in(const sp_pack *pack, sp_scope *scope, sp_vec3 point,
                              float max_distance, const sp_query_options *options, sp_hit *hit)
{
    *hit = sp_hit_none();
    point_traversal state = {.traversal = {.pack = pack,
                                           .scope = scope,
                                           .options = sp_query_resolve(options),
                                           .path.origin = point,
                                           .t_max = sp_min(max_distance, FLT_MAX)},
                             .nearest = hit};
    if (!state.traversal.options || !sp_v3_finite(point) || isnan(max_distance))
        return SP_ERR_ARGUMENT;
    if (scope)
        return scope->traverse(&state.traversal);
    search_pack(&state.traversal);
    return state.traversal.status;
}

sp_status sp_closest_point(const sp_pack *pack, sp_vec3 point, float max_distance,
                           const sp_query_options *options, sp_hit *hit)
{
    return sp_closest_point_in(pack, NULL, point, max_distance, options, hit);
}
