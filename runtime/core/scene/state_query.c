/* Reads a state: poses, instances as they are now, and those that have moved. */
#include "runtime/core/scene/state_layout.h"
#include "scenepack/state.h"

sp_status sp_state_check(const sp_pack *pack, const sp_state *state)
{
    if (!state)
        return SP_OK;
    if (state->node_count != SP_COUNT(pack, NODES) ||
        state->pack_checksum != sp_pack_identity(pack))
        return SP_ERR_WRONG_STATE;
    return state->was_set && !state->was_updated ? SP_ERR_NOT_UPDATED : SP_OK;
}

const sp_disk_instance *sp_state_instance(const sp_pack *pack, const sp_state *state,
                                          uint32_t instance)
{
    const sp_disk_instance *compiled = SP_AT(pack, INSTANCES, instance);
    const sp_state_slot *slot = compiled ? sp_state_find_slot(state, compiled->node) : NULL;
    return slot && slot->instance == instance ? &slot->placed : compiled;
}

sp_transform sp_state_world(const sp_pack *pack, const sp_state *state, uint32_t node)
{
    const sp_state_slot *slot = sp_state_find_slot(state, node);
    if (slot)
        return slot->world;
    const sp_disk_node *record = SP_AT(pack, NODES, node);
    return record ? sp_transform_load(record->world) : sp_transform_identity();
}

bool sp_state_door_is_open(const sp_state *state, uint32_t node)
{
    return state && node < state->node_count &&
           (SP_STATE_VIEW(state, sp_state_node, nodes)[node].flags & SP_POSE_OPEN);
}

sp_box sp_state_own_bounds(const sp_pack *pack, const sp_state *state, uint32_t node)
{
    const sp_disk_node *record = SP_AT(pack, NODES, node);
    if (record && record->instance == 0) {
        const sp_disk_subtree *subtree = SP_AT(pack, SUBTREES, node);
        const sp_disk_object *object = subtree ? SP_AT(pack, OBJECTS, subtree->object) : NULL;
        return object ? sp_box_load(&object->box) : sp_box_empty();
    }
    const sp_disk_instance *placed =
        record ? sp_state_instance(pack, state, record->instance) : NULL;
    return placed && sp_instance_is_on(placed) ? sp_box_load(&placed->bounds) : sp_box_empty();
}

sp_state_node sp_state_compiled_node(const sp_pack *pack, uint32_t node)
{
    const sp_disk_subtree *subtree = SP_AT(pack, SUBTREES, node);
    return (sp_state_node){.bounds = subtree ? sp_box_load(&subtree->bounds) : sp_box_empty(),
                           .flags = SP_POSE_ENABLED | (subtree && subtree->off ? 0 : SP_POSE_ON),
                           .slot = SP_NONE};
}

sp_status sp_state_get_pose(const sp_pack *pack, const sp_state *state, uint32_t node,
                            sp_pose *pose)
{
    *pose = (sp_pose){.child = SP_NONE};
    const sp_disk_node *record = SP_AT(pack, NODES, node);
    if (sp_state_check(pack, state) == SP_ERR_WRONG_STATE)
        return SP_ERR_WRONG_STATE;
    if (!record)
        return SP_ERR_ARGUMENT;
    sp_state_node entry = state ? SP_STATE_VIEW(state, sp_state_node, nodes)[node]
                                : sp_state_compiled_node(pack, node);
    const sp_state_slot *slot = sp_state_find_slot(state, node);
    pose->local = slot ? slot->local : sp_transform_load(record->local);
    pose->world = sp_state_world(pack, state, node);
    pose->bounds = entry.bounds;
    pose->flags = entry.flags;
    if (record->kind == SP_DISK_NODE_SWITCH && record->end > node + 1)
        pose->child = slot ? slot->child : 0;
    return SP_OK;
}

/* ---- The instances that have moved ---- */

/* A segment, and how far on each side of it a box still counts. */
typedef struct moved_ray {
    sp_vec3 origin, direction, margin;
    float reach;
} moved_ray;

/* Relative. It covers the rounding of a slab's subtraction and division, at both of its ends. */
#define MOVED_RAY_SLACK (8 * FLT_EPSILON)

static bool moved_ray_meets(const moved_ray *ray, sp_box box)
{
    float enter = 0;
    float leave = ray->reach;
    for (int axis = 0; axis < 3; axis++) {
        float origin = sp_v3_axis(ray->origin, axis);
        float low = sp_v3_axis(box.low, axis) - origin - sp_v3_axis(ray->margin, axis);
        float high = sp_v3_axis(box.high, axis) - origin + sp_v3_axis(ray->margin, axis);
        float speed = sp_v3_axis(ray->direction, axis);
        if (speed != 0) {
            enter = sp_max((speed > 0 ? low : high) / speed, enter);
            leave = sp_min((speed > 0 ? high : low) / speed, leave);
        } else if (low > 0 || high < 0) {
            return false;
        }
    }
    return enter <= leave * (1 + MOVED_RAY_SLACK);
}

/* The cursor is the last leaf given, as a node of the tree. `ray` may be NULL. */
static uint32_t next_moved(const sp_state *state, sp_box box, const moved_ray *ray,
                           uint32_t *cursor)
{
    if (!state || state->leaf_count == 0)
        return SP_NONE;
    const sp_box *tree = SP_STATE_VIEW(state, sp_box, tree);
    uint32_t node = *cursor ? sp_lbvh_skip(*cursor) : 1;
    if (*cursor && node == 1)
        return SP_NONE;
    do {
        while (!sp_box_is_empty(tree[node]) &&
               (ray ? moved_ray_meets(ray, tree[node]) : sp_box_overlaps(tree[node], box))) {
            if (node >= state->tree_width) {
                *cursor = node;
                uint32_t slot =
                    SP_STATE_VIEW(state, uint32_t, leaf_slots)[node - state->tree_width];
                return SP_STATE_VIEW(state, sp_state_slot, slots)[slot].instance;
            }
            node *= 2;
        }
        node = sp_lbvh_skip(node);
    } while (node != 1);
    return SP_NONE;
}

uint32_t sp_state_next_in_box(const sp_state *state, sp_box box, uint32_t *cursor)
{
    return next_moved(state, box, NULL, cursor);
}

uint32_t sp_state_next_on_ray(const sp_state *state, sp_vec3 origin, sp_vec3 direction, float reach,
                              sp_vec3 margin, uint32_t *cursor)
{
    moved_ray ray = {origin, direction, margin, reach};
    return next_moved(state, sp_box_empty(), &ray, cursor);
}
