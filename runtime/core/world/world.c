/* Makes a world, and places, moves and removes what is in it. */
#include "runtime/core/world/placement.h"

#include "runtime/core/base/argument_checks.h"

/* ---- Making one ---- */

size_t sp_world_size(uint32_t capacity)
{
    uint64_t size = sizeof(sp_world) + SP_DISK_ALIGNMENT +
                    (uint64_t)sp_rtree_node_limit(capacity) *
                        (sizeof(sp_disk_bvh_node) + sizeof(sp_rtree_node_info)) +
                    (uint64_t)capacity *
                        (sizeof(sp_world_entry) + sizeof(sp_world_record) + 2 * sizeof(uint32_t));
    return capacity <= SP_MAX_PLACEMENTS && size < SIZE_MAX ? (size_t)size : SIZE_MAX;
}

sp_status sp_world_init(uint32_t capacity, void *memory, size_t size, sp_world **world)
{
    *world = NULL;
    if (!sp_memory_suits(memory, size, sp_world_size(capacity)))
        return SP_ERR_MEMORY;
    sp_world *made = *world = memset(memory, 0, sizeof *made);
    made->capacity = capacity;
    made->first_free = made->lone = SP_NONE;

    char *arrays = (char *)(made + 1);
    uint32_t node_limit = sp_rtree_node_limit(capacity);
    sp_rtree *tree = &made->tree;
    tree->nodes = (sp_disk_bvh_node *)(arrays + -(uintptr_t)arrays % SP_DISK_ALIGNMENT);
    made->entries = (sp_world_entry *)(tree->nodes + node_limit);
    made->records = (sp_world_record *)(made->entries + capacity);
    tree->infos = (sp_rtree_node_info *)(made->records + capacity);
    tree->item_slots = (uint32_t *)(tree->infos + node_limit);
    made->triangle_counts = tree->item_slots + capacity;
    sp_rtree_clear(tree);

    sp_pack *pack = &made->tree_pack;
    sp_pack_clear(pack);
    pack->private_data[SP_SECTION_SBVH_TREES] = &tree->top;
    pack->private_count[SP_SECTION_SBVH_TREES] = 1;
    pack->private_data[SP_SECTION_SBVH_NODES] = tree->nodes;
    pack->private_count[SP_SECTION_SBVH_NODES] = node_limit;
    pack->private_data[SP_SECTION_SBVH_LEAVES] = made->entries; /* only ever prefetched */
    return SP_OK;
}

sp_world_info sp_world_get_info(const sp_world *world)
{
    sp_world_info info = {.bounds = sp_box_load(&world->tree.top.bounds),
                          .capacity = world->capacity,
                          .placement_count = world->placement_count,
                          .unloaded_count = world->unloaded_count};
    memcpy(info.origin, world->origin, sizeof info.origin);
    return info;
}

/* ---- Changes ---- */

/* Adds a placement to the world's totals, or with a `change` of -1 takes it out. Its pack, which
 * may then be gone already, is not read. */
static void count_placement(sp_world *world, uint32_t index, int change)
{
    const sp_world_entry *entry = &world->entries[index];
    world->placement_count += (uint32_t)change;
    world->unloaded_count += entry->pack ? 0 : (uint32_t)change;
    world->state_count += entry->state ? (uint32_t)change : 0;
    world->triangle_count += (uint64_t)change * world->triangle_counts[index];
    world->cull_limits.selections += (uint64_t)change * world->records[index].selection_limit;
}

static void store_placement(sp_world *world, uint32_t index, const sp_prepared_placement *made)
{
    world->entries[index] = made->entry;
    world->records[index] = made->record;
    world->triangle_counts[index] = made->triangle_count;
    count_placement(world, index, 1);
    if (!made->entry.pack)
        return;
    sp_cull_limits *limits = &world->cull_limits;
    sp_cull_limits own = sp_cull_limits_of(made->entry.pack);
    limits->draws = own.draws > limits->draws ? own.draws : limits->draws;
    limits->clusters = own.clusters > limits->clusters ? own.clusters : limits->clusters;
    size_t sight_size = made->record.mask & SP_WORLD_HIDES ? sp_sight_size(made->entry.pack) : 0;
    world->sight_size = sight_size > world->sight_size ? sight_size : world->sight_size;
}

