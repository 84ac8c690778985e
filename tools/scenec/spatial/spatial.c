/* The spatial stage: objects, each node's subtree, the two octrees and the sorted trees. */
#include "tools/scenec/spatial/spatial.h"

#include "runtime/core/collide/query.h"
#include "runtime/core/scene/billboard.h"
#include "runtime/core/scene/state.h"
#include "tools/scenec/spatial/blend_bsp.h"
#include "tools/scenec/spatial/objects.h"
#include "tools/scenec/spatial/octree.h"

#define READ_STREAM(name, kind, record, stage) SP_SECTION_##name,

const uint32_t sp_spatial_reads[] = {SP_QUERY_READS,
                                     SP_SECTION_NODES,
                                     SP_SECTION_MESHES,
                                     SP_SECTION_CHUNKS,
                                     SP_SECTION_CLUSTERS,
                                     SP_SECTION_TRIANGLES,
                                     SP_GEOMETRY_SECTIONS(READ_STREAM, , 0, GEOMETRY) 0};

typedef SP_LIST(sp_disk_octree_entry) entry_list;

/* `subtrees` is already a section of `pack`, with its objects set. */
static void describe_subtrees(const sp_pack *pack, sp_disk_subtree *subtrees)
{
    const sp_disk_node *nodes = SP_ARRAY(pack, NODES);
    for (uint32_t node = 0; node < SP_COUNT(pack, NODES); node++) {
        sp_disk_subtree *subtree = &subtrees[node];
        uint32_t parent = nodes[node].parent;
        subtree->bounds = sp_box_pack(sp_state_own_bounds(pack, NULL, node));
        subtree->billboard = parent == SP_NONE ? SP_NONE : subtrees[parent].billboard;
        if (nodes[node].flags & (SP_DISK_NODE_BILLBOARD | SP_DISK_NODE_BILLBOARD_AXIS))
            subtree->billboard = node;
        subtree->off = parent != SP_NONE &&
                       (subtrees[parent].off ||
                        (nodes[parent].kind == SP_DISK_NODE_SWITCH && node != parent + 1));
    }
    for (uint32_t node = SP_COUNT(pack, NODES); node-- > 0;) {
        if (nodes[node].parent == SP_NONE)
            continue;
        sp_disk_box *above = &subtrees[nodes[node].parent].bounds;
        *above = sp_box_pack(sp_box_union(sp_box_load(above), sp_box_load(&subtrees[node].bounds)));
    }
}

static entry_list list_items(sp_arena *arena, const sp_pack *pack)
{
    entry_list entries = {0};
    for (uint32_t i = 0; i < SP_ARRAY(pack, MESHES)[0].cluster_count; i++) {
        const sp_disk_cluster *cluster = &SP_ARRAY(pack, CLUSTERS)[i];
        *SP_PUSH(arena, entries) =
            (sp_disk_octree_entry){cluster->bounds, 0, i, 0, cluster->triangle_count};
    }
    for (uint32_t i = 1; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[i];
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[instance->mesh];
        uint32_t flags = (instance->flags & SP_DISK_INSTANCE_MOVABLE ? SP_DISK_ENTRY_MOVABLE : 0) |
                         (mesh->chunk_count > 1 ? SP_DISK_ENTRY_MANY_ITEMS : 0);
        if (instance->lod_level == 0 && mesh->triangle_count)
            *SP_PUSH(arena, entries) =
                (sp_disk_octree_entry){sp_box_pack(sp_billboard_reach(pack, NULL, instance)), i,
                                       instance->first_item, flags, mesh->triangle_count};
    }
    return entries;
}

static entry_list list_solids(sp_arena *arena, const sp_pack *pack)
{
    entry_list entries = {0};
    for (uint32_t node = 0; node < SP_COUNT(pack, NODES); node++) {
        uint32_t index = SP_ARRAY(pack, SUBTREES)[node].object;
        const sp_disk_object *object = SP_AT(pack, OBJECTS, index);
        if (!object || object->seed_count == 0)
            continue;
        uint32_t instance = object->mesh ? SP_ARRAY(pack, NODES)[node].instance : 0;
        const sp_disk_instance *placed = &SP_ARRAY(pack, INSTANCES)[instance];
        if (placed->lod_level == 0)
            *SP_PUSH(arena, entries) =
                (sp_disk_octree_entry){instance ? placed->bounds : object->box, instance, index, 0,
                                       object->triangle_count};
    }
    return entries;
}

static void put_octrees(sp_build *build, const sp_pack *pack, const sp_tree_settings *settings,
                        sp_model *model)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    entry_list items = list_items(&build->scratch, pack);
    sp_octree tree = sp_octree_build(build, pack, settings, items.items, (uint32_t)items.count);
    SP_PUT(build, model, OCTREE, tree.nodes, tree.node_count);
    SP_PUT(build, model, OCTREE_ENTRIES, tree.entries, items.count);

    entry_list solids = list_solids(&build->scratch, pack);
    tree = sp_octree_build(build, pack, settings, solids.items, (uint32_t)solids.count);
    SP_PUT(build, model, SOLID_OCTREE, tree.nodes, tree.node_count);
    SP_PUT(build, model, SOLID_ENTRIES, tree.entries, solids.count);
    sp_arena_rewind(&build->scratch, mark);
}

sp_result sp_spatial_stage(sp_build *build, const sp_tree_settings *settings, sp_model *model)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    if (SP_COUNT(&pack, MESHES) == 0)
        return SP_DONE;
    sp_disk_subtree *subtrees = SP_NEW(&build->arena, sp_disk_subtree, SP_COUNT(&pack, NODES));
    sp_objects_build(build, &pack, settings->bsp_nodes, subtrees, model);
    SP_PUT(build, model, SUBTREES, subtrees, SP_COUNT(&pack, NODES));

    sp_model_view(model, &pack);
    describe_subtrees(&pack, subtrees);
    put_octrees(build, &pack, settings, model);
    sp_blend_bsp_build(build, &pack, settings->bsp_nodes, model);
    return SP_DONE;
}
