/* Checks a placement, and works out its transforms, its bounds and its part in culling and light.
 */
#include "runtime/core/world/placement.h"

#include "runtime/core/base/argument_checks.h"
#include "runtime/core/scene/billboard.h"
#include "runtime/core/scene/state_layout.h"
#include "runtime/core/vis/cells.h"
#include "scenepack/light.h"
#include "scenepack/terrain.h"

/* Metres, from corner to corner. A smaller pack with probes is taken for a prop that was baked
 * under a sky of its own, which must not light what is put on it. */
#define MIN_LEVEL_SIZE 6.0f

const sp_disk_instance *sp_world_node_instance(const sp_world_entry *entry, uint32_t node,
                                               uint32_t *instance)
{
    *instance = SP_ARRAY(entry->pack, NODES)[node].instance;
    const sp_disk_instance *record = sp_state_instance(entry->pack, entry->state, *instance);
    return record && sp_instance_is_on(record) ? record : NULL;
}

static sp_box bounds_of_whole_pack(const sp_pack *pack, const sp_state *state)
{
    sp_box bounds = sp_box_empty();
    sp_bvh bvh = sp_bvh_of(pack);
    if (bvh.tree_count)
        bounds = sp_box_union(sp_box_load(&bvh.trees[0].bounds),
                              sp_box_load(&bvh.trees[bvh.tree_count - 1].bounds));
    if (SP_COUNT(pack, OCTREE)) /* which allows for the turning of billboards */
        bounds = sp_box_union(bounds, sp_box_load(&SP_ARRAY(pack, OCTREE)->bounds));
    sp_terrain terrain;
    if (sp_terrain_get(pack, &terrain) == SP_OK)
        bounds = sp_box_union(bounds, terrain.bounds);
    if (state && state->leaf_count) /* the root of the tree of what has moved */
        bounds = sp_box_union(bounds, SP_STATE_VIEW(state, sp_box, tree)[1]);
    return bounds;
}

sp_box sp_entry_pack_bounds(const sp_world_entry *entry)
{
    if (sp_world_entry_is_whole(entry))
        return bounds_of_whole_pack(entry->pack, entry->state);
    sp_box bounds = sp_box_empty();
    for (uint32_t node = entry->first_node, instance; node < entry->end_node; node++) {
        const sp_disk_instance *record = sp_world_node_instance(entry, node, &instance);
        if (record)
            bounds = sp_box_union(bounds, sp_billboard_reach(entry->pack, entry->state, record));
    }
    return bounds;
}

static sp_vec3 within_reach(sp_vec3 point)
{
    return sp_v3_min(sp_v3_max(point, sp_v3_splat(-SP_WORLD_REACH)), sp_v3_splat(SP_WORLD_REACH));
}

sp_box sp_entry_world_bounds(const sp_world_entry *entry, const sp_world_record *record)
{
    sp_box box = sp_transform_box(&entry->to_world, record->pack_bounds);
    if (sp_box_is_empty(box))
        box.low = box.high = sp_transform_column(&entry->to_world, 3);
    return (sp_box){within_reach(box.low), within_reach(box.high)};
}

bool sp_entry_orient(sp_world_entry *entry, const double origin[3], const double position[3],
                     const sp_transform *transform)
{
    double pivot[3] = {0}; /* the point of the pack's space that stands at the position */
    for (int axis = 0; axis < 3 && entry->pack; axis++)
        pivot[axis] = sp_world_entry_is_whole(entry)
                          ? -entry->pack->private_origin[axis]
                          : SP_ARRAY(entry->pack, NODES)[entry->first_node].world[4 * axis + 3];
    sp_transform to_world = *transform;
    bool is_identity = true;
    for (int row = 0; row < 3; row++) {
        double shift = position[row] - origin[row] + transform->m[row][3];
        for (int column = 0; column < 3; column++) {
            shift -= transform->m[row][column] * pivot[column];
            is_identity &= transform->m[row][column] == (row == column ? 1.0f : 0.0f);
        }
        if (!(fabs(shift) <= SP_WORLD_REACH)) /* a NaN or an infinity in the row ends up here */
            return false;
        to_world.m[row][3] = (float)shift;
        is_identity &= shift == 0;
    }
    sp_transform to_pack;
    if (!sp_transform_invert(&to_world, &to_pack))
        return false;
    entry->to_world = to_world;
    entry->to_pack = to_pack;
    entry->is_identity = is_identity;
    entry->is_mirrored = sp_transform_determinant(&to_world) < 0;
    return true;
}

