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

static bool verify_vis_tree(const sp_pack *pack, sp_fault *fault)
{
    const sp_disk_vis_grid *grid = sp_vis_grid(pack);
    SP_REQUIRE(fault, SP_COUNT(pack, VIS_GRID) == (grid ? 1u : 0u), VIS_GRID, 0, "bad lattice");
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

static bool verify_vis_cells(const sp_pack *pack, uint32_t item_count, sp_fault *fault)
{
    const sp_disk_vis_grid *grid = sp_vis_grid(pack);
    uint32_t zone_count = grid ? grid->zone_count : 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, VIS_CELLS); i++) {
        const sp_disk_vis_cell *cell = &SP_ARRAY(pack, VIS_CELLS)[i];
        SP_REQUIRE(fault,
                   SP_HOLDS(pack, VIS_PORTALS, cell->first_portal, cell->portal_count) &&
                       SP_HOLDS(pack, VIS_CONTENTS, cell->first_content, cell->content_count) &&
                       cell->zone < zone_count,
                   VIS_CELLS, i, "bad portals, contents or zone");
        SP_REQUIRE(fault,
                   cell->row == SP_DISK_NONE ||
                       sp_pvs_decode(pack, cell->row, NULL, (uint64_t)item_count + zone_count),
                   VIS_CELLS, i, "bad row");
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, VIS_PORTALS); i++) {
        const sp_disk_vis_portal *portal = &SP_ARRAY(pack, VIS_PORTALS)[i];
        SP_REQUIRE(fault,
                   portal->target >> SP_DISK_VIS_HEADING_BITS < SP_COUNT(pack, VIS_CELLS) &&
                       (portal->door == SP_DISK_NONE || portal->door < SP_COUNT(pack, NODES)),
                   VIS_PORTALS, i, "bad cell or door");
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, VIS_CONTENTS); i++)
        SP_REQUIRE(fault, SP_ARRAY(pack, VIS_CONTENTS)[i].item < item_count, VIS_CONTENTS, i,
                   "bad item");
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
    return verify_vis_tree(pack, fault) && verify_vis_cells(pack, item_count, fault);
}
