/* Simultaneous traversal of two BVHs (Gottschalk, Lin and Manocha, "OBBTree", 1996).
 *
 * Of two boxes that overlap, the larger is opened. Each box is carried into the other mesh's space
 * and compared there, which tests six of the fifteen axes that could separate them. Two leaves are
 * compared by their triangles' bounds in world space.
 *
 * A mesh may have a second, tighter volume beside each box, and then that must overlap too. It
 * holds whole triangles, so two of them never part two leaves whose triangles touch.
 *
 * Where a triangle is in several leaves, two triangles may meet in several pairs of leaves. They
 * are shown from the first of those in the order of their pieces. */
#include "runtime/core/collide/repeats.h"
#include "runtime/core/collide/traversal.h"
#include "runtime/core/collide/volume_trees.h"
#include "runtime/core/spatial/separating_axes.h"

/* Relative to the largest coordinate involved: what rounding may add to a gap between volumes. */
#define SECOND_VOLUME_SLACK (32 * FLT_EPSILON)

/* One side of a pair: a child of some node, in its own mesh's space. */
typedef struct pair_side {
    const sp_disk_bvh_node *parent; /* NULL for the root */
    uint32_t child;
} pair_side;

typedef struct pair_traversal {
    sp_traversal traversals[2]; /* for their frames and faces */
    const sp_disk_bvh_tree *trees[2];
    sp_volume_tree volume_trees[2];
    sp_relative_pose pose;
    int64_t *work;
    float padding; /* for rounding in world space, in the second mesh's units */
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
        sp_box carried = sp_transform_box(&traversal->pose.into_other[i], boxes[i]);
        if (!sp_box_overlaps(
                sp_box_grow(carried, i ? padding / traversal->pose.stretches[0] : padding),
                boxes[!i]))
            return false;
    }
    return true;
}

/* False also if the work runs out. */
static bool volumes_may_touch(pair_traversal *traversal, const pair_side sides[2],
                              const sp_box boxes[2], const sp_disk_bvh_node *nodes)
{
    sp_enclosure pair[2];
    for (int i = 0; i < 2; i++) {
        const sp_volume_tree *tree = &traversal->volume_trees[i];
        const sp_disk_bvh_tree *owner = traversal->trees[i];
        size_t node = sides[i].parent ? (size_t)(sides[i].parent - nodes) - owner->root : SIZE_MAX;
        pair[i].kind = node < owner->node_count ? tree->kind : SP_DISK_VOLUME_BOX;
        if (pair[i].kind != SP_DISK_VOLUME_BOX)
            pair[i].volume =
                tree->volumes + (node * SP_DISK_BVH_WIDTH + sides[i].child) * tree->float_count;
    }
    for (int i = 0; i < (pair[0].kind == pair[1].kind ? 1 : 2); i++) {
        if (pair[i].kind == SP_DISK_VOLUME_BOX)
            continue;
        pair[!i].box = sp_box_grow(boxes[!i], 2 * traversal->pose.clearances[!i]);
        int cost = pair[i].kind == SP_DISK_VOLUME_SPHERE ? SP_WORK_SPHERES : SP_WORK_POLYTOPES;
        if (!sp_spend_work(traversal->work, cost) ||
            sp_enclosures_are_apart(&traversal->pose, pair, i))
            return false;
    }
    return true;
}

/* A triangle of one leaf of a pair. */
typedef struct pair_face {
    sp_face face;
    sp_box bounds; /* in world space */
    sp_piece here;
    sp_pieces pieces; /* none unless it is split */
} pair_face;

/* Gives the next of a triangle's leaves that meets `within`. `*index` starts at 0. */
static bool next_piece(const sp_pack *pack, const pair_face *of, sp_box within, ptrdiff_t *index,
                       sp_piece *piece)
{
    *piece = of->here;
    if (of->pieces.first == of->pieces.end)
        return (*index)++ == 0;
    while (*index < of->pieces.end - of->pieces.first) {
        *piece = sp_piece_get(pack, of->pieces.first + (*index)++);
        if (sp_box_overlaps(piece->box, within))
            return true;
    }
    return false;
}

/* Where the meshes' volumes differ in kind, a leaf's box is compared with a volume round the other
 * triangle. So the descent is sure to come only to those pieces that this triangle touches. */
