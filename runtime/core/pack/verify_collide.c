/* Checks the BVH, in either layout: each tree is a tree, within the format's depth, and a mesh's
 * leaves hold its own triangles, in their boxes. That a split triangle's boxes cover all of it is
 * not checked, nor that second volumes hold their triangles. */
#include "runtime/core/collide/repeats.h"
#include "runtime/core/collide/volume_trees.h"
#include "runtime/core/pack/verify.h"

typedef struct bvh_check {
    const sp_pack *pack;
    sp_fault *fault;
    sp_bvh bvh;
    uint32_t tree_kind, node_kind; /* of the sections to blame */
    uint64_t triangle_count;       /* in the tree so far, with a split one counted once */
    uint64_t piece_count;          /* in all trees so far */
} bvh_check;

static bool box_holds_box(sp_box outer, sp_box inner)
{
    return sp_box_holds(outer, inner.low) && sp_box_holds(outer, inner.high);
}

/* `place` is the leaf's, as in sp_disk_sbvh_piece. */
static bool count_piece(bvh_check *check, uint32_t key, uint64_t place)
{
    sp_pieces pieces = sp_pieces_of(check->pack, key);
    for (const sp_disk_sbvh_piece *piece = pieces.first; piece != pieces.end; piece++) {
        if (piece->leaf == place) {
            check->triangle_count += piece == pieces.first;
            check->piece_count++;
            return true;
        }
    }
    return false;
}

/* What is wrong with one triangle of a leaf, or NULL. */
static const char *find_triangle_fault(bvh_check *check, const sp_disk_mesh *mesh, sp_leaf leaf,
                                       uint32_t lane, sp_box bounds, uint64_t place)
{
    const sp_pack *pack = check->pack;
    sp_leaf_entry entry = sp_leaf_look_up(pack, leaf, lane);
    sp_vec3 corners[3];
    if (!entry.traits || entry.triangle - mesh->first_triangle >= mesh->triangle_count ||
        !sp_pack_triangle_corners(pack, entry.triangle, corners))
        return "a leaf's triangle is not its mesh's";
    if (entry.traits != sp_pack_triangle_traits(pack, entry.triangle) ||
        entry.node != SP_ARRAY(pack, TRIANGLES)[entry.triangle].node)
        return "a leaf's part is not its triangle's";
    sp_vec3 copy[3];
    sp_leaf_corners(leaf, lane, copy);
    for (int i = 0; i < 3; i++)
        if (!sp_v3_equal(copy[i], corners[i]))
            return "a leaf's corner is not its triangle's";
    if (sp_leaf_is_split(leaf, lane))
        return count_piece(check, sp_leaf_key(leaf, lane), place)
                   ? NULL
                   : "a leaf is not among its split triangle's pieces";
    check->triangle_count++;
    return box_holds_box(bounds, sp_triangle_box(corners)) ? NULL
                                                           : "a triangle is outside its leaf's box";
}

/* What is wrong with a child that is a leaf, or NULL. `mesh` is NULL in the tree of instances. */
static const char *find_leaf_fault(bvh_check *check, const sp_disk_mesh *mesh, uint32_t parent,
                                   uint32_t child)
{
    const sp_disk_bvh_node *node = &check->bvh.nodes[parent];
    if (!mesh) {
        uint32_t instance = node->links[child] & SP_DISK_BVH_FIRST;
        return instance > 0 && instance < SP_COUNT(check->pack, INSTANCES) ? NULL
                                                                           : "no such instance";
    }
    sp_leaf leaf;
    if (!sp_leaf_open(check->pack, node->links[child], &leaf))
        return "a leaf runs off the end";
    const char *fault = NULL;
    for (uint32_t lane = 0; lane < leaf.count && !fault; lane++)
        fault = find_triangle_fault(check, mesh, leaf, lane, sp_node_child_box(node, child),
                                    (uint64_t)parent * SP_DISK_BVH_WIDTH + child);
    return fault;
}

