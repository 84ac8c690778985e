/* An R-tree (Guttman, "R-Trees: A Dynamic Index Structure for Spatial Searching", 1984), with its
 * choices made by surface area, which is what the chance of meeting a ray goes by.
 *
 * All items are at one depth, a node's children fill its first lanes, and each child's box and mask
 * are exactly the union of what is below. Every change takes logarithmic time, so the tree is never
 * rebuilt and no frame pays for the others. */
#include "runtime/core/world/rtree.h"

enum { RTREE_WIDTH = SP_DISK_BVH_WIDTH, RTREE_MIN_CHILDREN = 3 };

/* The share of a node's area that each of its children is charged. It keeps small things from
 * gathering under the box of a whole level, which they would never enlarge. Much more, and
 * they would rather stretch a far, small node than join the large one that they are in. */
#define RTREE_RENT 0.002f

typedef struct rtree_child {
    sp_box box;
    uint32_t link, mask;
} rtree_child;

static float half_area(sp_box box)
{
    sp_vec3 size = sp_box_extent(box);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

/* ---- Nodes ---- */

static rtree_child child_at(const sp_rtree *tree, uint32_t slot)
{
    const sp_disk_bvh_node *node = &tree->nodes[slot / RTREE_WIDTH];
    uint32_t lane = slot % RTREE_WIDTH;
    return (rtree_child){sp_node_child_box(node, lane), node->links[lane], node->traits[lane]};
}

static void put_child(sp_rtree *tree, uint32_t slot, const rtree_child *child)
{
    sp_disk_bvh_node *node = &tree->nodes[slot / RTREE_WIDTH];
    uint32_t lane = slot % RTREE_WIDTH;
    sp_disk_box sides = sp_box_pack(child->box);
    for (int axis = 0; axis < 3; axis++) {
        node->bounds[axis][0][lane] = sides.low[axis];
        node->bounds[axis][1][lane] = sides.high[axis];
    }
    node->links[lane] = child->link;
    node->traits[lane] = child->mask;
    if (!(child->link & SP_DISK_BVH_LEAF))
        tree->infos[child->link].slot = slot;
    else if (child->link != SP_DISK_NONE)
        tree->item_slots[sp_rtree_item_of_link(child->link)] = slot;
}

static void clear_slot(sp_rtree *tree, uint32_t slot)
{
    put_child(tree, slot, &(rtree_child){sp_box_empty(), SP_DISK_NONE, 0});
}

static void append_child(sp_rtree *tree, uint32_t node, const rtree_child *child)
{
    put_child(tree, node * RTREE_WIDTH + tree->infos[node].child_count++, child);
}

static void empty_node(sp_rtree *tree, uint32_t node)
{
    tree->infos[node].child_count = 0;
    for (uint32_t lane = 0; lane < RTREE_WIDTH; lane++)
        clear_slot(tree, node * RTREE_WIDTH + lane);
}

static uint32_t new_node(sp_rtree *tree, uint32_t height)
{
    uint32_t node = tree->first_free;
    if (node == SP_NONE)
        node = tree->top.node_count++;
    else
        tree->first_free = tree->infos[node].slot;
    tree->infos[node] = (sp_rtree_node_info){.slot = SP_NONE, .height = (uint16_t)height};
    empty_node(tree, node);
    return node;
}

static void free_node(sp_rtree *tree, uint32_t node)
{
    tree->infos[node].slot = tree->first_free;
    tree->first_free = node;
}

/* A node as its parent should have it. */
static rtree_child summarize_node(const sp_rtree *tree, uint32_t index)
{
    const sp_disk_bvh_node *node = &tree->nodes[index];
    rtree_child all = {sp_box_empty(), index, 0};
    for (uint32_t lane = 0; lane < RTREE_WIDTH; lane++) {
        all.box = sp_box_union(all.box, sp_node_child_box(node, lane));
        all.mask |= node->traits[lane];
    }
    return all;
}

static void refit_ancestors(sp_rtree *tree, uint32_t node)
{
    for (;;) {
        rtree_child all = summarize_node(tree, node);
        uint32_t slot = tree->infos[node].slot;
        if (slot == SP_NONE) {
            tree->top.bounds = sp_box_pack(all.box);
            return;
        }
        rtree_child old = child_at(tree, slot);
        if (old.mask == all.mask && sp_v3_equal(old.box.low, all.box.low) &&
            sp_v3_equal(old.box.high, all.box.high))
            return;
        put_child(tree, slot, &all);
        node = slot / RTREE_WIDTH;
    }
}

void sp_rtree_clear(sp_rtree *tree)
{
    tree->first_free = SP_NONE;
    tree->top = (sp_disk_bvh_tree){.bounds = sp_box_pack(sp_box_empty())};
    tree->top.root = new_node(tree, 0);
}

/* ---- Inserting ---- */

static uint32_t choose_node(const sp_rtree *tree, sp_box box, uint32_t height)
{
    uint32_t index = tree->top.root;
    while (tree->infos[index].height > height) {
        const sp_disk_bvh_node *node = &tree->nodes[index];
        uint32_t best = 0;
        float least = INFINITY;
        for (uint32_t lane = 0; lane < tree->infos[index].child_count; lane++) {
            sp_box child = sp_node_child_box(node, lane);
            float cost = half_area(sp_box_union(child, box)) - (1 - RTREE_RENT) * half_area(child);
            best = cost < least ? lane : best;
            least = sp_min(cost, least);
        }
        index = node->links[best];
    }
    return index;
}

/* Sorts by the centres along an axis, or for axis 3 by size. */
static void sort_children(const rtree_child *children, int axis, uint8_t order[RTREE_WIDTH + 1])
{
    float keys[RTREE_WIDTH + 1];
    for (uint32_t i = 0; i <= RTREE_WIDTH; i++) {
        sp_box box = children[i].box;
        keys[i] = axis < 3 ? sp_v3_axis(sp_box_center(box), axis) : half_area(box);
        uint32_t place = i;
        for (; place > 0 && keys[order[place - 1]] > keys[i]; place--)
            order[place] = order[place - 1];
        order[place] = (uint8_t)i;
    }
}

/* Shares a full node's children and `added` with a new sibling, which it returns. */
static uint32_t split_rtree_node(sp_rtree *tree, uint32_t node, const rtree_child *added)
{
    rtree_child children[RTREE_WIDTH + 1] = {[RTREE_WIDTH] = *added};
    for (uint32_t lane = 0; lane < RTREE_WIDTH; lane++)
        children[lane] = child_at(tree, node * RTREE_WIDTH + lane);

    uint8_t orders[4][RTREE_WIDTH + 1];
    int best_axis = 0;
    uint32_t best_cut = RTREE_WIDTH / 2;
    float least = INFINITY;
    for (int axis = 0; axis < 4; axis++) {
        sort_children(children, axis, orders[axis]);
        float costs[RTREE_WIDTH + 2] = {0}; /* by how many stay */
        sp_box before = sp_box_empty();
        sp_box after = sp_box_empty();
        for (uint32_t count = 1; count <= RTREE_WIDTH + 1 - RTREE_MIN_CHILDREN; count++) {
            before = sp_box_union(before, children[orders[axis][count - 1]].box);
            after = sp_box_union(after, children[orders[axis][RTREE_WIDTH + 1 - count]].box);
            costs[count] += half_area(before) * (float)count;
            costs[RTREE_WIDTH + 1 - count] += half_area(after) * (float)count;
        }
        for (uint32_t cut = RTREE_MIN_CHILDREN; cut <= RTREE_WIDTH + 1 - RTREE_MIN_CHILDREN; cut++)
            if (costs[cut] < least) {
                least = costs[cut];
                best_axis = axis;
                best_cut = cut;
            }
    }

    uint32_t sibling = new_node(tree, tree->infos[node].height);
    empty_node(tree, node);
    for (uint32_t i = 0; i <= RTREE_WIDTH; i++)
        append_child(tree, i < best_cut ? node : sibling, &children[orders[best_axis][i]]);
    return sibling;
}

/* `height` is that of the node that is to hold it. */
static void insert_child(sp_rtree *tree, rtree_child child, uint32_t height)
{
    uint32_t node = choose_node(tree, child.box, height);
    while (tree->infos[node].child_count == RTREE_WIDTH) {
        child = summarize_node(tree, split_rtree_node(tree, node, &child));
        rtree_child rest = summarize_node(tree, node);
        if (node == tree->top.root) {
            tree->top.root = new_node(tree, tree->infos[node].height + 1u);
            append_child(tree, tree->top.root, &rest);
        } else {
            put_child(tree, tree->infos[node].slot, &rest);
        }
        node = tree->infos[node].slot / RTREE_WIDTH;
    }
    append_child(tree, node, &child);
    refit_ancestors(tree, node);
}

void sp_rtree_insert(sp_rtree *tree, uint32_t item, sp_box box, uint32_t mask)
{
    insert_child(tree, (rtree_child){box, SP_DISK_BVH_LEAF | item * SP_RTREE_ITEM_WORDS, mask}, 0);
}

/* ---- Removing and refitting ---- */

static void remove_child(sp_rtree *tree, uint32_t slot)
{
    uint32_t node = slot / RTREE_WIDTH;
    uint32_t last = node * RTREE_WIDTH + --tree->infos[node].child_count;
    rtree_child moved = child_at(tree, last);
    put_child(tree, slot, &moved);
    clear_slot(tree, last);
}

/* A node that is left with too few children is dissolved, and they are inserted again. */
void sp_rtree_remove(sp_rtree *tree, uint32_t item)
{
    rtree_child orphans[SP_RTREE_MAX_HEIGHT][RTREE_MIN_CHILDREN - 1]; /* by their node's height */
    uint32_t height = 0;
    uint32_t node = tree->item_slots[item] / RTREE_WIDTH;
    remove_child(tree, tree->item_slots[item]);
    for (; node != tree->top.root && tree->infos[node].child_count < RTREE_MIN_CHILDREN; height++) {
        for (uint32_t lane = 0; lane < RTREE_MIN_CHILDREN - 1; lane++)
            orphans[height][lane] = child_at(tree, node * RTREE_WIDTH + lane);
        uint32_t slot = tree->infos[node].slot;
        remove_child(tree, slot);
        free_node(tree, node);
        node = slot / RTREE_WIDTH;
    }
    refit_ancestors(tree, node);
    while (height-- > 0)
        for (uint32_t i = 0; i < RTREE_MIN_CHILDREN - 1; i++)
            insert_child(tree, orphans[height][i], height);

    uint32_t root = tree->top.root;
    if (tree->infos[root].height > 0 && tree->infos[root].child_count == 1) {
        tree->top.root = tree->nodes[root].links[0];
        tree->infos[tree->top.root].slot = SP_NONE;
        free_node(tree, root);
    }
}

void sp_rtree_refit(sp_rtree *tree, uint32_t item, sp_box box, uint32_t mask)
{
    uint32_t slot = tree->item_slots[item];
    put_child(tree, slot, &(rtree_child){box, SP_DISK_BVH_LEAF | item * SP_RTREE_ITEM_WORDS, mask});
    refit_ancestors(tree, slot / RTREE_WIDTH);
}

/* ---- Searching ---- */

/* The cursor is the slot of the last item. The nodes know their parents, so there is no stack. */
uint32_t sp_rtree_next(const sp_rtree *tree, sp_box box, uint32_t mask, uint32_t *cursor)
{
    uint32_t node = *cursor == SP_NONE ? tree->top.root : *cursor / RTREE_WIDTH;
    uint32_t lane = *cursor == SP_NONE ? 0 : *cursor % RTREE_WIDTH + 1;
    for (;;) {
        if (lane == tree->infos[node].child_count) {
            uint32_t slot = tree->infos[node].slot;
            if (slot == SP_NONE)
                return SP_NONE;
            node = slot / RTREE_WIDTH;
            lane = slot % RTREE_WIDTH + 1;
            continue;
        }
        rtree_child child = child_at(tree, node * RTREE_WIDTH + lane);
        if ((child.mask & mask) != mask || !sp_box_overlaps(child.box, box)) {
            lane++;
        } else if (child.link & SP_DISK_BVH_LEAF) {
            *cursor = node * RTREE_WIDTH + lane;
            return sp_rtree_item_of_link(child.link);
        } else {
            node = child.link;
            lane = 0;
        }
    }
}
