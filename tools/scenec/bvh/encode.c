/* Writes planned binary trees as the wide nodes, indexed leaves and pieces of the split BVH. */
#include "runtime/core/base/radix_sort.h"
#include "tools/scenec/bvh/tree.h"

typedef struct bvh_encoder {
    sp_arena *scratch;
    const sp_bvh_input *input;
    SP_LIST(sp_disk_bvh_node) nodes;
    SP_LIST(uint32_t) leaf_words;
    SP_LIST(sp_sort_pair) pieces; /* a leaf's place, and the key of a split triangle in it */
} bvh_encoder;

/* ---- Leaves ---- */

typedef struct leaf_vertices {
    uint32_t rows[3][SP_DISK_SBVH_MAX_VERTICES];
    uint32_t count;
} leaf_vertices;

/* Finds or adds a vertex by its position alone. None if there is no room. */
static uint32_t intern_vertex(leaf_vertices *vertices, const float *position)
{
    uint32_t xyz[3];
    memcpy(xyz, position, sizeof xyz);
    for (uint32_t i = vertices->count; i-- > 0;)
        if (((vertices->rows[0][i] ^ xyz[0]) | (vertices->rows[1][i] ^ xyz[1]) |
             (vertices->rows[2][i] ^ xyz[2])) == 0)
            return i;
    if (vertices->count == SP_DISK_SBVH_MAX_VERTICES)
        return SP_DISK_NONE;
    for (int axis = 0; axis < 3; axis++)
        vertices->rows[axis][vertices->count] = xyz[axis];
    return vertices->count++;
}

uint32_t sp_bvh_encode_leaf(const sp_bvh_input *input, const sp_bvh_reference *references,
                            uint32_t count, uint32_t words[SP_DISK_SBVH_LEAF_WORDS])
{
    if (count > SP_DISK_BVH_WIDTH)
        return 0;
    uint32_t base = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++)
        base = sp_min_u32(base, input->keys[references[i].index] & SP_DISK_SBVH_BASE);
    leaf_vertices vertices;
    vertices.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t offset = input->keys[references[i].index] - base;
        if (offset > UINT32_MAX >> SP_DISK_SBVH_OFFSET_SHIFT)
            return 0;
        bool is_split = references[i].max_pieces < SP_DISK_SBVH_MAX_PIECES;
        words[1 + i] = offset << SP_DISK_SBVH_OFFSET_SHIFT | (is_split ? SP_DISK_SBVH_SPLIT : 0);
        for (int corner = 0; corner < 3; corner++) {
            uint32_t vertex =
                intern_vertex(&vertices, sp_bvh_corner(input, references[i].index, corner));
            if (vertex == SP_DISK_NONE)
                return 0;
            words[1 + i] |= vertex << 4 * corner;
        }
    }
    words[0] = base | (vertices.count - 1) << SP_DISK_SBVH_VERTICES_SHIFT | (count - 1);
    for (size_t axis = 0; axis < 3; axis++)
        memcpy(words + 1 + count + axis * vertices.count, vertices.rows[axis],
               vertices.count * sizeof *words);
    return 1 + count + 3 * vertices.count;
}

/* Fills in a child's link and traits. `place` is its parent's index times eight, plus its own. */
static void write_leaf(bvh_encoder *encoder, const sp_bvh_node *leaf, uint32_t place,
                       uint32_t *link, uint32_t *traits)
{
    const sp_bvh_input *input = encoder->input;
    const sp_pack *pack = input->pack;
    if (leaf->of_instances) {
        *link = SP_DISK_BVH_LEAF | leaf->references->index;
        *traits =
            SP_ARRAY(pack, MESHES)[SP_ARRAY(pack, INSTANCES)[leaf->references->index].mesh].flags;
        return;
    }
    uint32_t words[SP_DISK_SBVH_LEAF_WORDS] = {0};
    uint32_t word_count = sp_bvh_encode_leaf(input, leaf->references, leaf->count, words);
    *link = SP_DISK_BVH_LEAF | (uint32_t)encoder->leaf_words.count;
    memcpy(SP_EXTEND(encoder->scratch, encoder->leaf_words, word_count), words,
           word_count * sizeof *words);
    for (uint32_t i = 0; i < leaf->count; i++) {
        uint32_t key = input->keys[leaf->references[i].index];
        *traits |=
            SP_ARRAY(pack, TRAITS)[input->parts[key / SP_DISK_SBVH_PART_TRIANGLES].traits].flags;
        if (words[1 + i] & SP_DISK_SBVH_SPLIT)
            *SP_PUSH(encoder->scratch, encoder->pieces) = (sp_sort_pair){place, key};
    }
}

/* ---- Nodes ---- */

/* Follows a node's plan to the children that it has as a wide node, and returns their count. The
 * most promising come last, where any-hit rays look first. */
static uint32_t gather_children(const sp_bvh_node *parent, const sp_bvh_node **children)
{
    struct claim {
        const sp_bvh_node *node;
        uint32_t places;
    } stack[SP_DISK_BVH_WIDTH] = {{parent, SP_DISK_BVH_WIDTH}};
    uint32_t count = 0;
    for (uint32_t height = 1; height > 0;) {
        struct claim claim = stack[--height];
        const sp_bvh_plan *plan = &claim.node->plan;
        uint32_t share = claim.node == parent ? plan->own_share : plan->shares[claim.places - 1];
        if (share == 0) {
            uint32_t place = count++;
            for (; place > 0 && children[place - 1]->plan.promise > plan->promise; place--)
                children[place] = children[place - 1];
            children[place] = claim.node;
        } else {
            stack[height++] = (struct claim){&claim.node->children[1], claim.places - share};
            stack[height++] = (struct claim){&claim.node->children[0], share};
        }
    }
    return count;
}

