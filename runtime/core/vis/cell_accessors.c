/* The public view of the cells and portals. */
#include "runtime/core/vis/cells.h"
#include "scenepack/vis.h"

sp_status sp_vis_get_info(const sp_pack *pack, sp_vis_info *info)
{
    *info = (sp_vis_info){.bounds = sp_box_empty(), .occluder_count = SP_COUNT(pack, OCCLUDERS)};
    const sp_disk_vis_grid *grid = sp_vis_grid(pack);
    if (!grid)
        return SP_COUNT(pack, VIS_GRID) == 0 && !sp_vis_is_packed(pack) ? SP_OK : SP_ERR_CORRUPT;
    info->bounds = sp_vis_to_world(grid, sp_vis_lattice_bounds(grid));
    info->spacing = grid->spacing;
    info->smallest_hole =
        sp_vis_is_packed(pack) ? SP_ARRAY(pack, VIS_LATTICE)->smallest_hole : grid->spacing;
    info->cell_count = sp_vis_cell_count(pack);
    info->portal_count = sp_vis_portal_count(pack);
    info->zone_count = grid->zone_count;
    return SP_OK;
}

sp_status sp_cell_get(const sp_pack *pack, uint32_t index, sp_cell *cell)
{
    const sp_disk_vis_grid *grid = sp_vis_grid(pack);
    *cell = (sp_cell){.bounds = sp_box_empty()};
    if (!grid || index >= sp_vis_cell_count(pack))
        return SP_ERR_ARGUMENT;
    sp_vis_cell record = sp_vis_cell_load(pack, index);
    if (!sp_vis_cell_is_sound(pack, &record))
        return SP_ERR_CORRUPT;
    /* Half a spacing more on each side makes neighbours meet. */
    if (index >= SP_DISK_VIS_FIRST_CELL)
        cell->bounds =
            sp_box_grow(sp_vis_to_world(grid, sp_vis_box_load(&record.bounds)), grid->spacing / 2);
    cell->first_portal = record.first_portal;
    cell->portal_count = record.portal_count;
    cell->zone = record.zone;
    cell->has_pvs = record.rows[0] != SP_DISK_NONE;
    return SP_OK;
}

uint32_t sp_vis_door_of_portal(const sp_pack *pack, uint32_t portal)
{
    for (uint32_t low = 0, high = SP_COUNT(pack, VIS_DOORS); low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const sp_disk_vis_door *door = &SP_ARRAY(pack, VIS_DOORS)[middle];
        if (door->portal == portal)
            return door->node;
        if (door->portal < portal)
            low = middle + 1;
        else
            high = middle;
    }
    return SP_NONE;
}

/* A packed portal's box, in steps. Its frame is that of the last cell that starts at or before it.
 */
static sp_box unpack_portal_box(const sp_pack *pack, uint32_t index)
{
    uint32_t low = 0;
    for (uint32_t high = sp_vis_cell_count(pack); high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(SP_ARRAY(pack, VIS_PACKED_CELLS)[middle].first_portal <= index ? &low : &high) = middle;
    }
    sp_vis_cell cell = sp_vis_cell_load(pack, low);
    float unit = (float)(1u << sp_min_u32(cell.shift, SP_DISK_VIS_MAX_SHIFT));
    sp_vec3 origin =
        sp_v3_sub(sp_vis_box_load(&cell.bounds).low, sp_v3_splat(SP_DISK_VIS_FRAME_BIAS * unit));
    const sp_disk_vis_entry *entry = &SP_ARRAY(pack, VIS_PACKED_PORTALS)[index];
    return (sp_box){
        sp_v3_add_scaled(origin, sp_v3(entry->low[0], entry->low[1], entry->low[2]), unit),
        sp_v3_add_scaled(origin, sp_v3(entry->high[0], entry->high[1], entry->high[2]), unit)};
}

sp_status sp_portal_get(const sp_pack *pack, uint32_t index, sp_portal *portal)
{
    const sp_disk_vis_grid *grid = sp_vis_grid(pack);
    *portal = (sp_portal){.bounds = sp_box_empty(), .cell = SP_NONE, .door = SP_NONE};
    if (!grid || index >= sp_vis_portal_count(pack))
        return SP_ERR_ARGUMENT;
    sp_box steps;
    uint32_t target, door;
    if (sp_vis_is_packed(pack)) {
        uint32_t value = sp_vis_entry_value(&SP_ARRAY(pack, VIS_PACKED_PORTALS)[index]);
        steps = unpack_portal_box(pack, index);
        target = value & ~SP_DISK_VIS_HAS_DOOR;
        door = value == target ? SP_NONE : sp_vis_door_of_portal(pack, index);
    } else {
        const sp_disk_vis_portal *record = &SP_ARRAY(pack, VIS_PORTALS)[index];
        steps = sp_vis_box_load(&record->bounds);
        target = record->target;
        door = record->door;
    }
    uint32_t cell = target >> SP_DISK_VIS_HEADING_BITS;
    if (cell >= sp_vis_cell_count(pack))
        return SP_ERR_CORRUPT;
    *portal = (sp_portal){.bounds = sp_vis_to_world(grid, steps), .cell = cell, .door = door};
    return SP_OK;
}
