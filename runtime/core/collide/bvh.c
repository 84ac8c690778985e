/* Traverses the scene's trees along a line: the merged geometry, then the instances that rest where
 * they were compiled, then those that the state has moved, then the terrain.
 *
 * A line enters an instance through its inverse transform, so that t means the same in every
 * space. Boxes are tested by their slabs, grown by a bound on all rounding errors, so a box is
 * never missed by a ray that hits a triangle inside it. */
#include "runtime/core/collide/bvh.h"

#include "runtime/core/scene/state.h"

/* Sixteen roundings of the largest coordinate in play: the slab test and the triangle test together
 * make ten. */
#define SLAB_PADDING (8 * FLT_EPSILON)

/* Stands in for a direction's zero part, whose inverse would turn a zero distance into a NaN. */
#define SLAB_MIN_PACE 1e-30f

/* A line as the slab test wants it. */
typedef struct slabs {
    float entry[3], exit[3]; /* the moving box's leading and trailing sides at t = 0 */
    float inverse[3];
    uint32_t falling[3]; /* 1 where it meets a box's high side first */
} slabs;

SP_INLINE void set_slab(slabs *line, int axis, float origin, float direction, float margin)
{
    float lead = copysignf(margin, direction);
    line->entry[axis] = origin + lead;
    line->exit[axis] = origin - lead;
    line->inverse[axis] = 1 / copysignf(sp_max(fabsf(direction), SLAB_MIN_PACE), direction);
    line->falling[axis] = signbit(direction) != 0;
}

SP_INLINE slabs slabs_of(const sp_swept_box *line, const sp_disk_box *bounds)
{
    sp_vec3 farthest = sp_v3_max(sp_v3_negate(sp_v3_load(bounds->low)), sp_v3_load(bounds->high));
    float padding =
        SLAB_PADDING *
        sp_v3_largest(sp_v3_add(sp_v3_add(farthest, sp_v3_abs(line->origin)), line->margin));
    slabs result;
    set_slab(&result, 0, line->origin.x, line->direction.x, line->margin.x + padding);
    set_slab(&result, 1, line->origin.y, line->direction.y, line->margin.y + padding);
    set_slab(&result, 2, line->origin.z, line->direction.z, line->margin.z + padding);
    return result;
}

/* ---- The order of children ---- */

/* A child on the stack: its distance's bits above its link. Distances are not negative, so these
 * sort as integers, which needs no branches. */
typedef uint64_t waiting;

SP_INLINE float waiting_distance(waiting child)
{
    uint32_t bits = (uint32_t)(child >> 32);
    return sp_simd1_load(&bits);
}

/* Starts loading a child. The address is only a hint, so it needs no check. */
SP_INLINE void prefetch_child(const sp_pack *pack, uint32_t link)
{
    uintptr_t index = link & SP_DISK_BVH_FIRST;
    uintptr_t node = (uintptr_t)SP_ARRAY(pack, BVH_NODES) + index * sizeof(sp_disk_bvh_node);
    uintptr_t leaf = (uintptr_t)SP_ARRAY(pack, BVH_SLOTS) + index * sizeof(sp_disk_bvh_slot);
    uintptr_t address = node ^ ((node ^ leaf) & -(uintptr_t)(link >> 31));
    SP_UNROLL
    for (uintptr_t offset = 0; offset < sizeof(sp_disk_bvh_node); offset += SP_DISK_ALIGNMENT)
        SP_PREFETCH((const void *)(address + offset)); /* NOLINT(performance-no-int-to-ptr) */
}

/* Removes the lowest child from `met`. With no distances, it counts as being at 0. */
SP_INLINE waiting take_child(const sp_pack *pack, const sp_disk_bvh_node *node,
                             const float *distances, uint32_t *met)
{
    uint32_t child = sp_lowest_bit(*met);
    *met &= *met - 1;
    prefetch_child(pack, node->links[child]);
    uint32_t bits = 0;
    if (distances)
        memcpy(&bits, &distances[child], sizeof bits);
    return (waiting)bits << 32 | node->links[child];
}

/* Gives the last of the children in `met` and stacks the others. The builder puts the ones that are
 * quickest to search last, which ends an any-hit ray sooner than going nearest first does. */
SP_INLINE uint32_t choose_last_child(const sp_pack *pack, const sp_disk_bvh_node *node,
                                     uint32_t met, waiting **top)
{
    for (;;) {
        waiting child = take_child(pack, node, NULL, &met);
        if (!met)
            return (uint32_t)child;
        *(*top)++ = child;
    }
}

