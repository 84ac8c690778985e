/* Verifies the visibility data. */
#include "runtime/core/pack/verify.h"
#include "runtime/core/vis/cells.h"
#include "runtime/core/vis/vis.h"

/* A node's children come before it, so the tree has no loops. */
static bool vis_child_is_sound(const sp_pack *pack, uint32_t child, uint32_t node_limit)
{
    if (child & SP_DISK_VIS_LEAF)
        return child == SP_DISK_NONE || child - SP_DISK_VIS_LEAF < SP_COUNT(pack, VIS_LEAVES);
    return child < node_limit;
}

static bool verify_wide_tree(const sp_pack *pack, sp_fault *fault)
{
    const sp_disk_vis_grid *grid = SP_AT(pack, VIS_GRID, 0);
    SP_REQUIRE(fault, !grid || vis_child_is_sound(pack, grid->root, SP_COUNT(pack, VIS_NODES)),
               VIS_GRID, 0, "bad root");
    for (uint32_t i = 0; i < SP_COUNT(pack, VIS_NODES); i++)
        for (int k = 0; k < 8; k++)
            SP_REQUIRE(fault, vis_child_is_sound(pack, SP_ARRAY(pack, VIS_NODES)[i].children[k], i),
                       VIS_NODES, i, "bad child");
    for (uint32_t i = 0; i < SP_COUNT(pack, VIS_LEAVES); i++) {
        const sp_disk_vis_leaf *leaf = &SP_ARRAY(pack, VIS_LEAVES)[i];
        const uint32_t side = SP_DISK_VIS_TILE_SIDE;
        uint32_t bits = leaf->label_bits;
        SP_REQUIRE(fault, SP_HOLDS(pack, VIS_LEAF_CELLS, leaf->first_cell, leaf->cell_count),
                   VIS_LEAVES, i, "bad cells");
        SP_REQUIRE(fault,
                   bits <= 4 && bits != 3 &&
                       SP_HOLDS(pack, VIS_LABELS, leaf->labels, side * side * side / 8 * bits),
                   VIS_LEAVES, i, "bad labels");
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, VIS_LEAF_CELLS); i++) {
        uint32_t cell = SP_ARRAY(pack, VIS_LEAF_CELLS)[i];
        SP_REQUIRE(fault, cell == SP_DISK_NONE || cell < SP_COUNT(pack, VIS_CELLS), VIS_LEAF_CELLS,
                   i, "bad cell");
    }
    return true;
}

static bool packed_leaf_is_sound(const sp_pack *pack, const sp_vis_cube *leaf)
{
    for (uint32_t i = 0; i < leaf->cell_count; i++)
        if (!SP_HOLDS_OR_NONE(pack, VIS_PACKED_CELLS, leaf->cells ? leaf->cells[i] : leaf->cell))
            return false;
    return SP_HOLDS(pack, VIS_LABELS, leaf->labels, SP_DISK_VIS_LABEL_UNIT * leaf->label_bits);
}

/* A walk that meets more words than there are has found a loop, or a shared node. */
static bool verify_packed_tree(const sp_pack *pack, const sp_disk_vis_grid *grid, sp_fault *fault)
{
    struct {
        uint32_t child, depth;
    } stack[7 * SP_DISK_VIS_MAX_DEPTH + 1] = {{grid->root, grid->depth}};
    int64_t allowance = SP_COUNT(pack, VIS_TREE);
    for (uint32_t height = 1; height > 0;) {
        uint32_t child = stack[--height].child;
        uint32_t depth = stack[height].depth;
        sp_vis_cube cube;
        bool is_sound = sp_vis_cube_load(pack, child, &cube) &&
                        (cube.children ? depth > 0 : packed_leaf_is_sound(pack, &cube));
        allowance -= cube.children ? 8 : cube.cells ? cube.cell_count + 1 : 0;
        SP_REQUIRE(fault, is_sound && allowance >= 0, VIS_TREE, child & ~SP_DISK_VIS_ONE_CELL,
                   "bad node or leaf");
        for (int i = 0; i < 8 && cube.children; i++) {
            stack[height].child = cube.children[i];
            stack[height++].depth = depth - 1;
        }
    }
    return true;
}

static bool vis_cell_is_sound(const sp_pack *pack, uint32_t index, uint32_t item_count)
{
    const sp_disk_vis_grid *grid = sp_vis_grid(pack);
    sp_vis_cell cell = sp_vis_cell_load(pack, index);
    return grid && sp_vis_cell_is_sound(pack, &cell) && cell.zone < grid->zone_count &&
           (cell.rows[0] == SP_DISK_NONE ||
            sp_pvs_decode(pack, cell.rows, NULL, (uint64_t)item_count + grid->zone_count));
}

