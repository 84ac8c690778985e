/* Packs each cell's boxes into bytes, in a frame of its own. Invariant: boxes only ever grow. */
#include "tools/pvsgen/flat_graph.h"

#include "tools/pvsgen/lattice.h"

/* The least shift whose frame holds all of a cell's boxes. */
static uint32_t choose_shift(const sp_flat_graph *graph, const sp_vis_cell *cell)
{
    sp_disk_vis_box all = cell->bounds;
    for (uint32_t i = 0; i < cell->portal_count; i++)
        sp_steps_union(&all, &graph->portals[cell->first_portal + i].bounds);
    for (uint32_t i = 0; i < cell->content_count; i++)
        sp_steps_union(&all, &graph->contents[cell->first_content + i].bounds);
    uint32_t shift = 0;
    for (int i = 0; i < 3; i++)
        while (cell->bounds.low[i] - all.low[i] > SP_DISK_VIS_FRAME_BIAS << shift ||
               all.high[i] - cell->bounds.low[i] > (UINT8_MAX - SP_DISK_VIS_FRAME_BIAS) << shift)
            shift++;
    return shift;
}

static sp_disk_vis_entry pack_entry(const sp_vis_cell *cell, uint32_t shift,
                                    const sp_disk_vis_box *box, uint32_t value)
{
    sp_disk_vis_entry entry = {.value = {(uint16_t)value, (uint16_t)(value >> 16)}};
    for (int i = 0; i < 3; i++) {
        int origin = cell->bounds.low[i] - (SP_DISK_VIS_FRAME_BIAS << shift);
        entry.low[i] = (uint8_t)((box->low[i] - origin) >> shift);
        entry.high[i] = (uint8_t)((box->high[i] - origin + (1 << shift) - 1) >> shift);
    }
    return entry;
}

void sp_flat_graph_store(sp_build *build, const sp_flat_graph *graph, sp_arena *arena,
                         sp_model *model)
{
    sp_disk_vis_packed_cell *cells = SP_NEW(arena, sp_disk_vis_packed_cell, graph->cell_count);
    sp_disk_vis_entry *portals = SP_NEW(arena, sp_disk_vis_entry, graph->portal_count);
    sp_disk_vis_entry *contents = SP_NEW(arena, sp_disk_vis_entry, graph->content_count);
    SP_LIST(sp_disk_vis_door) doors = {0};
    uint32_t portal_count = 0;
    uint32_t content_count = 0;
    for (uint32_t i = 0; i < graph->cell_count; i++) {
        const sp_vis_cell *cell = &graph->cells[i];
        uint32_t shift = choose_shift(graph, cell);
        cells[i] = (sp_disk_vis_packed_cell){.bounds = cell->bounds,
                                             .first_portal = portal_count,
                                             .first_content = content_count,
                                             .zone = cell->zone | shift << SP_DISK_VIS_ZONE_BITS,
                                             .rows = {cell->rows[0], cell->rows[1]}};
        for (uint32_t k = 0; k < cell->portal_count; k++) {
            const sp_disk_vis_portal *portal = &graph->portals[cell->first_portal + k];
            uint32_t value = portal->target;
            if (portal->door != SP_DISK_NONE) {
                value |= SP_DISK_VIS_HAS_DOOR;
                *SP_PUSH(arena, doors) = (sp_disk_vis_door){portal_count, portal->door};
            }
            portals[portal_count++] = pack_entry(cell, shift, &portal->bounds, value);
        }
        for (uint32_t k = 0; k < cell->content_count; k++) {
            const sp_disk_vis_content *content = &graph->contents[cell->first_content + k];
            contents[content_count++] = pack_entry(cell, shift, &content->bounds, content->item);
        }
    }
    SP_PUT(build, model, VIS_PACKED_CELLS, cells, graph->cell_count);
    SP_PUT(build, model, VIS_PACKED_PORTALS, portals, portal_count);
    SP_PUT(build, model, VIS_PACKED_CONTENTS, contents, content_count);
    SP_PUT(build, model, VIS_DOORS, doors.items, doors.count);
    SP_PUT(build, model, VIS_ROWS, sp_arena_copy(arena, graph->rows.data, graph->rows.size, 1),
           graph->rows.size);
}