SP_INLINE void order_pair(waiting *nearer, waiting *farther)
{
    waiting a = *nearer;
    waiting b = *farther;
    *nearer = a < b ? a : b;
    *farther = a < b ? b : a;
}

/* Gives the nearest of the children in `met` and stacks the others, the farthest deepest. There
 * are seldom more than three, so those cases are spelt out. */
SP_INLINE uint32_t choose_nearest_child(const sp_pack *pack, const sp_disk_bvh_node *node,
                                        uint32_t met, const float *distances, waiting **top)
{
    waiting first = take_child(pack, node, distances, &met);
    if (!met)
        return (uint32_t)first;
    waiting *bottom = *top;
    waiting second = take_child(pack, node, distances, &met);
    order_pair(&first, &second);
    if (!met) {
        *(*top)++ = second;
        return (uint32_t)first;
    }
    waiting third = take_child(pack, node, distances, &met);
    order_pair(&second, &third);
    order_pair(&first, &second);
    *(*top)++ = third;
    *(*top)++ = second;
    while (met) {
        waiting next = take_child(pack, node, distances, &met);
        order_pair(&first, &next);
        for (waiting *place = bottom; place < *top; place++)
            order_pair(&next, place);
        *(*top)++ = next;
    }
    return (uint32_t)first;
}

/* ---- One tree ---- */

/* Takes the place of the triangle tests in the tree of instances. */
typedef bool instance_visitor(sp_traversal *traversal, uint32_t instance);

#define WIDTH 1
#define TARGET
#include "runtime/core/collide/bvh_descend.inc"

#ifdef SP_HAS_SIMD4
#define WIDTH 4
#define TARGET
#include "runtime/core/collide/bvh_descend.inc" /* NOLINT(readability-duplicate-include): a template */
#endif

#ifdef SP_HAS_SIMD8
#define WIDTH 8
#define TARGET SP_AVX2
#include "runtime/core/collide/bvh_descend.inc" /* NOLINT(readability-duplicate-include): a template */
#endif

static bool descend_tree(sp_traversal *traversal, uint32_t index, const sp_swept_box *line,
                         instance_visitor *visit_instance)
{
    const sp_disk_bvh_tree *tree = SP_AT(traversal->pack, BVH_TREES, index);
    if (!tree)
        return sp_traversal_fail(traversal);
    if (tree->root == SP_DISK_NONE)
        return true;
#ifdef SP_HAS_SIMD8
    if (traversal->pack->private_features & SP_FEATURE_AVX2)
        return descend8(traversal, tree, line, visit_instance);
#endif
#ifdef SP_HAS_SIMD4
    if (traversal->pack->private_features & SP_FEATURE_SIMD4)
        return descend4(traversal, tree, line, visit_instance);
#endif
    return descend1(traversal, tree, line, visit_instance);
}

/* ---- The scene ---- */

static void shear_along(const sp_swept_box *line, sp_shear *shear)
{
    const float origin[3] = {line->origin.x, line->origin.y, line->origin.z};
    const float direction[3] = {line->direction.x, line->direction.y, line->direction.z};
    /* Worked out with no branch, which scattered rays would mispredict. */
    static const uint8_t axes_by_comparisons[8][3] = {{1, 2, 0}, {2, 0, 1}, {0, 1, 2}, {2, 0, 1},
                                                      {1, 2, 0}, {0, 1, 2}, {0, 1, 2}, {0, 1, 2}};
    sp_vec3 size = sp_v3_abs(line->direction);
    const uint8_t *axes =
        axes_by_comparisons[(size.y > size.x) + 2 * (size.z > size.x) + 4 * (size.z > size.y)];
    SP_UNROLL
    for (int i = 0; i < 3; i++) {
        shear->axes[i] = axes[i];
        shear->origin[i] = origin[axes[i]];
    }
    shear->pace = direction[axes[2]];
    shear->slopes[0] = direction[axes[0]] / shear->pace;
    shear->slopes[1] = direction[axes[1]] / shear->pace;
}

