/* Makes and changes a state.
 *
 * Nodes are in depth-first order, so an update is two sweeps over bit sets. The first goes up the
 * indices and places each changed subtree, parents before children. The second comes down them and
 * gathers bounds, children before parents, climbing only while a parent's bounds may differ. */
#include "scenepack/state.h"
#include "runtime/core/base/argument_checks.h"
#include "runtime/core/base/elementary.h"
#include "runtime/core/scene/state_layout.h"

/* Each move of a leaf adds 1 to the tree's disorder. A new leaf adds more, since it is appended far
 * from its neighbours. The leaves are sorted again when the disorder reaches this much for each
 * leaf, so a move costs amortised logarithmic time. */
#define MAX_DISORDER_PER_LEAF 16u
#define DISORDER_OF_NEW_LEAF 64u

/* ---- The graph, read safely ---- */

/* After `node` and within the array, whatever the record says. */
static uint32_t subtree_end(const sp_pack *pack, uint32_t node)
{
    return sp_min_u32(sp_max_u32(SP_ARRAY(pack, NODES)[node].end, node + 1), SP_COUNT(pack, NODES));
}

static uint32_t earlier_parent(const sp_pack *pack, uint32_t node)
{
    uint32_t parent = SP_ARRAY(pack, NODES)[node].parent;
    return parent < node ? parent : SP_NONE;
}

/* For a sweep up the indices: whether `node` gets a slot. `*movable_end` starts at 0. */
static bool needs_slot(const sp_pack *pack, uint32_t node, uint32_t *movable_end)
{
    const sp_disk_node *record = &SP_ARRAY(pack, NODES)[node];
    if ((record->flags & SP_DISK_NODE_MOVABLE) || record->kind == SP_DISK_NODE_SWITCH)
        *movable_end = sp_max_u32(*movable_end, subtree_end(pack, node));
    return node < *movable_end;
}

/* ---- Making one ---- */

static uint32_t node_word_count(const sp_state *state)
{
    return state->node_count / 64 + 1;
}

static uint64_t reserve_state_array(sp_state *state, uint64_t count, size_t stride)
{
    uint64_t offset = state->size;
    state->size += (count * stride + 7) / 8 * 8;
    return offset;
}

static sp_state lay_out_state(const sp_pack *pack)
{
    sp_state state = {.pack_checksum = sp_pack_identity(pack),
                      .node_count = SP_COUNT(pack, NODES),
                      .size = sizeof state};
    uint32_t slot_count = 0;
    uint32_t movable_end = 0;
    for (uint32_t node = 0; node < state.node_count; node++)
        slot_count += needs_slot(pack, node, &movable_end);

    state.tree_width = sp_lbvh_width(slot_count);
    state.nodes = reserve_state_array(&state, state.node_count, sizeof(sp_state_node));
    state.slots = reserve_state_array(&state, slot_count, sizeof(sp_state_slot));
    state.changed = reserve_state_array(&state, node_word_count(&state), sizeof(uint64_t));
    state.stale = reserve_state_array(&state, node_word_count(&state), sizeof(uint64_t));
    state.tree = reserve_state_array(&state, state.tree_width, 2 * sizeof(sp_box));
    state.leaf_slots = reserve_state_array(&state, state.tree_width, sizeof(uint32_t));
    state.leaf_orders = reserve_state_array(&state, state.tree_width, 2 * sizeof(sp_sort_pair));
    return state;
}

size_t sp_state_size(const sp_pack *pack)
{
    uint64_t size = lay_out_state(pack).size;
    return size == (size_t)size ? (size_t)size : SIZE_MAX;
}

static sp_state_slot compiled_slot(const sp_pack *pack, uint32_t node)
{
    const sp_disk_node *record = &SP_ARRAY(pack, NODES)[node];
    sp_state_slot slot = {.local = sp_transform_load(record->local),
                          .world = sp_transform_load(record->world),
                          .instance = SP_NONE,
                          .leaf = SP_NONE,
                          .child_node = node + 1};
    const sp_disk_instance *instance = SP_AT(pack, INSTANCES, record->instance);
    if (instance && record->instance != 0 && instance->node == node) {
        slot.instance = record->instance;
        slot.placed = *instance;
    }
    return slot;
}