static bool is_sure_of_piece(const pair_traversal *traversal, int side, const sp_piece *piece,
                             const pair_face *other)
{
    if (traversal->volume_trees[0].kind == traversal->volume_trees[1].kind)
        return true;
    sp_transform inverse = sp_transform_load(traversal->traversals[side].frame.inverse);
    sp_vec3 corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = sp_transform_point(&inverse, other->face.corners[i]);
    return sp_triangle_touches_box(corners,
                                   sp_box_grow(piece->box, traversal->pose.clearances[side]));
}

/* Whether two triangles are to be shown from the leaves that they have been found in. The descent
 * pads its boxes twice as much, so it is sure to come to the pair of leaves that this picks. */
static bool is_first_meeting(const pair_traversal *traversal, const pair_face *a,
                             const pair_face *b)
{
    if (a->pieces.first == a->pieces.end && b->pieces.first == b->pieces.end)
        return true;
    const sp_pack *pack = traversal->traversals[0].pack;
    const sp_box shared = {sp_v3_max(a->bounds.low, b->bounds.low),
                           sp_v3_min(a->bounds.high, b->bounds.high)};
    sp_box within[2];
    for (int i = 0; i < 2; i++) {
        sp_transform inverse = sp_transform_load(traversal->traversals[i].frame.inverse);
        within[i] = sp_box_grow(sp_transform_box(&inverse, shared),
                                traversal->padding / (i ? 1 : traversal->pose.stretches[0]));
    }
    sp_piece ours;
    sp_piece theirs;
    for (ptrdiff_t i = 0; next_piece(pack, a, within[0], &i, &ours);)
        for (ptrdiff_t k = 0; next_piece(pack, b, within[1], &k, &theirs);)
            if (sides_may_touch(traversal, (sp_box[2]){ours.box, theirs.box}, traversal->padding) &&
                is_sure_of_piece(traversal, 0, &ours, b) &&
                is_sure_of_piece(traversal, 1, &theirs, a))
                return ours.link == a->here.link && theirs.link == b->here.link;
    return false;
}

/* Lists the triangles of a leaf that the options admit, and returns how many. */
static uint32_t list_pair_faces(sp_traversal *traversal, sp_piece here, pair_face *faces)
{
    sp_leaf leaf;
    if (!sp_leaf_open(traversal->pack, here.link, &leaf))
        return sp_traversal_fail(traversal);
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < leaf.count; lane++) {
        pair_face *listed = &faces[count];
        if (!sp_traversal_face(traversal, leaf, lane, &listed->face))
            continue;
        listed->bounds = sp_triangle_box(listed->face.corners);
        listed->here = here;
        listed->pieces = sp_leaf_is_split(leaf, lane)
                             ? sp_pieces_of(traversal->pack, sp_leaf_key(leaf, lane))
                             : (sp_pieces){0};
        count++;
    }
    return count;
}