/* The line in a mesh's space, with a box that holds the one it had. */
static sp_swept_box line_within(const sp_traversal *traversal)
{
    sp_transform inverse = sp_transform_load(traversal->placement.inverse);
    sp_swept_box line = {.origin = sp_transform_point(&inverse, traversal->path.origin),
                         .direction = sp_transform_vector(&inverse, traversal->path.direction)};
    if (!traversal->is_ray) {
        /* Shapes meet triangles in world space, so allow for rounding on the way there too. */
        float padding = SLAB_PADDING * sp_v3_largest(sp_v3_abs(traversal->path.origin));
        sp_vec3 margin = sp_v3_add(traversal->path.margin, sp_v3_splat(padding));
        line.margin = sp_v3(sp_v3_dot(sp_v3_abs(sp_v3_load(inverse.m[0])), margin),
                            sp_v3_dot(sp_v3_abs(sp_v3_load(inverse.m[1])), margin),
                            sp_v3_dot(sp_v3_abs(sp_v3_load(inverse.m[2])), margin));
    }
    return line;
}

bool sp_traverse_placed(sp_traversal *traversal, uint32_t mesh)
{
    sp_swept_box within;
    const sp_swept_box *line = &traversal->path;
    if (traversal->placement.inverse) {
        within = line_within(traversal);
        line = &within;
    }
    if (traversal->is_ray)
        shear_along(line, &traversal->shear);
    return descend_tree(traversal, mesh, line, NULL);
}

static bool traverse_instance(sp_traversal *traversal, const sp_disk_instance *record,
                              uint32_t instance)
{
    if (!record || instance == traversal->options->skip_instance)
        return true;
    traversal->placement = sp_placement_of(record, instance);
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
    const sp_swept_box *line = &traversal->path;
    float farthest = sp_v3_largest(sp_v3_add(sp_v3_abs(line->origin), line->margin));
    sp_vec3 margin = sp_v3_add(line->margin, sp_v3_splat(SLAB_PADDING * farthest));
    for (uint32_t cursor = 0;;) {
        uint32_t instance = sp_state_next_on_ray(state, line->origin, line->direction,
                                                 traversal->t_max, margin, &cursor);
        if (instance == SP_NONE)
            return true;
        if (!traverse_instance(traversal, sp_state_instance(traversal->pack, state, instance),
                               instance))
            return false;
    }
}

bool sp_traversal_enter_terrain(sp_traversal *traversal, sp_field *field)
{
    if (!SP_COUNT(traversal->pack, TERRAIN) || traversal->options->skip_instance == SP_TERRAIN)
        return false;
    const sp_disk_traits *traits = NULL;
    if (sp_field_open(traversal->pack, field) == SP_OK)
        traits = SP_AT(traversal->pack, TRAITS, field->record->traits);
    if (!traits)
        return sp_traversal_fail(traversal);
    traversal->placement =
        (sp_placement){.instance = SP_TERRAIN, .node = field->record->node, .traits = traits};
    return sp_query_admits(traversal->options, traits);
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
    return (sp_leaf){words, 2};
}

static bool visit_terrain_cell(void *context, const sp_terrain_cell *cell)
{
    sp_traversal *traversal = context;
    sp_disk_bvh_slot slots[2];
    return traversal->visit(traversal, sp_leaf_of_cell(cell, slots), 3);
}

static void traverse_terrain(sp_traversal *traversal)
{
    sp_field field;
    if (!sp_traversal_enter_terrain(traversal, &field))
        return;
    const sp_swept_box *line = &traversal->path;
    if (traversal->is_ray)
        shear_along(line, &traversal->shear);
    sp_terrain_path path = {line->origin, line->direction, line->margin, traversal->t_min,
                            &traversal->t_max};
    sp_field_walk(&field, &path, visit_terrain_cell, traversal);
}

sp_status sp_traverse_scene(sp_traversal *traversal)
{
    uint32_t tree_count = SP_COUNT(traversal->pack, BVH_TREES);
    if (tree_count == 0)
        return sp_status_without_trees(traversal->pack);
    traversal->status = SP_OK;
    traversal->placement = (sp_placement){.node = SP_NONE};
    bool going = traversal->options->skip_instance == 0 || sp_traverse_placed(traversal, 0);
    if (going && SP_COUNT(traversal->pack, INSTANCES) > 1)
        going = descend_tree(traversal, tree_count - 1, &traversal->path, traverse_resting);
    if (going && traversal->options->state)
        going = traverse_moved(traversal);
    if (going && SP_COUNT(traversal->pack, TERRAIN))
        traverse_terrain(traversal);
    return traversal->status;
}
