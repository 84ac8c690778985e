/* The lattice's octree, and the accessors for cells and portals.
 *
 * A leaf of the tree is a single tile whose points are labelled with their cells, or a cube of any
 * size that is all one cell. */
#include "runtime/core/vis/cells.h"

/* A cube of the tree, in lattice points. */
typedef struct lattice_cube {
    uint32_t child;
    uint32_t side;
    uint32_t low[3];
} lattice_cube;

const sp_disk_vis_grid *sp_vis_grid(const sp_pack *pack)
{
    const sp_disk_vis_grid *grid = SP_AT(pack, VIS_GRID, 0);
    if (!grid || !(grid->spacing > 0) || grid->steps == 0 || grid->depth > SP_DISK_VIS_MAX_DEPTH)
        return NULL;
    for (int axis = 0; axis < 3; axis++)
        if (grid->points[axis] < 2 || grid->points[axis] > SP_DISK_VIS_TILE_SIDE << grid->depth)
            return NULL;
    uint32_t cell_count = SP_COUNT(pack, VIS_CELLS);
    if (cell_count < SP_DISK_VIS_FIRST_CELL || cell_count > SP_DISK_VIS_MAX_CELLS ||
        grid->zone_count > cell_count)
        return NULL;
    return grid;
}

sp_box sp_vis_to_steps(const sp_disk_vis_grid *grid, sp_box box)
{
    sp_vec3 origin = sp_v3_load(grid->origin);
    float scale = (float)grid->steps / grid->spacing;
    return (sp_box){sp_v3_scale(sp_v3_sub(box.low, origin), scale),
                    sp_v3_scale(sp_v3_sub(box.high, origin), scale)};
}

sp_box sp_vis_to_world(const sp_disk_vis_grid *grid, const sp_disk_vis_box *box)
{
    sp_vec3 origin = sp_v3_load(grid->origin);
    float scale = grid->spacing / (float)grid->steps;
    sp_box steps = sp_vis_box_load(box);
    return (sp_box){sp_v3_add_scaled(origin, steps.low, scale),
                    sp_v3_add_scaled(origin, steps.high, scale)};
}

/* ---- The cells at a point ---- */

/* SP_NONE if it is not stored. */
static uint32_t cell_of_point(const sp_pack *pack, const sp_disk_vis_grid *grid,
                              const uint32_t point[3])
{
    const uint32_t tile = SP_DISK_VIS_TILE_SIDE;
    uint32_t child = grid->root;
    for (uint32_t side = tile << grid->depth; !(child & SP_DISK_VIS_LEAF);) {
        const sp_disk_vis_node *node = SP_AT(pack, VIS_NODES, child);
        if (!node || side == tile)
            return SP_NONE;
        side /= 2;
        child = node->children[(point[0] & side ? 1 : 0) + (point[1] & side ? 2 : 0) +
                               (point[2] & side ? 4 : 0)];
    }
    const sp_disk_vis_leaf *leaf = SP_AT(pack, VIS_LEAVES, child & ~SP_DISK_VIS_LEAF);
    if (!leaf || leaf->label_bits > 4)
        return SP_NONE;

    uint32_t label = 0;
    if (leaf->label_bits > 0) {
        uint32_t place = point[0] % tile + tile * (point[1] % tile + tile * (point[2] % tile));
        uint32_t bit = place * leaf->label_bits;
        const uint8_t *byte = SP_AT(pack, VIS_LABELS, (uint64_t)leaf->labels + bit / 8);
        if (!byte)
            return SP_NONE;
        label = ((uint32_t)*byte >> bit % 8) & ((1u << leaf->label_bits) - 1);
    }
    const uint32_t *cell = SP_AT(pack, VIS_LEAF_CELLS, (uint64_t)leaf->first_cell + label);
    return cell && *cell < SP_COUNT(pack, VIS_CELLS) ? *cell : SP_NONE;
}

static bool cell_set_add(sp_cell_set *set, uint32_t cell)
{
    if (cell == SP_NONE || set->count == SP_CELL_SET_CAPACITY)
        return false;
    if (!sp_cell_set_holds(set, cell))
        set->cells[set->count++] = cell;
    return true;
}