/* False if the visitor has ended the traversal, or the work has run out. */
static bool visit_leaf_pair(pair_traversal *traversal, const sp_box boxes[2],
                            const uint32_t links[2])
{
    pair_face faces[2][SP_DISK_BVH_WIDTH];
    uint32_t counts[2];
    if (!sp_spend_work(traversal->work, SP_WORK_LEAVES))
        return false;
    for (int i = 0; i < 2; i++)
        counts[i] =
            list_pair_faces(&traversal->traversals[i], (sp_piece){boxes[i], links[i]}, faces[i]);
    for (const pair_face *a = faces[0]; a < faces[0] + counts[0]; a++)
        for (const pair_face *b = faces[1]; b < faces[1] + counts[1]; b++)
            if (sp_box_overlaps(a->bounds, b->bounds) &&
                (!sp_spend_work(traversal->work, SP_WORK_TRIANGLES) ||
                 (is_first_meeting(traversal, a, b) &&
                  !traversal->visit(traversal->context, &a->face, &b->face))))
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

static sp_status descend_pairs(pair_traversal *traversal)
{
    const sp_bvh bvh = sp_bvh_of(traversal->traversals[0].pack);
    /* A sound tree's node is opened at most once for each box of the other, and on one way down
     * each tree has its depth at most. */
    uint64_t node_count = sp_min_u32(bvh.node_count, SP_DISK_BVH_FIRST);
    uint64_t visits_left = 2 * node_count * (node_count * SP_DISK_BVH_WIDTH + 1);
    opened_pair stack[2 * SP_DISK_BVH_MAX_DEPTH];
    uint32_t height = 0;
    pair_side sides[2] = {{0}};
    do {
        const sp_box boxes[2] = {side_box(traversal, sides, 0), side_box(traversal, sides, 1)};
        const uint32_t links[2] = {side_link(traversal, sides, 0), side_link(traversal, sides, 1)};
        if (!sp_spend_work(traversal->work, SP_WORK_BOXES))
            break;
        if (!sides_may_touch(traversal, boxes, 2 * traversal->padding) ||
            !volumes_may_touch(traversal, sides, boxes, bvh.nodes))
            continue;
        if (links[0] & links[1] & SP_DISK_BVH_LEAF) {
            if (!visit_leaf_pair(traversal, boxes, links))
                break;
            continue;
        }
        uint32_t larger = sp_v3_largest(sp_box_extent(boxes[1])) >
                          sp_v3_largest(sp_box_extent(boxes[0])) * traversal->pose.stretches[0];
        uint32_t opened = links[larger] & SP_DISK_BVH_LEAF ? !larger : larger;
        if (links[opened] >= bvh.node_count || height == 2 * SP_DISK_BVH_MAX_DEPTH ||
            !visits_left--)
            return SP_ERR_CORRUPT;
        sides[opened] = (pair_side){&bvh.nodes[links[opened]], 0};
        stack[height++] = (opened_pair){{sides[0], sides[1]}, opened};
    } while (next_pair(stack, &height, traversal->traversals[0].options->traits, sides));
    return traversal->traversals[0].status != SP_OK ? traversal->traversals[0].status
                                                    : traversal->traversals[1].status;
}

static float largest_coordinate(sp_box box)
{
    return sp_v3_largest(sp_v3_max(sp_v3_negate(box.low), box.high));
}

sp_status sp_traverse_pairs(const sp_pack *pack, const sp_query_options *options,
                            const sp_posed_mesh *a, const sp_posed_mesh *b, int64_t *work,
                            sp_face_pair_visitor *visit, void *context)
{
    options = sp_query_resolve(options);
    if (!options)
        return SP_ERR_ARGUMENT;
    const sp_bvh bvh = sp_bvh_of(pack);
    if (bvh.tree_count == 0)
        return sp_status_without_trees(pack);
    const sp_posed_mesh *meshes[2] = {a, b};
    pair_traversal traversal = {.work = work, .visit = visit, .context = context};
    float farthest = 0;
    float reach = 0; /* the largest term in a world position, which may be larger than the sum */
    for (int i = 0; i < 2; i++) {
        traversal.traversals[i] = (sp_traversal){
            .pack = pack, .options = options, .frame = sp_frame_of_posed_mesh(meshes[i])};
        traversal.pose.into_other[i] =
            sp_transform_multiply(&meshes[!i]->inverse, &meshes[i]->transform);
        if (meshes[i]->mesh >= bvh.tree_count)
            return SP_ERR_CORRUPT;
        traversal.trees[i] = &bvh.trees[meshes[i]->mesh];
        if (traversal.trees[i]->root == SP_DISK_NONE)
            return SP_OK;
        if (!sp_volume_tree_open(pack, meshes[i]->mesh, traversal.trees[i]->node_count,
                                 &traversal.volume_trees[i]))
            return SP_ERR_CORRUPT;
        sp_box bounds = sp_box_load(&traversal.trees[i]->bounds);
        farthest =
            sp_max(farthest, largest_coordinate(sp_transform_box(&meshes[i]->transform, bounds)));
        reach += largest_coordinate(bounds) * sp_transform_stretch(&meshes[i]->transform);
        traversal.pose.stretches[i] = sp_transform_stretch(&traversal.pose.into_other[i]);
    }
    for (int i = 0; i < 2; i++)
        traversal.pose.clearances[i] =
            SECOND_VOLUME_SLACK * (farthest + reach) * sp_transform_stretch(&meshes[i]->inverse);
    if (traversal.volume_trees[0].kind == SP_DISK_VOLUME_KDOP &&
        traversal.volume_trees[1].kind == SP_DISK_VOLUME_KDOP)
        sp_realign_kdops(&traversal.pose);
    traversal.padding = 4 * FLT_EPSILON * farthest * sp_transform_stretch(&b->inverse);
    return descend_pairs(&traversal);
}