sp_status sp_state_init(const sp_pack *pack, void *memory, size_t size, sp_state **state)
{
    *state = NULL;
    sp_state layout = lay_out_state(pack);
    if (!sp_memory_suits(memory, size, layout.size < SIZE_MAX ? (size_t)layout.size : SIZE_MAX))
        return SP_ERR_ARGUMENT;

    sp_state *made = memset(memory, 0, (size_t)layout.size);
    *made = layout;
    uint32_t slot_count = 0;
    uint32_t movable_end = 0;
    for (uint32_t node = 0; node < made->node_count; node++) {
        sp_state_node *entry = &SP_STATE_ARRAY(made, sp_state_node, nodes)[node];
        *entry = sp_state_compiled_node(pack, node);
        if (needs_slot(pack, node, &movable_end)) {
            entry->slot = slot_count++;
            SP_STATE_ARRAY(made, sp_state_slot, slots)[entry->slot] = compiled_slot(pack, node);
        }
    }
    for (size_t i = 0; i < 2 * (size_t)made->tree_width; i++)
        SP_STATE_ARRAY(made, sp_box, tree)[i] = sp_box_empty();
    *state = made;
    return SP_OK;
}

/* ---- Setting ---- */

static bool state_belongs(const sp_pack *pack, const sp_state *state)
{
    return state && sp_state_check(pack, state) != SP_ERR_WRONG_STATE;
}

/* Why a change was refused. */
static sp_status refusal(const sp_pack *pack, const sp_state *state)
{
    return state && !state_belongs(pack, state) ? SP_ERR_WRONG_STATE : SP_ERR_ARGUMENT;
}

static sp_state_slot *changeable_slot(const sp_pack *pack, sp_state *state, uint32_t node)
{
    return state_belongs(pack, state) ? (sp_state_slot *)sp_state_find_slot(state, node) : NULL;
}

static void mark_node(uint64_t *bits, uint32_t node)
{
    bits[node / 64] |= (uint64_t)1 << node % 64;
}

static void mark_changed(sp_state *state, uint32_t node)
{
    mark_node(SP_STATE_ARRAY(state, uint64_t, changed), node);
    state->was_set = true;
}

static void put_flag(uint32_t *flags, uint32_t flag, bool value)
{
    *flags = value ? *flags | flag : *flags & ~flag;
}

sp_status sp_state_set_transform(const sp_pack *pack, sp_state *state, uint32_t node,
                                 const sp_transform *local)
{
    sp_state_slot *slot = changeable_slot(pack, state, node);
    if (!slot)
        return refusal(pack, state);
    for (int column = 0; column < 4; column++)
        if (!sp_v3_finite(sp_transform_column(local, column)))
            return SP_ERR_ARGUMENT;
    slot->local = *local;
    mark_changed(state, node);
    return SP_OK;
}

sp_status sp_state_set_switch(const sp_pack *pack, sp_state *state, uint32_t node, uint32_t child)
{
    sp_state_slot *slot = changeable_slot(pack, state, node);
    if (!slot || SP_ARRAY(pack, NODES)[node].kind != SP_DISK_NODE_SWITCH)
        return refusal(pack, state);
    uint32_t picked = SP_NONE;
    if (child != SP_NONE) {
        uint32_t end = subtree_end(pack, node);
        picked = node + 1;
        for (uint32_t i = 0; i < child && picked < end; i++)
            picked = subtree_end(pack, picked);
        if (picked >= end)
            return SP_ERR_ARGUMENT;
    }
    slot->child = child;
    slot->child_node = picked;
    mark_changed(state, node);
    return SP_OK;
}

sp_status sp_state_set_enabled(const sp_pack *pack, sp_state *state, uint32_t node, bool enabled)
{
    if (!changeable_slot(pack, state, node))
        return refusal(pack, state);
    put_flag(&SP_STATE_ARRAY(state, sp_state_node, nodes)[node].flags, SP_POSE_ENABLED, enabled);
    mark_changed(state, node);
    return SP_OK;
}

sp_status sp_state_set_door(const sp_pack *pack, sp_state *state, uint32_t node, bool open)
{
    const sp_disk_node *record = SP_AT(pack, NODES, node);
    if (!state_belongs(pack, state) || !record || !(record->flags & SP_DISK_NODE_DOOR))
        return refusal(pack, state);
    put_flag(&SP_STATE_ARRAY(state, sp_state_node, nodes)[node].flags, SP_POSE_OPEN, open);
    return SP_OK;
}

/* ---- The tree of moved instances ---- */

/* Empty unless the instance is on and has moved. */
static sp_box leaf_box(const sp_state_slot *slot)
{
    bool present = sp_instance_is_on(&slot->placed) && slot->placed.flags & SP_STATE_INSTANCE_MOVED;
    return present ? sp_box_load(&slot->placed.bounds) : sp_box_empty();
}