static bool eye_sees_point(const sp_pack *pack, const sp_state *state, sp_vec3 eye, sp_vec3 point)
{
    sp_query_options options = sp_query_defaults();
    options.flags = SP_QUERY_AS_DRAWN;
    options.traits = SP_TRAIT_OCCLUDE;
    options.state = state;
    sp_ray ray = {.origin = eye, .direction = sp_v3_sub(point, eye), .max_distance = 1};
    bool blocked = false;
    return sp_raycast_any(pack, &ray, &options, &blocked) != SP_OK || !blocked;
}

bool sp_cells_locate(const sp_pack *pack, const sp_state *state, const sp_disk_vis_grid *grid,
                     sp_vec3 eye, sp_cell_set *set)
{
    uint32_t base[3];
    for (int axis = 0; axis < 3; axis++) {
        float place = (sp_v3_axis(eye, axis) - grid->origin[axis]) / grid->spacing;
        if (!(place >= 0 && place < (float)(grid->points[axis] - 1)))
            return false;
        base[axis] = (uint32_t)place;
    }

    uint32_t cells[8];
    sp_vec3 places[8];
    bool alike = true;
    for (uint32_t i = 0; i < 8; i++) {
        const uint32_t point[3] = {base[0] + i % 2, base[1] + i / 2 % 2, base[2] + i / 4};
        sp_vec3 offset = sp_v3((float)point[0], (float)point[1], (float)point[2]);
        places[i] = sp_v3_add_scaled(sp_v3_load(grid->origin), offset, grid->spacing);
        cells[i] = cell_of_point(pack, grid, point);
        alike &= cells[i] == cells[0];
    }
    if (alike)
        return cell_set_add(set, cells[0]);

    bool sees_any = false;
    for (uint32_t i = 0; i < 8; i++) {
        if (sees_any && sp_cell_set_holds(set, cells[i]))
            continue;
        if (!eye_sees_point(pack, state, eye, places[i]))
            continue;
        if (!cell_set_add(set, cells[i]))
            return false;
        sees_any = true;
    }
    set->is_guess |= !sees_any;
    for (uint32_t i = 0; i < 8 && !sees_any; i++)
        if (!cell_set_add(set, cells[i]))
            return false;
    return true;
}

/* ---- The cells in a box ---- */

static bool cube_meets_box(const lattice_cube *cube, float steps, sp_box box)
{
    sp_vec3 low = sp_v3((float)cube->low[0], (float)cube->low[1], (float)cube->low[2]);
    sp_vec3 high = sp_v3_add(low, sp_v3_splat((float)(cube->side - 1)));
    return sp_box_overlaps(box, (sp_box){sp_v3_scale(low, steps), sp_v3_scale(high, steps)});
}

static sp_box lattice_bounds(const sp_disk_vis_grid *grid)
{
    sp_vec3 last = sp_v3((float)(grid->points[0] - 1), (float)(grid->points[1] - 1),
                         (float)(grid->points[2] - 1));
    return (sp_box){sp_v3_splat(0), sp_v3_scale(last, (float)grid->steps)};
}

static bool leaf_has_cell(const sp_pack *pack, const sp_disk_vis_leaf *leaf, sp_box box,
                          sp_cell_test *test, const void *context)
{
    for (uint32_t i = 0; i < leaf->cell_count; i++) {
        const uint32_t *index = SP_AT(pack, VIS_LEAF_CELLS, (uint64_t)leaf->first_cell + i);
        const sp_disk_vis_cell *cell = index ? SP_AT(pack, VIS_CELLS, *index) : NULL;
        if (cell && sp_box_overlaps(box, sp_vis_box_load(&cell->bounds)) && test(context, *index))
            return true;
    }
    return false;
}

