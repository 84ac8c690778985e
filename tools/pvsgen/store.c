/* Numbers the kept cells of a graph, and writes them and the lattice's tree into the model. */
#include "tools/common/base/intern.h"
#include "tools/pvsgen/graph.h"

static void number_cells(sp_cell_graph *graph, sp_flat_graph *flat)
{
    sp_graph_cell *cells = graph->cells;
    for (uint32_t i = 0; i < graph->cell_count; i++)
        cells[i].stored = graph->owners[i] == i && cells[i].is_kept ? flat->cell_count++ : SP_NONE;
    for (uint32_t i = 0; i < graph->cell_count; i++)
        cells[i].stored = cells[graph->owners[i]].stored;
}

static void measure_cells(const sp_cell_graph *graph, sp_flat_graph *flat)
{
    for (uint32_t i = 0; i < flat->cell_count; i++) {
        uint16_t low = i < SP_DISK_VIS_FIRST_CELL ? 0 : UINT16_MAX;
        flat->cells[i] = (sp_vis_cell){.bounds.low = {low, low, low}, .rows = {SP_NONE, SP_NONE}};
    }
    for (uint32_t i = SP_DISK_VIS_FIRST_CELL; i < graph->cell_count; i++) {
        sp_disk_vis_box own =
            sp_steps_of_places(&flat->grid, sp_cell_graph_shape(graph, i)->bounds);
        if (graph->cells[i].is_kept)
            sp_steps_union(&flat->cells[graph->cells[i].stored].bounds, &own);
    }
    const sp_vis_leaf *end = graph->leaves + graph->lattice.leaves.count;
    for (const sp_vis_leaf *leaf = graph->leaves; leaf < end; leaf++) {
        for (size_t i = 0; i < leaf->slots.count; i++) {
            const sp_graph_cell *owner = &graph->cells[leaf->slots.items[i].cell];
            if (owner->is_kept)
                sp_steps_union(&flat->cells[owner->stored].bounds,
                               &leaf->slots.items[i].record.bounds);
        }
    }
}

sp_flat_graph sp_cell_graph_flatten(sp_cell_graph *graph, sp_arena *arena)
{
    sp_flat_graph flat = {.grid = graph->lattice.grid,
                          .portals = SP_NEW(arena, sp_disk_vis_portal, graph->portals.count),
                          .contents = SP_NEW(arena, sp_disk_vis_content, graph->contents.count),
                          .item_count = graph->lattice.faces->item_count};
    flat.grid.zone_count = 1;
    number_cells(graph, &flat);
    flat.cells = SP_NEW(arena, sp_vis_cell, flat.cell_count);
    measure_cells(graph, &flat);
    for (size_t i = 0; i < graph->portals.count; i++) {
        const sp_graph_portal *portal = &graph->portals.items[i];
        if (!graph->cells[portal->from].is_kept)
            continue;
        sp_vis_cell *cell = &flat.cells[graph->cells[portal->from].stored];
        if (cell->portal_count++ == 0)
            cell->first_portal = flat.portal_count;
        uint32_t target = graph->cells[portal->to].stored << SP_DISK_VIS_HEADING_BITS;
        flat.portals[flat.portal_count++] =
            (sp_disk_vis_portal){portal->bounds, target + portal->heading, portal->door};
    }
    for (size_t i = 0; i < graph->contents.count; i++) {
        const sp_content *content = &graph->contents.items[i];
        if (!graph->cells[content->cell].is_kept)
            continue;
        sp_vis_cell *cell = &flat.cells[graph->cells[content->cell].stored];
        if (cell->content_count++ == 0)
            cell->first_content = flat.content_count;
        flat.contents[flat.content_count++] = content->record;
    }
    return flat;
}

/* ---- The tree ---- */

typedef struct tree_writer {
    sp_arena *arena;
    SP_LIST(uint32_t) words;
    sp_interned labels;
} tree_writer;

typedef struct leaf_cells {
    uint32_t items[SP_TILE_LABELS];
    uint32_t count;
} leaf_cells;

/* Returns its label, unless the list is full. */
static uint8_t list_cell(leaf_cells *list, uint32_t cell)
{
    uint8_t label = 0;
    while (label < list->count && list->items[label] != cell)
        label++;
    if (label == list->count && label < SP_TILE_LABELS)
        list->items[list->count++] = cell;
    return label;
}

/* Points in a slot get no cell, so that an eye beside one hides nothing. Their cells, and those
 * that own slots here, are listed without points, for the sake of things that move. */
