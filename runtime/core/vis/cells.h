/* Reads the visibility cells in either stored form, and finds those at a point or in a box. Not
 * part of the public API. */
#ifndef SP_CORE_CELLS_H
#define SP_CORE_CELLS_H

#include "runtime/core/base/vec.h"
#include "runtime/core/pack/pack.h"

/* In spacings: a surface is seen from the cells of the lattice points that are this near to it
 * along each axis. With 1, a surface in a recess where two walls overlap may have none. */
#define SP_VIS_REACH 2

/* Room for the eight points round an eye and round each corner of its near plane. */
#define SP_CELL_SET_CAPACITY 48

typedef struct sp_cell_set {
    uint32_t cells[SP_CELL_SET_CAPACITY];
    uint32_t count;
    bool is_guess; /* an eye saw none of the points round it */
} sp_cell_set;

static inline bool sp_cell_set_holds(const sp_cell_set *set, uint32_t cell)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (set->cells[i] == cell)
            return true;
    return false;
}

/* NULL if the pack has no cells, or the record makes no sense. */
const sp_disk_vis_grid *sp_vis_grid(const sp_pack *pack);

static inline bool sp_vis_is_packed(const sp_pack *pack)
{
    return SP_COUNT(pack, VIS_LATTICE) > 0;
}

static inline uint32_t sp_vis_cell_count(const sp_pack *pack)
{
    return sp_vis_is_packed(pack) ? SP_COUNT(pack, VIS_PACKED_CELLS) : SP_COUNT(pack, VIS_CELLS);
}

static inline uint32_t sp_vis_portal_count(const sp_pack *pack)
{
    return sp_vis_is_packed(pack) ? SP_COUNT(pack, VIS_PACKED_PORTALS)
                                  : SP_COUNT(pack, VIS_PORTALS);
}

static inline uint32_t sp_vis_content_count(const sp_pack *pack)
{
    return sp_vis_is_packed(pack) ? SP_COUNT(pack, VIS_PACKED_CONTENTS)
                                  : SP_COUNT(pack, VIS_CONTENTS);
}

/* A cell's record, in either form. Nothing in it has been checked. */
typedef struct sp_vis_cell {
    sp_disk_vis_box bounds;
    uint32_t first_portal, portal_count;
    uint32_t first_content, content_count;
    uint32_t zone;
    uint32_t rows[2]; /* as in sp_disk_vis_packed_cell */
    uint32_t shift;
} sp_vis_cell;

/* `index` must be below sp_vis_cell_count. */
static inline sp_vis_cell sp_vis_cell_load(const sp_pack *pack, uint32_t index)
{
    if (!sp_vis_is_packed(pack)) {
        const sp_disk_vis_cell *wide = &SP_ARRAY(pack, VIS_CELLS)[index];
        return (sp_vis_cell){
            wide->bounds,        wide->first_portal, wide->portal_count,   wide->first_content,
            wide->content_count, wide->zone,         {wide->row, SP_NONE}, 0};
    }
    const sp_disk_vis_packed_cell *cell = &SP_ARRAY(pack, VIS_PACKED_CELLS)[index];
    bool is_last = index + 1 == SP_COUNT(pack, VIS_PACKED_CELLS);
    uint32_t portal_end = is_last ? SP_COUNT(pack, VIS_PACKED_PORTALS) : cell[1].first_portal;
    uint32_t content_end = is_last ? SP_COUNT(pack, VIS_PACKED_CONTENTS) : cell[1].first_content;
    return (sp_vis_cell){cell->bounds,
                         cell->first_portal,
                         portal_end - cell->first_portal,
                         cell->first_content,
                         content_end - cell->first_content,
                         cell->zone % (1u << SP_DISK_VIS_ZONE_BITS),
                         {cell->rows[0], cell->rows[1]},
                         cell->zone >> SP_DISK_VIS_ZONE_BITS};
}

/* Whether a cell's portals and contents all exist, and can be unpacked. */
static inline bool sp_vis_cell_is_sound(const sp_pack *pack, const sp_vis_cell *cell)
{
    return sp_range_within(cell->first_portal, cell->portal_count, sp_vis_portal_count(pack)) &&
           sp_range_within(cell->first_content, cell->content_count, sp_vis_content_count(pack)) &&
           cell->shift <= SP_DISK_VIS_MAX_SHIFT;
}

static inline uint32_t sp_vis_entry_value(const sp_disk_vis_entry *entry)
{
    return entry->value[0] | (uint32_t)entry->value[1] << 16;
}

/* The door of a packed portal that has SP_DISK_VIS_HAS_DOOR; SP_NONE if it is not listed. */
uint32_t sp_vis_door_of_portal(const sp_pack *pack, uint32_t portal);

/* What a child in the lattice's tree stands for, in either form. */
typedef struct sp_vis_cube {
    const uint32_t *children; /* eight of them, or NULL in a leaf */
    const uint32_t *cells;    /* for each label; NULL if there is only `cell` */
    uint32_t cell, cell_count;
    uint64_t labels; /* a byte offset into VIS_LABELS */
    uint32_t label_bits;
} sp_vis_cube;

/* False if the child is damaged. Its cells and labels are not checked. */
bool sp_vis_cube_load(const sp_pack *pack, uint32_t child, sp_vis_cube *cube);

/* The words in all the tree's nodes and lists of cells. A walk of a sound tree meets each once. */
static inline int64_t sp_vis_tree_size(const sp_pack *pack)
{
    return 8 * (int64_t)SP_COUNT(pack, VIS_NODES) + SP_COUNT(pack, VIS_LEAF_CELLS) +
           SP_COUNT(pack, VIS_TREE);
}

/* A box in world space as one in the grid's steps, and back. */
sp_box sp_vis_to_steps(const sp_disk_vis_grid *grid, sp_box box);
sp_box sp_vis_to_world(const sp_disk_vis_grid *grid, sp_box steps);

/* In steps. */
sp_box sp_vis_lattice_bounds(const sp_disk_vis_grid *grid);

static inline sp_box sp_vis_box_load(const sp_disk_vis_box *box)
{
    return (sp_box){sp_v3(box->low[0], box->low[1], box->low[2]),
                    sp_v3(box->high[0], box->high[1], box->high[2])};
}

/* Adds the cells that an eye is in: those of the eight lattice points round it that it can see, or
 * of all eight if it sees none. False if it is outside the lattice or one of them is not stored. */
bool sp_cells_locate(const sp_pack *pack, const sp_state *state, const sp_disk_vis_grid *grid,
                     sp_vec3 eye, sp_cell_set *set);

typedef bool sp_cell_test(const void *context, uint32_t cell);

/* Whether `test` holds for any cell from which something in `box`, which is in steps, could be
 * seen. That includes the two without points. True if the tree is damaged. */
bool sp_cells_any(const sp_pack *pack, const sp_disk_vis_grid *grid, sp_box box, sp_cell_test *test,
                  const void *context);

#endif