static uint32_t reserve_node(bvh_encoder *encoder)
{
    (void)SP_PUSH(encoder->scratch, encoder->nodes);
    return (uint32_t)encoder->nodes.count - 1;
}

/* Writes a node and its leaves, and reserves the nodes among its children. */
static void write_node(bvh_encoder *encoder, uint32_t index, const sp_bvh_node **children,
                       uint32_t count)
{
    sp_disk_bvh_node node = {0};
    for (uint32_t i = 0; i < SP_DISK_BVH_WIDTH; i++) {
        sp_bvh_box box = i < count ? children[i]->bounds : sp_bvh_box_empty();
        for (int axis = 0; axis < 3; axis++) {
            node.bounds[axis][0][i] = box.low[axis];
            node.bounds[axis][1][i] = box.high[axis];
        }
        if (i >= count)
            node.links[i] = SP_DISK_NONE;
        else if (children[i]->plan.own_share)
            node.links[i] = reserve_node(encoder);
        else
            write_leaf(encoder, children[i], index * SP_DISK_BVH_WIDTH + i, &node.links[i],
                       &node.traits[i]);
    }
    encoder->nodes.items[index] = node;
}

/* Depth first, with siblings side by side, so that a ray's nodes share few pages. */
static sp_disk_bvh_tree write_tree(bvh_encoder *encoder, const sp_bvh_node *root)
{
    if (root->count == 0)
        return (sp_disk_bvh_tree){.bounds = sp_box_pack(sp_box_empty()), .root = SP_DISK_NONE};
    const uint32_t first_node = reserve_node(encoder);
    struct unwritten {
        const sp_bvh_node *node;
        uint32_t index;
    } stack[SP_DISK_BVH_MAX_DEPTH * SP_DISK_BVH_WIDTH] = {{root, first_node}};
    for (uint32_t height = 1; height > 0;) {
        struct unwritten next = stack[--height];
        const sp_bvh_node *children[SP_DISK_BVH_WIDTH];
        uint32_t count = gather_children(next.node, children);
        write_node(encoder, next.index, children, count);
        for (uint32_t i = count; i-- > 0;)
            if (children[i]->plan.own_share)
                stack[height++] =
                    (struct unwritten){children[i], encoder->nodes.items[next.index].links[i]};
    }
    return (sp_disk_bvh_tree){sp_box_pack(sp_bvh_box_narrow(root->bounds)), first_node,
                              (uint32_t)encoder->nodes.count - first_node};
}

/* Carries traits from the leaves up. A node always comes after its parent. */
static void gather_traits(sp_disk_bvh_node *nodes, size_t count)
{
    while (count-- > 0) {
        sp_disk_bvh_node *node = &nodes[count];
        for (uint32_t i = 0; i < SP_DISK_BVH_WIDTH; i++)
            for (uint32_t k = 0; k < SP_DISK_BVH_WIDTH && !(node->links[i] & SP_DISK_BVH_LEAF); k++)
                node->traits[i] |= nodes[node->links[i]].traits[k];
    }
}

/* ---- Sections ---- */

static void put_pieces(sp_build *build, bvh_encoder *encoder, sp_model *model)
{
    uint32_t count = (uint32_t)encoder->pieces.count;
    sp_sort_pair *pairs = encoder->pieces.items;
    sp_sort_pair *spare = SP_NEW(encoder->scratch, sp_sort_pair, count);
    /* By leaf, and then stably by key. */
    sp_sort_pairs(pairs, spare, count);
    for (uint32_t i = 0; i < count; i++)
        pairs[i] = (sp_sort_pair){pairs[i].value, pairs[i].key};
    sp_sort_pairs(pairs, spare, count);
    sp_disk_sbvh_piece *pieces = SP_NEW(&build->arena, sp_disk_sbvh_piece, count);
    for (uint32_t i = 0; i < count; i++)
        pieces[i] = (sp_disk_sbvh_piece){pairs[i].key, pairs[i].value};
    SP_PUT(build, model, SBVH_PIECES, pieces, count);
}

bool sp_bvh_encode(sp_build *build, sp_arena *scratch, const sp_bvh_input *input,
                   const sp_bvh_node *roots, size_t root_count, sp_model *model)
{
    bvh_encoder encoder = {.scratch = scratch, .input = input};
    sp_disk_bvh_tree *trees = SP_NEW(&build->arena, sp_disk_bvh_tree, root_count);
    for (size_t i = 0; i < root_count; i++)
        trees[i] = write_tree(&encoder, &roots[i]);
    if (encoder.leaf_words.count > 0)
        (void)SP_EXTEND(scratch, encoder.leaf_words, SP_DISK_SBVH_LEAF_WORDS);
    if (encoder.leaf_words.count >= SP_DISK_BVH_LEAF || encoder.nodes.count >= SP_DISK_BVH_FIRST)
        return false;
    gather_traits(encoder.nodes.items, encoder.nodes.count);

    sp_arena *kept = &build->arena;
    const sp_disk_bvh_node *nodes =
        sp_arena_copy(kept, encoder.nodes.items, encoder.nodes.count, sizeof *nodes);
    const uint32_t *words =
        sp_arena_copy(kept, encoder.leaf_words.items, encoder.leaf_words.count, sizeof *words);
    SP_PUT(build, model, SBVH_TREES, trees, root_count);
    SP_PUT(build, model, SBVH_NODES, nodes, encoder.nodes.count);
    SP_PUT(build, model, SBVH_LEAVES, words, encoder.leaf_words.count);
    put_pieces(build, &encoder, model);
    return true;
}