static bool verify_bvh_tree(bvh_check *check, uint32_t index)
{
    const sp_disk_bvh_tree *tree = &check->bvh.trees[index];
    const sp_disk_mesh *mesh = SP_AT(check->pack, MESHES, index);
    struct {
        uint32_t node, child;
    } path[SP_DISK_BVH_MAX_DEPTH] = {{tree->root, 0}};
    uint32_t depth = tree->root != SP_DISK_NONE;
    uint64_t node_count = depth;
    check->triangle_count = 0;
    while (depth > 0) {
        uint32_t at = path[depth - 1].node;
        uint32_t child = path[depth - 1].child++;
        if (at - tree->root >= tree->node_count || node_count > tree->node_count)
            return sp_blame(check->fault, check->tree_kind, index,
                            "a link leaves its tree, or a node has two parents");
        if (child == SP_DISK_BVH_WIDTH) {
            depth--;
            continue;
        }
        uint32_t link = check->bvh.nodes[at].links[child];
        sp_box bounds = sp_node_child_box(&check->bvh.nodes[at], child);
        const char *fault = NULL;
        if (link == SP_DISK_NONE ? !sp_box_is_empty(bounds)
                                 : !box_holds_box(sp_box_load(&tree->bounds), bounds)) {
            fault = "a child's box is outside its tree's";
        } else if (link & SP_DISK_BVH_LEAF) {
            fault = link == SP_DISK_NONE ? NULL : find_leaf_fault(check, mesh, at, child);
        } else if (depth == SP_DISK_BVH_MAX_DEPTH) {
            fault = "a tree is too deep";
        } else {
            path[depth].node = link;
            path[depth++].child = 0;
            node_count++;
        }
        if (fault)
            return sp_blame(check->fault, check->node_kind, at, fault);
    }
    return (node_count == tree->node_count &&
            (!mesh || check->triangle_count == mesh->triangle_count)) ||
           sp_blame(check->fault, check->tree_kind, index,
                    "the tree does not hold all its nodes and triangles");
}

bool sp_verify_collide(const sp_pack *pack, sp_fault *fault)
{
    bool is_split = sp_bvh_is_split(pack);
    bvh_check check = {
        .pack = pack,
        .fault = fault,
        .bvh = sp_bvh_of(pack),
        .tree_kind = is_split ? (uint32_t)SP_SECTION_SBVH_TREES : (uint32_t)SP_SECTION_BVH_TREES,
        .node_kind = is_split ? (uint32_t)SP_SECTION_SBVH_NODES : (uint32_t)SP_SECTION_BVH_NODES};
    if (check.bvh.tree_count != 0 && check.bvh.tree_count - 1 != SP_COUNT(pack, MESHES))
        return sp_blame(fault, check.tree_kind, 0,
                        "not one tree for each mesh and one for the instances");
    const sp_disk_sbvh_piece *pieces = SP_ARRAY(pack, SBVH_PIECES);
    for (uint32_t i = 1; i < SP_COUNT(pack, SBVH_PIECES); i++)
        SP_REQUIRE(fault,
                   pieces[i - 1].key != pieces[i].key ? pieces[i - 1].key < pieces[i].key
                                                      : pieces[i - 1].leaf < pieces[i].leaf,
                   SBVH_PIECES, i, "out of order");
    uint64_t next_node = 0;
    for (uint32_t i = 0; i < check.bvh.tree_count; i++) {
        const sp_disk_bvh_tree *tree = &check.bvh.trees[i];
        if (tree->root != (tree->node_count ? next_node : SP_DISK_NONE) ||
            !sp_range_within(next_node, tree->node_count, check.bvh.node_count))
            return sp_blame(fault, check.tree_kind, i, "its nodes do not follow the last tree's");
        next_node += tree->node_count;
        if (!verify_bvh_tree(&check, i))
            return false;
        sp_volume_tree volumes;
        SP_REQUIRE(fault, sp_volume_tree_open(pack, i, tree->node_count, &volumes), VOLUME_TREES, i,
                   "no such kind, or too few volumes");
    }
    SP_REQUIRE(fault,
               !SP_COUNT(pack, VOLUME_TREES) ||
                   SP_COUNT(pack, VOLUME_TREES) == SP_COUNT(pack, SBVH_TREES) - 1,
               VOLUME_TREES, 0, "not one for each mesh");
    SP_REQUIRE(fault, check.piece_count == SP_COUNT(pack, SBVH_PIECES), SBVH_PIECES, 0,
               "a piece is in no leaf");
    return true;
}
