/* Traverses the scene along a path: the merged geometry, then the instances that rest where they
 * were compiled, then those that the state has moved, and last the terrain.
 *
 * A path enters an instance through its inverse transform, so t means the same in every space. */
#include "runtime/core/collide/ray_steps.h"
#include "runtime/core/collide/repeats.h"
#include "runtime/core/scene/state.h"
#include "scenepack/terrain.h"

/* ---- The order of children ---- */

/* A child on the stack: its distance's bits above its link. Distances are not negative, so these
 * sort as integers, which needs no branches. */
typedef uint64_t stack_entry;

SP_INLINE float entry_distance(stack_entry child)
{
    uint32_t bits = (uint32_t)(child >> 32);
    return sp_simd1_load(&bits);
}

/* Removes the lowest child from `met`. With no distances, it counts as being at 0. */
SP_INLINE stack_entry take_child(const sp_bvh_prefetcher *prefetcher, const sp_disk_bvh_node *node,
                                 const float *distances, uint32_t *met)
{
    uint32_t child = sp_lowest_bit(*met);
    *met &= *met - 1;
    sp_bvh_prefetch(prefetcher, node->links[child]);
    uint32_t bits = 0;
    if (distances)
        memcpy(&bits, &distances[child], sizeof bits);
    return (stack_entry)bits << 32 | node->links[child];
}

/* Gives the last of the children in `met` and stacks the others. The builder puts the ones that are
 * quickest to search last, which ends an any-hit ray sooner than going nearest first does. */
SP_INLINE uint32_t choose_last_child(const sp_bvh_prefetcher *prefetcher,
                                     const sp_disk_bvh_node *node, uint32_t met, stack_entry **top)
{
    for (;;) {
        stack_entry child = take_child(prefetcher, node, NULL, &met);
        if (!met)
            return (uint32_t)child;
        *(*top)++ = child;
    }
}

SP_INLINE void order_pair(stack_entry *nearer, stack_entry *farther)
{
    stack_entry a = *nearer;
    stack_entry b = *farther;
    *nearer = a < b ? a : b;
    *farther = a < b ? b : a;
}

/* Gives the nearest of the children in `met` and stacks the others, the farthest deepest. There
 * are seldom more than three, so those cases are spelt out. */
SP_INLINE uint32_t choose_nearest_child(const sp_bvh_prefetcher *prefetcher,
                                        const sp_disk_bvh_node *node, uint32_t met,
                                        const float *distances, stack_entry **top)
{
    stack_entry first = take_child(prefetcher, node, distances, &met);
    if (!met)
        return (uint32_t)first;
    stack_entry *bottom = *top;
    stack_entry second = take_child(prefetcher, node, distances, &met);
    order_pair(&first, &second);
    if (!met) {
        *(*top)++ = second;
        return (uint32_t)first;
    }
    stack_entry third = take_child(prefetcher, node, distances, &met);
    order_pair(&second, &third);
    order_pair(&first, &second);
    *(*top)++ = third;
    *(*top)++ = second;
    while (met) {
        stack_entry next = take_child(prefetcher, node, distances, &met);
        order_pair(&first, &next);
        for (stack_entry *place = bottom; place < *top; place++)
            order_pair(&next, place);
        *(*top)++ = next;
    }
    return (uint32_t)first;
}

/* ---- One tree ---- */

/* What the descent of one tree keeps, whatever the width of its vectors. */
typedef struct descent {
    sp_slabs slabs;
    float t_min;
    sp_mailbox mailbox;
} descent;

/* An sp_box_metric: the t at which the path enters a box. */
static float entry_into_box(const void *query, sp_box box)
{
    const descent *down = query;
    sp_disk_box sides = sp_box_pack(box);
    float nearer[3];
    float farther[3];
    for (int axis = 0; axis < 3; axis++) {
        nearer[axis] = sp_slabs_fall(&down->slabs, axis) ? sides.high[axis] : sides.low[axis];
        farther[axis] = sp_slabs_fall(&down->slabs, axis) ? sides.low[axis] : sides.high[axis];
    }
    sp_wide_slabs1 slabs;
    sp_widen_slabs1(&down->slabs, down->t_min, FLT_MAX, &slabs);
    float entry;
    return sp_test_boxes1(&slabs, nearer, farther, &entry) ? entry : INFINITY;
}

SP_INLINE void begin_descent(descent *down, const sp_traversal *traversal,
                             const sp_disk_bvh_tree *tree, const sp_swept_box *path)
{
    sp_slabs_set(&down->slabs, path, true, &tree->bounds);
    down->t_min = traversal->t_min;
    if (!traversal->may_repeat)
        sp_mailbox_begin(&down->mailbox, entry_into_box, down);
}

