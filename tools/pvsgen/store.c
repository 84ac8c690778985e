/* Turns the kept cells of a graph into the pack's sections. */
#include "tools/common/base/intern.h"
#include "tools/pvsgen/graph.h"

/* Gives each kept cell its index in the pack, and returns their records without their lists. */
static sp_disk_vis_cell *number_stored_cells(sp_cell_graph *graph, sp_arena *arena, uint32_t *count)
{
    *count = 0;
    for (uint32_t i = 0; i < graph->cell_count; i++) {
        sp_graph_cell *cell = &graph->cells[i];
        if (graph->owners[i] != i)
            cell->stored = graph->cells[graph->owners[i]].stored;
        else
            cell->stored = cell->is_kept ? (*count)++ : SP_NONE;
    }
    sp_disk_vis_cell *records = SP_NEW(arena, sp_disk_vis_cell, *count);
    for (uint32_t i = 0; i < *count; i++)
        records[i].row = SP_DISK_NONE;
    for (uint32_t i = SP_DISK_VIS_FIRST_CELL; i < graph->cell_count; i++) {
        if (!graph->cells[i].is_kept)
            continue;
        sp_disk_vis_box *bounds = &records[graph->cells[i].stored].bounds;
        sp_disk_vis_box own =
            sp_steps_of_places(&graph->lattice.grid, sp_cell_graph_shape(graph, i)->bounds);
        if (graph->owners[i] == i)
            *bounds = own;
        sp_steps_union(bounds, &own);
    }
    return records;
}

static void store_cells(sp_build *build, sp_cell_graph *graph, sp_arena *arena, sp_model *model)
{
    uint32_t count;
    sp_disk_vis_cell *cells = number_stored_cells(graph, arena, &count);
    sp_disk_vis_portal *records = SP_NEW(arena, sp_disk_vis_portal, graph->portals.count);
    uint32_t portal_count = 0;
    for (size_t i = 0; i < graph->portals.count; i++) {
        const sp_graph_portal *portal = &graph->portals.items[i];
        if (!graph->cells[portal->from].is_kept)
            continue;
        sp_disk_vis_cell *cell = &cells[graph->cells[portal->from].stored];
        if (cell->portal_count++ == 0)
            cell->first_portal = portal_count;
        uint32_t target = graph->cells[portal->to].stored << SP_DISK_VIS_HEADING_BITS;
        records[portal_count++] =
            (sp_disk_vis_portal){portal->bounds, target + portal->heading, portal->door};
    }

    sp_disk_vis_content *contents = SP_NEW(arena, sp_disk_vis_content, graph->contents.count);
    uint32_t content_count = 0;
    for (size_t i = 0; i < graph->contents.count; i++) {
        const sp_content *content = &graph->contents.items[i];
        if (!graph->cells[content->cell].is_kept)
            continue;
        sp_disk_vis_cell *cell = &cells[graph->cells[content->cell].stored];
        if (cell->content_count++ == 0)
            cell->first_content = content_count;
        contents[content_count++] = content->record;
    }
    SP_PUT(build, model, VIS_CELLS, cells, count);
    SP_PUT(build, model, VIS_PORTALS, records, portal_count);
    SP_PUT(build, model, VIS_CONTENTS, contents, content_count);
}

typedef SP_LIST(uint32_t) cell_list;

/* Its cell_count is 0 if none of the leaf's cells is kept. */
static sp_disk_vis_leaf encode_leaf(const sp_cell_graph *graph, const sp_vis_leaf *leaf,
                                    sp_interned *labels, sp_arena *arena, cell_list *leaf_cells)
{
    uint32_t distinct[SP_TILE_LABELS];
    uint8_t relabel[SP_TILE_LABELS] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < leaf->cell_count; i++) {
        distinct[count] = graph->cells[leaf->first_cell + i].stored;
        while (distinct[relabel[i]] != distinct[count])
            relabel[i]++;
        count += relabel[i] == count;
    }
    if (count == 0 || (count == 1 && distinct[0] == SP_NONE))
        return (sp_disk_vis_leaf){0};

    sp_disk_vis_leaf record = {.first_cell = (uint32_t)leaf_cells->count,
                               .cell_count = (uint16_t)count};
    memcpy(SP_EXTEND(arena, *leaf_cells, count), distinct, count * sizeof *distinct);
    if (count == 1)
        return record;
    record.label_bits = count <= 2 ? 1 : count <= 4 ? 2 : 4;
    uint8_t bytes[SP_TILE_POINTS / 2] = {0};
    for (uint32_t i = 0, bit = 0; i < SP_TILE_POINTS; i++, bit += record.label_bits)
        bytes[bit / 8] |= (uint8_t)(relabel[leaf->tile->labels[i]] << bit % 8);
    record.labels = sp_intern(labels, bytes, (size_t)SP_TILE_POINTS / 8 * record.label_bits);
    return record;
}

/* Returns the root. */
static uint32_t store_tree(sp_build *build, const sp_cell_graph *graph, sp_arena *arena,
                           sp_model *model)
{
    const sp_lattice *lattice = &graph->lattice;
    uint32_t *stored = SP_NEW(graph->arena, uint32_t, lattice->cubes.count);
    sp_interned labels = {.arena = graph->arena};
    SP_LIST(sp_disk_vis_leaf) leaves = {0};
    cell_list leaf_cells = {0};
    for (size_t i = 0; i < lattice->leaves.count; i++) {
        sp_disk_vis_leaf leaf = encode_leaf(graph, &graph->leaves[i], &labels, arena, &leaf_cells);
        stored[lattice->leaves.items[i]] =
            leaf.cell_count > 0 ? SP_DISK_VIS_LEAF | (uint32_t)leaves.count : SP_DISK_NONE;
        if (leaf.cell_count > 0)
            *SP_PUSH(arena, leaves) = leaf;
    }

    /* A cube comes after its parent, so going backwards finds its children already stored. */
    SP_LIST(sp_disk_vis_node) nodes = {0};
    for (size_t i = lattice->cubes.count; i-- > 0;) {
        const sp_cube *cube = &lattice->cubes.items[i];
        if (!cube->is_split)
            continue;
        sp_disk_vis_node node;
        bool is_empty = true;
        for (int k = 0; k < 8; k++) {
            node.children[k] = cube->children[k] != 0 ? stored[cube->children[k]] : SP_DISK_NONE;
            is_empty &= node.children[k] == SP_DISK_NONE;
        }
        stored[i] = is_empty ? SP_DISK_NONE : (uint32_t)nodes.count;
        if (!is_empty)
            *SP_PUSH(arena, nodes) = node;
    }
    SP_PUT(build, model, VIS_NODES, nodes.items, nodes.count);
    SP_PUT(build, model, VIS_LEAVES, leaves.items, leaves.count);
    SP_PUT(build, model, VIS_LEAF_CELLS, leaf_cells.items, leaf_cells.count);
    SP_PUT(build, model, VIS_LABELS,
           sp_arena_copy(arena, labels.bytes.items, labels.bytes.count, 1), labels.bytes.count);
    return stored[0];
}

void sp_cell_graph_store(sp_build *build, sp_cell_graph *graph, sp_arena *arena, sp_model *model)
{
    store_cells(build, graph, arena, model);
    sp_disk_vis_grid *grid = SP_NEW(arena, sp_disk_vis_grid, 1);
    *grid = graph->lattice.grid;
    grid->zone_count = 1;
    grid->root = store_tree(build, graph, arena, model);
    SP_PUT(build, model, VIS_GRID, grid, 1);

    SP_PUT(build, model, VIS_ROWS, NULL, 0);
}
