/* Arranges the source's nodes into the pack's graph. Parents come before their children in both,
 * so every pass is a plain loop, forward to inherit and backward to gather. */
#include "tools/scenec/mesh/scene_graph.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/sort.h"
#include "tools/common/model/tags.h"

#include <stdlib.h>

/* A float holds 2 km to a quarter of a millimetre. Beyond that it pays to move the origin. */
static const double max_origin_distance = 2048;

/* Far beyond any scene, and low enough that products of four coordinates fit a float. */
static const double max_coordinate = 1e9;

/* The source's nodes, and after them any that are made to hold authored levels. */
typedef SP_LIST(sp_graph_node) node_list;

/* ---- Authored levels ---- */

typedef struct level_member {
    const char *family; /* its name without tags */
    uint32_t parent;
    uint32_t level;
    uint32_t node;
} level_member;

static int compare_families(const level_member *a, const level_member *b)
{
    return a->parent != b->parent ? SP_COMPARE(a->parent, b->parent) : strcmp(a->family, b->family);
}

static int compare_members(const void *left, const void *right)
{
    const level_member *a = left;
    const level_member *b = right;
    int sign = compare_families(a, b);
    if (sign != 0)
        return sign;
    return a->level != b->level ? SP_COMPARE(a->level, b->level) : SP_COMPARE(a->node, b->node);
}

/* Their parent serves as the LOD node if it holds nothing else. */
static void group_family(sp_arena *arena, const level_member *members, size_t count,
                         const uint32_t *child_counts, node_list *nodes)
{
    uint32_t group = members[0].parent;
    const sp_source_node *parent = group != SP_NONE ? nodes->items[group].source : NULL;
    if (!parent || child_counts[group] != count || parent->part_count > 0 ||
        parent->rules.is_switch) {
        sp_source_node *made = SP_NEW(arena, sp_source_node, 1);
        *made = (sp_source_node){.name = members[0].family, .local = sp_matrix_identity()};
        group = (uint32_t)nodes->count;
        *SP_PUSH(arena, *nodes) = (sp_graph_node){.source = made, .parent = members[0].parent};
    }
    nodes->items[group].is_lod_group = true;
    uint32_t rank = 0;
    for (size_t i = 0; i < count; i++) {
        rank += i > 0 && members[i].level != members[i - 1].level;
        nodes->items[members[i].node].parent = group;
        nodes->items[members[i].node].lod_level = rank;
    }
}

/* Siblings with _LODn whose names differ only in tags are the levels of one object. One that is
 * there only to collide stays out, since a coarse level never collides. */
static void group_levels(sp_arena *arena, const bool *kept, node_list *nodes)
{
    SP_LIST(level_member) members = {0};
    uint32_t *child_counts = SP_NEW(arena, uint32_t, nodes->count);
    for (uint32_t i = 0; i < nodes->count; i++) {
        const sp_source_node *node = nodes->items[i].source;
        if (kept[i] && node->parent != SP_NONE)
            child_counts[node->parent]++;
        if (kept[i] && node->rules.has_lod_level && !sp_name_tags(node->name).has[SP_TAG_COLONLY])
            *SP_PUSH(arena, members) = (level_member){sp_name_stem(arena, node->name), node->parent,
                                                      node->rules.lod_level, i};
    }
    if (members.count == 0)
        return;
    sp_sort(members.items, members.count, sizeof *members.items, compare_members);
    for (size_t first = 0, end = 0; first < members.count; first = end) {
        while (end < members.count &&
               compare_families(&members.items[first], &members.items[end]) == 0)
            end++;
        if (members.items[first].level != members.items[end - 1].level)
            group_family(arena, members.items + first, end - first, child_counts, nodes);
    }
}

/* ---- Order ---- */

static bool *find_kept(sp_arena *arena, const sp_source *source)
{
    bool *kept = SP_NEW(arena, bool, source->nodes.count);
    for (size_t i = source->nodes.count; i-- > 0;) {
        const sp_source_node *node = &source->nodes.items[i];
        kept[i] = kept[i] || !node->rules.skip;
        if (kept[i] && node->parent != SP_NONE)
            kept[node->parent] = true;
    }
    return kept;
}

/* Siblings keep the source's order; a made node stands where its first child stood. */
static void order_depth_first(sp_arena *arena, const node_list *nodes, const bool *kept,
                              size_t source_count, sp_graph *graph)
{
    SP_LIST(uint32_t) sequence = {0}; /* parents before children, siblings in order */
    uint32_t *sizes = SP_NEW(arena, uint32_t, nodes->count);
    for (uint32_t i = 0; i < source_count; i++) {
        uint32_t parent = nodes->items[i].parent;
        if (kept[i] && parent != SP_NONE && sizes[parent] == 0) {
            *SP_PUSH(arena, sequence) = parent;
            sizes[parent] = 1;
        }
        if (kept[i]) {
            *SP_PUSH(arena, sequence) = i;
            sizes[i] = 1;
        }
    }
    for (size_t i = sequence.count; i-- > 0;)
        if (nodes->items[sequence.items[i]].parent != SP_NONE)
            sizes[nodes->items[sequence.items[i]].parent] += sizes[sequence.items[i]];

    graph->nodes = SP_NEW(arena, sp_graph_node, sequence.count);
    graph->node_of_source =
        memset(SP_NEW(arena, uint32_t, nodes->count), 0xFF, nodes->count * sizeof(uint32_t));
    for (size_t i = 0; i < sequence.count; i++) {
        uint32_t old = sequence.items[i];
        sp_graph_node node = nodes->items[old];
        if (node.parent != SP_NONE)
            node.parent = graph->node_of_source[node.parent];
        /* Until a node's children are all placed, its `end` is where the next one goes. */
        uint32_t *next =
            node.parent == SP_NONE ? &graph->node_count : &graph->nodes[node.parent].end;
        graph->node_of_source[old] = *next;
        node.end = *next + 1;
        graph->nodes[*next] = node;
        *next += sizes[old];
    }
}

