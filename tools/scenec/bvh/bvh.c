/* Builds the pack's BVHs: lists triangles and instances as boxes, has them split into trees, and
 * writes those out as wide nodes and leaves.
 *
 * Splitting leaves a leaf's items next to one another, so an item's place in the list is its slot.
 * Each triangle is in exactly one leaf, which lets queries report it once without remembering. */
#include "tools/scenec/bvh/bvh.h"

#include "tools/scenec/bvh/bvh_split.h"

/* Metres. Within it, the areas that the builder compares cannot overflow. */
#define MAX_COORDINATE 1e12f

const uint32_t sp_bvh_reads[] = {
    SP_SECTION_MESHES,    SP_SECTION_INSTANCES, SP_SECTION_TRAITS,    SP_SECTION_CLUSTERS,
    SP_SECTION_TRIANGLES, SP_SECTION_CORNERS,   SP_SECTION_POSITIONS, 0};

typedef struct bvh_writer {
    sp_build *build;
    sp_arena memory; /* what is not kept */
    sp_pack pack;
    sp_bvh_item *triangles; /* in the order of the slots */
    uint32_t *triangle_parts;
    sp_disk_bvh_slot *slots;
    SP_LIST(sp_disk_bvh_part) parts;
    SP_LIST(sp_disk_bvh_node) nodes;
} bvh_writer;

/* ---- Items ---- */

static bool within_limits(sp_box box)
{
    return sp_box_holds(sp_box_grow((sp_box){0}, MAX_COORDINATE), box.low) &&
           sp_box_holds(sp_box_grow((sp_box){0}, MAX_COORDINATE), box.high);
}

static sp_result fail_too_far(sp_build *build)
{
    return sp_fail(build, SP_BAD_INPUT, "too-far",
                   "some geometry lies more than %g m from the rest; remove the stray vertices or "
                   "correct import.scale",
                   (double)MAX_COORDINATE);
}

/* Gives each triangle a part. A node's triangles share one for as long as their traits last. */
static void assign_parts(bvh_writer *writer)
{
    const sp_disk_triangle *records = SP_ARRAY(&writer->pack, TRIANGLES);
    uint32_t count = SP_COUNT(&writer->pack, TRIANGLES);
    uint32_t node_limit = 0; /* nodes are counted from 1 here, so that none wraps round to 0 */
    for (uint32_t i = 0; i < count; i++)
        node_limit = sp_max_u32(node_limit, records[i].node + 1);
    size_t *latest = SP_NEW(&writer->memory, size_t, (size_t)node_limit + 1);
    writer->triangle_parts = SP_NEW(&writer->memory, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        sp_disk_bvh_part part = {records[i].node,
                                 SP_ARRAY(&writer->pack, CLUSTERS)[records[i].cluster].traits};
        size_t *end = &latest[part.node + 1];
        if (*end == 0 || writer->parts.items[*end - 1].traits != part.traits) {
            *SP_PUSH(&writer->build->arena, writer->parts) = part;
            *end = writer->parts.count;
        }
        writer->triangle_parts[i] = (uint32_t)(*end - 1);
    }
}

static sp_result list_triangles(bvh_writer *writer, sp_bvh_branch *roots)
{
    const sp_pack *pack = &writer->pack;
    writer->triangles = SP_NEW(&writer->memory, sp_bvh_item, SP_COUNT(pack, TRIANGLES));
    for (uint32_t i = 0; i < SP_COUNT(pack, TRIANGLES); i++) {
        sp_vec3 corners[3];
        const sp_disk_traits *traits = sp_pack_triangle_traits(pack, i);
        if (!traits || !sp_pack_triangle_corners(pack, i, corners))
            return sp_fail(writer->build, SP_BUG, "bad-model", "triangle %u has a bad index", i);
        sp_box box = sp_triangle_box(corners);
        if (!within_limits(box))
            return fail_too_far(writer->build);
        writer->triangles[i] = (sp_bvh_item){box.low, i, box.high, traits->flags};
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, MESHES); i++) {
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[i];
        roots[i] = (sp_bvh_branch){.items = writer->triangles + mesh->first_triangle,
                                   .count = mesh->triangle_count,
                                   .leaf_limit = SP_DISK_BVH_WIDTH};
    }
    return SP_DONE;
}

