/* Chunks follow the artist's objects where they can. The border between two chunks of one surface
 * cannot be simplified, so a node is cut only when it is dense, and then into large parts; small
 * nodes are gathered whole with their neighbours. */
#include "tools/scenec/mesh/chunk.h"

enum {
    /* A larger node is halved, so no part has under 20,000 triangles. At 8,700, locked borders
     * already raise the error of a 10% level by 40%. */
    MAX_NODE_TRIANGLES = 40000,
    /* Enough to be worth a draw call, and few enough that far groups coarsen on their own. */
    MAX_GROUP_TRIANGLES = 8192
};

static sp_cut decide_node(const void *context, sp_center_run run)
{
    (void)context;
    return run.count > MAX_NODE_TRIANGLES ? SP_CUT_EVENLY : SP_CUT_NONE;
}

static size_t count_group(const sp_center_run *nodes, sp_center_run group)
{
    size_t count = 0;
    for (size_t i = 0; i < group.count; i++)
        count += nodes[group.centers[i].id].count;
    return count;
}

static sp_cut decide_group(const void *nodes, sp_center_run group)
{
    return count_group(nodes, group) > MAX_GROUP_TRIANGLES ? SP_CUT_EVENLY : SP_CUT_NONE;
}

static void group_nodes(sp_arena *arena, const sp_center_runs *nodes, sp_center_runs *chunks)
{
    sp_center *centers = SP_NEW(arena, sp_center, nodes->count);
    for (uint32_t i = 0; i < nodes->count; i++) {
        sp_box box = sp_box_empty();
        for (size_t k = 0; k < nodes->items[i].count; k++)
            box = sp_box_add_point(box, sp_v3_load(nodes->items[i].centers[k].xyz));
        centers[i] = sp_center_of(box, i);
    }
    sp_center_runs groups = {0};
    sp_partition(arena, (sp_center_run){centers, nodes->count}, decide_group, nodes->items,
                 &groups);
    for (size_t i = 0; i < groups.count; i++) {
        sp_center_run chunk = {SP_NEW(arena, sp_center, count_group(nodes->items, groups.items[i])),
                               0};
        for (size_t k = 0; k < groups.items[i].count; k++) {
            sp_center_run node = nodes->items[groups.items[i].centers[k].id];
            memcpy(chunk.centers + chunk.count, node.centers, node.count * sizeof *node.centers);
            chunk.count += node.count;
        }
        *SP_PUSH(arena, *chunks) = chunk;
    }
}

void sp_cut_chunks(sp_arena *arena, const sp_welded_mesh *mesh, sp_center_runs *chunks)
{
    sp_center *centers = SP_NEW(arena, sp_center, mesh->triangle_count);
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        centers[i] = sp_center_of(sp_welded_triangle_box(mesh, i), i);

    sp_center_runs small_nodes = {0};
    for (uint32_t first = 0, end = 0; first < mesh->triangle_count; first = end) {
        while (end < mesh->triangle_count &&
               mesh->triangles[end].node == mesh->triangles[first].node)
            end++;
        sp_center_run node = {centers + first, end - first};
        if (node.count <= MAX_GROUP_TRIANGLES || mesh->keep_whole)
            *SP_PUSH(arena, small_nodes) = node;
        else
            sp_partition(arena, node, decide_node, NULL, chunks);
    }
    if (small_nodes.count > 0)
        group_nodes(arena, &small_nodes, chunks);
}