/* ---- What flows down ---- */

static void inherit(sp_graph *graph, uint32_t index)
{
    static const sp_source_node nothing = {0};
    sp_graph_node *node = &graph->nodes[index];
    const sp_graph_node world = {
        .source = &nothing, .world = sp_matrix_identity(), .door = SP_NONE, .lod_group = SP_NONE};
    const sp_graph_node *parent = node->parent == SP_NONE ? &world : &graph->nodes[node->parent];
    const sp_node_rules *rules = &node->source->rules;
    bool turns = rules->is_switch || rules->billboard != SP_BILLBOARD_OFF;
    bool starts_moving = rules->dynamic && !parent->source->rules.dynamic;

    node->local = node->source->local;
    node->world = sp_matrix_multiply(&parent->world, &node->local);
    node->instance = SP_NONE;
    node->door = rules->door ? index : parent->door;
    node->lod_group = parent->is_lod_group ? node->parent : parent->lod_group;
    node->lod_level = sp_max_u32(node->lod_level, parent->lod_level);
    node->movable = parent->movable || rules->dynamic || rules->door || turns;
    node->may_leave = parent->may_leave || turns || (starts_moving && !rules->door);
    node->off = parent->off || (parent->source->rules.is_switch && index != node->parent + 1);
}

/* ---- The origin ---- */

typedef struct dbox {
    double low[3], high[3];
} dbox;

static sp_box *measure_meshes(sp_arena *arena, const sp_source *source)
{
    sp_box *boxes = SP_NEW(arena, sp_box, source->meshes.count);
    for (size_t i = 0; i < source->meshes.count; i++) {
        const sp_source_mesh *mesh = &source->meshes.items[i];
        boxes[i] = mesh->terrain ? *mesh->terrain : sp_box_empty();
        for (size_t k = 0; k < 3 * (size_t)mesh->triangle_count; k++)
            boxes[i] = sp_box_add_point(boxes[i],
                                        sp_v3_load(mesh->positions + 3 * (size_t)mesh->indices[k]));
    }
    return boxes;
}

/* False if a corner is out of range, in its own space or the world's. */
static bool add_placed_box(dbox *whole, const sp_matrix *world, sp_box box)
{
    for (int corner = 0; corner < 8 && !sp_box_is_empty(box); corner++) {
        const double local[3] = {corner & 1 ? box.high.x : box.low.x,
                                 corner & 2 ? box.high.y : box.low.y,
                                 corner & 4 ? box.high.z : box.low.z};
        double placed[3];
        sp_matrix_apply(world, local, 1, placed);
        for (int axis = 0; axis < 3; axis++) {
            if (!(fabs(placed[axis]) <= max_coordinate && fabs(local[axis]) <= max_coordinate))
                return false;
            whole->low[axis] = fmin(whole->low[axis], placed[axis]);
            whole->high[axis] = fmax(whole->high[axis], placed[axis]);
        }
    }
    return true;
}

static bool is_in_range(const sp_matrix *matrix)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            if (!(fabs(matrix->m[row][column]) <= max_coordinate))
                return false;
    return true;
}

static sp_result choose_origin(sp_build *build, const sp_source *source, sp_graph *graph)
{
    const sp_box *mesh_boxes = measure_meshes(&build->scratch, source);
    dbox whole = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (uint32_t i = 0; i < graph->node_count; i++) {
        const sp_graph_node *node = &graph->nodes[i];
        bool in_range = is_in_range(&node->local) && is_in_range(&node->world);
        for (uint32_t k = 0; k < node->source->part_count && in_range; k++)
            if (!node->source->rules.skip && node->source->parts[k].flags != 0)
                in_range =
                    add_placed_box(&whole, &node->world, mesh_boxes[node->source->parts[k].mesh]);
        if (!in_range)
            return sp_fail(build, SP_BAD_INPUT, "too-far",
                           "node '%s' reaches more than a million kilometres out; mend its "
                           "transform or stray vertices, or set import.scale",
                           node->source->name);
    }
    /* Along an axis, move only if that at least halves the largest coordinate. */
    for (int axis = 0; axis < 3; axis++) {
        double center = (whole.low[axis] + whole.high[axis]) / 2;
        if (fabs(center) > max_origin_distance &&
            fabs(center) > (whole.high[axis] - whole.low[axis]) / 2)
            graph->origin[axis] = round(center);
    }
    return SP_DONE;
}

sp_result sp_graph_build(sp_build *build, const sp_source *source, sp_graph *graph)
{
    sp_arena *arena = &build->scratch;
    *graph = (sp_graph){0};
    node_list nodes = {0};
    for (size_t i = 0; i < source->nodes.count; i++) {
        const sp_source_node *node = &source->nodes.items[i];
        *SP_PUSH(arena, nodes) = (sp_graph_node){.source = node, .parent = node->parent};
    }
    const bool *kept = find_kept(arena, source);
    group_levels(arena, kept, &nodes);
    order_depth_first(arena, &nodes, kept, source->nodes.count, graph);
    for (uint32_t i = 0; i < graph->node_count; i++)
        inherit(graph, i);

    SP_TRY(choose_origin(build, source, graph));
    for (uint32_t i = 0; i < graph->node_count; i++) {
        sp_graph_node *node = &graph->nodes[i];
        for (int axis = 0; axis < 3; axis++) {
            node->world.m[axis][3] -= graph->origin[axis];
            if (node->parent == SP_NONE)
                node->local.m[axis][3] = node->world.m[axis][3];
        }
    }
    return SP_DONE;
}