static bool verify_wide_cells(const sp_pack *pack, uint32_t item_count, sp_fault *fault)
{
    for (uint32_t i = 0; i < SP_COUNT(pack, VIS_CELLS); i++)
        SP_REQUIRE(fault, !sp_vis_is_packed(pack) && vis_cell_is_sound(pack, i, item_count),
                   VIS_CELLS, i, "bad portals, contents, zone or row");
    for (uint32_t i = 0; i < SP_COUNT(pack, VIS_PORTALS); i++) {
        const sp_disk_vis_portal *portal = &SP_ARRAY(pack, VIS_PORTALS)[i];
        SP_REQUIRE(fault,
                   portal->target >> SP_DISK_VIS_HEADING_BITS < SP_COUNT(pack, VIS_CELLS) &&
                       SP_HOLDS_OR_NONE(pack, NODES, portal->door),
                   VIS_PORTALS, i, "bad cell or door");
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, VIS_CONTENTS); i++)
        SP_REQUIRE(fault, SP_ARRAY(pack, VIS_CONTENTS)[i].item < item_count, VIS_CONTENTS, i,
                   "bad item");
    return true;
}

static bool verify_packed_cells(const sp_pack *pack, uint32_t item_count, sp_fault *fault)
{
    for (uint32_t i = 0; i < SP_COUNT(pack, VIS_PACKED_CELLS); i++)
        SP_REQUIRE(fault, sp_vis_is_packed(pack) && vis_cell_is_sound(pack, i, item_count),
                   VIS_PACKED_CELLS, i, "bad portals, contents, zone or row");
    uint32_t door_count = 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, VIS_PACKED_PORTALS); i++) {
        uint32_t value = sp_vis_entry_value(&SP_ARRAY(pack, VIS_PACKED_PORTALS)[i]);
        uint32_t cell = (value & ~SP_DISK_VIS_HAS_DOOR) >> SP_DISK_VIS_HEADING_BITS;
        SP_REQUIRE(fault, cell < SP_COUNT(pack, VIS_PACKED_CELLS), VIS_PACKED_PORTALS, i,
                   "bad cell");
        if (!(value & SP_DISK_VIS_HAS_DOOR))
            continue;
        const sp_disk_vis_door *door = SP_AT(pack, VIS_DOORS, door_count++);
        SP_REQUIRE(fault, door && door->portal == i && door->node < SP_COUNT(pack, NODES),
                   VIS_PACKED_PORTALS, i, "bad door");
    }
    SP_REQUIRE(fault, door_count == SP_COUNT(pack, VIS_DOORS), VIS_DOORS, door_count, "bad portal");
    for (uint32_t i = 0; i < SP_COUNT(pack, VIS_PACKED_CONTENTS); i++)
        SP_REQUIRE(fault, sp_vis_entry_value(&SP_ARRAY(pack, VIS_PACKED_CONTENTS)[i]) < item_count,
                   VIS_PACKED_CONTENTS, i, "bad item");
    return true;
}

bool sp_verify_vis(const sp_pack *pack, sp_fault *fault)
{
    uint32_t item_count = sp_pack_item_count(pack);
    for (uint32_t i = 0; i < SP_COUNT(pack, OCCLUDERS); i++) {
        const sp_disk_occluder *occluder = &SP_ARRAY(pack, OCCLUDERS)[i];
        SP_REQUIRE(fault,
                   occluder->instance < SP_COUNT(pack, INSTANCES) &&
                       occluder->cluster < SP_COUNT(pack, CLUSTERS) && occluder->item < item_count,
                   OCCLUDERS, i, "bad instance, cluster or item");
    }
    const sp_disk_vis_grid *grid = sp_vis_grid(pack);
    const sp_disk_vis_lattice *lattice = SP_AT(pack, VIS_LATTICE, 0);
    SP_REQUIRE(fault,
               !lattice || (grid && SP_COUNT(pack, VIS_LATTICE) == 1 && lattice->smallest_hole > 0),
               VIS_LATTICE, 0, "bad lattice");
    SP_REQUIRE(fault, SP_COUNT(pack, VIS_GRID) == (grid && !lattice ? 1u : 0u), VIS_GRID, 0,
               "bad lattice");
    return verify_wide_tree(pack, fault) && verify_wide_cells(pack, item_count, fault) &&
           (!lattice || verify_packed_tree(pack, grid, fault)) &&
           verify_packed_cells(pack, item_count, fault);
}
