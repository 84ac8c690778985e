/* Simultaneous traversal of two BVHs (Gottschalk, Lin and Manocha, "OBBTree", 1996).
 *
 * Of two boxes that overlap, the larger is opened. Each box is carried into the other mesh's space
 * and compared there, which tests six of the fifteen axes that could separate them. Two leaves are
 * compared by their triangles' bounds in world space. */
#include "runtime/core/collide/bvh.h"

/* One side of a pair: a child of some node, in its own mesh's space. */
typedef struct pair_side {
    const sp_disk_bvh_node *parent; /* NULL for the root */
    uint32_t child;
} pair_side;

typedef struct pair_traversal {
    sp_traversal traversals[2]; /* for their placements and faces */
    const sp_disk_bvh_tree *trees[2];
    sp_transform into_other[2];
    float stretch; /* of the first mesh's units, in the second's */
    sp_face_pair_visitor *visit;
    void *context;
} pair_traversal;

/* A node that has been opened against one box of the other tree. */
typedef struct opened_pair {
    pair_side sides[2];
    uint32_t opened; /* which side; its `child` is the next to try */
} opened_pair;

static sp_box side_box(const pair_traversal *traversal, const pair_side sides[2], uint32_t which)
{
    return sides[which].parent ? sp_node_child_box(sides[which].parent, sides[which].child)
                               : sp_box_load(&traversal->trees[which]->bounds);
}

static uint32_t side_link(const pair_traversal *traversal, const pair_side sides[2], uint32_t which)
{
    return sides[which].parent ? sides[which].parent->links[sides[which].child]
                               : traversal->trees[which]->root;
}

static bool sides_may_touch(const pair_traversal *traversal, const sp_box boxes[2], float padding)
{
    for (int i = 0; i < 2; i++) {
        sp_box carried = sp_transform_box(&traversal->into_other[i], boxes[i]);
        if (!sp_box_overlaps(sp_box_grow(carried, i ? padding / traversal->stretch : padding),
                             boxes[!i]))
            return false;
    }
    return true;
}

/* False if the traversal has ended. */
static bool visit_leaf_pair(pair_traversal *traversal, const uint32_t links[2])
{
    sp_face faces[2][SP_DISK_BVH_WIDTH];
    sp_box boxes[2][SP_DISK_BVH_WIDTH];
    uint32_t counts[2] = {0, 0};
    for (int i = 0; i < 2; i++) {
        sp_leaf leaf;
        if (!sp_leaf_open(traversal->traversals[i].pack, links[i], &leaf))
            return sp_traversal_fail(&traversal->traversals[i]);
        for (uint32_t lane = 0; lane < leaf.count; lane++) {
            sp_face *face = &faces[i][counts[i]];
            if (sp_traversal_face(&traversal->traversals[i], leaf, lane, face))
                boxes[i][counts[i]++] = sp_triangle_box(face->corners);
        }
    }
    for (uint32_t a = 0; a < counts[0]; a++)
        for (uint32_t b = 0; b < counts[1]; b++)
            if (sp_box_overlaps(boxes[0][a], boxes[1][b]) &&
                !traversal->visit(traversal->context, &faces[0][a], &faces[1][b]))
                return false;
    return true;
}

/* Takes the next pair from the top of the stack. False when there are no more. */
static bool next_pair(opened_pair *stack, uint32_t *height, uint32_t traits, pair_side sides[2])
{
    while (*height > 0) {
        opened_pair *top = &stack[*height - 1];
        pair_side *side = &top->sides[top->opened];
        if (side->child == SP_DISK_BVH_WIDTH) {
            --*height;
            continue;
        }
        memcpy(sides, top->sides, sizeof top->sides);
        if (sp_node_child_has(side->parent, side->child++, traits))
            return true;
    }
    return false;
}

static sp_status descend_pairs(pair_traversal *traversal, float padding)
{
    const sp_pack *pack = traversal->traversals[0].pack;
    /* A sound tree's node is opened at most once for each box of the other, and on one way down
     * each tree has its depth at most. */
    uint64_t node_count = sp_min_u32(SP_COUNT(pack, BVH_NODES), SP_DISK_BVH_FIRST);
    uint64_t visits_left = 2 * node_count * (node_count * SP_DISK_BVH_WIDTH + 1);
    opened_pair stack[2 * SP_DISK_BVH_MAX_DEPTH];
    uint32_t height = 0;
    pair_side sides[2] = {{0}};
    do {
        const sp_box boxes[2] = {side_box(traversal, sides, 0), side_box(traversal, sides, 1)};
        const uint32_t links[2] = {side_link(traversal, sides, 0), side_link(traversal, sides, 1)};
        if (!sides_may_touch(traversal, boxes, padding))
            continue;
        if (links[0] & links[1] & SP_DISK_BVH_LEAF) {
            if (!visit_leaf_pair(traversal, links))
                break;
            continue;
        }
        uint32_t larger = sp_v3_largest(sp_box_extent(boxes[1])) >
                          sp_v3_largest(sp_box_extent(boxes[0])) * traversal->stretch;
        uint32_t opened = links[larger] & SP_DISK_BVH_LEAF ? !larger : larger;
        sides[opened] = (pair_side){SP_AT(pack, BVH_NODES, links[opened]), 0};
        if (!sides[opened].parent || height == 2 * SP_DISK_BVH_MAX_DEPTH || !visits_left--)
            return SP_ERR_CORRUPT;
        stack[height++] = (opened_pair){{sides[0], sides[1]}, opened};
    } while (next_pair(stack, &height, traversal->traversals[0].options->traits, sides));
    return traversal->traversals[0].status != SP_OK ? traversal->traversals[0].status
                                                    : traversal->traversals[1].status;
}

sp_status sp_traverse_pairs(const sp_pack *pack, const sp_query_options *options,
                            const sp_posed_mesh *a, const sp_posed_mesh *b,
                            sp_face_pair_visitor *visit, void *context)
{
    options = sp_query_resolve(options);
    if (!options)
        return SP_ERR_ARGUMENT;
    if (SP_COUNT(pack, BVH_TREES) == 0)
        return sp_status_without_trees(pack);
    const sp_posed_mesh *meshes[2] = {a, b};
    pair_traversal traversal = {.visit = visit, .context = context};
    float farthest = 0;
    for (int i = 0; i < 2; i++) {
        traversal.traversals[i] = (sp_traversal){
            .pack = pack, .options = options, .placement = sp_placement_posed(meshes[i])};
        traversal.into_other[i] =
            sp_transform_multiply(&meshes[!i]->inverse, &meshes[i]->transform);
        traversal.trees[i] = SP_AT(pack, BVH_TREES, meshes[i]->mesh);
        if (!traversal.trees[i])
            return SP_ERR_CORRUPT;
        if (traversal.trees[i]->root == SP_DISK_NONE)
            return SP_OK;
        sp_box world =
            sp_transform_box(&meshes[i]->transform, sp_box_load(&traversal.trees[i]->bounds));
        farthest = sp_max(farthest, sp_v3_largest(sp_v3_max(sp_v3_negate(world.low), world.high)));
    }
    traversal.stretch = sp_transform_stretch(&traversal.into_other[0]);
    /* Triangles meet in world space, so allow for eight roundings there, in the second's units. */
    return descend_pairs(&traversal,
                         4 * FLT_EPSILON * farthest * sp_transform_stretch(&b->inverse));
}
