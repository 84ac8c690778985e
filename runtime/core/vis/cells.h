/* Finds the visibility cells at a point or in a box. Not part of the public API. */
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

/* A box in world space as one in the grid's steps, and back. */
sp_box sp_vis_to_steps(const sp_disk_vis_grid *grid, sp_box box);
sp_box sp_vis_to_world(const sp_disk_vis_grid *grid, const sp_disk_vis_box *box);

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
