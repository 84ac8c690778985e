/* A sparse loose octree (Ulrich 2000). An entry goes to the octant that holds its centre, or stays
 * in a node if it is too large for any, so nothing is split or listed twice; each node then stores
 * the bounds of what it really holds. Nodes divide at the middle of their entries, and not across a
 * side that is much the shortest, so neither a flat level nor a far-off prop wastes depth. */
#include "tools/scenec/spatial/octree.h"

#include "runtime/core/base/radix_sort.h"
#include "runtime/core/base/vec.h"

/* Testing so few entries is as quick as testing nodes around them, however many triangles. */
#define FEW_ENTRIES 4u

/* Of a node's longest side: a longer entry would leave its child hardly smaller than the node. */
#define MAX_CHILD_SHARE 0.75f
/* A key is 0 for an entry that stays in its node, and otherwise its octant plus 1. */
#define KEY_COUNT 9

typedef struct task {
    uint32_t first, count; /* in `order` */
    uint32_t parent;
    uint32_t depth;
    uint32_t budget; /* nodes for this subtree, its root included */
} task;

typedef struct builder {
    const sp_pack *pack;
    const sp_tree_settings *settings;
    const sp_disk_octree_entry *entries;
    sp_sort_pair *order, *spare;
    sp_arena *scratch;
    SP_LIST(sp_disk_octree_node) nodes;
    SP_LIST(uint32_t) parents;
    SP_LIST(task) tasks;
} builder;

/* Sorts a task's entries by key and counts them. Returns how many octants have any. */
static uint32_t divide(builder *b, task job, sp_box bounds, uint32_t counts[KEY_COUNT])
{
    sp_sort_pair *order = b->order + job.first;
    float too_large = sp_v3_largest(sp_box_extent(bounds)) * MAX_CHILD_SHARE;
    sp_box centers = sp_box_empty();
    for (uint32_t i = 0; i < job.count; i++) {
        sp_box box = sp_box_load(&b->entries[order[i].value].bounds);
        order[i].key = sp_v3_largest(sp_box_extent(box)) < too_large;
        if (order[i].key)
            centers = sp_box_add_point(centers, sp_box_center(box));
    }

    sp_vec3 middle = sp_box_center(centers);
    sp_vec3 spread = sp_box_extent(centers);
    uint32_t octant_count = 0;
    for (uint32_t i = 0; i < job.count; i++) {
        sp_vec3 center = sp_box_center(sp_box_load(&b->entries[order[i].value].bounds));
        for (int axis = 0; axis < 3 && order[i].key; axis++)
            if (2 * sp_v3_axis(spread, axis) > sp_v3_largest(spread) &&
                sp_v3_axis(center, axis) > sp_v3_axis(middle, axis))
                order[i].key += 1u << axis;
        octant_count += counts[order[i].key]++ == 0 && order[i].key;
    }
    sp_sort_pairs(order, b->spare, job.count);
    return octant_count;
}

static void build_node(builder *b, task job)
{
    sp_disk_octree_node node = {.first_entry = job.first, .entry_count = job.count};
    sp_box bounds = sp_box_empty();
    uint64_t weight = 0;
    for (uint32_t i = 0; i < job.count; i++) {
        const sp_disk_octree_entry *entry = &b->entries[b->order[job.first + i].value];
        bounds = sp_box_union(bounds, sp_box_load(&entry->bounds));
        weight += entry->triangle_count;
        if (!(SP_ARRAY(b->pack, INSTANCES)[entry->instance].flags & SP_DISK_INSTANCE_OFF))
            node.triangle_count += entry->triangle_count;
    }
    node.bounds = sp_box_pack(bounds);
    uint32_t index = (uint32_t)b->nodes.count;
    node.end = index + 1;

    uint32_t counts[KEY_COUNT] = {0};
    uint32_t child_count = 0;
    if (job.count > FEW_ENTRIES && weight > b->settings->octree_leaf_triangles &&
        job.depth < sp_min_u32(b->settings->octree_depth, SP_DISK_MAX_OCTREE_DEPTH - 1))
        child_count = divide(b, job, bounds, counts);

    if (child_count > 1 && child_count < job.budget) {
        node.entry_count = counts[0];
        uint64_t spare_nodes = job.budget - 1 - child_count;
        uint32_t end = job.first + job.count;
        for (int key = KEY_COUNT - 1; key > 0; key--) {
            end -= counts[key];
            uint32_t share = (uint32_t)(spare_nodes * counts[key] / (job.count - counts[0]));
            if (counts[key])
                *SP_PUSH(b->scratch, b->tasks) =
                    (task){end, counts[key], index, job.depth + 1, 1 + share};
        }
    }
    *SP_PUSH(b->scratch, b->nodes) = node;
    *SP_PUSH(b->scratch, b->parents) = job.parent;
}

sp_octree sp_octree_build(sp_build *build, const sp_pack *pack, const sp_tree_settings *settings,
                          const sp_disk_octree_entry *entries, uint32_t count)
{
    if (count == 0)
        return (sp_octree){0};
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    builder b = {.pack = pack,
                 .settings = settings,
                 .entries = entries,
                 .order = SP_NEW(&build->scratch, sp_sort_pair, count),
                 .spare = SP_NEW(&build->scratch, sp_sort_pair, count),
                 .scratch = &build->scratch};
    for (uint32_t i = 0; i < count; i++)
        b.order[i].value = i;

    build_node(&b, (task){.count = count, .budget = settings->octree_nodes});
    while (b.tasks.count)
        build_node(&b, b.tasks.items[--b.tasks.count]);
    for (size_t i = b.nodes.count - 1; i > 0; i--) {
        sp_disk_octree_node *parent = &b.nodes.items[b.parents.items[i]];
        parent->end = sp_max_u32(parent->end, b.nodes.items[i].end);
    }

    sp_octree tree = {
        .nodes = sp_arena_copy(&build->arena, b.nodes.items, b.nodes.count, sizeof *tree.nodes),
        .entries = SP_NEW(&build->arena, sp_disk_octree_entry, count),
        .node_count = (uint32_t)b.nodes.count};
    for (uint32_t i = 0; i < count; i++)
        tree.entries[i] = entries[b.order[i].value];
    sp_arena_rewind(&build->scratch, mark);
    return tree;
}