static leaf_cells list_cells(const sp_cell_graph *graph, const sp_vis_leaf *leaf,
                             uint8_t relabel[SP_TILE_LABELS])
{
    const sp_graph_cell *cells = graph->cells + leaf->first_cell;
    bool has_spare_label = leaf->cell_count < SP_TILE_LABELS;
    leaf_cells list = {.count = 0};
    for (uint32_t i = 0; i < leaf->cell_count; i++)
        relabel[i] =
            list_cell(&list, cells[i].is_in_slot && has_spare_label ? SP_NONE : cells[i].stored);
    for (uint32_t i = 0; i < leaf->cell_count; i++)
        list_cell(&list, cells[i].stored);
    for (size_t i = 0; i < leaf->slots.count; i++)
        if (graph->cells[leaf->slots.items[i].cell].is_kept)
            list_cell(&list, graph->cells[leaf->slots.items[i].cell].stored);
    return list;
}

/* Returns it as a child. */
static uint32_t write_leaf(tree_writer *w, const sp_cell_graph *graph, const sp_vis_leaf *leaf)
{
    uint8_t relabel[SP_TILE_LABELS] = {0};
    leaf_cells list = list_cells(graph, leaf, relabel);
    uint32_t count = list.count;
    if (count <= 1)
        return SP_DISK_VIS_ONE_CELL | list.items[0];

    uint32_t label_bits = count <= 2 ? 1 : count <= 4 ? 2 : 4;
    uint8_t bytes[SP_TILE_POINTS / 2] = {0};
    for (uint32_t i = 0, bit = 0; i < SP_TILE_POINTS; i++, bit += label_bits)
        bytes[bit / 8] |= (uint8_t)(relabel[leaf->tile->labels[i]] << bit % 8);
    uint32_t labels = sp_intern(&w->labels, bytes, (size_t)SP_DISK_VIS_LABEL_UNIT * label_bits);
    uint32_t child = SP_DISK_VIS_LEAF | (uint32_t)w->words.count;
    *SP_PUSH(w->arena, w->words) = labels / SP_DISK_VIS_LABEL_UNIT * SP_TILE_LABELS + count - 1;
    memcpy(SP_EXTEND(w->arena, w->words, count), list.items, count * sizeof *list.items);
    return child;
}

/* A cube whose children are all the same cell, or none, is stored as that. */
static uint32_t write_node(tree_writer *w, const sp_cube *cube, const uint32_t *stored)
{
    uint32_t children[8];
    bool is_uniform = stored[cube->children[0]] >= SP_DISK_VIS_ONE_CELL;
    for (int i = 0; i < 8; i++) {
        children[i] = cube->children[i] != 0 ? stored[cube->children[i]] : SP_DISK_NONE;
        is_uniform &= cube->children[i] == 0 || children[i] == children[0];
    }
    if (is_uniform)
        return children[0];
    memcpy(SP_EXTEND(w->arena, w->words, 8), children, sizeof children);
    return (uint32_t)w->words.count - 8;
}

void sp_cell_graph_store(sp_build *build, const sp_cell_graph *graph, const sp_flat_graph *flat,
                         sp_arena *arena, sp_model *model)
{
    sp_flat_graph_store(build, flat, arena, model);

    /* A cube comes after its parent, so going backwards finds its children already stored. */
    const sp_lattice *lattice = &graph->lattice;
    sp_arena scratch = {.policy = arena->policy};
    tree_writer w = {.arena = &scratch, .labels.arena = &scratch};
    uint32_t *stored = SP_NEW(&scratch, uint32_t, lattice->cubes.count);
    for (size_t i = lattice->cubes.count; i-- > 0;) {
        const sp_cube *cube = &lattice->cubes.items[i];
        stored[i] = cube->is_split ? write_node(&w, cube, stored)
                                   : write_leaf(&w, graph, &graph->leaves[cube->leaf]);
    }
    sp_disk_vis_lattice *record = SP_NEW(arena, sp_disk_vis_lattice, 1);
    record->grid = flat->grid;
    record->grid.root = stored[0];
    record->smallest_hole = graph->smallest_hole;
    SP_PUT(build, model, VIS_LATTICE, record, 1);
    SP_PUT(build, model, VIS_TREE,
           sp_arena_copy(arena, w.words.items, w.words.count, sizeof *w.words.items),
           w.words.count);
    SP_PUT(build, model, VIS_LABELS,
           sp_arena_copy(arena, w.labels.bytes.items, w.labels.bytes.count, 1),
           w.labels.bytes.count);
    sp_arena_free(&scratch);
}