static sp_result list_instances(bvh_writer *writer, sp_bvh_branch *root)
{
    const sp_pack *pack = &writer->pack;
    root->items = SP_NEW(&writer->memory, sp_bvh_item, SP_COUNT(pack, INSTANCES));
    root->leaf_limit = 1;
    for (uint32_t i = 1; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[i];
        sp_box box = sp_box_load(&instance->bounds);
        if (instance->lod_level > 0 || sp_box_is_empty(box))
            continue;
        if (!within_limits(box))
            return fail_too_far(writer->build);
        root->items[root->count++] =
            (sp_bvh_item){box.low, i, box.high, SP_ARRAY(pack, MESHES)[instance->mesh].flags};
    }
    return SP_DONE;
}

/* ---- Nodes and leaves ---- */

static uint32_t write_leaf(bvh_writer *writer, const sp_bvh_branch *leaf)
{
    if (leaf->leaf_limit == 1)
        return SP_DISK_BVH_LEAF | leaf->items->index;
    uint32_t first = (uint32_t)(leaf->items - writer->triangles);
    uint32_t *words = (uint32_t *)(writer->slots + first);
    for (uint32_t lane = 0; lane < leaf->count; lane++) {
        uint32_t triangle = leaf->items[lane].index;
        uint32_t column[SP_DISK_BVH_ROWS];
        for (uint32_t i = 0; i < 3; i++) {
            uint32_t vertex = SP_ARRAY(&writer->pack, CORNERS)[triangle].vertex[i];
            memcpy(&column[3 * i], &SP_ARRAY(&writer->pack, POSITIONS)[vertex], sizeof(sp_vec3));
        }
        column[SP_DISK_BVH_ROW_TRIANGLE] = triangle;
        column[SP_DISK_BVH_ROW_PART] = writer->triangle_parts[triangle];
        for (uint32_t row = 0; row < SP_DISK_BVH_ROWS; row++)
            words[row * leaf->count + lane] = column[row];
    }
    return SP_DISK_BVH_LEAF | (leaf->count - 1) << SP_DISK_BVH_COUNT_SHIFT | first;
}

/* Follows a branch's plan to the children that it has as a node, and returns their count. The
 * quickest to search come last, where any-hit rays look first. */
static uint32_t gather_children(const sp_bvh_branch *parent, const sp_bvh_branch **children)
{
    struct claim {
        const sp_bvh_branch *branch;
        uint32_t places;
    } stack[SP_DISK_BVH_WIDTH] = {{parent, SP_DISK_BVH_WIDTH}};
    uint32_t count = 0;
    for (uint32_t height = 1; height > 0;) {
        struct claim claim = stack[--height];
        uint32_t share =
            claim.branch == parent ? parent->own_share : claim.branch->shares[claim.places - 1];
        if (share == 0) {
            uint32_t place = count++;
            for (; place > 0 && children[place - 1]->effort < claim.branch->effort; place--)
                children[place] = children[place - 1];
            children[place] = claim.branch;
        } else {
            stack[height++] = (struct claim){&claim.branch->halves[1], claim.places - share};
            stack[height++] = (struct claim){&claim.branch->halves[0], share};
        }
    }
    return count;
}

static void set_child(sp_disk_bvh_node *node, uint32_t child, sp_box box, uint32_t traits,
                      uint32_t link)
{
    for (int axis = 0; axis < 3; axis++) {
        node->bounds[axis][0][child] = sp_v3_axis(box.low, axis);
        node->bounds[axis][1][child] = sp_v3_axis(box.high, axis);
    }
    node->traits[child] = traits;
    node->links[child] = link;
}

static uint32_t reserve_node(bvh_writer *writer)
{
    (void)SP_PUSH(&writer->memory, writer->nodes);
    return (uint32_t)writer->nodes.count - 1;
}

