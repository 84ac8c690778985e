/* Verifies the bounding volumes, the octrees and the BSP trees. */
#include "runtime/core/pack/verify.h"
#include "scenepack/spatial.h"

static bool verify_objects(const sp_pack *pack, sp_fault *fault)
{
    uint32_t count = SP_COUNT(pack, SUBTREES);
    SP_REQUIRE(fault, count == 0 || count == SP_COUNT(pack, NODES), SUBTREES, 0,
               "there is not one for each node");
    for (uint32_t i = 0; i < count; i++) {
        const sp_disk_subtree *subtree = &SP_ARRAY(pack, SUBTREES)[i];
        sp_volumes volumes;
        SP_REQUIRE(fault,
                   (subtree->billboard == SP_NONE || subtree->billboard <= i) &&
                       sp_volumes_get(pack, NULL, i, &volumes) != SP_ERR_CORRUPT,
                   SUBTREES, i, "a billboard, an object or a hull is not there");
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, OBJECTS); i++) {
        const sp_disk_object *object = &SP_ARRAY(pack, OBJECTS)[i];
        SP_REQUIRE(
            fault,
            object->mesh < SP_COUNT(pack, MESHES) &&
                (object->mesh != 0 || object->node < SP_COUNT(pack, NODES)) &&
                SP_HOLDS(pack, OBJECT_POINTS, object->first_seed, object->seed_count) &&
                (object->solid_root == SP_NONE || object->solid_root < SP_COUNT(pack, SOLID_NODES)),
            OBJECTS, i, "an object has a bad index");
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, SOLID_NODES); i++) {
        for (int side = 0; side < 2; side++) {
            uint32_t child = SP_ARRAY(pack, SOLID_NODES)[i].child[side];
            SP_REQUIRE(fault,
                       child >= SP_DISK_SOLID_UNSURE ||
                           (child > i && child < SP_COUNT(pack, SOLID_NODES)),
                       SOLID_NODES, i, "a child is not a later node");
        }
    }
    return true;
}

/* `kind` is that of the nodes, and the entries' follows it. */
static bool verify_octree(const sp_pack *pack, uint32_t kind, uint32_t first_limit, sp_fault *fault)
{
    const sp_disk_octree_node *nodes = pack->private_data[kind];
    const sp_disk_octree_entry *entries = pack->private_data[kind + 1];
    uint32_t node_count = (uint32_t)pack->private_count[kind];
    uint32_t ends[SP_DISK_MAX_OCTREE_DEPTH + 1] = {node_count};
    uint32_t depth = 0;
    uint64_t entry_count = 0;
    for (uint32_t i = 0; i < node_count; i++) {
        while (i >= ends[depth])
            depth--;
        if (nodes[i].end <= i || nodes[i].end > ends[depth] || depth == SP_DISK_MAX_OCTREE_DEPTH ||
            (i > 0 && depth == 0) || nodes[i].first_entry != entry_count)
            return sp_blame(fault, kind, i, "the nodes are not one tree in depth-first order");
        ends[++depth] = nodes[i].end;
        entry_count += nodes[i].entry_count;
    }
    if (entry_count != pack->private_count[kind + 1])
        return sp_blame(fault, kind + 1, 0, "the nodes do not hold each entry once");
    for (size_t i = 0; i < entry_count; i++)
        if (entries[i].instance >= SP_COUNT(pack, INSTANCES) || entries[i].first >= first_limit)
            return sp_blame(fault, kind + 1, i, "an entry has a bad index");
    return true;
}

/* In depth-first order, the side in front first; so a stack of the children to come checks that the
 * nodes form one tree. */
static bool verify_sorted_tree(const sp_pack *pack, const sp_disk_sorted_tree *tree,
                               sp_fault *fault)
{
    struct {
        uint32_t node, depth;
    } due[SP_DISK_MAX_BSP_DEPTH + 1] = {{tree->first_node, 1}};
    uint32_t due_count = tree->node_count > 0;
    for (uint32_t i = tree->first_node; i < tree->first_node + tree->node_count; i++) {
        const sp_disk_sorted_node *node = &SP_ARRAY(pack, SORTED_NODES)[i];
        SP_REQUIRE(fault,
                   due_count > 0 && due[due_count - 1].node == i &&
                       due[due_count - 1].depth <= SP_DISK_MAX_BSP_DEPTH,
                   SORTED_NODES, i, "the nodes are not one tree in depth-first order");
        SP_REQUIRE(fault, SP_HOLDS(pack, SORTED_RUNS, node->first_run, node->run_count),
                   SORTED_NODES, i, "a run is not there");
        uint32_t depth = due[--due_count].depth;
        for (int side = 0; side < 2; side++) {
            due[due_count].node = node->child[side];
            due[due_count].depth = depth + 1;
            due_count += node->child[side] != SP_NONE;
        }
    }
    SP_REQUIRE(fault, due_count == 0, SORTED_NODES, tree->first_node, "a child is not there");
    return true;
}

static bool verify_sorted(const sp_pack *pack, sp_fault *fault)
{
    uint32_t count = SP_COUNT(pack, SORTED_TREES);
    SP_REQUIRE(fault, count == 0 || count == SP_COUNT(pack, MESHES), SORTED_TREES, 0,
               "there is not one for each mesh");
    uint32_t node_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const sp_disk_sorted_tree *tree = &SP_ARRAY(pack, SORTED_TREES)[i];
        SP_REQUIRE(fault,
                   (tree->node_count == 0 || tree->first_node == node_count) &&
                       SP_HOLDS(pack, SORTED_NODES, node_count, tree->node_count),
                   SORTED_TREES, i, "the trees' nodes are out of order");
        node_count += tree->node_count;
        if (!verify_sorted_tree(pack, tree, fault))
            return false;
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, SORTED_RUNS); i++) {
        const sp_disk_sorted_run *run = &SP_ARRAY(pack, SORTED_RUNS)[i];
        SP_REQUIRE(fault,
                   SP_HOLDS(pack, SORTED_CORNERS, run->first_triangle, run->triangle_count) &&
                       run->cluster < SP_COUNT(pack, CLUSTERS),
                   SORTED_RUNS, i, "a run has a bad index");
    }
    return true;
}

bool sp_verify_spatial(const sp_pack *pack, sp_fault *fault)
{
    return verify_objects(pack, fault) &&
           verify_octree(pack, SP_SECTION_OCTREE, sp_pack_item_count(pack), fault) &&
           verify_octree(pack, SP_SECTION_SOLID_OCTREE, SP_COUNT(pack, OBJECTS), fault) &&
           verify_sorted(pack, fault);
}