static void move_leaf(sp_state *state, sp_state_slot *slot)
{
    sp_box box = leaf_box(slot);
    if (slot->leaf == SP_NONE) {
        if (sp_box_is_empty(box) || state->leaf_count == state->tree_width)
            return;
        slot->leaf = state->leaf_count++;
        uint32_t *leaf_slots = SP_STATE_ARRAY(state, uint32_t, leaf_slots);
        leaf_slots[slot->leaf] = (uint32_t)(slot - SP_STATE_ARRAY(state, sp_state_slot, slots));
        state->disorder += DISORDER_OF_NEW_LEAF;
    }
    state->disorder++;
    sp_lbvh_set(SP_STATE_ARRAY(state, sp_box, tree), state->tree_width, slot->leaf, box);
}

/* Also takes back the leaves that have become empty. */
static void reorder_leaves(sp_state *state)
{
    sp_state_slot *slots = SP_STATE_ARRAY(state, sp_state_slot, slots);
    uint32_t *leaf_slots = SP_STATE_ARRAY(state, uint32_t, leaf_slots);
    sp_sort_pair *order = SP_STATE_ARRAY(state, sp_sort_pair, leaf_orders);
    sp_box *tree = SP_STATE_ARRAY(state, sp_box, tree);
    uint32_t width = state->tree_width;

    uint32_t kept = sp_lbvh_order(tree + width, state->leaf_count, order, order + width);
    for (uint32_t leaf = 0; leaf < kept; leaf++)
        order[leaf].value = leaf_slots[order[leaf].value];
    for (uint32_t leaf = 0; leaf < state->leaf_count; leaf++) {
        slots[leaf_slots[leaf]].leaf = SP_NONE;
        sp_lbvh_set(tree, width, leaf,
                    leaf < kept ? leaf_box(&slots[order[leaf].value]) : sp_box_empty());
    }
    for (uint32_t leaf = 0; leaf < kept; leaf++) {
        leaf_slots[leaf] = order[leaf].value;
        slots[leaf_slots[leaf]].leaf = leaf;
    }
    state->leaf_count = kept;
    state->disorder = 0;
}

/* ---- Transforms down ---- */

static void place_instance(const sp_pack *pack, sp_state_slot *slot, uint32_t pose_flags)
{
    const sp_disk_instance *compiled = SP_AT(pack, INSTANCES, slot->instance);
    const sp_disk_mesh *mesh = compiled ? SP_AT(pack, MESHES, compiled->mesh) : NULL;
    if (!mesh)
        return;
    sp_disk_instance *placed = &slot->placed;
    *placed = *compiled;
    bool on = pose_flags & SP_POSE_ON;
    if (pose_flags & SP_POSE_MOVED) {
        sp_transform inverse;
        on &= sp_transform_invert(&slot->world, &inverse);
        memcpy(placed->transform, slot->world.m, sizeof placed->transform);
        memcpy(placed->inverse, inverse.m, sizeof placed->inverse);
        placed->bounds = sp_box_pack(sp_transform_box(&slot->world, sp_box_load(&mesh->bounds)));
        put_flag(&placed->flags, SP_DISK_INSTANCE_MIRRORED,
                 sp_transform_determinant(&slot->world) < 0);
    }
    put_flag(&placed->flags, SP_STATE_INSTANCE_MOVED, pose_flags & SP_POSE_MOVED);
    put_flag(&placed->flags, SP_DISK_INSTANCE_OFF, !on);
}

static bool is_compiled_transform(const sp_transform *transform, const float compiled[12])
{
    for (int i = 0; i < 12; i++)
        if (transform->m[i / 4][i % 4] != compiled[i])
            return false;
    return true;
}

/* A node that is put back where it was compiled gets its compiled transforms back, bit for bit,
 * and returns to the pack's own trees. */
static void place_node(const sp_pack *pack, sp_state *state, uint32_t node)
{
    sp_state_slot *slot = (sp_state_slot *)sp_state_find_slot(state, node);
    if (!slot)
        return;
    sp_state_node *nodes = SP_STATE_ARRAY(state, sp_state_node, nodes);
    const sp_disk_node *record = &SP_ARRAY(pack, NODES)[node];
    uint32_t parent = earlier_parent(pack, node);

    bool on = nodes[node].flags & SP_POSE_ENABLED;
    bool moved = !is_compiled_transform(&slot->local, record->local);
    const sp_state_slot *above = sp_state_find_slot(state, parent);
    if (above) {
        bool is_switch = SP_ARRAY(pack, NODES)[parent].kind == SP_DISK_NODE_SWITCH;
        on = on && (nodes[parent].flags & SP_POSE_ON) && (!is_switch || above->child_node == node);
        moved = moved || (nodes[parent].flags & SP_POSE_MOVED);
    }
    put_flag(&nodes[node].flags, SP_POSE_ON, on);
    put_flag(&nodes[node].flags, SP_POSE_MOVED, moved);

    sp_transform frame = sp_state_world(pack, state, parent);
    slot->world =
        moved ? sp_transform_multiply(&frame, &slot->local) : sp_transform_load(record->world);
    if (slot->instance != SP_NONE) {
        place_instance(pack, slot, nodes[node].flags);
        move_leaf(state, slot);
    }
    mark_node(SP_STATE_ARRAY(state, uint64_t, stale), node);
}