/* Depth first, with siblings side by side, so that a ray's nodes share few pages. */
static sp_disk_bvh_tree write_tree(bvh_writer *writer, const sp_bvh_branch *root)
{
    if (root->count == 0)
        return (sp_disk_bvh_tree){.bounds = sp_box_pack(sp_box_empty()), .root = SP_DISK_NONE};
    const uint32_t first_node = reserve_node(writer);
    struct unwritten {
        const sp_bvh_branch *branch;
        uint32_t index;
    } stack[SP_DISK_BVH_MAX_DEPTH * SP_DISK_BVH_WIDTH] = {{root, first_node}};
    for (uint32_t height = 1; height > 0;) {
        struct unwritten next = stack[--height];
        const sp_bvh_branch *children[SP_DISK_BVH_WIDTH];
        uint32_t count = gather_children(next.branch, children);
        sp_disk_bvh_node node;
        for (uint32_t i = 0; i < count; i++) {
            const sp_bvh_branch *child = children[i];
            uint32_t link = child->own_share ? reserve_node(writer) : write_leaf(writer, child);
            set_child(&node, i, child->bounds, child->traits, link);
        }
        for (uint32_t i = count; i < SP_DISK_BVH_WIDTH; i++)
            set_child(&node, i, sp_box_empty(), 0, SP_DISK_NONE);
        for (uint32_t i = count; i-- > 0;)
            if (children[i]->own_share)
                stack[height++] = (struct unwritten){children[i], node.links[i]};
        writer->nodes.items[next.index] = node;
    }
    return (sp_disk_bvh_tree){sp_box_pack(root->bounds), first_node,
                              (uint32_t)writer->nodes.count - first_node};
}

/* ---- The stage ---- */

static sp_result build_trees(bvh_writer *writer, sp_model *model)
{
    sp_build *build = writer->build;
    uint32_t triangle_count = SP_COUNT(&writer->pack, TRIANGLES);
    if (sp_max_u32(triangle_count, SP_COUNT(&writer->pack, INSTANCES)) >= SP_DISK_BVH_FIRST)
        return sp_fail(build, SP_BAD_INPUT, "too-large",
                       "a pack holds fewer than %u stored triangles or instances; split the scene "
                       "into several",
                       SP_DISK_BVH_FIRST);

    size_t tree_count = (size_t)SP_COUNT(&writer->pack, MESHES) + 1;
    sp_bvh_branch *roots = SP_NEW(&writer->memory, sp_bvh_branch, tree_count);
    SP_TRY(list_triangles(writer, roots));
    SP_TRY(list_instances(writer, &roots[tree_count - 1]));
    assign_parts(writer);
    sp_bvh_split(build, &writer->memory, roots, tree_count);

    sp_disk_bvh_tree *trees = SP_NEW(&build->arena, sp_disk_bvh_tree, tree_count);
    writer->slots = SP_NEW(&build->arena, sp_disk_bvh_slot, (size_t)triangle_count + 1);
    for (size_t i = 0; i < tree_count; i++)
        trees[i] = write_tree(writer, &roots[i]);
    const sp_disk_bvh_node *nodes =
        sp_arena_copy(&build->arena, writer->nodes.items, writer->nodes.count, sizeof *nodes);

    SP_PUT(build, model, BVH_TREES, trees, tree_count);
    SP_PUT(build, model, BVH_NODES, nodes, writer->nodes.count);
    SP_PUT(build, model, BVH_SLOTS, writer->slots, (size_t)triangle_count + 1);
    SP_PUT(build, model, BVH_PARTS, writer->parts.items, writer->parts.count);
    return SP_DONE;
}

sp_result sp_bvh_stage(sp_build *build, sp_model *model)
{
    bvh_writer writer = {.build = build, .memory.policy = build->arena.policy};
    sp_model_view(model, &writer.pack);
    sp_result result = build_trees(&writer, model);
    sp_arena_free(&writer.memory);
    return result;
}
