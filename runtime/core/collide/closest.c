/* The closest point: a descent, nearest box first, within a sphere that shrinks to each find.
 *
 * Distances are always taken in world space. In an instance's own space a box's distance is scaled
 * by the most that the inverse transform stretches, which can only understate it. */
#include "runtime/core/collide/bvh.h"
#include "runtime/core/scene/state.h"

/* A box's distance is shortened by this share of the coordinates in play, to cover rounding. */
#define NEARNESS_PADDING (8 * FLT_EPSILON)

typedef struct point_walk {
    sp_walk walk; /* its reach is the sphere's radius */
    sp_hit *nearest;
} point_walk;

typedef struct near_child {
    float distance;
    uint32_t link;
} near_child;

/* A search of one tree, a leaf at a time. */
typedef struct near_search {
    sp_vec3 point; /* in the tree's space */
    float scale;   /* metres to one of its units, at least */
    float padding;
    uint32_t visits_left;
    uint32_t height;
    near_child stack[SP_BVH_STACK];
} near_search;

static void begin_search(sp_walk *walk, uint32_t index, const float *inverse, near_search *search)
{
    search->point = walk->line.origin;
    search->scale = 1;
    if (inverse) {
        sp_transform into = sp_transform_load(inverse);
        search->point = sp_transform_point(&into, search->point);
        search->scale = 1 / sp_transform_stretch(&into);
    }
    search->scale *= 1 - NEARNESS_PADDING;
    search->padding = NEARNESS_PADDING * (sp_v3_largest(sp_v3_abs(walk->line.origin)) +
                                          sp_v3_largest(sp_v3_abs(search->point)) * search->scale);
    search->visits_left = SP_COUNT(walk->pack, BVH_NODES);
    search->height = 0;
    const sp_disk_bvh_tree *tree = SP_AT(walk->pack, BVH_TREES, index);
    if (!tree)
        sp_walk_fail(walk);
    else if (tree->root != SP_DISK_NONE)
        search->stack[search->height++] = (near_child){0, tree->root};
}

static float distance_to_box(const near_search *search, sp_box box)
{
    return sp_box_distance(box, search->point) * search->scale - search->padding;
}

/* Stacks a node's children that are within reach, the nearest on top. */
static void stack_near_children(const sp_walk *walk, const sp_disk_bvh_node *node,
                                near_search *search)
{
    const uint32_t bottom = search->height;
    for (uint32_t i = 0; i < SP_DISK_BVH_WIDTH; i++) {
        if (!sp_node_child_has(node, i, walk->options->traits))
            continue;
        near_child child = {distance_to_box(search, sp_node_child_box(node, i)), node->links[i]};
        if (!(child.distance <= walk->reach))
            continue;
        uint32_t place = search->height++;
        for (; place > bottom && search->stack[place - 1].distance < child.distance; place--)
            search->stack[place] = search->stack[place - 1];
        search->stack[place] = child;
    }
}

/* The link of the next leaf within reach, or none. */
static uint32_t next_near_leaf(sp_walk *walk, near_search *search)
{
    while (search->height > 0 && walk->status == SP_OK) {
        near_child next = search->stack[--search->height];
        if (next.distance > walk->reach)
            continue;
        if (next.link & SP_DISK_BVH_LEAF)
            return next.link;
        const sp_disk_bvh_node *node = SP_AT(walk->pack, BVH_NODES, next.link);
        if (node && search->visits_left-- && search->height <= SP_BVH_STACK - SP_DISK_BVH_WIDTH)
            stack_near_children(walk, node, search);
        else
            sp_walk_fail(walk);
    }
    return SP_DISK_NONE;
}

static void search_leaf(point_walk *state, const near_search *search, sp_leaf leaf)
{
    sp_walk *walk = &state->walk;
    for (uint32_t lane = 0; lane < leaf.count; lane++) {
        sp_face face;
        sp_leaf_corners(leaf, lane, face.corners);
        if (distance_to_box(search, sp_triangle_box(face.corners)) > walk->reach ||
            !sp_walk_face(walk, leaf, lane, &face))
            continue;
        sp_hit hit = sp_hit_nearest(walk->pack, &face, walk->line.origin);
        bool nearer = hit.distance == walk->reach ? sp_hit_numbered_before(&hit, state->nearest)
                                                  : hit.distance < walk->reach;
        if (nearer && sp_query_accepts(walk->options, &hit)) {
            *state->nearest = hit;
            walk->reach = hit.distance;
        }
    }
}