static void place_changed_subtrees(const sp_pack *pack, sp_state *state)
{
    uint64_t *changed = SP_STATE_ARRAY(state, uint64_t, changed);
    uint32_t placed_end = 0;
    for (uint32_t word = 0; word < node_word_count(state); word++) {
        for (; changed[word]; changed[word] &= changed[word] - 1) {
            uint32_t root = word * 64 + (uint32_t)__builtin_ctzll(changed[word]);
            if (root < placed_end)
                continue;
            placed_end = subtree_end(pack, root);
            for (uint32_t node = root; node < placed_end; node++)
                place_node(pack, state, node);
        }
    }
}

/* ---- Bounds up ---- */

/* Whether a parent's bounds stay as they are when a child's go from `before` to `after`: the child
 * stays within them, and lets go of no face that it was touching. */
static bool absorbs_change(sp_box parent, sp_box before, sp_box after)
{
    for (int axis = 0; axis < 3; axis++) {
        float low = sp_v3_axis(parent.low, axis);
        float high = sp_v3_axis(parent.high, axis);
        float new_low = sp_v3_axis(after.low, axis);
        float new_high = sp_v3_axis(after.high, axis);
        if (new_low < low || (new_low > low && sp_v3_axis(before.low, axis) == low) ||
            new_high > high || (new_high < high && sp_v3_axis(before.high, axis) == high))
            return false;
    }
    return true;
}

static void gather_bounds(const sp_pack *pack, sp_state *state, uint32_t node)
{
    sp_state_node *nodes = SP_STATE_ARRAY(state, sp_state_node, nodes);
    sp_box bounds = sp_state_own_bounds(pack, state, node);
    uint32_t end = subtree_end(pack, node);
    for (uint32_t child = node + 1; child < end; child = subtree_end(pack, child))
        bounds = sp_box_union(bounds, nodes[child].bounds);

    uint32_t parent = earlier_parent(pack, node);
    if (parent != SP_NONE && !absorbs_change(nodes[parent].bounds, nodes[node].bounds, bounds))
        mark_node(SP_STATE_ARRAY(state, uint64_t, stale), parent);
    nodes[node].bounds = bounds;
}

static void gather_stale_bounds(const sp_pack *pack, sp_state *state)
{
    uint64_t *stale = SP_STATE_ARRAY(state, uint64_t, stale);
    for (uint32_t word = node_word_count(state); word-- > 0;) {
        while (stale[word]) {
            uint32_t bit = 63 - (uint32_t)__builtin_clzll(stale[word]);
            stale[word] ^= (uint64_t)1 << bit;
            gather_bounds(pack, state, word * 64 + bit);
        }
    }
}

sp_status sp_state_update(const sp_pack *pack, sp_state *state)
{
    if (!state_belongs(pack, state))
        return refusal(pack, state);
    state->was_updated = true;
    place_changed_subtrees(pack, state);
    gather_stale_bounds(pack, state);
    if (state->disorder / MAX_DISORDER_PER_LEAF > state->leaf_count)
        reorder_leaves(state);
    return SP_OK;
}

sp_transform sp_transform_make(sp_vec3 position, sp_vec3 axis, float degrees, float scale)
{
    sp_vec3 unit = sp_v3_normalize(axis);
    float angle = sp_v3_dot(unit, unit) > 0 ? sp_radians(degrees) : 0;
    float cosine = sp_cosf(angle);
    float sine = sp_sinf(angle);
    sp_transform made = sp_transform_identity();
    for (int row = 0; row < 3; row++) {
        /* Rodrigues' formula. A row of a rotation is an axis turned the other way. */
        sp_vec3 basis = sp_v3_load(made.m[row]);
        sp_vec3 turned = sp_v3_scale(basis, cosine);
        turned = sp_v3_add_scaled(turned, sp_v3_cross(basis, unit), sine);
        turned = sp_v3_add_scaled(turned, unit, sp_v3_dot(unit, basis) * (1 - cosine));
        sp_v3_store(made.m[row], sp_v3_scale(turned, scale));
        made.m[row][3] = sp_v3_axis(position, row);
    }
    return made;
}
