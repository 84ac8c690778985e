/* The broad phase for many like boxes: a uniform grid (Ericson, "Real-Time Collision Detection",
 * 2005, section 7.1), filled by a counting sort.
 *
 * Each box is in the one cell that holds its low corner. Whatever touches a box has its own low
 * corner between that box's high corner and its low corner less the largest extent. The cell of a
 * point never falls as the point rises, so searching the cells between those two is exact, whatever
 * their size. Each box is tested only against those after it in the sorted order. */
#include "runtime/core/spatial/broad_phase.h"

#define GRID_MIN_BOXES 64
#define GRID_MAX_CELLS_PER_BOX 4
#define GRID_MAX_SIDE 65536 /* cells */

/* With fewer cells along an axis, most searches would cover them all, so one is quicker. */
#define GRID_MIN_SIDE 4

/* The most boxes that the average box may have in its cell. Boxes that differ much in size, or lie
 * in clumps, have more, and then a tree is quicker. */
#define GRID_MAX_CROWDING 10

/* A point has a spare fourth part, so that one instruction loads it. */
typedef struct uniform_grid {
    float origin[4], cells_per_metre[4], last_cell[4];
    float reach[4]; /* no less than any box's extent */
    uint32_t sides[3];
} uniform_grid;

typedef struct grid_entry {
    sp_box box;
    float spare;
    uint32_t index;
} grid_entry;

typedef struct grid_cell {
    uint32_t steps[4];
} grid_cell;

/* The cell of the four floats at `point`, less `margin`. Beyond the grid, it is the nearest. */
SP_INLINE grid_cell grid_cell_at(const uniform_grid *grid, const void *point, const float margin[4])
{
    grid_cell cell;
#ifdef SP_HAS_SIMD4
    sp_simd4 at = (sp_simd4_load(point) - sp_simd4_load(margin) - sp_simd4_load(grid->origin)) *
                  sp_simd4_load(grid->cells_per_metre);
    at = sp_simd4_min(sp_simd4_max(at, sp_simd4_splat(0)), sp_simd4_load(grid->last_cell));
    sp_simd4_ints steps = __builtin_convertvector(at, sp_simd4_ints);
    memcpy(&cell, &steps, sizeof cell);
#else
    float at[4];
    memcpy(at, point, sizeof at);
    for (int i = 0; i < 4; i++)
        cell.steps[i] =
            (uint32_t)sp_clamp((at[i] - margin[i] - grid->origin[i]) * grid->cells_per_metre[i], 0,
                               grid->last_cell[i]);
#endif
    return cell;
}

static const float no_grid_margin[4] = {0};

/* The high corner, and its spare part. */
SP_INLINE const void *grid_high_corner(const grid_entry *entry)
{
    return (const char *)entry + sizeof(sp_vec3);
}

SP_INLINE bool grid_entries_meet(const grid_entry *a, const grid_entry *b)
{
#ifdef SP_HAS_SIMD4
    return (sp_simd4_bits((sp_simd4_load(a) <= sp_simd4_load(grid_high_corner(b))) &
                          (sp_simd4_load(b) <= sp_simd4_load(grid_high_corner(a)))) &
            7) == 7;
#else
    return sp_box_overlaps(a->box, b->box);
#endif
}

/* Cells are as large as the largest box, unless that would make too many. Returns their number. */
static size_t plan_grid(const sp_box *boxes, uint32_t box_count, uniform_grid *grid)
{
    sp_box corners = sp_box_empty();
    sp_vec3 extent = sp_v3_splat(0);
    for (const sp_box *box = boxes; box < boxes + box_count; box++) {
        if (sp_box_is_empty(*box))
            continue;
        corners = sp_box_add_point(corners, box->low);
        extent = sp_v3_max(sp_box_extent(*box), extent);
    }
    float spans[3];
    sp_v3_store(grid->reach, sp_v3_scale(extent, 1 + 2 * FLT_EPSILON)); /* for its rounding */
    sp_v3_store(spans, sp_box_extent(corners));
    sp_v3_store(grid->origin, corners.low);
    for (float coarseness = 1;; coarseness *= 1.25f) {
        uint64_t cell_count = 1;
        for (int axis = 0; axis < 3; axis++) {
            float fitting =
                sp_clamp(spans[axis] / grid->reach[axis], 0, GRID_MAX_SIDE) / coarseness;
            grid->sides[axis] = fitting < GRID_MIN_SIDE ? 1 : (uint32_t)fitting;
            grid->cells_per_metre[axis] = (float)grid->sides[axis] / spans[axis];
            grid->last_cell[axis] = (float)grid->sides[axis] - 1;
            cell_count *= grid->sides[axis];
        }
        if (cell_count <= (uint64_t)GRID_MAX_CELLS_PER_BOX * box_count)
            return (size_t)cell_count;
    }
}

/* The boxes of cell i are entries starts[i] up to starts[i + 1], so a row of cells is one run. */
static void pair_with_later(const uniform_grid *grid, const grid_entry *entries,
                            const uint32_t *starts, uint32_t own, sp_pair_list *list)
{
    const grid_entry entry = entries[own];
    grid_cell first = grid_cell_at(grid, &entry, grid->reach);
    grid_cell last = grid_cell_at(grid, grid_high_corner(&entry), no_grid_margin);
    for (size_t z = grid_cell_at(grid, &entry, no_grid_margin).steps[2]; z <= last.steps[2]; z++) {
        for (size_t y = first.steps[1]; y <= last.steps[1]; y++) {
            const uint32_t *row = starts + (z * grid->sides[1] + y) * grid->sides[0];
            uint32_t end = row[last.steps[0] + 1];
            for (uint32_t i = sp_max_u32(row[first.steps[0]], own + 1); i < end; i++)
                if (grid_entries_meet(&entry, &entries[i]))
                    sp_pair_list_add(list, entry.index, entries[i].index);
        }
    }
}

bool sp_pair_in_grid(const sp_box *boxes, uint32_t box_count, void *scratch, sp_pair_list *list)
{
    if (box_count < GRID_MIN_BOXES || box_count >= UINT32_MAX / GRID_MAX_CELLS_PER_BOX)
        return false;
    uniform_grid grid = {0};
    size_t cell_count = plan_grid(boxes, box_count, &grid);
    grid_entry *entries = scratch;
    uint32_t *cells = (uint32_t *)(entries + box_count);
    uint32_t *starts = cells + box_count;
    memset(starts, 0, (cell_count + 1) * sizeof *starts);

    uint64_t crowding = 0; /* the sum of the squares of the cells' counts */
    for (uint32_t i = 0; i < box_count; i++) {
        cells[i] = SP_NONE;
        if (sp_box_is_empty(boxes[i]))
            continue;
        grid_cell cell = grid_cell_at(&grid, &boxes[i], no_grid_margin);
        cells[i] = (cell.steps[2] * grid.sides[1] + cell.steps[1]) * grid.sides[0] + cell.steps[0];
        crowding += 2 * (uint64_t)starts[cells[i]]++ + 1;
    }
    if (crowding > (uint64_t)GRID_MAX_CROWDING * box_count)
        return false;

    for (size_t cell = 0; cell < cell_count; cell++)
        starts[cell + 1] += starts[cell];
    for (uint32_t i = 0; i < box_count; i++)
        if (cells[i] != SP_NONE)
            entries[--starts[cells[i]]] = (grid_entry){boxes[i], 0, i};
    for (uint32_t i = 0; i < starts[cell_count]; i++)
        pair_with_later(&grid, entries, starts, i, list);
    return true;
}
