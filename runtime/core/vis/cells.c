/* Point location and box queries in the lattice's sparse octree.
 *
 * A leaf of the tree is a single tile whose points are labelled with their cells, or a cube of any
 * size that is all one cell. */
#include "runtime/core/vis/cells.h"
#include "scenepack/collide.h"

/* A cube of the tree, in lattice points. */
typedef struct lattice_cube {
    uint32_t child;
    uint32_t side;
    uint32_t low[3];
} lattice_cube;

const sp_disk_vis_grid *sp_vis_grid(const sp_pack *pack)
{
    const sp_disk_vis_grid *grid =
        sp_vis_is_packed(pack) ? &SP_ARRAY(pack, VIS_LATTICE)->grid : SP_AT(pack, VIS_GRID, 0);
    if (!grid || !(grid->spacing > 0) || grid->steps == 0 || grid->depth > SP_DISK_VIS_MAX_DEPTH)
        return NULL;
    for (int axis = 0; axis < 3; axis++)
        if (grid->points[axis] < 2 || grid->points[axis] > SP_DISK_VIS_TILE_SIDE << grid->depth)
            return NULL;
    uint32_t cell_count = sp_vis_cell_count(pack);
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

sp_box sp_vis_to_world(const sp_disk_vis_grid *grid, sp_box steps)
{
    sp_vec3 origin = sp_v3_load(grid->origin);
    float scale = grid->spacing / (float)grid->steps;

    return (sp_box){sp_v3_add_scaled(origin, steps.low, scale),
                    sp_v3_add_scaled(origin, steps.high, scale)};
}

bool sp_vis_cube_load(const sp_pack *pack, uint32_t child, sp_vis_cube *cube)
{
    bool is_packed = sp_vis_is_packed(pack);
    uint32_t index = child & ~SP_DISK_VIS_LEAF;
    *cube = (sp_vis_cube){.cell = SP_NONE, .cell_count = 1};
    if (child == SP_DISK_NONE)
        return true;
    if (is_packed && child >= SP_DISK_VIS_ONE_CELL) {
        cube->cell = child - SP_DISK_VIS_ONE_CELL;
        return true;
    }
    if (!(child & SP_DISK_VIS_LEAF)) {
        if (is_packed && SP_HOLDS(pack, VIS_TREE, index, 8))
            cube->children = SP_ARRAY(pack, VIS_TREE) + index;
        else if (!is_packed && index < SP_COUNT(pack, VIS_NODES))
            cube->children = SP_ARRAY(pack, VIS_NODES)[index].children;
        return cube->children != NULL;
    }
    if (!is_packed) {
        const sp_disk_vis_leaf *leaf = SP_AT(pack, VIS_LEAVES, index);
        if (!leaf || leaf->label_bits > 4 || leaf->label_bits == 3 || leaf->cell_count == 0 ||
            !SP_HOLDS(pack, VIS_LEAF_CELLS, leaf->first_cell, leaf->cell_count))
            return false;
        *cube = (sp_vis_cube){NULL,         SP_ARRAY(pack, VIS_LEAF_CELLS) + leaf->first_cell,
                              SP_NONE,      leaf->cell_count,
                              leaf->labels, leaf->label_bits};
        return true;
    }
    const uint32_t *word = SP_AT(pack, VIS_TREE, index);
    if (!word)
        return false;
    uint32_t count = *word % 16 + 1;
    *cube = (sp_vis_cube){NULL,
                          word + 1,
                          SP_NONE,
                          count,
                          (uint64_t)(*word / 16) * SP_DISK_VIS_LABEL_UNIT,
                          count <= 2   ? 1
                          : count <= 4 ? 2
                                       : 4};
    return SP_HOLDS(pack, VIS_TREE, index + 1, count);
}

static uint32_t cell_of_label(const sp_pack *pack, const sp_vis_cube *cube, uint32_t label)
{
    uint32_t cell = cube->cells && label < cube->cell_count ? cube->cells[label] : cube->cell;
    return cell < sp_vis_cell_count(pack) ? cell : SP_NONE;
}

/* ---- The cells at a point ---- */

/* SP_NONE if it is not stored. */
static uint32_t cell_of_point(const sp_pack *pack, const sp_disk_vis_grid *grid,
                              const uint32_t point[3])
{
    const uint32_t tile = SP_DISK_VIS_TILE_SIDE;
    sp_vis_cube cube;
    bool is_sound = sp_vis_cube_load(pack, grid->root, &cube);
    for (uint32_t side = tile << grid->depth; is_sound && cube.children && side > tile;) {
        side /= 2;
        uint32_t place =
            (point[0] & side ? 1u : 0) + (point[1] & side ? 2u : 0) + (point[2] & side ? 4u : 0);
        is_sound = sp_vis_cube_load(pack, cube.children[place], &cube);
    }
    if (!is_sound || cube.label_bits == 0)
        return is_sound ? cell_of_label(pack, &cube, 0) : SP_NONE;

    uint32_t place = point[0] % tile + tile * (point[1] % tile + tile * (point[2] % tile));
    uint32_t bit = place * cube.label_bits;
    const uint8_t *byte = SP_AT(pack, VIS_LABELS, cube.labels + bit / 8);
    if (!byte)
        return SP_NONE;
    return cell_of_label(pack, &cube, ((uint32_t)*byte >> bit % 8) & ((1u << cube.label_bits) - 1));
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
    for (uint32_t i = 0; i < 8; i++) {
        const uint32_t point[3] = {base[0] + i % 2, base[1] + i / 2 % 2, base[2] + i / 4};
        sp_vec3 offset = sp_v3((float)point[0], (float)point[1], (float)point[2]);
        places[i] = sp_v3_add_scaled(sp_v3_load(grid->origin), offset, grid->spacing);
        cells[i] = cell_of_point(pack, grid, point);
    }

    /* Even where all eight are of one cell, the eye may be in a duct that runs between them. */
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

sp_box sp_vis_lattice_bounds(const sp_disk_vis_grid *grid)
{
    sp_vec3 last = sp_v3((float)(grid->points[0] - 1), (float)(grid->points[1] - 1),
                         (float)(grid->points[2] - 1));
    return (sp_box){sp_v3_splat(0), sp_v3_scale(last, (float)grid->steps)};
}

static bool leaf_has_cell(const sp_pack *pack, const sp_vis_cube *leaf, sp_box box,
                          sp_cell_test *test, const void *context)
{
    for (uint32_t i = 0; i < leaf->cell_count; i++) {
        uint32_t index = cell_of_label(pack, leaf, i);
        if (index == SP_NONE)
            continue;
        sp_disk_vis_box bounds = sp_vis_cell_load(pack, index).bounds;
        if (sp_box_overlaps(box, sp_vis_box_load(&bounds)) && test(context, index))
            return true;
    }
    return false;
}

bool sp_cells_any(const sp_pack *pack, const sp_disk_vis_grid *grid, sp_box box, sp_cell_test *test,
                  const void *context)
{
    sp_box lattice = sp_vis_lattice_bounds(grid);
    bool within = sp_box_holds(lattice, box.low) && sp_box_holds(lattice, box.high);
    if (test(context, SP_DISK_VIS_BEHIND_GEOMETRY) ||
        (!within && test(context, SP_DISK_VIS_OUTSIDE)))
        return true;
    box = sp_box_grow(box, SP_VIS_REACH * (float)grid->steps);

    int64_t allowance = sp_vis_tree_size(pack);
    lattice_cube stack[7 * SP_DISK_VIS_MAX_DEPTH + 1];
    uint32_t height = 0;
    stack[height++] = (lattice_cube){grid->root, SP_DISK_VIS_TILE_SIDE << grid->depth, {0}};
    while (height > 0) {
        lattice_cube cube = stack[--height];
        if (cube.child == SP_DISK_NONE || !cube_meets_box(&cube, (float)grid->steps, box))
            continue;
        sp_vis_cube loaded;
        if (!sp_vis_cube_load(pack, cube.child, &loaded))
            return true;
        allowance -= loaded.children ? 8 : loaded.cells ? loaded.cell_count : 0;
        if (allowance < 0 || (loaded.children ? cube.side == SP_DISK_VIS_TILE_SIDE
                                              : leaf_has_cell(pack, &loaded, box, test, context)))
            return true;
        if (!loaded.children)
            continue;
        uint32_t half = cube.side / 2;
        for (uint32_t i = 0; i < 8; i++)
            stack[height++] =
                (lattice_cube){loaded.children[i],
                               half,
                               {cube.low[0] + i % 2 * half, cube.low[1] + i / 2 % 2 * half,
                                cube.low[2] + i / 4 * half}};
    }
    return false;
}