static sp_status find_subtree(sp_world_entry *entry, uint32_t node)
{
    if (node == SP_WHOLE_PACK || (!entry->pack && node != SP_NONE))
        return SP_OK;
    const sp_disk_node *record = entry->pack ? SP_AT(entry->pack, NODES, node) : NULL;
    if (!record)
        return SP_ERR_NODE;
    entry->first_node = node;
    entry->end_node = sp_min_u32(sp_max_u32(record->end, node + 1), SP_COUNT(entry->pack, NODES));
    for (; node < entry->end_node; node++)
        if (SP_ARRAY(entry->pack, NODES)[node].instance == 0)
            return SP_ERR_NODE;
    return SP_OK;
}

static uint32_t at_most_32_bits(uint64_t count)
{
    return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}

/* What culling and lighting want to know of one that has a pack. */
static void measure_placement(sp_prepared_placement *made)
{
    const sp_world_entry *entry = &made->entry;
    sp_world_record *record = &made->record;
    const sp_pack *pack = entry->pack;
    uint64_t selections = 0;
    uint64_t triangles = 0;
    for (uint32_t node = entry->first_node; node < entry->end_node; node++) {
        const sp_disk_instance *instance =
            SP_AT(pack, INSTANCES, SP_ARRAY(pack, NODES)[node].instance);
        const sp_disk_mesh *mesh = instance ? SP_AT(pack, MESHES, instance->mesh) : NULL;
        selections +=
            mesh ? 2 * (uint64_t)sp_min_u32(mesh->chunk_count, SP_COUNT(pack, CHUNKS)) : 0;
        triangles += mesh && sp_instance_is_on(instance) ? mesh->triangle_count : 0;
    }
    if (sp_world_entry_is_whole(entry)) {
        selections = sp_cull_limits_of(pack).selections;
        triangles = SP_COUNT(pack, OCTREE) ? SP_ARRAY(pack, OCTREE)->triangle_count : 0;
        if (SP_COUNT(pack, MESHES) && (SP_ARRAY(pack, MESHES)->flags & SP_DISK_TRAIT_BLENDED))
            record->mask |= SP_WORLD_GLAZED;
        if (sp_vis_grid(pack) || SP_COUNT(pack, OCCLUDERS) || SP_COUNT(pack, TERRAIN))
            record->mask |= SP_WORLD_HIDES;
    }
    record->pack_bounds = sp_entry_pack_bounds(entry);
    if (sp_placement_has_own_light(&record->placement) && sp_probe_count(pack) &&
        sp_v3_length(sp_box_extent(sp_entry_world_bounds(entry, record))) >= MIN_LEVEL_SIZE)
        record->mask |= SP_WORLD_LIGHTS;
    record->selection_limit = at_most_32_bits(selections);
    made->triangle_count = record->mask & SP_TRAIT_DRAW ? at_most_32_bits(triangles) : 0;
}

sp_status sp_placement_prepare(const sp_world *world, const sp_placement *placement,
                               sp_prepared_placement *made)
{
    if (!placement || !SP_OPTIONS_SUIT(placement))
        return SP_ERR_OPTIONS;
    const sp_pack *pack = placement->pack;
    *made = (sp_prepared_placement){.entry = {.pack = pack,
                                              .state = placement->state,
                                              .has_history = placement->history != NULL},
                                    .record = {.pack_bounds = placement->bounds,
                                               .mask = (placement->traits & SP_WORLD_TRAITS) |
                                                       SP_WORLD_ANY |
                                                       (pack ? SP_WORLD_LOADED : SP_WORLD_UNLOADED),
                                               .placement = *placement}};
    if (placement->state && (!pack || sp_state_check(pack, placement->state) == SP_ERR_WRONG_STATE))
        return SP_ERR_WRONG_STATE;
    if (!pack &&
        (sp_box_is_empty(placement->bounds) || !sp_v3_finite(sp_box_extent(placement->bounds))))
        return SP_ERR_SHAPE;
    sp_status status = find_subtree(&made->entry, placement->node);
    if (status != SP_OK)
        return status;
    if (!sp_entry_orient(&made->entry, world->origin, placement->position, &placement->transform))
        return SP_ERR_TRANSFORM;
    if (pack)
        measure_placement(made);
    return SP_OK;
}