static void search_instance(point_walk *state, const sp_disk_instance *record, uint32_t instance)
{
    sp_walk *walk = &state->walk;
    if (!record || instance == walk->options->skip_instance)
        return;
    walk->placement =
        instance ? sp_placement_of(record, instance) : (sp_placement){.node = SP_NONE};
    near_search search;
    begin_search(walk, record->mesh, walk->placement.inverse, &search);
    for (uint32_t link; (link = next_near_leaf(walk, &search)) != SP_DISK_NONE;) {
        sp_leaf leaf;
        if (sp_leaf_open(walk->pack, link, &leaf))
            search_leaf(state, &search, leaf);
        else
            sp_walk_fail(walk);
    }
}

static void search_patch(point_walk *state, const near_search *search, const sp_field *field,
                         sp_quad patch)
{
    uint32_t first_column = patch.x * SP_DISK_TERRAIN_PATCH;
    uint32_t first_row = patch.z * SP_DISK_TERRAIN_PATCH;
    uint32_t end_column = sp_min_u32(first_column + SP_DISK_TERRAIN_PATCH, field->last_column);
    uint32_t end_row = sp_min_u32(first_row + SP_DISK_TERRAIN_PATCH, field->last_row);
    for (uint32_t row = first_row; row < end_row; row++) {
        for (uint32_t column = first_column; column < end_column; column++) {
            sp_terrain_cell cell = sp_field_cell(field, column, row);
            sp_disk_bvh_slot slots[2];
            search_leaf(state, search, sp_leaf_of_cell(&cell, slots));
        }
    }
}

/* `search` is one in world space, and lends only its point and its padding. */
static void search_terrain(point_walk *state, const near_search *search, const sp_field *field)
{
    sp_quad stack[3 * SP_TERRAIN_MAX_LEVELS + 1] = {{field->level_count - 1, 0, 0}};
    for (uint32_t height = 1; height > 0;) {
        sp_quad quad = stack[--height];
        sp_box box = sp_field_box(field, quad);
        if (distance_to_box(search, box) > state->walk.reach)
            continue;
        if (quad.level == 0)
            search_patch(state, search, field, quad);
        sp_vec3 center = sp_box_center(box);
        uint32_t nearest =
            (search->point.x > center.x ? 1u : 0) | (search->point.z > center.z ? 2u : 0);
        for (uint32_t i = 4; quad.level > 0 && i-- > 0;) {
            stack[height] = sp_quad_child(quad, i ^ nearest);
            height += sp_field_has(field, stack[height]);
        }
    }
}

static void search_scene(point_walk *state)
{
    sp_walk *walk = &state->walk;
    const sp_pack *pack = walk->pack;
    const sp_state *changes = walk->options->state;
    search_instance(state, SP_AT(pack, INSTANCES, 0), 0);

    near_search search;
    begin_search(walk, SP_COUNT(pack, BVH_TREES) - 1, NULL, &search);
    for (uint32_t link; (link = next_near_leaf(walk, &search)) != SP_DISK_NONE;) {
        uint32_t instance = link & SP_DISK_BVH_FIRST;
        search_instance(state, sp_state_resting(pack, changes, instance), instance);
    }

    for (uint32_t cursor = 0; changes;) {
        sp_box box =
            sp_box_grow((sp_box){search.point, search.point}, walk->reach + search.padding);
        uint32_t instance = sp_state_next_in_box(changes, box, &cursor);
        if (instance == SP_NONE)
            break;
        search_instance(state, sp_state_instance(pack, changes, instance), instance);
    }

    sp_field field;
    if (sp_walk_enter_terrain(walk, &field))
        search_terrain(state, &search, &field);
}

sp_status sp_closest_point(const sp_pack *pack, sp_vec3 point, float max_distance,
                           const sp_query_options *options, sp_hit *hit)
{
    *hit = sp_hit_none();
    point_walk state = {.walk = {.pack = pack,
                                 .options = sp_query_resolve(options),
                                 .line.origin = point,
                                 .reach = sp_min(max_distance, FLT_MAX)},
                        .nearest = hit};
    if (!state.walk.options || !sp_v3_finite(point) || isnan(max_distance))
        return SP_ERR_ARGUMENT;
    if (SP_COUNT(pack, BVH_TREES) == 0)
        return sp_status_without_trees(pack);
    search_scene(&state);
    return state.walk.status;
}