bool sp_cells_any(const sp_pack *pack, const sp_disk_vis_grid *grid, sp_box box, sp_cell_test *test,
                  const void *context)
{
    sp_box lattice = lattice_bounds(grid);
    bool within = sp_box_holds(lattice, box.low) && sp_box_holds(lattice, box.high);
    if (test(context, SP_DISK_VIS_BEHIND_GEOMETRY) ||
        (!within && test(context, SP_DISK_VIS_OUTSIDE)))
        return true;
    box = sp_box_grow(box, SP_VIS_REACH * (float)grid->steps);

    /* A sound tree has each node, and each entry of VIS_LEAF_CELLS, once. */
    int64_t allowance = (int64_t)SP_COUNT(pack, VIS_NODES) + SP_COUNT(pack, VIS_LEAF_CELLS);
    lattice_cube stack[7 * SP_DISK_VIS_MAX_DEPTH + 1];
    uint32_t height = 0;
    stack[height++] = (lattice_cube){grid->root, SP_DISK_VIS_TILE_SIDE << grid->depth, {0}};
    while (height > 0) {
        lattice_cube cube = stack[--height];
        if (cube.child == SP_DISK_NONE || !cube_meets_box(&cube, (float)grid->steps, box))
            continue;
        if (cube.child & SP_DISK_VIS_LEAF) {
            const sp_disk_vis_leaf *leaf = SP_AT(pack, VIS_LEAVES, cube.child & ~SP_DISK_VIS_LEAF);
            if (!leaf || (allowance -= leaf->cell_count) < 0 ||
                leaf_has_cell(pack, leaf, box, test, context))
                return true;
            continue;
        }
        const sp_disk_vis_node *node = SP_AT(pack, VIS_NODES, cube.child);
        if (!node || cube.side == SP_DISK_VIS_TILE_SIDE || --allowance < 0)
            return true;
        uint32_t half = cube.side / 2;
        for (uint32_t i = 0; i < 8; i++)
            stack[height++] =
                (lattice_cube){node->children[i],
                               half,
                               {cube.low[0] + i % 2 * half, cube.low[1] + i / 2 % 2 * half,
                                cube.low[2] + i / 4 * half}};
    }
    return false;
}

/* ---- Accessors ---- */

sp_status sp_vis_get_info(const sp_pack *pack, sp_vis_info *info)
{
    *info = (sp_vis_info){.bounds = sp_box_empty(), .occluder_count = SP_COUNT(pack, OCCLUDERS)};
    const sp_disk_vis_grid *grid = sp_vis_grid(pack);
    if (!grid)
        return SP_COUNT(pack, VIS_GRID) == 0 ? SP_OK : SP_ERR_CORRUPT;
    info->bounds.low = sp_v3_load(grid->origin);
    info->bounds.high = sp_v3_add_scaled(info->bounds.low, lattice_bounds(grid).high,
                                         grid->spacing / (float)grid->steps);
    info->smallest_hole = grid->spacing;
    info->cell_count = SP_COUNT(pack, VIS_CELLS);
    info->portal_count = SP_COUNT(pack, VIS_PORTALS);
    info->zone_count = grid->zone_count;
    return SP_OK;
}

sp_status sp_cell_get(const sp_pack *pack, uint32_t index, sp_cell *cell)
{
    const sp_disk_vis_grid *grid = sp_vis_grid(pack);
    const sp_disk_vis_cell *record = SP_AT(pack, VIS_CELLS, index);
    *cell = (sp_cell){.bounds = sp_box_empty()};
    if (!grid || !record)
        return SP_ERR_ARGUMENT;
    if (!SP_HOLDS(pack, VIS_PORTALS, record->first_portal, record->portal_count))
        return SP_ERR_CORRUPT;
    /* Half a spacing more on each side makes neighbours meet. */
    if (index >= SP_DISK_VIS_FIRST_CELL)
        cell->bounds = sp_box_grow(sp_vis_to_world(grid, &record->bounds), grid->spacing / 2);
    cell->first_portal = record->first_portal;
    cell->portal_count = record->portal_count;
    cell->zone = record->zone;
    cell->has_pvs = record->row != SP_DISK_NONE;
    return SP_OK;
}

sp_status sp_portal_get(const sp_pack *pack, uint32_t index, sp_portal *portal)
{
    const sp_disk_vis_grid *grid = sp_vis_grid(pack);
    const sp_disk_vis_portal *record = SP_AT(pack, VIS_PORTALS, index);
    *portal = (sp_portal){.bounds = sp_box_empty(), .cell = SP_NONE, .door = SP_NONE};
    if (!grid || !record)
        return SP_ERR_ARGUMENT;
    uint32_t cell = record->target >> SP_DISK_VIS_HEADING_BITS;
    if (cell >= SP_COUNT(pack, VIS_CELLS))
        return SP_ERR_CORRUPT;
    portal->bounds = sp_vis_to_world(grid, &record->bounds);
    portal->cell = cell;
    portal->door = record->door;
    return SP_OK;
}