/* NOLINTBEGIN(readability-duplicate-include): a template */
#ifdef SP_TRAVERSES_BY_ONES
#define SP_WIDTH 1
#include "runtime/core/collide/traversal_descend.inc"
#endif
#ifdef SP_HAS_SIMD4
#define SP_WIDTH 4
#include "runtime/core/collide/traversal_descend.inc"
#endif
#ifdef SP_HAS_SIMD8
#define SP_WIDTH 8
#include "runtime/core/collide/traversal_descend.inc"
#endif
/* NOLINTEND(readability-duplicate-include) */

SP_NO_INLINE static void aim_ray(sp_traversal *traversal, const sp_swept_box *path)
{
    sp_shear_along(path, &traversal->shear);
}

SP_NO_INLINE static bool descend_tree(sp_traversal *traversal, uint32_t index,
                                      const sp_swept_box *path, sp_index_visitor *visit_instance)
{
    const sp_bvh bvh = sp_bvh_of(traversal->pack);
    if (index >= bvh.tree_count)
        return sp_traversal_fail(traversal);
    const sp_disk_bvh_tree *tree = &bvh.trees[index];
    if (tree->root == SP_DISK_NONE)
        return true;
    if (!traversal->cull && !visit_instance)
        aim_ray(traversal, path);
#ifdef SP_HAS_SIMD8
    if (traversal->pack->private_features & SP_FEATURE_AVX2)
        return descend8(traversal, tree, path, visit_instance);
#endif
#if !defined(SP_HAS_SIMD4)
    return descend1(traversal, tree, path, visit_instance);
#else
#ifdef SP_TRAVERSES_BY_ONES
    if (!(traversal->pack->private_features & SP_FEATURE_SIMD4))
        return descend1(traversal, tree, path, visit_instance);
#endif
    return descend4(traversal, tree, path, visit_instance);
#endif
}

/* ---- The scene ---- */

/* The path in a mesh's space, with a box that holds the one it had. */
static sp_swept_box path_within(const sp_traversal *traversal)
{
    sp_transform inverse = sp_transform_load(traversal->frame.inverse);
    sp_swept_box path = {.origin = sp_transform_point(&inverse, traversal->path.origin),
                         .direction = sp_transform_vector(&inverse, traversal->path.direction)};
    if (traversal->cull) {
        /* Shapes meet triangles in world space, so allow for rounding on the way there too. */
        float padding = SP_SLAB_PADDING * sp_v3_largest(sp_v3_abs(traversal->path.origin));
        sp_vec3 margin = sp_v3_add(traversal->path.margin, sp_v3_splat(padding));
        path.margin = sp_v3(sp_v3_dot(sp_v3_abs(sp_v3_load(inverse.m[0])), margin),
                            sp_v3_dot(sp_v3_abs(sp_v3_load(inverse.m[1])), margin),
                            sp_v3_dot(sp_v3_abs(sp_v3_load(inverse.m[2])), margin));
    }
    return path;
}

SP_NO_INLINE const sp_swept_box *sp_traversal_localize(sp_traversal *traversal,
                                                       sp_swept_box *within)
{
    if (!traversal->frame.inverse)
        return &traversal->path;
    *within = path_within(traversal);
    return within;
}

bool sp_traverse_placed(sp_traversal *traversal, uint32_t mesh)
{
    sp_swept_box within;
    const sp_swept_box *path =
        traversal->frame.inverse ? sp_traversal_localize(traversal, &within) : &traversal->path;
    const sp_pack *pack = traversal->pack;
    sp_ray_descent *descend = sp_ray_descent_for(pack);
    if (descend && mesh < SP_COUNT(pack, SBVH_TREES) && sp_traversal_is_plain_ray(traversal))
        return descend(traversal, &SP_ARRAY(pack, SBVH_TREES)[mesh], path);
    return descend_tree(traversal, mesh, path, NULL);
}

static bool traverse_instance(sp_traversal *traversal, const sp_disk_instance *record,
                              uint32_t instance)
{
    if (!record || instance == traversal->options->skip_instance ||
        !sp_traversal_enter(traversal, sp_frame_of_instance(record, instance)))
        return true;
    return sp_traverse_placed(traversal, record->mesh);
}

static bool traverse_resting(sp_traversal *traversal, uint32_t instance)
{
    return traverse_instance(traversal,
                             sp_state_resting(traversal->pack, traversal->options->state, instance),
                             instance);
}