static void find_lone_placement(sp_world *world)
{
    world->lone = SP_NONE;
    if (world->placement_count != 1)
        return;
    uint32_t index = sp_rtree_item_of_link(world->tree.nodes[world->tree.top.root].links[0]);
    const sp_world_entry *entry = &world->entries[index];
    if (entry->pack && entry->is_identity && sp_world_entry_is_whole(entry))
        world->lone = index;
}

/* A placement keeps its place in the tree until it has moved clear of where it was inserted. */
static void follow_placement(sp_world *world, uint32_t index)
{
    sp_world_record *record = &world->records[index];
    sp_box box = sp_entry_world_bounds(&world->entries[index], record);
    if (sp_box_overlaps(box, record->anchor)) {
        sp_rtree_refit(&world->tree, index, box, record->mask);
    } else {
        sp_rtree_remove(&world->tree, index);
        sp_rtree_insert(&world->tree, index, box, record->mask);
        record->anchor = box;
    }
    find_lone_placement(world);
}

sp_placement sp_placement_defaults(const sp_pack *pack)
{
    return (sp_placement){.size = sizeof(sp_placement),
                          .node = SP_WHOLE_PACK,
                          .transform = sp_transform_identity(),
                          .pack = pack,
                          .bounds = sp_box_empty(),
                          .traits = UINT32_MAX};
}

sp_status sp_world_place(sp_world *world, const sp_placement *placement, sp_placement_id *id)
{
    if (id)
        *id = (sp_placement_id){0};
    sp_prepared_placement made;
    sp_status status = sp_placement_prepare(world, placement, &made);
    if (status != SP_OK)
        return status;
    if (world->placement_count == world->capacity)
        return SP_ERR_WORLD_FULL;

    uint32_t index = world->first_free;
    if (index == SP_NONE) {
        index = world->entry_count++;
    } else {
        world->first_free = world->records[index].mask;
        made.entry.generation = world->entries[index].generation;
    }
    made.entry.generation++;
    made.record.anchor = sp_entry_world_bounds(&made.entry, &made.record);
    store_placement(world, index, &made);
    sp_rtree_insert(&world->tree, index, made.record.anchor, made.record.mask);
    find_lone_placement(world);
    if (id)
        *id = sp_world_id(world, index);
    return SP_OK;
}

sp_status sp_world_remove(sp_world *world, sp_placement_id id)
{
    sp_world_entry *entry = sp_world_look_up(world, id);
    if (!entry)
        return SP_ERR_PLACEMENT;
    sp_rtree_remove(&world->tree, id.index);
    count_placement(world, id.index, -1);
    find_lone_placement(world);
    entry->generation++;
    entry->state = NULL;
    world->records[id.index].mask = world->first_free;
    world->first_free = id.index;
    return SP_OK;
}

sp_status sp_world_move(sp_world *world, sp_placement_id id, const double position[3],
                        const sp_transform *transform)
{
    sp_world_entry *entry = sp_world_look_up(world, id);
    if (!entry)
        return SP_ERR_PLACEMENT;
    sp_transform turn = transform ? *transform : sp_transform_identity();
    position = position ? position : world->origin;
    if (!sp_entry_orient(entry, world->origin, position, &turn))
        return SP_ERR_TRANSFORM;
    sp_placement *placement = &world->records[id.index].placement;
    memcpy(placement->position, position, sizeof placement->position);
    placement->transform = turn;
    entry->has_moved = true;
    follow_placement(world, id.index);
    return SP_OK;
}

sp_status sp_world_set(sp_world *world, sp_placement_id id, const sp_placement *placement)
{
    sp_prepared_placement made;
    const sp_world_entry *old = sp_world_look_up(world, id);
    sp_status status = old ? sp_placement_prepare(world, placement, &made) : SP_ERR_PLACEMENT;
    if (status != SP_OK)
        return status;
    made.entry.generation = id.generation;
    made.entry.has_moved = old->has_moved;
    for (int i = 0; i < 12 && made.entry.pack == old->pack; i++)
        made.entry.has_moved |=
            made.entry.to_world.m[i / 4][i % 4] != old->to_world.m[i / 4][i % 4];
    made.record.anchor = world->records[id.index].anchor;
    count_placement(world, id.index, -1);
    store_placement(world, id.index, &made);
    follow_placement(world, id.index);
    return SP_OK;
}

