/* Checks the BVH: each tree is a tree, within the format's depth, and a mesh's leaves fill its
 * slots with its own triangles, inside their boxes. */
#include "runtime/core/collide/bvh.h"
#include "runtime/core/pack/verify.h"

static bool box_holds_box(sp_box outer, sp_box inner)
{
    return sp_box_holds(outer, inner.low) && sp_box_holds(outer, inner.high);
}

static bool verify_bvh_leaf(const sp_pack *pack, const sp_disk_mesh *mesh, uint32_t link,
                            sp_box bounds, sp_fault *fault)
{
    uint32_t first = link & SP_DISK_BVH_FIRST;
    sp_leaf leaf;
    SP_REQUIRE(fault, sp_leaf_open(pack, link, &leaf), BVH_SLOTS, first, "a leaf runs off the end");
    for (uint32_t lane = 0; lane < leaf.count; lane++) {
        uint32_t triangle = sp_leaf_row(leaf, SP_DISK_BVH_ROW_TRIANGLE)[lane];
        sp_vec3 copy[3];
        sp_vec3 corners[3];
        sp_leaf_corners(leaf, lane, copy);
        SP_REQUIRE(fault,
                   triangle - mesh->first_triangle < mesh->triangle_count &&
                       sp_pack_triangle_corners(pack, triangle, corners),
                   BVH_SLOTS, first + lane, "a triangle is not its mesh's");
        for (int i = 0; i < 3; i++)
            SP_REQUIRE(fault, sp_v3_equal(copy[i], corners[i]) && sp_box_holds(bounds, copy[i]),
                       BVH_SLOTS, first + lane,
                       "a corner is not its triangle's, or not in its box");
        const sp_disk_bvh_part *part =
            SP_AT(pack, BVH_PARTS, sp_leaf_row(leaf, SP_DISK_BVH_ROW_PART)[lane]);
        const sp_disk_traits *traits = sp_pack_triangle_traits(pack, triangle);
        SP_REQUIRE(fault,
                   part && traits && SP_AT(pack, TRAITS, part->traits) == traits &&
                       part->node == SP_ARRAY(pack, TRIANGLES)[triangle].node,
                   BVH_SLOTS, first + lane, "a part is not its triangle's");
    }
    return true;
}

/* `mesh` is NULL for the tree of instances. */
static bool verify_bvh_tree(const sp_pack *pack, uint32_t index, const sp_disk_mesh *mesh,
                            sp_fault *fault)
{
    const sp_disk_bvh_tree *tree = &SP_ARRAY(pack, BVH_TREES)[index];
    struct {
        uint32_t node, child;
    } path[SP_DISK_BVH_MAX_DEPTH] = {{tree->root, 0}};
    uint32_t depth = tree->root != SP_DISK_NONE;
    uint64_t node_count = depth;
    uint64_t triangle_count = 0;
    while (depth > 0) {
        uint32_t at = path[depth - 1].node;
        uint32_t child = path[depth - 1].child++;
        SP_REQUIRE(fault, at - tree->root < tree->node_count && node_count <= tree->node_count,
                   BVH_TREES, index, "a link leaves its tree, or a node has two parents");
        const sp_disk_bvh_node *node = &SP_ARRAY(pack, BVH_NODES)[at];
        if (child == SP_DISK_BVH_WIDTH) {
            depth--;
            continue;
        }
        uint32_t link = node->links[child];
        sp_box bounds = sp_node_child_box(node, child);
        SP_REQUIRE(fault,
                   link == SP_DISK_NONE ? sp_box_is_empty(bounds)
                                        : box_holds_box(sp_box_load(&tree->bounds), bounds),
                   BVH_NODES, at, "a child's box is outside its tree's");
        if (!(link & SP_DISK_BVH_LEAF)) {
            SP_REQUIRE(fault, depth < SP_DISK_BVH_MAX_DEPTH, BVH_NODES, at, "a tree is too deep");
            path[depth].node = link;
            path[depth++].child = 0;
            node_count++;
        } else if (link != SP_DISK_NONE && mesh) {
            if (!verify_bvh_leaf(pack, mesh, link, bounds, fault))
                return false;
            triangle_count += sp_link_count(link);
        } else if (link != SP_DISK_NONE) {
            uint32_t instance = link & SP_DISK_BVH_FIRST;
            SP_REQUIRE(fault, instance > 0 && instance < SP_COUNT(pack, INSTANCES), BVH_NODES, at,
                       "no such instance");
        }
    }
    SP_REQUIRE(fault,
               node_count == tree->node_count && (!mesh || triangle_count == mesh->triangle_count),
               BVH_TREES, index, "the tree does not hold all its nodes and triangles");
    return true;
}

bool sp_verify_collide(const sp_pack *pack, sp_fault *fault)
{
    uint32_t tree_count = SP_COUNT(pack, BVH_TREES);
    SP_REQUIRE(fault, tree_count == 0 || tree_count - 1 == SP_COUNT(pack, MESHES), BVH_TREES, 0,
               "not one tree for each mesh and one for the instances");
    uint64_t next_node = 0;
    for (uint32_t i = 0; i < tree_count; i++) {
        const sp_disk_bvh_tree *tree = &SP_ARRAY(pack, BVH_TREES)[i];
        SP_REQUIRE(fault,
                   tree->root == (tree->node_count ? next_node : SP_DISK_NONE) &&
                       SP_HOLDS(pack, BVH_NODES, next_node, tree->node_count),
                   BVH_TREES, i, "its nodes do not follow the last tree's");
        next_node += tree->node_count;
        if (!verify_bvh_tree(pack, i, SP_AT(pack, MESHES, i), fault))
            return false;
    }
    return true;
}