static bool traverse_moved(sp_traversal *traversal)
{
    const sp_state *state = traversal->options->state;
    sp_traversal_enter_pack(traversal);
    sp_swept_box within;
    const sp_swept_box *path = sp_traversal_localize(traversal, &within);
    float farthest = sp_v3_largest(sp_v3_add(sp_v3_abs(path->origin), path->margin));
    sp_vec3 margin = sp_v3_add(path->margin, sp_v3_splat(SP_SLAB_PADDING * farthest));
    for (uint32_t cursor = 0;;) {
        uint32_t instance = sp_state_next_on_ray(state, path->origin, path->direction,
                                                 traversal->t_max, margin, &cursor);
        if (instance == SP_NONE)
            return true;
        if (!traverse_instance(traversal, sp_state_instance(traversal->pack, state, instance),
                               instance))
            return false;
    }
}

bool sp_traversal_enter_terrain(sp_traversal *traversal, sp_heightfield *field)
{
    if (!SP_COUNT(traversal->pack, TERRAIN) || traversal->options->skip_instance == SP_TERRAIN)
        return false;
    const sp_disk_traits *traits = NULL;
    if (sp_heightfield_open(traversal->pack, field) == SP_OK)
        traits = SP_AT(traversal->pack, TRAITS, field->record->traits);
    if (!traits)
        return sp_traversal_fail(traversal);
    sp_mesh_frame frame = {.instance = SP_TERRAIN, .node = field->record->node, .traits = traits};
    return sp_traversal_enter(traversal, frame) && sp_query_admits(traversal->options, traits);
}

sp_leaf sp_leaf_of_cell(const sp_terrain_cell *cell, sp_disk_bvh_slot slots[2])
{
    uint32_t *words = (uint32_t *)slots;
    for (uint32_t lane = 0; lane < 2; lane++) {
        uint32_t column[SP_DISK_BVH_ROWS] = {0};
        memcpy(column, cell->corners[lane], sizeof cell->corners[lane]);
        column[SP_DISK_BVH_ROW_TRIANGLE] = cell->first_triangle + lane;
        for (uint32_t row = 0; row < SP_DISK_BVH_ROWS; row++)
            words[2 * row + lane] = column[row];
    }
    return (sp_leaf){.words = words, .count = 2};
}

static bool visit_terrain_cell(void *context, const sp_terrain_cell *cell)
{
    sp_traversal *traversal = context;
    sp_disk_bvh_slot slots[2];
    sp_leaf leaf = sp_leaf_of_cell(cell, slots);
    uint32_t lanes = traversal->capsule ? traversal->cull(traversal, NULL, leaf) & 3 : 3;
    return traversal->visit(traversal, leaf, lanes);
}

static bool traverse_terrain(sp_traversal *traversal)
{
    sp_heightfield field;
    if (!sp_traversal_enter_terrain(traversal, &field))
        return true;
    sp_swept_box within;
    const sp_swept_box *path = sp_traversal_localize(traversal, &within);
    if (!traversal->cull)
        aim_ray(traversal, path);
    sp_terrain_path over = {path->origin, path->direction, path->margin, traversal->t_min,
                            &traversal->t_max};
    return sp_heightfield_walk(&field, &over, visit_terrain_cell, traversal);
}

bool sp_traverse_moved_and_terrain(sp_traversal *traversal)
{
    return (!traversal->options->state || traverse_moved(traversal)) &&
           (!SP_COUNT(traversal->pack, TERRAIN) || traverse_terrain(traversal));
}

bool sp_traversal_check_state(sp_traversal *traversal)
{
    if (traversal->options->state)
        traversal->status = sp_state_check(traversal->pack, traversal->options->state);
    return traversal->status == SP_OK;
}

bool sp_traverse_pack(sp_traversal *traversal)
{
    if (!sp_traversal_check_state(traversal))
        return false;
    uint32_t tree_count = sp_bvh_of(traversal->pack).tree_count;
    if (tree_count == 0) {
        traversal->status = sp_status_without_trees(traversal->pack);
        return traversal->status == SP_OK;
    }
    bool has_merged = sp_traversal_enter_pack(traversal) && traversal->options->skip_instance != 0;
    if (has_merged && !sp_traverse_placed(traversal, 0))
        return false;
    sp_swept_box within;
    if (SP_COUNT(traversal->pack, INSTANCES) > 1 &&
        !descend_tree(traversal, tree_count - 1, sp_traversal_localize(traversal, &within),
                      traverse_resting))
        return false;
    return (!traversal->options->state && !SP_COUNT(traversal->pack, TERRAIN)) ||
           sp_traverse_moved_and_terrain(traversal);
}

static bool traverse_first_tree(sp_traversal *traversal, sp_index_visitor *visit)
{
    return descend_tree(traversal, 0, &traversal->path, visit);
}

const sp_search sp_search_along_path = {traverse_first_tree, sp_traverse_pack, traverse_instance};