sp_status sp_world_update(sp_world *world)
{
    sp_status status = SP_OK;
    for (uint32_t index = 0, left = world->state_count; left > 0; index++) {
        const sp_world_entry *entry = &world->entries[index];
        sp_world_record *record = &world->records[index];
        if (!entry->state)
            continue;
        left--;
        if (sp_state_update(entry->pack, record->placement.state) != SP_OK) {
            status = SP_ERR_WRONG_STATE;
            continue;
        }
        sp_box bounds = sp_entry_pack_bounds(entry);
        if (!sp_v3_equal(bounds.low, record->pack_bounds.low) ||
            !sp_v3_equal(bounds.high, record->pack_bounds.high)) {
            record->pack_bounds = bounds;
            follow_placement(world, index);
        }
    }
    return status;
}

sp_status sp_world_set_origin(sp_world *world, const double origin[3])
{
    float parts[3];
    for (int axis = 0; axis < 3; axis++) {
        if (!(fabs(origin[axis]) <= SP_WORLD_REACH))
            return SP_ERR_TRANSFORM;
        parts[axis] = (float)(world->origin[axis] - origin[axis]);
    }
    sp_vec3 shift = sp_v3_load(parts);
    memcpy(world->origin, origin, sizeof world->origin);
    for (sp_placement_id id = {0}; sp_world_next(world, &id);) {
        sp_world_entry *entry = &world->entries[id.index];
        sp_world_record *record = &world->records[id.index];
        sp_entry_orient(entry, origin, record->placement.position, &record->placement.transform);
        record->anchor =
            (sp_box){sp_v3_add(record->anchor.low, shift), sp_v3_add(record->anchor.high, shift)};
        sp_rtree_refit(&world->tree, id.index, sp_entry_world_bounds(entry, record), record->mask);
    }
    find_lone_placement(world);
    return SP_OK;
}

/* ---- Reading ---- */

sp_status sp_world_get(const sp_world *world, sp_placement_id id, sp_placement *placement)
{
    const sp_world_entry *entry = sp_world_look_up(world, id);
    *placement = entry ? world->records[id.index].placement : sp_placement_defaults(NULL);
    return entry ? SP_OK : SP_ERR_PLACEMENT;
}

sp_status sp_world_get_pose(const sp_world *world, sp_placement_id id, uint32_t node, sp_pose *pose)
{
    *pose = (sp_pose){.child = SP_NONE};
    const sp_world_entry *entry = sp_world_look_up(world, id);
    if (!entry)
        return SP_ERR_PLACEMENT;
    if (node == SP_WHOLE_PACK) {
        pose->local = pose->world = entry->to_world;
        pose->bounds = sp_rtree_item_box(&world->tree, id.index);
        pose->flags = SP_POSE_ON | SP_POSE_ENABLED | (entry->is_identity ? 0 : SP_POSE_MOVED);
        return SP_OK;
    }
    if (!entry->pack)
        return SP_ERR_NOT_LOADED;
    if (!sp_world_entry_has_node(entry, node) ||
        sp_state_get_pose(entry->pack, entry->state, node, pose) != SP_OK)
        return SP_ERR_NODE;
    pose->world = sp_transform_multiply(&entry->to_world, &pose->world);
    pose->bounds = sp_transform_box(&entry->to_world, pose->bounds);
    return SP_OK;
}

bool sp_world_next(const sp_world *world, sp_placement_id *id)
{
    for (uint32_t index = id->index + (id->generation != 0); index < world->entry_count; index++)
        if (sp_world_entry_is_used(&world->entries[index])) {
            *id = sp_world_id(world, index);
            return true;
        }
    return false;
}

sp_status sp_world_find(const sp_world *world, sp_box box, sp_placement_id *found,
                        uint32_t capacity, uint32_t *count)
{
    *count = 0;
    for (int axis = 0; axis < 3; axis++)
        if (isnan(sp_v3_axis(box.low, axis)) || isnan(sp_v3_axis(box.high, axis)))
            return SP_ERR_SHAPE;
    if (sp_box_is_empty(box))
        return SP_OK;
    uint32_t cursor = SP_NONE;
    for (uint32_t i; (i = sp_rtree_next(&world->tree, box, SP_WORLD_ANY, &cursor)) != SP_NONE;) {
        if (*count < capacity)
            found[*count] = sp_world_id(world, i);
        ++*count;
    }
    return *count > capacity ? SP_ERR_FULL : SP_OK;
}
